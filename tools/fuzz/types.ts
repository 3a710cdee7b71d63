/** The types of random programs, and constants of each that favour the values where faults hide. */
import { bf16ToBits, f16ToBits, f32FromBits, f32ToBits, f64ToBits } from "../../src/support/float.ts";
import type { Random } from "../../src/support/random.ts";

export interface ValueType {
  /** As LLVM spells it. Types are equal when this is. */
  readonly text: string;
  /** The spelling of one element. */
  readonly scalar: string;
  readonly kind: "int" | "float" | "struct";
  /** Of one element. */
  readonly bits: number;
  /** Zero for a scalar. */
  readonly lanes: number;
  readonly fields: readonly ValueType[];
}

function make(kind: ValueType["kind"], scalar: string, bits: number, lanes: number): ValueType {
  return { text: lanes === 0 ? scalar : `<${lanes} x ${scalar}>`, scalar, kind, bits, lanes, fields: [] };
}

export function int(bits: number, lanes = 0): ValueType {
  return make("int", `i${bits}`, bits, lanes);
}

export function float(bits: number, lanes = 0): ValueType {
  return make("float", bits === 16 ? "half" : bits === 32 ? "float" : "double", bits, lanes);
}

export function withLanes({ kind, scalar, bits }: ValueType, lanes: number): ValueType {
  return make(kind, scalar, bits, lanes);
}

export function struct(fields: readonly ValueType[]): ValueType {
  return { ...make("struct", "", 0, 0), text: `{ ${fields.map((field) => field.text).join(", ")} }`, fields };
}

export function array(element: ValueType, length: number): ValueType {
  return { ...struct(new Array<ValueType>(length).fill(element)), text: `[${length} x ${element.text}]` };
}

export const BOOL = int(1);
export const WORD = int(32);
export const BFLOAT = make("float", "bfloat", 16, 0);

export function isBfloat(type: ValueType): boolean {
  return type.scalar === BFLOAT.scalar;
}

export function totalBits(type: ValueType): number {
  return type.bits * Math.max(type.lanes, 1);
}

/** What an overloaded intrinsic's name ends in. */
export function suffix(type: ValueType): string {
  return `${type.lanes === 0 ? "" : `v${type.lanes}`}${isBfloat(type) ? "bf" : type.kind[0]}${type.bits}`;
}

/** A constant whose elements have these bits. */
export function literal(type: ValueType, element: () => bigint): string {
  if (type.kind === "struct") {
    const members = type.fields.map((field) => `${field.text} ${literal(field, element)}`).join(", ");
    return type.text.startsWith("[") ? `[${members}]` : `{ ${members} }`;
  }
  if (type.lanes === 0) return scalarLiteral(type, BigInt.asUintN(type.bits, element()));
  const scalar = withLanes(type, 0);
  return `<${Array.from({ length: type.lanes }, () => `${scalar.text} ${literal(scalar, element)}`).join(", ")}>`;
}

export function splat(type: ValueType, bits: bigint | number): string {
  const scalar = withLanes(type, 0);
  const one = literal(scalar, () => BigInt(bits));
  return type.lanes === 0 ? one : `splat (${scalar.text} ${one})`;
}

function scalarLiteral(type: ValueType, bits: bigint): string {
  if (type.kind === "int") return type.bits === 1 ? String(bits === 1n) : String(BigInt.asIntN(type.bits, bits));
  if (type.bits === 16) return `0x${isBfloat(type) ? "R" : "H"}${bits.toString(16).padStart(4, "0")}`;
  const asDouble = type.bits === 32 ? f64ToBits(f32FromBits(Number(bits))) : bits;
  return `0x${asDouble.toString(16).padStart(16, "0")}`;
}

/** The bits of a float's fraction. */
export function fractionBits(type: ValueType): number {
  return isBfloat(type) ? 7 : type.bits === 16 ? 10 : type.bits === 32 ? 23 : 52;
}

export function randomBits(random: Random, bits: number): bigint {
  let value = 0n;
  for (let made = 0; made < bits; made += 32) value = (value << 32n) | BigInt(random.word() >>> 0);
  return BigInt.asUintN(bits, value);
}

export function interestingInteger(random: Random, bits: number): bigint {
  const power =
    1n << BigInt(random.chance(0.5) ? random.below(bits) : random.pick([7, 8, 15, 16, 23, 24, 31, 32]) % bits);
  const top = 1n << BigInt(bits - 1);
  const small = BigInt(random.between(-17, 65));
  const short = randomBits(random, random.between(1, bits));
  return random.pick([
    0n,
    1n,
    -1n,
    small,
    small,
    power,
    power - 1n,
    -power,
    top,
    top - 1n,
    short,
    randomBits(random, bits),
  ]);
}

export function interestingFloat(random: Random, type: ValueType): bigint {
  const { bits } = type;
  const encode = (value: number): bigint =>
    bits === 64 ? f64ToBits(value) : BigInt((bits === 32 ? f32ToBits : isBfloat(type) ? bf16ToBits : f16ToBits)(value));
  const sign = BigInt(random.below(2)) << BigInt(bits - 1);
  const fraction = fractionBits(type);
  const leastNormal = 1n << BigInt(fraction);
  if (random.chance(0.2)) {
    const denormal = randomBits(random, fraction);
    return sign | random.pick([0n, 1n, denormal, leastNormal, encode(Infinity), encode(Infinity) - 1n, encode(NaN)]);
  }
  const whole = random.below(300);
  const nearPower = 2 ** random.pick([7, 8, 11, 15, 16, 23, 24, 31, 32, 52, 63, 64]) - random.below(2);
  const ordinary = (1 + random.fraction()) * 2 ** random.between(-8, 12);
  return (
    sign | encode(random.pick([0, 0.5, 1, 2, 4, 1 / (2 * Math.PI), whole, whole + 0.5, nearPower, ordinary, ordinary]))
  );
}

export function interestingLiteral(random: Random, type: ValueType): string {
  if (type.kind === "struct") return literal(type, () => interestingInteger(random, 64));
  const element = (): bigint =>
    type.kind === "int" ? interestingInteger(random, type.bits) : interestingFloat(random, type);
  return random.chance(0.5) ? splat(type, element()) : literal(type, element);
}
