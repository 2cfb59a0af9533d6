// The studio's page with two tabs and two people.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { open, repository, until } from "./fixture.js";
import { bundled, drop, studio } from "./studio.js";

const click = (page, name) => page.getByRole("button", { name, exact: true }).click();

test("an edited download does not replace a colleague's save unasked, and that can be brought back", async (t) => {
  const { shop, page, press, state, area } = await studio(t, { "studio/a.txt": "one" });
  const other = await open(t, page.url());
  await other.getByLabel("Download a.txt").click();
  await press("Edit a.txt");
  await area.fill("saved here");
  await press("Save");
  await other.getByText("10 bytes").waitFor();
  await drop(other, "#assets li", { "a.txt": "from the download" });
  await click(other, "Replace");
  await state("Somebody else has changed this file");
  await press("Close");

  await press("Delete a.txt");
  await page.getByText("Deleted a.txt").waitFor();
  await page.getByText("Replaced and deleted").click();
  await page.locator("#history li", { hasText: "10 bytes" }).getByRole("button").click();
  await page.getByText("Brought a.txt back").waitFor();
  assert.equal(shop.read("studio/a.txt"), "saved here");
});

test("a history of version 1 is read, and only with the token", async (t) => {
  const kept = ".studio-history/1/1798000000000/news/a.txt";
  const { shop, url, page, press } = await studio(t, { [`studio/${kept}`]: fs.readFileSync(`${repository}/tests/stores/studio-history-1/${kept}`) });
  assert.equal((await fetch(new URL("/history/1798000000000", url), { method: "POST" })).status, 403);
  await page.getByText("Replaced and deleted").click();
  await press("Bring back news/a.txt");
  await page.getByText("Brought news/a.txt back").waitFor();
  assert.equal(shop.read("studio/news/a.txt"), "Earlier news.\n");
});

test("a save in one tab keeps another's unsaved text, which another folder does not show", async (t) => {
  const { shop, server, url, page, press, state, area } = await studio(t, { "studio/a.txt": "one", "second/a.txt": "two" });
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await press("Edit a.txt");
  await area.waitFor();
  await click(tab, "Edit a.txt");
  await tab.locator("#mine").fill("unsaved there");
  await area.fill("saved here");
  await press("Save");
  await state("Saved");
  await tab.close();
  await press("Close");
  await press("Continue");
  await until(async () => (await area.inputValue()) === "unsaved there");
  await press("Save");
  await state("Failed");
  assert.deepEqual(await page.locator(".numbered mark").allTextContents(), ["1\n", "1\n"]);

  await server.stop();
  await page.goto(await shop.start(`assets serve second --listen ${new URL(url).host}`).after("page on "));
  await page.getByText("3 bytes").waitFor();
  assert.equal(await page.locator("#drafts li").count(), 0);
});

test("a copy and a new name go through the game's check, and a map's mistake has its line", async (t) => {
  const [name, level] = ["levels/1.rhai", bundled("levels/1.rhai").toString()];
  const { shop, page, press, state, area } = await studio(t, { [`studio/${name}`]: level, "studio/a.wav": bundled("audio/jump.wav") });
  page.removeAllListeners("dialog").on("dialog", (dialog) => (dialog.type() === "prompt" ? dialog.accept("tuning.json") : dialog.dismiss()));
  await press("Rename a.wav");
  await page.getByText("The game refuses this").waitFor();

  const line = level.split("\n").findIndex((text) => /[.#]P[.#]/.test(text)) + 1;
  await press(`Edit ${name}`);
  await area.fill(level.replace(/(?<=[.#])P(?=[.#])/, "Q"));
  await press("Save");
  await press(`Go to line ${line}`);
  await area.fill(level);
  await state("Saved");
  assert.deepEqual(await page.evaluate(() => Object.keys(localStorage)), []);

  await area.fill("fn (");
  fs.appendFileSync(shop.at(`studio/${name}`), "// theirs");
  await press("Save");
  await press("Keep mine as a copy");
  await press("Copy anyway");
  await state("Saved");
  assert.equal(shop.read("studio/levels/1 copy.rhai"), "fn (");
});

test("a bad name is asked for again, leftovers block nothing, and a narrow window is readable", async (t) => {
  const leftover = "studio/.upload.0123456789abcdef.tmp";
  const { shop, page, press, state, area } = await studio(t, { "studio/news/a_long_name.txt": "1", [leftover]: "" });
  assert.ok(!fs.existsSync(shop.at(leftover)));
  await page.setViewportSize({ width: 400, height: 700 });
  assert.ok((await page.locator(".name").boundingBox()).height < 30);
  await press("Delete news/a_long_name.txt");
  await page.getByText("Deleted news").waitFor();
  const answers = ["a: b", "..", "news"];
  page.removeAllListeners("dialog").on("dialog", (dialog) => dialog.accept(answers.shift()));
  await press("New text file");
  await area.fill("two");
  await press("Save");
  await state("Saved");
  assert.equal(shop.read("studio/news"), "two");
});
