/**
 * Orders a block for few VGPRs. It is lazy about what starts a new value, and eager about what ends as many as it
 * starts: a node is emitted when something that is wanted depends on it, or as soon as it can run without raising the
 * pressure. Linear in the nodes and their edges.
 */
import { int32Table } from "../../../support/tables.ts";
import { Bank } from "../machine.ts";
import type { Dependencies } from "./dependencies.ts";
import type { Node, Workspace } from "./node.ts";

const LIVES_ON = 1 << 30;
const EMITTED = -1;

/**
 * With `depthFirst`, only the block's final results are wanted, so each is finished before the next is begun.
 * Otherwise whatever ended a value in the given order is wanted in that order too.
 */
export function orderForPressure(
  nodes: readonly Node[],
  dependencies: Dependencies,
  liveOut: readonly number[],
  space: Workspace,
  depthFirst: boolean,
): Node[] {
  for (let i = 0; i < liveOut.length; i++) space.remaining[liveOut[i]] = LIVES_ON;
  const ordering = new Ordering(nodes, dependencies, space);
  for (let index = 0; index < nodes.length; index++) if (ordering.isWanted(index, depthFirst)) ordering.reach(index);
  for (let i = 0; i < liveOut.length; i++) space.remaining[liveOut[i]] = 0;
  return ordering.order;
}

class Ordering {
  readonly order: Node[] = [];
  /** By index: how many of the nodes that it depends on are still to come, or `EMITTED`. */
  private readonly waitingFor: Int32Array;
  /** By index: the next place in `before` for the search to follow. */
  private readonly nextEdge: Int32Array;
  private readonly stack: number[] = [];
  private readonly candidates: number[] = [];

  constructor(
    private readonly nodes: readonly Node[],
    private readonly dependencies: Dependencies,
    private readonly space: Workspace,
  ) {
    const { beforeStart } = dependencies;
    const { words, remaining, users } = space;
    this.waitingFor = int32Table(nodes.length);
    this.nextEdge = int32Table(nodes.length);
    for (let index = 0; index < nodes.length; index++) {
      this.nextEdge[index] = beforeStart[index];
      this.waitingFor[index] = beforeStart[index + 1] - beforeStart[index];
      for (let i = nodes[index].firstUse; i < nodes[index].endOfUses; i++) {
        remaining[words[i]]++;
        users[words[i]] ^= index;
      }
    }
  }

  isWanted(index: number, depthFirst: boolean): boolean {
    const { afterStart, beforeStart } = this.dependencies;
    const node = this.nodes[index];
    if (this.waitingFor[index] === EMITTED) return false;
    if (afterStart[index] === afterStart[index + 1] || node.ordered) return true;
    const isBegun = this.waitingFor[index] < beforeStart[index + 1] - beforeStart[index];
    return !depthFirst && isBegun && node.vectorDefs > 0 && this.vgprsEnded(node) > 0;
  }

  /** Emits a node, after all that it depends on. */
  reach(root: number): void {
    const { before, beforeStart } = this.dependencies;
    const { stack, waitingFor, nextEdge } = this;
    stack[0] = root;
    for (let depth = 0; depth >= 0;) {
      const top = stack[depth];
      if (waitingFor[top] > 0 && nextEdge[top] < beforeStart[top + 1]) stack[++depth] = before[nextEdge[top]++];
      else if (waitingFor[stack[depth--]] === 0) this.emitWithFollowers(top);
    }
  }

  private emitWithFollowers(first: number): void {
    const { candidates } = this;
    this.emit(first);
    while (candidates.length > 0) {
      const index = candidates.pop() as number;
      if (this.waitingFor[index] !== 0) continue;
      // A node that ends nothing would only hold a register of the other bank for longer.
      const ended = this.vgprsEnded(this.nodes[index]);
      if (ended > 0 && ended >= this.nodes[index].vectorDefs) this.emit(index);
    }
  }

  private emit(index: number): void {
    const { after, afterStart } = this.dependencies;
    const { words, remaining, users } = this.space;
    const { waitingFor, candidates } = this;
    const node = this.nodes[index];
    waitingFor[index] = EMITTED;
    this.order.push(node);
    for (let i = node.firstUse; i < node.endOfUses; i++) {
      const word = words[i];
      users[word] ^= index;
      if (--remaining[word] === 1) candidates.push(users[word]);
    }
    for (let i = afterStart[index + 1] - 1; i >= afterStart[index]; i--) {
      if (--waitingFor[after[i]] === 0) candidates.push(after[i]);
    }
  }

  private vgprsEnded({ firstUse, endOfUses }: Node): number {
    const { words, remaining, banks } = this.space;
    let count = 0;
    for (let i = firstUse; i < endOfUses; i++)
      if (remaining[words[i]] === 1 && banks[words[i]] === Bank.Vector) count++;
    return count;
  }
}
