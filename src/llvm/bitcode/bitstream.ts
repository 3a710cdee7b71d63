/**
 * LLVM's bitstream container: nested blocks of records, each a code and a list of 64-bit numbers, packed as the
 * abbreviations in force say. A block gives its length, so it can be passed over now and read later.
 */
import { inputError, type SkerryError } from "../../support/diagnostics.ts";
import { compact } from "../../support/numbers.ts";

const enum Builtin {
  EndBlock,
  EnterBlock,
  DefineAbbreviation,
  Unabbreviated,
  FirstAbbreviation,
}

const enum Encoding {
  Literal,
  Fixed,
  Variable,
  Array,
  Char6,
  Blob,
}

interface Field {
  readonly encoding: Encoding;
  /** A literal's value, or a width in bits. */
  readonly value: number;
}

type Abbreviation = readonly Field[];

export const enum Entry {
  End,
  /** Its id is in `Bitstream.blockId`. It must be entered or skipped next. */
  Block,
  Record,
}

const BLOCK_INFO = 0;
const SET_BLOCK_ID = 1;
const CHAR6 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
const NO_BYTES = new Uint8Array(0);

export class BitRecord {
  code = 0;
  length = 0;
  /** The operands' lower words, signed. Entries from `length` on are stale. */
  low: number[] = [];
  /** Their upper words; null when all are zero. */
  high: number[] | null = null;
  blob: Uint8Array = NO_BYTES;

  /** An operand's lower word, or 0 when there is none. */
  get(index: number): number {
    return index < this.length ? this.low[index] : 0;
  }

  upper(index: number): number {
    return this.high?.[index] ?? 0;
  }

  /** A whole operand, exact below 2^53. */
  wide(index: number): number {
    return compact((this.upper(index) >>> 0) * 2 ** 32 + (this.get(index) >>> 0));
  }

  big(index: number): bigint {
    return (BigInt(this.upper(index) >>> 0) << 32n) | BigInt(this.get(index) >>> 0);
  }

  /** Operands that are the bytes of a string. */
  text(start = 0, end: number = this.length): string {
    return decodeName(Uint8Array.from(this.low.slice(start, Math.min(end, this.length))));
  }

  copy(): BitRecord {
    const copy = new BitRecord();
    copy.code = this.code;
    copy.length = this.length;
    copy.low = this.low.slice(0, this.length);
    copy.high = this.high;
    copy.blob = this.blob;
    return copy;
  }
}

let decoder: InstanceType<typeof TextDecoder> | undefined;

export function decodeName(bytes: Uint8Array): string {
  return (decoder ??= new TextDecoder()).decode(bytes);
}

export class Bitstream {
  /** In bits. */
  position = 0;
  /** Overwritten by each record. */
  readonly record = new BitRecord();
  blockId = 0;
  /** The upper word of the last `variable` number. */
  private upper = 0;
  private idWidth = 2;
  private abbreviations: Abbreviation[] = [];
  private readonly enclosing: { readonly idWidth: number; readonly abbreviations: Abbreviation[] }[] = [];
  /** By block id, the abbreviations that every such block starts with. */
  private readonly inherited = new Map<number, Abbreviation[]>();
  private readonly end: number;

  constructor(
    private readonly bytes: Uint8Array,
    readonly file: string,
  ) {
    this.end = bytes.length * 8;
  }

  malformed(fault: string): SkerryError {
    return inputError(`${this.file}: malformed bitcode: ${fault}`);
  }

  get bitsLeft(): number {
    return this.end - this.position;
  }

  /** The next block, record or end of the present block. Abbreviations are taken in on the way. */
  next(): Entry {
    for (;;) {
      const id = this.fixed(this.idWidth);
      if (id === Builtin.EndBlock) return this.leave();
      if (id === Builtin.EnterBlock) {
        this.blockId = this.variable(8);
        if (this.blockId !== BLOCK_INFO) return Entry.Block;
        this.readBlockInfo();
      } else if (id === Builtin.DefineAbbreviation) {
        this.abbreviations.push(this.abbreviation());
      } else {
        this.readRecord(id);
        return Entry.Record;
      }
    }
  }

  /** The next record of the present block, passing over the blocks within it; null at its end. */
  nextRecord(): BitRecord | null {
    for (;;) {
      const entry = this.next();
      if (entry !== Entry.Block) return entry === Entry.Record ? this.record : null;
      this.skip();
    }
  }

  /** Enters the block that `next` has found, or that was found at `position`. */
  enter(id: number = this.blockId): void {
    this.enclosing.push({ idWidth: this.idWidth, abbreviations: this.abbreviations });
    this.idWidth = this.variable(4);
    if (this.idWidth < 2 || this.idWidth > 24) throw this.malformed("a block has an impossible code width");
    this.abbreviations = this.inherited.get(id)?.slice() ?? [];
    this.blockLength();
  }

  skip(): void {
    this.variable(4);
    const bits = this.blockLength();
    this.position += bits;
  }

