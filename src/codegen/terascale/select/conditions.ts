/**
 * Comparisons, and the selects and branches that use them. The hardware tests only equal, not equal, greater and
 * greater or equal, so a comparison may have to be computed as its inverse; its users then exchange their arms.
 */
import { Flag, FloatPredicate, IntPredicate, invertPredicate, Op } from "../../../ir/ops.ts";
import { F64 } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { NO_OPERAND, type Operand, ZERO } from "../operand.ts";
import { negated } from "./arithmetic.ts";
import { emitDouble } from "./doubles.ts";
import { isConstant, type Selector } from "./selector.ts";

const FLOAT_ONE = 0x3f800000;

/** The hardware's tests, which index the lists below. */
const enum Test {
  Equal,
  NotEqual,
  Greater,
  GreaterOrEqual,
  UnsignedGreater,
  UnsignedGreaterOrEqual,
}

// prettier-ignore
const INTEGER_MASKS = [AluOp.SETE_INT, AluOp.SETNE_INT, AluOp.SETGT_INT, AluOp.SETGE_INT, AluOp.SETGT_UINT, AluOp.SETGE_UINT];
// prettier-ignore
const INTEGER_PREDICATES = [AluOp.PRED_SETE_INT, AluOp.PRED_SETNE_INT, AluOp.PRED_SETGT_INT, AluOp.PRED_SETGE_INT, AluOp.PRED_SETGT_UINT, AluOp.PRED_SETGE_UINT];
const FLOAT_MASKS = [AluOp.SETE_DX10, AluOp.SETNE_DX10, AluOp.SETGT_DX10, AluOp.SETGE_DX10];
const FLOAT_ONES = [AluOp.SETE, AluOp.SETNE, AluOp.SETGT, AluOp.SETGE];
const FLOAT_PREDICATES = [AluOp.PRED_SETE, AluOp.PRED_SETNE, AluOp.PRED_SETGT, AluOp.PRED_SETGE];
const DOUBLE_MASKS = [AluOp.SETE_64, AluOp.SETNE_64, AluOp.SETGT_64, AluOp.SETGE_64];
const DOUBLE_PREDICATES = [AluOp.PRED_SETE_64, AluOp.PRED_SETE_64, AluOp.PRED_SETGT_64, AluOp.PRED_SETGE_64];

/** The predicate's low bits are less, equal and greater; a test for less takes its operands the other way round. */
function isSwapped(predicate: number): boolean {
  return (predicate & 0b101) === 0b001;
}

/** Null for a float predicate that no one instruction computes. */
function testOf({ op, flags }: Value, predicate: number): Test | null {
  const order = predicate & 7;
  const test =
    order === 0b010
      ? Test.Equal
      : order === 0b101
        ? Test.NotEqual
        : (order & 0b010) === 0
          ? Test.Greater
          : Test.GreaterOrEqual;
  if (op === Op.ICmp) return test >= Test.Greater && predicate < 8 ? test + 2 : test;
  if (order === 0 || order === 7) return null;
  return (flags & Flag.NoNaNs) !== 0 || predicate >= 8 === (test === Test.NotEqual) ? test : null;
}

/** Source `index` of the hardware's test. */
function tested(s: Selector, { op, args }: Value, predicate: number, index: number): Operand {
  const value = args[isSwapped(predicate) ? 1 - index : index];
  return op === Op.ICmp ? s.use(value) : s.float(value);
}

function emitTest(s: Selector, op: AluOp, compare: Value, predicate: number): Operand {
  return s.alu2(op, tested(s, compare, predicate, 0), tested(s, compare, predicate, 1));
}

export function selectComparison(s: Selector, compare: Value): void {
  const predicate = compare.imm;
  if (compare.op === Op.ICmp) {
    const op = INTEGER_MASKS[testOf(compare, predicate)!];
    return s.define(compare, emitTest(s, op, compare, predicate));
  }
  const test = testOf(compare, predicate);
  if (test !== null && compare.operandType !== F64)
    return s.define(compare, emitTest(s, FLOAT_MASKS[test], compare, predicate));
  if (predicate < 8 || test !== null) return s.define(compare, floatMask(s, compare, predicate));
  const inverse = floatMask(s, compare, invertPredicate(Op.FCmp, predicate));
  s.inverses[compare.id] = inverse;
  s.define(compare, s.alu1(AluOp.NOT_INT, inverse));
}

