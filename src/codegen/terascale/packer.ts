/**
 * Fits one node into one group: chooses its slots and so its result's channel, takes sources from PV and PS where the
 * group before made them, and holds the group to the rules on literals, constants and read ports.
 *
 * The registers that a program needs are those of its fullest channel, so a result goes to the emptiest that it can.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { Units } from "../../isa/terascale/alu-table.ts";
import { checkGroup, GroupFault, portsTaken, takeFreePorts } from "../../isa/terascale/group-rules.ts";
import { AluInstruction, TRANS_SLOT } from "../../isa/terascale/program.ts";
import { Channel, gpr, literal, previousVector, Select, type Source, SourceBit } from "../../isa/terascale/source.ts";
import type { OpenClause, OpenGroup } from "./clause.ts";
import {
  CHANNELS,
  FIRST_VIRTUAL,
  FRAME_CHANNEL,
  Kind,
  type MachineFunction,
  type Node,
  NONE,
  OperandKind,
  Trait,
  type Variable,
} from "./machine.ts";

const ALL_CHANNELS = 15;
const CONSTANT_PORTS = 2;
/** A value that lives for more nodes than this waits for a channel within `IMBALANCE` of the emptiest. */
const SHORT_LIFE = 24;
const IMBALANCE = 1;

/** How many variables are live in each channel, at the place that bundling has reached in the nodes' first order. */
export class ChannelLoads {
  private readonly loads = [0, 0, 0, 0];
  /** By time and channel: the variables that end there. */
  private readonly endings: Int32Array;
  private readonly counted: Uint8Array;
  private now = 0;

  constructor(fn: MachineFunction) {
    this.loads[FRAME_CHANNEL] = fn.frameRegisters;
    this.endings = new Int32Array(CHANNELS * (fn.blocks[fn.blocks.length - 1].end + 2));
    this.counted = new Uint8Array(fn.variables.length);
  }

  advanceTo(time: number): void {
    const { loads, endings } = this;
    while (this.now < time) {
      const at = CHANNELS * ++this.now;
      for (let channel = 0; channel < CHANNELS; channel++) loads[channel] -= endings[at + channel];
    }
  }

  private lifeOf({ segments }: Variable): number {
    return segments.length === 0 ? 0 : segments[segments.length - 1] - this.now;
  }

  /** A bit for each channel that the variable may be given. */
  choicesFor(variable: Variable): number {
    if (variable.channel !== NONE) return 1 << variable.channel;
    let choices = ALL_CHANNELS;
    if (variable.pack !== null) {
      for (const { channel } of variable.pack.members) if (channel !== NONE) choices &= ~(1 << channel);
    }
    if (this.lifeOf(variable) <= SHORT_LIFE) return choices;
    const limit = this.loads[this.emptiest(choices)] + IMBALANCE;
    for (let channel = 0; channel < CHANNELS; channel++) if (this.loads[channel] > limit) choices &= ~(1 << channel);
    return choices;
  }

  /** X comes last among equals, since every store needs it twice. */
  emptiest(choices: number): number {
    let best = NONE;
    for (let channel = CHANNELS - 1; channel >= 0; channel--) {
      if (((choices >> channel) & 1) === 1 && (best === NONE || this.loads[channel] < this.loads[best])) best = channel;
    }
    return best;
  }

  /** Gives the variable a channel if it has none, and counts it there. */
  settle(variable: Variable): void {
    if (variable.channel === NONE) variable.channel = this.emptiest(this.choicesFor(variable));
    const life = this.lifeOf(variable);
    if (life <= 0 || this.counted[variable.id] === 1) return;
    this.counted[variable.id] = 1;
    this.loads[variable.channel]++;
    this.endings[CHANNELS * (this.now + life) + variable.channel]++;
  }
}

export class Packer {
  /** By variable: the time of its last write, and the PV or PS that holds it in the next group, or `NONE`. */
  readonly writtenAt: number[];
  readonly forwards: number[];
  /** The node's sources as they would be in the group that is being tried. */
  private readonly sources: Source[] = [];
  private forwarded = 0;
  private constants = 0;
  private readonly hasTrans: boolean;

  constructor(
    private readonly fn: MachineFunction,
    private readonly loads: ChannelLoads,
  ) {
    this.writtenAt = new Array<number>(fn.variables.length).fill(NONE);
    this.forwards = new Array<number>(fn.variables.length).fill(NONE);
    this.hasTrans = fn.isa.groupWidth > TRANS_SLOT;
  }

  /** The channels that the node's first result may take; for a node with none, the slots that it may. */
  choicesFor(node: Node): number {
    if (node.kind === Kind.FrameWrite) return 1 << FRAME_CHANNEL;
    if (node.op === AluOp.LDS_IDX_OP || node.op === AluOp.MOVA_INT) return 1 << Channel.X;
    return node.results.length === 0 ? ALL_CHANNELS : this.loads.choicesFor(node.results[0]);
  }

