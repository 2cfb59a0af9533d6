// The dialog for a text file. What it says is worked out from the file's state each time, so it cannot go stale.
import * as api from "./api.js";
import { button, find, make, messageOf } from "./dom.js";
import * as drafts from "./drafts.js";

/**
 * @typedef {object} OpenFile
 * @property {string} name
 * @property {drafts.Draft} draft what is typed
 * @property {string | null} saved the text of the draft's version, or null if that is not on the server
 * @property {boolean} isSaving
 * @property {boolean} [isOutdated] whether the server has another version by now
 * @property {boolean} [triedCopy] whether the last save was that of a copy
 * @property {unknown} [failure] of the last save
 * @property {drafts.Draft} [theirs] the version that was in the way of the last save
 */

export const MAX_EDITED = 1 << 20;
export const dialog = find("dialog", HTMLDialogElement);
const area = find("#mine", HTMLTextAreaElement);
const lines = find("#lines", HTMLElement);
const theirArea = find("#theirs textarea", HTMLTextAreaElement);
const theirLines = find("#theirs pre", HTMLElement);

/** @type {OpenFile | undefined} */
let shown;
/** Those with a save under way, which goes on when the dialog closes. @type {Map<string, OpenFile>} */
const saving = new Map();

/** Opens `name` with any text that was left unsaved. @param {string} name @param {string} start for a new file */
export async function open(name, start = "") {
  const kept = drafts.get(name);
  // A draft must open even when the server is gone.
  const stored = await (kept ? load(name).catch(() => undefined) : load(name));
  const draft = kept ?? stored ?? { text: start, version: null, hasBom: false, hasCrlf: false };
  const saved = stored?.version === draft.version ? stored.text : null;
  shown = saving.get(name) ?? { name, draft, saved, isSaving: false };
  area.value = shown.draft.text;
  area.setSelectionRange(0, 0);
  draw();
  dialog.showModal();
}

/** Notes whether the open file is still the server's. @param {api.Asset[]} assets */
export function follow(assets) {
  if (!shown || shown.isSaving || !dialog.open) return;
  const { name, draft, isOutdated = false } = shown;
  shown.isOutdated = (assets.find((asset) => asset.name === name)?.sha256 ?? null) !== draft.version;
  if (shown.isOutdated !== isOutdated) draw();
}

/** @param {string} name @returns {Promise<drafts.Draft | undefined>} */
async function load(name) {
  const asset = await api.latest(name);
  if (!asset) return undefined;
  if (asset.size > MAX_EDITED) throw new Error(`${name} is too large to edit here`);
  const bytes = await (await api.read(`blobs/${asset.sha256}`)).arrayBuffer();
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  // Saving would destroy whatever did not decode.
  if (text.includes("\ufffd")) throw new Error(`${name} is not UTF-8, so it cannot be edited here`);
  const plain = text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  return { text: plain, version: asset.sha256, hasBom: text.startsWith("\ufeff"), hasCrlf: text.includes("\r\n") };
}

/** @param {drafts.Draft} draft */
function encode({ text, hasBom, hasCrlf }) {
  return new Blob([hasBom ? "\ufeff" : "", hasCrlf ? text.replaceAll("\n", "\r\n") : text]);
}

/** @param {OpenFile} file @param {() => Promise<void>} work */
async function whileSaving(file, work) {
  if (file.isSaving) return;
  Object.assign(file, { isSaving: true, failure: undefined, theirs: undefined, triedCopy: false });
  const { name } = file;
  saving.set(name, file);
  changed(file);
  await work().catch((error) => (file.failure = error));
  saving.delete(name);
  file.isSaving = false;
  changed(file);
}

/** @param {OpenFile} file @param {boolean} anyway whatever the game's check says */
function save(file, anyway = false) {
  return whileSaving(file, async () => {
    const sent = file.draft;
    try {
      markSaved(file, sent.text, await api.put(file.name, encode(sent), { replaces: sent.version, anyway }));
    } catch (error) {
      if (!(error instanceof api.Refusal && error.status === api.CONFLICT)) throw error;
      const theirs = (await load(file.name)) ?? { ...sent, text: "", version: null };
      // As after a save that arrived and got no answer.
      if (theirs.version && theirs.text === sent.text) return markSaved(file, sent.text, theirs.version);
      file.theirs = theirs;
      throw theirs.version ? error : new Error(`${file.name} has been deleted or renamed`);
    }
  });
}

/** @param {OpenFile} file @param {boolean} anyway */
function saveCopy(file, anyway = false) {
  const { theirs } = file;
  return whileSaving(file, async () => {
    Object.assign(file, { theirs, triedCopy: true });
    const [sent, copy] = [file.draft, await api.nameForCopy(file.name)];
    const version = await api.put(copy, encode(sent), { replaces: null, anyway });
    drafts.drop(file.name);
    [file.name, file.theirs] = [copy, undefined];
    markSaved(file, sent.text, version);
  });
}

