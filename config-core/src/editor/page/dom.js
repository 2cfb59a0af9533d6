/**
 * Makes an element. Strings among its children are text, never markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} text @param {string} label @param {() => unknown} onclick */
export function button(text, label, onclick) {
  return make("button", { ariaLabel: label, onclick }, text);
}

/** A doc comment, with its code spans. @param {string} text */
export function prose(text = "") {
  const parts = text.replace(/(?<=\S)\n(?=[^\n*-])/g, " ").split("`");
  return make("p", { className: "doc" }, ...parts.map((part, index) => (index % 2 ? make("code", {}, part) : part)));
}

/** Replaces the content, and keeps the keyboard's place. @param {HTMLElement} parent @param {Node[]} children */
export function redraw(parent, ...children) {
  const stops = () => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll("input, select, textarea, button")]);
  const place = stops().findIndex((stop) => stop === document.activeElement);
  parent.replaceChildren(...children);
  if (place >= 0) (stops()[place] ?? stops().at(-1))?.focus({ preventScroll: true });
}

/** @param {unknown} error */
export function reason(error) {
  return error instanceof Error ? error.message : String(error);
}
