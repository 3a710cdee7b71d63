/**
 * Forms clauses and groups. Nodes are taken in order, and each goes into the earliest group of the open clause that its
 * operands and the group's rules allow, looking back only so far. That gives what a list scheduler would with the
 * program's order as its priority, with no graph to build, and it is linear.
 *
 * A clause is closed before a node that might not fit, never split afterwards, so PV, PS, the address register and the
 * LDS queue stay valid. Afterwards a block's nodes are still in an order that computes the same, and have their groups'
 * times.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { AluFlag, Units } from "../../isa/terascale/alu-table.ts";
import { fetchClause } from "../../isa/terascale/build.ts";
import { CfOp } from "../../isa/terascale/cf-table.ts";
import { FetchKind } from "../../isa/terascale/fetch-table.ts";
import { AluInstruction, MAX_ALU_CLAUSE_SLOTS } from "../../isa/terascale/program.ts";
import { Select } from "../../isa/terascale/source.ts";
import { floatModeOf } from "../../passes/float-mode.ts";
import { Generation } from "../../target/chips.ts";
import { OpenClause, OpenGroup } from "./clause.ts";
import {
  CHANNELS,
  inline,
  Kind,
  type MachineBlock,
  type MachineFunction,
  Node,
  NONE,
  type Operand,
  OperandKind,
  Trait,
  type Variable,
} from "./machine.ts";
import { ChannelLoads, Packer } from "./packer.ts";

/** In groups. More fills more slots, and keeps more values live. */
const LOOK_BACK = 16;
const ALL_SLOTS = 31;

export function bundle(fn: MachineFunction): void {
  const bundler = new Bundler(fn);
  for (const block of fn.blocks) bundler.run(block);
}

class Bundler {
  private block: MachineBlock;
  private clause = new OpenClause(0);
  private readonly loads: ChannelLoads;
  private readonly packer: Packer;
  /** By variable: the time of its last read. */
  private readonly readAt: number[];
  private readonly everySlot: number;
  /** What `SET_MODE` must be given for doubles; 0 if the default will do. */
  private readonly doubleMode: number;

  // The times of what later nodes must follow.
  private barrierAt = NONE;
  private modeAt = NONE;
  private ldsAt = NONE;
  private popAt = NONE;
  private frameReadAt = NONE;
  private directWriteAt = NONE;
  private relativeWriteAt = NONE;
  private addressLoadAt = NONE;
  private addressUseAt = NONE;
  private addressHolds: Operand | null = null;
  /** The fetch clause that can take more, and the time at which it starts. */
  private fetchesAt = NONE;

  constructor(private readonly fn: MachineFunction) {
    this.block = fn.blocks[0];
    this.loads = new ChannelLoads(fn);
    this.packer = new Packer(fn, this.loads);
    this.readAt = new Array<number>(fn.variables.length).fill(NONE);
    this.everySlot = (1 << fn.isa.groupWidth) - 1;
    const hasModes = fn.isa.alu[AluOp.SET_MODE] !== null;
    this.doubleMode = hasModes ? floatModeOf(fn.source, fn.target).denormals16And64 << 2 : 0;
  }

  run(block: MachineBlock): void {
    const nodes = block.nodes;
    this.block = block;
    if (nodes.length > 0) block.nodes = [];
    block.start = this.takeTime();
    for (let i = 0; i < nodes.length; i++) {
      this.loads.advanceTo(nodes[i].time);
      this.add(nodes[i]);
    }
    this.closeClause();
    this.fetchesAt = NONE;
    block.end = this.clause.start;
  }

  private closeClause(): void {
    const { clause } = this;
    if (clause.groups.length === 0) return;
    this.block.code.push(clause.finish());
    // The spare time at its end is for results that nothing reads.
    this.fn.aluClauseTimes.push(clause.start, clause.end);
    this.clause = new OpenClause(clause.end + 1);
    this.addressHolds = null;
    this.fetchesAt = NONE;
  }

  /** A time for something that is in no ALU clause. */
  private takeTime(): number {
    this.closeClause();
    return this.clause.start++;
  }

