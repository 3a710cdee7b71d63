/**
 * A phi becomes one phi for each of its words and conditions. Each predecessor fills in its operands as it ends, which
 * is where taking a value apart must happen. So a phi's parts are made when its first predecessor is finished, and by
 * the time the sweep enters their block only the operands on back edges are missing.
 */
import { type Block, predecessorIndex } from "../../ir/block.ts";
import { emptyList, filledList } from "../../ir/lists.ts";
import { Op } from "../../ir/ops.ts";
import { I1, I32, Kind, type Type } from "../../ir/types.ts";
import { NO_ARGS, type Value } from "../../ir/value.ts";
import { foldPhi } from "../fold/simplify.ts";
import { bitcast } from "./bit-queue.ts";
import type { Expander } from "./expander.ts";
import { isScalar, type Parts, scalarCount, scalarTypes } from "./parts.ts";
import { wordCount } from "./widths.ts";

export class Phis {
  /** By block: the lowered phis, in the order of the words that they stand for. */
  private readonly lowered: (Value[] | null)[];

  constructor(
    private readonly b: Expander,
    private readonly parts: Parts,
  ) {
    this.lowered = new Array<Value[] | null>(b.fn.blocks.length).fill(null);
  }

  /** With the builder at the end of a predecessor of `to`. */
  supply(to: Block): void {
    const parts = this.parts;
    const edge = predecessorIndex(to, this.b.block);
    let next = 0;
    for (let p = 0; p < to.phis.length; p++) {
      const phi = to.phis[p];
      if (isScalar(phi.type)) {
        next = this.supplyWords(to, edge, next, phi, parts.scalar(phi.args[edge]));
        continue;
      }
      const scalars = bitcast(this.b, parts.list(phi.args[edge]), phi.type, this.carriedAs(phi.type));
      for (let i = 0; i < scalars.length; i++) next = this.supplyWords(to, edge, next, phi, scalars[i]);
    }
  }

  /** Halves stay two to a word where there is arithmetic on both at once. */
  private carriedAs(type: Type): Type {
    const packs = type.kind === Kind.Vector && type.element.bits === 16 && type.length % 2 === 0;
    return packs && this.b.features.hasPackedOps ? this.b.fn.types.vector(I32, type.length / 2) : type;
  }

  /** Gives a scalar to the lowered phis from number `first` on, and returns the number of the next. */
  private supplyWords(to: Block, edge: number, first: number, original: Value, scalar: Value): number {
    const lowered = (this.lowered[to.index] ??= emptyList());
    const count = wordCount(scalar.type.bits);
    for (let i = 0; i < count; i++) {
      if (first + i === lowered.length) lowered.push(this.blankPhi(to, original, scalar));
      lowered[first + i].args[edge] = this.b.word(scalar, i);
    }
    return first + count;
  }

  private blankPhi(block: Block, original: Value, scalar: Value): Value {
    const phi = this.b.fn.newValue(Op.Phi, scalar.type === I1 ? I1 : I32, NO_ARGS, original.position);
    phi.args = filledList(block.preds.length, phi);
    phi.block = block;
    return phi;
  }

  /** With the builder at the top of a block: says what stands for each of its phis. */
  enter(): void {
    const { b, parts } = this;
    const { phis, preds, index } = b.block;
    const words = (this.lowered[index] ??= emptyList()).slice();
    let complete = true;
    for (let i = 0; i < preds.length; i++) complete &&= preds[i].index < index;
    if (complete) for (let i = 0; i < words.length; i++) words[i] = foldPhi(b, words[i]);
    let next = 0;
    for (let p = 0; p < phis.length; p++) {
      const phi = phis[p];
      const type = this.carriedAs(phi.type);
      if (isScalar(type) && type.bits <= 32) {
        parts.setScalar(phi, words[next++]);
        continue;
      }
      const scalars = filledList(scalarCount(type), phi);
      const types = type.isAggregate ? scalarTypes(type) : null;
      for (let i = 0; i < scalars.length; i++) {
        const count = wordCount((types === null ? type.element : types[i]).bits);
        scalars[i] = count === 1 ? words[next] : b.join(words.slice(next, next + count));
        next += count;
      }
      parts.setList(phi, bitcast(b, scalars, type, phi.type));
    }
  }

  finish(): void {
    const blocks = this.b.fn.blocks;
    for (let i = 0; i < blocks.length; i++) blocks[i].phis = this.lowered[i] ?? blocks[i].phis;
  }
}
