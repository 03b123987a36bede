/** A project's files, and how they are kept as text. */

export type Files = Map<string, Uint8Array<ArrayBuffer>>;

export interface Project {
  /** All that it reads, by path. */
  files: Files;
  /** Those that a command would be given. */
  paths: string[];
  /** The index of the one that plays. */
  sequence: number;
  /** The text of a camera's file. */
  camera?: string;
}

export const encode = (text: string) => new TextEncoder().encode(text);
export const decode = (bytes: Uint8Array | undefined) => new TextDecoder().decode(bytes);
export const extension = (path: string) => path.slice(path.lastIndexOf(".") + 1).toLowerCase();
export const fileName = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const stem = (path: string) => fileName(path).replace(/\.[^.]*$/, "");

export function toDataUrl(contents: BlobPart, type: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error("A file could not be read."));
    reader.readAsDataURL(new Blob([contents], { type }));
  });
}

/** From an object that has each file in base64. */
export function fromBase64(encoded: Record<string, string>): Files {
  const bytes = (text: string) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Map(Object.entries(encoded).map(([path, text]) => [path, bytes(text)]));
}

export async function toBase64(files: Files): Promise<Record<string, string>> {
  const entry = async ([path, bytes]: [string, BlobPart]) => [path, (await toDataUrl(bytes, "")).split(",")[1] ?? ""] as const;
  return Object.fromEntries(await Promise.all([...files].map(entry)));
}

export function download(name: string, contents: BlobPart): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
