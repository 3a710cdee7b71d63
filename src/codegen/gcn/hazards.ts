/**
 * Inserts `s_nop` where the hardware does not check a dependency itself. The rules are those of "Manually Inserted Wait
 * States", section 4.5 of the ISA manuals. Only an instruction that some rule can apply to looks back, along every
 * path, and never further than five instructions.
 */
import { Encoding, Modifier, Operand, operandAt } from "../../isa/gcn/instruction.ts";
import type { InstructionSet } from "../../isa/gcn/instruction-set.ts";
import { Format, Immediate, isVectorAlu, OperandType, Place, PLACES, Trait } from "../../isa/gcn/opcode.ts";
import { registerCount } from "../../isa/gcn/operands.ts";
import { Generation, isRdna } from "../../target/chips.ts";
import { usesXnack } from "../../target/occupancy.ts";
import { type MachineBlock, type MachineFunction, type MachineInstruction, Role } from "./machine.ts";
import { isScalarAlu, isVectorMemory } from "./units.ts";

/** The ways in which an instruction can be the second of a pair. */
const enum Exposure {
  VectorMemory = 1 << 0,
  ScalarMemory = 1 << 1,
  ScalarBuffer = 1 << 2,
  /** A call or a return. */
  Leaves = 1 << 3,
  SelectsLane = 1 << 4,
  ImpliesVcc = 1 << 5,
  ReadsVccAsData = 1 << 6,
  WritesVgprAfterMemory = 1 << 7,
  ReadsM0 = 1 << 8,
  Dpp = 1 << 9,
  HardwareRegister = 1 << 10,
}

interface Hazard {
  readonly second: Exposure;
  /** The instructions that must come between the two. */
  readonly waits: number;
  /** The first may be in another function, just before the jump to this one. */
  readonly crossesCalls?: boolean;
  readonly follows: (set: InstructionSet, first: MachineInstruction, second: MachineInstruction) => boolean;
}

function overlaps(
  set: InstructionSet,
  instruction: MachineInstruction,
  place: Place,
  code: number,
  count: number,
): boolean {
  const own = operandAt(instruction, place);
  return own !== Operand.None && own < code + count && own + registerCount(set, instruction, place) > code;
}

function writes(set: InstructionSet, instruction: MachineInstruction, code: number, count: number): boolean {
  if (code === Operand.Exec && (instruction.opcode.traits & Trait.WritesExec) !== 0) return true;
  return overlaps(set, instruction, Place.Dst, code, count) || overlaps(set, instruction, Place.Dst2, code, count);
}

function writesOperand(
  set: InstructionSet,
  writer: MachineInstruction,
  reader: MachineInstruction,
  place: Place,
): boolean {
  const code = operandAt(reader, place);
  return code !== Operand.None && writes(set, writer, code, registerCount(set, reader, place));
}

function writesSource(
  set: InstructionSet,
  writer: MachineInstruction,
  reader: MachineInstruction,
  below: number,
): boolean {
  for (let place = Place.Src0; place < PLACES; place++) {
    if (operandAt(reader, place) < below && writesOperand(set, writer, reader, place)) return true;
  }
  return false;
}

function isValu({ opcode }: MachineInstruction): boolean {
  return isVectorAlu(opcode);
}

function valuWritesScalarSource(set: InstructionSet, first: MachineInstruction, second: MachineInstruction): boolean {
  return (
    isValu(first) &&
    (first.dst < Operand.Zero || first.dst2 !== Operand.None) &&
    writesSource(set, first, second, Operand.Zero)
  );
}

function readsVccAsData({ opcode, src0, src1, src2 }: MachineInstruction): boolean {
  return (
    src0 >> 1 === Operand.Vcc >> 1 ||
    src1 >> 1 === Operand.Vcc >> 1 ||
    (src2 >> 1 === Operand.Vcc >> 1 && opcode.sources[2] !== OperandType.Mask)
  );
}