  /** Changes nothing unless it succeeds. */
  tryAdd(node: Node, choices: number, clause: OpenClause, time: number): boolean {
    const group = clause.groups[time - clause.start];
    const { units, sources: count } = this.fn.isa.aluRow(node.op);
    const free = ~group.taken & ALL_CHANNELS;
    let channel: number;
    let slot: number;
    let width = 1;
    if (node.kind === Kind.Wide && node.results.length > 1) {
      slot = channel = node.results[0].channel;
      width = node.results.length;
    } else if (units >= Units.Triple) {
      // A result in W would take a fourth slot.
      channel = this.loads.emptiest(units === Units.Triple && (choices & 7) !== 0 ? choices & 7 : choices);
      slot = 0;
      width = units === Units.Triple && channel !== (Channel.W as number) ? 3 : 4;
    } else if (units !== Units.Trans && (choices & free) !== 0) {
      slot = channel = this.loads.emptiest(choices & free);
    } else {
      if (!this.hasTrans || units === Units.Vector || (node.kind !== Kind.Alu && node.kind !== Kind.Predicate))
        return false;
      channel = this.loads.emptiest(choices);
      slot = TRANS_SLOT;
    }
    const wanted = ((1 << width) - 1) << slot;
    if ((group.taken & wanted) !== 0) return false;

    const literals = group.literals.length;
    if (this.resolveSources(node, clause, group, time)) {
      for (let i = 0; i < width; i++) {
        const first = node.kind === Kind.Wide ? i * count : 0;
        group.slots[slot + i] = this.instructionOf(node, i, slot === TRANS_SLOT ? channel : slot + i, first);
      }
      if (this.isLegal(node, group, width === 1 ? slot : NONE)) {
        group.constants += this.constants;
        group.taken |= wanted;
        clause.slotCount += width + ((group.literals.length + 1) >> 1) - ((literals + 1) >> 1);
        this.commit(node, group, width > 1 ? channel : slot, channel, time);
        return true;
      }
      for (let i = 0; i < width; i++) group.slots[slot + i] = null;
    }
    group.keepLiterals(literals);
    return false;
  }

  /** Plain arithmetic in one vector slot, among few constants, has only the read ports to mind. */
  private isLegal(node: Node, group: OpenGroup, onlySlot: number): boolean {
    const isPlain = node.kind === Kind.Alu && node.results.length === 1 && onlySlot !== NONE && onlySlot !== TRANS_SLOT;
    if (isPlain && group.constants + this.constants <= CONSTANT_PORTS) {
      const ports = takeFreePorts(group.slots[onlySlot]!, node.sources.length, group.ports);
      if (ports >= 0) {
        group.ports |= ports;
        return true;
      }
    }
    if (checkGroup(this.fn.isa, group.slots) !== GroupFault.None) return false;
    group.ports = portsTaken(this.fn.isa, group.slots);
    return true;
  }

  private resolveSources(node: Node, clause: OpenClause, group: OpenGroup, time: number): boolean {
    this.forwarded = 0;
    this.constants = 0;
    for (let i = 0; i < node.sources.length; i++) {
      const operand = node.sources[i];
      const { variable, kind } = operand;
      let source = operand.value;
      if (variable !== null) {
        if (this.writtenAt[variable.id] === time - 1 && this.forwards[variable.id] !== NONE) {
          source = this.forwards[variable.id];
          this.forwarded |= 1 << i;
        } else {
          source = gpr(FIRST_VIRTUAL + variable.id, variable.channel);
        }
      } else if (kind === OperandKind.Constant) {
        source = clause.constant(operand);
        this.constants++;
      } else if (kind === OperandKind.Literal || kind === OperandKind.Symbol) {
        const index = group.literalFor(operand);
        if (index === NONE) return false;
        source = literal(index);
      }
      this.sources[i] = source | operand.modifiers;
    }
    return true;
  }

  /** For the node's slot number `part`, whose sources start at `first`. It writes nothing yet. */
  private instructionOf(node: Node, part: number, channel: Channel, first: number): AluInstruction {
    const { sources } = this;
    const { kind } = node;
    // The count of the lanes below, which has its two halves in neighbouring slots.
    const op = part === 1 && node.op === AluOp.MBCNT_32LO_ACCUM_PREV_INT ? AluOp.MBCNT_32HI_INT : node.op;
    const count = kind === Kind.Wide ? this.fn.isa.aluRow(op).sources : node.sources.length;
    const instruction = new AluInstruction(
      op,
      0,
      channel,
      count > 0 ? sources[first] : 0,
      count > 1 ? sources[first + 1] : 0,
      count > 2 ? sources[first + 2] : 0,
    );
    instruction.write = false;
    if (kind === Kind.Alu) {
      instruction.clamp = (node.traits & Trait.Clamp) !== 0;
    } else if (kind === Kind.Lds) {
      instruction.ldsOp = node.detail;
    } else if (kind === Kind.Predicate) {
      instruction.updateExecMask = instruction.updatePredicate = true;
    } else if (kind === Kind.FrameRead || kind === Kind.FrameWrite) {
      const register = this.fn.frameBase + node.detail;
      const isRelative = (node.traits & Trait.Relative) !== 0;
      if (kind === Kind.FrameRead) {
        instruction.src0 = gpr(register, FRAME_CHANNEL) | (isRelative ? SourceBit.Relative : 0);
      } else {
        instruction.write = true;
        instruction.dstGpr = register;
        instruction.dstRelative = isRelative;
      }
    }
    return instruction;
  }

  private commit(node: Node, group: OpenGroup, slot: number, channel: number, time: number): void {
    node.time = time;
    node.forwarded = this.forwarded;
    node.slots = group.slots;
    node.slot = slot;
    for (let i = 0; i < node.results.length; i++) {
      const result = node.results[i];
      result.channel = channel + i;
      this.loads.settle(result);
      this.writtenAt[result.id] = time;
      // A reduction is sure to be only in PV.X.
      const vector = previousVector(node.op === AluOp.DOT4 ? Channel.X : slot + i);
      this.forwards[result.id] = slot === TRANS_SLOT ? Select.PreviousScalar : vector;
    }
  }
}
