/** One HTML file that holds the studio and a project. All of it goes in as base64, so no name can end a tag. */

import { fromBase64, type Project, toBase64, toDataUrl } from "./project";

type Stored = Omit<Project, "files"> & { files: Record<string, string> };

/** As it was before any script changed it. */
const pristine = document.documentElement.cloneNode(true) as HTMLElement;

/** The project that this page was saved with, if any. */
export async function embeddedProject(): Promise<Project | undefined> {
  const url = document.body.dataset.project;
  if (!url) return undefined;
  const stored = (await (await fetch(url)).json()) as Stored;
  return { ...stored, files: fromBase64(stored.files) };
}

export async function savedPage(title: string, project: Project, wasm: ArrayBuffer): Promise<string> {
  const page = pristine.cloneNode(true) as HTMLElement;
  const set = (selector: string, attribute: string, value: string) => page.querySelector(selector)?.setAttribute(attribute, value);
  const embed = async (selector: string, attribute: string, type: string) => {
    const response = await fetch(page.querySelector(selector)?.getAttribute(attribute) ?? "");
    set(selector, attribute, await toDataUrl(await response.blob(), `${type};charset=utf-8`));
  };
  await embed("#style", "href", "text/css");
  await embed("#app", "src", "text/javascript");
  const compressed = new Response(new Blob([wasm]).stream().pipeThrough(new CompressionStream("gzip")));
  set("body", "data-wasm", await toDataUrl(await compressed.blob(), "application/gzip"));
  const stored: Stored = { ...project, files: await toBase64(project.files) };
  set("body", "data-project", await toDataUrl(JSON.stringify(stored), "application/json"));
  page.querySelector("title")?.replaceChildren(title);
  return `<!doctype html>\n${page.outerHTML}`;
}
