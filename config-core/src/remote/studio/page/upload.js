// Files that are dropped or picked. Each has a line of its own, so one refusal stops no other.
import * as api from "./api.js";
import { button, find, make, messageOf } from "./dom.js";
import * as drafts from "./drafts.js";

const MAX_SIZE = 512 << 20;
/** Where a file goes if no folder is given. @type {Record<string, string | undefined>} */
const FOLDERS = { wav: "audio", ogg: "audio", rhai: "levels", png: "sprites", xml: "sprites" };

const results = find("#uploads", HTMLElement);
let unfinished = 0;

/** @param {string} name */
export function extension(name) {
  return /\.(\w{1,5})$/.exec(name)?.[1].toLowerCase() ?? "";
}

/** @param {File[]} files @param {api.Asset} [target] the asset that they were dropped on */
export async function upload(files, target) {
  if (target && (files.length > 1 || extension(files[0].name) !== extension(target.name))) {
    throw new Error(`To replace ${target.name}, drop one file of the same type on it`);
  }
  const chosen = find("#folder", HTMLInputElement).value.trim().replace(/^\/+|\/+$/g, "");
  results.querySelectorAll(".done").forEach((line) => line.remove());
  const batch = files.map((file) => ({ file, line: results.appendChild(make("li", `${file.name} is waiting`)) }));
  for (const { file, line } of batch) {
    const folder = chosen || FOLDERS[extension(file.name)];
    const name = target?.name ?? (folder ? `${folder}/${file.name}` : file.name);
    // The file was probably made from the last download, and not from what the row has come to show since.
    await send(line, name, file, { replaces: target ? (drafts.lastTransferred(name) ?? target.sha256) : null });
  }
}

/**
 * @param {HTMLElement} line where to say how it goes
 * @param {string} name
 * @param {File} file
 * @param {{ replaces: api.Version, anyway?: boolean }} options
 */
async function send(line, name, file, options) {
  [line.textContent, line.className] = [`Uploading ${name}…`, ""];
  unfinished++;
  try {
    if (file.size > MAX_SIZE) throw new Error(`It is over ${MAX_SIZE >> 20} MiB.`);
    drafts.noteTransfer(name, await api.put(name, file, options));
    [line.textContent, line.className] = [`Uploaded ${name}`, "done"];
  } catch (error) {
    const status = error instanceof api.Refusal ? error.status : undefined;
    const theirs = status === api.CONFLICT ? await api.latest(name).catch(() => undefined) : undefined;
    line.className = "failed";
    line.replaceChildren(make("span", `${name} was not uploaded. ${messageOf(error)}`));
    if (theirs) {
      const link = Object.assign(make("a", "Download theirs"), { href: `blobs/${theirs.sha256}`, download: name });
      const keepBoth = async () => send(line, await api.nameForCopy(name).catch(() => name), file, { replaces: null });
      line.append(link, button("Replace", () => send(line, name, file, { replaces: theirs.sha256 })));
      line.append(button("Keep both", keepBoth));
    } else if (status === api.CONFLICT) {
      line.append(button("Add it", () => send(line, name, file, { replaces: null })));
    } else if (status === api.OBJECTION) {
      line.append(button("Upload anyway", () => send(line, name, file, { ...options, anyway: true })));
    } else if (status === 0 || status === api.NO_ACCESS) {
      line.append(button("Try again", () => send(line, name, file, options)));
    }
    line.append(button("Dismiss", () => line.remove()));
  } finally {
    unfinished--;
  }
}

addEventListener("beforeunload", (event) => unfinished > 0 && event.preventDefault());
