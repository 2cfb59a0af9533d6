// The asset server's page, with a game listening.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { until } from "./fixture.js";
import { bundled, drop, studio } from "./studio.js";

/** Holds the page's next change back, until the function that this gives is called. */
async function stall(page) {
  let resolve;
  const promise = new Promise((release) => (resolve = release));
  await page.route("**/files/**", (route) => promise.then(() => route.continue()), { times: 1 });
  return resolve;
}

test("a running game plays a dropped sound and runs an edited level", async (t) => {
  const { shop, url, page } = await studio(t, { "studio/levels/1.rhai": bundled("levels/1.rhai") });
  const quiet = "--set audio.music_volume=0 --set audio.master_volume=1 --record-audio heard.wav";
  const game = shop.start(`--headless --console 127.0.0.1:0 --set assets.server=${url} ${quiet}`);
  await game.after("1 downloaded, 0 unchanged");

  // Every sample of the new sound is 0x3030, which no bundled sound holds for long.
  await drop(page, ".drop", { "jump.wav": bundled("audio/jump.wav").fill(0x30, 44) });
  await game.after("1 downloaded, 1 unchanged");
  await game.ask("play jump");
  await page.getByRole("button", { name: "Play audio/jump.wav" }).click();
  await page.getByText("Playing audio/jump.wav").waitFor();

  await page.getByRole("button", { name: "Edit levels/1.rhai" }).click();
  const script = page.getByRole("textbox", { name: "levels/1.rhai" });
  for (const [from, to] of [["Meadow", "Moor"], ["Moor", "Marsh"]]) {
    await script.fill((await script.inputValue()).replace(from, to));
    await page.getByRole("button", { name: "Save" }).click();
    await until(async () => (await game.ask("level")).includes(to));
  }
  fs.writeFileSync(shop.at("studio/levels/1.rhai"), "// by hand");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByText("has changed since it was opened").waitFor();

  await game.stop();
  const heard = new Int16Array(new Uint8Array(fs.readFileSync(shop.at("heard.wav"))).buffer, 44);
  assert.ok(heard.filter((sample) => Math.abs(sample - 0x3030) < 2).length > 10_000);
});

test("assets are shown, replaced and deleted, and their names and contents stay text", async (t) => {
  const name = "&lt;img onerror='alert(1)' #%.txt";
  const { shop, page } = await studio(t, { "studio/a.png": bundled("sprites/atlas.png"), [`studio/${name}`]: "1" });
  await until(() => page.getByAltText("a.png").evaluate((image) => image.naturalWidth > 0));
  await drop(page, "li:has-text('onerror')", { "other.txt": "</textarea><i>" });
  await page.getByText("14 bytes").waitFor();
  await page.getByRole("button", { name: `Edit ${name}` }).click();
  assert.equal(await page.getByRole("textbox", { name }).inputValue(), "</textarea><i>");
  assert.equal(await page.locator("img, i").count(), 1);
  await page.getByRole("button", { name: "Close" }).click();
  await page.getByRole("button", { name: `Delete ${name}` }).click();
  await page.getByText("Assets: 1.").waitFor();
  await drop(page, ".drop", { "<img src=x onerror=alert(1)>": "" });
  await page.getByText("Windows cannot hold").waitFor();
  assert.equal(await page.locator("img").count(), 1);
  assert.deepEqual(fs.readdirSync(shop.at("studio")), [".studio-history", "a.png"]);
});

test("the state is unsaved, saving, saved or failed, and always true", async (t) => {
  const { shop, server, page, press, state, area } = await studio(t, { "studio/a.txt": "\ufeffone\r\n" });
  await page.clock.install();
  await press("Edit a.txt");
  await state("Saved");
  await area.fill("two\n");
  await state("Unsaved");
  let release = await stall(page);
  await press("Save");
  await state("Saving…");
  await area.fill("three\n");
  release();
  await state("Unsaved");
  assert.equal(shop.read("studio/a.txt"), "\ufefftwo\r\n");

  release = await stall(page);
  await press("Save");
  await page.clock.fastForward(11_000);
  await state("Failed");
  await page.getByRole("alert").getByText("The server does not answer").waitFor();
  // The save that got no answer had arrived after all.
  fs.writeFileSync(shop.at("studio/a.txt"), "\ufeffthree\r\n");
  await press("Save");
  await state("Saved");

  await server.stop();
  await area.fill("four");
  await press("Save");
  await page.getByRole("alert").getByText("The server cannot be reached").waitFor();
  assert.doesNotMatch(await page.locator("body").innerText(), /Failed to fetch/);
});

