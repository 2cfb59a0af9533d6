// UserData in the browser's storage.
/* global game, Store, failure, setFull, data */
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { repository, until, workshop } from "../fixture.js";
import { library } from "./site.js";

const OPENERS = ["for_app", "for_app_async"];
const open = (tab, how, name = "game") => tab.run(async ([how, name]) => void (window.data = await Store[how](name)), [how, name]);
const save = (tab, gold) => tab.run((gold) => failure(() => (data.set("gold", gold), data.flush_async())), gold);
const gold = (tab) => tab.run(() => data.get("gold"));
const hasMovedOn = (tab) => until(() => tab.run(() => !atob(localStorage["config-core/game/recent"]).includes("+")));

for (const hasIndexedDb of [false, true]) {
  test(`it passes the conformance suite ${hasIndexedDb ? "with" : "without"} IndexedDB`, async (t) => {
    const tab = await library(t);
    await tab.run((hasIndexedDb) => {
      const { put } = IDBObjectStore.prototype;
      // It fails at the second key, after a first one that must not stay.
      function putUntilFull(value, key) {
        if (key === "c") throw new DOMException("full", "QuotaExceededError");
        return put.call(this, value, key);
      }
      return game.conformance(hasIndexedDb, (isFull) => {
        setFull(isFull);
        IDBObjectStore.prototype.put = isFull ? putUntilFull : put;
      });
    }, hasIndexedDb);
  });
}

test("a store goes by the game's name, and saves in the moment that it opens", async (t) => {
  const tab = await library(t, "/v1/?build=1");
  for (const [round, where] of ["/v2/", "/v3/?build=3", "/"].entries()) {
    const before = await tab.run((round) => {
      window.data = Store.for_app("game");
      const before = data.get("gold");
      data.set("gold", `${round + 1}`);
      data.flush();
      return [before, Store.for_app("other game").get("gold")];
    }, round);
    assert.deepEqual(before, [round ? `${round}` : undefined, undefined]);
    await tab.go(where);
  }
});

test("a write is kept by the timer, and when the page is hidden or closed", async (t) => {
  const [tab, stored] = [await library(t), (tab) => tab.run(async () => (await Store.read_only("game")).get("gold"))];
  await open(tab, "for_app");
  await tab.run(() => data.set("gold", "timer"));
  await until(async () => (await stored(tab)) === "timer");

  await tab.go();
  await open(tab, "without_thread");
  await tab.run(() => data.set("gold", "hidden"));
  assert.equal(await stored(tab), "timer");
  await tab.run(() => document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));
  assert.equal(await stored(tab), "hidden");

  await tab.run(() => data.set("gold", "closed"));
  const next = await tab.another();
  await tab.page.close({ runBeforeUnload: true });
  await until(async () => (await stored(next)) === "closed");
});

test("a full localStorage is an error that loses nothing", async (t) => {
  const tab = await library(t);
  await open(tab, "for_app");
  await save(tab, "1");
  assert.match(await save(tab, "x".repeat(6 << 20)), /storage for this site is full/);
  await tab.run(() => setFull(true));
  assert.match(await save(tab, "a longer value"), /storage for this site is full/);
  assert.match(await tab.run(() => data.save_problem()), /full/);
  assert.equal(await gold(tab), "a longer value");
  assert.equal(await tab.run(async () => (await Store.read_only("game")).get("gold")), "1");
  await tab.run(() => (setFull(false), data.flush()));
  await tab.go();
  await open(tab, "for_app");
  assert.equal(await gold(tab), "a longer value");
});

test("a full IndexedDB is an error that loses nothing", async (t) => {
  const tab = await library(t);
  const tools = await tab.page.context().newCDPSession(tab.page);
  await tools.send("Storage.overrideQuotaForOrigin", { origin: tab.origin, quotaSize: 1 << 20 });
  await open(tab, "for_app_async");
  await save(tab, "1");
  const refusal = await tab.run(() => {
    // The browser would compress anything less random.
    data.set("world", Array.from({ length: 1 << 19 }, () => Math.random().toString(36)).join(""));
    data.set("gold", "2");
    return failure(() => data.flush_async());
  });
  assert.match(refusal, /storage for this site is full/);
  assert.equal(await tab.run(async () => (await Store.read_only("game")).get("gold")), "1");
  await tab.run(() => (data.remove("world"), data.flush_async()));
  await tab.go();
  await open(tab, "for_app_async");
  assert.equal(await gold(tab), "2");
});

