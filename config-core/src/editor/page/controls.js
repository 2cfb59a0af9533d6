// A control for any schema. None judges a value: the library does, and the row shows its answer.
/** @import { Schema, Value } from "./api.js" */
import { ordered, parse, spell } from "./api.js";
import { button, make, redraw } from "./dom.js";

/** @typedef {(value: Value) => void} Change */
/** @typedef {(schema: Schema, value: Value, label: string, change: Change) => HTMLElement} Control */

/** A larger list or map is edited as text. */
const MAX_PARTS = 200;

/** @type {Control} */
export function control(schema, value, label, change) {
  const types = [schema.type ?? []].flat();
  const isLarge = typeof value === "object" && Object.keys(value ?? {}).length > MAX_PARTS;
  /** @type {Record<string, Control | undefined>} */
  const byType = { boolean: toggle, integer: number, number, string: text, array: list, object: table };
  if ("const" in schema || schema.type === "null") return make("span");
  if (schema.enum) return select(schema, value, label, change);
  if (schema.anyOf) return variants(schema, value, label, change);
  if (types.includes("null")) return optional({ ...schema, type: types[0] }, value, label, change);
  return ((!isLarge && byType[types[0]]) || source)(schema, value, label, change);
}

/** A value to start from. @param {Schema} schema @returns {Value} */
function blank(schema) {
  const [type] = [schema.type].flat();
  if ("const" in schema) return schema.const;
  if (schema.enum || schema.anyOf) return schema.enum?.[0] ?? blank(schema.anyOf?.[0] ?? {});
  if (type === "integer" || type === "number") {
    return Math.min(Math.max(0, Number(schema.minimum ?? 0)), Number(schema.maximum ?? Infinity));
  }
  if (type === "array") {
    return Array.from({ length: schema.minItems ?? 0 }, (_, index) => blank(schema.prefixItems?.[index] ?? schema.items ?? {}));
  }
  if (type !== "object") return type === "boolean" ? false : type === "string" ? "" : null;
  const start = (/** @type {Schema} */ field) => (field.type?.includes("null") ? null : blank(field));
  return Object.fromEntries(ordered(schema).map(([name, field]) => [name, start(field)]));
}

/** @type {Control} */
function toggle(_, value, label, change) {
  const input = make("input", { type: "checkbox", role: "switch", ariaLabel: label, checked: value === true });
  input.onchange = () => change(input.checked);
  return input;
}

/** @type {Control} */
function number(schema, value, label, change) {
  // Not type="number", which drops the comma from "0,5" and leaves 5.
  const field = make("input", { className: "number", ariaLabel: label, value: String(value ?? "") });
  const line = make("div", { className: "line" }, field, make("span", { className: "unit" }, schema["x-unit"] ?? ""));
  const [min, max] = [schema.minimum ?? schema.exclusiveMinimum, schema.maximum ?? schema.exclusiveMaximum].map(Number);
  const slider = make("input", { type: "range", ariaLabel: `${label} slider` });
  if (max > min && max - min <= 20_000) {
    const step = schema.type === "integer" ? 1 : 10 ** Math.floor(Math.log10((max - min) / (max - min > 1 ? 250 : 100)));
    Object.assign(slider, { min, max, step, value });
    slider.oninput = () => change(Number((field.value = slider.value)));
    line.prepend(slider);
  }
  field.onchange = () => {
    const typed = field.value.trim().replace("−", "-");
    if (typed === "" || !Number.isFinite(Number(typed))) return change(typed);
    slider.value = String(Number(typed));
    change(/^-?\d+$/.test(typed) ? BigInt(typed) : Number(typed));
  };
  return line;
}

/** @type {Control} */
function text(_, value, label, change) {
  // An input would drop the line breaks.
  const field = make(String(value).includes("\n") ? "textarea" : "input", { ariaLabel: label, value: value ?? "" });
  field.onchange = () => change(field.value);
  return field;
}

/** Any value, as JSON. @type {Control} */
function source(_, value, label, change) {
  const field = make("textarea", { ariaLabel: `${label} as JSON`, value: spell(value), spellcheck: false });
  field.onchange = () => {
    try {
      field.setCustomValidity("");
      change(parse(field.value));
    } catch (error) {
      field.setCustomValidity(String(error));
      field.reportValidity();
    }
  };
  return field;
}

/**
 * @param {{ name: string, doc?: string }[]} options
 * @param {number} chosen @param {string} label @param {(index: number) => void} choose
 */
function menu(options, chosen, label, choose) {
  const field = make("select", { ariaLabel: label }, ...options.map(({ name }) => make("option", {}, name)));
  const doc = make("small", {}, options[chosen]?.doc ?? "");
  field.selectedIndex = chosen;
  field.onchange = () => {
    doc.textContent = options[field.selectedIndex].doc ?? "";
    choose(field.selectedIndex);
  };
  return make("div", { className: "stack" }, field, doc);
}

/** @type {Control} */
function select({ enum: choices = [], enumDescriptions: docs }, value, label, change) {
  const options = choices.map((choice, index) => ({ name: String(choice ?? "(none)"), doc: docs?.[index] }));
  return menu(options, choices.indexOf(value), label, (index) => change(choices[index]));
}

/** @type {Control} */
function optional(schema, value, label, change) {
  const inner = make("div");
  const draw = (/** @type {boolean} */ isSet) =>
    inner.replaceChildren(isSet ? control(schema, value, label, (next) => change((value = next))) : "");
  const isSet = toggle({}, value !== null && value !== undefined, `${label} is set`, (on) => {
    change(on ? (value ??= blank(schema)) : null);
    draw(on);
  });
  draw(value !== null && value !== undefined);
  return make("div", { className: "stack" }, make("label", { className: "line" }, isSet, "Set"), inner);
}

