/**
 * The common vector opcodes on four lanes at once. The lane functions of `alu/` define them; each of these must give
 * the same bits, and a test holds every one to that. Sources come, and results go, as the lane function's types say.
 */
import type { Quad, QuadWriter, Shift } from "./quads.ts";
import { Simd } from "./wasm.ts";

/** What goes in and out beside the low words. */
export interface Extras {
  /** Of the 64-bit sources, and of the result. */
  readonly highs: readonly Quad[];
  high: Quad;
  carry: Quad;
  readonly ieee: boolean;
}

export type Operation = (q: QuadWriter, a: Quad, b: Quad, c: Quad, extras: Extras) => Quad;

const LEAST_NORMAL = 0x00800000;
const QUIET = 0x00400000;
const MAGNITUDE = 0x7fffffff;

export function flushDenormals(q: QuadWriter, value: Quad): Quad {
  const magnitude = q.apply(Simd.And, value, q.constant(MAGNITUDE));
  const isTiny = q.apply(Simd.LessSigned, magnitude, q.constant(LEAST_NORMAL));
  return q.apply(Simd.AndNot, value, q.apply(Simd.And, isTiny, magnitude));
}

export function isNan(q: QuadWriter, value: Quad): Quad {
  return q.apply(Simd.FloatUnequal, value, value);
}

function unary(opcode: Simd): Operation {
  return (q, a) => q.apply(opcode, a);
}

function binary(opcode: Simd): Operation {
  return (q, a, b) => q.apply(opcode, a, b);
}

function shift(direction: Shift): Operation {
  return (q, a, b) => q.shift(direction, a, b);
}

function reversed(operation: Operation): Operation {
  return (q, a, b, c, extras) => operation(q, b, a, c, { ...extras, highs: extras.highs.slice(0, 2).reverse() });
}

/** `second(first(a, b), c)`. */
function chained(first: Operation, second: Operation): Operation {
  return (q, a, b, c, extras) => second(q, first(q, a, b, c, extras), c, c, extras);
}

function negated(operation: Operation): Operation {
  return (q, a, b, c, extras) => q.apply(Simd.Not, operation(q, a, b, c, extras));
}

/** `carry` is a condition, and so -1 where it holds. */
function add(q: QuadWriter, a: Quad, b: Quad, carry: Quad, extras: Extras): Quad {
  const sum = q.apply(Simd.Subtract, q.apply(Simd.Add, a, b), carry);
  extras.carry = q.select(q.apply(Simd.Equal, sum, a), carry, q.apply(Simd.LessUnsigned, sum, a));
  return sum;
}

function subtract(q: QuadWriter, a: Quad, b: Quad, borrow: Quad, extras: Extras): Quad {
  extras.carry = q.select(q.apply(Simd.Equal, a, b), borrow, q.apply(Simd.LessUnsigned, a, b));
  return q.apply(Simd.Add, q.apply(Simd.Subtract, a, b), borrow);
}

function highProduct(opcode: Simd.LongProductSigned | Simd.LongProductUnsigned): Operation {
  return (q, a, b) => q.shuffle(q.apply(opcode, a, b), q.apply(opcode + 1, a, b), [1, 3, 5, 7]);
}

/** The word that begins `count` bits up in the pair. Two shifts make the one of 32 bits that a count of zero needs. */
function funnel(q: QuadWriter, high: Quad, low: Quad, count: Quad): Quad {
  const above = q.shift(Simd.ShiftLeft, q.shiftBy(Simd.ShiftLeft, high, 1), q.apply(Simd.Not, count));
  return q.apply(Simd.Or, above, q.shift(Simd.ShiftRight, low, count));
}

function shiftPairLeft(q: QuadWriter, low: Quad, high: Quad, count: Quad, extras: Extras): Quad {
  const lower = q.shift(Simd.ShiftLeft, low, count);
  const crossing = q.shift(Simd.ShiftRight, q.shiftBy(Simd.ShiftRight, low, 1), q.apply(Simd.Not, count));
  const isFar = q.hasBits(count, q.constant(32));
  extras.high = q.select(isFar, lower, q.apply(Simd.Or, q.shift(Simd.ShiftLeft, high, count), crossing));
  return q.apply(Simd.AndNot, lower, isFar);
}

