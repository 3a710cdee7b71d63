/**
 * Checks that after spilling, ordering, coalescing, bundling and assignment, every node still reads the values that it
 * did: see `shared/demands.ts`. The code is followed as the hardware runs it, group by group along each lane's paths. A
 * group reads before it writes, and PV, PS, the address register and the clause temporaries end with their clause.
 */
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { CfOp } from "../../../isa/terascale/cf-table.ts";
import { RatOp } from "../../../isa/terascale/memory-ops.ts";
import { TRANS_SLOT, WriteType } from "../../../isa/terascale/program.ts";
import { channelOf, GPR_COUNT, isGpr, Select, selectOf } from "../../../isa/terascale/source.ts";
import { FIRST_CLAUSE_TEMPORARY } from "../../../target/terascale-abi.ts";
import { type Demands, propagate } from "../../shared/demands.ts";
import {
  CHANNELS,
  FRAME_CHANNEL,
  Kind,
  type MachineBlock,
  type MachineFunction,
  type Node,
  NONE,
  UNREAD,
} from "../machine.ts";
import { UNDEFINED } from "../operand.ts";
import { isCopy, type Meaning, Meanings } from "./meaning.ts";

/** A register's channel is the place `4 * register + channel`. From the temporaries up to `SCRATCH`, none outlasts a clause. */
const enum Place {
  PreviousVector = CHANNELS * GPR_COUNT,
  PreviousScalar = PreviousVector + CHANNELS,
  Address = PreviousScalar + 1,
  Scratch = PreviousVector + 2 * CHANNELS,
}

/** What happens at one time. Each list is of pairs: a place, and a value or for a copy the place that it comes from. */
class Moment {
  readonly reads: number[] = [];
  readonly defines: number[] = [];
  readonly copies: number[] = [];
}

/** Call it after selection, and what it gives once the registers are assigned. */
export function watchAllocation(fn: MachineFunction): () => void {
  const checker = new AllocationChecker(fn);
  return () => checker.check();
}

function placeName(place: number): string {
  const channel = "XYZW"[place % CHANNELS];
  if (place >= (Place.Scratch as number)) return `scratch[${(place - Place.Scratch) >> 2}].${channel}`;
  if (place >= (Place.PreviousScalar as number)) return place === (Place.Address as number) ? "AR.x" : "PS";
  return `${place >= (Place.PreviousVector as number) ? "PV" : `T${place >> 2}`}.${channel}`;
}

class AllocationChecker {
  private readonly meanings: Meanings;
  /** The elements of scratch memory that the frame takes. */
  private readonly frameElements: number;
  private readonly moments: (Moment | undefined)[] = [];
  private block = 0;

  constructor(private readonly fn: MachineFunction) {
    this.meanings = new Meanings(fn);
    this.frameElements = fn.scratchElements;
  }

  check(): void {
    const { blocks, source } = this.fn;
    try {
      const kept = blocks.reduce((count, block) => count + this.readBlock(block), 0);
      if (kept !== this.meanings.ofNode.size) throw new Error("a node is lost");
      const walk = (index: number, _: number, demands: Demands): void => this.walk(blocks[index], demands);
      const names = { place: placeName, value: (value: number): string => this.meanings.name(value) };
      propagate({ count: blocks.length, predecessors: (index) => blocks[index].preds, walk }, names).start(
        (place, value) => this.meanings.inputs.get(value) === place,
      );
    } catch (error) {
      throw new Error(`@${source.name}, b${this.block}: ${(error as Error).message}`, { cause: error });
    }
  }

  /** Gives how many of the first nodes it has. */
  private readBlock(block: MachineBlock): number {
    this.block = block.index;
    let count = 0;
    let queued = NONE;
    for (const node of block.nodes()) {
      const meaning = this.meanings.ofNode.get(node);
      const moment = (this.moments[node.time] ??= new Moment());
      if (node.time < block.start || node.time >= block.end) throw new Error("a node's time is outside its block");
      if (meaning === undefined) {
        this.readAdded(node, moment, queued);
        continue;
      }
      if (meaning.block !== block.index) throw new Error("a node has left its block");
      if (node.kind === Kind.Lds) queued = meaning.result;
      this.readOriginal(node, meaning, moment);
      count++;
    }
    return count;
  }

  private readOriginal(node: Node, { sources, result }: Meaning, { reads, defines }: Moment): void {
    const { operands } = this.fn;
    sources.forEach((value, i) => {
      const at = node.sources + i;
      if (value === UNDEFINED) return;
      // A frame's index has gone to the address register.
      if (at >= node.end) reads.push(Place.Address, value);
      else if (operands[at] > 0) reads.push(this.sourcePlace(node, at), value);
      else if (operands[at] !== value) throw new Error("a constant source has changed");
    });
    for (let at = node.results; at < node.sources; at++)
      for (const place of this.resultPlaces(node, at)) defines.push(place, result + at - node.results);
  }