  fixed(width: number): number {
    if (width > 24) return this.fixed(16) | (this.fixed(width - 16) << 16);
    const { bytes, position } = this;
    const at = position >> 3;
    this.position = position + width;
    let word: number;
    if (at + 4 <= bytes.length) {
      word = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    } else {
      if (this.position > this.end) throw this.cutShort();
      word = bytes.subarray(at).reduceRight((sum, byte) => (sum << 8) | byte, 0);
    }
    return (word >> (position & 7)) & ((1 << width) - 1);
  }

  /** A number in chunks of `width` bits, the top bit of each saying that another follows. */
  variable(width: number): number {
    const more = 1 << (width - 1);
    let chunk = this.fixed(width);
    let low = chunk & (more - 1);
    this.upper = 0;
    for (let shift = width - 1; (chunk & more) !== 0; shift += width - 1) {
      if (shift >= 64) throw this.malformed("a number has more than 64 bits");
      chunk = this.fixed(width);
      const part = chunk & (more - 1);
      if (shift < 32) low |= part << shift;
      this.upper |= shift < 32 ? part >>> (32 - shift) : part << (shift - 32);
    }
    return low;
  }

  private cutShort(): SkerryError {
    return inputError(`${this.file}: the bitcode is cut short`);
  }

  private alignToWord(): void {
    this.position = (this.position + 31) & ~31;
  }

  private blockLength(): number {
    this.alignToWord();
    const words = this.fixed(32);
    if (words < 0 || words * 32 > this.end - this.position) throw this.cutShort();
    return words << 5;
  }

  private leave(): Entry {
    const outer = this.enclosing.pop();
    if (outer === undefined) throw this.malformed("a block ends that never began");
    this.idWidth = outer.idWidth;
    this.abbreviations = outer.abbreviations;
    this.alignToWord();
    return Entry.End;
  }

  private readBlockInfo(): void {
    this.enter();
    let described: Abbreviation[] = [];
    for (let id = this.fixed(this.idWidth); id !== Builtin.EndBlock; id = this.fixed(this.idWidth)) {
      if (id === Builtin.DefineAbbreviation) {
        described.push(this.abbreviation());
        continue;
      }
      this.readRecord(id);
      if (this.record.code === SET_BLOCK_ID) this.inherited.set(this.record.get(0), (described = []));
    }
    this.leave();
  }

  /** A count of things that each take at least a bit. */
  private count(width: number): number {
    const count = this.variable(width);
    if (count < 0 || this.upper !== 0 || count > this.end - this.position) throw this.cutShort();
    return count;
  }

  private abbreviation(): Abbreviation {
    const fields: Field[] = [];
    for (let left = this.count(5); left > 0; left--) {
      const encoding: Encoding = this.fixed(1) === 1 ? Encoding.Literal : this.fixed(3) || -1;
      const sized = encoding === Encoding.Fixed || encoding === Encoding.Variable;
      const value = encoding === Encoding.Literal ? this.variable(8) : sized ? this.variable(5) : 0;
      const misplaced = encoding === Encoding.Array && left === 1;
      if (
        encoding >>> 0 > Encoding.Blob ||
        misplaced ||
        (sized && value >>> 0 > 32) ||
        (encoding === Encoding.Variable && value === 1)
      ) {
        throw this.malformed("an abbreviation makes no sense");
      }
      fields.push({ encoding: sized && value === 0 ? Encoding.Literal : encoding, value });
    }
    return fields;
  }

  private scalar({ encoding, value }: Field): number {
    if (encoding === Encoding.Variable) return this.variable(value);
    this.upper = 0;
    if (encoding === Encoding.Fixed) return this.fixed(value);
    if (encoding === Encoding.Literal) return value;
    if (encoding === Encoding.Char6) return CHAR6.charCodeAt(this.fixed(6));
    throw this.malformed("an abbreviation makes no sense");
  }

  private add(low: number): void {
    const record = this.record;
    if (this.upper !== 0) (record.high ??= [])[record.length] = this.upper;
    record.low[record.length++] = low;
  }

  private readRecord(id: number): void {
    const record = this.record;
    record.length = 0;
    record.high = null;
    if (id === Builtin.Unabbreviated) {
      record.code = this.variable(6);
      for (let left = this.count(6); left > 0; left--) this.add(this.variable(6));
      return;
    }
    const fields = this.abbreviations[id - Builtin.FirstAbbreviation] as Abbreviation | undefined;
    if (fields === undefined || fields.length === 0) throw this.malformed("a record names no abbreviation");
    record.code = this.scalar(fields[0]);
    for (let i = 1; i < fields.length; i++) {
      if (fields[i].encoding === Encoding.Array) {
        const element = fields[++i];
        for (let left = this.count(6); left > 0; left--) this.add(this.scalar(element));
      } else if (fields[i].encoding === Encoding.Blob) {
        record.blob = this.blob();
      } else {
        this.add(this.scalar(fields[i]));
      }
    }
  }

  private blob(): Uint8Array {
    const length = this.count(6);
    this.alignToWord();
    const start = this.position >> 3;
    if (start + length > this.bytes.length) throw this.cutShort();
    this.position += 8 * length;
    this.alignToWord();
    return this.bytes.subarray(start, start + length);
  }
}
