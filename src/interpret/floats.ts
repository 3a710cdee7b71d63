/**
 * The float operations, on bit patterns. Each is computed in doubles and rounded to its format, which for sums,
 * products, quotients and roots of the narrower formats gives the correctly rounded result. An operation that computes
 * a NaN gives the one canonical NaN; one that only moves bits keeps the payload.
 */
import { Op } from "../ir/ops.ts";
import { Kind, type Type } from "../ir/types.ts";
import { LaunchFault } from "../launch/launch.ts";
import { fmaRounded } from "../support/float-exact.ts";
import {
  bf16FromBits,
  bf16ToBits,
  BFLOAT,
  copySign,
  DOUBLE,
  f16FromBits,
  f16ToBits,
  f32FromBits,
  f32ToBits,
  f64FromBits,
  f64ToBits,
  type FloatFormat,
  flushDenormal,
  HALF,
  isNegative,
  ldexp,
  roundEven,
  roundTo,
  SINGLE,
} from "../support/float.ts";
import { signed, unsigned } from "./datum.ts";

/** What becomes of a denormal, in the words of the `denormal-fp-math` attribute. */
export type Denormals = "ieee" | "preserve-sign" | "positive-zero";

/** One format under one function's treatment of denormals. */
export class FloatUnit {
  readonly signBit: bigint;

  constructor(
    readonly format: FloatFormat,
    private readonly results: Denormals,
    private readonly inputs: Denormals,
  ) {
    this.signBit = 1n << BigInt(format.bits - 1);
  }

  /** The value as an operation sees it. */
  read(bits: bigint): number {
    return this.flush(this.exactValue(bits), this.inputs);
  }

  /** Rounds, then flushes. */
  write(value: number): bigint {
    const format = this.format;
    const rounded = this.flush(roundTo(format, value), this.results);
    if (format === DOUBLE) return f64ToBits(rounded);
    if (format === SINGLE) return BigInt(f32ToBits(rounded) >>> 0);
    return BigInt(format === HALF ? f16ToBits(rounded) : bf16ToBits(rounded));
  }

  isSignalling(bits: bigint): boolean {
    return Number.isNaN(this.exactValue(bits)) && ((bits >> BigInt(this.format.precision - 2)) & 1n) === 0n;
  }

  /** The bit of `llvm.is.fpclass`'s mask that stands for this value. */
  classOf(bits: bigint): number {
    const value = this.exactValue(bits);
    if (Number.isNaN(value)) return this.isSignalling(bits) ? 1 : 2;
    const magnitude = Math.abs(value);
    const rank = magnitude === 0 ? 0 : magnitude < this.format.minNormal ? 1 : magnitude < Infinity ? 2 : 3;
    return 1 << (isNegative(value) ? 5 - rank : 6 + rank);
  }

  /** `predicate` is a `FloatPredicate`. */
  compare(predicate: number, a: bigint, b: bigint): boolean {
    const x = this.read(a);
    const y = this.read(b);
    return (predicate & (x < y ? 1 : x === y ? 2 : x > y ? 4 : 8)) !== 0;
  }

  /** `exponentBits` is the width of `Ldexp`'s second operand. */
  operate(op: Op, a: bigint, b: bigint, c: bigint, exponentBits = 32): bigint {
    const magnitude = unsigned(this.format.bits - 1, a);
    switch (op) {
      case Op.FNeg:
        return magnitude | (~a & this.signBit);
      case Op.FAbs:
        return magnitude;
      case Op.CopySign:
        return magnitude | (b & this.signBit);
      case Op.Ldexp:
        return this.write(ldexp(this.read(a), Number(signed(exponentBits, b))));
      case Op.FMin:
      case Op.FMax:
        if (this.isSignalling(a) || this.isSignalling(b)) return this.write(NaN);
        return this.operate(op === Op.FMin ? Op.MinNum : Op.MaxNum, a, b, c);
      default:
        return this.write(compute(op, this.format, this.read(a), this.read(b), this.read(c)));
    }
  }

  private exactValue(bits: bigint): number {
    const format = this.format;
    if (format === DOUBLE) return f64FromBits(bits);
    if (format === SINGLE) return f32FromBits(Number(bits));
    return format === HALF ? f16FromBits(Number(bits)) : bf16FromBits(Number(bits));
  }