  /** `queued` is the first result of the last LDS operation. */
  private readAdded(node: Node, { defines, copies }: Moment, queued: number): void {
    const { operands, channels } = this.fn;
    const { kind, results, sources } = node;
    const receive = (places: readonly number[]): void => {
      for (const place of places) {
        if (kind === Kind.LdsPop) defines.push(place, queued + node.detail);
        else if (operands[sources] < 0) defines.push(place, operands[sources]);
        else copies.push(place, this.sourcePlace(node, sources));
      }
    };
    if (kind === Kind.Define || kind === Kind.Fence) return;
    if (node.op === AluOp.MOVA_INT) return receive([Place.Address]);
    if (kind === Kind.LdsPop || isCopy(this.fn, node)) return receive(this.resultPlaces(node, results));
    if (kind === Kind.Control && node.end > sources) {
      const slot = this.slot(node.cf!.arrayBase, channels[node.detail]);
      return void copies.push(slot, CHANNELS * this.registerOf(sources, node.end) + (slot % CHANNELS));
    }
    if (kind !== Kind.Fetch && kind !== Kind.Import && results < sources) throw new Error("a node has been added");
    for (let at = results; at < sources; at++) {
      const slot =
        kind === Kind.Fetch
          ? this.slot(node.fetch!.arrayBase, Math.max(channels[node.detail], 0))
          : this.slot(node.cf!.arrayBase, at - results);
      for (const place of this.resultPlaces(node, at)) copies.push(place, slot);
    }
  }

  private slot(element: number, channel: number): number {
    if (element < this.frameElements || element >= this.fn.scratchElements)
      throw new Error(`element ${element} of scratch memory is no place for a spill`);
    return Place.Scratch + CHANNELS * element + channel;
  }

  /** The one register that the hardware takes all the operands in a range from: that of the first variable. */
  private registerOf(from: number, to: number): number {
    const { operands, registerOf } = this.fn;
    const first = operands.subarray(from, to).find((operand) => operand > 0)!;
    return Math.max(registerOf![first], 0);
  }

  private sourcePlace(node: Node, at: number): number {
    const { operands, fields, channels, registerOf } = this.fn;
    const { kind, cf, sources, end } = node;
    if (node.slots !== 0) {
      if (isGpr(fields[at])) return CHANNELS * registerOf![operands[at]] + channelOf(fields[at]);
      const isScalar = selectOf(fields[at]) === Select.PreviousScalar;
      return isScalar ? Place.PreviousScalar : Place.PreviousVector + channelOf(fields[at]);
    }
    if (kind === Kind.Keep) return CHANNELS * this.fn.packOf(operands[at])!.register + channels[operands[at]];
    const hasSwizzle = cf === null || cf.op === CfOp.EXPORT || cf.op === CfOp.EXPORT_DONE;
    if (hasSwizzle) return CHANNELS * this.registerOf(sources, end) + channels[operands[at]];
    const isTyped = cf.ratOp === (RatOp.STORE_TYPED as number);
    const index = end - ((cf.type & WriteType.Indexed) === 0 ? 0 : isTyped ? CHANNELS : 1);
    const [from, to] = at < index ? [sources, index] : [index, end];
    return CHANNELS * this.registerOf(from, to) + at - from;
  }

  private resultPlaces(node: Node, at: number): number[] {
    const { fn } = this;
    const variable = fn.operands[at];
    const [register, channel] = [fn.registerOf![variable], fn.channels[variable]];
    const places: number[] = [];
    if (node.slots === 1 << TRANS_SLOT) places.push(Place.PreviousScalar);
    else if (node.slots !== 0) places.push(Place.PreviousVector + (node.op === AluOp.DOT4 ? 0 : channel));
    if (fn.fields[at] === UNREAD) return places;

    const fixed = fn.packOf(variable)?.register ?? NONE;
    const isTemporary = register >= FIRST_CLAUSE_TEMPORARY && register < GPR_COUNT && node.slots !== 0;
    if (register < 0 || (register >= fn.registers && !isTemporary) || (fixed !== NONE && register !== fixed))
      throw new Error(`%${variable} may not be in T${register}`);
    if (
      channel === (FRAME_CHANNEL as number) &&
      register >= fn.frameBase &&
      register < fn.frameBase + fn.frameRegisters
    )
      throw new Error(`%${variable} is in the frame's registers`);
    const isApart = (other: number, i: number): boolean =>
      fn.fields[node.results + i] !== UNREAD && fn.registerOf![other] !== register;
    if (node.slots === 0 && fn.resultsOf(node).some(isApart)) throw new Error("one fetch writes two registers");
    places.push(CHANNELS * register + channel);
    return places;
  }

  private walk({ index, start, end }: MachineBlock, demands: Demands): void {
    const written = this.meanings.atEnd[index];
    this.block = index;
    demands.substitute((value) => {
      const earlier = written.get(value) ?? value;
      return earlier === UNDEFINED ? null : earlier;
    });
    for (let time = end - 1; time >= start; time--) {
      const moment = this.moments[time];
      const passed = moment === undefined ? [] : undoWrites(moment, demands);
      const isGroup = this.fn.groups[time] !== null;
      if (isGroup || this.fn.groups[time + 1] !== null) {
        const lost = isGroup ? Place.PreviousVector : CHANNELS * FIRST_CLAUSE_TEMPORARY;
        for (let place: number = lost; place < (isGroup ? Place.Address : Place.Scratch); place++)
          demands.destroy(place);
      }
      for (const reads of [passed, moment?.reads ?? []])
        for (let i = 0; i < reads.length; i += 2) demands.read(reads[i], reads[i + 1]);
    }
  }
}

/** Gives the reads that its copies pass on. */
function undoWrites({ defines, copies }: Moment, demands: Demands): number[] {
  const passed: number[] = [];
  const written = new Set<number>();
  for (const writes of [defines, copies]) {
    for (let i = 0; i < writes.length; i += 2) {
      const place = writes[i];
      if (written.has(place)) throw new Error(`${placeName(place)} is written twice at once`);
      written.add(place);
      if (writes === defines) demands.define(place, writes[i + 1]);
      const wanted = demands.take(place);
      if (wanted !== undefined) passed.push(writes[i + 1], wanted);
    }
  }
  return passed;
}
