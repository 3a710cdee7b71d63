/**
 * Regroups bits: scalars go in at one end, and pieces of other sizes come out at the other, lowest bits first. It
 * serves bitcasts, memory accesses and calls. The queue holds ranges of existing words and joins those that are
 * adjacent in the same word, so packing what was unpacked gives back the word and costs nothing.
 */
import { emptyList, filledList } from "../../ir/lists.ts";
import { Op } from "../../ir/ops.ts";
import { I1, I32, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { isConstantField, lowBitsOf } from "../fold/bit-rules.ts";
import { hasConstant } from "../fold/known-bits.ts";
import type { Expander } from "./expander.ts";
import { extend, resize, wordCount } from "./widths.ts";

interface BitRange {
  readonly word: Value;
  offset: number;
  bits: number;
}

/** Where the low `bits` of a word came from. */
function originOf(word: Value, bits: number): BitRange {
  if (bits === 32) return { word, offset: 0, bits };
  const bare = lowBitsOf(word, bits);
  const moved =
    hasConstant(bare, Op.LShr) || hasConstant(bare, Op.AShr) || (isConstantField(bare) && bare.args[2].imm >= bits);
  if (moved && bare.args[1].imm + bits <= 32) return { word: bare.args[0], offset: bare.args[1].imm, bits };
  return { word: bare, offset: 0, bits };
}

export class BitQueue {
  private readonly ranges = emptyList<BitRange>();
  private next = 0;

  constructor(private readonly b: Expander) {}

  /** The low `bits` of a condition, a word or a tuple. */
  push(value: Value, bits: number): void {
    const whole = value.type === I1 ? extend(this.b, value, 1, false) : value;
    for (let done = 0; done < bits; done += 32) {
      const range = originOf(this.b.word(whole, done >> 5), Math.min(bits - done, 32));
      const last = this.ranges.length > this.next ? this.ranges[this.ranges.length - 1] : null;
      if (last !== null && last.word === range.word && last.offset + last.bits === range.offset)
        last.bits += range.bits;
      else this.ranges.push(range);
    }
  }

  pushAll(scalars: readonly Value[], bits: number): void {
    for (let i = 0; i < scalars.length; i++) this.push(scalars[i], bits);
  }

  /** As many words as hold `bits`, with undefined bits above. */
  takeWords(bits: number): Value[] {
    const words = filledList(wordCount(bits), this.b.i32(0));
    for (let i = 0; i < words.length; i++) words[i] = this.takeWord(Math.min(bits - 32 * i, 32));
    return words;
  }

  /** The scalars of a scalar or vector type. */
  takeScalars(type: Type): Value[] {
    const bits = type.element.bits;
    const scalars = filledList(type.length, this.b.i32(0));
    for (let i = 0; i < type.length; i++) {
      const words = bits <= 32 ? this.takeWord(bits) : this.b.join(this.takeWords(bits));
      scalars[i] = bits === 1 ? resize(this.b, words, 32, 1, false) : words;
    }
    return scalars;
  }

  private takeWord(bits: number): Value {
    const b = this.b;
    let result: Value | null = null;
    for (let done = 0; done < bits;) {
      const range = this.ranges[this.next];
      const count = Math.min(range.bits, bits - done);
      if (range.word.op !== Op.Undef) {
        let piece = range.word;
        if (done + count < bits) piece = b.field(piece, range.offset, count, false);
        else if (range.offset > 0) piece = b.lshr(piece, range.offset);
        if (done > 0) piece = b.shl(piece, done);
        result = result === null ? piece : b.or(result, piece);
      }
      done += count;
      range.offset += count;
      range.bits -= count;
      if (range.bits === 0) this.next++;
    }
    return result ?? b.fn.undef(I32);
  }
}

export function bitcast(b: Expander, scalars: readonly Value[], from: Type, to: Type): readonly Value[] {
  if (from.element.bits === to.element.bits) return scalars;
  const queue = new BitQueue(b);
  queue.pushAll(scalars, from.element.bits);
  return queue.takeScalars(to);
}
