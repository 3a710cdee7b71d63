/** CodeMirror, with one colouring for IR, assembly and JSON, errors marked in place, and lines that can be lit. */
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Diagnostic } from "../../src/api/index.ts";

/** The first that matches gives the colour. */
const TOKENS: readonly (readonly [RegExp, string | null])[] = [
  [/^(;|\/\/).*/, "comment"],
  [/^"[^"]*"?/, "string"],
  [
    /^([%@!][\w.$-]+|[sv](\d+\b|\[\d+:\d+\])|(vcc|exec)(_lo|_hi)?\b|m0\b|T\d+(\.[XYZW01_]+)?|P[VS]\b(\.[XYZW])?)/,
    "variableName",
  ],
  [/^-?(0x[\da-fA-F]+|\d+(\.\d*)?(e[+-]?\d+)?)/, "number"],
  [/^(i\d+|half|bfloat|float|double|ptr|void|label|addrspace)\b/, "typeName"],
];

/** An operation is the first word of its line, or the first after `=`. */
function nextToken(stream: StringStream): string | null {
  if (stream.eatSpace()) return null;
  const before = stream.string.slice(0, stream.pos);
  if (before === "" && stream.match(/^[\w.$]+:/)) return "labelName";
  for (const [pattern, style] of TOKENS) if (stream.match(pattern)) return style;
  if (stream.match(/^[\w.$]+/)) return /(^|= |:: )\s*$/.test(before) ? "keyword" : null;
  stream.next();
  return null;
}

const light = StateEffect.define<DecorationSet>();
const litLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (lit, { effects, changes }) => effects.find((effect) => effect.is(light))?.value ?? lit.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export interface EditorOptions {
  readonly label: string;
  /** Without this the text cannot be edited. */
  readonly onChange?: (text: string) => void;
  /** The line, from 1, that the pointer or the cursor has come to. */
  readonly onPoint?: (line: number) => void;
}

export class Editor {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, { label, onChange, onPoint }: EditorOptions) {
    const editing: Extension = [history(), lineNumbers(), lintGutter()];
    const extensions = [
      onChange === undefined ? EditorState.readOnly.of(true) : editing,
      // The page takes Mod-Enter, to run.
      keymap.of([{ key: "Mod-Enter", run: () => true }, ...defaultKeymap, ...historyKeymap]),
      StreamLanguage.define({ token: nextToken }),
      syntaxHighlighting(classHighlighter),
      litLines,
      EditorView.lineWrapping,
      EditorState.tabSize.of(2),
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of(({ docChanged, selectionSet, state, transactions }) => {
        if (!transactions.some((each) => !each.isUserEvent("load"))) return;
        if (docChanged) onChange?.(state.doc.toString());
        if (selectionSet) onPoint?.(state.doc.lineAt(state.selection.main.head).number);
      }),
      EditorView.domEventHandlers({
        mousemove: (event, view) => onPoint?.(view.state.doc.lineAt(view.posAtCoords(event, false)).number),
      }),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  /** Only the part that differs is replaced, so that the view stays where it is. */
  setText(text: string): void {
    const old = this.view.state.doc.toString();
    const shorter = Math.min(old.length, text.length);
    let [from, kept] = [0, 0];
    while (from < shorter && old[from] === text[from]) from++;
    while (kept < shorter - from && old[old.length - 1 - kept] === text[text.length - 1 - kept]) kept++;
    const changes = { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
    this.view.dispatch({ changes, effects: light.of(Decoration.none), userEvent: "load" });
  }

  rewind(): void {
    this.view.scrollDOM.scrollTo(0, 0);
  }

  /** `lines` count from 1, and rise. */
  light(lines: readonly number[], reveal: boolean): void {
    const { doc } = this.view.state;
    const starts = lines.filter((line) => line >= 1 && line <= doc.lines).map((line) => doc.line(line).from);
    const lit = Decoration.set(starts.map((at) => Decoration.line({ class: "lit" }).range(at)));
    this.view.dispatch({ effects: light.of(lit) });
    if (reveal && starts.length > 0) this.reveal(starts[0]);
  }

  /** Scrolls the editor alone, never the page. */
  private reveal(at: number): void {
    const { scrollDOM } = this.view;
    const { top, bottom } = this.view.lineBlockAt(at);
    if (top < scrollDOM.scrollTop || bottom > scrollDOM.scrollTop + scrollDOM.clientHeight) {
      scrollDOM.scrollTop = top - scrollDOM.clientHeight / 3;
    }
  }

  /** Marks those that are about `file`. */
  mark(diagnostics: readonly Diagnostic[], file: string): void {
    const { state } = this.view;
    const marks = diagnostics.flatMap(({ severity, message, location }) => {
      if (location?.file !== file || location.line > state.doc.lines) return [];
      const line = state.doc.line(location.line);
      const from = Math.min(line.from + location.column - 1, line.to);
      const word = /^[%@]?[\w.]+|^./.exec(line.text.slice(from - line.from))?.[0] ?? "";
      return [{ from, to: from + word.length, severity, message }];
    });
    this.view.dispatch(setDiagnostics(state, marks));
  }
}