/** The predicate is an ordered one, or one that has a test. */
function floatMask(s: Selector, compare: Value, predicate: FloatPredicate): Operand {
  const [a, b] = compare.args;
  const emit = (test: Test, first: Value, second: Value): Operand => {
    if (compare.operandType !== F64) return s.alu2(FLOAT_MASKS[test], s.float(first), s.float(second));
    if (s.fn.isa.alu[DOUBLE_MASKS[test]] !== null) return emitDouble(s, DOUBLE_MASKS[test], [first, second])[0];
    // Before Evergreen there are only the predicate forms, which give zero for true.
    const [result] = emitDouble(s, DOUBLE_PREDICATES[test], [first, second]);
    return s.alu2(test === Test.NotEqual ? AluOp.SETNE_INT : AluOp.SETE_INT, result, ZERO);
  };
  const test = testOf(compare, predicate);
  if (test !== null) return isSwapped(predicate) ? emit(test, b, a) : emit(test, a, b);
  if (predicate === FloatPredicate.False) return ZERO;
  if (predicate === FloatPredicate.One) return s.alu2(AluOp.OR_INT, emit(Test.Greater, a, b), emit(Test.Greater, b, a));
  if (a === b || (compare.operandType !== F64 && isZero(b))) return emit(Test.Equal, a, a);
  return s.alu2(AluOp.AND_INT, emit(Test.Equal, a, a), emit(Test.Equal, b, b));
}

function isZero(value: Value): boolean {
  return isConstant(value, 0);
}

function comparesWords(condition: Value): boolean {
  return condition.op === Op.ICmp || (condition.op === Op.FCmp && condition.operandType !== F64);
}

/** Ends the block by leaving on only the lanes in which `condition` equals `wanted`. */
export function selectPredicate(s: Selector, condition: Value, wanted: boolean): void {
  if (comparesWords(condition)) {
    const predicate = wanted ? condition.imm : invertPredicate(condition.op, condition.imm);
    const test = testOf(condition, predicate);
    const ops = condition.op === Op.ICmp ? INTEGER_PREDICATES : FLOAT_PREDICATES;
    if (test !== null && s.usesOf(condition) === 1) {
      return s.predicate(ops[test], tested(s, condition, predicate, 0), tested(s, condition, predicate, 1));
    }
  }
  if ((condition.op === Op.And || condition.op === Op.Or) && s.usesOf(condition) === 1) {
    if (combineInPredicate(s, condition, 1, wanted) || combineInPredicate(s, condition, 0, wanted)) return;
  }
  const inverse = s.inverses[condition.id];
  const op = wanted === (inverse === NO_OPERAND) ? AluOp.PRED_SETNE_INT : AluOp.PRED_SETE_INT;
  s.predicate(op, inverse === NO_OPERAND ? s.use(condition) : inverse, ZERO);
}

/** As unsigned masks, `a & b` is `a > ~b` and `a | b` is `a >= ~b`. Operand `index` is `b`, if it is free to invert. */
function combineInPredicate(s: Selector, { op, args, block }: Value, index: number, wanted: boolean): boolean {
  const compare = args[index];
  if (!comparesWords(compare) || s.usesOf(compare) > 1 || compare.block !== block) return false;
  const predicate = invertPredicate(compare.op, compare.imm);
  const test = testOf(compare, predicate);
  if (test === null) return false;
  const a = s.use(args[1 - index]);
  const notB = emitTest(s, (compare.op === Op.ICmp ? INTEGER_MASKS : FLOAT_MASKS)[test], compare, predicate);
  const order = (op === Op.And) === wanted ? AluOp.PRED_SETGT_UINT : AluOp.PRED_SETGE_UINT;
  s.predicate(order, wanted ? a : notB, wanted ? notB : a);
  return true;
}

