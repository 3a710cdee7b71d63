/**
 * Keeps values reaching their uses while control flow is rebuilt, by way of variables that `buildSsa` then removes.
 * A variable is made undefined wherever an older value could otherwise seem to be carried round a loop.
 */
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Dominators } from "../../ir/cfg.ts";
import { findLoops, type Loop, loopContains } from "../../ir/loops.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { I32, type Type, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { detachedBuilder, insertBeforeTerminator, prepend, redirectAll } from "../edit.ts";

export class Carrier {
  readonly variables: Value[] = [];
  /** What waits to go at the top of each block. */
  private readonly openings = new Map<Block, Builder>();

  constructor(private readonly fn: Func) {}

  newVariable(type: Type): Value {
    const variable = this.fn.newValue(Op.Alloca, type, []);
    this.variables.push(variable);
    return variable;
  }

  storeAtEnd(block: Block, variable: Value, value: Value): void {
    insertBeforeTerminator(block, this.fn.newValue(Op.Store, VOID, [variable, value]));
  }

  /**
   * A phi's variable is set before the branch, not on the edge: only the phi reads it, and any other way there sets it
   * again. `parent` gives a block that dominates each, and is in no loop that the other is not in.
   */
  demotePhis(parent: Int32Array, loops: (Loop | null)[]): void {
    for (const block of this.fn.blocks) {
      for (const phi of block.phis) {
        const variable = this.newVariable(phi.type);
        this.forgetAt(this.fn.blocks[parent[block.index]], variable);
        block.preds.forEach((pred, i) => {
          this.storeAtEnd(pred, variable, phi.args[i]);
          this.forgetInLoopsLeft(loops[pred.index], block, variable);
        });
        phi.replacement = this.openingOf(block).emit(Op.Load, phi.type, [variable]);
      }
      block.phis = [];
    }
    this.placeOpenings();
    redirectAll(this.fn);
  }

  /** Mends the uses that their definitions no longer dominate: all the exits of a loop now pass through one block. */
  carryOutOfLoops(): void {
    const fn = this.fn;
    const dominators = new Dominators(fn);
    const loops = findLoops(fn);
    const carried = new Map<Value, Value[]>();
    const fetch = (value: Value, block: Block): Value => {
      // A lowered phi is one word or a condition.
      const types = value.type.bits <= 32 ? [value.type] : new Array<Type>(value.type.bits / 32).fill(I32);
      const variables = carried.get(value) ?? types.map((type) => this.newVariable(type));
      carried.set(value, variables);
      const opening = this.openingOf(block);
      const words = variables.map((variable) => {
        this.forgetInLoopsLeft(loops[value.block!.index], block, variable);
        return opening.emit(Op.Load, variable.type, [variable]);
      });
      return words.length === 1 ? words[0] : opening.emit(Op.Tuple, value.type, words);
    };
    for (const block of fn.blocks) {
      for (const { args } of block.body) {
        for (let i = 0; i < args.length; i++) {
          const home = args[i].block;
          if (home !== null && !dominators.dominates(home.index, block.index)) args[i] = fetch(args[i], block);
        }
      }
    }
    for (const [value, variables] of carried) {
      const builder = new Builder(fn, value.block!);
      const terminator = builder.block.body.pop()!;
      variables.forEach((variable, i) => {
        builder.emit(Op.Store, VOID, [
          variable,
          variables.length === 1 ? value : builder.emit(Op.Word, I32, [value], 0, i),
        ]);
      });
      builder.append(terminator);
    }
    this.placeOpenings();
  }

  private forgetInLoopsLeft(innermost: Loop | null, destination: Block, variable: Value): void {
    for (let loop = innermost; loop !== null && !loopContains(loop, destination.index); loop = loop.parent) {
      this.forgetAt(this.fn.blocks[loop.header], variable);
    }
  }

  private forgetAt(block: Block, variable: Value): void {
    this.openingOf(block).emit(Op.Store, VOID, [variable, this.fn.undef(variable.type)]);
  }

  private openingOf(block: Block): Builder {
    let opening = this.openings.get(block);
    if (opening === undefined) this.openings.set(block, (opening = detachedBuilder(this.fn)));
    return opening;
  }

  private placeOpenings(): void {
    for (const [block, opening] of this.openings) prepend(block, opening.block.body);
    this.openings.clear();
  }
}
