/** @import { Control, Layer, Schema, State, Value } from "./api.js" */
/** @import { Host } from "./controls.js" */
import { call, needsRebuild, spell } from "./api.js";
import { draw, look } from "./controls.js";
import { button, make, prose, reason, redraw } from "./dom.js";
import { plain, wordsOf } from "./search.js";

/** @typedef {{ key: string, value?: Value, seen?: Value, isGuess?: boolean, change?: (items: Value[]) => Value[] }} Change */

const TIERS = { read_write: "live", readonly: "needs a restart", feature: "needs a rebuild", constant: "constant: needs a rebuild" };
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
  #problem = make("p", { className: "error" });
  #parts = make("p", { className: "parts" });
  #preset = make("span", { className: "tag" });
  #note = make("p", { className: "note" });
  #origin = make("p", { className: "origin" });
  /** The controls on the page, with the values that were typed into them. @type {Control[]} */
  #drawn = [];
  /** The server's value at the last update. */
  #known = "";
  /** The changes that wait to be sent. @type {Change[]} */
  #waiting = [];
  /** The field whose text has not been sent. A redraw would take that away, and so waits. @type {EventTarget | null} */
  #typedIn = null;
  /** Whether an optional value was switched on, and has to be typed since our first guess was refused. */
  #awaitsValue = false;
  #isBehind = false;
  #isSending = false;
  #host;
  #undo;
  #reset;

  /**
   * @param {string} key
   * @param {Schema} schema
   * @param {{ hasGame: boolean, refresh: () => Promise<void>, editSection: (tag: string) => unknown }} host
   */
  constructor(key, schema, host) {
    this.key = key;
    this.schema = schema;
    this.#host = host;
    this.words = plain([key, ...wordsOf(schema)].join(" "));
    this.#undo = button("Undo", `Undo ${key}`, () => this.#revert("undo"));
    this.#reset = button("Reset", `Reset ${key}`, () => this.#revert("reset"));
    this.#control.oninput = ({ target }) => {
      if (target instanceof Element && target.matches("textarea, input:not([type])")) this.#typedIn = target;
    };
    const tier = schema["x-tier"] ?? "readonly";
    const tags = [make("span", { className: `tag ${needsRebuild(schema) ? "feature" : tier}` }, TIERS[tier])];
    if (schema["x-cheat"]) tags.push(make("span", { className: "tag" }, "cheat"));
    if (schema["x-preset"]) tags.push(this.#preset);
    const name = make("h3", { title: key }, key.slice(key.lastIndexOf(".") + 1).replaceAll("_", " "));
    const about = make("div", {}, make("div", { className: "line" }, name, ...tags), prose(schema.description), this.#origin);
    const editing = make("div", {}, this.#control, this.#error, this.#problem, this.#note, this.#parts);
    const actions = make("div", { className: "actions" }, this.#undo, this.#reset);
    this.element = make("article", { ariaLabel: `Setting ${key}` }, about, editing, actions);
  }

  /** @param {State} state */
  update(state) {
    this.state = state;
    this.element.classList.toggle("unsaved", !!state.unsaved);
    this.element.classList.toggle("missing", !!state.missing);
    this.#control.disabled = !!state.missing || !!state.frozen || !!state.lock?.isTotal;
    this.#undo.hidden = !state.unsaved;
    this.#preset.textContent = state.custom ? "preset: custom" : "preset";
    this.showProblem(this.#problem.textContent ?? "");
    const reset = (/** @type {string} */ key) => button(key.slice(this.key.length + 1), `Reset ${key}`, () => this.#revert("reset", key));
    this.#parts.replaceChildren(...(state.parts?.length ? ["Reset one part:", ...state.parts.map(reset)] : []));
    const winnerFirst = state.layers.toSorted((a, b) => Number(a.standing in STANDINGS) - Number(b.standing in STANDINGS));
    this.#origin.replaceChildren(...winnerFirst.map((layer) => this.#describe(layer)));
    const tag = state.decider?.section;
    const editing = tag ? [" ", button(`Edit when.${tag}`, `Edit when.${tag} for ${this.key}`, () => this.#host.editSection(tag))] : [];
    this.#note.replaceChildren(...[this.#remark()].filter(Boolean), ...editing);
    if (!this.#isSending) this.#follow();
  }

  /** What is wrong with the file's value, which Reset takes out. @param {string} problem */
  showProblem(problem) {
    const text = problem.replaceAll("`", "");
    if (text !== this.#problem.textContent) this.#problem.textContent = text;
    this.#problem.hidden = !!this.state.unsaved;
    this.#reset.disabled = !(this.state.changed || (problem && !this.state.unsaved)) || this.#control.disabled;
  }

  /** Draws what had to wait for the user's typing. */
  catchUp() {
    if (this.#isBehind && !this.#isSending) this.#follow();
  }

  #remark() {
    const { state } = this;
    if (state.frozen) return "Frozen: this build has made it a constant.";
    if (state.missing) return `No effect: this build lacks the Cargo feature "${state.missing}".`;
    const holder = needsRebuild(this.schema) ? "This build" : this.#host.hasGame && "The running game";
    const running = "running" in state && holder && `${holder} has ${brief(state.running)}.`;
    const outranked = state.outrankedBy && `${state.outrankedBy} wins over the file on this machine.`;
    const tuned = "tuned" in state && `The console or the game has set ${brief(state.tuned)} for now. The file gives ${brief(state.value)}.`;
    const how = state.decider?.isOverPreset ? "has a value of its own, which wins unless a higher layer picks this preset" : "decides this";
    const decided = state.decider && `${state.decider.name} ${how}.`;
    return [decided, state.lock?.reason, running, tuned, outranked].filter(Boolean).join(" ");
  }

  /** Shows the server's value, but leaves a refused one to be corrected. */
  #follow() {
    const [spelled, controls] = [spell(this.state.value), this.state.controls ?? []];
    if (spelled !== this.#known) [this.#error.textContent, this.#awaitsValue] = ["", false];
    const isOutdated = look(controls) !== look(this.#drawn) || !this.#control.firstChild;
    this.#isBehind = isOutdated && this.#typedIn === document.activeElement;
    if (isOutdated && !this.#isBehind && !this.#error.textContent && !this.#awaitsValue) {
      const secret = () => make("small", {}, `Secret. Set it in a file, or with ${this.schema["x-env"]}.`);
      /** @type {Host} */
      const host = {
        send: (key, value, seen) => this.#send({ key, value, seen }),
        guess: (key, value) => this.#send({ key, value, isGuess: true }),
        changeList: (key, change) => this.#send({ key, change }),
        latest: (key) => this.#latest(key),
      };
      this.#drawn = structuredClone(controls);
      this.#control.after(this.#error);
      redraw(this.#control, this.schema["x-secret"] ? secret() : draw(this.#drawn, host));
    }
    this.#known = spelled;
    this.#undo.hidden &&= !this.#error.textContent;
  }

  /** @param {string} key */
  #latest(key) {
    return this.state.controls?.find((control) => control.key === key)?.value;
  }

  /** @param {Change} next */
  async #send(next) {
    this.#typedIn = null;
    // A drag makes more values than need sending.
    const last = this.#waiting.at(-1);
    if (last?.key === next.key && !next.change && !last.change) last.value = next.value;
    else this.#waiting.push(next);
    if (this.#isSending) return;
    this.#isSending = true;
    for (let waiting; (waiting = this.#waiting.shift()); ) {
      const { key, seen, change } = waiting;
      if (change) await this.#host.refresh();
      const value = change ? change(this.#latest(key) ?? []) : waiting.value;
      const refused = await call("set", { key, value, seen }).then(() => "", refusal);
      this.#awaitsValue = !!refused && !!waiting.isGuess;
      this.#error.textContent = this.#awaitsValue ? "" : refused;
      if (this.#error.textContent) this.#boxOf(key)?.append(this.#error);
      if (this.#waiting.length === 0) await this.#host.refresh();
    }
    [this.#isSending, this.#known] = [false, spell(this.state.value)];
    this.update(this.state);
  }

  /** The innermost control that holds `key`. @param {string} key */
  #boxOf(key) {
    const boxes = /** @type {HTMLElement[]} */ ([...this.#control.querySelectorAll("[data-key]:not([hidden])")]);
    return boxes.findLast((box) => `${key}.`.startsWith(`${box.dataset.key}.`));
  }

  /** @param {"undo" | "reset"} how */
  async #revert(how, key = this.key) {
    this.#control.after(this.#error);
    this.#error.textContent = await call(how, { key }).then(() => "", refusal);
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
