/**
 * Every constant, argument and instruction is a `Value`, all of one shape. There are no use lists: a pass sets
 * `replacement` and `redirectOperands` follows it. Other facts live in side tables indexed by `id`.
 */
import type { Block } from "./block.ts";
import { Effect, type Intrinsic } from "./intrinsics.ts";
import { emptyList } from "./lists.ts";
import type { MemoryAccess } from "./memory-access.ts";
import type { GlobalValue, Signature } from "./module.ts";
import { Flag, Op } from "./ops.ts";
import type { Type } from "./types.ts";

export interface InlineAssembly {
  readonly text: string;
  readonly constraints: string;
  readonly sideEffects: boolean;
}

/** Which of these a value holds follows from its `Op`. */
export type Payload =
  null | bigint | Type | MemoryAccess | GlobalValue | Signature | Intrinsic | InlineAssembly | readonly number[];

/** For whatever has no operands and will never be given any. */
export const NO_ARGS = /* @__PURE__ */ emptyList<Value>();

export class Value {
  /** Null for a leaf. */
  block: Block | null = null;
  replacement: Value | null = null;
  /** A set of `Flag`. */
  flags = 0;
  /** Two signed 32-bit integers whose meaning follows from `op`. */
  imm = 0;
  imm2 = 0;
  data: Payload = null;
  /** In lowered code, the bits of an i32 that are certainly zero. */
  knownZero = 0;
  /** In lowered code, how many of an i32's top bits are certainly equal. */
  signBits = 1;

  constructor(
    /** Dense within its function, leaves included. */
    readonly id: number,
    public op: Op,
    public type: Type,
    public args: Value[],
    /** The offset in the function's source text, for diagnostics. */
    public position: number,
  ) {}

  get access(): MemoryAccess {
    return this.data as MemoryAccess;
  }

  get symbol(): GlobalValue {
    return this.data as GlobalValue;
  }

  get intrinsic(): Intrinsic {
    return this.data as Intrinsic;
  }

  get signature(): Signature {
    return this.data as Signature;
  }

  /** Of a test or a conversion. Lowered code needs it, because there a word of any type may be the operand. */
  get operandType(): Type {
    return this.data as Type;
  }

  /** A shuffle's mask, or a switch's successors. */
  get indices(): readonly number[] {
    return this.data as readonly number[];
  }
}

/** What a value stands for once all replacements are followed. */
export function resolve(value: Value): Value {
  let last = value;
  while (last.replacement !== null) last = last.replacement;
  if (last !== value) value.replacement = last;
  return last;
}

export function redirectOperands(value: Value): void {
  const args = value.args;
  for (let i = 0; i < args.length; i++) if (args[i].replacement !== null) args[i] = resolve(args[i]);
}

/** A constant's bits, as an unsigned number. */
export function constantBits(constant: Value): bigint {
  if (constant.type.bits > 64) return constant.data as bigint;
  if (constant.imm2 === 0) return BigInt(constant.imm >>> 0);
  return (BigInt(constant.imm2 >>> 0) << 32n) | BigInt(constant.imm >>> 0);
}

/** It must stay even when nothing uses its result. */
export function hasSideEffects(value: Value): boolean {
  if (value.op === Op.Load) return !value.access.isPlain;
  if (value.op === Op.Intrinsic)
    return (
      (value.intrinsic.effects & (Effect.WritesMemory | Effect.Ordered)) !== 0 || (value.flags & Flag.Volatile) !== 0
    );
  if (value.op === Op.InlineAsm) return (value.data as InlineAssembly).sideEffects || value.type.bits === 0;
  return value.op > Op.Load;
}
