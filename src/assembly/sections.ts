/** A section while it is being written. Every statement's size is known at once, so offsets never move. */
import { type Relocation, type Section, SectionFlag, SectionType } from "../object/object-file.ts";
import { MAX_FILE_BYTES, tooLarge } from "../support/limits.ts";
import { StatementError } from "../support/scanner.ts";
import { RunawayError } from "./lines.ts";

/** Of a section that holds only zeros, and takes no room in the file. */
const MAX_ZEROS = 2 ** 40;

/** What the sections of one object have used between them. */
export class Room {
  private used = 0;

  take(bytes: number): void {
    if (this.used + bytes > MAX_FILE_BYTES)
      throw new RunawayError(tooLarge("an object", this.used + bytes, MAX_FILE_BYTES, "bytes"), 0);
    this.used += bytes;
  }
}

export class SectionBuilder {
  size = 0;
  align = 1;
  entrySize = 0;
  readonly relocations: Relocation[] = [];
  private bytes = new Uint8Array(256);

  constructor(
    readonly index: number,
    readonly name: string,
    readonly type: SectionType,
    readonly flags: number,
    private readonly room: Room,
  ) {}

  get isCode(): boolean {
    return (this.flags & SectionFlag.Execute) !== 0;
  }

  /** Adds zeros, and gives their offset. */
  grow(count: number): number {
    const start = this.size;
    if (this.type !== SectionType.Nobits) this.room.take(count);
    else if (start + count > MAX_ZEROS)
      throw new StatementError(tooLarge(this.name, start + count, MAX_ZEROS, "bytes"), 0);
    this.size += count;
    if (this.size > this.bytes.length && this.type !== SectionType.Nobits) {
      const larger = new Uint8Array(Math.max(this.size, 2 * this.bytes.length));
      larger.set(this.bytes);
      this.bytes = larger;
    }
    return start;
  }

  /** The bytes up to the next multiple of a power of two. */
  gapTo(align: number): number {
    return -this.size & (align - 1);
  }

  putBytes(bytes: ArrayLike<number>): void {
    this.setBytes(this.grow(bytes.length), bytes);
  }

  putWords(words: ArrayLike<number>, count: number = words.length): void {
    const start = this.grow(4 * count);
    for (let i = 0; i < count; i++) this.setWord(start + 4 * i, words[i]);
  }

  /** `count` copies of a value of `width` bytes. */
  fill(count: number, width: number, value: bigint): void {
    const start = this.grow(count * width);
    if (BigInt.asUintN(8 * width, value) === 0n || count === 0) return;
    this.setInteger(start, width, value);
    for (let done = width; done < count * width; done *= 2) {
      this.bytes.copyWithin(start + done, start, start + Math.min(done, count * width - done));
    }
  }

  setBytes(offset: number, bytes: ArrayLike<number>): void {
    if (this.type !== SectionType.Nobits) this.bytes.set(bytes, offset);
    else for (let i = 0; i < bytes.length; i++) this.setByte(offset + i, bytes[i]);
  }

  setWord(offset: number, word: number): void {
    for (let i = 0; i < 4; i++) this.setByte(offset + i, (word >> (8 * i)) & 255);
  }

  setInteger(offset: number, width: number, value: bigint): void {
    for (let i = 0; i < width; i++) this.setByte(offset + i, Number((value >> BigInt(8 * i)) & 255n));
  }

  private setByte(offset: number, byte: number): void {
    if (this.type !== SectionType.Nobits) this.bytes[offset] = byte;
    else if (byte !== 0) throw new StatementError(`${this.name} can hold only zeros`, 0);
  }

  toSection(): Section {
    const { name, type, flags, align, size, entrySize, relocations } = this;
    const bytes = this.bytes.slice(0, type === SectionType.Nobits ? 0 : size);
    return { name, type, flags, align, address: 0, bytes, size, entrySize, relocations };
  }
}

export const FLAG_LETTERS: Readonly<Record<string, SectionFlag>> = {
  a: SectionFlag.Alloc,
  w: SectionFlag.Write,
  x: SectionFlag.Execute,
  M: SectionFlag.Merge,
  S: SectionFlag.Strings,
};

export const TYPE_NAMES: Readonly<Record<string, SectionType>> = {
  progbits: SectionType.Progbits,
  nobits: SectionType.Nobits,
  note: SectionType.Note,
  init_array: SectionType.InitArray,
  fini_array: SectionType.FiniArray,
};

/** The type and flags that a section's name implies. */
export function usualKind(name: string): [SectionType, number] {
  const writable = SectionFlag.Alloc | SectionFlag.Write;
  switch (/^\.(\w+)(\.|$)/.exec(name)?.[1]) {
    case "text":
      return [SectionType.Progbits, SectionFlag.Alloc | SectionFlag.Execute];
    case "rodata":
      return [SectionType.Progbits, SectionFlag.Alloc];
    case "data":
      return [SectionType.Progbits, writable];
    case "bss":
      return [SectionType.Nobits, writable];
    case "init_array":
      return [SectionType.InitArray, writable];
    case "fini_array":
      return [SectionType.FiniArray, writable];
    case "note":
      return [SectionType.Note, 0];
    default:
      return [SectionType.Progbits, 0];
  }
}
