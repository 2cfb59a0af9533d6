/**
 * What the page reads of the game's JSON Schema.
 * @typedef {{
 *   description?: string, const?: Value, enum?: Value[], anyOf?: Schema[], items?: Schema, prefixItems?: Schema[],
 *   properties?: Record<string, Schema>, additionalProperties?: Schema | false,
 *   "x-tier"?: "feature" | "constant" | "readonly" | "read_write", "x-order"?: number,
 *   "x-secret"?: boolean, "x-cheat"?: boolean, "x-preset"?: boolean, "x-env"?: string,
 * }} Schema
 */
/** @typedef {any} Value Any JSON, with a bigint for a whole number that a double cannot hold. */
/**
 * A setting or a part of one: a `menu::Row`, as `controls.rs` writes it.
 * @typedef {object} Control
 * @property {string} key
 * @property {"switch" | "number" | "text" | "choice" | "map" | "list" | "group" | "other"} kind
 * @property {Value} value
 * @property {string} [name] within its parent, and empty for a whole setting
 * @property {number | null} [parent] an index
 * @property {string | null} [help]
 * @property {Value} [newValue] for itself while it is null, or else for a new entry
 * @property {Value[]} [newItems] what Add appends to a list: one item, or none
 * @property {boolean} [canRemove] whether a list may lose an item
 * @property {boolean} [isOptional]
 * @property {boolean} [isUnavailable]
 * @property {boolean} [isInteger]
 * @property {number | null} [min]
 * @property {number | null} [max]
 * @property {number | null} [step]
 * @property {string | null} [unit]
 * @property {string | null} [color] as #rrggbb or #rrggbbaa
 * @property {string[]} [conflicts]
 * @property {{ name: string, label: string, doc: string, isChosen: boolean }[]} [options]
 */
/** @typedef {{ origin: string, part?: string, value: Value, standing: string }} Layer */
/**
 * @typedef {object} State
 * @property {Value} [value]
 * @property {Control[]} [controls]
 * @property {Value} [running] what the game has until a restart or a rebuild, if that differs
 * @property {Value} [tuned] what the game has instead, from the console or its own code
 * @property {{ name: string, isOverPreset: boolean, section: string | null }} [decider] what wins over the edited table, and its tag in this file
 * @property {Layer[]} layers highest first
 * @property {boolean} [changed]
 * @property {boolean} [unsaved]
 * @property {string[]} [parts] the keys of the fields and entries that the edited file gives
 * @property {boolean} [custom] whether it is a preset, and one of its keys has another value
 * @property {string} [outrankedBy] what wins over any file
 * @property {{ reason: string, isTotal: boolean }} [lock]
 * @property {boolean} [frozen] whether this build has made it a constant
 * @property {string} [missing] a Cargo feature that it needs and the build lacks
 */

/** @param {string} text @returns {Value} */
export function parse(text) {
  /** @param {string} _ @param {Value} value @param {{ source?: string }} [context] */
  const exact = (_, value, context) =>
    /^-?\d+$/.test(context?.source ?? "") && !Number.isSafeInteger(value) ? BigInt(context?.source ?? 0) : value;
  return JSON.parse(text, exact);
}

/** Equal values give equal text. @param {Value} value @returns {string} */
export function spell(value) {
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map(spell).join(", ")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value ?? null);
  return `{${Object.keys(value).sort().map((name) => `${spell(name)}: ${spell(value[name])}`).join(", ")}}`;
}

/** Calls are answered in the order made. @type {Promise<unknown>} */
let queue = Promise.resolve();

/** @param {string} name @param {object} details @returns {Promise<Value>} */
export function call(name, details = {}) {
  const send = async () => {
    const options = { method: "POST", headers: { "content-type": "application/json" }, body: spell({ [name]: details }) };
    const response = await fetch(`api${location.search}`, options).catch(() => {
      throw new Error("The editor's program has stopped.");
    });
    const text = await response.text();
    if (!response.ok) throw new Error(text);
    return parse(text);
  };
  return (queue = queue.then(send, send));
}

/** The properties of a section or a struct, as declared. @param {Schema} schema */
export function ordered(schema) {
  return Object.entries(schema.properties ?? {}).sort(([, a], [, b]) => (a["x-order"] ?? 0) - (b["x-order"] ?? 0));
}

/** Whether it belongs in the build profile. @param {Schema} schema */
export function needsRebuild(schema) {
  return schema["x-tier"] === "feature" || schema["x-tier"] === "constant";
}
