// Remote tuning and assets in a page.
/* global game, failure, remote */
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { gzipSync } from "node:zlib";
import { until } from "../fixture.js";
import { staticHost } from "./host.js";
import { library } from "./site.js";

const tuning = (seconds) => ({ "tuning.json": JSON.stringify({ assets: { poll_interval: seconds } }) });
const sync = (tab) => tab.run(() => remote.sync().catch((error) => error.message));
const read = (tab, name) => tab.run((name) => remote.read(name), name);
const interval = (tab) => tab.run(() => remote.interval());

async function start(tab, host, seconds = 30) {
  await tab.go();
  await tab.run(async (given) => void (window.remote = await game.Remote.start(...given)), [host.url, host.key, seconds]);
}

/** A host with `files`, and a tab that has synced with it. */
async function synced(t, files, where) {
  const [host, tab] = [await staticHost(t), await library(t, where)];
  await host.publish(files);
  await start(tab, host);
  assert.match(await sync(tab), /^\d+ downloaded/);
  return [host, tab];
}

test("tuning and assets arrive, and the next start has them offline", async (t) => {
  const [host, tab] = await synced(t, { news: "first", old: "", ...tuning(7) });
  assert.deepEqual([await read(tab, "news"), await interval(tab)], ["first", 7]);
  host.log.length = 0;
  assert.equal(await sync(tab), "0 downloaded, 3 unchanged, 0 removed");
  assert.deepEqual(host.log, [304]);
  fs.rmSync(host.shop.at("studio/old"));
  await host.publish({ news: "second" });
  host.misbehave = (body, response) => response.setHeader("Content-Encoding", "gzip").end(gzipSync(body));
  assert.equal(await sync(tab), "1 downloaded, 1 unchanged, 1 removed");

  host.misbehave = (_, response) => response.destroy();
  await start(tab, host);
  assert.match(await sync(tab), /manifest.json: the request failed/);
  assert.deepEqual([await read(tab, "news"), await read(tab, "old"), await interval(tab)], ["second", undefined, 7]);
});

test("what is not signed, is older, is wrong or is refused never reaches the game", async (t) => {
  const [host, tab] = await synced(t, { news: "first" });
  const first = host.shop.read("site/manifest.json");
  await host.publish({ news: "second" });
  const faults = [
    [(response) => response.end("secund"), /checksum is wrong/],
    [(response) => response.write(Buffer.alloc(1 << 20)) || true, /longer than the 6 bytes/],
    [(response) => response.writeHead(404).end(), /news: the server answered 404/],
    [(response) => response.write("sec"), /timeout/, 0.3],
    [(response) => response.writeHead(503, { "Retry-After": "60", "Access-Control-Expose-Headers": "*" }).end(), /busy/],
  ];
  for (const [fault, words, seconds] of faults) {
    host.misbehave = (body, response) => `${body}` === "second" && fault(response);
    await start(tab, host, seconds);
    assert.match(await sync(tab), words);
    assert.equal(await read(tab, "news"), "first");
  }
  host.misbehave = () => false;
  await start(tab, host);
  await host.publish({ news: "broken", level: "broken" });
  await sync(tab);
  await start(tab, host);
  assert.deepEqual([await read(tab, "news"), await read(tab, "level")], ["first", undefined]);

  await host.publish({ news: "forged" }, "other");
  assert.match(await sync(tab), /not that of a trusted key/);
  fs.writeFileSync(host.shop.at("site/manifest.json"), first);
  assert.match(await sync(tab), /is an older one/);
});

