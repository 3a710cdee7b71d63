/**
 * Scheduling, within blocks. First the blocks that decide the function's VGPR count are ordered for fewer; then, with
 * that count as the budget, loads are issued early in all blocks.
 */
import { alignUp } from "../../../ir/types.ts";
import { Trait } from "../../../isa/gcn/opcode.ts";
import { Liveness, WordSet } from "../allocate/liveness.ts";
import { limitsOf } from "../limits.ts";
import { Bank, type MachineBlock, type MachineFunction } from "../machine.ts";
import { hoistLoads } from "./hoist-loads.ts";
import { highest, type Node, nodesOf, pressureOf } from "./node.ts";
import { Dependencies, orderForPressure, WordTables } from "./reduce-pressure.ts";

const GRANULE = 4;

function hasTwoLoads({ body }: MachineBlock): boolean {
  let loads = 0;
  for (let i = 0; i < body.length && loads < 2; i++) if ((body[i].opcode.traits & Trait.Loads) !== 0) loads++;
  return loads === 2;
}

export function schedule(fn: MachineFunction): void {
  const { liveOut, pressure } = new Liveness(fn, Bank.Vector);
  const live = new WordSet(fn.wordCount);
  const tables = new WordTables(fn.wordCount);
  const orders: (Node[] | undefined)[] = [];

  let needed = GRANULE;
  for (const block of fn.blocks.toSorted((a, b) => pressure[b.index] - pressure[a.index])) {
    if (pressure[block.index] <= needed) break;
    const given = nodesOf(fn, block);
    const dependencies = new Dependencies(given, tables);
    let least = pressure[block.index];
    orders[block.index] = given;
    for (const depthFirst of [false, true]) {
      const order = orderForPressure(fn, given, dependencies, liveOut[block.index], tables, depthFirst);
      const peak = Math.max(highest(pressureOf(fn, order, liveOut[block.index], live)), liveOut[block.index].length);
      if (peak < least) orders[block.index] = order;
      least = Math.min(least, peak);
      if (least <= needed) break;
    }
    needed = Math.max(needed, alignUp(least, GRANULE));
  }

  const budget = Math.min(needed, limitsOf(fn).vgprs - GRANULE);
  for (const block of fn.blocks) {
    let order = orders[block.index];
    if (hasTwoLoads(block)) {
      order ??= nodesOf(fn, block);
      const before = pressureOf(fn, order, liveOut[block.index], live);
      const allowed = Math.max(budget, highest(before));
      const hoisted = hoistLoads(order, before, budget, tables);
      if (highest(pressureOf(fn, hoisted, liveOut[block.index], live)) <= allowed) order = hoisted;
    }
    if (order === undefined) continue;
    block.body = [];
    for (const node of order) for (const instruction of node.instructions) block.body.push(instruction);
  }
}
