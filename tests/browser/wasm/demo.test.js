// The demo in a page.
/* global heard */
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { open, repository, until } from "../fixture.js";
import { staticHost } from "./host.js";
import { serve } from "./site.js";

/** Runs in the page, and notes the loudest sample that is started on a running device. */
function listen() {
  const { start } = AudioBufferSourceNode.prototype;
  window.heard = 0;
  AudioBufferSourceNode.prototype.start = function (...when) {
    if (this.context.state === "running") window.heard = Math.max(heard, ...this.buffer.getChannelData(0));
    start.apply(this, when);
  };
}

/** How many colours the picture has, and whether its top edge is a black bar. */
const look = (page) => page.evaluate(() => {
  const canvas = document.querySelector("canvas");
  if (!canvas?.width) return { colours: 0 };
  const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  return { colours: new Set(pixels).size, hasBars: (pixels[canvas.width / 2] & 0xffffff) === 0 };
});
const drawn = (page) => until(async () => (await look(page)).colours > 100);

/** The gold in IndexedDB. CBOR spells a number under 24 as itself. */
const storedGold = (page) => page.evaluate(async () => {
  const answer = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const database = await answer(indexedDB.open("config-core/runtime-demo"));
  const bytes = await answer(database.transaction("entries").objectStore("entries").get("s1: New game\0gold"));
  return bytes?.at(-1) ?? 0;
});

test("the demo draws, sounds, takes keys, and keeps gold and options over a reload", async (t) => {
  const origin = await serve(t, "demo");
  const page = await open(t, "about:blank", { viewport: { width: 640, height: 480 } });
  await page.addInitScript(listen);
  await page.goto(`${origin}/?input.autopilot=on`);
  await drawn(page);
  assert.ok((await look(page)).hasBars);
  await until(() => storedGold(page));

  // The first row is the fit, and its second choice fills the window.
  for (const key of ["Escape", "ArrowRight", "Escape"]) await page.keyboard.press(key);
  await until(async () => !(await look(page)).hasBars);
  await until(() => page.evaluate(() => heard > 0.01));

  await page.goto(`${origin}/`);
  await drawn(page);
  assert.ok(!(await look(page)).hasBars);
  const gold = await storedGold(page);
  await page.goto(`${origin}/?input.autopilot=on`);
  await drawn(page);
  await until(async () => {
    const now = await storedGold(page);
    assert.ok(now >= gold, `the gold fell from ${gold} to ${now}`);
    return now > gold;
  });

  const second = await page.context().newPage();
  await second.goto(origin);
  await second.getByText("in use by another tab").waitFor();
});

test("what a player types into the console is a choice", async (t) => {
  const origin = await serve(t, "demo");
  const page = await open(t, `${origin}/`, { viewport: { width: 640, height: 480 } });
  await drawn(page);
  assert.ok((await look(page)).hasBars);
  await page.keyboard.press("Backquote");
  await page.keyboard.type("toggle view.fi");
  for (const key of ["Tab", "Enter", "Backquote"]) await page.keyboard.press(key);
  await until(async () => !(await look(page)).hasBars);
});

test("the demo takes a signed level and tuning from a static host, and keeps them offline", async (t) => {
  const host = await staticHost(t);
  const origin = await serve(t, "demo", { assets: { server: host.url, public_key: host.key } });
  const level = fs.readFileSync(`${repository}/runtime-demo/assets/levels/1.rhai`, "utf8");
  await host.publish({ "tuning.json": '{"assets": {"poll_interval": 0.2}}' });
  const page = await open(t, "about:blank", { viewport: { width: 640, height: 360 } });
  const tuned = page.waitForEvent("console", (message) => /tuning.json:.*assets.poll_interval/s.test(message.text()));
  await page.goto(origin);
  await tuned;
  const isRed = () => page.evaluate(() => {
    const [red, green] = document.querySelector("canvas")?.getContext("2d").getImageData(320, 60, 1, 1).data ?? [];
    return red > 200 && green < 50;
  });
  await drawn(page);
  assert.ok(!(await isRed()));
  await host.publish({ "levels/1.rhai": level.replace("title:", 'colors: #{ sky: 0xff0000, horizon: 0xff0000 }, title:') });
  await until(isRed);

  host.misbehave = (_, response) => response.destroy();
  await page.goto(origin);
  await drawn(page);
  assert.ok(await isRed());
});
