/** Reads files that are dropped or chosen, and tells which of them to open. */

import { decode, extension, fileName, type Files } from "./project";

const OPENABLE = ["toml", "osim", "xml", "mjcf", "glb", "gltf", "bvh", "mot", "sto", "csv"];
/** The studio's own limit on a file. A larger one is not even read. */
const MOST_BYTES = 128 << 20;

export async function read(named: [string, File][]): Promise<Files> {
  const large = named.find(([, file]) => file.size > MOST_BYTES);
  if (large) throw new Error(`${large[0]} is larger than the limit of 128 MB.`);
  return new Map(await Promise.all(named.map(async ([path, file]) => [path, new Uint8Array(await file.arrayBuffer())] as const)));
}

/** Each with its path, through any folders. */
export async function dropped(transfer: DataTransfer): Promise<[string, File][]> {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  const loose = [...transfer.files].map((file): [string, File] => [file.name, file]);
  return entries.length > 0 ? (await Promise.all(entries.map(filesIn))).flat() : loose;
}

async function filesIn(entry: FileSystemEntry): Promise<[string, File][]> {
  if (entry.isFile) {
    return [[entry.fullPath.slice(1), await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))]];
  }
  const [reader, files] = [(entry as FileSystemDirectoryEntry).createReader(), new Array<[string, File]>()];
  // A folder is listed in batches, and then in an empty one.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
}

/** Not the meshes, nor a file that another one names, such as a model's include or a skeleton's skin. */
export function pathsToOpen(files: Files): string[] {
  const openable = [...files.keys()].filter((path) => OPENABLE.includes(extension(path)));
  const texts = openable.filter((path) => ["toml", "xml", "mjcf"].includes(extension(path))).map((path) => [path, decode(files.get(path))]);
  const isNamed = (path: string) => texts.some(([other, text]) => other !== path && ['"', "'"].some((quote) => text?.includes(fileName(path) + quote)));
  return openable.filter((path) => extension(path) === "toml" || !isNamed(path));
}
