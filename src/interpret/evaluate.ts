/** The operations whose result follows from their operands alone: those for which `isPure` holds. */
import { type Func, stageOf } from "../ir/module.ts";
import { Flag, Op } from "../ir/ops.ts";
import { Kind, type Type } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { roundScaledInteger } from "../support/float-exact.ts";
import { frexpExponent, frexpMantissa } from "../support/float.ts";
import { type Datum, elementAt, garbage, joinElements, signed, truth, unsigned } from "./datum.ts";
import { type FloatUnit, FloatUnits } from "./floats.ts";
import {
  checkedOperation,
  compareIntegers,
  integerOperation,
  isPoison,
  saturateSigned,
  saturateUnsigned,
} from "./integers.ts";
import { Liberties } from "./liberties.ts";

export interface EvaluationOptions {
  /** Picks the garbage in undefined values, bits and memory. A well-defined program gives the same for every seed. */
  readonly seed?: number;
  /** Poison is garbage too. Otherwise it is what plain hardware would compute, which many real programs rely on. */
  readonly scramblePoison?: boolean;
  /** The chip has no f32 denormals, whatever the attributes say. By default, true on TeraScale. */
  readonly flushSingles?: boolean;
  /** `FMulAdd` rounds twice. By default it is fused. */
  readonly splitMulAdd?: boolean;
  /**
   * The seed also makes the choices that the IR leaves open: those of `liberties.ts`, where variables lie, and the order
   * in which work-items run.
   */
  readonly takeLiberties?: boolean;
}

/** Casts a pointer between address spaces, which takes a machine's memory map. */
export type PointerCast = (pointer: bigint, from: Type, to: Type) => bigint;

export class Evaluator {
  readonly floats: FloatUnits;
  private readonly lowered: boolean;
  /** Only then does a signalling NaN win a minimum or a maximum. */
  private readonly ieeeMode: boolean;
  private readonly liberties: Liberties | null;

  constructor(
    fn: Func,
    private readonly options: EvaluationOptions,
    private readonly castPointer: PointerCast,
  ) {
    this.floats = new FloatUnits(fn.attributes, options.flushSingles ?? !fn.types.widePointers);
    this.lowered = fn.lowered;
    this.liberties = options.takeLiberties === true ? new Liberties(this.floats, options.seed ?? 0) : null;
    const ieee = fn.attributes.get("amdgpu-ieee") ?? String(stageOf(fn.signature.convention) === null);
    this.ieeeMode = fn.types.widePointers && ieee === "true";
  }

  evaluate(value: Value, operands: readonly Datum[]): Datum {
    const { op, type, args } = value;
    const a = operands[0] as bigint;
    const b = operands[1] as bigint;
    const c = operands[2] as bigint;
    const width = type.element.bits;
    switch (op) {
      case Op.Freeze:
      case Op.Bitcast:
        return a;
      case Op.ExtractValue:
        return (operands[0] as readonly Datum[])[value.imm];
      case Op.InsertValue:
        return (operands[0] as readonly Datum[]).with(value.imm, operands[1]);
      case Op.ExtractElement:
        return b < args[0].type.length ? elementAt(a, width, Number(b)) : this.garbage(value, width);
      case Op.InsertElement:
        if (c >= type.length) return this.poisoned(value, type.bits, a);
        return joinElements(type.length, width, (i) => (i === Number(c) ? b : elementAt(a, width, i)));
      case Op.Shuffle: {
        const both = a | (b << BigInt(args[0].type.bits));
        const mask = value.indices;
        return joinElements(type.length, width, (i) =>
          mask[i] < 0 ? this.garbage(value, width) : elementAt(both, width, mask[i]),
        );
      }
      case Op.Reduce:
        return this.reduce(value, operands as readonly bigint[]);
      case Op.Tuple:
        return joinElements(operands.length, 32, (i) => operands[i] as bigint);
      case Op.Word:
        return elementAt(a, 32, value.imm);
      case Op.Select:
        if (args[0].type.kind !== Kind.Vector) return a === 0n ? c : b;
    }
    if (type.kind === Kind.Struct) return [0, 1].map((field) => this.elementwise(value, field, a, b, c));
    return this.finish(value, this.elementwise(value, 0, a, b, c));
  }

