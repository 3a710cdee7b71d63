/** Errors and warnings as data. Line and column are worked out only when something has gone wrong. */

export interface Location {
  readonly file: string;
  /** Counted from 1. */
  readonly line: number;
  /** Counted from 1. */
  readonly column: number;
  readonly lineText: string;
}

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly message: string;
  readonly location?: Location;
}

/** The offset of something that has no place in a text. */
export const NO_POSITION = -1;

export class SourceText {
  private lineStarts: number[] | null = null;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {}

  locate(offset: number): Location {
    const starts = (this.lineStarts ??= findLineStarts(this.text));
    let low = 0;
    for (let high = starts.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (starts[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    const lineText = this.text.slice(starts[low], starts[low + 1]).replace(/\r?\n$/, "");
    return { file: this.file, line: low + 1, column: offset - starts[low] + 1, lineText };
  }
}

function findLineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}

/** The input is wrong or unsupported. Any other exception is a fault in skerry. */
export class SkerryError extends Error {
  override readonly name = "SkerryError";

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map((diagnostic) => formatDiagnostic(diagnostic)).join("\n"));
  }
}

/** A broken invariant, with the pass that met it. */
export class InternalError extends Error {
  override readonly name = "InternalError";

  constructor(
    readonly pass: string,
    cause: unknown,
  ) {
    super(`${pass}: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  }
}

/** A message quotes names and tokens, which can be of any length. Its start and its end say what is wrong. */
const MESSAGE_WIDTH = 1000;

export function diagnosticAt(
  severity: Diagnostic["severity"],
  text: string,
  source: SourceText | null = null,
  offset: number = NO_POSITION,
): Diagnostic {
  const half = MESSAGE_WIDTH / 2;
  const message = text.length > MESSAGE_WIDTH ? `${text.slice(0, half)}…${text.slice(-half)}` : text;
  if (source === null || offset === NO_POSITION) return { severity, message };
  return { severity, message, location: source.locate(offset) };
}

export function inputError(
  message: string,
  source: SourceText | null = null,
  offset: number = NO_POSITION,
): SkerryError {
  return new SkerryError([diagnosticAt("error", message, source, offset)]);
}

const EXCERPT_WIDTH = 160;

/** `FILE:LINE:COL: error: CAUSE`, then the line and a caret. `origin` stands in front where there is no location. */
export function formatDiagnostic({ severity, message, location }: Diagnostic, origin = ""): string {
  if (location === undefined) return `${origin && `${origin}: `}${severity}: ${message}`;
  const start = location.column > EXCERPT_WIDTH ? location.column - EXCERPT_WIDTH / 2 : 0;
  // The line may be from a binary file, whose control characters would upset a terminal.
  const excerpt = location.lineText.slice(start, start + EXCERPT_WIDTH).replace(/[^\t -~\xa0-\uffff]/g, " ");
  const indent = excerpt.slice(0, location.column - 1 - start).replace(/[^\t]/g, " ");
  return `${location.file}:${location.line}:${location.column}: ${severity}: ${message}\n${excerpt}\n${indent}^`;
}
