// What this browser remembers of one served folder: text that has not been saved, and which versions were downloaded.
// It outlives the dialog, a reload and the tab.

/**
 * `version` is the one that the text was made from. The two marks say how to write it back.
 * @typedef {{ text: string, version: string | null, hasBom: boolean, hasCrlf: boolean }} Draft
 */

/** Each page keeps its drafts under keys of its own, so that a save in one tab leaves another's text alone. */
const PAGE = crypto.getRandomValues(new BigUint64Array(1)).join("");
let folder = "";

/** This page's own, by key, which also serve where the browser's storage is full or blocked. @type {Map<string, Draft>} */
const own = new Map();
/** The drafts that were taken over from other pages: by name, the key and what it held. @type {Map<string, [string, string]>} */
const taken = new Map();

const prefix = () => `config-core draft 2:${folder}:`;
const keyOf = (/** @type {string} */ name) => `${prefix()}${PAGE}:${name}`;
const nameIn = (/** @type {string} */ key) => key.slice(key.indexOf(":", prefix().length) + 1);
const keys = () => [...own.keys(), ...(stored(() => Object.keys(localStorage)) ?? [])].filter((key) => key.startsWith(prefix()));

/** @param {string} id */
export function setFolder(id) {
  folder = id;
}

/** This page's draft, or else one that another has left. @param {string} name @returns {Draft | undefined} */
export function get(name) {
  const key = keys().find((it) => nameIn(it) === name);
  if (!key || own.has(key)) return own.get(key ?? "");
  taken.set(name, [key, localStorage[key]]);
  return stored(() => JSON.parse(localStorage[key]));
}

/** @param {string} name @param {Draft} draft */
export function keep(name, draft) {
  own.set(keyOf(name), draft);
  stored(() => (localStorage.setItem(keyOf(name), JSON.stringify(draft)), dropTaken(name)));
}

/** @param {string} name */
export function drop(name) {
  own.delete(keyOf(name));
  stored(() => (localStorage.removeItem(keyOf(name)), dropTaken(name)));
}

export function names() {
  return [...new Set(keys().map(nameIn))].sort();
}

/** The version of an asset that this browser last downloaded or uploaded. @param {string} name @returns {string | undefined} */
export function lastTransferred(name) {
  return stored(() => localStorage[`config-core transfer 1:${folder}:${name}`]);
}

/** @param {string} name @param {string | null} version */
export function noteTransfer(name, version) {
  stored(() => version && localStorage.setItem(`config-core transfer 1:${folder}:${name}`, version));
}

/** Unless the other page has gone on typing. @param {string} name */
function dropTaken(name) {
  const [key, held] = taken.get(name) ?? [];
  if (key && localStorage[key] === held) localStorage.removeItem(key);
  taken.delete(name);
}

/** @template T @param {() => T} use */
function stored(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

// A server that restarts on another port has other storage, so the page asks as well.
addEventListener("beforeunload", (event) => own.size > 0 && event.preventDefault());
