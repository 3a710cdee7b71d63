/**
 * The moving of data between VGPRs and bytes, once the addresses are known. LDS, buffer and flat instructions differ
 * in how they find the bytes, and share this.
 */
import { type Instruction, Operand } from "../../../isa/gcn/instruction.ts";
import { remembered } from "../../../support/remembered.ts";
import type { Target } from "../../../target/target.ts";
import { ROW, vgprPlace, type Wave } from "../wave.ts";
import { pairUpdate, wordUpdate } from "./atomics.ts";

/** Serves the active lanes numbered `from` up to `to`. The bytes of the k-th are at `offsets[k]` in `view`. */
export type Move = (wave: Wave, view: DataView, offsets: Int32Array, from: number, to: number) => void;

export interface Transfer {
  readonly kind: "load" | "store" | "atomic";
  /** For each lane. */
  readonly bytes: number;
  readonly move: Move;
}

/** The part of a register that a load of one or two bytes fills, or from which a store takes them. */
export type Part = "whole" | "low" | "high";

export function partOf(name: string): Part {
  return name.endsWith("_d16_hi") ? "high" : name.endsWith("_d16") ? "low" : "whole";
}

export function load(dst: number, bytes: number, signed: boolean, part: Part, target: Target): Transfer {
  const place = vgprPlace(dst);
  if (bytes >= 4) {
    const move: Move = ({ words, lanes }, view, offsets, from, to) => {
      for (let at = 0, row = place; at < bytes; at += 4, row += ROW) {
        for (let k = from; k < to; k++) words[(row + lanes[k]) | 0] = view.getInt32((offsets[k] + at) | 0, true);
      }
    };
    return { kind: "load", bytes, move };
  }
  const unused = signed ? 32 - 8 * bytes : 0;
  const shift = part === "high" ? 16 : 0;
  const written = part === "whole" ? -1 : 0xffff << shift;
  // With error correction a register is always written whole.
  const kept = target.sramEcc === "on" || target.sramEcc === "any" ? 0 : ~written;
  const move: Move = ({ words, lanes }, view, offsets, from, to) => {
    for (let k = from; k < to; k++) {
      const raw = bytes === 1 ? view.getUint8(offsets[k]) : view.getUint16(offsets[k], true);
      const at = place + lanes[k];
      words[at] = (words[at] & kept) | ((((raw << unused) >> unused) << shift) & written);
    }
  };
  return { kind: "load", bytes, move };
}

export function store(data: number, bytes: number, part: Part): Transfer {
  const place = vgprPlace(data);
  const shift = part === "high" ? 16 : 0;
  const moveWords: Move = ({ words, lanes }, view, offsets, from, to) => {
    // Lane by lane, so that where lanes overlap one of them wins whole.
    for (let k = from; k < to; k++) {
      for (let at = 0, word = place + lanes[k]; at < bytes; at += 4, word += ROW) {
        view.setInt32(offsets[k] + at, words[word], true);
      }
    }
  };
  const moveWord: Move = ({ words, lanes }, view, offsets, from, to) => {
    for (let k = from; k < to; k++) view.setInt32(offsets[k], words[(place + lanes[k]) | 0], true);
  };
  const moveNarrow: Move = ({ words, lanes }, view, offsets, from, to) => {
    for (let k = from; k < to; k++) {
      const value = words[place + lanes[k]] >> shift;
      if (bytes === 1) view.setInt8(offsets[k], value);
      else view.setInt16(offsets[k], value, true);
    }
  };
  return { kind: "store", bytes, move: bytes > 4 ? moveWords : bytes === 4 ? moveWord : moveNarrow };
}

/** Lanes take their turns in order. `dst` and `second` may be `Operand.None`. */
export function atomic(name: string, bytes: number, dst: number, data: number, second: number): Transfer | undefined {
  const returns = dst !== Operand.None;
  const result = vgprPlace(dst);
  const first = vgprPlace(data);
  const other = second === Operand.None ? first : vgprPlace(second);
  if (bytes === 4) {
    const update = wordUpdate(name);
    if (update === undefined) return undefined;
    const move: Move = (wave, view, offsets, from, to) => {
      const { words, lanes } = wave;
      for (let k = from; k < to; k++) {
        const old = view.getInt32(offsets[k], true);
        view.setInt32(offsets[k], update(old, words[first + lanes[k]], words[other + lanes[k]], wave), true);
        if (returns) words[result + lanes[k]] = old;
      }
    };
    return { kind: "atomic", bytes, move };
  }
  const update = pairUpdate(name);
  if (update === undefined) return undefined;
  const move: Move = (wave, view, offsets, from, to) => {
    const { words, lanes } = wave;
    const pairAt = (at: number): bigint => (BigInt(words[at + ROW] >>> 0) << 32n) | BigInt(words[at] >>> 0);
    for (let k = from; k < to; k++) {
      const old = view.getBigUint64(offsets[k], true);
      view.setBigUint64(offsets[k], update(old, pairAt(first + lanes[k]), pairAt(other + lanes[k]), wave), true);
      if (!returns) continue;
      words[result + lanes[k]] = Number(old & 0xffffffffn);
      words[result + ROW + lanes[k]] = Number(old >> 32n);
    }
  };
  return { kind: "atomic", bytes, move };
}

/** What the name of a memory instruction says that it moves. */
interface Meaning {
  /** `load`, `store`, or an atomic's operation. */
  readonly operation: string;
  readonly bytes: number;
  readonly signed: boolean;
  readonly part: Part;
}

const meanings = new Map<string, Meaning | null>();

function meaningOf(name: string): Meaning | null {
  const [, operation, pair] = /_atomic_(\w+?)(?:_u32)?(_x2)?$/.exec(name.replace("_add_f32", "_fadd")) ?? [];
  if (operation !== undefined) return { operation, bytes: pair === undefined ? 4 : 8, signed: false, part: "whole" };
  const [, direction, sign, unit, count] =
    /_(load|store)_([us]?)(byte|short|dword)(?:x(\d))?/.exec(name.replace("addtid_b32", "dword")) ?? [];
  if (direction === undefined) return null;
  const bytes = unit === "byte" ? 1 : unit === "short" ? 2 : 4 * Number(count ?? 1);
  return { operation: direction, bytes, signed: sign === "s", part: partOf(name) };
}

/** For the memory instructions other than DS and those with a format. */
export function namedTransfer(
  { opcode }: Instruction,
  dst: number,
  data: number,
  target: Target,
): Transfer | undefined {
  const meaning = remembered(meanings, opcode.name, meaningOf);
  if (meaning === null) return undefined;
  const { operation, bytes, signed, part } = meaning;
  if (operation === "load") return load(dst, bytes, signed, part, target);
  if (operation === "store") return store(data, bytes, part);
  return atomic(operation, bytes, dst, data, operation.endsWith("cmpswap") ? data + bytes / 4 : Operand.None);
}
