/**
 * Private memory. A small frame lives down one channel of consecutive registers, indexed through the address register.
 * A larger one is in scratch memory, whose index counts 16-byte elements and cannot choose a channel. So it has a word
 * in each element; or, if there are too many for an index, four, and a store then rewrites its whole element.
 */
import { Flag, Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { Channel } from "../../../isa/terascale/source.ts";
import { CHANNELS, Kind, type MachineFunction } from "../machine.ts";
import { NO_OPERAND, type Operand, UNDEFINED } from "../operand.ts";
import { fetchesScratch, fetchScratch, importScratch, writeScratch } from "../scratch.ts";
import { isConstant, type Selector } from "./selector.ts";
import { chooseWord, extractBytes, isNonNegative, positionBytes, splitAddress } from "./words.ts";

/** What the `ARRAY_SIZE` field lets an index reach. */
const MAX_INDEXED_ELEMENTS = 4096;

function isPacked({ source }: MachineFunction): boolean {
  return source.frameBytes > 4 * MAX_INDEXED_ELEMENTS;
}

export function placeFrame(fn: MachineFunction): void {
  const words = Math.ceil(fn.source.frameBytes / 4);
  if (words <= fn.budget.frameWords) {
    // A kernel's ids leave the frame's channel free.
    fn.frameBase = fn.inputRegisters;
    fn.frameRegisters = words;
    return;
  }
  fn.scratchElements = isPacked(fn) ? Math.ceil(words / CHANNELS) : words;
  if (fn.scratchElements > MAX_INDEXED_ELEMENTS) {
    throw fn.source.error(
      `a frame of ${fn.source.frameBytes} bytes is beyond the limit of ${16 * MAX_INDEXED_ELEMENTS}`,
    );
  }
}

/** A register of the frame, or an element of scratch memory. */
interface Place {
  readonly index: Operand | null;
  readonly first: number;
}

export function selectPrivate(s: Selector, access: Value): void {
  const { fn } = s;
  const address = access.args[0];
  const isLoad = access.op === Op.Load;
  const packed = isPacked(fn);
  const place = placeOf(s, address, packed ? 4 : 2);
  if (place === null) return isLoad ? s.define(access, UNDEFINED) : undefined;

  const isWord = access.access.bytes === 4;
  const old = isLoad || packed || !isWord ? read(s, place, packed ? CHANNELS : 1) : [];
  let word = packed ? chooseWord(s, s.use(address), old) : old[0];
  if (isLoad) return s.define(access, isWord ? word : extractBytes(s, access, word));
  if (isWord) {
    word = s.use(access.args[1]);
  } else {
    const [value, mask] = positionBytes(s, access);
    word = fn.target.features.hasBitFields
      ? s.alu3(AluOp.BFI_INT, mask, value, word)
      : s.alu2(AluOp.OR_INT, s.alu2(AluOp.AND_INT, word, s.alu1(AluOp.NOT_INT, mask)), value);
  }
  if (!packed) return write(s, place, [word]);
  const which = s.withImmediate(AluOp.AND_INT, s.use(address), 12);
  write(
    s,
    place,
    old.map((kept, i) => s.alu3(AluOp.CNDE_INT, s.withImmediate(AluOp.XOR_INT, which, 4 * i), word, kept)),
  );
}

/** `shift` turns bytes into places. Null for an address that is certainly outside the frame. */
function placeOf(s: Selector, address: Value, shift: number): Place | null {
  const { base, offset } = splitAddress(address);
  const inRegisters = s.fn.frameRegisters > 0;
  const first = offset >> shift;
  const isInside = first >= 0 && first < (inRegisters ? s.fn.frameRegisters : s.fn.scratchElements);
  if (base === null || s.fn.source.frameBytes === 0) return isInside ? { index: null, first } : null;
  // The address register may be negative, but a scratch index may not.
  const splits = isInside && first << shift === offset && (inRegisters || isNonNegative(base));
  const bytes = splits ? base : address;
  const isScaled = bytes.op === Op.Shl && isConstant(bytes.args[1], shift) && keepsHighBits(bytes, shift);
  const index = isScaled ? s.use(bytes.args[0]) : s.withImmediate(AluOp.ASHR_INT, s.use(bytes), shift);
  return { index, first: splits ? first : 0 };
}

function keepsHighBits(shifted: Value, shift: number): boolean {
  return (shifted.flags & Flag.NoSignedWrap) !== 0 || shifted.args[0].signBits > shift;
}

function read(s: Selector, { index, first }: Place, count: number): Operand[] {
  const { fn } = s;
  if (fn.frameRegisters === 0 && !fetchesScratch(fn)) {
    const results = fn.resultsOf(s.add(importScratch(fn, first, index && s.carry(index, Channel.X))));
    return results.slice(0, count).map((result) => s.alu1(AluOp.MOV, result));
  }
  const results = s.newPack(count);
  if (fn.frameRegisters === 0) s.add(fetchScratch(fn, first, results, index && s.carry(index)));
  else
    s.add(fn.newNode(Kind.FrameRead, AluOp.MOV, results[0], index ?? NO_OPERAND, NO_OPERAND, NO_OPERAND)).detail =
      first;
  return results;
}

function write(s: Selector, { index, first }: Place, words: Operand[]): void {
  if (s.fn.frameRegisters > 0) s.effect(Kind.FrameWrite, AluOp.MOV, words[0], index ?? NO_OPERAND).detail = first;
  else s.add(writeScratch(s.fn, first, s.gather(words), index && s.carry(index, Channel.X)));
}
