import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import type { Description } from "../src/studio";
import { command, describe, downloaded, fleshPixels, started, until, withPage } from "./browser";

const DESKTOP = { viewport: { width: 1200, height: 640 } };
const ARM = readFileSync("../skeletons/arm.toml", "utf8");
const folder = mkdtempSync(join(tmpdir(), "sinew-web-"));
after(() => rmSync(folder, { recursive: true }));

interface Pose {
  coordinates: Record<string, number>;
  bones: Record<string, { end: number[] }>;
  muscles: Record<string, { length: number }>;
}

async function assertPosedAs(page: Page, files: string[], time: number): Promise<void> {
  const expected = JSON.parse(command("pose", ...files, "--time", String(time), "--json")) as Pose;
  await until(page, ({ ends }) => Object.keys(ends).join() === Object.keys(expected.bones).join());
  const { coordinates, ends, lengths } = await describe(page, time);
  const differences = [
    ...Object.entries(expected.coordinates).map(([name, value]) => value - (coordinates[name] ?? NaN)),
    ...Object.entries(expected.muscles).map(([name, { length }]) => length - (lengths[name] ?? NaN)),
    ...Object.entries(expected.bones).flatMap(([name, { end }]) => end.map((value, axis) => value - (ends[name]?.[axis] ?? NaN))),
  ];
  const worst = Math.max(...differences.map(Math.abs));
  console.log(`${files.join(" ")}: ${worst}`);
  assert.ok(worst < 1e-9, `${files.join(" ")} differs by ${worst}`);
}

/** Once the rig with this muscle is open, and the camera has been set for it. */
async function framed(page: Page, muscle: string): Promise<Description> {
  await until(page, ({ lengths }) => muscle in lengths);
  for (let frame = 0; frame < 3; frame++) await describe(page);
  return describe(page);
}

function written(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const cameraValue = (camera: string, key: string) => Number(new RegExp(`${key} = (.*)`).exec(camera)?.[1]);

void test("the folder is under 6 MB with gzip", () => {
  const files = readdirSync("dist").map((name) => readFileSync(join("dist", name)));
  const size = (compress: (file: Buffer) => Buffer) => files.reduce((sum, file) => sum + compress(file).length, 0);
  const withBrotli = size((file) => brotliCompressSync(file, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }));
  const withGzip = size(gzipSync);
  console.log(`${withBrotli} bytes with Brotli, and ${withGzip} with gzip`);
  assert.ok(withGzip < 6e6);
});

void test("it opens on the walking humanoid, and poses the gallery and opened files as the command does", () =>
  withPage(DESKTOP, async (page, address) => {
    await started(page, address);
    const first = await describe(page);
    await until(page, ({ coordinates }) => coordinates.knee_l !== first.coordinates.knee_l);
    await assertPosedAs(page, ["sequences/walk.toml"], 0.4);
    assert.ok((await fleshPixels(page)) > 3000);
    for (const motion of ["sequences/trot.toml", "sequences/hand_count.toml", "sequences/jelly_wobble.toml"]) {
      await page.selectOption("#gallery", motion);
      await assertPosedAs(page, [motion], 0.7);
    }

    const arm = written("arm.toml", ARM);
    const [capture, character, angles] = ["curl.bvh", "curl.glb", "curl.mot"].map((name) => join(folder, name)) as [string, string, string];
    for (const path of [capture, character, angles]) command("export", "sequences/arm_curl.toml", "-o", path);
    // No two in a row have the same bones, since those tell when the next has opened.
    for (const files of [[arm, capture], ["tests/models/swing.xml"], [character], ["tests/models/hinge.osim"], [arm, angles]]) {
      await page.setInputFiles("#open", files.map((path) => (path.startsWith("tests") ? `../${path}` : path)));
      await assertPosedAs(page, files, 1.1);
    }
    // With one motion open, there is no next one.
    await page.locator("#next").waitFor({ state: "hidden" });
    assert.equal(await page.locator("#next").textContent(), "Next motion");
    assert.match(command("check", await downloaded(page, "#export", folder)), /forearm/);
  }));

