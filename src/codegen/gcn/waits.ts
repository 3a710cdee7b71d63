/**
 * Inserts `s_waitcnt`, as late as possible and for no more than is needed. A forward data-flow pass over the
 * wavefront's graph carries the scoreboard; a loop is swept again while its back edge brings something new.
 */
import { filledList } from "../../ir/lists.ts";
import { addressParts, isSampling } from "../../isa/gcn/image-address.ts";
import { Modifier, NOTHING_RARE, Operand, operandAt } from "../../isa/gcn/instruction.ts";
import { Format, OperandType, Place, PLACES, Trait } from "../../isa/gcn/opcode.ts";
import { registerCount } from "../../isa/gcn/operands.ts";
import { Generation } from "../../target/chips.ts";
import { BodyEdit } from "./body-edit.ts";
import { Counter, Drain, type MachineFunction, type MachineInstruction, Memory, Role } from "./machine.ts";
import { COUNTERS, Marker, NO_WAIT, Scoreboard, type Snapshot } from "./scoreboard.ts";
import { waitInstructions } from "./wait-instructions.ts";

const NOTHING: Snapshot = [];
const ALL_COUNTERS = (1 << COUNTERS) - 1;

export function insertWaits(fn: MachineFunction): void {
  const { blocks } = fn;
  const bodies = filledList(blocks.length, blocks[0].body);
  const exits = filledList(blocks.length, NOTHING);
  const carried = exits.slice();
  const waiter = new Waiter(fn);
  const { board } = waiter;
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    const { preds, succs } = block.scalar;
    for (let i = 0; i < preds.length; i++) if (preds[i].index < index) board.merge(exits[preds[i].index]);
    board.merge(carried[index]);
    bodies[index] = waiter.withWaits(block.body);
    const exit = (exits[index] = board.take());
    for (let i = 0; i < succs.length; i++) {
      const header = succs[i].index;
      if (header > block.index) continue;
      board.merge(carried[header]);
      if (board.merge(exit)) index = Math.min(index, header - 1);
      carried[header] = board.take();
    }
  }
  for (let index = 0; index < blocks.length; index++) blocks[index].body = bodies[index];
}

function isRegister(code: number): boolean {
  return code >= Operand.Vgpr0 || (code >= Operand.Sgpr0 && code < Operand.M0);
}

/** By `Counter`: the one that this chip counts it with. */
function hardwareCounters({ target: { features } }: MachineFunction): Counter[] {
  const { hasStoreCounter, hasSplitCounters } = features;
  const separate = hasSplitCounters ? [Counter.ScalarMemory, Counter.Sample] : [Counter.Lds, Counter.Load];
  return [Counter.Load, Counter.Lds, Counter.Export, hasStoreCounter ? Counter.Store : Counter.Load, ...separate];
}

function vectorCounter({ opcode, dst }: MachineInstruction): Counter {
  if (opcode.name === "global_wb" || ((opcode.traits & Trait.Stores) !== 0 && dst === Operand.None))
    return Counter.Store;
  return opcode.format === Format.Mimg && isSampling(opcode) ? Counter.Sample : Counter.Load;
}

class Waiter {
  readonly board = new Scoreboard();
  private readonly counters: readonly Counter[];
  /** By counter: what the next real instruction must wait for. */
  private readonly due = new Uint8Array(COUNTERS).fill(NO_WAIT);
  private isDue = false;
  private readonly edit = new BodyEdit();

  constructor(private readonly fn: MachineFunction) {
    this.counters = hardwareCounters(fn);
  }

  /** Takes the scoreboard through a body, which it leaves as it is. */
  withWaits(body: MachineInstruction[]): MachineInstruction[] {
    const { board, edit } = this;
    edit.begin(body);
    for (let at = 0; at < body.length; at++) {
      const instruction = body[at];
      const { role, opcode } = instruction;
      const suspects = board.busy === 0 || role === Role.Verbatim ? 0 : board.busy & this.suspectsOf(instruction);
      if (suspects !== 0) this.waitFor(instruction, suspects);
      if (role === Role.Wait) edit.remove(at);
      else if (this.isDue) this.flush(at);
      if (opcode.format >= Format.LdsDirect || opcode.format <= Format.Smem) this.record(instruction);
    }
    if (this.isDue) this.flush(body.length);
    return edit.finish();
  }

  private flush(at: number): void {
    const waits = waitInstructions(this.fn, this.due);
    for (let i = 0; i < waits.length; i++) this.edit.insertBefore(at, waits[i]);
    for (let counter = 0; counter < COUNTERS; counter++) this.due[counter] = NO_WAIT;
    this.isDue = false;
  }

  /** The counters that it may have to wait for. The answer is narrow only for arithmetic on words and pairs. */
  private suspectsOf(instruction: MachineInstruction): number {
    const { opcode, dst, dst2, src0, src1, src2 } = instruction;
    const isArithmetic = opcode.format <= Format.Vop3 && opcode.format !== Format.Smem;
    if (!isArithmetic || opcode.types[Place.Dst] > OperandType.Mask) return ALL_COUNTERS;
    if (instruction.drain !== 0 || instruction.rare !== NOTHING_RARE || (opcode.traits & Trait.ReadsVcc) !== 0)
      return ALL_COUNTERS;
    const { suspects } = this.board;
    let found = 1 << Counter.Export;
    if (dst >= 0) found |= suspects[dst] | suspects[dst + 1];
    if (dst2 >= 0) found |= suspects[dst2] | suspects[dst2 + 1];
    if (src0 >= 0) found |= suspects[src0] | suspects[src0 + 1];
    if (src1 >= 0) found |= suspects[src1] | suspects[src1 + 1];
    if (src2 >= 0) found |= suspects[src2] | suspects[src2 + 1];
    return found;
  }

