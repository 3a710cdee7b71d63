/** The units that the scheduler moves, and the pressure that an order of them gives. */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Trait } from "../../../isa/gcn/opcode.ts";
import type { WordSet } from "../allocate/liveness.ts";
import {
  Bank,
  Condition,
  isVirtual,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  Memory,
  type Ref,
  Role,
  sizeOf,
} from "../machine.ts";

/** One instruction, or all those from a write of SCC to its last read, which nothing may come between. */
export class Node {
  readonly instructions: MachineInstruction[] = [];
  /** Each word once, and none that the node itself has defined. */
  readonly uses: number[] = [];
  readonly defs: number[] = [];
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

  add(fn: MachineFunction, instruction: MachineInstruction): void {
    const { role, opcode, dst, memory, ordered } = instruction;
    this.instructions.push(instruction);
    for (let i = 0; i < instruction.useCount; i++) this.addUse(fn, instruction.use(i));
    for (let i = 0; i < instruction.defCount; i++) {
      const ref = instruction.def(i);
      if (!isVirtual(ref)) continue;
      for (let k = 0; k < sizeOf(ref); k++) this.defs.push(fn.word(ref, k));
      if (fn.bankOf(ref) === Bank.Vector) this.vectorDefs += sizeOf(ref);
    }
    if (ordered) this.writes |= memory;
    else this.reads |= memory;
    this.isLoad = !ordered && (opcode.traits & Trait.Loads) !== 0;
    this.invariant = instruction.invariant;
    this.ordered ||= ordered;
    const physical = (dst !== Operand.None && !isVirtual(dst)) || (opcode.traits & Trait.WritesExec) !== 0;
    this.isFence ||= physical || role === Role.Edge || role === Role.Entry || (ordered && memory === Memory.None);
  }

  private addUse(fn: MachineFunction, ref: Ref): void {
    if (!isVirtual(ref)) return;
    for (let k = 0; k < sizeOf(ref); k++) {
      const word = fn.word(ref, k);
      if (!this.uses.includes(word) && !this.defs.includes(word)) this.uses.push(word);
    }
  }
}

export function nodesOf(fn: MachineFunction, { body, condition }: MachineBlock): Node[] {
  const branchReadsScc = condition === Condition.Scc0 || condition === Condition.Scc1;
  const sccLiveBefore = new Uint8Array(body.length);
  for (let at = body.length - 1, live = branchReadsScc; at >= 0; at--) {
    const { traits } = body[at].opcode;
    live = (traits & Trait.ReadsScc) !== 0 || (live && (traits & Trait.WritesScc) === 0);
    sccLiveBefore[at] = live ? 1 : 0;
  }
  const nodes: Node[] = [];
  for (let at = 0; at < body.length; at++) {
    if (sccLiveBefore[at] === 0) nodes.push(new Node());
    nodes[nodes.length - 1].add(fn, body[at]);
  }
  if (branchReadsScc) nodes[nodes.length - 1].isFence = true;
  return nodes;
}

/** The VGPRs in use at each node. `live` is scratch space. */
export function pressureOf(
  fn: MachineFunction,
  nodes: readonly Node[],
  liveOut: readonly number[],
  live: WordSet,
): Int32Array {
  const pressure = new Int32Array(nodes.length);
  live.clear();
  for (const word of liveOut) live.add(word);
  for (let at = nodes.length - 1; at >= 0; at--) {
    const { defs, uses, vectorDefs } = nodes[at];
    if (vectorDefs > 0) for (const word of defs) live.delete(word);
    const afterwards = live.words.length + vectorDefs;
    for (const word of uses) if (fn.banks[word] === Bank.Vector) live.add(word);
    pressure[at] = Math.max(afterwards, live.words.length);
  }
  return pressure;
}

export function highest(values: Int32Array): number {
  let most = 0;
  for (let i = 0; i < values.length; i++) most = Math.max(most, values[i]);
  return most;
}