test("a save outgrows localStorage, and takes over what was there", async (t) => {
  const tab = await library(t);
  await open(tab, "for_app");
  await save(tab, "1");
  await tab.go();
  await open(tab, "for_app_async");
  const pending = await tab.run(() => (data.set("world", "é".repeat(10 << 20)), failure(() => data.flush())));
  assert.match(pending, /has not finished yet/);
  await tab.run(() => data.flush_async());
  await tab.go();
  assert.match(await tab.run(() => failure(() => Store.for_app("game"))), /open it with `for_app_async`/);
  await open(tab, "for_app_async");
  assert.deepEqual(await tab.run(() => [data.get("gold"), data.get("world") === "é".repeat(10 << 20)]), ["1", true]);

  // A drop does not wait, and loses neither the write that has begun nor one behind it.
  await tab.run(async () => {
    data.set("world", "a".repeat(6 << 20));
    await failure(() => data.flush());
    data.set("gold", "2");
    data.free();
  });
  await until(() => tab.run(async () => (await Store.read_only("game")).get("gold") === "2"));
});

test("random writes, flushes and restarts agree with a map", async (t) => {
  const tab = await library(t);
  const story = await tab.run(async () => {
    let seed = 7;
    const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const [model, story] = [new Map(), []];
    let data = await Store.for_app_async("game");
    for (let step = 0; step < 150; step++) {
      const [key, action] = [`k${below(4)}`, below(12)];
      story.push(`${action} ${key}`);
      if (action < 4) {
        model.set(key, `${step}`.padEnd(action === 0 ? 5 << 20 : 0, "."));
        data.set(key, model.get(key));
      } else if (action < 6) {
        model.delete(key);
        data.remove(key);
      } else if (action < 8) {
        await failure(() => data.flush());
      } else if (action === 8) {
        await new Promise((resolve) => setTimeout(resolve, below(450)));
      } else if (action === 9) {
        dispatchEvent(new Event("visibilitychange"));
      } else {
        if (action === 10) await data.flush_async();
        data.free();
        await navigator.locks.request("config-core/game", () => {});
        data = await Store.for_app_async("game");
        if (["k0", "k1", "k2", "k3"].some((key) => data.get(key) !== model.get(key))) return story;
      }
    }
  });
  assert.equal(story, undefined);
});

for (const how of OPENERS) {
  test(`${how}: blocked storage gives a store in memory that says so`, async (t) => {
    const tab = await library(t, "/sandbox/");
    await open(tab, how);
    assert.match(await tab.run(() => data.save_problem()), /blocks storage/);
    assert.match(await save(tab, "1"), /blocks storage/);
    assert.equal(await gold(tab), "1");
    assert.match((await tab.run(() => data.play(""))).join(), /nothing can be saved for now: the browser blocks/);
  });

  test(`${how}: a second tab cannot overwrite the first`, async (t) => {
    const first = await library(t);
    await open(first, how);
    await save(first, "1");
    const second = await first.another();
    const refusal = await second.run((how) => failure(async () => {
      window.data = await Store[how]("game");
      data.set("gold", "second");
      await data.flush_async();
    }), how);
    assert.match(refusal, /in use by another tab/);
    assert.equal(await save(first, "2"), undefined);
    await first.page.close();
    if (how === "for_app") await until(async () => /has saved since/.test(await save(second, "stale")));
    await second.go();
    await open(second, how);
    assert.equal(await gold(second), "2");
  });

  test(`${how}: the mark of a crashed tab keeps nobody out`, async (t) => {
    const tab = await library(t);
    await tab.run(() => (localStorage["config-core/game/tab"] = "crashed"));
    await open(tab, how);
    assert.equal(await save(tab, "1"), undefined);
    assert.equal(await tab.run(() => data.save_problem()), undefined);
  });

  test(`${how}: damage fails one opening, and is set aside`, async (t) => {
    const tab = await library(t);
    await tab.run(() => (localStorage["config-core/game/recent"] = "AAAA"));
    await assert.rejects(open(tab, how), /damaged .*later writes may be lost/);
    await open(tab, how);
    assert.equal(await save(tab, "1"), undefined);
    assert.equal(await tab.run(() => localStorage["config-core/game/damaged"]), "AAAA");
  });
}

