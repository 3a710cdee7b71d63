/**
 * Turns variables into SSA values, after Cytron and others: a phi goes on the iterated dominance frontier of a
 * variable's stores, and one walk of the dominator tree renames. Two cheap tests stand in for liveness and keep deep nests
 * linear: a variable needs no phi if no block reads what another wrote, and none outside the region of a store that
 * dominates all its other uses. Some phis may still come out dead or trivial.
 *
 * A variable is an `Alloca` that is in no block and has the type of its contents; only `Load` and `Store` use it.
 */
import { type Block, predecessorIndex } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Dominators } from "../../ir/cfg.ts";
import { emptyList, filledList, truncate } from "../../ir/lists.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { resolve, type Value } from "../../ir/value.ts";
import { byteTable, int32Table } from "../../support/tables.ts";

/** Each block must follow its dominators. The loads leave replacements for the caller to follow. */
export function buildSsa(fn: Func, variables: readonly Value[]): void {
  for (let number = 0; number < variables.length; number++) variables[number].imm = number;
  const dominators = new Dominators(fn);
  const firstNewPhi = fn.valueCount;
  new PhiPlacer(fn, dominators, variables).run();
  new Renamer(fn, variables, firstNewPhi).run(dominators.parent);
}

const NONE = -1;

/** The number of the variable that an instruction reads or writes, or `NONE`. */
function variableOf({ op, args }: Value): number {
  return (op === Op.Load || op === Op.Store) && args[0].op === Op.Alloca && args[0].block === null ? args[0].imm : NONE;
}

/** Lists of numbers, linked within two arrays, since most have one entry or none. The newest entry is first. */
class NumberLists {
  readonly first: Int32Array;
  /** By entry. */
  readonly next: number[] = [];
  readonly numbers: number[] = [];

  constructor(count: number) {
    this.first = int32Table(count).fill(NONE);
  }

  /** Does nothing, and says so, if the number is already the list's newest. */
  add(list: number, number: number): boolean {
    if (this.startsWith(list, number)) return false;
    this.next.push(this.first[list]);
    this.first[list] = this.numbers.push(number) - 1;
    return true;
  }

  startsWith(list: number, number: number): boolean {
    return this.first[list] !== NONE && this.numbers[this.first[list]] === number;
  }
}

/** Until renaming is over, a new phi's `imm` is its variable's number. */
class PhiPlacer {
  /** By block. */
  private readonly frontiers: NumberLists;
  private readonly lastPlaced: Int32Array;
  /** By variable. Its scope is a block that dominates all its uses, and where it is written first. */
  private readonly storedIn: NumberLists;
  private readonly crossesBlocks: Uint8Array;
  private readonly scope: Int32Array;

  constructor(
    private readonly fn: Func,
    private readonly dominators: Dominators,
    private readonly variables: readonly Value[],
  ) {
    this.frontiers = new NumberLists(fn.blocks.length);
    this.lastPlaced = int32Table(fn.blocks.length).fill(NONE);
    this.storedIn = new NumberLists(variables.length);
    this.crossesBlocks = byteTable(variables.length);
    this.scope = int32Table(variables.length).fill(NONE);
  }

  run(): void {
    const blocks = this.fn.blocks;
    for (let b = 0; b < blocks.length; b++) {
      this.addToFrontiers(blocks[b]);
      this.noteAccesses(blocks[b]);
    }
    for (let number = 0; number < this.variables.length; number++) {
      if (this.crossesBlocks[number] === 1) this.place(number);
    }
  }

  private addToFrontiers({ index, preds }: Block): void {
    const parent = this.dominators.parent;
    for (let i = 0; i < preds.length; i++) {
      let at = preds[i].index;
      while (at !== parent[index] && this.frontiers.add(at, index)) at = parent[at];
    }
  }

