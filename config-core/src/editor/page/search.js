// What a search finds a setting by.
/** @import { Schema } from "./api.js" */

/** So that `anti-alias`, `anti_alias` and `Anti alias` are the same. @param {string} text */
export function plain(text) {
  return text.toLowerCase().replace(/[-_.]/g, " ");
}

/** The docs, fields and choices of a type, at any depth. @param {Schema} schema @returns {string[]} */
export function wordsOf(schema) {
  const fields = Object.entries(schema.properties ?? {});
  const inner = [schema.items, schema.additionalProperties, schema.prefixItems, schema.anyOf, fields.map(([, field]) => field)];
  const own = [schema.description, schema.const, schema.enum, fields.map(([name]) => name)];
  return [...own.flat().filter((word) => typeof word === "string"), ...inner.flat().flatMap((part) => (part ? wordsOf(part) : []))];
}
