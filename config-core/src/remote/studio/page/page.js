// The list of assets, and what starts from it.
import * as api from "./api.js";
import { button, find, make, messageOf } from "./dom.js";
import * as drafts from "./drafts.js";
import * as editor from "./editor.js";
import "./history.js";
import { extension, upload } from "./upload.js";

const MAX_ROWS = 300;
const POLL_MS = 1500;
const IMAGES = ["png", "jpg", "jpeg", "gif", "webp"];
const SOUNDS = ["wav", "ogg", "mp3", "flac"];
const TEXTS = ["csv", "glsl", "ini", "json", "json5", "jsonc", "lua", "md", "rhai", "ron", "toml", "txt", "wgsl", "xml", "yaml", "yml"];

const status = find("#status", HTMLElement);
const filter = find("#filter", HTMLInputElement);
const picker = find("#picker", HTMLInputElement);
const accessForm = find("#access", HTMLFormElement);
const speaker = new Audio();
/** @type {{ version: string | null, assets: api.Asset[] }} */
let listed = { version: null, assets: [] };
let shownDrafts = "";

/** Shows what `action` says, or why it failed. @param {() => Promise<string | void>} action */
async function attempt(action) {
  try {
    [status.textContent, status.className] = [(await action()) ?? "", ""];
  } catch (error) {
    [status.textContent, status.className] = [messageOf(error), "failed"];
  }
}

async function refresh() {
  const footnote = find("#footnote", HTMLElement);
  drawDrafts();
  try {
    drafts.setFolder(await (await api.read("folder")).text());
    drawDrafts();
    await api.checkAccess();
    const latest = await api.list();
    if (latest.version !== listed.version) {
      listed = latest;
      drawAssets();
    }
    editor.follow(latest.assets);
    const matches = matching().length;
    const more = matches > MAX_ROWS ? ` The first ${MAX_ROWS} are shown: filter to find others.` : "";
    const leftOut = JSON.parse(await (await api.read("left-out")).text());
    [footnote.textContent, footnote.className] = [[`Assets: ${matches}.${more}`, ...leftOut].join("\n"), ""];
  } catch (error) {
    [footnote.textContent, footnote.className] = [`The list may be out of date. ${messageOf(error)}`, "failed"];
  }
}

function matching() {
  return listed.assets.filter(({ name }) => name.toLowerCase().includes(filter.value.toLowerCase()));
}

function drawAssets() {
  find("#assets", HTMLElement).replaceChildren(...matching().slice(0, MAX_ROWS).map(row));
}

function drawDrafts() {
  const names = drafts.names();
  if (names.join("\n") === shownDrafts) return;
  shownDrafts = names.join("\n");
  const line = (/** @type {string} */ name) =>
    make("li", make("span", `${name} has unsaved text.`), button("Continue", () => attempt(() => edit(name))));
  find("#drafts", HTMLElement).replaceChildren(...names.map(line));
}

/** @param {string} name @param {string} [start] */
async function edit(name, start) {
  await editor.open(name, start);
  // The page behind a dialog takes no input.
  find("#access-in-dialog", HTMLElement).append(accessForm);
}