/** The name of a variant: its constant, its tag, or its only key. @param {Schema} schema */
function variantName(schema) {
  const fields = ordered(schema);
  const tag = schema.const ?? fields.find(([, field]) => "const" in field)?.[1].const;
  return String(tag ?? (fields.length === 1 ? fields[0][0] : schema.type === "null" ? "(none)" : schema.type));
}

/** Whether `value` has the form of this variant. @param {Schema} schema @param {Value} value @returns {boolean} */
function fits(schema, value) {
  if ("const" in schema) return schema.const === value;
  if (schema.anyOf || schema.enum) return schema.enum?.includes(value) ?? !!schema.anyOf?.some((s) => fits(s, value));
  const kind = value === null ? "null" : Array.isArray(value) ? "array" : (typeof value).replace("bigint", "number");
  if (![schema.type].flat().some((type) => type?.replace("integer", "number") === kind)) return false;
  const tagsAgree = () => ordered(schema).every(([name, field]) => !("const" in field) || field.const === value[name]);
  return kind !== "object" || ((schema.required ?? []).every((name) => name in value) && tagsAgree());
}

/** @type {Control} */
function variants({ anyOf: options = [] }, value, label, change) {
  const inner = make("div");
  const draw = (/** @type {number} */ index) => inner.replaceChildren(control(options[index] ?? {}, value, label, change));
  const chosen = options.findIndex((option) => fits(option, value ?? null));
  const names = options.map((option) => ({ name: variantName(option), doc: option.description }));
  const choice = menu(names, chosen, `${label} kind`, (index) => {
    change((value = blank(options[index])));
    draw(index);
  });
  draw(chosen);
  return make("div", { className: "stack" }, choice, inner);
}

/** One part of a list or table. @param {string} name @param {string} doc @param {HTMLElement[]} controls */
function part(name, doc, ...controls) {
  return make("div", { className: "part" }, make("span", {}, name, make("small", {}, doc)), ...controls);
}

/** @type {Control} */
function list(schema, value, label, change) {
  const [items, box] = [[...(value ?? [])], make("div", { className: "stack", role: "group", ariaLabel: label })];
  const at = (/** @type {number} */ index) => ({ "x-unit": schema["x-unit"], ...(schema.prefixItems?.[index] ?? schema.items) });
  /** @param {number} index @param {number} removed @param {Value[]} added */
  const splice = (index, removed, ...added) => {
    items.splice(index, removed, ...added);
    change([...items]);
    if (removed !== added.length) draw();
  };
  const item = (/** @type {Value} */ value, /** @type {number} */ index) => {
    const name = `${label}.${index}`;
    const remove = items.length > (schema.minItems ?? 0) ? [button("×", `Remove ${name}`, () => splice(index, 1))] : [];
    return part(String(index), "", control(at(index), value, name, (next) => splice(index, 1, next)), ...remove);
  };
  const add = () => button("Add", `Add to ${label}`, () => splice(items.length, 0, blank(at(items.length))));
  const draw = () => redraw(box, ...items.map(item), ...(items.length < (schema.maxItems ?? Infinity) ? [add()] : []));
  draw();
  return box;
}

/** A struct's fields, then a map's entries. @type {Control} */
function table(schema, value, label, change) {
  const [entries, box] = [new Map(Object.entries(value ?? {})), make("div", { className: "stack", role: "group", ariaLabel: label })];
  // In a merging map `null` means removal, which has its own button.
  const rest = schema.additionalProperties && (schema["x-merge"] ? withoutNull(schema.additionalProperties) : schema.additionalProperties);
  const send = () => change(Object.fromEntries(entries));
  /** @param {string} name @param {Schema} inner */
  const field = (name, inner) =>
    control({ "x-unit": schema["x-unit"], ...inner }, entries.get(name), `${label}.${name}`, (next) => (entries.set(name, next), send()));
  const adder = (/** @type {Schema} */ inner) => {
    const names = schema.propertyNames?.enum?.filter((name) => !entries.has(name));
    const ariaLabel = `New key of ${label}`;
    const key = names
      ? make("select", { ariaLabel }, ...names.map((name) => make("option", {}, name)))
      : make("input", { ariaLabel, placeholder: "New key" });
    const add = () => {
      if (key.value === "" || entries.has(key.value)) return key.focus();
      entries.set(key.value, blank(inner));
      send();
      draw();
    };
    if (!names) key.onkeydown = (event) => event.key !== "Enter" || (add(), false);
    return make("div", { className: "line" }, key, button("Add", `Add to ${label}`, add));
  };
  const draw = () => {
    const declared = ordered(schema).filter(([, inner]) => !("const" in inner));
    const parts = declared.map(([name, inner]) => part(name, inner.description ?? "", field(name, inner)));
    if (rest) {
      for (const name of [...entries.keys()].filter((name) => !Object.hasOwn(schema.properties ?? {}, name))) {
        const remove = button("×", `Remove ${label}.${name}`, () => (entries.delete(name), send(), draw()));
        parts.push(part(name, "", field(name, { ...rest, enumDescriptions: [] }), remove));
      }
      parts.push(adder(rest));
    }
    redraw(box, ...parts);
  };
  draw();
  return box;
}

/** @param {Schema} schema @returns {Schema} */
function withoutNull(schema) {
  const anyOf = schema.anyOf?.filter((option) => option.type !== "null");
  return { ...schema, type: [schema.type].flat()[0], enum: schema.enum?.filter((choice) => choice !== null), anyOf };
}
