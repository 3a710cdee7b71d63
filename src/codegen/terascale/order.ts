/**
 * Orders each block for fewer clauses. At each fetch, later ones are brought up to it with the arithmetic that makes
 * their addresses, and writes are held back so that the arithmetic around them stays in one clause. Both cost registers,
 * so both are bounded, and so is the distance searched: the pass is linear.
 */
import { Kind, type MachineFunction, type Node, Trait } from "./machine.ts";

const LOOKAHEAD = 96;
const WORDS_FETCHED_TOGETHER = 16;
const WRITES_HELD = 3;

export function orderNodes(fn: MachineFunction): void {
  const orderer = new Orderer(fn.variables.length);
  for (const block of fn.blocks) if (block.nodes.some(isInClauseOfItsOwn)) block.nodes = orderer.order(block.nodes);
}

function isInClauseOfItsOwn({ kind }: Node): boolean {
  return kind === Kind.Fetch || kind === Kind.Control;
}

class Orderer {
  /** By variable, the last search in which it came too late for the clause, and the last that needed it. */
  private readonly late: Int32Array;
  private readonly needed: Int32Array;
  private search = 0;
  private ordered: Node[] = [];
  private readonly held: Node[] = [];

  constructor(variableCount: number) {
    this.late = new Int32Array(variableCount);
    this.needed = new Int32Array(variableCount);
  }

  /** Leaves nulls in `nodes` where it takes them early. */
  order(nodes: (Node | null)[]): Node[] {
    this.ordered = [];
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i];
      if (node === null) continue;
      if (node.kind === Kind.Fetch) {
        this.gatherFetches(nodes, i);
      } else if (node.kind === Kind.Control) {
        if (this.held.push(node) === WRITES_HELD) this.release();
      } else {
        if ((node.traits & Trait.Ordered) !== 0 || node.kind === Kind.Predicate || node.kind === Kind.Keep)
          this.release();
        this.ordered.push(node);
      }
    }
    this.release();
    return this.ordered;
  }

  private release(): void {
    while (this.held.length > 0) this.ordered.push(this.held.shift()!);
  }

  private gatherFetches(nodes: (Node | null)[], first: number): void {
    const { late, needed } = this;
    const search = ++this.search;
    const chosen: number[] = [];
    let words = 0;
    let memoryMayChange = false;
    for (let i = first; i < nodes.length && i <= first + LOOKAHEAD && words < WORDS_FETCHED_TOGETHER; i++) {
      const node = nodes[i];
      if (node === null) continue;
      const { kind, sources, results, traits } = node;
      let isReady = true;
      for (let at = 0; at < sources.length; at++) {
        const variable = sources[at].variable;
        if (variable !== null && late[variable.id] === search) isReady = false;
      }
      if (kind === Kind.Fetch && isReady && (!memoryMayChange || (traits & Trait.Invariant) !== 0)) {
        chosen.push(i);
        words += results.length;
      } else if ((traits & Trait.Ordered) !== 0) {
        memoryMayChange = true;
      }
      if (isReady && kind <= Kind.Define) continue;
      for (let at = 0; at < results.length; at++) late[results[at].id] = search;
    }

    const arithmetic: Node[] = [];
    for (let i = chosen[chosen.length - 1], next = chosen.length - 1; i > first; i--) {
      const node = nodes[i];
      if (node === null) continue;
      if (i === chosen[next]) {
        next--;
      } else {
        if (!node.results.some((result) => needed[result.id] === search)) continue;
        arithmetic.push(node);
        nodes[i] = null;
      }
      for (const { variable } of node.sources) if (variable !== null) needed[variable.id] = search;
    }
    while (arithmetic.length > 0) this.ordered.push(arithmetic.pop()!);
    this.release();
    for (const i of chosen) {
      this.ordered.push(nodes[i]!);
      nodes[i] = null;
    }
  }
}