/** @param {api.Asset} asset */
function row(asset) {
  const { name, size, sha256 } = asset;
  const item = find("li", HTMLElement, document.importNode(find("#row", HTMLTemplateElement).content, true));
  const part = (/** @type {string} */ selector) => find(selector, HTMLElement, item);
  const [kind, source] = [extension(name), `blobs/${sha256}`];
  item.dataset.name = part(".name").textContent = name;
  part(".size").textContent = `${size.toLocaleString()} bytes`;
  Object.assign(part("code"), { textContent: sha256.slice(0, 12), title: sha256 });
  Object.assign(part(".download"), { href: source, download: name.split("/").pop(), ariaLabel: `Download ${name}` });
  part(".download").onclick = part(".download").oncontextmenu = () => drafts.noteTransfer(name, sha256);
  const image = () => Object.assign(new Image(), { loading: "lazy", src: source, alt: name, tabIndex: 0 });
  part(".preview").append(IMAGES.includes(kind) ? image() : kind);

  /** @param {string} selector @param {boolean} applies @param {() => Promise<string | void>} action */
  const offer = (selector, applies, action) => {
    const control = part(selector);
    control.ariaLabel = `${control.textContent} ${name}`;
    control.onclick = () => attempt(action);
    control.hidden = !applies;
  };
  offer(".play", SOUNDS.includes(kind), async () => {
    const stops = speaker.src.endsWith(source) && !speaker.paused;
    speaker.src = source;
    if (!stops) await speaker.play();
    return `${stops ? "Stopped" : "Playing"} ${name}`;
  });
  offer(".edit", TEXTS.includes(kind) && size <= editor.MAX_EDITED, () => edit(name));
  offer(".rename", true, async () => {
    const to = prompt(`A new name for ${name}`, name)?.trim();
    if (!to || to === name) return "";
    await api.rename(asset, to).catch((error) => {
      const insists = error.status === api.OBJECTION && confirm(`${messageOf(error)}\n\nRename it anyway?`);
      return insists ? api.rename(asset, to, true) : Promise.reject(error);
    });
    return `Renamed ${name} to ${to}`;
  });
  offer(".delete", true, async () => {
    if (!confirm(`Delete ${name}?`)) return "";
    await api.remove(asset);
    return `Deleted ${name}`;
  });
  return item;
}

/** Marks where a drop would go, and gives the asset there. @param {EventTarget | null} over */
function aim(over) {
  const item = over instanceof Element ? over.closest("#assets li") : null;
  document.querySelector(".target")?.classList.remove("target");
  if (over && api.hasAccess()) (item ?? find(".drop", HTMLElement)).classList.add("target");
  return listed.assets.find(({ name }) => item instanceof HTMLElement && name === item.dataset.name);
}

document.ondragover = (event) => {
  event.preventDefault();
  aim(event.target);
};
document.ondragleave = () => aim(null);
document.ondrop = (event) => {
  const [files, target] = [[...(event.dataTransfer?.files ?? [])], aim(event.target)];
  const hasFolder = [...(event.dataTransfer?.items ?? [])].some((item) => item.webkitGetAsEntry()?.isDirectory);
  aim(null);
  if (files.length === 0) return;
  event.preventDefault();
  attempt(async () => {
    if (hasFolder) throw new Error("Drop the files, not their folder");
    await upload(files, target);
  });
};
picker.onchange = () => {
  const files = [...(picker.files ?? [])];
  picker.value = "";
  attempt(() => upload(files));
};
filter.oninput = () => {
  drawAssets();
  refresh();
};
find("#create", HTMLElement).onclick = async () => {
  let [name, fault] = ["", ""];
  do {
    name = prompt(`${fault}The new file's name, such as news/today.txt`, name)?.trim() ?? "";
    if (!name) return;
    fault = await api.checkName(name).then(() => "", (error) => `${messageOf(error)}\n\n`);
  } while (fault);
  await attempt(() => edit(name));
};
find("#tuning", HTMLElement).onclick = () =>
  attempt(async () => edit("tuning.json", await (await api.read("tuning-template")).text()));
accessForm.addEventListener("submit", async (event) => {
  event.preventDefault();
  const input = find("input", HTMLInputElement, accessForm);
  const checked = api.checkAccess(input.value);
  input.setCustomValidity(await checked.then(() => (api.hasAccess() ? "" : "That is not this server's token."), messageOf));
  if (input.reportValidity()) accessForm.reset();
  input.oninput = () => input.setCustomValidity("");
});
editor.dialog.addEventListener("close", () => {
  if (!editor.dialog.open) find("#access-in-page", HTMLElement).append(accessForm);
  drawDrafts();
});
api.server.addEventListener("assets", refresh);
api.server.addEventListener("change", () => {
  document.body.classList.toggle("locked", !api.hasAccess());
  accessForm.hidden = api.hasAccess();
});
for (;;) {
  await refresh();
  await new Promise((resume) => setTimeout(resume, POLL_MS));
}
