/** Addresses as a base and a constant, and bytes within memories that hold only whole words. */
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { type Operand, ZERO } from "../operand.ts";
import type { Selector } from "./selector.ts";

/** It is the sum of the two. */
export interface SplitAddress {
  readonly base: Value | null;
  readonly offset: number;
}

/** The arguments start at address 0 of their buffer. */
function isArgumentPointer(value: Value): boolean {
  return value.op === Op.Intrinsic && value.intrinsic.name === "amdgcn.kernarg.segment.ptr";
}

function isKnown(value: Value): boolean {
  return value.op === Op.Const || value.op === Op.FrameAddress || isArgumentPointer(value);
}

export function splitAddress(address: Value): SplitAddress {
  let base = address;
  let offset = 0;
  while (base.op === Op.Add) {
    const known = isKnown(base.args[1]) ? 1 : 0;
    if (!isKnown(base.args[known])) break;
    offset = (offset + base.args[known].imm) | 0;
    base = base.args[1 - known];
  }
  return isKnown(base) ? { base: null, offset: (offset + base.imm) | 0 } : { base, offset };
}

export function isNonNegative(value: Value): boolean {
  return value.knownZero < 0;
}

/** How far up its word the addressed byte lies, in bits. Only the low five count. */
export function bitPosition(s: Selector, access: Value): Operand {
  if (access.access.align >= 4) return ZERO;
  const { base, offset } = splitAddress(access.args[0]);
  return base === null
    ? s.immediate(8 * (offset & 3))
    : s.shiftCount(s.withImmediate(AluOp.LSHL_INT, s.use(access.args[0]), 3));
}

/** What a load of one or two bytes gives, from the word that holds them. */
export function extractBytes(s: Selector, load: Value, word: Operand): Operand {
  const { bytes, signExtend } = load.access;
  const position = bitPosition(s, load);
  if (s.fn.target.features.hasBitFields) {
    return s.alu3(signExtend ? AluOp.BFE_INT : AluOp.BFE_UINT, word, position, s.immediate(8 * bytes));
  }
  const atTop = s.withImmediate(AluOp.LSHL_INT, s.alu2(AluOp.LSHR_INT, word, position), 32 - 8 * bytes);
  return s.withImmediate(signExtend ? AluOp.ASHR_INT : AluOp.LSHR_INT, atTop, 32 - 8 * bytes);
}

/** For a store of one or two bytes: its value and its mask, both in their place within the word. */
export function positionBytes(s: Selector, store: Value): [Operand, Operand] {
  const mask = (1 << (8 * store.access.bytes)) - 1;
  const value = store.args[1];
  const position = bitPosition(s, store);
  const shift = (operand: Operand): Operand =>
    position === ZERO ? operand : s.alu2(AluOp.LSHL_INT, operand, position);
  const isClean = (value.knownZero | mask) === -1;
  return [shift(isClean ? s.use(value) : s.withImmediate(AluOp.AND_INT, s.use(value), mask)), shift(s.immediate(mask))];
}

/** Of four words, the one that bits 2 and 3 of `address` name. */
export function chooseWord(s: Selector, address: Operand, words: readonly Operand[]): Operand {
  const odd = s.withImmediate(AluOp.AND_INT, address, 4);
  const low = s.alu3(AluOp.CNDE_INT, odd, words[0], words[1]);
  const high = s.alu3(AluOp.CNDE_INT, odd, words[2], words[3]);
  return s.alu3(AluOp.CNDE_INT, s.withImmediate(AluOp.AND_INT, address, 8), low, high);
}