  private flush(value: number, treatment: Denormals): number {
    if (treatment === "ieee" || value === 0) return value;
    const flushed = flushDenormal(this.format, value);
    return flushed === 0 && treatment === "positive-zero" ? 0 : flushed;
  }
}

/** The units of all four formats, for one function. */
export class FloatUnits {
  private readonly units: readonly FloatUnit[];

  constructor(attributes: ReadonlyMap<string, string>, flushSingles: boolean) {
    const general = attributes.get("denormal-fp-math") ?? "ieee";
    const single = flushSingles ? "preserve-sign" : (attributes.get("denormal-fp-math-f32") ?? general);
    const unit = (format: FloatFormat, attribute: string): FloatUnit => {
      const [results, inputs = results] = attribute.split(",").map(denormalsOf);
      return new FloatUnit(format, results, inputs);
    };
    this.units = [unit(HALF, general), unit(BFLOAT, general), unit(SINGLE, single), unit(DOUBLE, general)];
  }

  of(type: Type): FloatUnit {
    const unit = this.units[type.element.kind - Kind.Half];
    if (unit === undefined) throw new LaunchFault(`the interpreter has no float arithmetic on ${type.toString()}`);
    return unit;
  }
}

function denormalsOf(word: string): Denormals {
  return word === "preserve-sign" || word === "positive-zero" ? word : "ieee";
}

function compute(op: Op, format: FloatFormat, x: number, y: number, z: number): number {
  switch (op) {
    case Op.FAdd:
      return x + y;
    case Op.FSub:
      return x - y;
    case Op.FMul:
      return x * y;
    case Op.FDiv:
      return x / y;
    case Op.FRem:
      return x % y;
    case Op.Fma:
    case Op.FMulAdd:
      return fmaRounded(format, x, y, z);
    case Op.Sqrt:
      return Math.sqrt(x);
    case Op.MinNum:
    case Op.MinimumNum:
      return Number.isNaN(x) ? y : Number.isNaN(y) ? x : Math.min(x, y);
    case Op.MaxNum:
    case Op.MaximumNum:
      return Number.isNaN(x) ? y : Number.isNaN(y) ? x : Math.max(x, y);
    case Op.Minimum:
      return Math.min(x, y);
    case Op.Maximum:
      return Math.max(x, y);
    case Op.Floor:
      return Math.floor(x);
    case Op.Ceil:
      return Math.ceil(x);
    case Op.FTrunc:
      return Math.trunc(x);
    case Op.Rint:
      return roundEven(x);
    case Op.Round:
      return copySign(Math.round(Math.abs(x)), x);
    case Op.Exp:
      return Math.exp(x);
    case Op.Exp2:
      return exp2(x);
    case Op.Exp10:
      return 10 ** x;
    case Op.Log:
      return Math.log(x);
    case Op.Log2:
      return Math.log2(x);
    case Op.Log10:
      return Math.log10(x);
    case Op.Pow:
      // C gives 1 for these, and JavaScript NaN.
      return x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y;
    case Op.Sin:
      return Math.sin(x);
    case Op.Cos:
      return Math.cos(x);
    case Op.Canonicalize:
      return x;
    case Op.FMad: {
      const step = (value: number): number => flushDenormal(format, roundTo(format, value));
      return step(step(step(x) * step(y)) + step(z));
    }
    case Op.Fract:
      return Math.min(x - Math.floor(x), 1 - 2 ** -format.precision);
    default:
      if (format !== SINGLE) return approximation(op, x);
      return flushDenormal(format, Math.fround(approximation(op, flushDenormal(format, x))));
  }
}

/** The values that the hardware's approximate instructions aim at. */
function approximation(op: Op, x: number): number {
  switch (op) {
    case Op.Rcp:
      return 1 / x;
    case Op.Rsq:
      return 1 / Math.sqrt(x);
    case Op.SqrtApprox:
      return Math.sqrt(x);
    case Op.Exp2Approx:
      return exp2(x);
    case Op.Log2Approx:
      return Math.log2(x);
    case Op.SinTurns:
      return x !== 0 && x % 0.5 === 0 ? 0 : Math.sin(2 * Math.PI * (x % 1));
    case Op.CosTurns:
      return Math.abs(x % 0.5) === 0.25 ? 0 : Math.cos(2 * Math.PI * (x % 1));
    default:
      throw new Error(`operation ${op} is not a float operation`);
  }
}

/** Exact at the integers. */
function exp2(x: number): number {
  return Number.isInteger(x) ? ldexp(1, x) : 2 ** x;
}
