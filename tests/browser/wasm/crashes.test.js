// What a browser does to its storage: it is killed, loses a file, or drops a connection.
/* global Store, failure, setFull, data, connections */
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openOnDisk, until, workshop } from "../fixture.js";
import { library, serve, tabOf } from "./site.js";

const open = (tab, how) => tab.run(async (how) => void (window.data = await Store[how]("game")), how);

/** Runs in the page. The browser would compress anything less random. */
const setWorld = () => data.set("world", Array.from({ length: 80_000 }, () => Math.random().toString(36)).join(""));

/** Gives a way to start the same browser again and again. */
async function machine(t) {
  let browser;
  t.after(() => browser.close());
  const [origin, profile] = [await serve(t, "library"), workshop(t).at("profile")];
  async function start() {
    browser = await openOnDisk(profile);
    return { ...browser, ...(await tabOf(browser.page, origin, "/")) };
  }
  return { profile, start };
}

/** The gold as IndexedDB has it, in its entries or in its copy of localStorage. */
const goldOnDisk = (tab) => tab.run(async () => {
  const answer = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const database = await answer(indexedDB.open("config-core/game"));
  const transaction = database.objectStoreNames.length && database.transaction(["head", "entries"]);
  database.close();
  if (!transaction) return undefined;
  const [copy, entries] = await Promise.all([transaction.objectStore("head").get("recent"), transaction.objectStore("entries").getAll()].map(answer));
  return (atob(copy ?? "") + entries.map((bytes) => new TextDecoder().decode(bytes)).join()).match(/gold \d+/)?.[0];
});

for (const [before, after] of [["for_app", "for_app"], ["for_app", "for_app_async"], ["for_app_async", "for_app_async"]]) {
  test(`a killed browser keeps what ${before} saved, for ${after}`, async (t) => {
    const { start } = await machine(t);
    let tab = await start();
    await open(tab, "for_app");
    await tab.run(() => data.set("gold", "gold 0"));
    await tab.go();
    await tab.close();

    tab = await start();
    await open(tab, before);
    for (const round of [1, 2, 3]) {
      await tab.run(setWorld);
      await tab.run((round) => data.set("gold", `gold ${round}`), round);
      await sleep(round < 3 ? 500 : 0);
    }
    // Chromium's first write of localStorage comes after five seconds, and the next after minutes.
    await until(async () => (await goldOnDisk(tab)) === "gold 3");
    await tab.kill();

    tab = await start();
    if (after === "for_app") {
      const reloaded = tab.page.waitForEvent("load");
      // The game saves on top of what it read, before it can know better.
      const stale = await tab.run(() => {
        const data = Store.for_app("game");
        const gold = data.get("gold");
        data.set("gold", `${gold}, spent`);
        data.flush();
        return gold;
      });
      assert.notEqual(stale, "gold 3");
      await reloaded;
      await tab.prepare();
    }
    await open(tab, after);
    assert.equal(await tab.run(() => data.get("gold")), "gold 3");
    await tab.run(() => (data.set("gold", "gold 4"), data.flush_async()));
    await until(async () => (await goldOnDisk(tab)) === "gold 4");
  });
}

test("a large value whose file is missing costs only its key", async (t) => {
  const { start, profile } = await machine(t);
  let tab = await start();
  await open(tab, "for_app_async");
  await tab.run(() => (data.set("gold", "gold 1"), (window.data = data.slot("first")), undefined));
  await tab.run(setWorld);
  await until(async () => (await goldOnDisk(tab)) && tab.run(() => localStorage["config-core/game/recent"].length < 1000));
  await tab.close();
  const files = fs.readdirSync(profile, { recursive: true }).filter((name) => /indexeddb\.blob\/.*\/.*\/./.test(name));
  assert.equal(files.length, 1);
  fs.rmSync(`${profile}/${files[0]}`);

  tab = await start();
  await open(tab, "for_app_async");
  assert.equal(await tab.run(() => data.get("gold")), "gold 1");
  assert.match(await tab.run(() => failure(() => data.slot("first").get("world"))), /`world` is lost/);
  assert.match((await tab.run(() => data.slot_list())).join(), /^first, today, `world` is lost/);
  await tab.run(() => (data.slot("first").set("world", "new"), data.flush_async()));
  await tab.go();
  await open(tab, "for_app_async");
  assert.equal(await tab.run(() => data.slot("first").get("world")), "new");
});

