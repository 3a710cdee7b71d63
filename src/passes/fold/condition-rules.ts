/** Rules for conditions: their logic, comparisons of words, and selects. The terms are those of `word-rules.ts`. */
import { IntPredicate, invertPredicate, Op } from "../../ir/ops.ts";
import { I1 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { FoldingBuilder } from "./builder.ts";
import { compareWords, Relation, SIGNED } from "./evaluate.ts";
import { hasConstant, isConstant, maximum } from "./known-bits.ts";
import { signedMaximum, signedMinimum } from "./word-rules.ts";

function isNegated(condition: Value): boolean {
  return hasConstant(condition, Op.Xor);
}

export function foldLogic(b: FoldingBuilder, op: Op, x: Value, y: Value): Value | null {
  if (x === y) return op === Op.Xor ? b.fn.bool(false) : x;
  if (y.op !== Op.Const) return null;
  if (op === Op.And) return y.imm === 0 ? y : x;
  if (y.imm === 0) return x;
  if (op === Op.Or) return y;
  if (x.op === Op.Const) return b.fn.bool(x.imm === 0);
  if (isNegated(x)) return x.args[0];
  if (x.op !== Op.ICmp && x.op !== Op.FCmp) return null;
  return b.emit(x.op, I1, [x.args[0], x.args[1]], x.flags, invertPredicate(x.op, x.imm), x.data);
}

export function foldWordCompare(b: FoldingBuilder, predicate: IntPredicate, x: Value, y: Value): Value | null {
  if (x === y) return b.fn.bool((predicate & Relation.Equal) !== 0);
  if (y.op !== Op.Const) return null;
  if (x.op === Op.Const) return b.fn.bool(compareWords(predicate, x.imm, y.imm));
  if (x.op === Op.Select && x.args[1].op === Op.Const && x.args[2].op === Op.Const) {
    const whenTrue = b.fn.bool(compareWords(predicate, x.args[1].imm, y.imm));
    return b.select(x.args[0], whenTrue, b.fn.bool(compareWords(predicate, x.args[2].imm, y.imm)));
  }
  const possible = possibleRelations(x, y.imm, (predicate & SIGNED) !== 0);
  if ((possible & predicate) === 0 || (possible & ~predicate) === 0) return b.fn.bool((possible & predicate) !== 0);
  if (predicate !== IntPredicate.Eq && predicate !== IntPredicate.Ne) return null;
  if (hasConstant(x, Op.Xor)) return b.icmp(predicate, x.args[0], x.args[1].imm ^ y.imm);
  return y.imm === 0 && (x.op === Op.Xor || x.op === Op.Sub) ? b.icmp(predicate, x.args[0], x.args[1]) : null;
}

/** The set of `Relation` in which `x` can stand to a constant. */
function possibleRelations(x: Value, constant: number, signed: boolean): number {
  const limit = signed ? constant : constant >>> 0;
  const least = signed ? signedMinimum(x) : 0;
  const greatest = signed ? signedMaximum(x) : maximum(x);
  const canEqual = least <= limit && limit <= greatest && (constant & x.knownZero) === 0;
  return (
    (least < limit ? Relation.Less : 0) | (canEqual ? Relation.Equal : 0) | (greatest > limit ? Relation.Greater : 0)
  );
}

export function foldSelect(b: FoldingBuilder, condition: Value, x: Value, y: Value): Value | null {
  if (condition.op === Op.Const) return condition.imm !== 0 ? x : y;
  if (x === y || y.op === Op.Undef || condition.op === Op.Undef) return x;
  if (x.op === Op.Undef) return y;
  if (isNegated(condition)) return b.select(condition.args[0], y, x);
  if (x.op === Op.Select && x.args[0] === condition) return b.select(condition, x.args[1], y);
  if (y.op === Op.Select && y.args[0] === condition) return b.select(condition, x, y.args[2]);
  if (x.type !== I1) return null;
  if (isConstant(y, 0) || y === condition) return b.and(condition, x);
  if (isConstant(x, 1) || x === condition) return b.or(condition, y);
  if (isConstant(x, 0)) return b.and(b.not(condition), y);
  if (isConstant(y, 1)) return b.or(b.not(condition), x);
  return null;
}