  private add(node: Node): void {
    const { sources } = node;
    // What is undefined on its first path has no channel yet.
    for (let i = 0; i < sources.length; i++)
      if (sources[i].variable?.channel === NONE) this.loads.settle(sources[i].variable!);
    switch (node.kind) {
      case Kind.Define:
        return this.addDefinition(node);
      case Kind.Fetch:
        return this.addFetch(node);
      case Kind.Control:
      case Kind.Import:
      case Kind.Keep:
        node.time = this.takeTime();
        this.fetchesAt = NONE;
        this.block.nodes.push(node);
        if (node.cf !== null) this.block.code.push(node.cf);
        return;
      case Kind.Barrier:
        this.makeRoom(node, 0);
        this.barrierAt = this.addAlone(new AluInstruction(node.op));
        return;
      case Kind.Lds:
        return this.addLds(node);
      case Kind.FrameRead:
      case Kind.FrameWrite:
        return this.addFrameAccess(node);
      case Kind.Predicate:
      case Kind.Kill:
        this.makeRoom(node, 0);
        this.place(node, this.clause.end - 1);
        return this.closeClause();
      default:
        return this.addArithmetic(node);
    }
  }

  private addDefinition(node: Node): void {
    const [result] = node.results;
    node.time = this.clause.end - 1;
    this.packer.forwards[result.id] = NONE;
    if (result.channel !== NONE) this.loads.settle(result);
    this.block.nodes.push(node);
  }

  private addFetch(node: Node): void {
    const { isa, target } = this.fn;
    const { writtenAt, forwards } = this.packer;
    const { code } = this.block;
    const fetch = node.fetch!;
    node.time = this.takeTime();
    const needsVertexClause =
      target.generation < Generation.Evergreen && isa.fetchRow(fetch).kind !== FetchKind.Texture;
    const op = !needsVertexClause ? CfOp.TEX : target.features.hasVertexCache ? CfOp.VTX : CfOp.VTX_TC;
    const open = this.fetchesAt === NONE ? null : code[code.length - 1];
    const dependent = node.sources.some(
      ({ variable }) => variable !== null && writtenAt[variable.id] >= this.fetchesAt,
    );
    if (open !== null && open.op === op && open.fetches!.length < isa.maxFetchesInClause && !dependent) {
      open.fetches!.push(fetch);
    } else {
      code.push(fetchClause(op, [fetch]));
      this.fetchesAt = node.time;
    }
    for (const result of node.results) {
      this.loads.settle(result);
      writtenAt[result.id] = node.time;
      forwards[result.id] = NONE;
    }
    this.block.nodes.push(node);
  }

  private addArithmetic(node: Node): void {
    const needsMode = this.doubleMode !== 0 && (this.fn.isa.aluRow(node.op).flags & AluFlag.Double) !== 0;
    do {
      this.makeRoom(node, needsMode ? 1 : 0);
      if (needsMode && this.modeAt < this.clause.start) {
        this.modeAt = this.addAlone(new AluInstruction(AluOp.SET_MODE, 0, 0, 0, this.doubleMode));
      }
    } while (!this.tryPlace(node, needsMode ? this.modeAt + 1 : 0));
  }

  /** Results come back through a queue, so the operations and the pops each keep their order. */
  private addLds(node: Node): void {
    const result = node.results.pop();
    do this.makeRoom(node, 1);
    while (!this.tryPlace(node, Math.max(this.ldsAt, this.barrierAt) + 1));
    this.ldsAt = node.time;
    if (result === undefined) return;
    const pop = new Node(Kind.LdsPop, AluOp.MOV, [result], [inline(Select.QueueAPop)]);
    this.popAt = this.place(pop, Math.max(this.ldsAt, this.popAt) + 1);
  }

  /** The hardware cannot forward between a relative access and a direct one, so a group must lie between those. */
  private addFrameAccess(node: Node): void {
    const isWrite = node.kind === Kind.FrameWrite;
    this.makeRoom(node, 4);
    const index = node.sources.length > (isWrite ? 1 : 0) ? node.sources.pop()! : null;
    let earliest = isWrite
      ? Math.max(this.frameReadAt, this.directWriteAt + 1, this.relativeWriteAt + 1)
      : Math.max(this.directWriteAt + (index === null ? 1 : 2), this.relativeWriteAt + 2);
    if (index !== null) {
      const isStale = index.variable !== null && this.packer.writtenAt[index.variable.id] >= this.addressLoadAt;
      if (index !== this.addressHolds || isStale) {
        const load = new Node(Kind.Alu, AluOp.MOVA_INT, [], [index]);
        this.addressLoadAt = this.place(load, Math.max(this.addressUseAt + 1, earliest - 1));
        this.addressHolds = index;
      }
      node.traits |= Trait.Relative;
      earliest = Math.max(earliest, this.addressLoadAt + 1);
    }
    const time = this.place(node, earliest);
    if (index !== null) this.addressUseAt = Math.max(this.addressUseAt, time);
    if (!isWrite) this.frameReadAt = Math.max(this.frameReadAt, time);
    else if (index === null) this.directWriteAt = time;
    else this.relativeWriteAt = time;
  }

