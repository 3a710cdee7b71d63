/**
 * Which words of each value in lowered code are needed, and by how many operands. Demand flows back from the side
 * effects through a worklist; a value is visited again only when another of its words is wanted, so the time is linear.
 */
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { I64 } from "../../ir/types.ts";
import { hasSideEffects, redirectOperands, type Value } from "../../ir/value.ts";

export const LOW_WORD = 1;
export const HIGH_WORD = 2;
const ALL_WORDS = -1;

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
  private readonly pending: Value[] = [];

  constructor(fn: Func) {
    this.words = new Int32Array(fn.valueCount);
    this.uses = new Int32Array(fn.valueCount);
    for (const block of fn.blocks) {
      const body = block.body;
      for (let i = 0; i < body.length; i++) {
        if (hasSideEffects(body[i]) && body[i].replacement === null) this.want(body[i], ALL_WORDS);
      }
    }
    for (let value = this.pending.pop(); value !== undefined; value = this.pending.pop()) this.passOn(value);
  }

  private want(value: Value, words: number): void {
    const before = this.words[value.id];
    const after = before | (value.type.bits <= 32 ? ALL_WORDS : words);
    if (after === before) return;
    this.words[value.id] = after;
    this.pending.push(value);
    if (before !== 0) return;
    redirectOperands(value);
    for (let i = 0; i < value.args.length; i++) this.uses[value.args[i].id]++;
  }

  private passOn(value: Value): void {
    const args = value.args;
    const demanded = this.words[value.id];
    if (value.op === Op.Word) return this.want(args[0], 1 << value.imm);
    const each = needsOnlyLowWords(value, demanded) ? LOW_WORD : ALL_WORDS;
    for (let i = 0; i < args.length; i++) {
      if (value.op !== Op.Tuple || ((demanded >> i) & 1) !== 0) this.want(args[i], each);
    }
  }
}