for (const how of ["for_app", "for_app_async"]) {
  test(`${how}: saving goes on after the browser has closed the connection, as Safari does`, async (t) => {
    const tab = await library(t);
    await tab.run(() => {
      const { transaction } = IDBDatabase.prototype;
      window.connections = new Set();
      IDBDatabase.prototype.transaction = function (...given) {
        connections.add(this);
        return transaction.apply(this, given);
      };
    });
    await open(tab, how);
    for (const [round, isAnnounced] of [true, false, true].entries()) {
      await tab.run(([round, isAnnounced]) => {
        for (const connection of connections) {
          connection.close();
          if (isAnnounced) connection.dispatchEvent(new Event("close"));
        }
        data.set("gold", `gold ${round}`);
        return data.flush_async();
      }, [round, isAnnounced]);
      await until(async () => (await goldOnDisk(tab)) === `gold ${round}`);
      assert.equal(await tab.run(() => data.save_problem()), undefined);
    }
  });
}

test("a database that was left without its stores is made again", async (t) => {
  const tab = await library(t);
  await goldOnDisk(tab);
  await open(tab, "for_app_async");
  await tab.run(() => data.set("gold", "gold 1"));
  await until(async () => (await goldOnDisk(tab)) === "gold 1");
});

/** A new page of a browser whose only save, "gold 3", is the copy in IndexedDB. */
async function withOnlyTheCopy(t) {
  const tab = await library(t);
  await open(tab, "for_app");
  for (const round of [1, 2, 3]) await tab.run((round) => (data.set("gold", `gold ${round}`), data.flush_async()), round);
  await until(async () => (await goldOnDisk(tab)) === "gold 3");
  await tab.go();
  await tab.run(() => localStorage.clear());
  return tab;
}

async function untilReloaded(tab, script) {
  await Promise.all([tab.page.waitForEvent("load"), tab.run(script)]);
  await tab.prepare();
}

test("many quick openings do not make an old state pass for the later one", async (t) => {
  const tab = await withOnlyTheCopy(t);
  await untilReloaded(tab, () => {
    for (let round = 0; round < 9; round++) {
      const data = Store.for_app("game");
      data.set("gold", `gold 10${round}`);
      data.free();
    }
  });
  await open(tab, "for_app");
  assert.equal(await tab.run(() => data.get("gold")), "gold 3");
});

test("a page that clears localStorage at each start is reloaded once, and then told", async (t) => {
  const tab = await withOnlyTheCopy(t);
  const start = () => (localStorage.clear(), void (window.data = Store.for_app("game")));
  await untilReloaded(tab, start);
  await tab.run(start);
  assert.match(await until(() => tab.run(() => data.save_problem())), /the site's data was cleared/);

  // After a start that went well, it is reloaded again.
  await tab.go();
  await open(tab, "for_app");
  await tab.run(() => (data.set("gold", "gold 4"), data.flush_async()));
  await until(async () => (await goldOnDisk(tab)) === "gold 4");
  await tab.go();
  await untilReloaded(tab, start);
});

test("a copy that localStorage has no room for is kept until it has", async (t) => {
  const tab = await withOnlyTheCopy(t);
  for (let start = 0; start < 5; start++) {
    await tab.run(() => {
      window.data = Store.for_app("game");
      data.set("gold", "");
      data.flush();
      setFull(true);
    });
    assert.match(await until(() => tab.run(() => data.save_problem())), /localStorage has no room/);
    await tab.run(() => setFull(false));
    assert.match(await tab.run(() => failure(() => (data.set("gold", "gold 9"), data.flush()))), /no room/);
    await tab.go();
  }
  await untilReloaded(tab, () => void (window.data = Store.for_app("game")));
  await open(tab, "for_app");
  assert.equal(await tab.run(() => data.get("gold")), "gold 3");
});
