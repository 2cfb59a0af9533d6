import { call } from "./api.js";
import { button, make, reason } from "./dom.js";

/** @typedef {{ name: string, edits: { key: string, before: string | null, after: string | null }[] }} Difference */

/** Shows what a save would change, and saves if the user agrees. @param {() => Promise<void>} refresh */
export async function review(refresh) {
  const dialog = make("dialog", { ariaLabel: "Save", onclose: () => dialog.remove() });
  const close = (text = "Close") => button(text, text, () => dialog.close());
  /** @param {string} title @param {HTMLElement[]} content @param {HTMLElement[]} buttons */
  const show = (title, content, buttons) => {
    dialog.replaceChildren(make("h2", {}, title), ...content, make("footer", {}, ...buttons));
    if (!dialog.open) document.body.appendChild(dialog).showModal();
    buttons.at(-1)?.focus();
  };
  const fail = (/** @type {unknown} */ error) =>
    show("Not saved", [make("p", { className: "error", role: "alert" }, reason(error))], [close()]);
  const write = async (/** @type {number} */ preview) => {
    /** @type {string[]} */
    const warnings = await call("save", { preview });
    await refresh();
    if (warnings.length === 0) return dialog.close();
    show("Saved", warnings.map((warning) => make("p", {}, warning)), [close()]);
  };
  await call("preview").then(({ preview, files }) => {
    const confirm = Object.assign(button("Write", "Write", () => write(preview).catch(fail)), { className: "primary" });
    show("Save these changes?", files.map(difference), [close("Cancel"), confirm]);
  }, fail);
}

/** @param {Difference} file */
function difference({ name, edits }) {
  const lines = edits.flatMap(({ key, before, after }) => [
    ...(before === null ? [] : [make("del", {}, `− ${key}: ${before}`)]),
    ...(after === null ? [] : [make("ins", {}, `+ ${key}: ${after}`)]),
  ]);
  return make("div", { className: "difference" }, make("h3", {}, name), ...(lines.length ? lines : ["It has these values already."]));
}
