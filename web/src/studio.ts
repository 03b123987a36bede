/** Loads and starts the studio, and passes messages to and from it. `src/viewer/window/browser.rs` is the other side. */

import init, { addFile, ask, run } from "../generated/sinew.js";
import { download, type Files } from "./project";

/** The size of the WebAssembly file, which `bundle.ts` fills in. A server that compresses it does not tell. */
declare const WASM_BYTES: number;

export interface Diagnostic {
  file: string | null;
  line: number | null;
  message: string;
  help: string;
  isError: boolean;
}

export interface Loaded {
  type: "project";
  /** Whether it answers an edit of the text, which may have been typed on since. */
  isTyped: boolean;
  paths: string[];
  used: string[];
  skeleton: string;
  sequence: number;
  sequenceCount: number;
  playing: string | null;
  texts: Record<string, string>;
  keys: { key: string; name: string }[];
  diagnostics: Diagnostic[];
}

export interface Description {
  type: "description";
  camera: string;
  coordinates: Record<string, number>;
  ends: Record<string, number[]>;
  lengths: Record<string, number>;
}

export type Message = Loaded | Description | { type: "refused"; reason: string };

export type Request =
  | { type: "open"; paths: string[]; isAdded: boolean; camera?: string; sequence: number }
  | { type: "edit"; path: string; text: string }
  | { type: "key"; key: string; isDown: boolean }
  | { type: "zoom"; factor: number }
  | { type: "panels"; areShown: boolean }
  | { type: "describe"; time?: number }
  | { type: "newRig" | "play" | "next" | "effort" | "export" };

const awaitedDescriptions: ((description: Description) => void)[] = [];

export function request(message: Request, files?: Files): void {
  files?.forEach((bytes, path) => addFile(path, bytes));
  ask(JSON.stringify(message));
}

/** The camera and the pose. With a time in seconds, the studio first pauses there. */
export function describe(time?: number): Promise<Description> {
  request({ type: "describe", time });
  return new Promise((resolve) => awaitedDescriptions.push(resolve));
}

/** What the browser can draw. It throws if that is nothing. */
export function probeGraphics(): { isSoftware: boolean; largestSide: number } {
  const gl = document.createElement("canvas").getContext("webgl2");
  if (!gl) {
    throw new Error("Sinew needs WebGL2, which this browser lacks or has switched off. Switch on hardware acceleration, or try another browser.");
  }
  const details = gl.getExtension("WEBGL_debug_renderer_info");
  const renderer = String(gl.getParameter(details?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
  return { isSoftware: /swiftshader|llvmpipe|software/i.test(renderer), largestSide: Number(gl.getParameter(gl.MAX_TEXTURE_SIZE)) };
}

/** A saved page has it compressed, in a data URL. `onProgress` hears a share from 0 to 1. */
export async function fetchWasm(url: string, onProgress: (share: number) => void): Promise<ArrayBuffer> {
  const { ok, body } = await fetch(url);
  if (!ok || !body) throw new Error("The studio could not be downloaded. Reload the page to try again.");
  let count = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      onProgress((count += chunk.length) / WASM_BYTES);
      stream.enqueue(chunk);
    },
  });
  const whole = url.startsWith("data:") ? body.pipeThrough(new DecompressionStream("gzip")) : body;
  return new Response(whole.pipeThrough(counter)).arrayBuffer();
}

export async function prepare(wasm: ArrayBuffer): Promise<void> {
  // wgpu would prefer WebGPU wherever it is defined, even where it has no adapter.
  Object.defineProperty(navigator, "gpu", { value: undefined });
  await init({ module_or_path: wasm });
}

/** It ends only by failing. */
export function start(isSoftware: boolean, hear: (message: Exclude<Message, Description>) => void): Promise<void> {
  const page = {
    hear(json: string) {
      const message = JSON.parse(json) as Message;
      if (message.type === "description") awaitedDescriptions.shift()?.(message);
      else hear(message);
    },
    download,
    canvas: document.getElementById("canvas"),
    nextFrame: () => new Promise(requestAnimationFrame),
  };
  return run(page, isSoftware);
}