/** A set of `Exposure`. */
function exposuresOf(instruction: MachineInstruction, mayFollowMemory: boolean): number {
  const { opcode, modifiers, src1 } = instruction;
  const { format, traits } = opcode;
  const readsM0 = (traits & Trait.ReadsM0) !== 0 && (format !== Format.Ds || (modifiers & Modifier.Gds) !== 0);
  let found = readsM0 || (modifiers & Modifier.Lds) !== 0 ? Exposure.ReadsM0 : 0;
  if (isVectorAlu(opcode)) {
    const hasScalarSecond = src1 !== Operand.None && src1 < Operand.Zero;
    if (hasScalarSecond && opcode.name.endsWith("lane_b32")) found |= Exposure.SelectsLane;
    if ((traits & Trait.ReadsVcc) !== 0) found |= Exposure.ImpliesVcc;
    if (readsVccAsData(instruction)) found |= Exposure.ReadsVccAsData;
    if (mayFollowMemory && instruction.dst >= Operand.Vgpr0) found |= Exposure.WritesVgprAfterMemory;
    if (instruction.encoding === Encoding.Dpp) found |= Exposure.Dpp;
  } else if (isVectorMemory(instruction)) found |= Exposure.VectorMemory;
  else if (format === Format.Smem) {
    found |= Exposure.ScalarMemory | (opcode.types[Place.Src0] === OperandType.B128 ? Exposure.ScalarBuffer : 0);
  } else if (opcode.immediate === Immediate.HardwareRegister) found |= Exposure.HardwareRegister;
  else if (instruction.role === Role.Call || instruction.role === Role.Return) found |= Exposure.Leaves;
  return found;
}

const hazardsByGeneration: (readonly Hazard[] | undefined)[] = [];

function hazardsOf(generation: Generation): readonly Hazard[] {
  const valuWrites =
    (code: number): Hazard["follows"] =>
    (set, first) =>
      isValu(first) && writes(set, first, code, 2);
  const hazards: Hazard[] = [
    { second: Exposure.HardwareRegister, waits: 2, follows: (_, first) => first.opcode.name.startsWith("s_setreg") },
  ];
  if (isRdna(generation)) return hazards;
  hazards.push(
    { second: Exposure.VectorMemory, waits: 5, follows: valuWritesScalarSource },
    // What runs next is out of sight, and may be any of the readers that these rules are about.
    { second: Exposure.Leaves, waits: 4, follows: (_, first) => isValu(first) && first.dst < Operand.Vcc },
    {
      second: Exposure.SelectsLane,
      waits: 4,
      follows: (set, first, second) => isValu(first) && writesOperand(set, first, second, Place.Src1),
    },
    { second: Exposure.ImpliesVcc, waits: 4, follows: valuWrites(Operand.Vcc) },
    { second: Exposure.ReadsVccAsData, waits: 1, follows: valuWrites(Operand.Vcc) },
    {
      // A store of more than 64 bits is still reading its data.
      second: Exposure.WritesVgprAfterMemory,
      waits: 1,
      follows: (set, first, second) =>
        isVectorMemory(first) &&
        first.src1 !== Operand.None &&
        registerCount(set, first, Place.Src1) > 2 &&
        writesOperand(set, second, first, Place.Src1),
    },
    {
      second: Exposure.ReadsM0,
      waits: 1,
      follows: (set, first) => isScalarAlu(first) && writes(set, first, Operand.M0, 1),
    },
    {
      second: Exposure.Dpp,
      waits: 2,
      crossesCalls: true,
      follows: (set, first, second) =>
        isValu(first) && (writesSource(set, first, second, Infinity) || writesOperand(set, first, second, Place.Dst)),
    },
    { second: Exposure.Dpp, waits: 5, follows: valuWrites(Operand.Exec) },
  );
  if (generation === Generation.Gfx6) {
    hazards.push(
      { second: Exposure.ScalarMemory, waits: 4, follows: valuWritesScalarSource },
      // Not in the manual: Mesa and LLVM both keep a descriptor's writer this far from a scalar buffer load.
      {
        second: Exposure.ScalarBuffer,
        waits: 4,
        crossesCalls: true,
        follows: (set, first, second) => isScalarAlu(first) && writesSource(set, first, second, Operand.Zero),
      },
    );
  }
  return hazards;
}

function fallsInto(pred: MachineBlock, block: MachineBlock): boolean {
  return pred.index === block.index - 1 && pred.scalar.succs.length === 1;
}

