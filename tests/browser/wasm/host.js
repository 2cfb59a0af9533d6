// A static host of another origin, for a tree that the demo publishes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { workshop } from "../fixture.js";
import { listen } from "./site.js";

/** As such hosts do, it answers only `GET`. `misbehave` may answer in its place, and says if it has. */
export async function staticHost(t) {
  const shop = workshop(t);
  for (const name of ["key", "other"]) execFileSync("minisign", ["-GW", "-p", shop.at(`${name}.pub`), "-s", shop.at(name)]);
  const host = { shop, key: shop.read("key.pub"), log: [], misbehave: () => false };
  host.publish = async (files, key = "key") => {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(shop.at(`studio/${name}`)), { recursive: true });
      fs.writeFileSync(shop.at(`studio/${name}`), content);
    }
    assert.deepEqual(await shop.start(`assets publish studio site --key ${key}`).ended, [0, null]);
  };
  host.url = await listen(t, http.createServer((request, response) => {
    response.on("close", () => host.log.push(response.statusCode));
    if (request.method !== "GET") return response.writeHead(405).end();
    const body = fs.readFileSync(shop.at(`site${request.url}`));
    const tag = `"${createHash("sha1").update(body).digest("hex")}"`;
    response.setHeader("Access-Control-Allow-Origin", "*").setHeader("ETag", tag).setHeader("Cache-Control", "max-age=600");
    if (host.misbehave(body, response)) return;
    if (request.headers["if-none-match"] === tag) return response.writeHead(304).end();
    const start = Number(request.headers.range?.slice(6, -1) ?? 0);
    if (start) response.writeHead(206, { "Content-Range": `bytes ${start}-${body.length - 1}/${body.length}` });
    response.end(body.subarray(start));
  }));
  return host;
}