test("unsaved text outlives Esc, a reload, the tab and the server's token", async (t) => {
  const { shop, server, url, page, press, state, area } = await studio(t, { "studio/a.txt": "one" });
  await press("Edit a.txt");
  await area.fill("two");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await page.getByText("a.txt has unsaved text").waitFor();
  await page.reload();
  const other = await page.context().newPage();
  await other.goto(url);
  await other.getByText("a.txt has unsaved text").waitFor();
  await other.close();
  await press("Continue");
  await state("Unsaved");
  assert.equal(await area.inputValue(), "two");

  await server.stop();
  const again = shop.start(`assets serve studio --listen ${new URL(url).host}`);
  const token = page.getByRole("dialog").getByLabel("Address or token");
  await token.fill("0".repeat(32));
  await press("Unlock");
  await until(() => token.evaluate((input) => input.validationMessage.includes("not this server's")));
  await token.fill(await again.after("page on "));
  await press("Unlock");
  await press("Save");
  await state("Saved");
  assert.equal(shop.read("studio/a.txt"), "two");
  await page.reload();
  await page.getByRole("button", { name: "Edit a.txt" }).waitFor();
  assert.equal(await page.getByText("has unsaved text").count(), 0);
});

test("each change names the version that it replaces", async (t) => {
  const { shop, page, press, state, area } = await studio(t, { "studio/a.txt": "one" });
  const byHand = (text) => fs.writeFileSync(shop.at("studio/a.txt"), text);
  await drop(page, ".drop", { "a.txt": "dropped" });
  await press("Keep both");
  await page.getByText("Uploaded a copy.txt").waitFor();
  assert.deepEqual([shop.read("studio/a.txt"), shop.read("studio/a copy.txt")], ["one", "dropped"]);
  await drop(page, ".drop", { "a.txt": "dropped again" });
  await press("Replace");
  await page.getByText("13 bytes").waitFor();

  const release = await stall(page);
  await press("Delete a.txt");
  byHand("unseen");
  release();
  await page.locator("#status").getByText("has changed since").waitFor();

  // Somebody writes between the page's save and its next look at the list.
  await press("Edit a.txt");
  await area.fill("mine");
  const thenByHand = async (route) => {
    const response = await route.fetch();
    byHand("later");
    await route.fulfill({ response });
  };
  await page.route("**/files/**", thenByHand, { times: 1 });
  await press("Save");
  await state("Somebody else has changed this file");
  await page.getByText("5 bytes").waitFor();
  await area.fill("mine again");
  await press("Save");
  await state("Failed");
  assert.equal(shop.read("studio/a.txt"), "later");
});

test("a conflict shows the other version, to overwrite or to keep beside a copy", async (t) => {
  const { shop, page, press, state, area } = await studio(t, { "studio/a.txt": "one" });
  await press("Edit a.txt");
  for (const [round, wayOut] of ["Overwrite it", "Keep mine as a copy"].entries()) {
    await area.fill(`mine ${round}`);
    fs.writeFileSync(shop.at("studio/a.txt"), `theirs ${round}`);
    await press("Save");
    await state("Failed");
    assert.equal(await page.getByLabel("The other version").inputValue(), `theirs ${round}`);
    await press(wayOut);
    await state("Saved");
    assert.equal(shop.read("studio/a.txt"), ["mine 0", "theirs 1"][round]);
  }
  assert.equal(shop.read("studio/a copy.txt"), "mine 1");
  fs.rmSync(shop.at("studio/a copy.txt"));
  await press("Save");
  await press("Create it again");
  await state("Saved");
  assert.equal(shop.read("studio/a copy.txt"), "mine 1");
});

