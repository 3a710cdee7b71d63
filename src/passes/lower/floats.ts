/** A short way for expansions to write arithmetic in one float format. A number stands for the nearest constant. */
import { FloatPredicate, Op } from "../../ir/ops.ts";
import { I1, I32, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { FloatFormat } from "../../support/float.ts";
import type { Operand } from "../fold/builder.ts";
import { floatConstant, formatOf } from "../fold/float-constants.ts";
import type { Expander } from "./expander.ts";

export class Floats {
  constructor(
    readonly b: Expander,
    readonly type: Type,
  ) {}

  get format(): FloatFormat {
    return formatOf(this.type);
  }

  value(operand: Operand): Value {
    return typeof operand === "number" ? floatConstant(this.b, this.type, operand) : operand;
  }

  unary(op: Op, x: Operand, flags = 0): Value {
    return this.b.emit(op, this.type, [this.value(x)], flags);
  }

  binary(op: Op, x: Operand, y: Operand, flags = 0): Value {
    return this.b.emit(op, this.type, [this.value(x), this.value(y)], flags);
  }

  neg(x: Value): Value {
    return this.unary(Op.FNeg, x);
  }

  abs(x: Value): Value {
    return this.unary(Op.FAbs, x);
  }

  add(x: Operand, y: Operand): Value {
    return this.binary(Op.FAdd, x, y);
  }

  sub(x: Operand, y: Operand): Value {
    return this.binary(Op.FSub, x, y);
  }

  mul(x: Operand, y: Operand): Value {
    return this.binary(Op.FMul, x, y);
  }

  fma(x: Operand, y: Operand, addend: Operand): Value {
    return this.b.emit(Op.Fma, this.type, [this.value(x), this.value(y), this.value(addend)]);
  }

  /** `target - x * y`, rounded once. */
  residual(target: Operand, x: Value, y: Value): Value {
    return this.fma(this.neg(x), y, target);
  }

  copySign(magnitude: Operand, sign: Value): Value {
    return this.binary(Op.CopySign, magnitude, sign);
  }

  /** `exponent` is an integer. */
  ldexp(x: Operand, exponent: Value): Value {
    return this.binary(Op.Ldexp, x, exponent);
  }

  /** `ldexp` in single precision, for an exponent from -126 to 127, whose power of two is a float. */
  scale(x: Value, exponent: Value): Value {
    const b = this.b;
    return b.features.hasFloatHelpers ? this.ldexp(x, exponent) : this.mul(x, b.shl(b.add(exponent, 127), 23));
  }

  compare(predicate: FloatPredicate, x: Value, y: Operand): Value {
    return this.b.emit(Op.FCmp, I1, [x, this.value(y)], 0, predicate, this.type);
  }

  less(x: Value, y: Operand): Value {
    return this.compare(FloatPredicate.Olt, x, y);
  }

  greater(x: Value, y: Operand): Value {
    return this.compare(FloatPredicate.Ogt, x, y);
  }

  equal(x: Value, y: Operand): Value {
    return this.compare(FloatPredicate.Oeq, x, y);
  }

  isNaN(x: Value): Value {
    return this.compare(FloatPredicate.Uno, x, x);
  }

  isFinite(x: Value): Value {
    return this.less(this.abs(x), Infinity);
  }

  select(condition: Value, whenTrue: Operand, whenFalse: Operand): Value {
    return this.b.select(condition, this.value(whenTrue), this.value(whenFalse));
  }

  fromInt(word: Value, signed: boolean): Value {
    return this.b.cast(signed ? Op.SIToFp : Op.UIToFp, word, I32, this.type);
  }

  toInt(x: Value, signed: boolean): Value {
    return this.b.cast(signed ? Op.FpToSI : Op.FpToUI, x, this.type, I32);
  }
}
