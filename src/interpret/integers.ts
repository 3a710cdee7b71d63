/** The integer operations, on scalars of any width. Each is written as its definition, in unbounded integers. */
import { Flag, Op } from "../ir/ops.ts";
import { elementAt, joinElements, signed, truth, unsigned } from "./datum.ts";

/**
 * Operands are unsigned and within their widths; the caller wraps the result to its own. Shifts count modulo the width
 * and a division by zero gives zero: `isPoison` says when such a result means nothing.
 */
export function integerOperation(op: Op, bits: number, a: bigint, b: bigint, c: bigint): bigint {
  switch (op) {
    case Op.Add:
      return a + b;
    case Op.Sub:
      return a - b;
    case Op.Mul:
      return a * b;
    case Op.UDiv:
      return b === 0n ? 0n : a / b;
    case Op.SDiv:
      return b === 0n ? 0n : signed(bits, a) / signed(bits, b);
    case Op.URem:
      return b === 0n ? 0n : a % b;
    case Op.SRem:
      return b === 0n ? 0n : signed(bits, a) % signed(bits, b);
    case Op.And:
      return a & b;
    case Op.Or:
      return a | b;
    case Op.Xor:
      return a ^ b;
    case Op.Shl:
      return a << (b % BigInt(bits));
    case Op.LShr:
      return a >> (b % BigInt(bits));
    case Op.AShr:
      return signed(bits, a) >> (b % BigInt(bits));
    case Op.SMin:
      return signed(bits, a) < signed(bits, b) ? a : b;
    case Op.SMax:
      return signed(bits, a) > signed(bits, b) ? a : b;
    case Op.UMin:
      return a < b ? a : b;
    case Op.UMax:
      return a > b ? a : b;
    case Op.Abs:
      return signed(bits, a) < 0n ? -a : a;
    case Op.Ctlz:
      return BigInt(bits - bitLength(a));
    case Op.Cttz:
      return BigInt(a === 0n ? bits : bitLength(a & -a) - 1);
    case Op.Ctpop:
      return countOnes(a);
    case Op.BitReverse:
      return joinElements(bits, 1, (index) => elementAt(a, 1, bits - 1 - index));
    case Op.ByteSwap:
      return joinElements(bits / 8, 8, (index) => elementAt(a, 8, bits / 8 - 1 - index));
    case Op.FShl:
      return (((a << BigInt(bits)) | b) << (c % BigInt(bits))) >> BigInt(bits);
    case Op.FShr:
      return ((a << BigInt(bits)) | b) >> (c % BigInt(bits));
    case Op.UAddSat:
      return saturateUnsigned(bits, a + b);
    case Op.SAddSat:
      return saturateSigned(bits, signed(bits, a) + signed(bits, b));
    case Op.USubSat:
      return saturateUnsigned(bits, a - b);
    case Op.SSubSat:
      return saturateSigned(bits, signed(bits, a) - signed(bits, b));
    case Op.UCmp:
      return truth(a > b) - truth(a < b);
    case Op.SCmp:
      return truth(signed(bits, a) > signed(bits, b)) - truth(signed(bits, a) < signed(bits, b));
    default:
      return hardwareOperation(op, a, b, c);
  }
}

function hardwareOperation(op: Op, a: bigint, b: bigint, c: bigint): bigint {
  switch (op) {
    case Op.MulHiU:
      return (a * b) >> 32n;
    case Op.MulHiS:
      return (signed(32, a) * signed(32, b)) >> 32n;
    case Op.MulU24:
      return unsigned(24, a) * unsigned(24, b);
    case Op.MulS24:
      return signed(24, a) * signed(24, b);
    case Op.MulHiU24:
      return (unsigned(24, a) * unsigned(24, b)) >> 32n;
    case Op.MulHiS24:
      return (signed(24, a) * signed(24, b)) >> 32n;
    case Op.MadWideU:
      return a * b + c;
    case Op.MadWideS:
      return signed(32, a) * signed(32, b) + c;
    case Op.BfeU:
      return unsigned(Number(c & 31n), a >> (b & 31n));
    case Op.BfeS:
      return signed(Number(c & 31n), signed(32, a) >> (b & 31n));
    case Op.Bfi:
      return (a & b) | (~a & c);
    case Op.FindHighBit:
      return BigInt(a === 0n ? -1 : 32 - bitLength(a));
    case Op.FindLowBit:
      return BigInt(bitLength(a & -a) - 1);
    default:
      throw new Error(`operation ${op} is not an integer operation`);
  }
}

