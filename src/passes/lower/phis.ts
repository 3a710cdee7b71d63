/**
 * A phi becomes one phi for each of its words and conditions. Each predecessor fills in its operands as it ends, which
 * is where taking a value apart must happen. So a phi's parts are made when its first predecessor is finished, and by
 * the time the sweep enters their block only the operands on back edges are missing.
 */
import type { Block } from "../../ir/block.ts";
import { Op } from "../../ir/ops.ts";
import { I1, I32 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { foldPhi } from "../fold/simplify.ts";
import type { Expander } from "./expander.ts";
import { isScalar, type Parts, scalarTypes } from "./parts.ts";
import { wordCount } from "./widths.ts";

export class Phis {
  /** By block: the lowered phis, in the order of the words that they stand for. */
  private readonly lowered: Value[][];

  constructor(
    private readonly b: Expander,
    private readonly parts: Parts,
  ) {
    this.lowered = b.fn.blocks.map(() => []);
  }

  /** With the builder at the end of a predecessor of `to`. */
  supply(to: Block): void {
    const { b, parts } = this;
    const index = to.preds.indexOf(b.block);
    const lowered = this.lowered[to.index];
    let next = 0;
    for (const phi of to.phis) {
      for (const scalar of parts.list(phi.args[index])) {
        for (let i = 0; i * 32 < scalar.type.bits; i++, next++) {
          if (next === lowered.length) lowered.push(this.blankPhi(to, phi, scalar));
          lowered[next].args[index] = b.word(scalar, i);
        }
      }
    }
  }

  private blankPhi(block: Block, original: Value, scalar: Value): Value {
    const phi = this.b.fn.newValue(Op.Phi, scalar.type === I1 ? I1 : I32, [], original.position);
    phi.args = new Array<Value>(block.preds.length).fill(phi);
    phi.block = block;
    return phi;
  }

  /** With the builder at the top of a block: says what stands for each of its phis. */
  enter(): void {
    const { b, parts } = this;
    const block = b.block;
    const lowered = this.lowered[block.index];
    const complete = block.preds.every((pred) => pred.index < block.index);
    const words = complete ? lowered.map((phi) => foldPhi(b, phi)) : lowered;
    let next = 0;
    for (const phi of block.phis) {
      if (isScalar(phi.type) && phi.type.bits <= 32) parts.setScalar(phi, words[next++]);
      else {
        const scalars = scalarTypes(phi.type).map((type) => b.join(words.slice(next, (next += wordCount(type.bits)))));
        parts.setList(phi, scalars);
      }
    }
  }

  finish(): void {
    for (const block of this.b.fn.blocks) block.phis = this.lowered[block.index];
  }
}
