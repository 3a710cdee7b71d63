/** The integer operations on constant words. */
import { countOnes, reverseBits } from "../../support/bits.ts";
import { Op } from "../../ir/ops.ts";
import { countTrailingZeros, lowMask } from "./known-bits.ts";

const INT_MAX = 0x7fffffff;
const INT_MIN = -0x80000000;

function highProduct(a: number, b: number): number {
  return Number((BigInt(a) * BigInt(b)) >> 32n);
}

function signed24(word: number): number {
  return (word << 8) >> 8;
}

/** The result, which is right modulo 2^32; null if `op` is not an operation on words. */
export function evaluateWord(op: Op, a: number, b: number, c: number): number | null {
  switch (op) {
    case Op.Add:
      return a + b;
    case Op.Sub:
      return a - b;
    case Op.Mul:
      return Math.imul(a, b);
    case Op.And:
      return a & b;
    case Op.Or:
      return a | b;
    case Op.Xor:
      return a ^ b;
    case Op.Shl:
      return a << b;
    case Op.LShr:
      return a >>> b;
    case Op.AShr:
      return a >> b;
    case Op.SMin:
      return Math.min(a, b);
    case Op.SMax:
      return Math.max(a, b);
    case Op.UMin:
      return Math.min(a >>> 0, b >>> 0);
    case Op.UMax:
      return Math.max(a >>> 0, b >>> 0);
    case Op.Abs:
      return Math.abs(a);
    case Op.Ctpop:
      return countOnes(a);
    case Op.BitReverse:
      return reverseBits(a);
    case Op.ByteSwap:
      return (a << 24) | ((a & 0xff00) << 8) | ((a >>> 8) & 0xff00) | (a >>> 24);
    case Op.FShr:
      return (c & 31) === 0 ? b : (b >>> c) | (a << -c);
    case Op.UAddSat:
      return Math.min((a >>> 0) + (b >>> 0), 0xffffffff);
    case Op.USubSat:
      return Math.max((a >>> 0) - (b >>> 0), 0);
    case Op.SAddSat:
      return Math.max(Math.min(a + b, INT_MAX), INT_MIN);
    case Op.SSubSat:
      return Math.max(Math.min(a - b, INT_MAX), INT_MIN);
    case Op.MulHiU:
      return highProduct(a >>> 0, b >>> 0);
    case Op.MulHiS:
      return highProduct(a, b);
    case Op.MulU24:
      return Math.imul(a & 0xffffff, b & 0xffffff);
    case Op.MulS24:
      return Math.imul(signed24(a), signed24(b));
    case Op.MulHiU24:
      return highProduct(a & 0xffffff, b & 0xffffff);
    case Op.MulHiS24:
      return highProduct(signed24(a), signed24(b));
    case Op.BfeU:
      return (a >>> b) & lowMask(c & 31);
    case Op.BfeS:
      return (c & 31) === 0 ? 0 : ((a >> b) << -c) >> -c;
    case Op.Bfi:
      return (a & b) | (~a & c);
    case Op.FindHighBit:
      return a === 0 ? -1 : Math.clz32(a);
    case Op.FindLowBit:
      return a === 0 ? -1 : countTrailingZeros(a);
    default:
      return null;
  }
}

/** The bits of either kind of predicate. */
export const enum Relation {
  Less = 1,
  Equal = 2,
  Greater = 4,
  /** Of a `FloatPredicate`. */
  Unordered = 8,
}

/** The bit of an `IntPredicate` that makes it signed. */
export const SIGNED = 8;

/** Neither may be a NaN. */
export function relate(a: number, b: number): Relation {
  return a < b ? Relation.Less : a > b ? Relation.Greater : Relation.Equal;
}

export function compareWords(predicate: number, a: number, b: number): boolean {
  return (predicate & ((predicate & SIGNED) !== 0 ? relate(a, b) : relate(a >>> 0, b >>> 0))) !== 0;
}
