/**
 * The form in which a vector instruction's meaning is stated: a function on numbers, and types that say how registers
 * become those numbers and how its result becomes bits.
 */
import type { Wave } from "../wave.ts";

export type FloatType =
  /** Denormals are flushed as the MODE register says. */
  | "f16"
  | "f32"
  | "f64"
  /** Denormals are always flushed. */
  | "f32 flushed"
  /** Denormals are never flushed. */
  | "f16 kept"
  | "f32 kept"
  | "f64 kept";

/** `b64` passes its low word; the high one is in `wave.highs` for a source and in `wave.high` for the result. */
type ValueType = FloatType | "i16" | "u16" | "i32" | "u32" | "b64";

/** `bit` is the lane's bit of a mask. */
export type SourceType = ValueType | "i24" | "u24" | "bit";

/** `carry` is a `u32` whose overflow sets the lane's flag; a `bit` is only that flag. */
export type ResultType = ValueType | "carry" | "bit";

export type Lane = (a: number, b: number, c: number, wave: Wave, lane: number) => number;

export interface LaneOp {
  readonly result: ResultType;
  readonly sources: readonly SourceType[];
  readonly lane: Lane;
}

/** By `Opcode.name`. */
export type LaneOps = Record<string, LaneOp | undefined>;

export function op(result: ResultType, sources: readonly SourceType[], lane: Lane): LaneOp {
  return { result, sources, lane };
}

export function unary(type: ValueType, lane: Lane): LaneOp {
  return op(type, [type], lane);
}

export function binary(type: ValueType, lane: Lane): LaneOp {
  return op(type, [type, type], lane);
}

export function ternary(type: ValueType, lane: Lane): LaneOp {
  return op(type, [type, type, type], lane);
}
