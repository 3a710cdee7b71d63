/** Takes bitcode apart into blocks and records, changes some, and writes it again with no abbreviations. */
import { Bitstream, Entry } from "../../src/llvm/bitcode/bitstream.ts";
import { BlockId } from "../../src/llvm/bitcode/codes.ts";
import { packWords } from "../../src/object/bytes.ts";
import type { Random } from "../../src/support/random.ts";
import { changeCount, nearNumber } from "./numbers.ts";

interface BitcodeRecord {
  readonly code: number;
  /** Those beyond 31 bits are bigints. */
  readonly operands: readonly (number | bigint)[];
  readonly blob: Uint8Array | null;
}

export interface BitcodeBlock {
  readonly id: number;
  readonly items: readonly (BitcodeBlock | BitcodeRecord)[];
}

const MAGIC = 0xdec04342;
const ID_BITS = 4;
/** The same long lists of names in every file. They, and the blocks that nothing reads, are left out for speed. */
const LEFT_OUT = [13, 21, BlockId.MetadataKinds, 25];

export function parseBitcode(bytes: Uint8Array): BitcodeBlock {
  const stream = new Bitstream(bytes, "seed");
  const readBlock = (id: number): BitcodeBlock => {
    const items: (BitcodeBlock | BitcodeRecord)[] = [];
    while (id >= 0 || stream.bitsLeft > 64) {
      const { record } = stream;
      record.blob = new Uint8Array(0);
      const entry = stream.next();
      if (entry === Entry.End) break;
      if (entry === Entry.Record) {
        const operands = Array.from({ length: record.length }, (_, i) => narrow(record.big(i)));
        items.push({ code: record.code, operands, blob: record.blob.length > 0 ? record.blob : null });
      } else if (LEFT_OUT.includes(stream.blockId)) stream.skip();
      else {
        stream.enter();
        items.push(readBlock(stream.blockId));
      }
    }
    return { id, items };
  };
  stream.fixed(32);
  return readBlock(-1);
}

function narrow(value: bigint): number | bigint {
  return value >> 31n === 0n ? Number(value) : value;
}

export function mutateBitcode(random: Random, seed: BitcodeBlock): Uint8Array {
  let file = seed;
  for (let left = changeCount(random); left > 0; left--) file = change(random, file);
  const writer = new BitWriter();
  writer.fixed(MAGIC & 0xffff, 16);
  writer.fixed(MAGIC >>> 16, 16);
  for (const item of file.items) writer.item(item, 2);
  return packWords(writer.words);
}

/** A copy with one change, at any depth. */
function change(random: Random, { id, items }: BitcodeBlock): BitcodeBlock {
  if (items.length === 0) return { id, items };
  const at = random.below(items.length);
  const item = items[at];
  // Most of what can go wrong is in the functions, which are a few of their module's many items.
  const inner = items.findLastIndex(
    (each) => "id" in each && (each.id === BlockId.Module || each.id === BlockId.Function),
  );
  if (inner >= 0 && random.chance(id < 0 ? 0.97 : 0.45))
    return { id, items: items.with(inner, change(random, items[inner] as BitcodeBlock)) };
  const kind = random.below(25);
  if (kind === 0) return { id, items: items.toSpliced(at, 1) };
  if (kind === 1) return { id, items: items.toSpliced(at, random.below(2), random.pick(items)) };
  return { id, items: items.with(at, "id" in item ? change(random, item) : changeRecord(random, item)) };
}

function changeRecord(random: Random, record: BitcodeRecord): BitcodeRecord {
  const { code, operands, blob } = record;
  const at = random.below(operands.length);
  const value = narrow(BigInt.asUintN(64, nearNumber(random, BigInt(operands[at] ?? 0))));
  const kind = random.below(12);
  if (kind === 0) return { ...record, code: random.chance(0.5) ? random.below(66) : code + 1 };
  if (kind === 1) return { ...record, operands: operands.slice(0, at) };
  if (kind === 2) return { ...record, operands: operands.toSpliced(at, 0, value) };
  if (blob !== null && kind < 9) return { ...record, blob: blob.with(random.below(blob.length), random.below(128)) };
  return { ...record, operands: operands.toSpliced(at, 1, value) };
}

class BitWriter {
  readonly words: number[] = [];
  private used = 32;

  /** At most 16 bits. */
  fixed(value: number, width: number): void {
    const room = 32 - this.used;
    if (room > 0) this.words[this.words.length - 1] |= value << this.used;
    if (width > room) this.words.push(value >>> room);
    this.used += width > room ? width - 32 : width;
  }

  private variable(value: number | bigint, width: number): void {
    const more = 1 << (width - 1);
    let rest = value;
    for (; typeof rest === "bigint"; rest = narrow(rest >> BigInt(width - 1)))
      this.fixed(Number(rest % BigInt(more)) | more, width);
    for (; rest >= more; rest >>= width - 1) this.fixed((rest & (more - 1)) | more, width);
    this.fixed(rest, width);
  }

  item(item: BitcodeBlock | BitcodeRecord, idBits: number, abbreviation = 4): void {
    if ("id" in item) return this.block(item, idBits);
    if (item.blob !== null) return this.withBlob(item, item.blob, abbreviation);
    this.fixed(3, idBits);
    this.variable(item.code, 6);
    this.variable(item.operands.length, 6);
    for (const operand of item.operands) this.variable(operand, 6);
  }

  private block({ id, items }: BitcodeBlock, idBits: number): void {
    this.fixed(1, idBits);
    this.variable(id, 8);
    this.variable(ID_BITS, 4);
    this.used = 32;
    const start = this.words.push(0);
    let abbreviation = 4;
    for (const item of items) this.item(item, ID_BITS, "blob" in item && item.blob !== null ? abbreviation++ : 0);
    this.fixed(0, ID_BITS);
    this.used = 32;
    this.words[start - 1] = this.words.length - start;
  }

  /** Only an abbreviation can have a blob, so one is defined for each: literals, then the blob. */
  private withBlob({ code, operands }: BitcodeRecord, blob: Uint8Array, abbreviation: number): void {
    this.fixed(2, ID_BITS);
    this.variable(operands.length + 2, 5);
    for (const literal of [code, ...operands]) {
      this.fixed(1, 1);
      this.variable(literal, 8);
    }
    this.fixed(5 << 1, 4);
    this.fixed(abbreviation, ID_BITS);
    this.variable(blob.length, 6);
    this.used = 32;
    for (const byte of blob) this.fixed(byte, 8);
    this.used = 32;
  }
}
