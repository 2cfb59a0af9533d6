// Draws a setting's controls, which the library has worked out. None judges a value: the row shows the library's answer.
/** @import { Control, Value } from "./api.js" */
import { parse, spell } from "./api.js";
import { button, make } from "./dom.js";

/**
 * @typedef {object} Host
 * @property {(key: string, value: Value, seen?: Value) => void} send
 * @property {(key: string, value: Value) => void} guess as `send`, for a value that the user has not given
 * @property {(key: string, change: (items: Value[]) => Value[]) => void} changeList for the list as it is once the
 *   earlier changes have been made
 * @property {(key: string) => Value} latest a part's value, which may have changed since it was drawn
 */
/** @typedef {(control: Control, change: (value: Value, seen?: Value) => void) => HTMLElement} Widget */

/** The widgets of the controls that have a value of their own. @type {Record<string, Widget | undefined>} */
const WIDGETS = { switch: toggle, number, text, choice, other: source };

/** Equal for controls that would be drawn alike. @param {Control[]} controls */
export function look(controls) {
  return spell(controls.map((it) => (WIDGETS[it.kind] ? it : { ...it, value: it.value === null })));
}

/** @param {Control[]} controls @param {Host} host @returns {HTMLElement} */
export function draw(controls, host) {
  /** @param {number | null} parent */
  const partsOf = (parent) => [...controls.keys()].filter((index) => (controls[index].parent ?? null) === parent);

  /** A control, with those of its parts. @param {number} index @returns {HTMLElement} */
  const whole = (index) => {
    const control = controls[index];
    const box = make("div", { className: "stack" }, ...widgets(control, host), ...partsOf(index).map(part));
    if (control.value !== null) box.append(...adder(control, host));
    box.dataset.key = control.key;
    const isRemovable = controls[control.parent ?? -1]?.kind === "map" && control.value !== null;
    return control.isOptional && !isRemovable ? optional(control, box, host) : box;
  };

  /** @param {number} index @param {number} place among its siblings */
  const part = (index, place) => {
    const [control, parent] = [controls[index], controls[controls[index].parent ?? -1]];
    if (!control.name) return whole(index);
    const name = make("span", {}, control.name, make("small", {}, control.help ?? ""));
    return make("div", { className: "part" }, name, whole(index), ...partButtons(control, parent, place, host));
  };
  return make("div", { className: "stack" }, ...partsOf(null).map(part));
}

/** @param {Control} control @param {Host} host @returns {HTMLElement[]} */
function widgets(control, host) {
  /** @param {Value} value @param {Value} [seen] */
  const change = (value, seen) => host.send(control.key, (control.value = value), seen);
  const own = WIDGETS[control.kind]?.({ ...control, value: control.value ?? control.newValue }, change);
  const clash = control.conflicts?.length ? make("p", { className: "note" }, `Also in ${control.conflicts.join(", ")}.`) : undefined;
  return [control.color ? picker(control, host) : undefined, own, clash].filter((element) => element !== undefined);
}

/** The control shows while it is switched on, so that a first value which is refused can be corrected.
 * @param {Control} control @param {HTMLElement} inner @param {Host} host */
function optional(control, inner, host) {
  inner.hidden = control.value === null;
  const isSet = toggle({ ...control, key: `${control.key} is set`, value: !inner.hidden }, (on) => {
    inner.hidden = !on;
    if (on) host.guess(control.key, control.newValue);
    else host.send(control.key, null);
  });
  return make("div", { className: "stack" }, make("label", { className: "line" }, isSet, "Set"), inner);
}

/** @param {Control} control @param {Control | undefined} parent @param {number} place @param {Host} host */
function partButtons(control, parent, place, host) {
  const remove = (/** @type {() => void} */ onclick) => button("×", `Remove ${control.key}`, onclick);
  if (parent?.kind === "map" && control.value !== null) return [remove(() => host.send(control.key, null))];
  if (parent?.kind !== "list") return [];
  /** @param {(items: Value[]) => Value[]} change */
  const rearrange = (change) => host.changeList(parent.key, change);
  const up = button("↑", `Move ${control.key} up`, () =>
    rearrange((items) => items.toSpliced(place - 1, 2, items[place], items[place - 1])),
  );
  up.disabled = place === 0;
  const removal = parent.canRemove ? [remove(() => rearrange((items) => items.toSpliced(place, 1)))] : [];
  return [make("div", { className: "line" }, up, ...removal)];
}

