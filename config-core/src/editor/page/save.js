import { call } from "./api.js";
import { button, make, reason } from "./dom.js";

/** @typedef {{ name: string, edits: { key: string, before: string | null, after: string | null }[] }} Difference */

/**
 * Shows what a save would change, and saves if the user agrees.
 * @param {() => Promise<number>} refresh brings the page up to date, and counts the unsaved changes
 */
export async function review(refresh) {
  if (document.querySelector("dialog")) return;
  const dialog = document.body.appendChild(make("dialog", { ariaLabel: "Save", onclose: () => dialog.remove() }));
  const close = (text = "Close") => button(text, text, () => dialog.close());
  /** @param {string} title @param {HTMLElement[]} content @param {HTMLElement[]} buttons */
  const show = (title, content, buttons) => {
    dialog.replaceChildren(make("h2", {}, title), ...content, make("footer", {}, ...buttons));
    if (!dialog.open) dialog.showModal();
    buttons.at(-1)?.focus();
  };
  /** @param {unknown} error @param {string} [written] the file that was saved before it */
  const fail = (error, written) => {
    const message = make("p", { className: "error", role: "alert" }, reason(error));
    show(written ? "Partly saved" : "Not saved", [make("p", {}, written ? `${written} was saved.` : ""), message], [close()]);
  };
  /** @param {number} preview @param {Difference[]} files */
  const write = async (preview, files) => {
    dialog.querySelectorAll("button").forEach((each) => (each.disabled = true));
    const before = await refresh();
    try {
      await call("save", { preview });
      await refresh();
      dialog.close();
    } catch (error) {
      fail(error, (await refresh()) < before ? files[0].name : undefined);
    }
  };
  await call("preview").then(({ preview, files }) => {
    if (files.length === 0) return show("Nothing to save", [], [close()]);
    const confirm = Object.assign(button("Write", "Write", () => write(preview, files)), { className: "primary" });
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