void test("an edit shows at once, an error is marked on its line over the last good rig, and both outlive a reload", () =>
  withPage(DESKTOP, async (page, address) => {
    await started(page, address);
    await page.selectOption("#gallery", "sequences/arm_curl.toml");
    await page.locator(".cm-content", { hasText: "A left arm" }).click();
    await page.keyboard.press("Control+End");
    await page.keyboard.type("[[bone]]\nname = 'extra'\nend = [1, 2, 3]\n");
    await until(page, ({ ends }) => ends.extra?.join() === "1,2,3");
    // Q is the rig's key for the biceps, and Space pauses.
    await page.keyboard.type("q = 1");
    const assertBroken = async () => {
      await page.locator("#problem", { hasText: `line ${ARM.split("\n").length + 3}:` }).waitFor();
      assert.equal((await describe(page)).ends.extra?.join(), "1,2,3");
    };
    await assertBroken();
    await page.locator(".cm-line", { hasText: "q = 1" }).locator(".cm-lintRange-error").first().waitFor();
    await started(page, address);
    await assertBroken();
    await page.setInputFiles("#open", written("bad.bvh", "HIERARCHY\nROOT"));
    await assertBroken();
    assert.match(readFileSync(await downloaded(page, "#download", folder), "utf8"), /q = 1$/);
  }));

void test("a saved page opens with no network, with its camera, and its names stay text", () =>
  withPage(DESKTOP, async (page, address) => {
    const name = `</script><img src=x onerror="throw 1">二頭筋`;
    await started(page, address);
    await page.setInputFiles("#open", written("odd.toml", ARM.replaceAll('"biceps"', JSON.stringify(name))));
    const before = await framed(page, name);
    await page.locator("#canvas").press("ArrowRight");
    const turned = await until(page, ({ camera }) => camera !== before.camera);
    const saved = await downloaded(page, "#save-page", folder);

    await page.context().setOffline(true);
    await started(page, pathToFileURL(saved).href);
    const again = await until(page, ({ camera }) => camera === turned.camera);
    assert.deepEqual(again.lengths, before.lengths);
    assert.equal(await page.locator("#keys button").first().textContent(), name);
    assert.ok((await fleshPixels(page)) > 500);
  }));

void test("on a phone, a button holds a key, a finger orbits, two zoom, and the canvas keeps its size", () =>
  withPage({ viewport: { width: 360, height: 640 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true }, async (page, address) => {
    await started(page, address);
    await page.setInputFiles("#open", written("arm.toml", ARM));
    const [before, size] = [await framed(page, "biceps"), await page.locator("#canvas").boundingBox()];
    const session = await page.context().newCDPSession(page);
    const touch = async (type: "touchStart" | "touchMove" | "touchEnd", ...points: [number, number][]) => {
      await session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
      for (let frame = 0; frame < 3; frame++) await describe(page);
    };
    await touch("touchStart", [40, 200]);
    await touch("touchMove", [80, 200]);
    await touch("touchMove", [120, 200]);
    await touch("touchEnd");
    await until(page, ({ camera }) => cameraValue(camera, "yaw") < cameraValue(before.camera, "yaw") - 15);
    await touch("touchStart", [40, 150], [40, 250]);
    await touch("touchMove", [40, 100], [40, 300]);
    await touch("touchEnd");
    await until(page, ({ camera }) => Math.abs(cameraValue(camera, "distance") / cameraValue(before.camera, "distance") - 0.5) < 0.01);

    const button = page.locator("#keys button", { hasText: "biceps" });
    await button.scrollIntoViewIfNeeded();
    const { x, y } = (await button.boundingBox()) ?? { x: 0, y: 0 };
    await touch("touchStart", [x + 10, y + 10]);
    await until(page, ({ coordinates }) => (coordinates.elbow ?? 0) > 90);
    await touch("touchEnd");
    await until(page, ({ coordinates }) => coordinates.elbow === 0);
    assert.deepEqual(await page.locator("#canvas").boundingBox(), size);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
  }));

void test("with no WebGL2, it says so", () =>
  withPage(DESKTOP, async (page, address) => {
    await page.addInitScript("HTMLCanvasElement.prototype.getContext = () => null");
    await page.goto(address);
    await page.locator("#cover", { hasText: "needs WebGL2" }).waitFor();
  }));
