/**
 * Metadata, and its MessagePack form. The writer is ours: PAL's registers need integer keys, which the package cannot
 * write, and every HSA kernel passes through it.
 */
import { encodeUtf8, highWord, viewOf } from "./bytes.ts";

export type Metadata = string | number | boolean | null | readonly Metadata[] | MetadataMap;
export interface MetadataMap {
  readonly [key: string]: Metadata | undefined;
}

const MAX_DEPTH = 64;
/** YAML's aliases let a few lines stand for any number. */
const MAX_NODES = 1 << 24;

export function isMetadataMap(value: unknown): value is MetadataMap {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** Why what a parser gave is not a map of metadata; null when it is one. */
export function metadataFault(root: unknown): string | null {
  let nodes = 0;
  const faultOf = (node: unknown, depth: number): string | null => {
    if (typeof node !== "object" || node === null) return null;
    if (!Array.isArray(node) && !isMetadataMap(node))
      return "only maps, lists, strings, numbers and flags are supported";
    if (depth > MAX_DEPTH) return `it is nested more than ${MAX_DEPTH} deep`;
    const members = Object.values(node);
    if ((nodes += members.length) > MAX_NODES) return `it has more than ${MAX_NODES} values`;
    return members.reduce<string | null>((fault, member) => fault ?? faultOf(member, depth + 1), null);
  };
  return isMetadataMap(root) ? faultOf(root, 1) : "expected a map";
}

/**
 * The number that a key stands for: a register's, with or without its name. `parent` is the key of its map, and the
 * functions of a program are listed by name, whatever that looks like.
 */
export function numericKey(key: string, parent: string): number | null {
  const first = key.charCodeAt(0);
  if (first < 48 || first > 57 || parent === ".shader_functions") return null;
  return /^(\d{1,15}|0x[\da-f]{1,12})( \(.*\))?$/i.test(key) ? parseInt(key) : null;
}

/** Keys are sorted, numbers first, and each value takes its shortest form, as LLVM has them. */
export function packMetadata(metadata: MetadataMap): Uint8Array {
  const packer = new Packer();
  packer.node(metadata, "");
  return packer.bytes.subarray(0, packer.at);
}

/** The first bytes of values. Where a kind has several widths, the tags of the wider ones follow. */
const enum Tag {
  ShortMap = 0x80,
  ShortList = 0x90,
  ShortString = 0xa0,
  Null = 0xc0,
  False = 0xc2,
  True = 0xc3,
  Double = 0xcb,
  Unsigned8 = 0xcc,
  Signed8 = 0xd0,
  String8 = 0xd9,
  List16 = 0xdc,
  Map16 = 0xde,
}

/** A tag and eight bytes. */
const LONGEST_HEAD = 9;

class Packer {
  bytes = new Uint8Array(2048);
  at = 0;

  node(node: Metadata, key: string): void {
    if (typeof node === "string") return this.string(node);
    this.reserve(LONGEST_HEAD);
    if (typeof node === "number") this.number(node);
    else if (node === null || typeof node === "boolean")
      this.bytes[this.at++] = node === null ? Tag.Null : node ? Tag.True : Tag.False;
    else if (Array.isArray(node)) {
      this.count(Tag.ShortList, Tag.List16, node.length);
      for (let i = 0; i < node.length; i++) this.node(node[i], key);
    } else this.map(node as MetadataMap, key);
  }

  private map(map: MetadataMap, parent: string): void {
    const keys: string[] = [];
    // The compiler writes its keys in order, and they start with no digit.
    let isPlain = true;
    for (const key in map) {
      if (map[key] === undefined) continue;
      isPlain &&= (keys.length === 0 || keys[keys.length - 1] < key) && numericKey(key, parent) === null;
      keys.push(key);
    }
    const rank = (key: string): number => numericKey(key, parent) ?? Number.MAX_VALUE;
    if (!isPlain) keys.sort((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1));
    this.count(Tag.ShortMap, Tag.Map16, keys.length);
    for (let i = 0; i < keys.length; i++) {
      this.node(isPlain ? keys[i] : (numericKey(keys[i], parent) ?? keys[i]), parent);
      this.node(map[keys[i]] as Metadata, keys[i]);
    }
  }

  private string(text: string): void {
    const { length } = text;
    this.reserve(LONGEST_HEAD + 3 * length);
    if (length < 32) {
      const { bytes, at } = this;
      let all = 0;
      for (let i = 0; i < length; i++) all |= bytes[at + 1 + i] = text.charCodeAt(i);
      if (all < 0x80) {
        bytes[at] = Tag.ShortString | length;
        this.at += 1 + length;
        return;
      }
    }
    const encoded = encodeUtf8(text);
    if (encoded.length < 32) this.bytes[this.at++] = Tag.ShortString | encoded.length;
    else this.sized(Tag.String8, encoded.length, encoded.length);
    this.bytes.set(encoded, this.at);
    this.at += encoded.length;
  }

  private number(value: number): void {
    if (!Number.isSafeInteger(value)) {
      this.bytes[this.at] = Tag.Double;
      viewOf(this.bytes).setFloat64(this.at + 1, value);
      this.at += LONGEST_HEAD;
    } else if (value >= -32 && value < 128) this.bytes[this.at++] = value;
    else if (value > 0) this.sized(Tag.Unsigned8, value, value);
    else this.sized(Tag.Signed8, value, -2 * value - 1);
  }

  private count(short: Tag, long: Tag, count: number): void {
    if (count < 16) this.bytes[this.at++] = short | count;
    // These have no form of one byte.
    else this.sized(long - 1, count, Math.max(count, 0x100));
  }

  /** The tag and the big-endian bytes of `value`, in the first width that holds `span`. */
  private sized(narrowest: Tag, value: number, span: number): void {
    const step = span < 0x100 ? 0 : span < 0x10000 ? 1 : span < 0x100000000 ? 2 : 3;
    this.bytes[this.at++] = narrowest + step;
    for (let byte = (1 << step) - 1; byte >= 0; byte--)
      this.bytes[this.at++] = (byte < 4 ? value : highWord(value)) >> (8 * (byte & 3));
  }

  private reserve(count: number): void {
    if (this.at + count <= this.bytes.length) return;
    const larger = new Uint8Array(4 * (this.at + count));
    larger.set(this.bytes);
    this.bytes = larger;
  }
}
