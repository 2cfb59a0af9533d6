// The asset server's page, with a game listening.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { open, repository, until, workshop } from "./fixture.js";

const bundled = (name) => fs.readFileSync(`${repository}/runtime-demo/assets/${name}`);

async function studio(t, files) {
  const shop = workshop(t, files);
  const server = shop.start("assets serve studio --listen 127.0.0.1:0");
  return { shop, url: await server.after("assets on "), page: await open(t, await server.after("page on ")) };
}

async function drop(page, selector, name, bytes) {
  const dataTransfer = await page.evaluateHandle(([name, bytes]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, [name, [...bytes]]);
  await page.dispatchEvent(selector, "drop", { dataTransfer });
}

test("a running game plays a dropped sound and runs an edited level", async (t) => {
  const { shop, url, page } = await studio(t, { "studio/levels/1.rhai": bundled("levels/1.rhai") });
  const quiet = "--set audio.music_volume=0 --set audio.master_volume=1 --record-audio heard.wav";
  const game = shop.start(`--headless --console 127.0.0.1:0 --set assets.server=${url} ${quiet}`);
  await game.after("1 downloaded, 0 unchanged");

  // Every sample of the new sound is 0x3030, which no bundled sound holds for long.
  await drop(page, ".drop", "jump.wav", bundled("audio/jump.wav").fill(0x30, 44));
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
  const name = "<img src=x onerror=alert(1)> #%.txt";
  const { shop, page } = await studio(t, { "studio/a.png": bundled("sprites/atlas.png"), [`studio/${name}`]: "1" });
  await until(() => page.getByAltText("a.png").evaluate((image) => image.naturalWidth > 0));
  await drop(page, "li:has-text('onerror')", "other.txt", Buffer.from("</textarea><i>"));
  await page.getByText("14 bytes").waitFor();
  await page.getByRole("button", { name: `Edit ${name}` }).click();
  assert.equal(await page.getByRole("textbox", { name }).inputValue(), "</textarea><i>");
  assert.equal(await page.locator("img, i").count(), 1);
  await page.getByRole("button", { name: "Close" }).click();
  await page.getByRole("button", { name: `Delete ${name}` }).click();
  await page.getByText("Assets: 1.").waitFor();
  assert.deepEqual(fs.readdirSync(shop.at("studio")), ["a.png"]);
});