  private waitFor(instruction: MachineInstruction, suspects: number): void {
    const { board, due } = this;
    let drained = 0;
    for (let kind = 0; instruction.drain >> kind !== 0; kind++)
      drained |= ((instruction.drain >> kind) & 1) << this.counters[kind];
    const stores = (instruction.opcode.traits & Trait.Stores) !== 0 && (instruction.memory & Memory.Global) !== 0;
    // After a fence, a flag in LDS may tell another wavefront to store.
    const overwrites = stores || (instruction.drain & Drain.Lds) !== 0;
    for (let counter = Counter.Load; suspects >> counter !== 0; counter++) {
      if (((suspects >> counter) & 1) === 0) continue;
      const drains = ((drained >> counter) & 1) === 1 || (overwrites && board.has(counter, Marker.MutableLoad));
      const count = drains ? 0 : this.countForOperands(instruction, counter);
      if (count === NO_WAIT) continue;
      board.wait(counter, count);
      due[counter] = Math.min(due[counter], count);
      this.isDue = true;
    }
  }

  private countForOperands(instruction: MachineInstruction, counter: Counter): number {
    const { fn, board } = this;
    let count = NO_WAIT;
    if (counter === Counter.Store) return count;
    // The export counter guards registers that are still being read, so only writes must wait for it. An export reads EXEC too.
    const onlyWrites = counter === Counter.Export && !board.has(counter, Marker.AttributeLoad);
    const writesExec =
      instruction.dst >> 1 === Operand.Exec >> 1 || (instruction.opcode.traits & Trait.WritesExec) !== 0;
    if (counter === Counter.Export && writesExec && board.has(counter, Marker.Unordered)) return 0;
    for (let place = Place.Dst; place < (onlyWrites ? Place.Src0 : PLACES); place++) {
      const code = operandAt(instruction, place);
      if (isRegister(code))
        count = Math.min(count, board.countFor(counter, code, registerCount(fn.set, instruction, place)));
    }
    if (instruction.moreAddresses !== null && !onlyWrites) {
      const sizes = addressParts(instruction);
      for (const [i, first] of instruction.moreAddresses.entries())
        count = Math.min(count, board.countFor(counter, first, sizes[i + 1]));
    }
    if ((instruction.opcode.traits & Trait.ReadsVcc) !== 0)
      count = Math.min(count, board.countFor(counter, Operand.Vcc, fn.maskSize));
    return count;
  }

  private issue(instruction: MachineInstruction, kind: Counter, place: Place, inOrder: boolean): void {
    const { board } = this;
    const counter = this.counters[kind];
    const code = operandAt(instruction, place);
    board.issue(counter);
    if (isRegister(code)) board.mark(counter, code, registerCount(this.fn.set, instruction, place));
    if (!inOrder) board.mark(counter, Marker.Unordered, 1);
  }

  private record(instruction: MachineInstruction): void {
    const { fn, board, counters } = this;
    const { format, name, traits } = instruction.opcode;
    switch (format) {
      case Format.Sop1:
      case Format.Sopp:
        // The callee may leave stores under way.
        if (instruction.role === Role.Call && fn.target.features.hasStoreCounter) board.issue(Counter.Store);
        if ((format === Format.Sopp || instruction.src0 === Operand.None) && name.startsWith("s_sendmsg"))
          this.issue(instruction, Counter.ScalarMemory, Place.Dst, false);
        return;
      case Format.Smem:
        this.issue(instruction, Counter.ScalarMemory, Place.Dst, false);
        if (instruction.memory !== Memory.None) board.mark(counters[Counter.ScalarMemory], Marker.MutableLoad, 1);
        return;
      case Format.Exp:
        board.issue(counters[Counter.Export]);
        for (let place = Place.Src0; place < PLACES; place++) {
          if (operandAt(instruction, place) !== Operand.None)
            board.mark(counters[Counter.Export], operandAt(instruction, place), 1);
        }
        return board.mark(counters[Counter.Export], Marker.Unordered, 1);
      case Format.LdsDirect:
        this.issue(instruction, Counter.Export, Place.Dst, true);
        return board.mark(counters[Counter.Export], Marker.AttributeLoad, 1);
      case Format.Ds:
        // GDS shares the counter with LDS, but not its order.
        return this.issue(instruction, Counter.Lds, Place.Dst, (instruction.modifiers & Modifier.Gds) === 0);
      case Format.Flat: {
        // A generic access may go to LDS, to memory or to both, which answer at different speeds.
        const generic = (instruction.memory & Memory.Local) !== 0;
        this.issue(instruction, vectorCounter(instruction), Place.Dst, !generic);
        if (generic) this.issue(instruction, Counter.Lds, Place.Dst, false);
        return;
      }
      case Format.Global:
      case Format.Scratch:
      case Format.Mubuf:
      case Format.Mtbuf:
      case Format.Mimg:
        // Rays have a counter of their own there, and `rdna/graphics.ts` waits for each at once.
        if ((traits & Trait.Rays) !== 0 && fn.target.features.hasSplitCounters) return;
        if ((traits & (Trait.Loads | Trait.Stores)) !== 0 || format === Format.Global || format === Format.Mimg)
          this.issue(instruction, vectorCounter(instruction), Place.Dst, true);
        // gfx6 reads a store's data some time after issuing it.
        if ((traits & Trait.Stores) !== 0 && fn.target.generation === Generation.Gfx6)
          this.issue(instruction, Counter.Export, Place.Src1, true);
    }
  }
}
