/**
 * Integers of every width. One lives in the fewest words that hold it, with undefined bits above its own, and is
 * extended only for the operations that read those. An `i1` is a condition, and becomes a word for arithmetic.
 */
import { mapped } from "../../ir/lists.ts";
import { Flag, IntPredicate, Op } from "../../ir/ops.ts";
import { I1, I32, I64, Kind, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { SIGNED } from "../fold/evaluate.ts";
import { leadingZeros } from "../fold/known-bits.ts";
import type { Expander } from "./expander.ts";
import { overflowsSigned } from "./integer.ts";
import { bigConstant, resizeWords } from "./multiword.ts";

export function wordCount(bits: number): number {
  return (bits + 31) >> 5;
}

/** The type in which lowered code holds a scalar. */
export function registerType(b: Expander, type: Type): Type {
  return type === I1 || (type.isFloat && type.kind !== Kind.Quad) ? type : b.wordsType(wordCount(type.bits));
}

/** Defines the bits above an integer's own. */
export function extend(b: Expander, x: Value, bits: number, signed: boolean): Value {
  if (x.type === I1) return b.select(x, signed ? -1 : 1, 0);
  if ((bits & 31) === 0) return x;
  if (bits < 32) return b.field(x, 0, bits, signed);
  const words = b.split(x);
  words[words.length - 1] = b.field(b.high(x), 0, bits & 31, signed);
  return b.join(words);
}

/** Truncates or extends. */
export function resize(b: Expander, x: Value, from: number, to: number, signed: boolean): Value {
  if (from === to) return x;
  if (to === 1) return b.ne(b.and(b.low(x), 1), 0);
  return resizeWords(b, to > from ? extend(b, x, from, signed) : x, wordCount(to), signed);
}

export function compareIntegers(b: Expander, predicate: IntPredicate, x: Value, y: Value, bits: number): Value {
  const equality = predicate === IntPredicate.Eq || predicate === IntPredicate.Ne;
  if (bits === 1 && equality) return predicate === IntPredicate.Ne ? b.xor(x, y) : b.not(b.xor(x, y));
  // Either extension keeps equality and unsigned order, so use the one that is there already.
  const spare = 32 - bits;
  const alreadySigned = spare > 0 && leadingZeros(x) < spare && hasSignAbove(x, spare) && hasSignAbove(y, spare);
  const signed = (predicate & SIGNED) !== 0 || alreadySigned;
  return b.icmp(predicate, extend(b, x, bits, signed), extend(b, y, bits, signed));
}

function hasSignAbove(word: Value, spare: number): boolean {
  return word.op === Op.Const || word.signBits > spare;
}

/** An amount of `bits` as a word. Shifts ignore all but its low 5 or 6 bits, so those are all that must be right. */
function shiftAmount(b: Expander, amount: Value, bits: number): Value {
  return bits < 5 ? extend(b, amount, bits, false) : b.low(amount);
}

/** An integer operation with operands and a result of `bits`. */
export function integerOperation(b: Expander, op: Op, bits: number, args: Value[], flags: number): Value {
  if (bits === 1) return conditionOperation(b, op, args);
  const type = b.wordsType(wordCount(bits));
  if (op === Op.FShl || op === Op.FShr) return funnelShift(b, op, bits, args);
  if (op === Op.Shl || op === Op.LShr || op === Op.AShr) {
    const shifted = op === Op.Shl ? args[0] : extend(b, args[0], bits, op === Op.AShr);
    return b.shift(op, shifted, shiftAmount(b, args[1], bits), bits === type.bits ? flags : 0);
  }
  return bits === type.bits ? b.emit(op, type, args, flags) : narrowOperation(b, op, bits, args, flags);
}

function conditionOperation(b: Expander, op: Op, args: Value[]): Value {
  if (op === Op.And || op === Op.Or || op === Op.Xor) return b.emit(op, I1, args);
  if (op === Op.FShl || op === Op.FShr) return args[op === Op.FShl ? 0 : 1];
  // The only shift of one bit is by nothing.
  if (op === Op.Shl || op === Op.LShr || op === Op.AShr) return args[0];
  const words = mapped(args, (arg) => extend(b, arg, 1, false));
  return resize(b, narrowOperation(b, op, 1, words, 0), 32, 1, false);
}

/** For a width that does not fill its words. */
function narrowOperation(b: Expander, op: Op, bits: number, args: Value[], flags: number): Value {
  const [x, y] = args;
  const type = b.typeOf(x);
  const spare = type.bits - bits;
  const extended = (signed: boolean): Value[] => mapped(args, (arg) => extend(b, arg, bits, signed));
  const powerOfTwo = (exponent: number): Value => bigConstant(b, 1n << BigInt(exponent), type.bits >> 5);
  switch (op) {
    case Op.Add:
      // A small negative constant needs no literal.
      return b.add(x, y.op === Op.Const ? extend(b, y, bits, true) : y);
    case Op.Mul:
      return bits <= 24 && b.features.hasMulU24 && y.op !== Op.Const
        ? b.emit(Op.MulU24, I32, args)
        : narrowProduct(b, x, y, bits);
    case Op.UDiv:
    case Op.URem:
    case Op.UMin:
    case Op.UMax:
    case Op.USubSat:
    case Op.Ctpop:
      return b.emit(op, type, extended(false), flags);
    case Op.SDiv:
    case Op.SRem:
    case Op.SMin:
    case Op.SMax:
    case Op.Abs:
      return b.emit(op, type, extended(true), flags & Flag.Exact);
    case Op.Ctlz:
      return b.sub(b.emit(op, type, extended(false), flags), spare);
    case Op.Cttz:
      return b.unary(op, (flags & Flag.PoisonEdge) !== 0 ? x : b.or(x, powerOfTwo(bits)), Flag.PoisonEdge);
    case Op.BitReverse:
    case Op.ByteSwap:
      return b.lshr(b.unary(op, x), spare);
    case Op.UAddSat:
      return b.integer(Op.UMin, b.emit(Op.Add, type, extended(false)), b.sub(powerOfTwo(bits), 1));
    case Op.SAddSat:
    case Op.SSubSat: {
      const exact = b.emit(op === Op.SAddSat ? Op.Add : Op.Sub, type, extended(true));
      const greatest = b.sub(powerOfTwo(bits - 1), 1);
      return b.integer(Op.SMin, b.integer(Op.SMax, exact, b.not(greatest)), greatest);
    }
    default:
      return b.emit(op, type, args);
  }
}

/** The fast multiply sheds this extension again, but could not be chosen without it. */
function narrowProduct(b: Expander, x: Value, y: Value, bits: number): Value {
  return b.mul(bits <= 24 && b.features.hasMulU24 && (y.imm & (y.imm - 1)) !== 0 ? extend(b, x, 24, false) : x, y);
}

function funnelShift(b: Expander, op: Op, bits: number, args: Value[]): Value {
  if (bits === 32 || bits === 64) return b.emit(op, bits === 32 ? I32 : I64, [args[0], args[1], b.low(args[2])]);
  const [high, low, count] = args;
  const amount =
    (bits & (bits - 1)) === 0 ? b.and(b.low(count), bits - 1) : modulo(b, extend(b, count, bits, false), bits);
  const rest = b.sub(b.i32(bits - 1), amount);
  const clean = extend(b, low, bits, false);
  // The other operand moves by up to the whole width, which takes two steps.
  if (op === Op.FShl) return b.or(b.shl(high, amount), b.lshr(b.lshr(clean, 1), rest));
  return b.or(b.shl(b.shl(high, 1), rest), b.lshr(clean, amount));
}

/** An integer of any number of words modulo a small number, by Horner's rule. */
function modulo(b: Expander, x: Value, divisor: number): Value {
  const step = (rest: Value, word: Value): Value => b.low(b.integer(Op.URem, b.pair(word, rest), divisor));
  return b.split(x).reduceRight(step, b.i32(0));
}

/** The result of a `with.overflow` operation, and its flag. */
export function overflowOperation(b: Expander, op: Op, bits: number, x: Value, y: Value): [Value, Value] {
  const signed = op === Op.SAddOverflow || op === Op.SSubOverflow || op === Op.SMulOverflow;
  const plain = op <= Op.SAddOverflow ? Op.Add : op <= Op.SSubOverflow ? Op.Sub : Op.Mul;
  if (plain !== Op.Mul && (bits & 31) === 0) {
    const result = b.integer(plain, x, y);
    if (signed) return [result, overflowsSigned(b, plain, x, y, result)];
    return [result, plain === Op.Add ? b.icmp(IntPredicate.Ult, result, x) : b.icmp(IntPredicate.Ult, x, y)];
  }
  const room = 32 * wordCount(plain === Op.Mul ? bits * 2 : bits);
  const exact = b.integer(plain, resize(b, x, bits, room, signed), resize(b, y, bits, room, signed));
  const result = resize(b, exact, room, bits, signed);
  return [result, b.ne(exact, resize(b, result, bits, room, signed))];
}
