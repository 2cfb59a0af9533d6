// The studio's routes. Each change names the version that it replaces: a checksum, or null for a new name.

/** @typedef {{ name: string, size: number, sha256: string }} Asset */
/** @typedef {string | null} Version */
/** @typedef {{ name: string, size: number, time: number }} EarlierVersion */

const PATIENCE_MS = 10_000;
/** An upload gets more time, as if it went at this rate. */
const SLOW_BYTES_PER_MS = 100;

export const NO_ACCESS = 403;
export const CONFLICT = 412;
export const OBJECTION = 422;

/** It fires `change` when the token starts or stops being valid, and `assets` after a change to them. */
export const server = new EventTarget();
let token = new URLSearchParams(location.search).get("token") ?? "";
/** @type {boolean | undefined} */
let isValid;

export class Refusal extends Error {
  /** @param {number} status 0 if there was no answer @param {string} message @param {number} [line] */
  constructor(status, message, line) {
    super(message);
    this.status = status;
    this.line = line;
  }
}

export function hasAccess() {
  return isValid === true;
}

/** @param {string} [given] a new token, or the address that has it */
export async function checkAccess(given) {
  if (given !== undefined) token = /[0-9a-f]{32}/.exec(given)?.[0] ?? "";
  try {
    await request("access", { method: "POST" });
    if (given !== undefined) history.replaceState(null, "", `?token=${token}`);
    setAccess(true);
  } catch (error) {
    if (!(error instanceof Refusal && error.status === NO_ACCESS)) throw error;
  }
}

/** @returns {Promise<{ version: string | null, assets: Asset[] }>} */
export async function list() {
  const { tag, body } = await request("manifest.json");
  return { version: tag, assets: JSON.parse(await body.text()).assets };
}

/** The asset as it is now, if there is one. @param {string} name */
export async function latest(name) {
  return (await list()).assets.find((asset) => asset.name === name);
}

/** @param {string} path */
export async function read(path) {
  return (await request(path)).body;
}

/**
 * @param {string} name
 * @param {Blob} body
 * @param {{ replaces: Version, anyway?: boolean }} options `anyway` skips the game's check
 * @returns {Promise<Version>} that of what was stored
 */
export async function put(name, body, { replaces, anyway }) {
  return (await change("PUT", `files/${encodeURIComponent(name)}${anyway ? "" : "?check"}`, replaces, body)).tag;
}

/** @param {Asset} asset */
export async function remove({ name, sha256 }) {
  await change("DELETE", `files/${encodeURIComponent(name)}`, sha256);
}

/** @param {Asset} asset @param {string} to @param {boolean} [anyway] skips the game's check */
export async function rename({ name, sha256 }, to, anyway) {
  const body = new Blob([JSON.stringify({ from: name, to })], { type: "application/json" });
  await change("POST", `rename${anyway ? "" : "?check"}`, sha256, body);
}

/** Fails if no file can have this name. @param {string} name */
export async function checkName(name) {
  await request("check-name", { method: "POST", body: new Blob([name]) });
}

/** The newest first. @returns {Promise<EarlierVersion[]>} */
export async function earlierVersions() {
  return JSON.parse(await (await request("history", { method: "POST" })).body.text());
}

/** What it replaces becomes an earlier version in turn. @param {EarlierVersion} version */
export async function restore({ name, time }) {
  const { body } = await request(`history/${time}`, { method: "POST" });
  await put(name, body, { replaces: (await latest(name))?.sha256 ?? null, anyway: true });
}

/** A free name for a copy, such as `levels/1 copy.rhai`. @param {string} name */
export async function nameForCopy(name) {
  const taken = new Set((await list()).assets.map((asset) => asset.name));
  for (let count = 1; ; count++) {
    const copy = name.replace(/(\.[^./]*)?$/, ` copy${count > 1 ? ` ${count}` : ""}$1`);
    if (!taken.has(copy)) return copy;
  }
}

/** @param {boolean} valid */
function setAccess(valid) {
  if (valid === isValid) return;
  isValid = valid;
  server.dispatchEvent(new Event("change"));
}

/** @param {string} method @param {string} path @param {Version} replaces @param {Blob} [body] */
async function change(method, path, replaces, body) {
  /** @type {Record<string, string>} */
  const headers = replaces ? { "if-match": `"${replaces}"` } : { "if-none-match": "*" };
  try {
    return await request(path, { method, headers, body });
  } finally {
    server.dispatchEvent(new Event("assets"));
  }
}

/** @param {string} path @param {{ method?: string, headers?: Record<string, string>, body?: Blob }} options */
async function request(path, options = {}) {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), PATIENCE_MS + (options.body?.size ?? 0) / SLOW_BYTES_PER_MS);
  const headers = { ...options.headers, authorization: `Bearer ${token}` };
  let response, body;
  try {
    response = await fetch(path, { ...options, headers, signal: stop.signal });
    body = await response.blob();
  } catch {
    const stalled = `The server does not answer.${options.method ? " The change may or may not have reached it." : ""}`;
    throw new Refusal(0, stop.signal.aborted ? stalled : "The server cannot be reached. Is it still running?");
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return { tag: response.headers.get("etag")?.replaceAll('"', "") ?? null, body };
  if (response.status === NO_ACCESS) setAccess(false);
  if (response.status !== OBJECTION) throw new Refusal(response.status, await body.text());
  const { message, line } = JSON.parse(await body.text());
  throw new Refusal(OBJECTION, `The game refuses this: ${message}`, line ?? undefined);
}