export function selectChoice(s: Selector, select: Value): Operand {
  const { args } = select;
  const condition = args[0];
  const whenTrue = args[1];
  const whenFalse = args[2];
  if (select.type.bits > 1) {
    const number = isZero(whenFalse)
      ? conditionAsNumber(s, condition, whenTrue, false)
      : isZero(whenTrue)
        ? conditionAsNumber(s, condition, whenFalse, true)
        : null;
    if (number !== null) return number;
  }
  return choose(s, condition, s.use(whenTrue), s.use(whenFalse));
}

export function choose(s: Selector, condition: Value, a: Operand, b: Operand): Operand {
  const direct = comparesWords(condition) ? chooseBySign(s, condition, a, b) : null;
  if (direct !== null) return direct;
  const inverse = s.inverses[condition.id];
  return inverse === NO_OPERAND
    ? s.alu3(AluOp.CNDE_INT, s.use(condition), b, a)
    : s.alu3(AluOp.CNDE_INT, inverse, a, b);
}

/** `number` where the condition holds (or with `inverted`, where it does not), else zero: if one instruction gives that. */
function conditionAsNumber(s: Selector, condition: Value, number: Value, inverted: boolean): Operand | null {
  if (!inverted && isConstant(number, -1)) return s.use(condition);
  if (!comparesWords(condition)) return null;
  const predicate = inverted ? invertPredicate(condition.op, condition.imm) : condition.imm;
  const test = testOf(condition, predicate);
  if (test === null) return null;
  if (condition.op === Op.FCmp) {
    return isConstant(number, FLOAT_ONE) ? emitTest(s, FLOAT_ONES[test], condition, predicate) : null;
  }
  if (!isConstant(number, 1) || test !== Test.UnsignedGreater || s.fn.isa.alu[AluOp.SUBB_UINT] === null) return null;
  const less = condition.args[isSwapped(predicate) ? 0 : 1];
  const greater = condition.args[isSwapped(predicate) ? 1 : 0];
  // The carry need not wait for the sum.
  if (less.op === Op.Add && less.args.includes(greater)) {
    return s.alu2(AluOp.ADDC_UINT, s.use(less.args[0]), s.use(less.args[1]));
  }
  return s.alu2(AluOp.SUBB_UINT, s.use(less), s.use(greater));
}

/** The conditional moves compare their first source with zero. */
function chooseBySign(s: Selector, compare: Value, a: Operand, b: Operand): Operand | null {
  const value = compare.args[0];
  const bound = compare.args[1];
  if (compare.op === Op.FCmp) {
    if (!isZero(bound)) return null;
    const direct = testOf(compare, compare.imm);
    const inverted = direct === null || direct === Test.NotEqual;
    const predicate = inverted ? invertPredicate(Op.FCmp, compare.imm) : compare.imm;
    const test = testOf(compare, predicate);
    if (test === null) return null;
    const op = test === Test.Equal ? AluOp.CNDE : test === Test.Greater ? AluOp.CNDGT : AluOp.CNDGE;
    const number = s.float(value, false);
    return s.alu3(op, isSwapped(predicate) ? negated(number) : number, inverted ? b : a, inverted ? a : b);
  }
  let predicate: IntPredicate = compare.imm;
  if (predicate === IntPredicate.Sgt && isConstant(bound, -1)) predicate = IntPredicate.Sge;
  else if (predicate === IntPredicate.Slt && isConstant(bound, 1)) predicate = IntPredicate.Sle;
  else if (!isZero(bound)) return null;
  switch (predicate) {
    case IntPredicate.Eq:
      return s.alu3(AluOp.CNDE_INT, s.use(value), a, b);
    case IntPredicate.Ne:
      return s.alu3(AluOp.CNDE_INT, s.use(value), b, a);
    case IntPredicate.Sgt:
      return s.alu3(AluOp.CNDGT_INT, s.use(value), a, b);
    case IntPredicate.Sle:
      return s.alu3(AluOp.CNDGT_INT, s.use(value), b, a);
    case IntPredicate.Sge:
      return s.alu3(AluOp.CNDGE_INT, s.use(value), a, b);
    case IntPredicate.Slt:
      return s.alu3(AluOp.CNDGE_INT, s.use(value), b, a);
    default:
      return null;
  }
}
