/** The TOML editor. Each file keeps its own cursor and its own undo. */

import { StreamLanguage } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { basicSetup, EditorView } from "codemirror";
import type { Diagnostic } from "./studio";

export class Editor {
  path = "";
  private readonly view: EditorView;
  private readonly states = new Map<string, EditorState>();
  private isReplacing = false;

  constructor(
    parent: HTMLElement,
    private readonly onEdit: (path: string, text: string) => void,
  ) {
    this.view = new EditorView({ parent });
  }

  /** Turns to a file, and makes its text this one. */
  show(path: string, text: string): void {
    if (path !== this.path) {
      this.states.set(this.path, this.view.state);
      this.path = path;
      this.view.setState(this.states.get(path) ?? this.newState(text));
    }
    const [before, after] = [this.view.state.doc.toString(), text.replaceAll("\r\n", "\n")];
    if (before === after) return;
    // Replacing only what differs keeps the scroll and the cursor.
    let [start, tail] = [0, 0];
    const shorter = Math.min(before.length, after.length);
    while (start < shorter && before[start] === after[start]) start++;
    while (start + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
    this.isReplacing = true;
    this.view.dispatch({ changes: { from: start, to: before.length - tail, insert: after.slice(start, after.length - tail) } });
    this.isReplacing = false;
  }

  /** Underlines the lines of those that are about this file. */
  mark(diagnostics: Diagnostic[]): void {
    const { doc } = this.view.state;
    const marks = diagnostics
      .filter(({ file }) => file === this.path)
      .map(({ line, message, help, isError }) => {
        const { from, to } = doc.line(Math.min(line ?? 1, doc.lines));
        return { from, to, severity: isError ? "error" : "warning", message: `${message}: ${help}` } as const;
      });
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  private newState(doc: string): EditorState {
    const listener = EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged && !this.isReplacing) this.onEdit(this.path, state.doc.toString());
    });
    return EditorState.create({ doc, extensions: [basicSetup, oneDark, StreamLanguage.define(toml), lintGutter(), listener] });
  }
}
