/** Keeps the studio, the editor and the browser's storage on the same files. */

import { createStore, get, promisifyRequest } from "idb-keyval";
import { Editor } from "./editor";
import { keyButton } from "./input";
import { pathsToOpen } from "./opening";
import { decode, encode, extension, type Files, type Project } from "./project";
import { type Diagnostic, type Loaded, request } from "./studio";

/** Milliseconds after the last keystroke, so that a word is not loaded letter by letter. */
const TYPING_PAUSE = 120;

const storage = createStore("sinew", "work");

/** It commits at once. Otherwise a page that is busy drawing could be reloaded with its last writes still waiting. */
function keep(key: string, value: unknown): Promise<void> {
  return storage("readwrite", (store) => {
    store.put(value, key);
    store.transaction.commit();
    return promisifyRequest(store.transaction);
  });
}

/** The last project that loaded, and the texts that were typed over it. Those may have errors. */
interface Stored {
  project: Project;
  typed: Map<string, string>;
}

export class Workspace {
  project: Project = { files: new Map(), paths: [], sequence: 0 };
  loaded?: Loaded;
  readonly editor: Editor;
  /** Whether the files hold any of the user's own changes. */
  isEdited = false;
  private typed = new Map<string, string>();
  /** What the studio has been handed, and may or may not open. */
  private offered?: { files: Files; typed: Map<string, string> };
  private timers = new Map<string, number>();

  /** `storageKey` tells this page's work from that of a saved page. */
  constructor(
    private readonly elements: { editor: HTMLElement; file: HTMLSelectElement; problem: HTMLElement; keys: HTMLElement },
    private readonly storageKey: string,
  ) {
    this.editor = new Editor(elements.editor, (path, text) => this.onEdit(path, text));
    elements.file.onchange = () => this.showFile(elements.file.value);
  }

  /** Returns whether there was anything from the last visit. */
  async restore(): Promise<boolean> {
    const stored = await get<Stored>(this.storageKey, storage).catch(() => undefined);
    if (stored) this.open(stored.project, stored.typed);
    return (this.isEdited = stored !== undefined);
  }

  open({ files, paths, sequence, camera }: Project, typed = new Map<string, string>()): void {
    this.offered = { files, typed };
    this.isEdited = false;
    request({ type: "open", paths, isAdded: false, sequence, camera }, files);
  }

  /** A motion plays on the figure that is open, as on the desktop. */
  add(added: Files): void {
    const paths = pathsToOpen(added);
    if (paths.length === 0) throw new Error("None of these is a skeleton, a model, a character or a motion. Open meshes together with their model.");
    this.offered = { files: new Map([...this.project.files, ...added]), typed: new Map() };
    this.isEdited = true;
    request({ type: "open", paths, isAdded: true, sequence: 0 }, this.offered.files);
  }

  text(path: string): string {
    return this.typed.get(path) ?? decode(this.project.files.get(path));
  }

  onRefused(): void {
    this.offered = undefined;
  }

  onLoaded(loaded: Loaded): void {
    const [offered, before] = [this.offered, this.loaded];
    [this.offered, this.loaded] = [undefined, loaded];
    if (offered) this.typed = offered.typed;
    if (!loaded.diagnostics.some(({ isError }) => isError)) {
      const files = new Map([...(offered ?? this.project).files].filter(([path]) => loaded.used.includes(path)));
      for (const [path, text] of Object.entries(loaded.texts)) {
        const isChanged = decode(files.get(path)) !== text;
        this.isEdited ||= isChanged && !offered && files.has(path);
        // An edit with the pointer is later than anything that was typed.
        if (this.typed.get(path) === text || (isChanged && !loaded.isTyped)) this.typed.delete(path);
        files.set(path, encode(text));
      }
      this.project = { files, paths: loaded.paths, sequence: loaded.sequence };
    }
    if (offered) this.typed.forEach((text, path) => request({ type: "edit", path, text }));

    const editable = [...this.project.files.keys()].filter((path) => extension(path) === "toml");
    const shown = editable.includes(this.editor.path) ? this.editor.path : (editable.find((path) => path === loaded.skeleton) ?? editable[0] ?? "");
    this.elements.file.replaceChildren(...editable.map((path) => new Option(path, path)));
    this.elements.editor.hidden = editable.length === 0;
    this.showFile(shown);
    if (JSON.stringify(before?.keys) !== JSON.stringify(loaded.keys)) this.elements.keys.replaceChildren(...loaded.keys.map(keyButton));
    this.store();
  }

  private showFile(path: string): void {
    const diagnostics = this.loaded?.diagnostics ?? [];
    this.elements.file.value = path;
    this.editor.show(path, this.text(path));
    this.editor.mark(diagnostics);
    this.showProblem(diagnostics.find(({ isError }) => isError));
  }

  private showProblem(error: Diagnostic | undefined): void {
    const place = error?.file ? `${error.file}, line ${error.line}: ` : "";
    this.elements.problem.textContent = error ? `${place}${error.message}: ${error.help}` : "";
    this.elements.problem.hidden = !error;
  }

  private onEdit(path: string, text: string): void {
    this.typed.set(path, text);
    this.isEdited = true;
    this.store();
    clearTimeout(this.timers.get(path));
    this.timers.set(path, window.setTimeout(() => request({ type: "edit", path, text }), TYPING_PAUSE));
  }

  /** An untouched rig from the gallery is not kept, so that the next visit gets its latest version. */
  private store(): void {
    const stored: Stored | undefined = this.isEdited ? { project: this.project, typed: this.typed } : undefined;
    keep(this.storageKey, stored).catch(() => {
      const problem = { file: null, line: null, isError: true };
      if (stored) this.showProblem({ ...problem, message: "This browser will not keep your edits", help: "download them before you leave" });
    });
  }
}