/** Of `waits` wait states, those still missing before `second`, which would follow `body[0..end)` in `block`. */
function missing(
  fn: MachineFunction,
  hazard: Hazard,
  second: MachineInstruction,
  block: MachineBlock,
  body: readonly MachineInstruction[],
  end: number,
  waits: number,
): number {
  let left = waits;
  for (let at = end - 1; at >= 0; at--) {
    const first = body[at];
    if (hazard.follows(fn.set, first, second)) return left;
    if (first.role === Role.Call && hazard.crossesCalls) return left - 1;
    left -= first.opcode.format === Format.Sopp && first.opcode.name === "s_nop" ? first.immediate + 1 : 1;
    if (left <= 0) return 0;
  }
  if (block.index === 0 && fn.isCallable && hazard.crossesCalls) return left - 1;
  let most = 0;
  for (const pred of block.scalar.preds) {
    // Coming from anywhere but the block before takes a branch, which counts.
    const after = fallsInto(pred, block) ? left : left - 1;
    if (after > 0) most = Math.max(most, missing(fn, hazard, second, pred, pred.body, pred.body.length, after));
  }
  return most;
}

/** Bounds the cost of checking an instruction against its run. */
const LONGEST_RUN = 32;

/**
 * Under XNACK a run of scalar, or of vector, memory instructions is replayed from its start after a page fault. So none
 * of them may overwrite what any of them reads, and a store may not follow a load.
 */
class MemoryRun {
  private readonly members: MachineInstruction[] = [];
  private length = 0;

  constructor(private readonly set: InstructionSet) {}

  end(): void {
    this.length = 0;
  }

  /** Whether something must come between the run and the instruction. */
  rejects(next: MachineInstruction): boolean {
    if (!this.isContinuedBy(next)) return false;
    if (this.length >= LONGEST_RUN || this.overwrites(next, next) || this.overwrites(this.members[0], this.members[0]))
      return true;
    const stores = (next.opcode.traits & Trait.Stores) !== 0;
    for (let i = 0; i < this.length; i++) {
      const member = this.members[i];
      if ((stores && member.dst !== Operand.None) || this.overwrites(member, next) || this.overwrites(next, member))
        return true;
    }
    return false;
  }

  add(next: MachineInstruction): void {
    if (!this.isContinuedBy(next)) this.end();
    if (next.opcode.format === Format.Smem || isVectorMemory(next)) this.members[this.length++] = next;
  }

  private isContinuedBy(next: MachineInstruction): boolean {
    if (this.length === 0) return false;
    return isVectorMemory(this.members[0]) ? isVectorMemory(next) : next.opcode.format === Format.Smem;
  }

  private overwrites(writer: MachineInstruction, reader: MachineInstruction): boolean {
    if (writer.dst === Operand.None) return false;
    if (reader.moreAddresses?.some((register) => writes(this.set, writer, register, 1))) return true;
    return writesSource(this.set, writer, reader, Infinity);
  }
}

export function insertHazardNops(fn: MachineFunction): void {
  const { set, target } = fn;
  const hazards = (hazardsByGeneration[target.generation] ??= hazardsOf(target.generation));
  const watched = hazards.reduce((all, { second }) => all | second, 0);
  const run = usesXnack(target) ? new MemoryRun(set) : null;
  for (const block of fn.blocks) {
    const { body } = block;
    if (run !== null && !block.scalar.preds.some((pred) => fallsInto(pred, block))) run.end();
    // Null until the block needs a no-op.
    let out: MachineInstruction[] | null = null;
    for (let at = 0; at < body.length; at++) {
      const instruction = body[at];
      let waits = run?.rejects(instruction) ? 1 : 0;
      const exposures = watched & exposuresOf(instruction, at === 0 || isVectorMemory(body[at - 1]));
      for (let i = 0; exposures !== 0 && i < hazards.length; i++) {
        const hazard = hazards[i];
        if ((exposures & hazard.second) === 0) continue;
        waits = Math.max(waits, missing(fn, hazard, instruction, block, out ?? body, out?.length ?? at, hazard.waits));
      }
      if (waits > 0 && instruction.role !== Role.Verbatim) {
        const nop = fn.instruction("s_nop");
        nop.immediate = waits - 1;
        (out ??= body.slice(0, at)).push(nop);
        run?.end();
      }
      out?.push(instruction);
      run?.add(instruction);
    }
    block.body = out ?? body;
  }
}
