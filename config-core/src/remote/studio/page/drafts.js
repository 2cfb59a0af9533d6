// Text that has not been saved. It outlives the dialog, a reload and the tab.

/**
 * `version` is the one that the text was made from. The two marks say how to write it back.
 * @typedef {{ text: string, version: string | null, hasBom: boolean, hasCrlf: boolean }} Draft
 */

const PREFIX = "config-core draft 1:";

/** This tab's own, which also serve where the browser's storage is full or blocked. @type {Map<string, Draft>} */
const own = new Map();

/** @param {string} name @returns {Draft | undefined} */
export function get(name) {
  return own.get(name) ?? stored(() => JSON.parse(localStorage[PREFIX + name]));
}

/** @param {string} name @param {Draft} draft */
export function keep(name, draft) {
  own.set(name, draft);
  stored(() => localStorage.setItem(PREFIX + name, JSON.stringify(draft)));
}

/** @param {string} name */
export function drop(name) {
  own.delete(name);
  stored(() => localStorage.removeItem(PREFIX + name));
}

export function names() {
  const keys = stored(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) ?? [];
  return [...new Set([...own.keys(), ...keys.map((key) => key.slice(PREFIX.length))])].sort();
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