function integerOperations(): Record<string, Operation> {
  const [and, or, xor, plus, minus] = [Simd.And, Simd.Or, Simd.Xor, Simd.Add, Simd.Subtract].map(binary);
  const times = binary(Simd.Multiply);
  const left = shift(Simd.ShiftLeft);
  return {
    v_mov_b32: (_q, a) => a,
    v_cndmask_b32: (q, a, b, c) => q.select(c, b, a),
    v_not_b32: unary(Simd.Not),
    v_and_b32: and,
    v_or_b32: or,
    v_xor_b32: xor,
    v_xnor_b32: negated(xor),
    v_and_or_b32: chained(and, or),
    v_or3_b32: chained(or, or),
    v_xor3_b32: chained(xor, xor),
    v_bfi_b32: (q, a, b, c) => q.select(a, b, c),

    v_lshlrev_b32: reversed(left),
    v_lshrrev_b32: reversed(shift(Simd.ShiftRight)),
    v_ashrrev_i32: reversed(shift(Simd.ShiftRightSigned)),
    v_lshl_or_b32: chained(left, or),
    v_lshl_add_u32: chained(left, plus),
    v_add_lshl_u32: chained(plus, left),
    v_alignbit_b32: funnel,
    v_bfe_u32: (q, a, b, c) =>
      q.apply(Simd.AndNot, q.shift(Simd.ShiftRight, a, b), q.shift(Simd.ShiftLeft, q.constant(-1), c)),
    v_lshl_b64: (q, a, b, _c, extras) => shiftPairLeft(q, a, extras.highs[0], b, extras),
    v_lshlrev_b64: (q, a, b, _c, extras) => shiftPairLeft(q, b, extras.highs[1], a, extras),

    v_add_u32: plus,
    v_sub_u32: minus,
    v_subrev_u32: reversed(minus),
    v_add3_u32: chained(plus, plus),
    v_xad_u32: chained(xor, plus),
    v_add_co_u32: (q, a, b, _c, extras) => add(q, a, b, q.constant(0), extras),
    v_sub_co_u32: (q, a, b, _c, extras) => subtract(q, a, b, q.constant(0), extras),
    v_subrev_co_u32: (q, a, b, _c, extras) => subtract(q, b, a, q.constant(0), extras),
    v_addc_co_u32: add,
    v_subb_co_u32: subtract,
    v_min_i32: binary(Simd.MinSigned),
    v_min_u32: binary(Simd.MinUnsigned),
    v_max_i32: binary(Simd.MaxSigned),
    v_max_u32: binary(Simd.MaxUnsigned),

    v_mul_lo_u32: times,
    v_mul_u32_u24: times,
    v_mul_i32_i24: times,
    v_mad_u32_u24: chained(times, plus),
    v_mad_i32_i24: chained(times, plus),
    v_mul_hi_u32: highProduct(Simd.LongProductUnsigned),
    v_mul_hi_i32: highProduct(Simd.LongProductSigned),
    v_mad_u64_u32: (q, a, b, c, extras) => {
      const low = add(q, q.apply(Simd.Multiply, a, b), c, q.constant(0), extras);
      const high = highProduct(Simd.LongProductUnsigned)(q, a, b, c, extras);
      extras.high = add(q, high, extras.highs[2], extras.carry, extras);
      return low;
    },
  };
}

/**
 * For the first two lanes. A double holds the product exactly. The sum is rounded to odd, by its exact error (Knuth's
 * two-sum), so that rounding it again to a float gives what one rounding would (Boldo and Melquiond).
 */
function fuseTwo(q: QuadWriter, ...floats: Quad[]): Quad {
  const [a, b, c] = floats.map((each) => q.apply(Simd.DoublesOfFloats, each));
  const minus = (x: Quad, y: Quad): Quad => q.apply(Simd.DoubleSubtract, x, y);
  const product = q.apply(Simd.DoubleMultiply, a, b);
  const sum = q.apply(Simd.DoubleAdd, product, c);
  const addend = minus(sum, product);
  const error = q.apply(Simd.DoubleAdd, minus(product, minus(sum, addend)), minus(c, addend));
  const zero = q.constant(0);
  const [isAbove, isBelow] = [q.apply(Simd.DoubleLess, error, zero), q.apply(Simd.DoubleLess, zero, error)];
  const isTooLarge = q.select(q.apply(Simd.DoubleLess, sum, zero), isBelow, isAbove);
  const sticky = q.apply(Simd.And, q.apply(Simd.Or, isAbove, isBelow), q.words(1, 0, 1, 0));
  return q.apply(Simd.FloatsOfDoubles, q.apply(Simd.Or, q.apply(Simd.LongAdd, sum, isTooLarge), sticky));
}

function fused(q: QuadWriter, a: Quad, b: Quad, c: Quad): Quad {
  const others = [a, b, c].map((each) => q.shuffle(each, each, [2, 3, 2, 3]));
  return q.shuffle(fuseTwo(q, a, b, c), fuseTwo(q, ...others), [0, 1, 4, 5]);
}

