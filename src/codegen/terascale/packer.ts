/**
 * Fits one node into one group: chooses its slots and so its result's channel, takes sources from PV and PS where the
 * group before made them, and holds the group to the rules on literals, constants and read ports. The bundler keeps
 * the other rules, by the times that it offers.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { AluFlag, Units } from "../../isa/terascale/alu-table.ts";
import { constantPortCount, constantPortKey, readOf } from "../../isa/terascale/group-rules.ts";
import { MAX_LITERALS, TRANS_SLOT } from "../../isa/terascale/program.ts";
import { ANY_SWIZZLE, Read, ReadPorts } from "../../isa/terascale/read-ports.ts";
import { Channel, gpr, literal, previousVector, Select, type Source, SourceBit } from "../../isa/terascale/source.ts";
import { int32Table } from "../../support/tables.ts";
import { ALL_CHANNELS, type ChannelLoads } from "./channels.ts";
import {
  doubled,
  FRAME_CHANNEL,
  Group,
  Kind,
  type MachineFunction,
  type Node,
  slotCountOf,
  type Statement,
  Trait,
} from "./machine.ts";
import { kindOf, type Operand, OperandKind, valueOf, type Variable } from "./operand.ts";
import { lockedSource } from "./windows.ts";

/** How many of the last groups can still take a node: a power of two. More fills more slots, and keeps more values live. */
export const OPEN_GROUPS = 16;
/** Among reads, variables count from here, beyond the frame's registers. */
const FIRST_VARIABLE_READ = 2 * SourceBit.Relative;
const MODIFIERS = SourceBit.Negate | SourceBit.Absolute;

/** What the instructions of an open group read. The objects are used again, in a ring. */
class GroupReads {
  readonly ports = new ReadPorts();
  /** As many operands as the group has literals. */
  readonly literals = [0, 0, 0, 0];
  readonly constants = [0, 0, 0, 0];
  constantCount = 0;
  /** It has a predicate or a kill, of which there may be one. Before Evergreen, a comparison of doubles is a predicate. */
  hasPredicate = false;
}

export class Packer {
  /** By variable: the times of its last write and its last read, and the PV or PS that holds it after that write, or 0. */
  writtenAt: Int32Array;
  readAt: Int32Array;
  private forwards: Int32Array;
  private readonly ring: GroupReads[] = [];
  /** The node's reads, and the group's literals and constants, as they would be in the group that is being tried. */
  private readonly reads = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
  private literalCount = 0;
  private constantCount = 0;
  private readonly hasTrans: boolean;

  constructor(
    private readonly fn: MachineFunction,
    private readonly loads: ChannelLoads,
  ) {
    this.writtenAt = int32Table(fn.variableCount);
    this.readAt = int32Table(fn.variableCount);
    this.forwards = int32Table(fn.variableCount);
    this.hasTrans = fn.isa.groupWidth > TRANS_SLOT;
  }

  /** Makes room in the tables for a variable that is new. */
  admit(variable: Variable): void {
    if (variable < this.writtenAt.length) return;
    this.writtenAt = doubled(this.writtenAt);
    this.readAt = doubled(this.readAt);
    this.forwards = doubled(this.forwards);
  }

  /** For what is written outside a group. */
  noteWrite(variable: Variable, time: number): void {
    this.writtenAt[variable] = time;
    this.forwards[variable] = 0;
  }

  /** An empty group, for the time after the clause's last. It takes the place of the oldest that is open. */
  openGroup(clause: Statement): Group {
    const place = (clause.end - clause.start) & (OPEN_GROUPS - 1);
    if (place === this.ring.length) this.ring.push(new GroupReads());
    this.ring[place].ports.clear();
    this.ring[place].constantCount = 0;
    this.ring[place].hasPredicate = false;
    return new Group();
  }

  /** The channels that the node's first result may take; for a node with none, the slots that it may. */
  choicesFor(node: Node): number {
    if (node.results < node.sources) return this.loads.choicesFor(this.fn.operands[node.results]);
    if (node.kind === Kind.FrameWrite) return 1 << FRAME_CHANNEL;
    return node.op === AluOp.LDS_IDX_OP || node.op === AluOp.MOVA_INT ? 1 << Channel.X : ALL_CHANNELS;
  }

  /** The group has this literal already, or half a slot to spare. */
  hasRoomFor(operand: Operand, clause: Statement, { literals }: Group, time: number): boolean {
    if (literals === 0 || (literals & 1) === 1) return literals > 0;
    const index = this.ring[(time - clause.start) & (OPEN_GROUPS - 1)].literals.indexOf(operand);
    return index >= 0 && index < literals;
  }