  private noteAccesses({ index, body }: Block): void {
    const { scope, storedIn } = this;
    for (let i = 0; i < body.length; i++) {
      const number = variableOf(body[i]);
      if (number === NONE || storedIn.startsWith(number, index)) continue;
      if (scope[number] === NONE) scope[number] = body[i].op === Op.Store ? index : 0;
      else if (!this.dominators.dominates(scope[number], index)) scope[number] = 0;
      if (body[i].op === Op.Store) storedIn.add(number, index);
      else this.crossesBlocks[number] = 1;
    }
  }

  /** A phi is a store too, so its block joins the list that is being emptied. */
  private place(number: number): void {
    const { fn, frontiers, storedIn, lastPlaced } = this;
    const scope = this.scope[number];
    const type = this.variables[number].type;
    while (storedIn.first[number] !== NONE) {
      const store = storedIn.first[number];
      storedIn.first[number] = storedIn.next[store];
      for (let entry = frontiers.first[storedIn.numbers[store]]; entry !== NONE; entry = frontiers.next[entry]) {
        const join = frontiers.numbers[entry];
        if (lastPlaced[join] === number || join === scope || !this.dominators.dominates(scope, join)) continue;
        lastPlaced[join] = number;
        storedIn.add(number, join);
        const block = fn.blocks[join];
        new Builder(fn, block).phi(type, filledList(block.preds.length, fn.undef(type))).imm = number;
      }
    }
  }
}

class Renamer {
  /** By variable. */
  private readonly current: Value[];
  /** What the assignments in force have replaced, so that they can be undone. */
  private readonly overwrittenNumbers: number[] = [];
  private readonly overwrittenValues = emptyList<Value>();

  constructor(
    private readonly fn: Func,
    variables: readonly Value[],
    /** The phis from this id on are the variables'. They come last in a block. */
    private readonly firstNewPhi: number,
  ) {
    this.current = variables.slice();
    for (let i = 0; i < variables.length; i++) this.current[i] = fn.undef(variables[i].type);
  }

  run(parent: Int32Array): void {
    const blocks = this.fn.blocks;
    const children = new NumberLists(blocks.length);
    for (let i = 1; i < blocks.length; i++) children.add(parent[i], i);
    // How many assignments were in force at the end of each block.
    const heightAfter = int32Table(blocks.length);
    const pending = [0];
    while (pending.length > 0) {
      const index = pending.pop()!;
      this.undoTo(heightAfter[parent[index]]);
      this.visit(blocks[index]);
      heightAfter[index] = this.overwrittenNumbers.length;
      for (let entry = children.first[index]; entry !== NONE; entry = children.next[entry]) {
        pending.push(children.numbers[entry]);
      }
    }
    for (let b = 0; b < blocks.length; b++) {
      const phis = blocks[b].phis;
      for (let i = 0; i < phis.length; i++) phis[i].imm = 0;
    }
  }

  private visit(block: Block): void {
    const { phis, body, succs } = block;
    for (let i = 0; i < phis.length; i++) if (phis[i].id >= this.firstNewPhi) this.assign(phis[i].imm, phis[i]);
    let kept = 0;
    for (let i = 0; i < body.length; i++) {
      const value = body[i];
      const number = variableOf(value);
      if (number === NONE) body[kept++] = value;
      else if (value.op === Op.Store) this.assign(number, resolve(value.args[1]));
      else value.replacement = this.current[number];
    }
    truncate(body, kept);
    for (let i = 0; i < succs.length; i++) if (succs[i].phis.length > 0) this.supply(succs[i], block);
  }

  private supply(to: Block, from: Block): void {
    const edge = predecessorIndex(to, from);
    for (let i = to.phis.length - 1; i >= 0 && to.phis[i].id >= this.firstNewPhi; i--) {
      to.phis[i].args[edge] = this.current[to.phis[i].imm];
    }
  }

  private assign(number: number, value: Value): void {
    this.overwrittenNumbers.push(number);
    this.overwrittenValues.push(this.current[number]);
    this.current[number] = value;
  }

  private undoTo(height: number): void {
    while (this.overwrittenNumbers.length > height) {
      this.current[this.overwrittenNumbers.pop()!] = this.overwrittenValues.pop()!;
    }
  }
}
