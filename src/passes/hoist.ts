/**
 * Moves work that is the same on every turn of a loop to the loop's preheader. A front end's optimiser has done that for
 * what it could see; what is left comes from lowering, such as the reciprocal in a division.
 *
 * Whatever is hoisted holds a register throughout the loop. So only whole expressions that save several instructions
 * are moved, and each loop gives only a few registers to them. Two sweeps, on code in the fixed shape.
 */
import { truncate } from "../ir/lists.ts";
import { findLoops, type Loop } from "../ir/loops.ts";
import type { Func } from "../ir/module.ts";
import { isPure, Op } from "../ir/ops.ts";
import type { Value } from "../ir/value.ts";
import { byteTable, int32Table } from "../support/tables.ts";
import { insertBeforeTerminator } from "./edit.ts";
import { costOf } from "./if-convert.ts";
import { addsSmallConstant } from "./memory/location.ts";

const LEAST_SAVING = 3;
const REGISTERS_PER_LOOP = 6;
/** Keeps the pass linear in a deep nest. */
const MAX_LOOPS_LEFT = 64;

export function hoistInvariants(fn: Func): void {
  const loops = findLoops(fn);
  if (loops.every((loop) => loop === null)) return;
  const hoister = new Hoister(fn);
  for (let index = 0; index < loops.length; index++) {
    const loop = loops[index];
    if (loop !== null) hoister.visitAll(fn.blocks[index].body, loop);
  }
  hoister.move();
}

class Hoister {
  /** By value id: one more than the index of the preheader where it could be computed, or 0 if there is none. */
  private readonly header: Int32Array;
  /** By value id: the cost of the expression that would go with it, up to `LEAST_SAVING`. */
  private readonly saving: Uint8Array;
  private readonly chosen: Uint8Array;
  /** By loop header. */
  private readonly registersGiven: Uint8Array;
  private anyChosen = false;

  constructor(private readonly fn: Func) {
    this.header = int32Table(fn.valueCount);
    this.saving = byteTable(fn.valueCount);
    this.chosen = byteTable(fn.valueCount);
    this.registersGiven = byteTable(fn.blocks.length);
  }

  visitAll(body: readonly Value[], loop: Loop): void {
    for (let i = 0; i < body.length; i++) this.visit(body[i], loop);
  }

  private visit(value: Value, loop: Loop): void {
    const { header, saving } = this;
    const args = value.args;
    if (isPure(value.op)) {
      let latest = 0;
      let cost = costOf(value);
      for (let i = 0; i < args.length; i++) {
        const arg = args[i];
        latest = Math.max(latest, header[arg.id] > 0 ? header[arg.id] - 1 : (arg.block?.index ?? 0));
        cost += saving[arg.id];
      }
      let at: Loop | null = loop;
      for (let steps = 0; at !== null && at.header > latest && steps < MAX_LOOPS_LEFT; steps++, at = at.parent) {
        header[value.id] = at.header;
      }
      if (header[value.id] > 0) saving[value.id] = Math.min(cost, LEAST_SAVING);
    }
    for (let i = 0; i < args.length; i++) if (header[args[i].id] !== header[value.id]) this.consider(args[i]);
  }

  /** `value` is used by something that could not go as far as it can. */
  private consider(value: Value): void {
    if (this.saving[value.id] < LEAST_SAVING || this.chosen[value.id] === 1) return;
    // These become part of the instruction that uses them.
    if (addsSmallConstant(value) || value.op === Op.FNeg || value.op === Op.FAbs) return this.consider(value.args[0]);
    const loop = this.header[value.id];
    const registers = this.registersGiven[loop] + Math.ceil(value.type.bits / 32);
    if (registers > REGISTERS_PER_LOOP) return;
    this.registersGiven[loop] = registers;
    this.anyChosen = true;
    const pending = [value];
    for (let each = pending.pop(); each !== undefined; each = pending.pop()) {
      if (this.header[each.id] === 0 || this.chosen[each.id] === 1) continue;
      this.chosen[each.id] = 1;
      for (let i = 0; i < each.args.length; i++) pending.push(each.args[i]);
    }
  }

  /** A preheader comes before the blocks that give to it, so values arrive in their old order. */
  move(): void {
    if (!this.anyChosen) return;
    for (let b = 0; b < this.fn.blocks.length; b++) this.moveOutOf(this.fn.blocks[b].body);
  }

  private moveOutOf(body: Value[]): void {
    let kept = 0;
    for (let i = 0; i < body.length; i++) {
      const value = body[i];
      if (this.chosen[value.id] === 0) body[kept++] = value;
      else insertBeforeTerminator(this.fn.blocks[this.header[value.id] - 1], value);
    }
    truncate(body, kept);
  }
}
