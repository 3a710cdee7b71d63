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
import { CfOp } from "../../isa/terascale/cf-table.ts";
import { FetchKind } from "../../isa/terascale/fetch-table.ts";
import { MAX_ALU_CLAUSE_SLOTS } from "../../isa/terascale/program.ts";
import { Select } from "../../isa/terascale/source.ts";
import { floatModeOf } from "../../passes/float-mode.ts";
import { Generation } from "../../target/chips.ts";
import { ChannelLoads } from "./channels.ts";
import {
  CHANNELS,
  Kind,
  type MachineBlock,
  type MachineFunction,
  type Node,
  NONE,
  Role,
  Statement,
  Trait,
} from "./machine.ts";
import { inline, kindOf, NO_OPERAND, type Operand, OperandKind, ZERO } from "./operand.ts";
import { OPEN_GROUPS, Packer } from "./packer.ts";
import { lockConstants } from "./windows.ts";

/** A node waits for up to this many groups that are there anyway, if its literal then costs no slot. */
const LITERAL_WAIT = 4;

export function bundle(fn: MachineFunction): void {
  const bundler = new Bundler(fn);
  for (let index = 0; index < fn.blocks.length; index++) bundler.run(fn.blocks[index]);
}

function firstLiteral({ sources, end }: Node, operands: Int32Array): Operand {
  for (let at = sources; at < end; at++) if (kindOf(operands[at]) === OperandKind.Literal) return operands[at];
  return NO_OPERAND;
}

class Bundler {
  private block: MachineBlock;
  /** The open ALU clause, which may be empty. Its end is the next time to be given. */
  private clause = new Statement(CfOp.ALU, 0, null);
  /** The fetch clause that can take more. */
  private fetches: Statement | null = null;
  private readonly loads: ChannelLoads;
  private readonly packer: Packer;
  private readonly everySlot: number;
  /** What `SET_MODE` must be given for doubles; 0 if the default will do. */
  private readonly doubleMode: number;

  // The times of what later nodes must follow, or must not join.
  private barrierAt = NONE;
  private modeAt = NONE;
  private ldsAt = NONE;
  private popAt = NONE;
  private frameReadAt = NONE;
  private directWriteAt = NONE;
  private relativeWriteAt = NONE;
  private addressLoadAt = NONE;
  private addressUseAt = NONE;
  private addressHolds: Operand = NO_OPERAND;

  constructor(private readonly fn: MachineFunction) {
    this.block = fn.blocks[0];
    this.loads = new ChannelLoads(fn);
    this.packer = new Packer(fn, this.loads);
    this.everySlot = (1 << fn.isa.groupWidth) - 1;
    const hasModes = fn.isa.alu[AluOp.SET_MODE] !== null;
    this.doubleMode = hasModes ? floatModeOf(fn.source, fn.target).denormals16And64 << 2 : 0;
  }

  run(block: MachineBlock): void {
    this.block = block;
    block.firstStatement = this.fn.statements.length;
    block.start = this.takeTime();
    for (let node = block.first, next = node; node !== null; node = next) {
      next = node.next;
      this.loads.advanceTo(node.time);
      this.add(node);
    }
    this.closeClause();
    this.fetches = null;
    block.end = this.clause.start;
    block.endStatement = this.fn.statements.length;
  }

  private closeClause(): void {
    const { clause, fn } = this;
    if (clause.size === 0) return;
    fn.statements.push(clause);
    // The spare time at its end is for results that nothing reads.
    this.clause = new Statement(CfOp.ALU, fn.groups.push(null), null);
    this.addressHolds = NO_OPERAND;
    this.fetches = null;
  }

  /** A time for something that is in no ALU clause. */
  private takeTime(): number {
    this.closeClause();
    this.clause.end = this.fn.groups.push(null);
    return this.clause.start++;
  }

  private add(node: Node): void {
    const { operands, channels } = this.fn;
    // What is undefined on its first path has no channel yet.
    for (let at = node.sources; at < node.end; at++) {
      if (operands[at] > 0 && channels[operands[at]] === NONE) this.loads.settle(operands[at]);
    }
    switch (node.kind) {
      case Kind.Alu:
      case Kind.Wide:
        return this.addArithmetic(node);
      case Kind.Define:
        return this.addDefinition(node);
      case Kind.Fetch:
        return this.addFetch(node);
      case Kind.Barrier:
        this.makeRoom(node, 0);
        this.barrierAt = this.addAlone(node);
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
        node.time = this.takeTime();
        this.fetches = null;
        if (node.cf !== null) this.fn.statements.push(new Statement(node.cf.op, node.time, node));
    }
  }

