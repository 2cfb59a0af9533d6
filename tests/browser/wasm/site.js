// Serves what `.ci/web` has built.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { open } from "../fixture.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** The site's files are in every folder. In `/sandbox/`, the page may use no storage. `settings` go into the demo's page. */
export async function serve(t, site, settings = {}) {
  const server = http.createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://site");
    const name = pathname.endsWith("/") ? "index.html" : path.basename(pathname);
    response.setHeader("Content-Type", TYPES[path.extname(name)]);
    response.setHeader("Access-Control-Allow-Origin", "*");
    if (pathname.startsWith("/sandbox/")) response.setHeader("Content-Security-Policy", "sandbox allow-scripts");
    // The library's tests start the program themselves.
    if (site === "library" && name === "index.html") return response.end("<link rel=icon href=data:,>");
    const file = fs.readFileSync(path.join(process.env.SITES, site, name));
    response.end(name === "index.html" ? `${file}`.replace(">{}<", `>${JSON.stringify(settings)}<`) : file);
  });
  return listen(t, server);
}

export async function listen(t, server) {
  t.after(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** Runs in a page. It gives the tests there `game`, `Store` and a few helpers as globals. */
async function prepare() {
  const game = await import("./game.js");
  await game.default();
  const failure = async (call) => {
    try {
      await call();
    } catch (error) {
      return error.message;
    }
  };
  const setFull = (isFull) => {
    localStorage.removeItem("junk");
    for (let [text, step] = ["", 1 << 23]; isFull && step >= 1; step >>= 1) {
      try {
        localStorage.junk = text + "x".repeat(step);
        text = localStorage.junk;
      } catch {
        // The next step is smaller.
      }
    }
  };
  Object.assign(window, { game, Store: game.Store, failure, setFull });
}

/** One tab. `run` evaluates in it, and `go` loads the page anew. */
export async function tabOf(page, origin, where) {
  const go = async (to = where) => {
    await page.goto(origin + to);
    await page.evaluate(prepare);
  };
  await go();
  const another = async () => tabOf(await page.context().newPage(), origin, "/");
  return { page, origin, go, another, prepare: () => page.evaluate(prepare), run: (script, argument) => page.evaluate(script, argument) };
}

/** A new browser with the library's test program. */
export async function library(t, where = "/") {
  const origin = await serve(t, "library");
  return tabOf(await open(t, "about:blank"), origin, where);
}
