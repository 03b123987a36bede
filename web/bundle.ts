/** Fills `dist` from the page's sources, the generated WebAssembly and the shipped rigs. */

import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const wasm = "generated/sinew_bg.wasm";

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
buildSync({
  entryPoints: { app: "src/main.ts", style: "src/style.css" },
  outdir: "dist",
  bundle: true,
  minify: true,
  // A page that is opened from a disk may not load modules.
  format: "iife",
  define: { WASM_BYTES: String(statSync(wasm).size) },
});
copyFileSync("src/index.html", "dist/index.html");
copyFileSync(wasm, "dist/sinew.wasm");

const shipped = ["skeletons", "skeletons/assets", "sequences"].flatMap((folder) =>
  readdirSync(`../${folder}`).map((name) => `${folder}/${name}`),
);
const files = shipped.filter((path) => statSync(`../${path}`).isFile());
const gallery = files.map((path) => [path, readFileSync(`../${path}`, "base64")]);
writeFileSync("dist/gallery.json", JSON.stringify(Object.fromEntries(gallery)));