  /** A node that bundling itself needs, in front of `next`. */
  private insert(kind: Kind, op: AluOp, result: Operand, a: Operand, b: Operand, next: Node | null): Node {
    return this.block.insert(this.fn.newNode(kind, op, result, a, b, NO_OPERAND), next);
  }

  private addDefinition(node: Node): void {
    const result = this.fn.operands[node.results];
    node.time = this.clause.end - 1;
    this.packer.noteWrite(result, this.packer.writtenAt[result]);
    if (this.fn.channels[result] !== NONE) this.loads.settle(result);
  }

  private addFetch(node: Node): void {
    const { isa, target, operands, statements } = this.fn;
    node.time = this.takeTime();
    const needsVertexClause =
      target.generation < Generation.Evergreen && isa.fetchRow(node.fetch!).kind !== FetchKind.Texture;
    const op = !needsVertexClause ? CfOp.TEX : target.features.hasVertexCache ? CfOp.VTX : CfOp.VTX_TC;
    let clause = this.fetches;
    for (let at = node.sources; at < node.end && clause !== null; at++) {
      if (operands[at] > 0 && this.packer.writtenAt[operands[at]] >= clause.start) clause = null;
    }
    if (clause?.op !== op || clause.end - clause.start === isa.maxFetchesInClause) {
      statements.push((clause = this.fetches = new Statement(op, node.time, node)));
    }
    clause.end++;
    for (let at = node.results; at < node.sources; at++) {
      this.loads.settle(operands[at]);
      this.packer.noteWrite(operands[at], node.time);
    }
  }

  private addArithmetic(node: Node): void {
    const needsMode = this.doubleMode !== 0 && (this.fn.isa.aluRow(node.op).flags & AluFlag.Double) !== 0;
    do {
      this.makeRoom(node, needsMode ? 1 : 0);
      if (needsMode && this.modeAt < this.clause.start) {
        const mode = this.insert(Kind.Alu, AluOp.SET_MODE, NO_OPERAND, ZERO, ZERO, node);
        // Its sources are not read. Their fields are the modes for singles, which stays 0, and for doubles.
        this.fn.fields[mode.sources + 1] = this.doubleMode;
        this.modeAt = this.addAlone(mode);
      }
    } while (!this.tryPlace(node, needsMode ? this.modeAt + 1 : 0));
  }

  /** Results come back through a queue, so the operations and the pops each keep their order. */
  private addLds(node: Node): void {
    const { results, sources, next } = node;
    node.results = sources;
    do this.makeRoom(node, 2);
    while (!this.tryPlace(node, Math.max(this.ldsAt, this.barrierAt) + 1));
    this.ldsAt = node.time;
    if (results === sources) return;
    const first = this.insert(
      Kind.LdsPop,
      AluOp.MOV,
      this.fn.operands[results],
      inline(Select.QueueAPop),
      NO_OPERAND,
      next,
    );
    this.popAt = this.place(first, Math.max(this.ldsAt, this.popAt) + 1);
    if (results + 1 === sources) return;
    const second = this.insert(
      Kind.LdsPop,
      AluOp.MOV,
      this.fn.operands[results + 1],
      inline(Select.QueueBPop),
      NO_OPERAND,
      next,
    );
    second.detail = 1;
    this.popAt = this.place(second, first.time);
    // A pop advances both queues, so only the later group may make one.
    if (second.time > first.time) this.fn.fields[first.sources] = Select.QueueA;
  }

  /** The hardware cannot forward between a relative access and a direct one, so a group must lie between those. */
  private addFrameAccess(node: Node): void {
    const isWrite = node.kind === Kind.FrameWrite;
    this.makeRoom(node, 4);
    const isRelative = node.end - node.sources > (isWrite ? 1 : 0);
    let earliest = isWrite
      ? Math.max(this.frameReadAt, this.directWriteAt + 1, this.relativeWriteAt + 1)
      : Math.max(this.directWriteAt + (isRelative ? 2 : 1), this.relativeWriteAt + 2);
    if (isRelative) {
      const index = this.fn.operands[--node.end];
      if (index !== this.addressHolds || (index > 0 && this.packer.writtenAt[index] >= this.addressLoadAt)) {
        const load = this.insert(Kind.Alu, AluOp.MOVA_INT, NO_OPERAND, index, NO_OPERAND, node);
        this.addressLoadAt = this.place(load, Math.max(this.addressUseAt + 1, earliest - 1));
        this.addressHolds = index;
      }
      node.traits |= Trait.Relative;
      earliest = Math.max(earliest, this.addressLoadAt + 1);
    }
    const time = this.place(node, earliest);
    if (isRelative) this.addressUseAt = Math.max(this.addressUseAt, time);
    if (!isWrite) this.frameReadAt = Math.max(this.frameReadAt, time);
    else if (isRelative) this.relativeWriteAt = time;
    else this.directWriteAt = time;
  }

