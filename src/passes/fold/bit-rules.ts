/**
 * Rules for logic, shifts and bit fields on words, under the terms of `word-rules.ts`. A field has one spelling: an
 * `And` if it starts at bit 0 and is unsigned, a shift if it ends at bit 31, and otherwise `BfeU` or `BfeS`.
 */
import { Op } from "../../ir/ops.ts";
import { I32 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { FoldingBuilder } from "./builder.ts";
import { hasConstant, isConstant, isLowMask, isNonNegative, leadingZeros, lowMask } from "./known-bits.ts";

export function isNot(value: Value): boolean {
  return value.op === Op.Xor && isConstant(value.args[1], -1);
}

export function isConstantField(value: Value): boolean {
  return (
    (value.op === Op.BfeU || value.op === Op.BfeS) && value.args[1].op === Op.Const && value.args[2].op === Op.Const
  );
}

/** `underMask` gives up on a longer chain, since the rule that it serves would be applied again to what it found. */
const MASK_DEPTH = 6;

/** An existing value, as early as can be found, that agrees with `value` on the bits of `mask`. */
function underMask(value: Value, mask: number): Value {
  let found = value;
  for (let depth = 0; depth < MASK_DEPTH; depth++) {
    const { op, args } = found;
    if (op === Op.And && args[1].op === Op.Const && (mask & ~args[1].imm) === 0) found = args[0];
    else if ((op === Op.Or || op === Op.Xor) && (mask & ~args[1].knownZero) === 0) found = args[0];
    else if ((op === Op.Or || op === Op.Xor) && (mask & ~args[0].knownZero) === 0) found = args[1];
    else if (isConstantField(found) && args[1].imm === 0 && (mask & ~lowMask(args[2].imm & 31)) === 0) found = args[0];
    else return found;
  }
  return value;
}

/** For a user that reads only the low `bits`: `value` without whatever merely tidies the others. */
export function lowBitsOf(value: Value, bits: number): Value {
  return underMask(value, lowMask(bits));
}

export function foldAnd(b: FoldingBuilder, x: Value, y: Value): Value | null {
  if ((x.knownZero | y.knownZero) === -1) return b.i32(0);
  if (y.op !== Op.Const) return x === y ? x : null;
  const mask = y.imm;
  if ((mask | x.knownZero) === -1) return x;
  if (hasConstant(x, Op.And)) return b.and(x.args[0], x.args[1].imm & mask);
  const bare = underMask(x, mask);
  if (bare !== x) return b.and(bare, y);
  if (!isLowMask(mask) || !b.features.hasBitFields) return null;
  const width = 32 - Math.clz32(mask);
  const shifted = (hasConstant(x, Op.LShr) || hasConstant(x, Op.AShr)) && x.args[1].imm + width <= 32;
  const within = isConstantField(x) && width <= (x.args[2].imm & 31) && (x.args[1].imm & 31) + width <= 32;
  return shifted || within ? b.field(x.args[0], x.args[1].imm & 31, width, false) : null;
}

export function foldOr(b: FoldingBuilder, x: Value, y: Value): Value | null {
  if (y.op === Op.Const) {
    if (y.imm === 0) return x;
    if ((y.imm | x.knownZero) === -1) return y;
    return hasConstant(x, Op.Or) ? b.or(x.args[0], x.args[1].imm | y.imm) : null;
  }
  if (x === y) return x;
  if (!b.features.hasBitFields) return null;
  if (x.op === Op.And && y.op === Op.And) {
    return matchChoice(b, x, y) ?? matchChoice(b, y, x) ?? matchMajority(b, x, y) ?? matchMajority(b, y, x);
  }
  // `p | ~q` is `p` where `q` is set, and ones elsewhere.
  if (isNot(x) !== isNot(y)) return isNot(x) ? b.bfi(x.args[0], y, b.i32(-1)) : b.bfi(y.args[0], x, b.i32(-1));
  return matchFunnel(b, x, y) ?? matchFunnel(b, y, x);
}

export function foldXor(b: FoldingBuilder, x: Value, y: Value): Value | null {
  if (y.op === Op.Const) {
    if (y.imm === 0) return x;
    return hasConstant(x, Op.Xor) ? b.xor(x.args[0], x.args[1].imm ^ y.imm) : null;
  }
  if (x === y) return b.i32(0);
  const cancelled = otherOperand(x, Op.Xor, y) ?? otherOperand(y, Op.Xor, x);
  if (cancelled !== null || !b.features.hasBitFields) return cancelled;
  if (x.op === Op.And && y.op === Op.And) {
    const choice = matchChoice(b, x, y) ?? matchChoice(b, y, x);
    if (choice !== null) return choice;
  }
  return matchMaskedMerge(b, x, y) ?? matchMaskedMerge(b, y, x) ?? matchFunnel(b, x, y) ?? matchFunnel(b, y, x);
}

/** If `value` is `op` of `operand` and something else, that other. */
function otherOperand(value: Value, op: Op, operand: Value): Value | null {
  if (value.op !== op) return null;
  return value.args[0] === operand ? value.args[1] : value.args[1] === operand ? value.args[0] : null;
}

/** `high << n` joined to `low >> (32 - n)`. */
function matchFunnel(b: FoldingBuilder, left: Value, right: Value): Value | null {
  if (!hasConstant(left, Op.Shl) || !hasConstant(right, Op.LShr)) return null;
  if (left.args[1].imm + right.args[1].imm !== 32) return null;
  return b.emit(Op.FShr, I32, [left.args[0], right.args[0], right.args[1]]);
}

/** `(mask & p)` joined to `(~mask & q)`; both operands are `And`. */
function matchChoice(b: FoldingBuilder, x: Value, y: Value): Value | null {
  if (x.args[1].op === Op.Const && isConstant(y.args[1], ~x.args[1].imm)) return b.bfi(x.args[1], x.args[0], y.args[0]);
  for (let i = 0; i < 2; i++) {
    if (!isNot(y.args[i])) continue;
    const mask = y.args[i].args[0];
    const chosen = otherOperand(x, Op.And, mask);
    if (chosen !== null) return b.bfi(mask, chosen, y.args[1 - i]);
  }
  return null;
}

/** `(p & q) | (r & (p | q))` is `r` where `p` and `q` differ, and either of them elsewhere. */
function matchMajority(b: FoldingBuilder, x: Value, y: Value): Value | null {
  const p = x.args[0];
  const q = x.args[1];
  for (let i = 0; i < 2; i++) {
    const either = otherOperand(y.args[i], Op.Or, p) ?? otherOperand(y.args[i], Op.Xor, p);
    if (either === q) return b.bfi(b.xor(p, q), y.args[1 - i], p);
  }
  return null;
}

/** `((p ^ q) & mask) ^ q` */
function matchMaskedMerge(b: FoldingBuilder, masked: Value, q: Value): Value | null {
  if (masked.op !== Op.And) return null;
  for (let i = 0; i < 2; i++) {
    const p = otherOperand(masked.args[i], Op.Xor, q);
    if (p !== null) return b.bfi(masked.args[1 - i], p, q);
  }
  return null;
}

export function foldBfi(b: FoldingBuilder, mask: Value, x: Value, y: Value): Value | null {
  if (x === y) return x;
  if (isNot(mask)) return b.bfi(mask.args[0], y, x);
  if (isConstant(y, 0)) return b.and(mask, x);
  if (mask.op !== Op.Const) return null;
  if (mask.imm === 0 || mask.imm === -1) return mask.imm === 0 ? y : x;
  if (y.op === Op.Const && (y.imm & ~mask.imm) === 0) return b.and(x, mask);
  if (x.op === Op.Const && (x.imm & mask.imm) === 0) return b.and(y, ~mask.imm);
  const bareX = underMask(x, mask.imm);
  const bareY = underMask(y, ~mask.imm);
  return bareX === x && bareY === y ? null : b.bfi(mask, bareX, bareY);
}

export function foldShift(b: FoldingBuilder, op: Op, x: Value, y: Value): Value | null {
  if (isConstant(x, 0) || (op === Op.AShr && x.signBits === 32)) return x;
  if (op === Op.AShr && isNonNegative(x)) return b.lshr(x, y);
  if (y.op !== Op.Const) {
    const bare = lowBitsOf(y, 5);
    return bare === y ? null : b.emit(op, I32, [x, bare]);
  }
  const amount = y.imm & 31;
  if (amount === 0) return x;
  if (amount !== y.imm) return b.emit(op, I32, [x, b.i32(amount)]);
  if (hasConstant(x, op)) {
    const total = x.args[1].imm + amount;
    return total > 31 && op !== Op.AShr ? b.i32(0) : b.emit(op, I32, [x.args[0], b.i32(Math.min(total, 31))]);
  }
  const surviving = op === Op.Shl ? -1 >>> amount : -1 << amount;
  if ((surviving & ~x.knownZero) === 0) return b.i32(0);
  const bare = underMask(x, surviving);
  if (bare !== x) return b.emit(op, I32, [bare, y]);
  if (op !== Op.Shl) return foldRightShift(b, op, x, amount);
  const undoes = (x.op === Op.LShr || x.op === Op.AShr) && x.args[1] === y;
  return undoes ? b.and(x.args[0], -1 << amount) : null;
}

function foldRightShift(b: FoldingBuilder, op: Op, x: Value, amount: number): Value | null {
  const signed = op === Op.AShr;
  if (!signed && amount === 31 && x.op === Op.AShr) return b.lshr(x.args[0], 31);
  if (!b.features.hasBitFields) return null;
  if (hasConstant(x, Op.Shl) && x.args[1].imm <= amount) {
    return b.field(x.args[0], amount - x.args[1].imm, 32 - amount, signed);
  }
  if (signed) return null;
  if (hasConstant(x, Op.And) && isLowMask(x.args[1].imm >>> amount)) {
    return b.field(x.args[0], amount, 32 - Math.clz32(x.args[1].imm >>> amount), false);
  }
  if (x.op === Op.BfeU && isConstantField(x) && x.args[1].imm + x.args[2].imm < 32) {
    return b.field(x.args[0], x.args[1].imm + amount, x.args[2].imm - amount, false);
  }
  return null;
}

export function foldFunnel(b: FoldingBuilder, high: Value, low: Value, count: Value): Value | null {
  if (isConstant(high, 0)) return b.lshr(low, count);
  if (hasConstant(high, Op.AShr) && high.args[0] === low && high.args[1].imm === 31) return b.ashr(low, count);
  if (count.op !== Op.Const) {
    const bare = lowBitsOf(count, 5);
    return bare === count ? null : b.emit(Op.FShr, I32, [high, low, bare]);
  }
  const amount = count.imm & 31;
  if (amount === 0) return low;
  if (amount !== count.imm) return b.emit(Op.FShr, I32, [high, low, b.i32(amount)]);
  if (leadingZeros(low) >= 32 - amount) return b.shl(high, 32 - amount);
  if ((lowMask(amount) & ~high.knownZero) === 0) return b.lshr(low, count);
  return null;
}

export function foldField(b: FoldingBuilder, op: Op, x: Value, offset: number, width: number): Value | null {
  const signed = op === Op.BfeS;
  const end = offset + width;
  if (width === 0) return b.i32(0);
  if (signed ? x.signBits > 32 - end : leadingZeros(x) >= 32 - end) {
    return signed ? b.ashr(x, offset) : b.lshr(x, offset);
  }
  if (signed && ((x.knownZero >>> (end - 1)) & 1) !== 0) return b.field(x, offset, width, false);
  if (!signed && offset === 0) return b.and(x, lowMask(width));
  const mask = lowMask(width) << offset;
  if ((mask & ~x.knownZero) === 0) return b.i32(0);
  const bare = underMask(x, mask);
  if (bare !== x) return b.field(bare, offset, width, signed);
  const shifted = hasConstant(x, Op.LShr) || hasConstant(x, Op.AShr);
  if ((shifted || (isConstantField(x) && end <= (x.args[2].imm & 31))) && (x.args[1].imm & 31) + end <= 32) {
    return b.field(x.args[0], (x.args[1].imm & 31) + offset, width, signed);
  }
  if (hasConstant(x, Op.Shl) && x.args[1].imm <= offset) {
    return b.field(x.args[0], offset - x.args[1].imm, width, signed);
  }
  return null;
}