/** @param {Control} control @param {Host} host @returns {HTMLElement[]} */
function adder({ key, kind, newItems = [], newValue }, host) {
  if (newItems.length > 0) return [button("Add", `Add to ${key}`, () => host.changeList(key, (items) => [...items, ...newItems]))];
  if (kind !== "map" || newValue === null) return [];
  const name = make("input", { ariaLabel: `New key of ${key}`, placeholder: "New key" });
  const error = make("p", { className: "error", role: "alert" });
  const add = () => {
    error.textContent = Object.hasOwn(host.latest(key), name.value) ? `${name.value} is there already.` : "";
    if (name.value === "" || error.textContent) return name.focus();
    host.send(`${key}.${JSON.stringify(name.value)}`, newValue);
  };
  name.onkeydown = (event) => event.key !== "Enter" || (add(), false);
  return [make("div", { className: "line" }, name, button("Add", `Add to ${key}`, add)), error];
}

/** @param {Control} control @param {Host} host */
function picker({ key, color }, host) {
  const field = make("input", { type: "color", ariaLabel: `${key} colour`, value: color?.slice(0, 7) });
  field.onchange = () => host.send(key, field.value + (color?.slice(7) ?? ""));
  return field;
}

/** @type {Widget} */
function toggle({ key, value }, change) {
  const input = make("input", { type: "checkbox", role: "switch", ariaLabel: key, checked: value === true });
  input.onchange = () => change(input.checked);
  return input;
}

/** @type {Widget} */
function number(control, change) {
  const { key, value, isInteger } = control;
  // Not type="number", which drops the comma from "0,5" and leaves 5.
  const field = make("input", { className: "number", ariaLabel: key, value: String(value ?? "") });
  const line = make("div", { className: "line" }, field, make("span", { className: "unit" }, control.unit ?? ""));
  const [min, max] = [Number(control.min ?? -Infinity), Number(control.max ?? Infinity)];
  const slider = make("input", { type: "range", ariaLabel: `${key} slider` });
  if (max > min && max - min <= 20_000) {
    const fine = isInteger ? 1 : 10 ** Math.floor(Math.log10((max - min) / (max - min > 1 ? 250 : 100)));
    Object.assign(slider, { min, max, step: control.step ?? fine, value });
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

/** @type {Widget} */
function text({ key, value }, change) {
  // An input would drop the line breaks.
  const field = make(String(value).includes("\n") ? "textarea" : "input", { ariaLabel: key, value: value ?? "" });
  field.onchange = () => change(field.value);
  return field;
}

/** Any value, as JSON. Only the difference from what it showed counts. @type {Widget} */
function source({ key, value }, change) {
  const field = make("textarea", { ariaLabel: `${key} as JSON`, value: spell(value), spellcheck: false });
  field.onchange = () => {
    try {
      field.setCustomValidity("");
      const [typed, seen] = [parse(field.value), value];
      change((value = typed), seen);
    } catch (error) {
      field.setCustomValidity(String(error));
      field.reportValidity();
    }
  };
  return field;
}

/** @type {Widget} */
function choice({ key, value, options = [], isUnavailable }, change) {
  const field = make("select", { ariaLabel: key }, ...options.map(({ label }) => make("option", {}, label)));
  field.selectedIndex = options.findIndex((option) => option.isChosen);
  field.onchange = () => change(options[field.selectedIndex].name);
  const remark = isUnavailable ? `${spell(value)} is not available now.` : options[field.selectedIndex]?.doc;
  return make("div", { className: "stack" }, field, make("small", {}, remark ?? ""));
}