test("a batch goes on past a refused name and a file that the game refuses", async (t) => {
  const { shop, page, press } = await studio(t, { "studio/a.txt": "" });
  const silence = bundled("audio/jump.wav").subarray(0, 44).fill(0, 40);
  await drop(page, ".drop", { "NUL.txt": "1", "empty.wav": "", "silent.wav": silence, "z.txt": "2" });
  await page.getByText("Uploaded z.txt").waitFor();
  const lines = await page.locator("#uploads .failed span").allTextContents();
  assert.deepEqual(lines.map((line) => /Windows cannot|The game refuses/.exec(line)[0]), ["Windows cannot", "The game refuses", "The game refuses"]);
  assert.deepEqual(fs.readdirSync(shop.at("studio")), ["a.txt", "z.txt"]);
  await page.getByRole("button", { name: "Dismiss" }).last().click();
  await press("Upload anyway");
  await page.getByText("Uploaded audio/empty.wav").waitFor();
});

test("a level's declaration is checked before it is stored", async (t) => {
  const name = "levels/2.settings.toml";
  const { shop, press, state, area } = await studio(t, { [`studio/${name}`]: bundled(name) });
  await press(`Edit ${name}`);
  await until(async () => (await area.inputValue()).includes("maximum"));
  const text = await area.inputValue();
  await area.fill(text.replace("maximum", "maximun"));
  await press("Save");
  await press(`Go to line ${text.split("\n").findIndex((line) => line.includes("maximum")) + 1}`);
  assert.equal(shop.read(`studio/${name}`), text);
  await area.fill(text.replace("maximum = 1.5", "maximum = 2.5"));
  await press("Save");
  await state("Saved");
});

test("the game's check names the line of a broken script or of bad tuning", async (t) => {
  const { shop, page, press, state, area } = await studio(t, { "studio/levels/1.rhai": bundled("levels/1.rhai") });
  await press("Edit levels/1.rhai");
  await area.fill("// one\n// two\nfn (\n");
  await press("Save");
  await press("Go to line 3");
  assert.equal(await area.evaluate((it) => it.value.slice(it.selectionStart, it.selectionEnd)), "fn (");
  assert.equal((await page.locator("#lines mark").textContent()).trim(), "3");
  assert.match(shop.read("studio/levels/1.rhai"), /Meadow/);
  await press("Save anyway");
  await state("Saved");
  await press("Close");

  await press("Open the tuning");
  await state("Unsaved");
  const template = await area.inputValue();
  await area.fill(template.replace(/\/\/ "gravity": [^,]*/, '"gravity": -9000'));
  await press("Save");
  await page.getByRole("alert").getByText("physics.gravity").waitFor();
  const line = template.split("\n").findIndex((text) => text.includes('"gravity"')) + 1;
  assert.equal(Number(await page.locator("#lines mark").textContent()), line);
  await area.fill(template.replace('// "gravity"', '"gravity"'));
  await page.keyboard.press("Control+s");
  await state("Saved");
});

test("files are created, renamed and downloaded, and without a token only downloaded", async (t) => {
  const { shop, url, page, press, state, area } = await studio(t, { "studio/a.txt": "one" });
  const answers = ["news/b.txt", "a.txt", "c.txt"];
  page.removeAllListeners("dialog").on("dialog", (dialog) => dialog.accept(answers.shift()));
  await press("New text file");
  await area.fill("two");
  await press("Save");
  await state("Saved");
  await press("Close");
  await press("Rename news/b.txt");
  await page.getByText("there is an asset a.txt already").waitFor();
  await press("Rename news/b.txt");
  await page.getByText("Renamed news/b.txt to c.txt").waitFor();
  assert.deepEqual([shop.read("studio/a.txt"), shop.read("studio/c.txt")], ["one", "two"]);

  await page.goto(`${url}?token=stale`);
  await page.getByLabel("Address or token").waitFor();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download c.txt" }).click();
  assert.equal(fs.readFileSync(await (await download).path(), "utf8"), "two");
  assert.deepEqual(await page.getByRole("button").allTextContents(), ["Unlock"]);
});