  /** Sees that the open clause locks the node's constants, and has room for it and for `extra` slots. */
  private makeRoom(node: Node, extra: number): void {
    const { fn } = this;
    const width = node.kind === Kind.Wide || fn.isa.aluRow(node.op).units > Units.Trans ? CHANNELS : 1;
    const slots = width + Math.min(2, (node.end - node.sources + 1) >> 1) + extra;
    if (this.clause.size + slots > MAX_ALU_CLAUSE_SLOTS) this.closeClause();
    if (lockConstants(this.clause, node, fn.operands)) return;
    this.closeClause();
    // An empty clause may have been left with locks.
    this.clause.window0 = this.clause.window1 = NONE;
    if (lockConstants(this.clause, node, fn.operands)) return;
    this.copySources(node);
    this.makeRoom(node, extra);
  }

  /** Gives the time of a new group that nothing else may join. */
  private addAlone(node: Node): number {
    const { clause } = this;
    const group = this.packer.openGroup(clause);
    group.slots = node.slots = 1;
    group.isClosed = true;
    node.time = clause.end;
    clause.end = this.fn.groups.push(group);
    clause.size++;
    return node.time;
  }

  /** For a node that fits any empty group. */
  private place(node: Node, notBefore: number): number {
    if (!this.tryPlace(node, notBefore)) throw new Error(`${this.fn.isa.aluRow(node.op).names[0]} fits no group`);
    return node.time;
  }

  /** If the node cannot even have a group to itself, this mends its sources instead, and must be tried again. */
  private tryPlace(node: Node, notBefore: number): boolean {
    const { clause, packer } = this;
    const { operands, groups, isa } = this.fn;
    const { writtenAt, readAt } = packer;
    // The oldest of the ring is left out, since a new group that comes to nothing may have taken its place.
    let time = Math.max(notBefore, clause.start, clause.end - OPEN_GROUPS + 1);
    for (let at = node.results; at < node.end; at++) {
      const variable = operands[at];
      if (variable < 0) continue;
      if (time <= writtenAt[variable]) time = writtenAt[variable] + 1;
      if (at < node.sources && time < readAt[variable]) time = readAt[variable];
    }
    while (clause.end < time) this.addAlone(this.insert(Kind.Alu, AluOp.NOP, NO_OPERAND, NO_OPERAND, NO_OPERAND, node));

    const { units } = isa.aluRow(node.op);
    const choices = packer.choicesFor(node);
    const literal = time + 1 < clause.end ? firstLiteral(node, operands) : NO_OPERAND;
    for (let later = time; literal !== NO_OPERAND && later < clause.end && later <= time + LITERAL_WAIT; later++) {
      const group = groups[later]!;
      if (group.slots === this.everySlot || !packer.hasRoomFor(literal, clause, group, later)) continue;
      if (packer.tryAdd(node, units, choices, clause, group, later)) return true;
    }
    for (; time < clause.end; time++) {
      const group = groups[time]!;
      if (group.slots === this.everySlot || group.isClosed) continue;
      if (packer.tryAdd(node, units, choices, clause, group, time)) return true;
    }
    const group = packer.openGroup(clause);
    const fits = packer.tryAdd(node, units, choices, clause, group, time);
    if (fits) clause.end = groups.push(group);
    else this.copySources(node);
    return fits;
  }

  /** Copies the last constant to a register; or, when none is left, each source to the channel of a slot that reads it. */
  private copySources(node: Node): void {
    const { fn } = this;
    const sources = fn.sourcesOf(node);
    const constant =
      sources.findLast((operand) => kindOf(operand) === OperandKind.Constant) ??
      sources.findLast((operand) => kindOf(operand) === OperandKind.Literal || kindOf(operand) === OperandKind.Symbol);
    sources.forEach((operand, i) => {
      if ((constant === undefined ? operand < 0 : operand !== constant) || sources.indexOf(operand) < i) return;
      const channel = node.kind === Kind.Wide ? Math.floor(i / fn.isa.aluRow(node.op).sources) : NONE;
      const copy = fn.newVariable(channel, Role.Plain);
      this.packer.admit(copy);
      this.addArithmetic(this.insert(Kind.Alu, AluOp.MOV, copy, operand, NO_OPERAND, node));
      for (let at = node.sources; at < node.end; at++) if (fn.operands[at] === operand) fn.operands[at] = copy;
    });
  }
}