test("a cut download goes on from there, and a staged set waits over a reload", async (t) => {
  const [host, tab] = await synced(t, { big: "small" });
  const big = Array.from({ length: 500_000 }, (_, number) => `${number}`.padStart(8)).join("");
  await host.publish({ big });
  let cut;
  host.misbehave = (body, response) => {
    if (body.length === big.length && !cut) return (cut = response.setHeader("Content-Length", body.length)).write(body.subarray(0, 3.6e6)) || true;
  };
  const syncing = sync(tab);
  await until(() => tab.run(() => remote.received() === 3.6e6));
  cut.destroy();
  assert.match(await syncing, /^1 downloaded/);
  assert.ok(host.log.includes(206) && (await read(tab, "big")) === big);

  await host.publish({ big: "staged" });
  await tab.run(() => remote.stage());
  await start(tab, host);
  assert.ok((await read(tab, "big")) === big && (await tab.run(() => remote.activate())));
  await start(tab, host);
  assert.equal(await read(tab, "big"), "staged");
});

test("the safe start takes back tuning, and each device has its own number", async (t) => {
  const [host, tab] = await synced(t, tuning(7));
  await start(tab, host);
  await tab.run(() => remote.mark_started());
  await host.publish(tuning(13));
  await sync(tab);
  for (const expected of [13, 13, 7]) {
    await start(tab, host);
    assert.equal(await interval(tab), expected);
  }
  const [, other] = await synced(t, tuning(7));
  const id = (tab) => tab.run(() => localStorage["config-core-cache/cache/install_id"]);
  assert.notEqual(await id(tab), await id(other));
});

test("two tabs that sync at different times leave one whole set", async (t) => {
  const [host, first] = await synced(t, { a: "1", b: "1" });
  const second = await first.another();
  await start(second, host);
  await host.publish({ a: "2", b: "2" });
  await sync(second);
  // The second tab has removed the content that the first has, and does not fetch again.
  await host.publish({ a: "1", b: "3" });
  assert.match(await sync(first), /^1 downloaded/);
  await start(second, host);
  assert.deepEqual([await read(second, "a"), await read(second, "b")], ["1", "3"]);
});

test("a tab that was left open never brings an older set back, and a cleared cache is saved again", async (t) => {
  const [host, first] = await synced(t, { news: "1" });
  const second = await first.another();
  await start(second, host);
  await host.publish({ news: "2" });
  await sync(second);
  await host.publish({ news: "3", more: "lost" });
  host.misbehave = (body, response) => `${body}` === "lost" && setTimeout(() => response.writeHead(404).end(), 100);
  assert.match(await sync(first), /404/);
  host.misbehave = () => false;
  await first.run(() => remote.stage());
  await start(second, host);
  assert.equal(await read(second, "news"), "2");

  await sync(second);
  await second.run(() => new Promise((resolve) => (indexedDB.deleteDatabase("config-core-cache/cache").onsuccess = resolve)));
  assert.match(await sync(second), /^0 downloaded/);
  await start(second, host);
  assert.equal(await read(second, "news"), "3");
});

test("a relative URL stays what it was when the page's address changes", async (t) => {
  const [host, tab] = [await staticHost(t), await library(t, "/game/")];
  await host.publish({ news: "first" });
  await tab.page.route("**/game/content/**", (route) => route.fulfill({ path: host.shop.at(`site/${route.request().url().split("/content/")[1]}`) }));
  await tab.run(async (key) => {
    window.remote = await game.Remote.start("content/", key, 30);
    history.pushState(null, "", "/level/2/");
  }, host.key);
  assert.match(await sync(tab), /^1 downloaded/);
  assert.match(await tab.run((key) => failure(() => game.Remote.start("http://", key, 1)), host.key), /and a host/);
});

test("a full quota leaves the old set, and blocked storage lasts as long as the page", async (t) => {
  const [host, tab] = await synced(t, { news: "first" });
  await host.publish({ news: "second" });
  await tab.run(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  assert.match(await sync(tab), /storage for this site is full/);
  assert.equal(await read(tab, "news"), "first");
  assert.match(await tab.run((key) => failure(() => game.Remote.start("ftp://host", key, 1)), host.key), /must start with http/);

  const [, blocked] = await synced(t, tuning(7), "/sandbox/");
  assert.equal(await interval(blocked), 7);
});