  /** In lowered code the bits above a half are undefined. */
  finish(value: Value, bits: bigint): bigint {
    if (!this.lowered || value.type.bits !== 16) return bits;
    return unsigned(16, bits) | (this.garbage(value, 16) << 16n);
  }

  garbage(value: Value, bits: number): bigint {
    const seed = this.options.seed ?? 0;
    const any = garbage(bits, seed, value.id);
    if (this.liberties === null || seed % 8 < 4) return any;
    // Random bits would hardly ever be small, a power of two, zero or all ones.
    return unsigned(bits, [any & 7n, 1n << (any % BigInt(Math.max(bits, 1))), 0n, -1n][seed % 4]);
  }

  private poisoned(value: Value, bits: number, usual: bigint): bigint {
    return this.options.scramblePoison === true ? this.garbage(value, bits) : usual;
  }

  /** `field` picks one part of a struct result. */
  private elementwise(value: Value, field: number, a: bigint, b = 0n, c = 0n): bigint {
    const type = value.type.kind === Kind.Struct ? value.type.fields[field] : value.type;
    if (type.kind !== Kind.Vector) return unsigned(type.bits, this.scalar(value, type, field, a, b, c));
    const part = (operand: bigint, position: number, index: number): bigint => {
      const whole = value.args[position]?.type;
      if (whole === undefined || (whole.kind !== Kind.Vector && !this.lowered)) return operand;
      return elementAt(operand, whole.bits / type.length, index);
    };
    return joinElements(type.length, type.element.bits, (i) =>
      this.scalar(value, type.element, field, part(a, 0, i), part(b, 1, i), part(c, 2, i)),
    );
  }

  private scalar(value: Value, type: Type, field: number, a: bigint, b: bigint, c: bigint): bigint {
    const op = value.op;
    if (op >= Op.UAddOverflow && op <= Op.SMulOverflow) {
      const { exact, overflows } = checkedOperation(op, value.type.fields[0].element.bits, a, b);
      return field === 0 ? exact : truth(overflows);
    }
    if (op <= Op.FindLowBit) return this.integer(value, type, a, b, c);
    if (op === Op.Frexp) {
      const unit = this.floats.of(value.type.fields[0]);
      return field === 0 ? unit.write(frexpMantissa(unit.read(a))) : BigInt(frexpExponent(unit.read(a)));
    }
    if (op <= Op.CosTurns) {
      if (this.liberties === null) return this.float(value, this.floats.of(type), op, a, b, c);
      return this.liberties.arithmetic(value, type, [a, b, c], (...step) => this.float(value, ...step));
    }
    switch (op) {
      case Op.Select:
        return a === 0n ? c : b;
      case Op.PtrAdd:
        return a + signed(value.args[1].type.element.bits, b);
      case Op.ICmp:
        return truth(compareIntegers(value.imm, value.operandType.bits, a, b));
      case Op.FCmp:
        if (this.liberties?.breaksFlags(value, value.operandType, [a, b]) === true) return this.garbage(value, 1);
        return truth(this.floats.of(value.operandType).compare(value.imm, a, b));
      case Op.IsFpClass:
        return truth((this.floats.of(value.operandType).classOf(a) & value.imm) !== 0);
      default:
        return this.convert(value, value.operandType, type, unsigned(value.operandType.bits, a));
    }
  }