  /** Unless it succeeds, it changes only the node's fields. */
  tryAdd(node: Node, units: Units, choices: number, clause: Statement, group: Group, time: number): boolean {
    const free = ~group.slots & choices;
    let channel: number;
    let slots: number;
    if (units >= Units.Pair || node.kind === Kind.Wide) {
      channel = this.wideChannel(node, units, choices);
      const count = node.sources - node.results;
      if (count > 1) slots = ((1 << count) - 1) << channel;
      else slots = units === Units.Triple ? 0b111 | (1 << channel) : ALL_CHANNELS;
      if ((group.slots & slots) !== 0) return false;
    } else if (units !== Units.Trans && free !== 0) {
      channel = this.loads.emptiest(free);
      slots = 1 << channel;
    } else {
      slots = 1 << TRANS_SLOT;
      if (!this.hasTrans || (group.slots & slots) !== 0 || units === Units.Vector) return false;
      if (node.kind !== Kind.Alu && node.kind !== Kind.Predicate) return false;
      channel = this.loads.emptiest(choices);
    }

    const open = this.ring[(time - clause.start) & (OPEN_GROUPS - 1)];
    const isPredicate = (this.fn.isa.alu[node.op]!.flags & (AluFlag.Predicate | AluFlag.Kill)) !== 0;
    if (isPredicate && open.hasPredicate) return false;
    if (!this.resolveSources(node, clause, group, open, time) || !this.fitReads(node, slots, open.ports)) return false;

    clause.size += slotCountOf(slots) + ((this.literalCount + 1) >> 1) - ((group.literals + 1) >> 1);
    group.slots |= slots;
    group.swizzles = open.ports.swizzles;
    group.literals = this.literalCount;
    open.constantCount = this.constantCount;
    open.hasPredicate ||= isPredicate;
    this.commit(node, slots, channel, time);
    return true;
  }

  private wideChannel(node: Node, units: Units, choices: number): number {
    if (node.sources - node.results > 1) return this.fn.channels[this.fn.operands[node.results]];
    // A result in W would take a fourth slot.
    return this.loads.emptiest(units === Units.Triple && (choices & 0b111) !== 0 ? choices & 0b111 : choices);
  }

  private resolveSources(node: Node, clause: Statement, group: Group, open: GroupReads, time: number): boolean {
    const { operands, fields, channels, isa } = this.fn;
    const { reads } = this;
    let literalCount = group.literals;
    let constantCount = open.constantCount;
    reads[0] = reads[1] = reads[2] = Read.Nothing;
    for (let at = node.sources; at < node.end; at++) {
      const operand = operands[at];
      const kind = kindOf(operand);
      let source: Source;
      let read = Read.Constant;
      if (kind === OperandKind.Variable) {
        const isForwarded = this.writtenAt[operand] === time - 1 && this.forwards[operand] !== 0;
        source = isForwarded ? this.forwards[operand] : gpr(0, channels[operand]);
        read = isForwarded ? Read.Forwarded : 4 * (FIRST_VARIABLE_READ + operand) + channels[operand];
      } else if (kind === OperandKind.Literal || kind === OperandKind.Symbol) {
        const index = intern(open.literals, literalCount, MAX_LITERALS, operand);
        if (index < 0) return false;
        if (index === literalCount) literalCount++;
        source = literal(index);
      } else if (kind === OperandKind.Constant) {
        source = lockedSource(clause, operand);
        const index = intern(open.constants, constantCount, constantPortCount(isa), constantPortKey(isa, source));
        if (index < 0) return false;
        if (index === constantCount) constantCount++;
      } else {
        source = valueOf(operand);
        read = readOf(isa, source);
      }
      fields[at] = (fields[at] & MODIFIERS) | source;
      reads[at - node.sources] = read;
    }
    if (node.kind === Kind.FrameRead) reads[0] = readOf(isa, frameSource(this.fn, node));
    this.literalCount = literalCount;
    this.constantCount = constantCount;
    return true;
  }

  private fitReads(node: Node, slots: number, ports: ReadPorts): boolean {
    const { reads } = this;
    const stride = node.kind === Kind.Wide ? this.fn.isa.aluRow(node.op).sources : 0;
    for (let slot = 31 - Math.clz32(slots & -slots), first = 0; ((slots >> slot) & 1) === 1; slot++, first += stride) {
      const second = stride === 1 ? Read.Nothing : reads[first + 1];
      const third = stride === 1 || stride === 2 ? Read.Nothing : reads[first + 2];
      ports.offer(slot, reads[first], second, third, ANY_SWIZZLE);
    }
    return ports.fit(slots);
  }

  private commit(node: Node, slots: number, channel: number, time: number): void {
    const { operands, channels } = this.fn;
    node.time = time;
    node.slots = slots;
    for (let at = node.sources; at < node.end; at++) {
      if (operands[at] > 0 && this.readAt[operands[at]] < time) this.readAt[operands[at]] = time;
    }
    for (let at = node.results, own = channel; at < node.sources; at++, own++) {
      const result = operands[at];
      channels[result] = own;
      this.loads.settle(result);
      this.writtenAt[result] = time;
      // A reduction is sure to be only in PV.X.
      const vector = previousVector(node.op === AluOp.DOT4 ? Channel.X : own);
      this.forwards[result] = slots === 1 << TRANS_SLOT ? Select.PreviousScalar : vector;
    }
  }
}

/** The index of `key` among the first `count` of `keys`. A new one is written after them; -1 if there is no room. */
function intern(keys: number[], count: number, most: number, key: number): number {
  for (let index = 0; index < count; index++) if (keys[index] === key) return index;
  if (count === most) return -1;
  keys[count] = key;
  return count;
}

/** The word of the frame that a node reads. */
export function frameSource(fn: MachineFunction, { detail, traits }: Node): Source {
  return gpr(fn.frameBase + detail, FRAME_CHANNEL) | ((traits & Trait.Relative) === 0 ? 0 : SourceBit.Relative);
}
