/** A section's bytes and relocations, for the disassembler; and those bytes as data directives. */
import { viewOf } from "../object/bytes.ts";
import { relocationWidth, RelocationType } from "../object/object-file.ts";
import type { Reference, SectionView, Statement } from "./family.ts";
import { SPECIFIERS } from "./relocations.ts";

const WORDS_PER_LINE = 4;
const SHORTEST_ZERO_RUN = 16;

export function textStatement(offset: number, size: number, text: string): Statement {
  return { offset, size, print: () => `\t${text}\n` };
}

export function hexadecimal(value: number, digits: number): string {
  return `0x${(value >>> 0).toString(16).padStart(digits, "0")}`;
}

/**
 * The expression that gives a relocation; null if none does. With `relative`, it is for a field in which a bare symbol
 * is a distance.
 */
export function referenceText({ type, name, remainder }: Reference, relative: boolean): string | null {
  const addend = remainder === 0 ? "" : remainder < 0 ? String(remainder) : `+${remainder}`;
  const specifier = Object.keys(SPECIFIERS).find((each) => SPECIFIERS[each] === type);
  if (type === RelocationType.Abs64) return name + addend;
  if (specifier !== undefined) return `${name}@${specifier}${addend}`;
  if (type === RelocationType.Abs32) return relative ? `${name}@abs32@lo${addend}` : name + addend;
  if (type === RelocationType.Rel32) return relative ? name + addend : `${name}-.${addend}`;
  return null;
}

export class ListedSection implements SectionView {
  private readonly view: DataView;
  private readonly byOffset: Map<number, Reference>;

  constructor(
    readonly bytes: Uint8Array,
    references: readonly Reference[],
    private readonly wordsPerLine: number = WORDS_PER_LINE,
  ) {
    this.view = viewOf(bytes);
    this.byOffset = new Map(references.map((reference) => [reference.offset, reference]));
  }

  referenceAt(offset: number): Reference | undefined {
    return this.byOffset.get(offset);
  }

  referencesWithin(start: number, end: number): Reference[] {
    const found: Reference[] = [];
    for (let at = start; at < end && this.byOffset.size > 0; at++)
      if (this.byOffset.has(at)) found.push(this.byOffset.get(at)!);
    return found;
  }

  data(start: number, end: number): Statement[] {
    const statements: Statement[] = [];
    for (let at = start; at < end; at += statements[statements.length - 1].size) statements.push(this.datum(at, end));
    return statements;
  }

  private datum(at: number, end: number): Statement {
    const reference = this.referenceAt(at);
    const text = reference && referenceText(reference, false);
    const width = reference ? relocationWidth(reference.type) : 0;
    if (text && at + width <= end) return textStatement(at, width, `${width === 8 ? ".quad" : ".long"} ${text}`);

    const runEnd = (limit: number, holds: (offset: number) => boolean): number => {
      let offset = at;
      while (offset < limit && (offset === at || !this.byOffset.has(offset)) && holds(offset)) offset++;
      return offset;
    };
    const zeros = this.wordsPerLine > 1 ? runEnd(end, (offset) => this.bytes[offset] === 0) - at : 0;
    if (zeros >= SHORTEST_ZERO_RUN) return textStatement(at, zeros & ~3, `.zero ${zeros & ~3}`);
    const size = runEnd(Math.min(end, at + (at % 4 === 0 ? 4 * this.wordsPerLine : 4 - (at % 4))), () => true) - at;
    if (size < 4) {
      const bytes = Array.from(this.bytes.subarray(at, at + size), (byte) => hexadecimal(byte, 2));
      return textStatement(at, size, `.byte ${bytes.join(", ")}`);
    }
    const words = Array.from({ length: size >> 2 }, (_, i) => hexadecimal(this.view.getUint32(at + 4 * i, true), 8));
    return textStatement(at, size & ~3, `.long ${words.join(", ")}`);
  }
}
