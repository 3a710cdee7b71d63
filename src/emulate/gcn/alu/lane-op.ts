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

/** `b64` passes its low word; the high one is in `wave.highA`, `highB` or `highC` for a source and in `wave.high` for the result. */
type ValueType = FloatType | "i16" | "u16" | "i32" | "u32" | "b64";

/** `bit` is the lane's bit of a mask. */
export type SourceType = ValueType | "i24" | "u24" | "bit";

export type ResultType = ValueType | "bit";

export type Lane = (a: number, b: number, c: number, wave: Wave, lane: number) => number;

export interface LaneOp {
  readonly result: ResultType;
  readonly sources: readonly SourceType[];
  readonly lane: Lane;
  /** Takes the place of `lane` when the wave does not round to nearest. */
  readonly directed?: Lane;
  /** The function leaves the lane's bit of a second result, a mask, in `wave.carry`. */
  readonly carries: boolean;
}

/** By `Opcode.name`. */
export type LaneOps = Record<string, LaneOp | undefined>;

export function op(result: ResultType, sources: readonly SourceType[], lane: Lane): LaneOp {
  return { result, sources, lane, carries: false };
}

export function carrying(plain: LaneOp): LaneOp {
  return { ...plain, carries: true };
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
