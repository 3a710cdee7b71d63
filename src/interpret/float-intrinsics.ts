/** The float intrinsics that graphics uses: cube maps, packing, the rules from before IEEE, and dot products. */
import { F16, F32, F64 } from "../ir/types.ts";
import { f16ToBits, frexpExponent, isNegative, ldexp, roundEven, Rounding } from "../support/float.ts";
import { elementAt, joinElements, unsigned } from "./datum.ts";
import type { FloatUnit } from "./floats.ts";
import type { Implementation } from "./intrinsics.ts";
import type { WorkItem } from "./work-item.ts";

export const FLOAT_INTRINSICS: Readonly<Record<string, Implementation | undefined>> = {
  "amdgcn.cubetc": onFloats((_unit, direction) => cube(direction)[0]),
  "amdgcn.cubesc": onFloats((_unit, direction) => cube(direction)[1]),
  "amdgcn.cubema": onFloats((_unit, direction) => cube(direction)[2]),
  "amdgcn.cubeid": onFloats((_unit, direction) => cube(direction)[3]),
  "r600.cube": (item, [vector]) => {
    const parts = cube(elementsOf(singles(item), vector, 3));
    return joinElements(4, 32, (i) => singles(item).write(parts[i]));
  },

  "amdgcn.cvt.pkrtz": pair((value) => f16ToBits(value, Rounding.TowardZero)),
  "amdgcn.cvt.pknorm.i16": pair((value) => roundEven(within(value, -1, 1) * 0x7fff)),
  "amdgcn.cvt.pknorm.u16": pair((value) => roundEven(within(value, 0, 1) * 0xffff)),
  "amdgcn.cvt.pk.u8.f32": (item, [a, byte, word]) => {
    const packed = BigInt(roundEven(within(singles(item).read(a), 0, 255)));
    return joinElements(4, 8, (i) => (i === Number(byte & 3n) ? packed : elementAt(word, 8, i)));
  },

  "amdgcn.fmed3": onFloats((_unit, values) => {
    const numbers = values.filter((value) => !Number.isNaN(value));
    if (numbers.length < 3) return numbers.length === 0 ? NaN : Math.min(...numbers);
    return numbers.sort((a, b) => (a === b ? Number(isNegative(b)) - Number(isNegative(a)) : a - b))[1];
  }),
  "amdgcn.fmul.legacy": onFloats((_unit, [a, b]) => legacyProduct(a, b)),
  "amdgcn.rcp.legacy": onFloats((_unit, [a]) => infinityAs(0, Math.fround(1 / a))),
  "amdgcn.rsq.legacy": onFloats((_unit, [a]) => infinityAs(0, 1 / Math.sqrt(a))),
  "amdgcn.rsq.clamp": onFloats(({ format }, [a]) => infinityAs(format.max, 1 / Math.sqrt(a))),
  "r600.recipsqrt.clamped": onFloats(({ format }, [a]) => infinityAs(format.max, 1 / Math.sqrt(a))),
  "amdgcn.log.clamp": onFloats(({ format }, [a]) => infinityAs(format.max, Math.log2(a))),

  "amdgcn.fdot2": (item, [a, b, addend, clamp]) => {
    const [x, y] = [a, b].map((vector) => elementsOf(item.routine.evaluator.floats.of(F16), vector, 2));
    const sum = x[0] * y[0] + x[1] * y[1] + singles(item).read(addend);
    return singles(item).write(clamp === 0n ? sum : within(sum, 0, 1));
  },
  // Each product and each sum is rounded, from W down.
  "r600.dot4": (item, [a, b]) => {
    const unit = singles(item);
    const rounded = (value: number): number => unit.read(unit.write(value));
    const [x, y] = [elementsOf(unit, a, 4), elementsOf(unit, b, 4)];
    return unit.write(x.reduceRight((sum, each, i) => rounded(sum + rounded(legacyProduct(each, y[i]))), -0));
  },
  "amdgcn.trig.preop": (item, [a, segment]) => {
    const unit = item.routine.evaluator.floats.of(F64);
    return unit.write(segmentOfTwoOverPi(Number(unsigned(11, a >> 52n)), Number(segment & 31n)));
  },
};

function singles(item: WorkItem): FloatUnit {
  return item.routine.evaluator.floats.of(F32);
}

function elementsOf(unit: FloatUnit, vector: bigint, count: number): number[] {
  return Array.from({ length: count }, (_, i) => unit.read(elementAt(vector, unit.format.bits, i)));
}

/** For an intrinsic whose operands have the type of its result. In lowered code any type of its width may stand for it. */
function onFloats(compute: (unit: FloatUnit, values: number[]) => number): Implementation {
  return (item, operands, { type }) => {
    const unit = item.routine.evaluator.floats.of(type.bits === 64 ? F64 : type.bits === 32 ? F32 : F16);
    const values = operands.map((bits) => unit.read(bits));
    return unit.write(compute(unit, values));
  };
}

function pair(convert: (value: number) => number): Implementation {
  return (item, operands) => joinElements(2, 16, (i) => BigInt(convert(singles(item).read(operands[i]))));
}

/** A NaN counts as zero. */
function within(value: number, least: number, most: number): number {
  return Math.min(Math.max(value || 0, least), most);
}

function legacyProduct(a: number, b: number): number {
  return a === 0 || b === 0 ? 0 : a * b;
}

function infinityAs(magnitude: number, value: number): number {
  return Math.abs(value) === Infinity ? Math.sign(value) * magnitude : value;
}

/** T, s, twice the major axis, and the face, as in OpenGL's table of cube map faces. Z wins a tie, and then y. */
function cube([x, y, z]: readonly number[]): number[] {
  if (Math.abs(z) >= Math.abs(x) && Math.abs(z) >= Math.abs(y)) return z < 0 ? [-y, -x, 2 * z, 5] : [-y, x, 2 * z, 4];
  if (Math.abs(y) >= Math.abs(x)) return y < 0 ? [-z, x, 2 * y, 3] : [z, x, 2 * y, 2];
  return x < 0 ? [-y, z, 2 * x, 1] : [-y, -z, 2 * x, 0];
}

const TABLE_BITS = 1201;
let twoOverPi: bigint | undefined;

/** By Euler's series, in which pi / 2 is 1 + 1/3 + 1*2/(3*5) + ... */
function bitsOfTwoOverPi(): bigint {
  const one = 1n << BigInt(TABLE_BITS + 64);
  let halfPi = 0n;
  for (let term = one, n = 1n; term > 0n; term = (term * n) / (2n * n + 1n), n++) halfPi += term;
  return (one << BigInt(TABLE_BITS)) / halfPi;
}

/** `exponent` is biased. A result among the denormals is truncated. */
function segmentOfTwoOverPi(exponent: number, segment: number): number {
  const skipped = 53 * segment + Math.max(exponent - 1077, 0);
  const bits = Number(unsigned(53, ((twoOverPi ??= bitsOfTwoOverPi()) << BigInt(skipped + 53)) >> BigInt(TABLE_BITS)));
  const scale = -53 - skipped + (exponent >= 1968 ? 128 : 0);
  const lost = Math.min(Math.max(-1074 - scale, 0), frexpExponent(bits));
  return ldexp(Math.floor(bits / 2 ** lost), scale + lost);
}
