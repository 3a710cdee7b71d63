/**
 * Overlaps memory latencies. Where a node would wait for a load, later loads that do not depend on it are issued
 * first, with the arithmetic for their addresses, as far as a budget of VGPRs allows. Each wait looks a fixed
 * distance ahead.
 */
import { int32Table } from "../../../support/tables.ts";
import type { Node, Workspace } from "./node.ts";

const WINDOW = 96;
const LONGEST_CHAIN = 16;
/** SGPRs that the loads moved to one place may take. */
const SCALAR_BUDGET = 24;

/** `pressure` is by index, and is used up. Gives null when no load can move. */
export function hoistLoads(
  nodes: readonly Node[],
  pressure: Int32Array,
  budget: number,
  space: Workspace,
): Node[] | null {
  for (let index = 0; index < nodes.length; index++) {
    nodes[index].index = index;
    space.noteDefinitions(nodes[index]);
  }
  const hoisting = new Hoisting(nodes, pressure, budget, space);
  for (let index = 0; index < nodes.length; index++) hoisting.visit(nodes[index]);
  space.forgetDefinitions(nodes);
  return hoisting.hasMoved ? hoisting.order : null;
}

class Hoisting {
  readonly order: Node[] = [];
  hasMoved = false;
  /** By index: one more than its place in `order`. */
  private readonly place: Int32Array;
  /** The loads placed up to here have been waited for. */
  private arrived = 0;
  /** One more than the place of the last load. */
  private issued = 0;
  /** What `findChain` found, in its present order. */
  private readonly chain: number[] = [];

  constructor(
    private readonly nodes: readonly Node[],
    private readonly pressure: Int32Array,
    private readonly budget: number,
    private readonly space: Workspace,
  ) {
    this.place = int32Table(nodes.length);
  }

  visit(node: Node): void {
    if (this.place[node.index] > 0) return;
    const awaited = this.issued > this.arrived ? this.awaitedBy(node) : 0;
    if (awaited > 0) {
      this.hoistTo(node.index);
      this.arrived = awaited;
    }
    this.emit(node);
  }

  private emit(node: Node): void {
    this.place[node.index] = this.order.push(node);
    if (node.isLoad) this.issued = this.order.length;
  }

  /** The `place` of the last outstanding load that it needs, or 0. */
  private awaitedBy({ firstUse, endOfUses }: Node): number {
    const { words, definer } = this.space;
    let awaited = 0;
    for (let i = firstUse; i < endOfUses; i++) {
      const source = definer[words[i]] - 1;
      if (source >= 0 && this.place[source] > awaited && this.nodes[source].isLoad) awaited = this.place[source];
    }
    return awaited > this.arrived ? awaited : 0;
  }

  /** Finds what must move for `load` to come before all that is not yet placed. Gives how many; 0 if something cannot. */
  private findChain(load: Node): number {
    const { chain, nodes, place } = this;
    const { words, definer } = this.space;
    let length = 1;
    chain[0] = load.index;
    for (let next = 0; next < length; next++) {
      const node = nodes[chain[next]];
      if (this.awaitedBy(node) > 0) return 0;
      for (let i = node.firstUse; i < node.endOfUses; i++) {
        const source = definer[words[i]] - 1;
        if (source < 0 || place[source] > 0 || chain.lastIndexOf(source, length - 1) >= 0) continue;
        if (nodes[source].isLoad || nodes[source].ordered || length === LONGEST_CHAIN) return 0;
        chain[length++] = source;
      }
    }
    for (let sorted = 1; sorted < length; sorted++) {
      const index = chain[sorted];
      let at = sorted;
      for (; at > 0 && chain[at - 1] > index; at--) chain[at] = chain[at - 1];
      chain[at] = index;
    }
    return length;
  }

  private hoistTo(at: number): void {
    const { nodes, pressure, budget } = this;
    const end = Math.min(nodes.length, at + WINDOW);
    let written = 0;
    let peak = 0;
    let scalars = 0;
    for (let index = at; index < end && peak <= budget && !nodes[index].isFence; index++) {
      const node = nodes[index];
      if (this.place[index] > 0) continue;
      const movable =
        node.isLoad && (node.invariant || (node.reads & written) === 0) && peak + node.vectorDefs <= budget;
      const length = movable && scalars < SCALAR_BUDGET ? this.findChain(node) : 0;
      // An address is counted as dead after its load, but as live beside it.
      if (length === 0 || pressure[at] + Math.min(2, length - 1) + node.vectorDefs > budget + 2) {
        written |= node.writes;
        if (pressure[index] > peak) peak = pressure[index];
        continue;
      }
      for (let i = 0; i < length; i++) this.emit(nodes[this.chain[i]]);
      for (let between = at; between < index; between++) pressure[between] += node.vectorDefs;
      peak += node.vectorDefs;
      scalars += node.firstUse - node.firstDef - node.vectorDefs;
      this.hasMoved = true;
    }
  }
}
