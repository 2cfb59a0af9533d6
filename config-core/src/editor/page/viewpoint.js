// The bar that picks the table of the file to edit, and the machine on which it is loaded.
import { call, spell } from "./api.js";
import { make, reason } from "./dom.js";

/** @typedef {"top" | { when: string } | { preset: [string, string] }} Table */
/** @typedef {{ table: Table, system: string | null, tags: string[], facts: Record<string, string> }} Viewpoint */

export class ViewpointBar {
  /** @type {Viewpoint} */
  #viewpoint = { table: "top", system: null, tags: [], facts: {} };
  /** What is drawn. */
  #known = "";
  #table = make("select", { ariaLabel: "Table to edit" });
  #system = make("select", { ariaLabel: "System" });
  #more = make("input", { ariaLabel: "Tags and facts", placeholder: "tv, memory_mb=2048" });
  #error = make("p", { className: "error", role: "alert" });
  #presets;
  #refresh;

  /** @param {string[]} systems @param {[string, string][]} presets each key with each choice @param {() => Promise<void>} refresh */
  constructor(systems, presets, refresh) {
    this.#presets = presets;
    this.#refresh = refresh;
    this.#system.append(make("option", { value: "" }, "this system"), ...systems.map((name) => make("option", {}, name)));
    this.#system.onchange = () => this.change({ system: this.#system.value || null });
    this.#table.onchange = () => {
      if (this.#table.value) return this.change({ table: JSON.parse(this.#table.value) });
      const when = prompt("The section's tag, such as android or tv")?.trim();
      return this.change(when ? { table: { when } } : {});
    };
    this.#more.onchange = () => {
      const all = this.#more.value.split(",").map((it) => it.split(/=(.*)/, 2).map((half) => half.trim()));
      const tags = all.filter(([name, value]) => name && value === undefined).flat();
      return this.change({ tags, facts: Object.fromEntries(all.filter((it) => it.length === 2)) });
    };
    const label = (/** @type {string} */ text, /** @type {HTMLElement} */ field) => make("label", { className: "line" }, text, field);
    const fields = [label("Edit", this.#table), label("Show on", this.#system), label("with", this.#more)];
    this.element = make("div", { className: "viewpoint" }, ...fields, this.#error);
  }

  /** @param {Partial<Viewpoint>} change */
  async change(change) {
    this.#viewpoint = { ...this.#viewpoint, ...change };
    this.#error.textContent = await call("look_from", this.#viewpoint).then(() => "", reason);
    this.#known = "";
    await this.#refresh();
  }

  /** @param {Viewpoint} viewpoint @param {string[]} sections the tags that the file has */
  show(viewpoint, sections) {
    if (spell([viewpoint, sections]) === this.#known) return;
    [this.#viewpoint, this.#known] = [viewpoint, spell([viewpoint, sections])];
    const { table, system, tags, facts } = viewpoint;
    const option = (/** @type {Table} */ it, /** @type {string} */ text) => make("option", { value: spell(it) }, text);
    const all = new Set([...sections, ...(table !== "top" && "when" in table ? [table.when] : [])]);
    this.#table.replaceChildren(
      option("top", "the file's own values"),
      ...[...all].map((when) => option({ when }, `when.${when}`)),
      ...this.#presets.map((preset) => option({ preset }, `preset ${preset.join(" = ")}`)),
      make("option", { value: "" }, "a new section…"),
    );
    [this.#table.value, this.#system.value] = [spell(table), system ?? ""];
    if (document.activeElement === this.#more) return;
    this.#more.value = [...tags, ...Object.entries(facts).map((fact) => fact.join("="))].join(", ");
  }
}
