/**
 * What the IR leaves to the compiler in a float operation: a NaN's bits, the sign of a zero in a minimum, whether a
 * denormal is flushed or a product fused, the error of an approximation, and all that fast-math flags allow. Each
 * choice follows from the seed, the instruction and its operands. So bits that are the same under many seeds are bits
 * that the IR defines, and the spread of the others shows how far a right answer may lie.
 */
import { Flag, Op } from "../ir/ops.ts";
import type { Type } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { Random, scramble } from "../support/random.ts";
import { garbage, unsigned } from "./datum.ts";
import { type FloatUnit, FloatUnits } from "./floats.ts";

const NAN_CLASSES = 0b11;
const INFINITE_CLASSES = 0b10_0000_0100;
const ZERO_CLASSES = 0b110_0000;
const DENORMAL_CLASSES = 0b1001_0000;

export class Liberties {
  private readonly unflushed = new FloatUnits(new Map(), false);

  constructor(
    private readonly floats: FloatUnits,
    private readonly seed: number,
  ) {}

  /** One of the results that arithmetic on `type` may have. `operate` gives the plain one, by the unit given. */
  arithmetic(value: Value, type: Type, operands: readonly bigint[], operate: Operate): bigint {
    const { op, flags } = value;
    const unit = this.floats.of(type);
    const random = this.randomFor(value, operands);
    const isRough = (flags & Flag.Approximate) !== 0;
    const floatCount = op === Op.Ldexp ? 1 : value.args.length;
    const [a, b, c] = operands.map((bits, i) => (i < floatCount ? eitherZero(unit, bits, flags, random) : bits));
    const chosen = op === Op.Canonicalize || random.chance(0.5) ? unit : this.unflushed.of(type);
    let result = operate(chosen, op, a, b, c);
    if (this.breaksFlags(value, type, [...operands.slice(0, floatCount), result])) return anyBits(type, random);
    if (op >= Op.FNeg && op <= Op.CopySign) return eitherZero(unit, result, flags, random);

    if (op === Op.FMulAdd && random.chance(0.5)) {
      result = operate(chosen, Op.FAdd, operate(chosen, Op.FMul, a, b, 0n), c, 0n);
    } else if (op === Op.MinNum || op === Op.MaxNum) {
      const zeros = unit.read(a) === 0 && unit.read(b) === 0;
      if (zeros) result = random.pick([a, b, result]);
      if ((unit.isSignalling(a) || unit.isSignalling(b)) && random.chance(0.5)) result = unit.write(NaN);
    } else if (op === Op.Sin || op === Op.Cos) {
      // As in LLVM, these are the hardware's instructions, which reduce their argument only roughly.
      const angle = Math.abs(unit.read(a));
      if (angle > Math.PI) return anyBits(type, random);
      // They take it in turns: a product that is rounded, which tells near a root, and that may be flushed.
      if (isRough && angle < 2 * Math.PI * unit.format.minNormal && op === Op.Sin && random.chance(0.5))
        result &= unit.signBit;
      else if (angle > 1) result = operate(chosen, op, a + BigInt(random.between(-1, 1)), 0n, 0n);
    }
    if (isRough && [a, b, result].some((bits) => (unit.classOf(bits) & DENORMAL_CLASSES) !== 0)) {
      return anyBits(type, random);
    }
    const kind = unit.classOf(result);
    if ((kind & NAN_CLASSES) !== 0) return result | anyBits(type, random);
    const ulps = allowedError(value);
    if (ulps > 0 && (kind & (ZERO_CLASSES | INFINITE_CLASSES)) === 0) {
      const moved = unsigned(type.bits, result + BigInt(random.between(-ulps, ulps)));
      if ((unit.classOf(moved) & NAN_CLASSES) === 0) result = moved;
    }
    return eitherZero(unit, result, flags, random);
  }

  /** A conversion between float formats. */
  conversion(value: Value, from: Type, to: Type, operand: bigint): bigint {
    const random = this.randomFor(value, [operand]);
    const units = random.chance(0.5) ? this.floats : this.unflushed;
    const real = units.of(from).read(operand);
    const result = units.of(to).write(real);
    if (this.breaksFlags(value, to, [result])) return anyBits(to, random);
    return Number.isNaN(real) ? result | anyBits(to, random) : result;
  }

  /** An operand is a NaN or an infinity that the instruction's flags rule out, so its result is poison. */
  breaksFlags({ flags }: Value, type: Type, operands: readonly bigint[]): boolean {
    const banned = (flags & Flag.NoNaNs ? NAN_CLASSES : 0) | (flags & Flag.NoInfinities ? INFINITE_CLASSES : 0);
    return banned !== 0 && operands.some((bits) => (this.floats.of(type).classOf(bits) & banned) !== 0);
  }

  private randomFor(value: Value, operands: readonly bigint[]): Random {
    const mix = (hash: number, bits: bigint): number => scramble(hash + Number(unsigned(32, bits ^ (bits >> 32n))));
    return new Random(operands.reduce(mix, scramble(this.seed) + value.id));
  }
}

type Operate = (unit: FloatUnit, op: Op, a: bigint, b: bigint, c: bigint) => bigint;

function anyBits(type: Type, random: Random): bigint {
  return garbage(type.bits, random.word(), 0);
}

function eitherZero(unit: FloatUnit, bits: bigint, flags: number, random: Random): bigint {
  const isFree = (flags & Flag.NoSignedZeros) !== 0 && unit.read(bits) === 0;
  return isFree && random.chance(0.5) ? bits ^ unit.signBit : bits;
}

/** In units in the last place. A product that may be fused is in effect unrounded, which one unit covers. */
function allowedError({ op, flags }: Value): number {
  if (op >= ((flags & Flag.Approximate) !== 0 ? Op.Exp : Op.Pow) && op <= Op.Cos) return 64;
  if ((op >= Op.Exp && op <= Op.Log10) || op >= Op.Rcp) return 2;
  if (op === Op.FDiv || op === Op.Sqrt) {
    if ((flags & (Flag.Within2Ulp | Flag.Approximate | Flag.AllowReciprocal)) !== 0) return 2;
    return (flags & Flag.Within1Ulp) !== 0 ? 1 : 0;
  }
  if (op === Op.FMul && (flags & Flag.Contract) !== 0) return 1;
  return op <= Op.FMul && (flags & Flag.Reassociate) !== 0 ? 1 : 0;
}
