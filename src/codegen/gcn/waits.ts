/**
 * Inserts `s_waitcnt`, as late as possible and for no more than is needed. A forward data-flow pass over the
 * wavefront's graph carries the scoreboard; a loop is swept again while its back edge brings something new.
 */
import { isSampling } from "../../isa/gcn/image-address.ts";
import { Operand, operandAt } from "../../isa/gcn/instruction.ts";
import { Format, Place, PLACES, Trait } from "../../isa/gcn/opcode.ts";
import { registerCount } from "../../isa/gcn/operands.ts";
import { Generation } from "../../target/chips.ts";
import { Counter, type MachineFunction, type MachineInstruction, Memory, numberInstructions, Role } from "./machine.ts";
import { COUNTERS, Marker, NO_WAIT, Scoreboard, type Snapshot } from "./scoreboard.ts";
import { waitInstructions } from "./wait-instructions.ts";

export function insertWaits(fn: MachineFunction): void {
  numberInstructions(fn);
  const { blocks } = fn;
  /** By position, then counter. */
  const counts = new Uint8Array(COUNTERS * (blocks[blocks.length - 1].end + 1));
  const exits: (Snapshot | undefined)[] = [];
  const carried: (Snapshot | undefined)[] = [];
  const board = new Scoreboard();
  const counters = hardwareCounters(fn);
  board.take();
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    for (const pred of block.scalar.preds) if (pred.index < index) board.merge(exits[pred.index] ?? []);
    board.merge(carried[index] ?? []);
    for (const instruction of block.body) {
      waitFor(fn, board, counters, instruction, counts);
      if (instruction.opcode.format >= Format.LdsDirect || instruction.opcode.format <= Format.Smem)
        record(fn, board, counters, instruction);
    }
    const exit = (exits[index] = board.take());
    for (const { index: header } of block.scalar.succs) {
      if (header > block.index) continue;
      board.merge(carried[header] ?? []);
      if (board.merge(exit)) index = Math.min(index, header - 1);
      carried[header] = board.take();
    }
  }
  for (const block of blocks) block.body = withWaits(fn, block.body, counts);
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

function waitFor(
  fn: MachineFunction,
  board: Scoreboard,
  counters: readonly Counter[],
  instruction: MachineInstruction,
  counts: Uint8Array,
): void {
  let drained = 0;
  for (let kind = 0; instruction.drain >> kind !== 0; kind++)
    drained |= ((instruction.drain >> kind) & 1) << counters[kind];
  for (let counter = Counter.Load; counter < COUNTERS; counter++) {
    let count = NO_WAIT;
    if (board.isBusy(counter) && instruction.role !== Role.Verbatim) {
      count = (drained >> counter) & 1 ? 0 : countForOperands(fn, board, instruction, counter);
      const overwrites = (instruction.opcode.traits & Trait.Stores) !== 0 && (instruction.memory & Memory.Global) !== 0;
      if (overwrites && board.has(counter, Marker.MutableLoad)) count = 0;
      if (count !== NO_WAIT) board.wait(counter, count);
    }
    counts[COUNTERS * instruction.position + counter] = count;
  }
}

function countForOperands(
  fn: MachineFunction,
  board: Scoreboard,
  instruction: MachineInstruction,
  counter: Counter,
): number {
  let count = NO_WAIT;
  if (counter === Counter.Store) return count;
  // The export counter guards registers that are still being read, so only writes must wait for it. An export reads EXEC too.
  const onlyWrites = counter === Counter.Export && !board.has(counter, Marker.AttributeLoad);
  const writesExec = instruction.dst >> 1 === Operand.Exec >> 1 || (instruction.opcode.traits & Trait.WritesExec) !== 0;
  if (counter === Counter.Export && writesExec && board.has(counter, Marker.Unordered)) return 0;
  for (let place = Place.Dst; place < (onlyWrites ? Place.Src0 : PLACES); place++) {
    const code = operandAt(instruction, place);
    if (isRegister(code))
      count = Math.min(count, board.countFor(counter, code, registerCount(fn.set, instruction, place)));
  }
  if ((instruction.opcode.traits & Trait.ReadsVcc) !== 0)
    count = Math.min(count, board.countFor(counter, Operand.Vcc, fn.maskSize));
  return count;
}

function record(
  fn: MachineFunction,
  board: Scoreboard,
  counters: readonly Counter[],
  instruction: MachineInstruction,
): void {
  const issue = (kind: Counter, place: Place, inOrder: boolean): void => {
    const counter = counters[kind];
    const code = operandAt(instruction, place);
    board.issue(counter);
    if (isRegister(code)) board.mark(counter, code, registerCount(fn.set, instruction, place));
    if (!inOrder) board.mark(counter, Marker.Unordered, 1);
  };
  const { format, name, traits } = instruction.opcode;
  const writesOnly = name === "global_wb" || ((traits & Trait.Stores) !== 0 && instruction.dst === Operand.None);
  const vector = writesOnly
    ? Counter.Store
    : format === Format.Mimg && isSampling(instruction.opcode)
      ? Counter.Sample
      : Counter.Load;
  switch (format) {
    case Format.Sop1:
    case Format.Sopp:
      if (name.startsWith("s_sendmsg")) issue(Counter.ScalarMemory, Place.Dst, false);
      return;
    case Format.Smem:
      issue(Counter.ScalarMemory, Place.Dst, false);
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
      issue(Counter.Export, Place.Dst, true);
      return board.mark(counters[Counter.Export], Marker.AttributeLoad, 1);
    case Format.Ds:
      return issue(Counter.Lds, Place.Dst, true);
    case Format.Flat: {
      // A generic access may go to LDS, to memory or to both, which answer at different speeds.
      const generic = (instruction.memory & Memory.Local) !== 0;
      issue(vector, Place.Dst, !generic);
      if (generic) issue(Counter.Lds, Place.Dst, false);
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
        issue(vector, Place.Dst, true);
      // gfx6 reads a store's data some time after issuing it.
      if ((traits & Trait.Stores) !== 0 && fn.target.generation === Generation.Gfx6)
        issue(Counter.Export, Place.Src1, true);
  }
}

function withWaits(fn: MachineFunction, body: readonly MachineInstruction[], counts: Uint8Array): MachineInstruction[] {
  const out: MachineInstruction[] = [];
  const due = new Uint8Array(COUNTERS).fill(NO_WAIT);
  let isDue = false;
  for (let at = 0; at <= body.length; at++) {
    for (let counter = 0; at < body.length && counter < COUNTERS; counter++) {
      const count = counts[COUNTERS * body[at].position + counter];
      if (count >= due[counter]) continue;
      due[counter] = count;
      isDue = true;
    }
    if (at < body.length && body[at].role === Role.Wait) continue;
    if (isDue) out.push(...waitInstructions(fn, due));
    if (isDue) due.fill(NO_WAIT);
    isDue = false;
    if (at < body.length) out.push(body[at]);
  }
  return out;
}
