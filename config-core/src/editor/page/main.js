// The page around the rows: sidebar, filters, the Cargo command, and keeping up with the game.
/** @import { Schema, State } from "./api.js" */
import { call, needsRebuild, ordered, spell } from "./api.js";
import { button, make, prose, reason } from "./dom.js";
import { Row } from "./row.js";
import { review } from "./save.js";
import { plain } from "./search.js";
import { ViewpointBar } from "./viewpoint.js";

const POLL_MS = 300;
/** No module can have this name. */
const FEATURES = ".features";

/** @type {{ title: string, hasGame: boolean, file?: string, profile?: string, systems: string[], settings: Schema, features: Schema }} */
const game = await call("schemas");
/** @type {Map<string, Row>} */
const rows = new Map();
/** @type {{ element: HTMLElement, view: string, rows: Row[] }[]} */
const sections = [];
/** @type {Map<string, HTMLElement>} */
const links = new Map();
/** A module's name, `FEATURES`, or "" for all settings. */
let view = "";
/** @type {number | null} */
let since = null;
/** The revision of the profile and its unsaved changes: the latest, and the one that is shown. */
const buildRevision = { latest: 0, shown: -1 };
/** The latest request for the Cargo command. */
let building = Promise.resolve();
let unsaved = 0;

const search = make("input", { type: "search", placeholder: "Search", ariaLabel: "Search", oninput: () => (filter(), refresh()) });
const changedOnly = make("input", { type: "checkbox", role: "switch", onchange: filter });
// Never disabled, since a click on it may be what ends the typing of the first change.
const save = make("button", { onclick: () => review(async () => (await refresh(), unsaved)) }, "Save");
const offline = make("p", { className: "error", role: "alert" });
const warnings = make("pre", { className: "note" });
const command = make("pre", { className: "command" });
const problem = make("pre", { className: "error" });
const copy = button("Copy", "Copy the command", async () => {
  copy.textContent = "Wait…";
  await refresh();
  copy.textContent = await navigator.clipboard.writeText(command.textContent ?? "").then(() => "Copied", () => "Not copied");
});
const build = make("div", {}, make("h2", {}, "Cargo command"), make("div", { className: "line" }, command, copy), problem);
const target = make("p", { className: "note" });
const nothing = make("p", { className: "doc" }, "No setting matches.");

/** @param {Schema} schema @param {string[]} path @param {string} [shownIn] */
function addSection(schema, path, shownIn) {
  const children = ordered(schema);
  // A setting that a profile can freeze is in both schemas, and has its row among the live ones.
  const own = children.filter(([, inner]) => inner["x-tier"] && needsRebuild(inner) === (shownIn === FEATURES));
  const made = own.map(([name, inner]) => new Row([...path, name].join("."), inner, { hasGame: game.hasGame, refresh, editSection }));
  made.forEach((row) => rows.set(row.key, row));
  if (made.length > 0) {
    const heading = make("h2", {}, path.join(" › ").replaceAll("_", " "));
    const element = make("section", {}, heading, prose(schema.description), ...made.map((row) => row.element));
    sections.push({ element, view: shownIn ?? path[0], rows: made });
  }
  for (const [name, inner] of children) if (!inner["x-tier"]) addSection(inner, [...path, name], shownIn);
}

/** @param {string} when */
function editSection(when) {
  return bar.change({ table: { when } });
}

/** @param {string} name @param {string} text */
function addLink(name, text) {
  const open = () => {
    [view, search.value] = [name, ""];
    filter();
    scrollTo(0, 0);
    refresh();
  };
  links.set(name, button(text, text, open));
}

