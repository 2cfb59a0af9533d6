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

test("a slider changes the running game, and the row says what the console has set", async (t) => {
  const { game, field, row } = await live(t);
  await field("physics.gravity slider").press("ArrowRight");
  await until(async () => (await game.ask("physics.gravity")).includes("= -8.9"));
  await row("physics.gravity").getByText("overrides t.json (-9)").waitFor();
  await game.ask("physics.gravity = -3");
  await row("physics.gravity").getByText("The console or the game has set -3 for now. The file gives -8.9.").waitFor();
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

test("a save shows the difference, keeps the comments, and refuses a file that changed since", async (t) => {
  const { shop, page, field, type, review, save, row } = await live(t);
  await type("physics.gravity", "-4.5");
  await page.getByText("Save (1)").waitFor();
  fs.appendFileSync(shop.at("t.json"), "// before the review\n");
  await review();
  await page.getByText("− physics.gravity: -9").waitFor();
  fs.appendFileSync(shop.at("t.json"), "// during it\n");
  await field("Write").click();
  await page.getByText("changed in the meantime").waitFor();
  await field("Close").click();
  await save();
  assert.equal(shop.read("t.json"), `${TUNING.replace("-9", "-4.5")}// before the review\n// during it\n`);

  await field("view.anti_alias").uncheck();
  await row("view.anti_alias").getByText("The running game has true").waitFor();
  await field("Remove input.bindings.KeyA").click();
  await field("Remove input.bindings.KeyA").waitFor({ state: "detached" });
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
  await field("kinds.light").selectOption("Spot");
  await type("kinds.light.Spot.angle", "30");
  await page.getByText("Save (4)").waitFor();
  await save();
  const { kinds } = JSON.parse(shop.read("t.json").replace("18446744073709551615", '"max"'));
  const waves = [{ seed: "max", boss: true }, { seed: 0, boss: false }];
  assert.deepEqual(kinds, { limit: 7, waves, prices: { ["__proto__"]: 0.1 }, light: { Spot: { angle: 30 } } });
});

test("items move, a colour is picked, and a refusal stands beside its own part", async (t) => {
  const waves = [{ seed: 1, boss: false }, { seed: 2, boss: true }];
  const { shop, page, field, type, save } = await large(t, JSON.stringify({ kinds: { waves } }));
  await type("kinds.waves.1.seed", "-1");
  await page.locator('[data-key="kinds.waves.1.seed"]').getByRole("alert").getByText("found -1").waitFor();
  await field("Move kinds.waves.1 up").click();
  await until(async () => (await field("kinds.waves.0.seed").inputValue()) === "2");
  await field("kinds.tint colour").fill("#ff8000");
  await until(async () => (await field("kinds.tint.1").inputValue()) === "128");
  await type("kinds.wait", "1.5");
  await page.getByText("Save (3)").waitFor();
  await save();
  const wait = { secs: 1, nanos: 500_000_000 };
  assert.deepEqual(JSON.parse(shop.read("t.json")).kinds, { waves: waves.toReversed(), tint: [255, 128, 0], wait });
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
  await until(async () => (await shown()) === 910);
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

const offline = (t, files, more = "") => edit(t, files, `--settings t.json settings edit${more}`);
const WITH_PROFILE = ` --profile p.toml --manifest-path ${repository}/runtime-demo/Cargo.toml`;
const json = (shop) => JSON.parse(shop.read("t.json"));

test("only the changed parts are written, and the page follows the file", async (t) => {
  const file = (height, more) => JSON.stringify({ view: { design_resolution: { width: 800, height } }, input: { bindings: more } });
  const { shop, page, field, type, save } = await offline(t, { "t.json": file(600, {}) });
  await type("view.design_resolution.width", "700");
  await type("New key of input.bindings", "KeyQ");
  await page.getByText("Save (2)").waitFor();
  fs.writeFileSync(shop.at("t.json"), file(500, { KeyE: "jump" }));
  await until(async () => (await field("view.design_resolution.height").inputValue()) === "500");
  await field("input.bindings.KeyE").waitFor();

  // A refused value holds the control back, so it now has a height that is out of date.
  await type("view.design_resolution.width", "-1");
  await field("Setting view.design_resolution").getByRole("alert").getByText("-1").waitFor();
  await page.route("**/api*", (route) => (route.request().postData().includes("state") ? route.abort() : route.continue()));
  fs.writeFileSync(shop.at("t.json"), file(400, { KeyE: "jump" }));
  await page.getByRole("button", { name: /^Save \(/ }).click();
  await field("Cancel").click();
  await type("view.design_resolution.width", "640");
  await page.unroute("**/api*");
  await save();
  assert.deepEqual(json(shop), { view: { design_resolution: { width: 640, height: 400 } }, input: { bindings: { KeyE: "jump", KeyQ: "left" } } });
});

test("Reset takes a key or a part out of the file, and a binding that comes and goes leaves nothing", async (t) => {
  const view = { design_resolution: { width: 800, height: 600 }, fit: "show_all" };
  const files = { "low.json": '{"physics": {"gravity": -5}}', "t.json": JSON.stringify({ view, physics: { gravity: -9 } }) };
  const { shop, page, field, type, save } = await edit(t, files, "--settings low.json --settings t.json settings edit");
  for (const key of ["physics.gravity", "view.fit", "view.design_resolution.width"]) await field(`Reset ${key}`).click();
  await type("New key of input.bindings", "KeyQ");
  await page.getByText("Save (4)").waitFor();
  assert.equal(await field("physics.gravity").inputValue(), "-5");
  await save();
  assert.deepEqual(json(shop), { view: { design_resolution: { height: 600 } }, physics: {}, input: { bindings: { KeyQ: "left" } } });

  await field("Remove input.bindings.KeyQ").click();
  await field("Reset view.design_resolution").click();
  await until(async () => (await field("view.design_resolution.height").inputValue()) === "540");
  await type("view.design_resolution.width", "320");
  await page.getByText("Save (2)").waitFor();
  await save();
  assert.deepEqual(json(shop), { view: { design_resolution: { width: 320 } }, physics: {}, input: {} });
});

test("Save creates the file, and one that breaks, vanishes or has a bad value says so", async (t) => {
  const { shop, page, field, type, save, row } = await offline(t, {});
  await page.getByText("t.json does not exist").waitFor();
  await type("physics.gravity", "-4");
  await save();
  assert.deepEqual(json(shop), { physics: { gravity: -4 } });
  fs.writeFileSync(shop.at("t.json"), "{ oops");
  await page.getByText("The last good values of t.json").waitFor();
  fs.rmSync(shop.at("t.json"));
  await page.getByText("t.json does not exist").waitFor();
  fs.writeFileSync(shop.at("t.json"), '{"physics": {"gravity": 900}}');
  await row("physics.gravity").getByText("found 900").waitFor();
  await field("Reset physics.gravity").click();
  await save();
  assert.deepEqual(json(shop), { physics: {} });
});

test("in a running game too, a bad value in the file shows on its row and can be reset", async (t) => {
  const { shop, field, save, row } = await live(t);
  fs.writeFileSync(shop.at("t.json"), '{"audio": {"music_volume": "loud"}}');
  await row("audio.music_volume").getByText('found "loud"').waitFor();
  await field("Reset audio.music_volume").click();
  await save();
  assert.deepEqual(json(shop), { audio: {} });
});

test("with no game running, it says that the player's choice wins", async (t) => {
  const shop = workshop(t, { "t.json": "{}" });
  await shop.start("settings set audio.music_volume 0.25").ended;
  const page = await open(t, await shop.start("--settings t.json settings edit").after("editor on "));
  await page.getByLabel("Setting audio.music_volume").getByText("The player's choice wins over the file").waitFor();
  assert.deepEqual(await shop.start("settings set audio.music_volume 0.5").ended, [0, null]);
});

test("the profile is followed, reset and counted, and a save that half fails says which half", async (t) => {
  const { shop, page, field, type, save, row } = await offline(t, { "t.json": "{}", "p.toml": "[view]\nprofiling = true\n" }, WITH_PROFILE);
  await field("Features").click();
  await field("Reset view.profiling").click();
  await page.getByText("Save (1)").waitFor();
  await page.reload();
  await type("physics.gravity", "-4");
  await page.getByText("Save (2)").dblclick();
  await field("Write").waitFor();
  assert.equal(await page.locator("dialog").count(), 1);
  fs.appendFileSync(shop.at("p.toml"), '[physics]\nbackend = "swept"\n[audio]\nmax_effects = -1\n');
  await field("Write").click();
  await page.getByText("Partly saved").waitFor();
  await page.getByText("t.json was saved.").waitFor();
  await field("Close").click();

  await field("Features").click();
  await row("audio.max_effects").getByText("found -1").waitFor();
  await row("audio.max_effects").getByText("constant").waitFor();
  await field("Reset audio.max_effects").click();
  await page.getByText("Save (2)").waitFor();
  await save();
  assert.doesNotMatch(shop.read("p.toml"), /profiling|max_effects/);
  await page.getByText("cargo build --features physics-swept", { exact: true }).waitFor();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.route("**/api*", (route) => setTimeout(() => route.continue().catch(() => {}), 200));
  await field("view.profiling").check();
  await field("Copy the command").click();
  await page.getByText("Copied", { exact: true }).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "cargo build --features physics-swept,profiling");
});

test("a search finds features, fields and other spellings", async (t) => {
  const { page, field } = await offline(t, { "t.json": "{}" }, WITH_PROFILE);
  const shown = () => page.locator("section:not([hidden]) article:not([hidden])").evaluateAll((all) => all.map((it) => it.ariaLabel));
  for (const [typed, key] of [["anti-alias", "view.anti_alias"], ["width", "view.design_resolution"], ["KeyA", "input.bindings"], ["swept", "physics.backend"]]) {
    await field("Search").fill(typed);
    assert.ok((await shown()).includes(`Setting ${key}`) && (await shown()).length < 6, typed);
  }
  await field("physics.backend").waitFor();
});

test("the demo refuses a server without a scheme and a binding to no key", async (t) => {
  const { field, type, row } = await offline(t, { "t.json": "{}" });
  await field("assets.server is set").check();
  await type("physics.gravity", "-4");
  await field("Undo physics.gravity").waitFor();
  assert.equal(await row("assets.server").getByRole("alert").count(), 0);
  await type("New key of input.bindings", "KeyA");
  await row("input.bindings").getByText("KeyA is there already.").waitFor();
  await type("assets.server", "localhost:8700");
  await row("assets.server").getByText('"localhost:8700", must start with http://').waitFor();
  await type("New key of input.bindings", "W");
  await row("input.bindings").getByText("no key is called").waitFor();
});

test("presets and forced values show, and a large map keeps other people's entries", async (t) => {
  const presets = { "kinds.mood": { Wild: { kinds: { greeting: "Yo" } } } };
  const prices = Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`item${index}`, 1]));
  const file = (more) => JSON.stringify({ presets, kinds: { prices: { ...prices, ...more } } });
  const { shop, page, field, type, save, row } = await edit(t, { "t.json": file() }, "--settings t.json", "examples/large_game");
  await row("kinds.limit").getByText("Forced by the event.").waitFor();
  assert.ok(await field("kinds.limit").isDisabled());
  await field("kinds.mood").selectOption("Wild");
  await until(async () => (await field("kinds.greeting").inputValue()) === "Yo");
  await type("kinds.greeting", "Hi");
  await row("kinds.mood").getByText("preset: custom").waitFor();

  await field("kinds.prices as JSON").fill(JSON.stringify({ ...prices, item7: 7 }));
  await field("kinds.prices as JSON").blur();
  await page.getByText("Save (3)").waitFor();
  fs.writeFileSync(shop.at("t.json"), file({ theirs: 2 }));
  await until(async () => (await field("kinds.prices as JSON").inputValue()).includes("theirs"));
  await save();
  assert.deepEqual(json(shop).kinds, { prices: { ...prices, item7: 7, theirs: 2 }, mood: "Wild", greeting: "Hi" });
});

test("a preset shows what will load, and a value of the file's own stays", async (t) => {
  const { shop, page, field, save } = await offline(t, { "t.json": "{}" });
  await field("view.quality").selectOption("low");
  await until(async () => !(await field("view.anti_alias").isChecked()));
  await field("view.scenery").selectOption("full");
  await page.getByText("Save (2)").waitFor();
  await save();
  assert.deepEqual(json(shop), { view: { quality: "low", scenery: "full" } });
});

test("a section and a preset's table are edited, and another machine is shown", async (t) => {
  const when = { linux: { physics: { gravity: -2 } }, small: { physics: { gravity: -1 } } };
  const file = { conditions: { small: { memory_mb: { max: 100 } } }, when };
  const { shop, page, field, type, row } = await offline(t, { "t.json": JSON.stringify(file) });
  const shows = (key, text) => until(async () => (await field(key).inputValue()) === text);
  await row("physics.gravity").getByText(/linux.* decides this/).waitFor();
  await field("System").selectOption("android");
  await shows("physics.gravity", "-9.8");
  await type("Tags and facts", "memory_mb=50");
  await shows("physics.gravity", "-1");
  await field("Edit when.small for physics.gravity").click();
  await type("physics.gravity", "-3");
  await field("Table to edit").selectOption("preset view.quality = low");
  await shows("view.quality", "low");

  // One click both ends the typing and saves.
  await field("view.design_resolution.width").fill("640");
  await page.getByRole("button", { name: /^Save/ }).click();
  await field("Write").click();
  await until(() => json(shop).presets);
  when.small.physics.gravity = -3;
  assert.deepEqual(json(shop), { ...file, presets: { "view.quality": { low: { view: { design_resolution: { width: 640 } } } } } });
});
