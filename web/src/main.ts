/** Starts the page, and joins its buttons to the studio. */

import { embeddedProject, savedPage } from "./saved_page";
import { Gallery, NEW_RIG } from "./gallery";
import { routeKeys, routeTouches } from "./input";
import { dropped, read } from "./opening";
import { download, fileName, stem } from "./project";
import { describe, fetchWasm, type Loaded, prepare, probeGraphics, request, start } from "./studio";
import { Workspace } from "./workspace";

/** CSS pixels. A narrower view has no room for the studio's own panels, and a narrower window none for the text. */
const [PANELS_WIDTH, TEXT_WIDTH] = [700, 1100];

function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

function showFailure(error: unknown): void {
  element("cover-text").textContent = error instanceof Error ? error.message : String(error);
  element("progress").hidden = true;
  element("cover").hidden = false;
}

function showText(isShown: boolean): void {
  element("text").hidden = !isShown;
  element("show-text").setAttribute("aria-pressed", String(isShown));
}

/** Besides the one that plays. In the rest pose, none does. */
function hasAnotherMotion({ sequenceCount, playing }: Loaded): boolean {
  return sequenceCount > (playing === null ? 0 : 1);
}

/** `largestSide` is the most pixels that WebGL2 can draw. */
function followSize(canvas: HTMLCanvasElement, largestSide: number): void {
  const fit = () => {
    canvas.style.maxWidth = canvas.style.maxHeight = `${Math.floor(largestSide / devicePixelRatio) - 1}px`;
    request({ type: "panels", areShown: element("stage").clientWidth >= PANELS_WIDTH });
  };
  new ResizeObserver(fit).observe(element("stage"));
  fit();
}

function connectFiles(workspace: Workspace, wasm: ArrayBuffer): void {
  const complain = (error: unknown) => alert(error instanceof Error ? error.message : String(error));
  const add = (named: Promise<[string, File][]> | [string, File][]) =>
    void Promise.resolve(named).then(read).then((files) => workspace.add(files)).catch(complain);
  const chooser = element<HTMLInputElement>("open");
  chooser.onchange = () => {
    add([...(chooser.files ?? [])].map((file) => [file.name, file]));
    chooser.value = "";
  };
  window.addEventListener("dragover", (event) => event.preventDefault());
  const onDrop = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    add(dropped(event.dataTransfer));
  };
  window.addEventListener("drop", onDrop, { capture: true });

  element("download").onclick = () => download(fileName(workspace.editor.path), workspace.text(workspace.editor.path));
  const savePage = async () => {
    const { camera } = await describe();
    const title = workspace.loaded?.playing ?? stem(workspace.loaded?.skeleton ?? "sinew");
    download(`${title}.html`, await savedPage(title, { ...workspace.project, camera }, wasm));
  };
  element("save-page").onclick = () => void savePage().catch(complain);
}

function connectGallery(workspace: Workspace, gallery: Gallery): void {
  const select = element<HTMLSelectElement>("gallery");
  gallery.fill(select);
  select.hidden = false;
  select.onchange = () => {
    const choice = select.value;
    select.value = "";
    select.blur();
    if (workspace.isEdited && !confirm("This replaces your own files and edits. Download them first if you want to keep them.")) return;
    if (choice === NEW_RIG) request({ type: "newRig" });
    else workspace.open(gallery.project(choice));
  };
}

async function main(): Promise<void> {
  const { isSoftware, largestSide } = probeGraphics();
  const [embedded, canvas] = [await embeddedProject(), element<HTMLCanvasElement>("canvas")];
  showText(!embedded && innerWidth >= TEXT_WIDTH);
  const wasm = await fetchWasm(document.body.dataset.wasm ?? "", (share) => (element<HTMLProgressElement>("progress").value = share));
  const gallery = embedded ? undefined : await Gallery.fetch();
  element("cover-text").textContent = "Starting…";
  await prepare(wasm);

  const parts = { editor: element("editor"), file: element<HTMLSelectElement>("file"), problem: element("problem"), keys: element("keys") };
  const workspace = new Workspace(parts, location.pathname + (embedded ? document.lastModified : ""));
  const openFirst = () => [embedded ?? gallery?.project()].forEach((project) => project && workspace.open(project));
  let isRestoring = await workspace.restore();
  if (!isRestoring) openFirst();
  followSize(canvas, largestSide);
  routeKeys(canvas);
  routeTouches(canvas);
  connectFiles(workspace, wasm);
  if (gallery) connectGallery(workspace, gallery);
  element("show-text").onclick = () => showText(element("text").hidden === true);
  for (const type of ["play", "next", "effort", "export"] as const) element(type).onclick = () => request({ type });
  // For a page that embeds this one, and for the tests.
  Object.assign(window, { sinew: { describe } });

  window.addEventListener("error", ({ message }) => showFailure(`The studio has stopped: ${message}. Reload the page; your edits are kept.`));
  await start(isSoftware, (message) => {
    element("cover").hidden = true;
    if (message.type === "project") {
      workspace.onLoaded(message);
      element("next").hidden = !hasAnotherMotion(message);
    } else {
      workspace.onRefused();
    }
    if (isRestoring && message.type === "refused") openFirst();
    isRestoring = false;
  });
}

main().catch(showFailure);