/** @param {OpenFile} file @param {string | null} text @param {api.Version} version */
function markSaved(file, text, version) {
  [file.saved, file.draft, file.isOutdated] = [text, { ...file.draft, version }, false];
}

/** @param {OpenFile} file */
function changed(file) {
  if (file.draft.text === file.saved && !file.isSaving && !file.failure) drafts.drop(file.name);
  else drafts.keep(file.name, file.draft);
  draw();
}

/** @param {OpenFile} file */
function stateOf({ isSaving, failure, isOutdated, draft, saved }) {
  if (isSaving) return "Saving…";
  if (failure) return "Failed";
  if (isOutdated) return "Somebody else has changed this file";
  return draft.text === saved ? "Saved" : "Unsaved";
}

function draw() {
  const file = shown;
  if (!file) return;
  const { failure, theirs } = file;
  const refusal = failure instanceof api.Refusal ? failure : undefined;
  find("#title", HTMLElement).textContent = file.name;
  Object.assign(find("#state", HTMLElement), { textContent: stateOf(file), className: failure || file.isOutdated ? "failed" : "" });
  find("#save", HTMLButtonElement).disabled = file.isSaving || !api.hasAccess();
  find("#discard", HTMLButtonElement).disabled = file.isSaving || stateOf(file) === "Saved";
  find("#theirs", HTMLElement).hidden = !theirs?.version;
  theirArea.value = theirs?.text ?? "";
  const [mine, other] = [area.value.split("\n"), theirs?.version ? theirs.text.split("\n") : undefined];
  drawLineNumbers(lines, mine, other, refusal?.line);
  drawLineNumbers(theirLines, other ?? [], mine);
  lines.scrollTop = area.scrollTop;

  const obstacle = find("#obstacle", HTMLElement);
  obstacle.hidden = !failure;
  obstacle.replaceChildren(make("span", failure ? messageOf(failure) : ""));
  const line = refusal?.line;
  if (line) obstacle.append(button(`Go to line ${line}`, () => goTo(line)));
  const insist = file.triedCopy ? button("Copy anyway", () => saveCopy(file, true)) : button("Save anyway", () => save(file, true));
  if (refusal?.status === api.OBJECTION) obstacle.append(insist);
  if (theirs) {
    const overwrite = () => {
      markSaved(file, theirs.version && theirs.text, theirs.version);
      return save(file);
    };
    obstacle.append(button(theirs.version ? "Overwrite it" : "Create it again", overwrite));
    obstacle.append(button("Keep mine as a copy", () => saveCopy(file)));
  }
}

/**
 * Marks the line `faulty`, and those that the `other` version lacks.
 * @param {HTMLElement} gutter @param {string[]} text @param {string[]} [other] @param {number} [faulty]
 */
function drawLineNumbers(gutter, text, other, faulty) {
  const known = new Set(other);
  /** @type {(string | HTMLElement)[]} */
  const runs = [""];
  text.forEach((line, index) => {
    if (index + 1 === faulty || (other && !known.has(line))) runs.push(make("mark", `${index + 1}\n`), "");
    else runs[runs.length - 1] += `${index + 1}\n`;
  });
  gutter.replaceChildren();
  // The last two lines leave room for the text's scroll bar.
  for (const run of [...runs, "\n\n"]) gutter.append(run);
}

/** @param {number} line */
function goTo(line) {
  const all = area.value.split("\n");
  const start = all.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  area.focus();
  area.setSelectionRange(start, start + (all[line - 1]?.length ?? 0));
  area.scrollTop = (line - 4) * parseFloat(getComputedStyle(area).lineHeight);
}

area.oninput = () => {
  if (!shown) return;
  shown.draft = { ...shown.draft, text: area.value };
  // Back at the saved text, a refusal of the other text no longer applies.
  if (area.value === shown.saved && !shown.theirs) shown.failure = undefined;
  changed(shown);
};
theirArea.onscroll = () => (theirLines.scrollTop = theirArea.scrollTop);
area.onscroll = () => (lines.scrollTop = area.scrollTop);
dialog.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  find("#save", HTMLElement).click();
});
find("#save", HTMLElement).onclick = () => shown && save(shown);
find("#close", HTMLElement).onclick = () => dialog.close();
find("#discard", HTMLElement).onclick = () => {
  if (!shown || !confirm(`Discard the unsaved text of ${shown.name}?`)) return;
  drafts.drop(shown.name);
  dialog.close();
};
api.server.addEventListener("change", draw);