test("without Web Locks, the first tab to save wins", async (t) => {
  const first = await library(t);
  await first.run(() => delete Navigator.prototype.locks);
  await open(first, "for_app");
  const second = await first.another();
  await second.run(() => delete Navigator.prototype.locks);
  await until(() => second.run(() => "config-core/game/recent" in localStorage));
  await open(second, "for_app");
  assert.equal(await save(first, "1"), undefined);
  await until(() => second.run(() => data.save_problem()));
  assert.match(await save(second, "2"), /another tab has saved since/);
});

test("one of the two parts may be cleared, and the store does not pass for new", async (t) => {
  const tab = await library(t);
  await open(tab, "for_app_async");
  await save(tab, "1");
  await hasMovedOn(tab);
  await tab.go();
  await tab.run(() => localStorage.clear());
  const reloaded = tab.page.waitForEvent("load");
  await tab.run(() => Store.for_app("game").set("gold", "of a store that seemed new"));
  await reloaded;
  await tab.go();
  await assert.rejects(open(tab, "for_app"), /open it with `for_app_async`/);
  await open(tab, "for_app_async");
  assert.equal(await gold(tab), "1");

  const tools = await tab.page.context().newCDPSession(tab.page);
  await tools.send("Storage.clearDataForOrigin", { origin: tab.origin, storageTypes: "indexeddb" });
  await until(() => tab.run(() => data.save_problem()));
  assert.match(await save(tab, "2"), /the site's data was cleared/);
  await tab.go();
  await assert.rejects(open(tab, "for_app_async"), /damaged \(`IndexedDB`\)/);
  await open(tab, "for_app_async");
  assert.equal(await save(tab, "3"), undefined);
});

test("an export goes from the desktop to the browser and back, unchanged", async (t) => {
  const original = fs.readFileSync(`${repository}/tests/stores/format-1/export.json`, "utf8");
  const [shop, tab] = [workshop(t, { "original.json": original }), await library(t)];
  await shop.start("userdata import original.json").ended;
  await shop.start("userdata export desktop.json").ended;
  await open(tab, "beta");
  await tab.run((text) => data.import_json(text), shop.read("desktop.json"));
  await hasMovedOn(tab);
  await tab.go();
  await open(tab, "beta");
  const other = workshop(t, { "browser.json": await tab.run(() => data.export_json()) });
  await other.start("userdata import browser.json").ended;
  await other.start("userdata export back.json").ended;
  // The demo has moved the gold into its first slot.
  const sent = shop.read("desktop.json");
  assert.deepEqual([other.read("browser.json"), other.read("back.json")], [sent, sent]);
});

test("slots keep their dates and versions, and a deleted one stays deleted", async (t) => {
  const tab = await library(t);
  await open(tab, "for_app_async");
  const outcome = await tab.run(async () => {
    ["good", "odd", "gone"].forEach((name) => data.slot(name).set("gold", name === "odd" ? "plenty" : "1"));
    const save = data.slot("gone").export_cloud();
    data.delete_slot("gone");
    data.rename_slot("good", "Before the boss");
    const outcome = data.import_cloud(save);
    await data.flush_async();
    return outcome;
  });
  assert.equal(outcome, "Older");

  const slots = () => tab.run(() => data.slot_list());
  await tab.go();
  await open(tab, "beta");
  assert.deepEqual(await slots(), ["Before the boss, today, ", "odd, today, it cannot be brought to data version 1: invalid digit found in string"]);
  await tab.run(() => (data.slot("Before the boss").set("name", "Pip"), data.flush_async()));
  await tab.go();
  await open(tab, "for_app_async");
  assert.match((await slots()).join("\n"), /^Before the boss, today, a newer version of the game.*\nodd, today, $/);
});

test("a game that was written for a desktop keeps its choices", async (t) => {
  const tab = await library(t);
  await open(tab, "for_app");
  assert.deepEqual(await tab.run(() => data.play("?view.zoom=2&view.fov=1&utm_source=news")), [
    "view.zoom = 2.0 (URL)",
    "view.scale = 100 (default)",
    "view.fov = 90 (bundled.toml (when web))",
    "warning: `view.fov`: a URL may not set this\n--> URL",
  ]);
  // No start reaches its mark, so the third takes the choice back.
  for (const expected of [/zoom = 1.0 \(default\),view.scale = 50 \(player\)/, /the choice 50 was taken back/]) {
    await tab.go();
    await open(tab, "for_app");
    assert.match((await tab.run(() => data.play(""))).join(), expected);
  }
});
