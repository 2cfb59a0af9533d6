// The committed schemas, in the language service that VS Code uses.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import json from "vscode-json-languageservice";
import { repository } from "./fixture.js";

/** The service's answers for `text`, with the cursor at `|`. */
function edit(text, name = "settings") {
  const service = json.getLanguageService({ clientCapabilities: json.ClientCapabilities.LATEST });
  const schema = JSON.parse(fs.readFileSync(`${repository}/schemas/${name}.schema.json`));
  service.configure({ schemas: [{ uri: "test:schema", fileMatch: ["*.json"], schema }] });
  const file = json.TextDocument.create("test:a.json", "jsonc", 1, text.replace("|", ""));
  const [tree, cursor] = [service.parseJSONDocument(file), file.positionAt(text.indexOf("|"))];
  return {
    offers: async () => (await service.doComplete(file, cursor, tree)).items.map((item) => item.label).sort(),
    hover: async () => JSON.stringify((await service.doHover(file, cursor, tree)).contents),
    problems: async () => (await service.doValidation(file, tree)).map((problem) => problem.message).join(),
  };
}

test("keys and choices complete, but not hidden keys or aliases", async () => {
  assert.deepEqual(await edit('{"physics": {|}}').offers(), ["gravity"]);
  assert.deepEqual(await edit('{"when": {"tv": {"audio": {|}}}}').offers(), ["device", "effect_volume", "master_volume", "music_volume"]);
  assert.deepEqual(await edit('{"physics": {"backend": |}}', "features").offers(), ['"simple"', '"swept"']);
});

test("hovering shows the doc", async () => {
  assert.match(await edit('{"physics": {"gra|vity": -3}}').hover(), /Negative is down/);
});

test("typos and bad values are flagged, and a hidden key is not", async () => {
  assert.match(await edit('{"physics": {"gravty": -3}}').problems(), /gravty is not allowed/);
  assert.match(await edit('{"physics": {"gravity": 900}}').problems(), /maximum of 100/);
  assert.equal(await edit('{"physics": {"terminal_speed": 3}}').problems(), "");
});
