/**
 * Selection of comparisons, logic on conditions, and selects.
 *
 * A condition is always kept as a lane mask, whose bits for inactive lanes mean nothing. SCC is never live for long:
 * whoever needs a uniform condition there computes it again, right before use.
 */
import { FloatPredicate, IntPredicate, invertPredicate, Op } from "../../../ir/ops.ts";
import { F32 } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Level } from "../divergence.ts";
import { Bank, type Ref } from "../machine.ts";
import { floatSource, formatIndex } from "./float.ts";
import type { Selector } from "./selector.ts";

const INT_TESTS = ["f", "lt", "eq", "le", "gt", "ne", "ge", "t"];
const FLOAT_TESTS = [
  "f",
  "lt",
  "eq",
  "le",
  "gt",
  "lg",
  "ge",
  "o",
  "u",
  "nge",
  "nlg",
  "ngt",
  "nle",
  "neq",
  "nlt",
  "tru",
];
const FLOAT_FORMATS = ["f16", "f32", "f64"];

/** Opcode names by a key of their parts, so that each is put together once. */
const compareNames: (string | undefined)[] = [];

function intCompareName(predicate: IntPredicate, wide: boolean, scalar: boolean): string {
  return (compareNames[predicate | (wide ? 16 : 0) | (scalar ? 32 : 0)] ??= [
    scalar ? "s_cmp" : "v_cmp",
    scalar && predicate === IntPredicate.Ne ? "lg" : INT_TESTS[predicate & 7],
    `${predicate >= IntPredicate.Slt ? "i" : "u"}${wide ? 64 : 32}`,
  ].join("_"));
}

function floatCompareName(predicate: FloatPredicate, format: number): string {
  return (compareNames[64 + 16 * format + predicate] ??= `v_cmp_${FLOAT_TESTS[predicate]}_${FLOAT_FORMATS[format]}`);
}

function isNot(s: Selector, value: Value): boolean {
  return s.is(Op.Xor, value) && value.args[1].op === Op.Const && value.args[1].imm === 1;
}

/** Sets SCC by a scalar comparison, if there is one for it. */
function compareScalars(s: Selector, compare: Value): boolean {
  const ofFloats = s.features.hasScalarFloats && s.is(Op.FCmp, compare) && compare.operandType === F32;
  if (!(ofFloats || s.is(Op.ICmp, compare)) || !s.isScalar(compare.args[0]) || !s.isScalar(compare.args[1]))
    return false;
  const name = ofFloats
    ? `s_cmp_${FLOAT_TESTS[compare.imm]}_f32`
    : intCompareName(compare.imm, compare.args[0].type.bits === 64, true);
  if (s.fn.set.find(name) === undefined) return false;
  s.salu(name, s.ref(compare.args[0]), s.ref(compare.args[1]));
  return true;
}

/** Puts a uniform condition in SCC. Gives false when SCC holds its opposite. */
export function conditionToScc(s: Selector, condition: Value): boolean {
  let sense = true;
  let inner = condition;
  for (; isNot(s, inner); inner = inner.args[0]) sense = !sense;
  // It comes right before its branch, and has left its answer there.
  if (inner.op === Op.Intrinsic && inner.intrinsic.name === "skerry.retire") return sense;
  if (!compareScalars(s, inner)) s.maskOp("s_and_b64", s.ref(inner), Operand.Exec);
  return sense;
}

/** A uniform word with a constant beside it gets a pair of SGPRs, which later comparisons share. */
function comparand(s: Selector, value: Value): Ref {
  const ref = s.ref(value);
  if (!s.is(Op.Tuple, value) || value.args[1].op !== Op.Const || !s.isScalar(value)) return ref;
  return s.remember(`comparand ${value.id}`, () => s.mapWords(ref, (word) => s.copy(Bank.Scalar, word)));
}

function compareVectors(s: Selector, compare: Value, predicate: number): Ref {
  const [a, b] = compare.args;
  if (compare.op === Op.ICmp) {
    return s.valu(intCompareName(predicate, a.type.bits === 64, false), comparand(s, a), comparand(s, b));
  }
  const type = compare.operandType;
  return s.valu(floatCompareName(predicate, formatIndex(type)), floatSource(s, a, type, 0), floatSource(s, b, type, 1));
}

/** The mask of a condition's opposite, where that takes no more than the condition itself; otherwise null. */
export function freeOpposite(s: Selector, condition: Value): Ref | null {
  if (isNot(s, condition)) return s.ref(condition.args[0]);
  if (!s.absorbs(Op.ICmp, condition) && !s.absorbs(Op.FCmp, condition)) return null;
  return compareVectors(s, condition, invertPredicate(condition.op, condition.imm));
}

export function selectCondition(s: Selector, value: Value): Ref {
  const [a, b] = value.args;
  switch (value.op) {
    case Op.ICmp:
    case Op.FCmp:
      if (compareScalars(s, value)) return s.maskOp("s_cselect_b64", s.constantMask(true), s.constantMask(false));
      return compareVectors(s, value, value.imm);
    case Op.IsFpClass: {
      const name = `v_cmp_class_${FLOAT_FORMATS[formatIndex(value.operandType)]}`;
      // In a VGPR the mask is read whole, which the half form does not promise for a constant.
      const classes = value.operandType.bits === 16 ? s.vgpr(s.constant(value.imm)) : s.constant(value.imm);
      return s.valu(name, floatSource(s, a, value.operandType, 0), classes);
    }
    case Op.And:
    case Op.Or: {
      const and = value.op === Op.And;
      if (isNot(s, b)) return s.maskOp(and ? "s_andn2_b64" : "s_orn2_b64", s.ref(a), s.ref(b.args[0]));
      if (isNot(s, a)) return s.maskOp(and ? "s_andn2_b64" : "s_orn2_b64", s.ref(b), s.ref(a.args[0]));
      return s.maskOp(and ? "s_and_b64" : "s_or_b64", s.ref(a), s.ref(b));
    }
    case Op.Xor:
      return s.maskOp("s_xor_b64", s.ref(a), s.ref(b));
    case Op.Select: {
      const condition = s.ref(a);
      const whenTrue = s.maskOp("s_and_b64", s.ref(b), condition);
      return s.maskOp("s_or_b64", whenTrue, s.maskOp("s_andn2_b64", s.ref(value.args[2]), condition));
    }
    default:
      throw new Error(`operation ${value.op} on i1 was not lowered`);
  }
}

export function selectSelect(s: Selector, value: Value): Ref {
  const [condition, whenTrue, whenFalse] = value.args;
  if (s.level(value) === Level.Scalar) {
    const a = s.ref(whenTrue);
    const b = s.ref(whenFalse);
    return conditionToScc(s, condition) ? s.salu("s_cselect_b32", a, b) : s.salu("s_cselect_b32", b, a);
  }
  // The short form wants a VGPR for the true side.
  const worthSwapping = isNot(s, condition) || (!s.isVector(s.ref(whenTrue)) && s.isVector(s.ref(whenFalse)));
  const opposite = worthSwapping ? freeOpposite(s, condition) : null;
  const mask = opposite ?? s.ref(condition);
  const first = floatSource(s, opposite === null ? whenFalse : whenTrue, F32, 0);
  return s.valu("v_cndmask_b32", first, floatSource(s, opposite === null ? whenTrue : whenFalse, F32, 1), mask);
}