/** The unwrapped result of one of the `with.overflow` operations, and whether it fits. */
export function checkedOperation(op: Op, bits: number, a: bigint, b: bigint): { exact: bigint; overflows: boolean } {
  const isSigned = op === Op.SAddOverflow || op === Op.SSubOverflow || op === Op.SMulOverflow;
  const read = isSigned ? signed : unsigned;
  const plain = op <= Op.SAddOverflow ? Op.Add : op <= Op.SSubOverflow ? Op.Sub : Op.Mul;
  const exact = integerOperation(plain, bits, read(bits, a), read(bits, b), 0n);
  return { exact, overflows: read(bits, exact) !== exact };
}

/** The operands break a promise that the operation or its flags make. */
export function isPoison(op: Op, flags: number, bits: number, a: bigint, b: bigint): boolean {
  if (flags === 0 && (op < Op.UDiv || op > Op.SRem)) return false;
  const has = (flag: Flag): boolean => (flags & flag) !== 0;
  const wraps = (): boolean => {
    const exact = (left: bigint, right: bigint): bigint => integerOperation(op, bits, left, right, 0n);
    const asSigned = exact(signed(bits, a), op === Op.Shl ? b : signed(bits, b));
    if (has(Flag.NoSignedWrap) && signed(bits, asSigned) !== asSigned) return true;
    return has(Flag.NoUnsignedWrap) && unsigned(bits, exact(a, b)) !== exact(a, b);
  };
  const least = 1n << BigInt(bits - 1);
  switch (op) {
    case Op.Add:
    case Op.Sub:
    case Op.Mul:
    case Op.Shl:
      return wraps();
    case Op.LShr:
    case Op.AShr:
      return has(Flag.Exact) && unsigned(Number(b % BigInt(bits)), a) !== 0n;
    case Op.UDiv:
    case Op.URem:
      return b === 0n || (has(Flag.Exact) && a % b !== 0n);
    case Op.SDiv:
    case Op.SRem:
      if (b === 0n || (a === least && signed(bits, b) === -1n)) return true;
      return has(Flag.Exact) && signed(bits, a) % signed(bits, b) !== 0n;
    case Op.Or:
      return has(Flag.Disjoint) && (a & b) !== 0n;
    case Op.Abs:
      return has(Flag.PoisonEdge) && a === least;
    case Op.Ctlz:
    case Op.Cttz:
      return has(Flag.PoisonEdge) && a === 0n;
    default:
      return false;
  }
}

/** `predicate` is an `IntPredicate`. */
export function compareIntegers(predicate: number, bits: number, a: bigint, b: bigint): boolean {
  const read = predicate & 8 ? signed : unsigned;
  const left = read(bits, a);
  const right = read(bits, b);
  return (predicate & (left < right ? 1 : left === right ? 2 : 4)) !== 0;
}

export function saturateUnsigned(bits: number, value: bigint): bigint {
  return clamp(value, 0n, (1n << BigInt(bits)) - 1n);
}

export function saturateSigned(bits: number, value: bigint): bigint {
  const limit = 1n << BigInt(bits - 1);
  return clamp(value, -limit, limit - 1n);
}

export function countOnes(value: bigint): bigint {
  return BigInt(value.toString(2).replaceAll("0", "").length);
}

function clamp(value: bigint, least: bigint, most: bigint): bigint {
  return value < least ? least : value > most ? most : value;
}

function bitLength(value: bigint): number {
  return value === 0n ? 0 : value.toString(2).length;
}