  private float(value: Value, unit: FloatUnit, op: Op, a: bigint, b: bigint, c: bigint): bigint {
    if ((op === Op.FMin || op === Op.FMax) && !this.ieeeMode) {
      return unit.operate(op === Op.FMin ? Op.MinNum : Op.MaxNum, a, b, 0n);
    }
    if (op === Op.FMulAdd && this.options.splitMulAdd === true) {
      return unit.operate(Op.FAdd, unit.operate(Op.FMul, a, b, 0n), c, 0n);
    }
    return unit.operate(op, a, b, c, op === Op.Ldexp && !this.lowered ? value.args[1].type.element.bits : 32);
  }

  private integer(value: Value, type: Type, a: bigint, b: bigint, c: bigint): bigint {
    const op = value.op;
    const bits = op === Op.UCmp || op === Op.SCmp ? value.args[0].type.element.bits : type.bits;
    if (this.options.scramblePoison === true) {
      const shiftsTooFar = !this.lowered && op >= Op.Shl && op <= Op.AShr && b >= bits;
      if (shiftsTooFar || isPoison(op, value.flags, bits, a, b)) return this.garbage(value, type.bits);
    }
    return integerOperation(op, bits, a, b, c);
  }

  private convert(value: Value, from: Type, to: Type, a: bigint): bigint {
    const { op, flags } = value;
    if ((flags & Flag.NonNegative) !== 0 && signed(from.bits, a) < 0n && this.options.scramblePoison === true) {
      return this.garbage(value, to.bits);
    }
    switch (op) {
      case Op.Trunc: {
        const wrapsUnsigned = (flags & Flag.NoUnsignedWrap) !== 0 && unsigned(to.bits, a) !== a;
        const wrapsSigned = (flags & Flag.NoSignedWrap) !== 0 && signed(to.bits, a) !== signed(from.bits, a);
        return wrapsUnsigned || wrapsSigned ? this.poisoned(value, to.bits, a) : a;
      }
      case Op.ZExt:
      case Op.PtrToInt:
      case Op.IntToPtr:
        return a;
      case Op.SExt:
        return signed(from.bits, a);
      case Op.AddrSpaceCast:
        return this.castPointer(a, from, to);
      case Op.FpTrunc:
      case Op.FpExt:
        if (this.liberties !== null) return this.liberties.conversion(value, from, to, a);
        return this.floats.of(to).write(this.floats.of(from).read(a));
      case Op.SIToFp:
      case Op.UIToFp: {
        const unit = this.floats.of(to);
        const integer = op === Op.SIToFp ? signed(from.bits, a) : a;
        return unit.write(from.bits <= 53 ? Number(integer) : roundScaledInteger(unit.format, integer));
      }
      case Op.FpToSI:
      case Op.FpToUI:
      case Op.FpToSISat:
      case Op.FpToUISat:
        return this.floatToInteger(value, this.floats.of(from).read(a), to.bits);
      default:
        throw new Error(`operation ${op} is not pure`);
    }
  }

  private floatToInteger(value: Value, real: number, bits: number): bigint {
    const op = value.op;
    const beyond = 1n << BigInt(bits);
    const whole = Number.isFinite(real) ? BigInt(Math.trunc(real)) : real > 0 ? beyond : real < 0 ? -beyond : 0n;
    const saturated = (op === Op.FpToSI || op === Op.FpToSISat ? saturateSigned : saturateUnsigned)(bits, whole);
    const defined = this.lowered || op >= Op.FpToSISat || (saturated === whole && !Number.isNaN(real));
    return defined ? saturated : this.poisoned(value, bits, saturated);
  }

  private reduce(value: Value, operands: readonly bigint[]): bigint {
    const type = value.type;
    const op: Op = value.imm;
    const vector = operands[operands.length - 1];
    const hasStart = operands.length === 2;
    let total = hasStart ? operands[0] : elementAt(vector, type.bits, 0);
    for (let i = hasStart ? 0 : 1; i < value.args[operands.length - 1].type.length; i++) {
      const next = elementAt(vector, type.bits, i);
      total = type.isFloat
        ? this.floats.of(type).operate(op, total, next, 0n)
        : unsigned(type.bits, integerOperation(op, type.bits, total, next, 0n));
    }
    return total;
  }
}
