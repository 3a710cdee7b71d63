/**
 * Scheduling, within blocks. First the blocks that decide the function's VGPR count are ordered for fewer; then, with
 * a little over that count as the budget, loads are issued early in all blocks.
 */
import { filledList } from "../../../ir/lists.ts";
import { Trait } from "../../../isa/gcn/opcode.ts";
import { alignUp } from "../../../support/numbers.ts";
import { byteTable, int32Table } from "../../../support/tables.ts";
import { registerOccupancy, vgprsForWaves } from "../../../target/occupancy.ts";
import { limitsOf } from "../limits.ts";
import { measurePressure, WordSet } from "../liveness.ts";
import { Bank, type MachineBlock, type MachineFunction, type MachineInstruction } from "../machine.ts";
import { Dependencies } from "./dependencies.ts";
import { hoistLoads } from "./hoist-loads.ts";
import { type Node, Workspace } from "./node.ts";
import { orderForPressure } from "./reduce-pressure.ts";

const GRANULE = 4;
const SPARE_FOR_LOADS = 8;

function hasTwoLoads({ body }: MachineBlock): boolean {
  let loads = 0;
  for (let i = 0; i < body.length && loads < 2; i++) if ((body[i].opcode.traits & Trait.Loads) !== 0) loads++;
  return loads === 2;
}

/** A few more than are needed, as far as they cost no wave its place. The allocator may want one granule itself. */
function budgetForLoads({ target }: MachineFunction, needed: number): number {
  const free = vgprsForWaves(target, registerOccupancy(target, needed, 0)) - GRANULE;
  return Math.max(needed, Math.min(needed + SPARE_FOR_LOADS, free));
}

export function schedule(fn: MachineFunction): void {
  new Scheduler(fn).run();
}

class Scheduler {
  private readonly scalars: WordSet;
  private readonly vectors: WordSet;
  private readonly space: Workspace;
  /** By block: its nodes, once they have been made, and whether their order differs from its body's. */
  private readonly orders: (Node[] | null)[];
  private readonly changed: Uint8Array;

  constructor(private readonly fn: MachineFunction) {
    this.scalars = new WordSet(fn, Bank.Scalar);
    this.vectors = new WordSet(fn, Bank.Vector);
    this.space = new Workspace(fn, this.vectors);
    this.orders = filledList(fn.blocks.length, null);
    this.changed = byteTable(fn.blocks.length);
  }

  run(): void {
    const { fn } = this;
    let needed = GRANULE;
    for (const block of fn.blocks.toSorted((a, b) => b.vector.pressure - a.vector.pressure)) {
      if (block.vector.pressure <= needed) break;
      needed = Math.max(needed, alignUp(this.reducePressure(block, needed), GRANULE));
    }
    const budget = Math.min(budgetForLoads(fn, needed), limitsOf(fn).vgprs - GRANULE);
    for (let index = 0; index < fn.blocks.length; index++) {
      if (hasTwoLoads(fn.blocks[index])) this.issueLoadsEarly(fn.blocks[index], budget);
      if (this.changed[index] === 1) this.rewrite(fn.blocks[index], this.orders[index] as Node[]);
    }
  }

  /** Gives the pressure that it reached. It tries no further once that is down to `enough`. */
  private reducePressure(block: MachineBlock, enough: number): number {
    const { space } = this;
    const { liveOut } = block.vector;
    const given = (this.orders[block.index] = space.nodesOf(block));
    const dependencies = new Dependencies(given, space);
    let least = block.vector.pressure;
    for (let attempt = 0; attempt < 2 && least > Math.max(enough, liveOut.length); attempt++) {
      const order = orderForPressure(given, dependencies, liveOut, space, attempt === 1);
      const peak = Math.max(space.pressureOf(order, liveOut, null), liveOut.length);
      if (peak >= least) continue;
      this.adopt(block, order);
      least = peak;
    }
    return least;
  }

  private issueLoadsEarly(block: MachineBlock, budget: number): void {
    const { space } = this;
    const { liveOut } = block.vector;
    const order = this.orders[block.index] ?? space.nodesOf(block);
    const pressure = int32Table(order.length);
    const allowed = Math.max(budget, space.pressureOf(order, liveOut, pressure));
    const hoisted = hoistLoads(order, pressure, budget, space);
    if (hoisted !== null && space.pressureOf(hoisted, liveOut, null) <= allowed) this.adopt(block, hoisted);
  }

  private adopt({ index }: MachineBlock, order: Node[]): void {
    this.orders[index] = order;
    this.changed[index] = 1;
  }

  private rewrite(block: MachineBlock, order: readonly Node[]): void {
    const old = block.body;
    const body: MachineInstruction[] = old.slice();
    for (let i = 0, filled = 0; i < order.length; i++) {
      for (let at = order[i].start; at < order[i].end; at++) body[filled++] = old[at];
    }
    block.body = body;
    for (const live of [this.scalars, this.vectors]) {
      live.reset(block.flow(live.bank).liveOut);
      measurePressure(this.fn, block, live);
    }
  }
}
