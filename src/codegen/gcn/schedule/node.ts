/** The units that the scheduler moves, and the pressure that an order of them gives. */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Trait } from "../../../isa/gcn/opcode.ts";
import { int32Table } from "../../../support/tables.ts";
import type { WordSet } from "../liveness.ts";
import {
  Bank,
  Condition,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  Memory,
  Refs,
  Role,
} from "../machine.ts";

/** One instruction; or two that a carry joins; or all from a write of SCC to its last read, which nothing may come between. */
export class Node {
  vectorDefs = 0;
  reads: number = Memory.None;
  writes: number = Memory.None;
  isLoad = false;
  /** No earlier store changes what it loads. */
  invariant = false;
  ordered = false;
  /** Nothing moves past it: it changes which lanes run, or a register that others use without naming it. */
  isFence = false;
  /** Its place in the order that is being worked on. */
  index = 0;

  constructor(
    /** Its range of the block's body. */
    readonly start: number,
    readonly end: number,
    /** Its ranges of `Workspace.words`. The uses are each word once, and none that the node itself has defined. */
    public firstDef: number,
    public firstUse: number,
    public endOfUses: number,
  ) {}

  noteEffects({ role, opcode, dst, memory, ordered, invariant }: MachineInstruction): void {
    if (ordered) this.writes |= memory;
    else this.reads |= memory;
    this.isLoad = !ordered && (opcode.traits & Trait.Loads) !== 0;
    this.invariant = invariant;
    this.ordered ||= ordered;
    const physical = (dst !== Operand.None && dst < Refs.FirstVirtual) || (opcode.traits & Trait.WritesExec) !== 0;
    this.isFence ||= physical || role === Role.Edge || role === Role.Entry || (ordered && memory === Memory.None);
  }
}

/** What all blocks of a function share. The tables by word are left as they were found. */
export class Workspace {
  readonly banks: readonly Bank[];
  /** A copy of `operandWords`, in which the words of a node's several instructions are brought together. */
  readonly words: Int32Array;
  /** By word: one more than the index of the node of this block that last defined it. */
  readonly definer: Int32Array;
  /** By word: its uses still to come, and the exclusive or of their indices, which names the last one. */
  readonly remaining: Int32Array;
  readonly users: Int32Array;

  constructor(
    private readonly fn: MachineFunction,
    private readonly live: WordSet,
  ) {
    this.banks = fn.banks;
    this.words = int32Table(fn.operandWords.length);
    this.words.set(fn.operandWords);
    this.definer = int32Table(fn.wordCount);
    this.remaining = int32Table(fn.wordCount);
    this.users = int32Table(fn.wordCount);
  }

  nodesOf({ body, condition }: MachineBlock): Node[] {
    const branchReadsScc = condition === Condition.Scc0 || condition === Condition.Scc1;
    const nodes: Node[] = [];
    for (let at = body.length - 1, end = body.length, sccIsLive = branchReadsScc; at >= 0; at--) {
      const { traits } = body[at].opcode;
      sccIsLive = (traits & Trait.ReadsScc) !== 0 || (sccIsLive && (traits & Trait.WritesScc) === 0);
      if (at > 0 && (sccIsLive || (body[at].src2 !== Operand.None && body[at].src2 === body[at - 1].dst2))) continue;
      nodes.push(this.makeNode(body, at, end));
      end = at;
    }
    if (branchReadsScc) nodes[0].isFence = true;
    return nodes.reverse();
  }

  noteDefinitions({ firstDef, firstUse, index }: Node): void {
    for (let i = firstDef; i < firstUse; i++) this.definer[this.words[i]] = index + 1;
  }

  forgetDefinitions(nodes: readonly Node[]): void {
    const { definer, words } = this;
    for (let at = 0; at < nodes.length; at++) {
      for (let i = nodes[at].firstDef; i < nodes[at].firstUse; i++) definer[words[i]] = 0;
    }
  }

  /** The most VGPRs that are in use in this order. `each`, if given, gets the count at each node. */
  pressureOf(nodes: readonly Node[], liveOut: readonly number[], each: Int32Array | null): number {
    const { live, words } = this;
    let most = 0;
    live.reset(liveOut);
    for (let at = nodes.length - 1; at >= 0; at--) {
      const node = nodes[at];
      if (node.vectorDefs > 0) live.deleteRange(words, node.firstDef, node.firstUse);
      const afterwards = live.size + node.vectorDefs;
      live.addRange(words, node.firstUse, node.endOfUses);
      const pressure = afterwards > live.size ? afterwards : live.size;
      if (each !== null) each[at] = pressure;
      if (pressure > most) most = pressure;
    }
    return most;
  }

  private makeNode(body: readonly MachineInstruction[], start: number, end: number): Node {
    const { firstDef, firstUse, endOfUses } = body[start];
    const node = new Node(start, end, firstDef, firstUse, endOfUses);
    if (end - start > 1) this.joinWords(node, body);
    for (let at = start; at < end; at++) node.noteEffects(body[at]);
    for (let i = firstDef; i < node.firstUse; i++) if (this.banks[this.words[i]] === Bank.Vector) node.vectorDefs++;
    return node;
  }

  /** The instructions' words lie side by side, so the node's fit in their place. */
  private joinWords(node: Node, body: readonly MachineInstruction[]): void {
    const { words, remaining: isListed } = this;
    const source = this.fn.operandWords;
    let defs = node.firstDef;
    for (let at = node.start; at < node.end; at++) {
      for (let i = body[at].firstDef; i < body[at].firstUse; i++) words[defs++] = source[i];
    }
    node.firstUse = node.endOfUses = defs;
    for (let at = node.start; at < node.end; at++) {
      const { firstDef, firstUse, endOfUses } = body[at];
      for (let i = firstUse; i < endOfUses; i++) {
        if (isListed[source[i]] === 0) words[node.endOfUses++] = source[i];
        isListed[source[i]] = 1;
      }
      for (let i = firstDef; i < firstUse; i++) isListed[source[i]] = 1;
    }
    for (let i = node.firstDef; i < node.endOfUses; i++) isListed[words[i]] = 0;
  }
}
