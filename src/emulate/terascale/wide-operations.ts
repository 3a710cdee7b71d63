/** The ALU operations that span several slots: doubles and reductions. Approximate ones give only the high word that they promise. */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { fma64 } from "../../support/float-exact.ts";
import {
  f32FromBits,
  f32ToBits,
  f64FromWords,
  f64High,
  f64Low,
  frexpExponent,
  frexpMantissa,
} from "../../support/float.ts";
import { type Flush, flushed, legacyProduct, maximum, replaceInfinity, rounded, toUint } from "./operations.ts";

/** It reads `sources[3 * slot + n]` and writes `results[slot]`, counting from its first slot. */
export type WideOperation = (sources: Int32Array, results: Int32Array, flush: Flush) => void;

let wideOperations: (WideOperation | undefined)[] | undefined;

export function wideOperationOf(op: AluOp): WideOperation | undefined {
  return (wideOperations ??= makeWideOperations())[op];
}

/** A double's high word comes in the first slot and its low word in the last; the result has its low word first. */
function makeWideOperations(): (WideOperation | undefined)[] {
  const table: (WideOperation | undefined)[] = [];
  const single = (sources: Int32Array, at: number, flush: Flush): number =>
    flushed(f32FromBits(sources[at]), flush.singleIn);
  const double = (sources: Int32Array, at: number, span: number, flush: Flush): number =>
    flushed(f64FromWords(sources[3 * (span - 1) + at], sources[at]), flush.doubleIn);
  const give = (results: Int32Array, value: number, flush: Flush): void => {
    const kept = flushed(value, flush.doubleOut);
    results[0] = results[2] = f64Low(kept);
    results[1] = results[3] = f64High(kept);
  };

  const arithmetic = (op: AluOp, span: number, compute: (a: number, b: number, c: number) => number): void => {
    table[op] = (sources, results, flush) =>
      give(
        results,
        compute(double(sources, 0, span, flush), double(sources, 1, span, flush), double(sources, 2, span, flush)),
        flush,
      );
  };
  arithmetic(AluOp.ADD_64, 2, (a, b) => a + b);
  arithmetic(AluOp.MUL_64, 4, (a, b) => a * b);
  arithmetic(AluOp.FMA_64, 4, fma64);
  arithmetic(AluOp.MULADD_64, 4, (a, b, c) => a * b + c);
  arithmetic(AluOp.MIN_64, 2, (a, b) => (a <= b ? Math.min(a, b) : b));
  arithmetic(AluOp.MAX_64, 2, (a, b) => (a >= b ? Math.max(a, b) : b));
  arithmetic(AluOp.FRACT_64, 2, (a) => Math.min(a - Math.floor(a), 1 - 2 ** -53));

  const comparison = (op: AluOp, compute: (a: number, b: number) => boolean): void => {
    table[op] = (sources, results, flush) =>
      results.fill(compute(double(sources, 0, 2, flush), double(sources, 1, 2, flush)) ? -1 : 0);
  };
  comparison(AluOp.SETE_64, (a, b) => a === b);
  comparison(AluOp.SETNE_64, (a, b) => a !== b);
  comparison(AluOp.SETGT_64, (a, b) => a > b);
  comparison(AluOp.SETGE_64, (a, b) => a >= b);
  comparison(AluOp.PRED_SETE_64, (a, b) => a !== b);
  comparison(AluOp.PRED_SETGT_64, (a, b) => !(a > b));
  comparison(AluOp.PRED_SETGE_64, (a, b) => !(a >= b));

  // These take both words in one slot.
  const estimate = (op: AluOp, compute: (a: number) => number): void => {
    table[op] = (sources, results, flush) => {
      give(results, compute(flushed(f64FromWords(sources[1], sources[0]), flush.doubleIn)), flush);
      results[0] = results[2] = 0;
    };
  };
  estimate(AluOp.RECIP_64, (a) => 1 / a);
  estimate(AluOp.RECIP_CLAMPED_64, (a) => replaceInfinity(1 / a, Number.MAX_VALUE));
  estimate(AluOp.RECIPSQRT_64, (a) => 1 / Math.sqrt(a));
  estimate(AluOp.RECIPSQRT_CLAMPED_64, (a) => replaceInfinity(1 / Math.sqrt(a), Number.MAX_VALUE));
  estimate(AluOp.SQRT_64, Math.sqrt);

  table[AluOp.FLT32_TO_FLT64] = (sources, results, flush) => give(results, single(sources, 0, flush), flush);
  table[AluOp.FLT64_TO_FLT32] = (sources, results, flush) => {
    results[0] = f32ToBits(flushed(Math.fround(double(sources, 0, 2, flush)), flush.singleOut));
    results[1] = 0;
  };
  table[AluOp.FREXP_64] = (sources, results, flush) => {
    const value = double(sources, 0, 2, flush);
    give(results, Number.isFinite(value) ? frexpMantissa(value) : NaN, flush);
    results.fill(Number.isFinite(value) ? frexpExponent(value) : -1, 0, 2);
  };
  table[AluOp.MUL_64_ALT] = table[AluOp.MUL_64];
  table[AluOp.FLT32_TO_FLT64_ALT] = table[AluOp.FLT32_TO_FLT64];
  table[AluOp.FLT64_TO_FLT32_ALT] = table[AluOp.FLT64_TO_FLT32];

  const reduction = (op: AluOp, start: number, step: (sum: number, a: number, b: number) => number): void => {
    table[op] = (sources, results, flush) => {
      let sum = start;
      for (let at = 9; at >= 0; at -= 3) sum = step(sum, single(sources, at, flush), single(sources, at + 1, flush));
      results.fill(f32ToBits(sum));
    };
  };
  reduction(AluOp.DOT4, -0, (sum, a, b) => rounded(sum + rounded(legacyProduct(a, b))));
  reduction(AluOp.DOT4_IEEE, -0, (sum, a, b) => rounded(sum + rounded(a * b)));
  reduction(AluOp.MAX4, NaN, maximum);
  // The first sources of slots Z, W and X are the direction. The results are T, S, twice the major axis, and the face.
  table[AluOp.CUBE] = (sources, results, flush) => {
    const [x, y, z] = [single(sources, 6, flush), single(sources, 9, flush), single(sources, 0, flush)];
    let onFace = x < 0 ? [-y, z, 2 * x, 1] : [-y, -z, 2 * x, 0];
    if (Math.abs(z) >= Math.abs(x) && Math.abs(z) >= Math.abs(y))
      onFace = z < 0 ? [-y, -x, 2 * z, 5] : [-y, x, 2 * z, 4];
    else if (Math.abs(y) >= Math.abs(x)) onFace = y < 0 ? [-z, x, 2 * y, 3] : [z, x, 2 * y, 2];
    for (let slot = 0; slot < 4; slot++) results[slot] = f32ToBits(onFace[slot]);
  };
  table[AluOp.FLT_TO_UINT4] = (sources, results, flush) => {
    let packed = 0;
    for (let slot = 0; slot < 4; slot++) packed |= (toUint(single(sources, 3 * slot, flush)) & 255) << (8 * slot);
    results.fill(packed);
  };
  return table;
}