  /** Sees that the open clause locks the node's constants, and has room for it and for `extra` slots. */
  private makeRoom(node: Node, extra: number): void {
    const { sources } = node;
    const width = node.kind === Kind.Wide || this.fn.isa.aluRow(node.op).units > Units.Trans ? CHANNELS : 1;
    const slots = width + Math.min(2, (sources.length + 1) >> 1) + extra;
    if (this.clause.slotCount + slots > MAX_ALU_CLAUSE_SLOTS) this.closeClause();
    if (this.clause.lock(sources)) return;
    this.closeClause();
    // An empty clause may have been left with locks.
    this.clause = new OpenClause(this.clause.start);
    if (this.clause.lock(sources)) return;
    this.copySources(node);
    this.makeRoom(node, extra);
  }

  /** Gives the time of a new group that nothing else may join. */
  private addAlone(instruction: AluInstruction): number {
    const group = new OpenGroup();
    instruction.write = false;
    group.slots[0] = instruction;
    group.taken = ALL_SLOTS;
    this.clause.slotCount++;
    return this.clause.start + this.clause.groups.push(group) - 1;
  }

  /** For a node that fits any empty group. */
  private place(node: Node, notBefore: number): number {
    if (!this.tryPlace(node, notBefore)) throw new Error(`${this.fn.isa.aluRow(node.op).names[0]} fits no group`);
    return node.time;
  }

  /** If the node cannot even have a group to itself, this mends its sources instead, and must be tried again. */
  private tryPlace(node: Node, notBefore: number): boolean {
    const { clause, packer, readAt } = this;
    const { sources, results } = node;
    let time = Math.max(notBefore, clause.start, clause.end - LOOK_BACK);
    for (let i = 0; i < sources.length; i++) {
      const variable = sources[i].variable;
      if (variable !== null) time = Math.max(time, packer.writtenAt[variable.id] + 1);
    }
    for (let i = 0; i < results.length; i++) {
      time = Math.max(time, readAt[results[i].id], packer.writtenAt[results[i].id] + 1);
    }
    while (clause.end < time) this.addAlone(new AluInstruction(AluOp.NOP));

    const choices = packer.choicesFor(node);
    for (; time < clause.end; time++) {
      const isFull = clause.groups[time - clause.start].taken >= this.everySlot;
      if (!isFull && packer.tryAdd(node, choices, clause, time)) break;
    }
    if (time === clause.end) {
      clause.groups.push(new OpenGroup());
      if (!packer.tryAdd(node, choices, clause, time)) {
        clause.groups.pop();
        this.copySources(node);
        return false;
      }
    }
    for (let i = 0; i < sources.length; i++) {
      const variable = sources[i].variable;
      if (variable !== null && readAt[variable.id] < time) readAt[variable.id] = time;
    }
    this.block.nodes.push(node);
    return true;
  }

  /** Copies the last constant to a register; or, when none is left, each source to the channel of a slot that reads it. */
  private copySources(node: Node): void {
    const { sources } = node;
    const needsPort = ({ kind }: Operand): boolean => kind === OperandKind.Constant;
    const isLiteral = ({ kind }: Operand): boolean => kind === OperandKind.Literal || kind === OperandKind.Symbol;
    const constant = sources.findLast(needsPort) ?? sources.findLast(isLiteral);
    const perSlot = node.kind === Kind.Wide ? this.fn.isa.aluRow(node.op).sources : sources.length;
    const copied: Variable[] = [];
    for (let i = 0; i < sources.length; i++) {
      const operand = sources[i];
      const { variable } = operand;
      if (constant === undefined ? variable === null || copied.includes(variable) : operand !== constant) continue;
      const copy = this.fn.newVariable(node.kind === Kind.Wide ? Math.floor(i / perSlot) : NONE);
      copied.push(copy);
      this.readAt.push(NONE);
      this.packer.writtenAt.push(NONE);
      this.packer.forwards.push(NONE);
      this.addArithmetic(new Node(Kind.Alu, AluOp.MOV, [copy], [operand.modified(0)]));
      for (let at = i; at < sources.length; at++)
        if (sources[at] === operand) sources[at] = copy.operand.modified(operand.modifiers);
    }
  }
}
