/**
 * Doubles, on the chips that have them. An operation takes high words in its first slots and low words in its last, and
 * gives its result low word first.
 */
import { opName } from "../../../ir/op-names.ts";
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { Units } from "../../../isa/terascale/alu-table.ts";
import { SourceBit } from "../../../isa/terascale/source.ts";
import { type Operand, toggled, ZERO } from "../operand.ts";
import { type Selector } from "./selector.ts";

const SIGN = 1 << 31;

export function selectDouble(s: Selector, value: Value): void {
  const [a] = value.args;
  switch (value.op) {
    case Op.FNeg:
      return s.defineWords(value, [s.word(a, 0), s.withImmediate(AluOp.XOR_INT, s.word(a, 1), SIGN)]);
    case Op.FAbs:
      return s.defineWords(value, [s.word(a, 0), s.withImmediate(AluOp.AND_INT, s.word(a, 1), ~SIGN)]);
    case Op.FAdd:
      return s.defineWords(value, emitDouble(s, AluOp.ADD_64, value.args));
    case Op.FSub:
      return s.defineWords(value, emitDouble(s, AluOp.ADD_64, value.args, SourceBit.Negate));
    case Op.FMul:
      return s.defineWords(value, emitDouble(s, AluOp.MUL_64, value.args));
    case Op.Fma:
      return s.defineWords(value, emitDouble(s, AluOp.FMA_64, value.args));
    case Op.FpTrunc:
      return s.define(value, emitDouble(s, AluOp.FLT64_TO_FLT32, value.args)[0]);
    case Op.FpExt:
      return s.defineWords(value, emitSlots(s, AluOp.FLT32_TO_FLT64, [s.float(a), ZERO], 2));
    default:
      throw s.refuse(`${opName(value.op)} of doubles`, value);
  }
}

/** `flipLast` changes the modifiers of the last operand. */
export function emitDouble(s: Selector, op: AluOp, args: readonly Value[], flipLast: number = 0): Operand[] {
  const highs = args.map((arg) => s.float(arg, args.length < 3, 1));
  highs.push(toggled(highs.pop()!, flipLast));
  const lows = args.map((arg) => s.word(arg, 0));
  if (s.fn.isa.aluRow(op).units === Units.Pair) return emitSlots(s, op, highs.concat(lows), 2);
  return emitSlots(s, op, highs.concat(highs, highs, lows), 4);
}

function emitSlots(s: Selector, op: AluOp, sources: Operand[], width: number): Operand[] {
  // Pairs go to XY and ZW about equally, so that two can share a group and no channel fills up alone.
  const first = width === 2 ? s.fn.variableCount & 2 : 0;
  return s.wide(op, first, width, sources).slice(0, 2);
}
