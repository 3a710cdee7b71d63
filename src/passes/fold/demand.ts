/**
 * Which words of each value in lowered code are needed, and by how many operands. Demand flows back from the side
 * effects in one backward sweep, and round loops through a work list. A value is visited again only when another of its
 * words is wanted, so the time is linear. Each block must follow its dominators.
 */
import type { Block } from "../../ir/block.ts";
import { emptyList } from "../../ir/lists.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { I64 } from "../../ir/types.ts";
import { hasSideEffects, redirectOperands, resolve, type Value } from "../../ir/value.ts";
import { int32Table } from "../../support/tables.ts";

export const LOW_WORD = 1;
export const HIGH_WORD = 2;
export const ALL_WORDS = -1;

/** Only the low word of a 64-bit result is wanted, and it depends on no operand's high word. */
export function needsOnlyLowWords(value: Value, demanded: number): boolean {
  if (demanded !== LOW_WORD || value.type !== I64) return false;
  const op = value.op;
  if (op === Op.Shl) return value.args[1].op === Op.Const;
  return op === Op.Add || op === Op.Sub || op === Op.MadWideU || op === Op.MadWideS;
}

export class Demand {
  /** Bit i is set if word i, modulo 32, is needed; 0 for a dead value. */
  readonly words: Int32Array;
  readonly uses: Int32Array;
  /** Wanted on a back edge, or by something that is, when the sweep had passed them. */
  private readonly late = emptyList<Value>();

  /** Also follows the replacements of the operands of all that is needed. */
  constructor(fn: Func) {
    this.words = int32Table(fn.valueCount);
    this.uses = int32Table(fn.valueCount);
    const carried = emptyList<Value>();
    for (let b = fn.blocks.length - 1; b >= 0; b--) {
      this.sweepBody(fn.blocks[b].body);
      if (fn.blocks[b].phis.length > 0) this.sweepPhis(fn.blocks[b], carried);
    }
    for (let i = 0; i < carried.length; i++) this.wantLate(carried[i], ALL_WORDS);
    while (this.late.length > 0) this.passOnLate(this.late.pop()!);
  }

  private sweepBody(body: readonly Value[]): void {
    const { words, uses } = this;
    for (let v = body.length - 1; v >= 0; v--) {
      const value = body[v];
      if (value.op >= Op.Load && hasSideEffects(value) && value.replacement === null) words[value.id] = ALL_WORDS;
      const demanded = words[value.id];
      if (demanded === 0) continue;
      const args = value.args;
      const wantsAll = demanded === ALL_WORDS && value.op !== Op.Word;
      for (let i = 0; i < args.length; i++) {
        let arg = args[i];
        if (arg.replacement !== null) arg = args[i] = resolve(arg);
        uses[arg.id]++;
        words[arg.id] |= wantsAll ? ALL_WORDS : wordsOfOperand(value, demanded, i);
      }
    }
  }

  private sweepPhis({ phis, preds, index }: Block, carried: Value[]): void {
    for (let p = 0; p < phis.length; p++) {
      if (this.words[phis[p].id] === 0) continue;
      this.countUses(phis[p]);
      const args = phis[p].args;
      for (let i = 0; i < args.length; i++) {
        if (preds[i].index < index) this.words[args[i].id] = ALL_WORDS;
        else carried.push(args[i]);
      }
    }
  }

  private countUses(user: Value): void {
    redirectOperands(user);
    for (let i = 0; i < user.args.length; i++) this.uses[user.args[i].id]++;
  }

  private wantLate(value: Value, words: number): void {
    const before = this.words[value.id];
    if ((words & ~before) === 0) return;
    this.words[value.id] = before | words;
    this.late.push(value);
    if (before === 0) this.countUses(value);
  }

  private passOnLate(value: Value): void {
    const demanded = this.words[value.id];
    for (let i = 0; i < value.args.length; i++) this.wantLate(value.args[i], wordsOfOperand(value, demanded, i));
  }
}

/** What `user` needs of an operand, to give its own `demanded` words. */
function wordsOfOperand(user: Value, demanded: number, operand: number): number {
  if (user.op === Op.Tuple && ((demanded >> operand) & 1) === 0) return 0;
  if (user.args[operand].type.bits <= 32) return ALL_WORDS;
  if (user.op === Op.Word) return 1 << user.imm;
  return needsOnlyLowWords(user, demanded) ? LOW_WORD : ALL_WORDS;
}
