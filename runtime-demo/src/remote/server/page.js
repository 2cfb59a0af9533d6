/** @typedef {{ name: string, size: number, sha256: string }} Asset */

const MAX_ROWS = 300;
const MAX_EDITED = 1 << 20;
const MAX_SIZE = 512 << 20;
/** @type {Record<string, string | undefined>} */
const FOLDERS = { wav: "audio", ogg: "audio", rhai: "levels", png: "sprites", xml: "sprites" };

const token = new URLSearchParams(location.search).get("token");
const status = find("#status", HTMLElement);
const filter = find("#filter", HTMLInputElement);
const picker = find("#picker", HTMLInputElement);
const dialog = find("dialog", HTMLDialogElement);
const speaker = new Audio();
/** @type {Asset[]} */
let assets = [];
/** @type {string | null} */
let shownVersion = null;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 */
function find(selector, type, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/** @param {string} name */
function extension(name) {
  return /\.(\w{1,5})$/.exec(name)?.[1].toLowerCase() ?? "";
}

/** @param {string} path @param {RequestInit} [options] */
async function request(path, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {string} method @param {string} name @param {BodyInit} [body] @param {string} [replaces] */
async function change(method, name, body, replaces) {
  const headers = new Headers({ authorization: `Bearer ${token}` });
  if (replaces) headers.set("if-match", `"${replaces}"`);
  await request(`files/${encodeURIComponent(name)}`, { method, headers, body });
}

/** Shows what `action` gives, or why it failed. @param {() => Promise<string>} action */
async function attempt(action, place = status) {
  try {
    [place.textContent, place.className] = [await action(), ""];
  } catch (error) {
    [place.textContent, place.className] = [error instanceof Error ? error.message : "", "failed"];
  }
  await refresh();
}

async function refresh() {
  const footnote = find("#footnote", HTMLElement);
  try {
    const response = await request("manifest.json");
    if (response.headers.get("etag") !== shownVersion) {
      [shownVersion, { assets }] = [response.headers.get("etag"), await response.json()];
      draw();
    }
    const matches = matching().length;
    const more = matches > MAX_ROWS ? ` The first ${MAX_ROWS} are shown: filter to find others.` : "";
    const leftOut = await (await request("left-out")).json();
    footnote.textContent = [`Assets: ${matches}.${more}`, ...leftOut].join("\n");
  } catch (error) {
    footnote.textContent = `The list cannot be updated. ${error}`;
  }
}

function matching() {
  return assets.filter(({ name }) => name.toLowerCase().includes(filter.value.toLowerCase()));
}

function draw() {
  find("#assets", HTMLElement).replaceChildren(...matching().slice(0, MAX_ROWS).map(row));
}

/** @param {Asset} asset */
function row(asset) {
  const { name, size, sha256 } = asset;
  const item = find("li", HTMLElement, document.importNode(find("#row", HTMLTemplateElement).content, true));
  const part = (/** @type {string} */ selector) => find(selector, HTMLElement, item);
  const [kind, source] = [extension(name), `blobs/${sha256}`];
  item.dataset.name = part(".name").textContent = name;
  part(".size").textContent = `${size.toLocaleString()} bytes`;
  Object.assign(part("code"), { textContent: sha256.slice(0, 12), title: sha256 });
  const image = () => Object.assign(new Image(), { loading: "lazy", src: source, alt: name, tabIndex: 0 });
  part(".preview").append(["png", "jpg", "jpeg", "gif", "webp"].includes(kind) ? image() : kind);

  /** @param {string} selector @param {boolean} applies @param {() => Promise<string>} action */
  const offer = (selector, applies, action) => {
    const button = part(selector);
    button.ariaLabel = `${button.textContent} ${name}`;
    button.onclick = () => attempt(action);
    button.hidden = !applies;
  };
  offer(".play", FOLDERS[kind] === "audio", async () => {
    const stops = speaker.src.endsWith(source) && !speaker.paused;
    speaker.src = source;
    if (!stops) await speaker.play();
    return `${stops ? "Stopped" : "Playing"} ${name}`;
  });
  offer(".edit", ["rhai", "json", "xml", "toml", "txt"].includes(kind) && size <= MAX_EDITED, () => edit(asset));
  offer(".delete", true, async () => {
    if (!confirm(`Delete ${name}?`)) return "";
    await change("DELETE", name);
    return `Deleted ${name}`;
  });
  return item;
}

/** @param {Asset} asset */
async function edit({ name, sha256 }) {
  const [area, outcome] = [find("textarea", HTMLTextAreaElement), find("#saved", HTMLElement)];
  const bytes = await (await request(`blobs/${sha256}`)).arrayBuffer();
  // Saving would destroy whatever did not decode.
  const text = new TextDecoder().decode(bytes);
  if (text.includes("\ufffd")) throw new Error(`${name} is not UTF-8, so it cannot be edited here`);
  [find("#title", HTMLElement).textContent, area.value, outcome.textContent] = [name, text, ""];
  let saved = area.value;
  const mayClose = () => area.value === saved || confirm("Discard the changes?");
  dialog.oncancel = mayClose;
  find("#close", HTMLElement).onclick = () => mayClose() && dialog.close();
  const save = async () => {
    const typed = area.value;
    await change("PUT", name, text.includes("\r\n") ? typed.replaceAll("\n", "\r\n") : typed, sha256);
    await refresh();
    [saved, sha256] = [typed, assets.find((asset) => asset.name === name)?.sha256 ?? sha256];
    return "Saved";
  };
  find("#save", HTMLElement).onclick = () => attempt(save, outcome);
  dialog.showModal();
  return "";
}

/** @param {File[]} files @param {string} [replaced] the asset that they were dropped on */
async function upload(files, replaced) {
  const chosen = find("#folder", HTMLInputElement).value.trim().replace(/^\/+|\/+$/g, "");
  if (replaced && (files.length > 1 || extension(files[0].name) !== extension(replaced))) {
    throw new Error(`To replace ${replaced}, drop one file of the same type on it`);
  }
  const names = [];
  for (const file of files) {
    const folder = chosen || FOLDERS[extension(file.name)];
    const name = replaced ?? (folder ? `${folder}/${file.name}` : file.name);
    if (file.size > MAX_SIZE) throw new Error(`${file.name} is over ${MAX_SIZE >> 20} MiB`);
    status.textContent = `Uploading ${name}…`;
    await change("PUT", name, file);
    names.push(name);
  }
  return `Uploaded ${names.join(", ")}`;
}

/** Marks where a drop would go, and gives the asset there. @param {EventTarget | null} over */
function aim(over) {
  const item = over instanceof Element ? over.closest("li") : null;
  document.querySelector(".target")?.classList.remove("target");
  if (over) (item ?? find(".drop", HTMLElement)).classList.add("target");
  return item?.dataset.name;
}

document.ondragover = (event) => {
  event.preventDefault();
  aim(event.target);
};
document.ondragleave = () => aim(null);
document.ondrop = (event) => {
  const [files, replaced] = [[...(event.dataTransfer?.files ?? [])], aim(event.target)];
  const hasFolder = [...(event.dataTransfer?.items ?? [])].some((item) => item.webkitGetAsEntry()?.isDirectory);
  aim(null);
  if (files.length === 0) return;
  event.preventDefault();
  attempt(() => (hasFolder ? Promise.reject(new Error("Drop the files, not their folder")) : upload(files, replaced)));
};
picker.onchange = () => {
  const files = [...(picker.files ?? [])];
  picker.value = "";
  attempt(() => upload(files));
};
filter.oninput = () => {
  draw();
  refresh();
};
if (!token) status.textContent = "To change assets, open the address with the token that the server printed.";
for (;;) {
  await refresh();
  await new Promise((resume) => setTimeout(resume, 1500));
}
