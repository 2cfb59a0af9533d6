/** @import { Layer, Schema, State, Value } from "./api.js" */
import { call, needsRebuild, spell } from "./api.js";
import { control } from "./controls.js";
import { button, make, prose, reason, redraw } from "./dom.js";

const TIERS = { read_write: "live", readonly: "needs a restart", feature: "needs a rebuild", constant: "needs a rebuild" };
/** @type {Record<string, string | undefined>} */
const STANDINGS = {
  Merged: "merged with",
  Overridden: "overrides",
  Inactive: "tag is off:",
  Rejected: "not valid:",
  TooLate: "came after the start:",
};

/** One setting: its docs, its control, and where its value comes from. */
export class Row {
  /** @type {State} */
  state = { layers: [] };
  #control = make("fieldset");
  #error = make("p", { className: "error", role: "alert" });
  #note = make("p", { className: "note" });
  #origin = make("p", { className: "origin" });
  /** The value in the control, and the server's at the last update. */
  #spelled = { shown: "", known: "" };
  /** The newest value that waits to be sent. @type {{ value: Value } | undefined} */
  #waiting;
  #isSending = false;
  #host;
  #undo;
  #reset;

  /**
   * @param {string} key
   * @param {Schema} schema
   * @param {{ hasGame: boolean, refresh: () => Promise<void> }} host
   */
  constructor(key, schema, host) {
    this.key = key;
    this.schema = schema;
    this.#host = host;
    this.words = `${key} ${key.replace(/[_.]/g, " ")} ${schema.description ?? ""}`.toLowerCase();
    this.#undo = button("Undo", `Undo ${key}`, () => this.#revert("undo"));
    this.#reset = button("Reset", `Reset ${key}`, () => this.#revert("reset"));
    const tier = schema["x-tier"] ?? "readonly";
    const tags = [make("span", { className: `tag ${needsRebuild(schema) ? "feature" : tier}` }, TIERS[tier])];
    if (schema["x-cheat"]) tags.push(make("span", { className: "tag" }, "cheat"));
    const name = make("h3", { title: key }, key.slice(key.lastIndexOf(".") + 1).replaceAll("_", " "));
    const about = make("div", {}, make("div", { className: "line" }, name, ...tags), prose(schema.description), this.#origin);
    const editing = make("div", {}, this.#control, this.#error, this.#note);
    const actions = make("div", { className: "actions" }, this.#undo, this.#reset);
    this.element = make("article", { ariaLabel: `Setting ${key}` }, about, editing, actions);
  }

  /** @param {State} state */
  update(state) {
    this.state = state;
    this.element.classList.toggle("unsaved", !!state.unsaved);
    this.element.classList.toggle("missing", !!state.missing);
    this.#control.disabled = !!state.missing || !!state.frozen;
    this.#undo.hidden = !state.unsaved;
    this.#reset.disabled = !state.changed || !!state.missing;
    this.#origin.replaceChildren(...state.layers.map((layer) => this.#describe(layer)));
    const holder = needsRebuild(this.schema) ? "This build" : this.#host.hasGame && "The running game";
    const running = "running" in state && holder ? `${holder} has ${brief(state.running)}.` : "";
    this.#note.textContent = state.missing ? `No effect: this build lacks the Cargo feature "${state.missing}".` : running;
    if (state.frozen) this.#note.textContent = "Frozen: this build has made it a constant.";
    if (!this.#isSending) this.#follow();
  }

  /** Shows the server's value, but leaves a refused one to be corrected. */
  #follow() {
    const spelled = spell(this.state.value);
    if (spelled !== this.#spelled.known) this.#error.textContent = "";
    if (spelled !== this.#spelled.shown && !this.#error.textContent) {
      const secret = () => make("small", {}, `Secret. Set it in a file, or with ${this.schema["x-env"]}.`);
      const change = (/** @type {Value} */ value) => this.#send(value);
      redraw(this.#control, this.schema["x-secret"] ? secret() : control(this.schema, this.state.value, this.key, change));
      this.#spelled.shown = spelled;
    }
    this.#spelled.known = spelled;
    this.#undo.hidden &&= !this.#error.textContent;
  }

  /** A drag makes more values than need sending. @param {Value} value */
  async #send(value) {
    [this.#waiting, this.#spelled.shown] = [{ value }, spell(value)];
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.#waiting) {
      const sent = call("set", { key: this.key, ...this.#waiting });
      this.#waiting = undefined;
      this.#error.textContent = await sent.then(() => "", refusal);
      if (!this.#waiting) await this.#host.refresh();
    }
    [this.#isSending, this.#spelled.known] = [false, spell(this.state.value)];
    this.update(this.state);
  }

  /** @param {"undo" | "reset"} how */
  async #revert(how) {
    this.#error.textContent = await call(how, { key: this.key }).then(() => "", refusal);
    await this.#host.refresh();
    this.update(this.state);
    // The button that was pressed has gone.
    this.#control.querySelector(/** @type {"input"} */ ("input, select, textarea"))?.focus({ preventScroll: true });
  }

  /** @param {Layer} layer */
  #describe({ origin, part, value, standing }) {
    const name = origin === "temporary" ? "unsaved change" : origin;
    if (!STANDINGS[standing]) return make("span", {}, "from ", make("b", {}, name));
    const said = this.schema["x-secret"] ? "" : ` (${part ? `${part} = ` : ""}${brief(value)})`;
    return make("span", {}, `, ${STANDINGS[standing]} ${name}${said}`);
  }
}

/** @param {unknown} error */
function refusal(error) {
  return reason(error).replaceAll("`", "");
}

/** @param {Value} value */
function brief(value) {
  const text = spell(value);
  return text.length > 40 ? `${text.slice(0, 39)}…` : text;
}