/** A search looks in every module, and among the features. */
function filter() {
  const words = plain(search.value).split(/\s+/).filter(Boolean);
  const shown = words.length > 0 ? "" : view;
  for (const section of sections) {
    const isInView = words.length > 0 || (shown === "" ? section.view !== FEATURES : section.view === shown);
    for (const { element, state, words: about } of section.rows) {
      const text = words.length > 0 ? `${about} ${plain(spell(state.value))}` : "";
      const passes = !changedOnly.checked || state.changed || state.unsaved || element.contains(document.activeElement);
      element.hidden = !passes || !words.every((word) => text.includes(word));
    }
    section.element.hidden = !isInView || section.rows.every((row) => row.element.hidden);
  }
  links.forEach((link, name) => (link.ariaCurrent = String(name === shown)));
  bar.element.hidden = shown === FEATURES;
  nothing.hidden = sections.some((section) => !section.element.hidden);
  build.hidden = shown !== FEATURES && sections.every((section) => section.view !== FEATURES || section.element.hidden);
  const [file, option] = view === FEATURES ? [game.profile, "build profile"] : [game.file, "settings file"];
  target.textContent = file ? "" : `These changes cannot be saved: the editor has no ${option} to write.`;
}

/** @param {{ rows: Record<string, State>, problems?: Record<string, string> }} answer @param {boolean} isOfBuild */
function show({ rows: states, problems = {} }, isOfBuild) {
  for (const [key, state] of Object.entries(states)) {
    // A module that was registered late needs the schemas again.
    if (!rows.has(key)) location.reload();
    rows.get(key)?.update(state);
  }
  for (const row of rows.values()) if (needsRebuild(row.schema) === isOfBuild) row.showProblem(problems[row.key] ?? "");
  rows.forEach((row) => row.catchUp());
  if (changedOnly.checked) filter();
}

async function refresh() {
  try {
    const state = await call("state", { since });
    [since, unsaved, buildRevision.latest] = [state.revision, state.unsaved, state.build];
    if (warnings.textContent !== state.warnings.join("\n\n")) warnings.textContent = state.warnings.join("\n\n");
    const label = unsaved ? `Save (${unsaved})` : "Save";
    if (save.textContent !== label) [save.className, save.textContent] = [unsaved ? "primary" : "", label];
    bar.show(state.viewpoint, state.sections);
    show(state, false);
    offline.textContent = "";
  } catch (error) {
    offline.textContent = reason(error);
  }
  // Cargo is not asked until the features are looked at.
  if (!build.hidden && buildRevision.shown !== buildRevision.latest) building = showBuild();
  await building;
}

async function showBuild() {
  buildRevision.shown = buildRevision.latest;
  const answer = await call("build").catch((error) => ({ rows: {}, problem: reason(error) }));
  [command.textContent, problem.textContent] = [answer.command ?? "", answer.problem ?? ""];
  [copy.textContent, copy.hidden] = ["Copy", !answer.command];
  show(answer, true);
}

addSection(game.settings, []);
addSection(game.features, [], FEATURES);
const presets = [...rows.values()].filter(({ schema }) => schema["x-preset"]);
const tables = presets.flatMap(({ key, schema }) => (schema.enum ?? []).map((it) => /** @type {[string, string]} */ ([key, it])));
const bar = new ViewpointBar(game.systems, tables, refresh);
addLink("", "All settings");
for (const name of new Set(sections.map((section) => section.view))) {
  addLink(name, name === FEATURES ? "Features" : name.replaceAll("_", " "));
}
links.get(FEATURES)?.classList.add("apart");
filter();
await refresh();
document.title = game.title;
const mode = [game.hasGame ? "running game" : "", game.file, game.profile].filter(Boolean).join(" · ");
document.body.append(
  make("header", {}, make("h1", {}, game.title, make("small", {}, mode)), search, make("label", { className: "line" }, changedOnly, "Changed only"), save),
  make("nav", { ariaLabel: "Modules" }, ...links.values()),
  make("main", {}, bar.element, offline, warnings, target, build, nothing, ...sections.map((section) => section.element)),
);
for (;;) {
  await new Promise((resume) => setTimeout(resume, POLL_MS));
  await refresh();
}
