/** Colour, and a line of progress. Both appear only on a terminal. */
import { isTerminal, print, Stream } from "./files.ts";

export const enum Style {
  Strong = "1",
  Faint = "2",
  Error = "1;31",
  Warning = "1;35",
}

export type Paint = (style: Style, text: string) => string;

function isCapable(stream: Stream): boolean {
  return process.env.TERM !== "dumb" && isTerminal(stream);
}

export function paintFor(stream: Stream): Paint {
  const colour = !process.env.NO_COLOR && isCapable(stream);
  return (style, text) => (colour ? `\x1b[${style}m${text}\x1b[0m` : text);
}

const QUIET_MILLISECONDS = 500;
const REDRAW_MILLISECONDS = 100;
const ERASE_LINE = "\r\x1b[K";

/** One line of standard error, rewritten in place. Work that is over quickly shows none. */
export class Progress {
  readonly isWatched = isCapable(Stream.Error);
  private due = this.isWatched ? Date.now() + QUIET_MILLISECONDS : Infinity;
  private shown = false;

  show(text: string): void {
    if (Date.now() < this.due) return;
    this.due = Date.now() + REDRAW_MILLISECONDS;
    this.shown = true;
    print(Stream.Error, ERASE_LINE + text.slice(0, (process.stderr.columns || 80) - 1));
  }

  /** Call it before printing anything else. */
  clear(): void {
    if (this.shown) print(Stream.Error, ERASE_LINE);
    this.shown = false;
  }
}
