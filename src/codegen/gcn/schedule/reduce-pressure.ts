/**
 * Orders a block for few VGPRs. It is lazy about what starts a new value, and eager about what ends as many as it
 * starts: a node is emitted when something that is wanted depends on it, or as soon as it can run without raising the
 * pressure. Linear in the nodes and their edges.
 */
import { Bank, type MachineFunction, Memory } from "../machine.ts";
import type { Node } from "./node.ts";

const MEMORIES = [Memory.Global, Memory.Local, Memory.Private];

/** Tables by word, which all blocks of a function share and leave as they found them. */
export class WordTables {
  /** The node of this block that last defined it. */
  readonly definer: (Node | null)[];
  /** Its uses still to come, and the exclusive or of their indices, which names the last one. */
  readonly remaining: Int32Array;
  readonly users: Int32Array;

  constructor(wordCount: number) {
    this.definer = new Array<Node | null>(wordCount).fill(null);
    this.remaining = new Int32Array(wordCount);
    this.users = new Int32Array(wordCount);
  }
}

export class Dependencies {
  /** By index, in ascending order where it matters. */
  readonly before: number[][] = [];
  readonly after: number[][] = [];

  constructor(nodes: readonly Node[], { definer }: WordTables) {
    const lastWrite = MEMORIES.map(() => -1);
    const readsSince: number[][] = MEMORIES.map(() => []);
    let lastOrdered = -1;
    let fence = -1;
    nodes.forEach((node, index) => {
      node.index = index;
      const before: number[] = [];
      if (node.isFence) {
        for (let earlier = Math.max(fence, 0); earlier < index; earlier++)
          if (this.after[earlier].length === 0) before.push(earlier);
        fence = index;
      } else {
        if (fence >= 0) before.push(fence);
        for (const word of node.uses) if (definer[word] !== null) before.push(definer[word].index);
        if (node.ordered && lastOrdered >= 0) before.push(lastOrdered);
        if ((node.reads | node.writes) !== 0) this.orderAccess(node, before, lastWrite, readsSince);
      }
      if (node.ordered) lastOrdered = index;
      for (const word of node.defs) definer[word] = node;
      for (const earlier of before) this.after[earlier].push(index);
      this.before.push(before.length > 1 ? before.sort((a, b) => a - b) : before);
      this.after.push([]);
    });
    for (const node of nodes) for (const word of node.defs) definer[word] = null;
  }

  private orderAccess(node: Node, before: number[], lastWrite: number[], readsSince: number[][]): void {
    MEMORIES.forEach((memory, i) => {
      if ((node.writes & memory) !== 0) {
        for (const read of readsSince[i].splice(0)) before.push(read);
        lastWrite[i] = node.index;
      } else if ((node.reads & memory) !== 0) {
        if (!node.invariant && lastWrite[i] >= 0) before.push(lastWrite[i]);
        readsSince[i].push(node.index);
      }
    });
  }
}

/**
 * With `depthFirst`, only the block's final results are wanted, so each is finished before the next is begun.
 * Otherwise whatever ended a value in the given order is wanted in that order too.
 */
export function orderForPressure(
  fn: MachineFunction,
  nodes: readonly Node[],
  { before, after }: Dependencies,
  liveOut: readonly number[],
  { remaining, users }: WordTables,
  depthFirst: boolean,
): Node[] {
  const order: Node[] = [];
  const waitingFor = before.map((list) => list.length);
  const visited = new Int32Array(nodes.length);
  const isDone = new Uint8Array(nodes.length);
  for (const word of liveOut) remaining[word] = 1 << 30;
  for (const { uses, index } of nodes) {
    for (const word of uses) {
      remaining[word]++;
      users[word] ^= index;
    }
  }
  const ends = ({ uses }: Node): number => {
    let count = 0;
    for (const word of uses) if (remaining[word] === 1 && fn.banks[word] === Bank.Vector) count++;
    return count;
  };

  const candidates: number[] = [];
  const emit = (first: number): void => {
    for (let index: number | undefined = first; index !== undefined; index = candidates.pop()) {
      const node = nodes[index];
      if (isDone[index] === 1 || waitingFor[index] > 0) continue;
      // A node that ends nothing would only hold a register of the other bank for longer.
      if (index !== first && ends(node) < Math.max(node.vectorDefs, 1)) continue;
      isDone[index] = 1;
      order.push(node);
      for (const word of node.uses) {
        users[word] ^= index;
        if (--remaining[word] === 1) candidates.push(users[word]);
      }
      for (let i = after[index].length - 1; i >= 0; i--)
        if (--waitingFor[after[index][i]] === 0) candidates.push(after[index][i]);
    }
  };
  const stack: number[] = [];
  for (const { index: root, ordered, vectorDefs } of nodes) {
    const wanted =
      after[root].length === 0 ||
      ordered ||
      (!depthFirst && waitingFor[root] < before[root].length && vectorDefs > 0 && ends(nodes[root]) > 0);
    if (wanted) stack.push(root);
    while (stack.length > 0) {
      const top = stack[stack.length - 1];
      if (isDone[top] === 0 && visited[top] < before[top].length) stack.push(before[top][visited[top]++]);
      else emit(stack.pop() as number);
    }
  }
  for (const word of liveOut) remaining[word] = 0;
  return order;
}
