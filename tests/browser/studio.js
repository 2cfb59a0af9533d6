// What the tests of the studio's page share.
import fs from "node:fs";
import { open, repository, until, workshop } from "./fixture.js";

export const bundled = (name) => fs.readFileSync(`${repository}/runtime-demo/assets/${name}`);

export async function studio(t, files) {
  const shop = workshop(t, files);
  const server = shop.start("assets serve studio --listen 127.0.0.1:0");
  const [url, page] = [await server.after("assets on "), await open(t, await server.after("page on "))];
  await page.locator(".drop").waitFor();
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const state = (text) => until(async () => (await page.locator("#state").textContent()) === text);
  return { shop, server, url, page, press, state, area: page.locator("#mine") };
}

export async function drop(page, selector, files) {
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of files) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, Object.entries(files).map(([name, bytes]) => [name, [...Buffer.from(bytes)]]));
  await page.dispatchEvent(selector, "drop", { dataTransfer });
}
