// What the browser tests share. They run the debug build, so build the workspace first.
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

export const repository = path.resolve(import.meta.dirname, "../..");

export const binary = (program) => path.resolve(process.env.CARGO_TARGET_DIR ?? `${repository}/target`, "debug", program);

export async function until(check) {
  for (const end = Date.now() + 30_000; Date.now() < end; await sleep(25)) {
    const found = await check();
    if (found) return found;
  }
  assert.fail(`never true: ${check}`);
}

/** A new folder that holds `files`, with ways to run programs in it until the test ends. */
export function workshop(t, files = {}) {
  const [root, children] = [fs.mkdtempSync(path.join(os.tmpdir(), "browser-")), []];
  const at = (name) => path.join(root, name);
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), content);
  }
  t.after(async () => {
    await Promise.all(children.map((child) => child.stop()));
    fs.rmSync(root, { recursive: true });
  });
  function start(line, program = "runtime-demo") {
    const child = spawn(binary(program), ["--data-dir", ".", ...line.split(" ")], { cwd: root });
    const ended = once(child, "close");
    let log = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
    const after = async (words) => (await until(() => log.match(`${words}(.*)\n`)))[1];
    async function ask(command) {
      const socket = net.connect((await after("console on ")).split(":")[1], "127.0.0.1").end(`${command}\n`);
      return (await socket.toArray()).join("");
    }
    children.push({ after, ask, ended, stop: () => (child.kill(), ended) });
    return children.at(-1);
  }
  return { at, start, read: (name) => fs.readFileSync(at(name), "utf8") };
}

/** For a Chromium that can reach only loopback. */
const launching = () => ({
  executablePath: execSync("command -v chromium").toString().trim(),
  args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"],
});

/** A Chromium that keeps its data in the folder `profile`. `kill` ends it as a crash would. */
export async function openOnDisk(profile) {
  const context = await chromium.launchPersistentContext(profile, launching());
  async function kill() {
    const session = await context.browser().newBrowserCDPSession();
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    const closed = once(context, "close");
    // Playwright starts it as a process group of its own.
    process.kill(-processInfo.find(({ type }) => type === "browser").id, "SIGKILL");
    await closed;
  }
  return { page: await context.newPage(), kill, close: () => context.close() };
}

/** A page in Chromium. A script error in any of its tabs fails the test. */
export async function open(t, url, options = {}) {
  const browser = await chromium.launch(launching());
  const [context, errors] = [await browser.newContext(options), []];
  const page = await context.newPage();
  context.on("weberror", (error) => errors.push(error.error()));
  page.on("dialog", (dialog) => dialog.accept());
  t.after(async () => {
    await browser.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  return page;
}
