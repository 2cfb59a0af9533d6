// What earlier builds left in a browser.
/* global game, Store */
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { repository } from "../fixture.js";
import { library } from "./site.js";

const fixture = (name) => JSON.parse(fs.readFileSync(`${repository}/tests/stores/${name}.json`));

/** A tab that has the items `local` in localStorage, and one database. */
async function tabWith(t, { local = {}, name, head, entries = {} }) {
  const tab = await library(t);
  await tab.run(async ({ local, name, head, entries }) => {
    Object.assign(localStorage, local);
    const request = indexedDB.open(name, 1);
    request.onupgradeneeded = () => {
      const [heads, stored] = ["head", "entries"].map((store) => request.result.createObjectStore(store));
      for (const [key, value] of Object.entries(head)) heads.put(value, key);
      for (const [key, bytes] of Object.entries(entries)) stored.put(new Uint8Array(bytes), key);
    };
    await new Promise((resolve) => (request.onsuccess = resolve));
  }, { local, name, head, entries });
  return tab;
}

const saved = (tab) => tab.run(async () => {
  const data = await Store.for_app_async("game");
  return ["kept", "changed", "removed"].map((key) => data.get(key));
});

test("the first format of the browser's store is read", async (t) => {
  const { recent, commit, entries } = fixture("browser-1");
  const tab = await tabWith(t, { local: { "config-core/game/recent": recent }, name: "config-core/game", head: { commit }, entries });
  assert.deepEqual(await saved(tab), ["1", "new", undefined]);
});

test("the first format of the copy of localStorage is read", async (t) => {
  assert.deepEqual(await saved(await tabWith(t, fixture("browser-copy-1"))), ["1", "new", undefined]);
});

test("the first format of the cache of downloads is read", async (t) => {
  const cache = fixture("browser-cache-1");
  const tab = await tabWith(t, cache);
  const found = await tab.run(async (key) => {
    const remote = await game.Remote.start("content/", key, 1);
    return [remote.read("news"), remote.interval(), await remote.activate(), remote.read("news")];
  }, cache.publicKey);
  assert.deepEqual(found, ["first", 7, true, "staged"]);
});
