// The settings editor, on the running demo and on files.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { open, repository, until, workshop } from "./fixture.js";

const TUNING = '{\n  // Floaty.\n  "physics": { "gravity": -9 /* m/s² */ }\n}\n';

async function edit(t, files, line, program, options) {
  const shop = workshop(t, files);
  const game = shop.start(line, program);
  const page = await open(t, await game.after("editor on "), options);
  const field = (name) => page.getByLabel(name, { exact: true });
  const type = async (name, text) => (await field(name).fill(text), field(name).press("Enter"));
  const review = () => page.getByRole("button", { name: /^Save \(/ }).click();
  const save = async () => (await review(), await field("Write").click(), page.getByRole("dialog").waitFor({ state: "detached" }));
  return { shop, game, page, field, type, review, save, row: (key) => field(`Setting ${key}`) };
}

const live = (t) => edit(t, { "t.json": TUNING }, "--headless --settings t.json --console 127.0.0.1:0 --editor 127.0.0.1:0");
const large = (t, text, options) => edit(t, { "t.json": text }, "--settings t.json settings edit", "examples/large_game", options);

test("a slider changes the running game, and the console changes the page", async (t) => {
  const { game, field, row } = await live(t);
  await field("physics.gravity slider").press("ArrowRight");
  await until(async () => (await game.ask("physics.gravity")).includes("= -8.9"));
  await row("physics.gravity").getByText("overrides t.json (-9)").waitFor();
  await game.ask("physics.gravity = -3");
  await until(async () => (await field("physics.gravity slider").inputValue()) === "-3");
  for (const [button, value] of [["Undo", "-9"], ["Reset", "-9.8"]]) {
    await field(`${button} physics.gravity`).click();
    await until(async () => (await field("physics.gravity").inputValue()) === value);
  }
});

test("a refused value gets the library's message beside its control", async (t) => {
  const { game, type, row, field } = await live(t);
  for (const [typed, words] of [["900", "from -100.0 to 100.0, found 900"], ["0,5", 'found "0,5"']]) {
    await type("physics.gravity", typed);
    await row("physics.gravity").getByRole("alert").getByText(words).waitFor();
  }
  assert.match(await game.ask("physics.gravity"), /= -9\.0/);
  await field("Undo physics.gravity").click();
  await until(async () => (await field("physics.gravity").inputValue()) === "-9");
});

test("a save shows the difference, keeps the comments, and refuses a file that changed", async (t) => {
  const { shop, page, field, type, review, save, row } = await live(t);
  await type("physics.gravity", "-4.5");
  for (const moment of ["before the review", "during it"]) {
    if (moment === "during it") await review(), await page.getByText("− physics.gravity: -9").waitFor();
    else await page.getByText("Save (1)").waitFor();
    fs.appendFileSync(shop.at("t.json"), "// mine\n");
    await (moment === "during it" ? field("Write").click() : review());
    await page.getByText("changed in the meantime").waitFor();
    await field("Close").click();
  }
  await review();
  await field("Close").click();
  await save();
  assert.equal(shop.read("t.json"), `${TUNING.replace("-9", "-4.5")}// mine\n// mine\n`);

  await field("view.anti_alias").uncheck();
  await row("view.anti_alias").getByText("The running game has true").waitFor();
  await field("Remove input.bindings.KeyA").click();
  await type("New key of input.bindings", "KeyW");
  await field("input.bindings.KeyW").selectOption("jump");
  await row("input.bindings").getByText("unsaved change").waitFor();
  await save();
  assert.match(shop.read("t.json").replace(/\s/g, ""), /"anti_alias":false.*"bindings":\{"KeyA":null,"KeyW":"jump"\}/);
});

test("picking a backend gives its Cargo command and saves the profile", async (t) => {
  const line = `settings edit --profile p.toml --manifest-path ${repository}/runtime-demo/Cargo.toml`;
  const { shop, page, field, type, save } = await edit(t, { "p.toml": "# Ours.\n[view]\nprofiling = true\n" }, line);
  await field("Features").click();
  await field("physics.backend").selectOption("swept");
  await page.getByText("cargo build --features physics-swept,profiling", { exact: true }).waitFor();
  await type("audio.max_effects", "8");
  await page.getByText(`--config 'env.CONFIG_CORE_AUDIO_MAX_EFFECTS.value="8"'`).waitFor();
  await save();
  assert.match(shop.read("p.toml"), /^# Ours\.\n\[view\]\nprofiling = true\n[^]*max_effects = 8[^]*backend = "swept"/);
});

test("lists, structs, maps, options and variants are edited, and a bad value is mended", async (t) => {
  const { shop, page, field, type, save } = await large(t, '{"kinds": {"limit": 300, "waves": [{"seed": 18446744073709551615, "boss": false}]}}');
  await field("kinds.limit is set").check();
  await type("kinds.limit", "7");
  await field("kinds.waves.0.boss").check();
  await field("Add to kinds.waves").click();
  await type("New key of kinds.prices", "__proto__");
  await type("kinds.prices.__proto__", "0.1");
  await field("kinds.light kind").selectOption("Spot");
  await type("kinds.light.Spot.angle", "30");
  await page.getByText("Save (4)").waitFor();
  await save();
  const { kinds } = JSON.parse(shop.read("t.json").replace("18446744073709551615", '"max"'));
  const waves = [{ seed: "max", boss: true }, { seed: 0, boss: false }];
  assert.deepEqual(kinds, { limit: 7, waves, prices: { ["__proto__"]: 0.1 }, light: { Spot: { angle: 30 } } });
});

test("markup stays text, secrets and hidden settings stay away, and a missing feature is named", async (t) => {
  const markup = "<i>a</i><img src=x onerror=alert(1)>";
  const { page, field, type, review, row } = await large(t, JSON.stringify({ kinds: { greeting: markup, password: "file-password", typo: 1 } }));
  const answers = [];
  page.on("response", (response) => response.url().includes("/api") && answers.push(response.text().catch(() => "")));
  await page.reload();
  assert.equal(await field("kinds.greeting").inputValue(), markup);
  await row("kinds.optional_part").getByText('lacks the Cargo feature "absent"').waitFor();
  assert.ok(await field("kinds.optional_part").isDisabled());
  await type("kinds.greeting", `${markup}!`);
  await review();
  await page.getByRole("dialog").getByText(`${markup}!`).waitFor();
  assert.equal(await page.locator("i, img").count(), 0);
  const told = (await Promise.all(answers)).join();
  assert.match(told, /kinds\.password/);
  assert.doesNotMatch(told, /-password|unlisted/);
});

test("900 settings can be searched and filtered on a phone, and every control has a label", async (t) => {
  const { page, field, type } = await large(t, "{}", { viewport: { width: 360, height: 700 } });
  const shown = () => page.locator("section:not([hidden]) article:not([hidden])").count();
  await until(async () => (await shown()) === 907);
  assert.equal(await page.locator("main :is(input, select, textarea, button):not([aria-label])").count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await field("area7").click();
  assert.equal(await shown(), 30);
  await field("Search").fill("group179 stren");
  assert.equal(await shown(), 1);
  await type("area29.topic89.group179.strength", "0.25");
  await field("Search").fill("");
  await field("All settings").click();
  await field("Changed only").check();
  await until(async () => (await shown()) === 1);
});
