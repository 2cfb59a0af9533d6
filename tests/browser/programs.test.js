// The schemas in the other programs that people use with them.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { binary, repository, workshop } from "./fixture.js";

const require = createRequire(import.meta.url);
const installed = (name) => path.join(import.meta.dirname, "node_modules/.bin", name);

/** A folder with a game's schemas, and a way to run that game there. */
function withSchemas(t, program = "runtime-demo", more = "") {
  const shop = workshop(t);
  const run = (line) => execFileSync(binary(program), ["--data-dir", ".", ...line.split(" ")], { cwd: shop.at(""), encoding: "utf8" });
  run(`settings schema --out .${more}`);
  return { shop, run, schema: JSON.parse(shop.read("settings.schema.json")) };
}

test("ajv takes them in strict mode, given the manual's keywords, and takes our own marks", (t) => {
  const table = fs.readFileSync(`${repository}/docs/schemas.md`, "utf8").split("## Keywords")[1].split("\n## ")[0];
  const keywords = [...table.matchAll(/^\| (.*?) \|/gm)].flatMap((row) => [...row[1].matchAll(/`(.*?)`/g)].map((it) => it[1]));
  for (const [module, draft] of [["ajv/dist/2020", ""], ["ajv", " --draft 7"]]) {
    const compile = (schema) => new (require(module).default)({ strict: true, keywords }).compile(schema);
    assert.ok(compile(withSchemas(t, "examples/large_game", draft).schema)({ kinds: { limit: 3 } }));
    const { shop, schema } = withSchemas(t, "runtime-demo", draft);
    assert.ok(compile(JSON.parse(shop.read("features.schema.json")))({ physics: { backend: "swept" } }));
    const accepts = compile(schema);
    assert.ok(accepts({ $imported: true, input: { bindings: { $replace: { KeyA: "left" } } } }));
    assert.ok(!accepts({ input: { bindings: { $replace: { KeyA: 1 } } } }) && !accepts({ physics: { gravity: 900 } }));
  }
});

test("Tombi finds the schema from the TOML template", (t) => {
  for (const [program, from, to] of [["runtime-demo", "gravity =", "gravty ="], ["examples/large_game", "greeting =", "greting ="]]) {
    const { shop, run } = withSchemas(t, program);
    const lint = (text) => {
      fs.writeFileSync(shop.at("s.toml"), text);
      return spawnSync(installed("../@tombi-toml/cli-linux-x64/tombi"), ["lint", "--offline", "s.toml"], { cwd: shop.at(""), encoding: "utf8" });
    };
    // Without a catalogue, it has nothing to ask the network for.
    fs.writeFileSync(shop.at("tombi.toml"), "[schema]\ncatalog.paths = []\n");
    const template = run("settings template --format toml");
    const [good, bad] = [lint(template), lint(template.replace(from, to))];
    assert.equal(good.status, 0, good.stdout + good.stderr);
    assert.ok(bad.status !== 0 && (bad.stdout + bad.stderr).includes(to.slice(0, -2)), bad.stdout);
  }
});

test("yaml-language-server finds the schema from a YAML template", async (t) => {
  const { shop } = withSchemas(t);
  const template = execFileSync(binary("config-core"), ["template", "--format", "yaml"], { cwd: shop.at(""), encoding: "utf8" });
  const service = require("yaml-language-server").getLanguageService({
    schemaRequestService: async (uri) => fs.readFileSync(new URL(uri), "utf8"),
    workspaceContext: { resolveRelativePath: (name, base) => new URL(name, base).href },
  });
  service.configure({ validate: true, customTags: [] });
  const { TextDocument } = require("vscode-json-languageservice");
  const problems = async (text, version) => {
    const file = TextDocument.create(pathToFileURL(shop.at("s.yaml")).href, "yaml", version, text);
    return (await service.doValidation(file, false)).map((problem) => problem.message).join();
  };
  assert.equal(await problems(template, 1), "");
  assert.match(await problems(template.replace(/gravity: .*/, "gravity: 900"), 2), /maximum of 100/);
});

test("json-schema-to-typescript gives types that tsc checks a file with", async (t) => {
  const { shop, schema } = withSchemas(t);
  fs.writeFileSync(shop.at("settings.d.ts"), await require("json-schema-to-typescript").compile(schema, "Settings"));
  const use = `import type { Settings } from "./settings";
    export const good: Settings = { view: { quality: "low" }, physics: { gravity: -3 }, when: { tv: { view: { fit: "show_all" } } } };
    // @ts-expect-error
    export const bad: Settings = { view: { quality: "lowest" } };`;
  fs.writeFileSync(shop.at("use.ts"), use);
  const { status, stdout } = spawnSync(installed("tsc"), ["--noEmit", "--strict", "use.ts"], { cwd: shop.at(""), encoding: "utf8" });
  assert.equal(status, 0, stdout);
});

test("react-jsonschema-form draws a control with a title for each setting", async (t) => {
  const { schema } = withSchemas(t, "runtime-demo", " --draft 7");
  const [{ default: Form }, { default: validator }] = [require("@rjsf/core"), require("@rjsf/validator-ajv8")];
  const html = require("react-dom/server").renderToString(require("react").createElement(Form, { schema, validator }));
  assert.doesNotMatch(html, /Unsupported field/);
  for (const words of [">Anti alias<", ">Gravity<", 'value="-9.8"', "root_view_design_resolution_width"]) assert.ok(html.includes(words), words);
});
