/** Serves `dist` on this machine, and opens it in headless Chromium. SINEW names the command to compare with. */

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, extname, join } from "node:path";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";
import type { Description } from "../src/studio";

/** Not a measure of speed: only when to give up, in milliseconds. */
const PATIENCE = 120_000;
const TYPES: Record<string, string> = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

export function command(...words: string[]): string {
  return execFileSync(process.env.SINEW ?? "sinew", words, { cwd: "..", encoding: "utf8", maxBuffer: 1 << 28 });
}

/** `visit` gets a page that has not gone anywhere yet, and the address of the studio. Any error or outside request fails it. */
export async function withPage(options: BrowserContextOptions, visit: (page: Page, address: string) => Promise<void>): Promise<void> {
  const server = createServer(({ url }, response) => {
    const path = join("dist", url === "/" ? "index.html" : (url ?? ""));
    if (existsSync(path)) response.writeHead(200, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" }).end(readFileSync(path));
    else response.writeHead(404).end();
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync), args: ["--enable-unsafe-swiftshader"] });
  try {
    const page = await (await browser.newContext(options)).newPage();
    page.setDefaultTimeout(PATIENCE);
    const faults: string[] = [];
    page.on("pageerror", ({ message }) => faults.push(message));
    page.on("request", (request) => void (/^(data|blob|file):/.test(request.url()) || request.url().startsWith(address) || faults.push(request.url())));
    await visit(page, address).catch((error: Error) => faults.push(error.stack ?? error.message));
    if (faults.length > 0) throw new Error(faults.join("\n"));
  } finally {
    await browser.close();
    server.close();
  }
}

export async function started(page: Page, address: string): Promise<void> {
  await page.goto(address);
  await page.locator("#cover").waitFor({ state: "hidden" });
}

export function describe(page: Page, time?: number): Promise<Description> {
  return page.evaluate<Description>(`sinew.describe(${time})`);
}

export async function until(page: Page, holds: (description: Description) => boolean): Promise<Description> {
  for (const start = Date.now(); Date.now() - start < PATIENCE; ) {
    const description = await describe(page);
    if (holds(description)) return description;
  }
  throw new Error(`It never came to this: ${holds.toString()}`);
}

/** How many of the canvas's pixels have the colour of a muscle. */
export async function fleshPixels(page: Page): Promise<number> {
  const png = (await page.locator("#canvas").screenshot()).toString("base64");
  return page.evaluate(async (url) => {
    const picture = await createImageBitmap(await (await fetch(url)).blob());
    const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    context?.drawImage(picture, 0, 0);
    const bytes = context?.getImageData(0, 0, picture.width, picture.height).data ?? new Uint8ClampedArray();
    return bytes.filter((red, index) => index % 4 === 0 && red > 130 && red > 1.4 * (bytes[index + 1] ?? 0)).length;
  }, `data:image/png;base64,${png}`);
}

/** The path of what a click on this element downloads. */
export async function downloaded(page: Page, selector: string, folder: string): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
  const path = join(folder, download.suggestedFilename());
  await download.saveAs(path);
  return path;
}