function unfused(q: QuadWriter, a: Quad, b: Quad, c: Quad): Quad {
  return q.apply(Simd.FloatAdd, flushDenormals(q, q.apply(Simd.FloatMultiply, a, b)), c);
}

/** It passes over a NaN, unless that is a signalling one and the wave is in IEEE mode. */
function extreme(opcode: Simd): Operation {
  return (q, a, b, _c, { ieee }) => {
    const result = q.select(isNan(q, a), b, q.select(isNan(q, b), a, q.apply(opcode, a, b)));
    const signals = (value: Quad): Quad => q.apply(Simd.AndNot, isNan(q, value), q.hasBits(value, q.constant(QUIET)));
    return ieee ? q.apply(Simd.Or, result, q.apply(Simd.Or, signals(a), signals(b))) : result;
  };
}

function floatOperations(): Record<string, Operation> {
  return {
    v_add_f32: binary(Simd.FloatAdd),
    v_sub_f32: binary(Simd.FloatSubtract),
    v_subrev_f32: reversed(binary(Simd.FloatSubtract)),
    v_mul_f32: binary(Simd.FloatMultiply),
    v_fma_f32: fused,
    v_fmac_f32: fused,
    v_fmaak_f32: fused,
    v_fmamk_f32: fused,
    v_mad_f32: unfused,
    v_mac_f32: unfused,
    v_madak_f32: unfused,
    v_madmk_f32: unfused,
    v_min_f32: extreme(Simd.FloatMin),
    v_max_f32: extreme(Simd.FloatMax),
    v_floor_f32: unary(Simd.FloatFloor),
    v_ceil_f32: unary(Simd.FloatCeil),
    v_trunc_f32: unary(Simd.FloatTrunc),
    v_rndne_f32: unary(Simd.FloatNearest),
    v_cvt_f32_i32: unary(Simd.FloatOfSigned),
    v_cvt_f32_u32: unary(Simd.FloatOfUnsigned),
    v_cvt_i32_f32: unary(Simd.SignedOfFloat),
    v_cvt_u32_f32: unary(Simd.UnsignedOfFloat),
  };
}

function either(first: Operation, second: Operation): Operation {
  return (q, a, b, c, extras) => q.apply(Simd.Or, first(q, a, b, c, extras), second(q, a, b, c, extras));
}

/** Those of one type, from its `less` and its `equal`. */
function comparisons(type: string, lt: Operation, eq: Operation): [string, Operation][] {
  const gt = reversed(lt);
  const [le, ge, lg] = [either(lt, eq), either(gt, eq), either(lt, gt)];
  const opposites = { nlt: lt, nle: le, ngt: gt, nge: ge, nlg: lg, neq: eq, u: either(lt, ge) };
  const others = type === "f32" ? { lg, o: either(lt, ge) } : {};
  return [
    ...Object.entries({ lt, le, gt, ge, eq, ...others }),
    ...Object.entries(type === "f32" ? opposites : { ne: eq }).map(([test, holds]) => [test, negated(holds)] as const),
  ].map(([test, operation]) => [`v_cmp_${test}_${type}`, operation]);
}

function pairComparisons(type: string, less: Simd): [string, Operation][] {
  const highsAreEqual = (q: QuadWriter, { highs }: Extras): Quad => q.apply(Simd.Equal, highs[0], highs[1]);
  const lt: Operation = (q, a, b, _c, extras) =>
    q.select(
      highsAreEqual(q, extras),
      q.apply(Simd.LessUnsigned, a, b),
      q.apply(less, extras.highs[0], extras.highs[1]),
    );
  return comparisons(type, lt, (q, a, b, _c, extras) =>
    q.apply(Simd.And, highsAreEqual(q, extras), q.apply(Simd.Equal, a, b)),
  );
}

let operations: Map<string, Operation> | undefined;

/** By `Opcode.name`. */
export function quadOperations(): ReadonlyMap<string, Operation> {
  return (operations ??= new Map([
    ...Object.entries(integerOperations()),
    ...Object.entries(floatOperations()),
    ...comparisons("i32", binary(Simd.LessSigned), binary(Simd.Equal)),
    ...comparisons("u32", binary(Simd.LessUnsigned), binary(Simd.Equal)),
    ...comparisons("f32", binary(Simd.FloatLess), binary(Simd.FloatEqual)),
    ...pairComparisons("i64", Simd.LessSigned),
    ...pairComparisons("u64", Simd.LessUnsigned),
  ]));
}
