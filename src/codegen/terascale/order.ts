/**
 * Orders each block for fewer clauses. At each fetch, later ones are brought up to it with the arithmetic that makes
 * their addresses, and writes are held back so that the arithmetic around them stays in one clause. Both cost registers,
 * so both are bounded, and so is the distance searched: the pass is linear.
 */
import { int32Table } from "../../support/tables.ts";
import { Kind, type MachineBlock, type MachineFunction, type Node, Trait } from "./machine.ts";

const LOOKAHEAD = 96;
const WORDS_FETCHED_TOGETHER = 16;
const WRITES_HELD = 3;

export function orderNodes(fn: MachineFunction): void {
  const orderer = new Orderer(fn);
  for (let index = 0; index < fn.blocks.length; index++) orderer.order(fn.blocks[index]);
}

class Orderer {
  private readonly operands: Int32Array;
  /** By variable, the last search in which it came too late for the clause, and the last that needed it. */
  private readonly late: Int32Array;
  private readonly needed: Int32Array;
  private search = 0;
  /** Writes, and fetches, that are out of their block until their place is found. */
  private readonly held: Node[] = [];
  private readonly chosen: Node[] = [];

  constructor(fn: MachineFunction) {
    this.operands = fn.operands;
    this.late = int32Table(fn.variableCount);
    this.needed = int32Table(fn.variableCount);
  }

  order(block: MachineBlock): void {
    const { held } = this;
    for (let node = block.first, next = node; node !== null; node = next) {
      const { kind } = node;
      next = node.next;
      if (kind === Kind.Fetch) {
        next = this.gatherFetches(block, node);
      } else if (kind === Kind.Control) {
        block.remove(node);
        if (held.push(node) === WRITES_HELD) this.release(block, next);
      } else if (held.length > 0) {
        if ((node.traits & Trait.Ordered) !== 0 || kind === Kind.Predicate || kind === Kind.Keep)
          this.release(block, node);
      }
    }
    this.release(block, null);
  }

  private release(block: MachineBlock, before: Node | null): void {
    let next = before;
    while (this.held.length > 0) next = block.insert(this.held.pop()!, next);
  }

  /** Gives the node that follows them. */
  private gatherFetches(block: MachineBlock, first: Node): Node | null {
    const { operands, needed, chosen } = this;
    this.chooseFetches(first);
    // Going backwards, what is brought up goes in front of the last such: fetches after `first`, arithmetic before it.
    let arithmetic = first;
    let fetches: Node | null = null;
    let lastFetch = first;
    for (let node = chosen[chosen.length - 1], previous = node; node !== first; node = previous) {
      previous = node.previous!;
      const isChosen = node === chosen[chosen.length - 1];
      let isNeeded = isChosen;
      for (let at = node.results; at < node.sources; at++) isNeeded ||= needed[operands[at]] === this.search;
      if (!isNeeded) continue;
      for (let at = node.sources; at < node.end; at++) if (operands[at] > 0) needed[operands[at]] = this.search;
      block.remove(node);
      if (isChosen) {
        node.next = fetches;
        fetches = chosen.pop()!;
      } else {
        arithmetic = block.insert(node, arithmetic);
      }
    }
    chosen.pop();
    this.release(block, first);
    for (let node = fetches; node !== null; node = fetches) {
      fetches = node.next;
      lastFetch = block.insert(node, lastFetch.next);
    }
    return lastFetch.next;
  }

  private chooseFetches(first: Node): void {
    const { operands, late } = this;
    const search = ++this.search;
    let words = 0;
    let memoryMayChange = false;
    let node: Node | null = first;
    for (let seen = 0; node !== null && seen <= LOOKAHEAD && words < WORDS_FETCHED_TOGETHER; seen++, node = node.next) {
      const { kind, traits } = node;
      let isReady = true;
      for (let at = node.sources; at < node.end; at++)
        if (operands[at] > 0 && late[operands[at]] === search) isReady = false;
      if (kind === Kind.Fetch && isReady && (!memoryMayChange || (traits & Trait.Invariant) !== 0)) {
        this.chosen.push(node);
        words += node.sources - node.results;
      } else if ((traits & Trait.Ordered) !== 0) {
        memoryMayChange = true;
      }
      if (isReady && kind <= Kind.Define) continue;
      for (let at = node.results; at < node.sources; at++) late[operands[at]] = search;
    }
  }
}
