/** The stream of statements: files and the expansions of macros, on a stack, a line at a time and without comments. */
import type { SourceText } from "../support/diagnostics.ts";
import { StatementError } from "../support/scanner.ts";

export interface Line {
  /** Comments are blanked, so in a file's own line an offset in it is one in the file, less `offset`. */
  readonly text: string;
  readonly source: SourceText;
  readonly offset: number;
  /** The statement that expanded to this one. */
  readonly caller: Line | null;
}

export interface LineSource {
  readonly isMacro: boolean;
  /** `raw` keeps comments. */
  next(raw: boolean): Line | null;
}

export class FileLines implements LineSource {
  readonly isMacro = false;
  private at = 0;
  /** Where the block comment that is still open began. */
  openComment: Line | null = null;

  constructor(private readonly source: SourceText) {}

  next(raw: boolean): Line | null {
    const { source, at: offset } = this;
    if (offset >= source.text.length) return null;
    const newline = source.text.indexOf("\n", offset);
    const end = newline < 0 ? source.text.length : newline;
    this.at = end + 1;
    const line = { text: source.text.slice(offset, end), source, offset, caller: null };
    if (!raw && (this.openComment !== null || /[;#/]/.test(line.text))) line.text = this.withoutComments(line);
    return line;
  }

  private withoutComments(line: Line): string {
    const { text } = line;
    if (this.openComment === null && /^\s*#/.test(text)) return "";
    const token = /"[^"\\]*(?:\\.[^"\\]*)*"|'(?:[^'\\]|\\.)'|;|\/\/|\/\*/g;
    let kept = "";
    for (;;) {
      if (this.openComment !== null) {
        const close = text.indexOf("*/", kept.length);
        if (close < 0) return kept;
        kept = kept.padEnd(close + 2);
        this.openComment = null;
      }
      token.lastIndex = kept.length;
      const match = token.exec(text);
      if (match === null) return kept + text.slice(kept.length);
      kept += text.slice(kept.length, match.index);
      if (match[0] === ";" || match[0] === "//") return kept;
      if (match[0] === "/*") this.openComment = line;
      kept += match[0] === "/*" ? "  " : match[0];
    }
  }
}

/** A body, `times` over. `rewrite` puts in the arguments. */
export class Expansion implements LineSource {
  private position = 0;

  constructor(
    readonly isMacro: boolean,
    private readonly body: readonly Line[],
    private readonly times: number,
    private readonly caller: Line,
    private readonly rewrite: (text: string, round: number) => string,
  ) {}

  next(): Line | null {
    if (this.position >= this.times * this.body.length) return null;
    const { text, source, offset } = this.body[this.position % this.body.length];
    const round = Math.floor(this.position++ / this.body.length);
    return { text: text.includes("\\") ? this.rewrite(text, round) : text, source, offset, caller: this.caller };
  }
}

const MAX_NESTING = 100;
/** Of the characters that expansions and inclusions may give, so that a runaway one ends within seconds. */
const MAX_EXPANDED = 2 ** 26;
const LINE_COST = 16;

/** The input has run away, and reading on would be no use. */
export class RunawayError extends StatementError {}

export class LineStack {
  private readonly sources: LineSource[] = [];
  private expanded = 0;

  get depth(): number {
    return this.sources.length;
  }

  push(source: LineSource): void {
    if (this.depth > MAX_NESTING) throw new RunawayError(`macros or files are nested more than ${MAX_NESTING} deep`, 0);
    this.sources.push(source);
  }

  /** Null at the end of the input. */
  next(): Line | null {
    for (; this.depth > 0; this.sources.pop()) {
      const line = this.nextWithin();
      if (line !== null) return line;
    }
    return null;
  }

  /** Null at the end of the innermost file or expansion. */
  nextWithin(raw = false): Line | null {
    const line = this.sources[this.depth - 1].next(raw);
    if (line !== null && this.depth > 1) this.charge(LINE_COST + line.text.length);
    return line;
  }

  charge(characters: number): void {
    this.expanded += characters;
    this.requireRoom(0);
  }

  /** Refuses at once a body that could not be given so many times. */
  pushRepeated(source: LineSource, body: readonly Line[], times: number): void {
    this.requireRoom(times * body.reduce((sum, { text }) => sum + LINE_COST + text.length, 0));
    this.push(source);
  }

  private requireRoom(characters: number): void {
    if (this.expanded + characters <= MAX_EXPANDED) return;
    throw new RunawayError(
      `macros and repetitions expand to too much text: the limit is ${MAX_EXPANDED} characters`,
      0,
    );
  }

  /** False when no macro is being expanded. */
  leaveMacro(): boolean {
    const innermost = this.sources.findLastIndex((source) => source.isMacro);
    if (innermost >= 0) this.sources.length = innermost;
    return innermost >= 0;
  }

  clear(): void {
    this.sources.length = 0;
  }
}
