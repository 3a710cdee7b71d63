/**
 * Inserts `s_nop` where the hardware does not check a dependency itself. The rules are those of "Manually Inserted Wait
 * States", section 4.5 of the ISA manuals. Only an instruction that some rule can apply to looks back, along every
 * path, and never further than five instructions.
 */
import { Encoding, Modifier, Operand, operandAt } from "../../isa/gcn/instruction.ts";
import type { InstructionSet } from "../../isa/gcn/instruction-set.ts";
import { Format, isVectorAlu, OperandType, Place, PLACES, Trait } from "../../isa/gcn/opcode.ts";
import { registerCount } from "../../isa/gcn/operands.ts";
import { Generation } from "../../target/chips.ts";
import { usesXnack } from "../../target/occupancy.ts";
import { type MachineBlock, type MachineFunction, type MachineInstruction, Role } from "./machine.ts";
import { isScalarAlu, isVectorMemory } from "./units.ts";

interface Hazard {
  /** The instructions that must come between the two. */
  readonly waits: number;
  /** RDNA has it too. */
  readonly onRdna?: boolean;
  readonly applies: (second: MachineInstruction) => boolean;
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

function hazardsOf(generation: Generation): readonly Hazard[] {
  const valuWrites =
    (code: number): Hazard["follows"] =>
    (set, first) =>
      isValu(first) && writes(set, first, code, 2);
  const hazards: Hazard[] = [
    { waits: 5, applies: isVectorMemory, follows: valuWritesScalarSource },
    // What runs next is out of sight, and may be any of the readers that these rules are about.
    {
      waits: 4,
      applies: ({ role }) => role === Role.Call || role === Role.Return,
      follows: (_, first) => isValu(first) && first.dst < Operand.Vcc,
    },
    {
      waits: 4,
      applies: ({ opcode, src1 }) =>
        src1 < Operand.Zero && src1 !== Operand.None && isVectorAlu(opcode) && opcode.name.endsWith("lane_b32"),
      follows: (set, first, second) => isValu(first) && writesOperand(set, first, second, Place.Src1),
    },
    {
      waits: 4,
      applies: ({ opcode }) => (opcode.traits & Trait.ReadsVcc) !== 0 && isVectorAlu(opcode),
      follows: valuWrites(Operand.Vcc),
    },
    { waits: 1, applies: (second) => readsVccAsData(second) && isValu(second), follows: valuWrites(Operand.Vcc) },
    {
      // A store of more than 64 bits is still reading its data.
      waits: 1,
      applies: ({ dst }) => dst >= Operand.Vgpr0,
      follows: (set, first, second) =>
        isVectorMemory(first) &&
        isValu(second) &&
        first.src1 !== Operand.None &&
        registerCount(set, first, Place.Src1) > 2 &&
        writesOperand(set, second, first, Place.Src1),
    },
    {
      waits: 1,
      applies: ({ opcode, modifiers }) =>
        (modifiers & Modifier.Lds) !== 0 ||
        ((opcode.traits & Trait.ReadsM0) !== 0 && (opcode.format !== Format.Ds || (modifiers & Modifier.Gds) !== 0)),
      follows: (set, first) => isScalarAlu(first) && writes(set, first, Operand.M0, 1),
    },
    {
      waits: 2,
      applies: ({ encoding }) => encoding === Encoding.Dpp,
      follows: (set, first, second) =>
        isValu(first) && (writesSource(set, first, second, Infinity) || writesOperand(set, first, second, Place.Dst)),
    },
    { waits: 5, applies: ({ encoding }) => encoding === Encoding.Dpp, follows: valuWrites(Operand.Exec) },
    {
      waits: 2,
      onRdna: true,
      applies: ({ opcode }) => opcode.format === Format.Sopk && opcode.name.startsWith("etreg", 3),
      follows: (_, first) => first.opcode.name.startsWith("s_setreg"),
    },
  ];
  if (generation === Generation.Gfx6) {
    hazards.push(
      { waits: 4, applies: ({ opcode }) => opcode.format === Format.Smem, follows: valuWritesScalarSource },
      // Not in the manual: Mesa and LLVM both keep a descriptor's writer this far from a scalar buffer load.
      {
        waits: 4,
        applies: ({ opcode }) => opcode.name.startsWith("s_buffer_"),
        follows: (set, first, second) => isScalarAlu(first) && writesSource(set, first, second, Operand.Zero),
      },
    );
  }
  return hazards;
}

/** The wait states still missing before `second`, which would follow `body[0..end)` in `block`. */
function missing(
  set: InstructionSet,
  hazard: Hazard,
  second: MachineInstruction,
  block: MachineBlock,
  body: readonly MachineInstruction[],
  waits: number,
): number {
  let left = waits;
  for (let at = body.length - 1; at >= 0; at--) {
    if (hazard.follows(set, body[at], second)) return left;
    left -= body[at].opcode.name === "s_nop" ? body[at].immediate + 1 : 1;
    if (left <= 0) return 0;
  }
  let most = 0;
  for (const pred of block.scalar.preds) {
    // Coming from anywhere but the block before takes a branch, which counts.
    const after = pred.index === block.index - 1 && pred.scalar.succs.length === 1 ? left : left - 1;
    if (after > 0) most = Math.max(most, missing(set, hazard, second, pred, pred.body, after));
  }
  return most;
}

/**
 * After a page fault, a run of scalar or of vector memory instructions is replayed from its start, so none of them may
 * overwrite what any of them reads, and a store may not join loads. Gives whether `second` must not join the run.
 */
function breaksReplay(
  set: InstructionSet,
  second: MachineInstruction,
  block: MachineBlock,
  body: readonly MachineInstruction[],
): boolean {
  const scalar = second.opcode.format === Format.Smem;
  if (!scalar && !isVectorMemory(second)) return false;
  const run = [second];
  let blocks = block;
  let instructions = body;
  for (let at = body.length - 1; ; at--) {
    while (at < 0) {
      const before = blocks.scalar.preds.find(
        (pred) => pred.index === blocks.index - 1 && pred.scalar.succs.length === 1,
      );
      if (before === undefined) break;
      blocks = before;
      instructions = before.body;
      at = instructions.length - 1;
    }
    if (at < 0 || (scalar ? instructions[at].opcode.format !== Format.Smem : !isVectorMemory(instructions[at]))) break;
    run.push(instructions[at]);
    if (run.length > MAX_RUN) return true;
  }
  if (run.length === 1 || run.every((each, i) => i === 0 || each.dst === Operand.None))
    return run.length > 1 && overwrites(set, second, run);
  return (
    (second.opcode.traits & Trait.Stores) !== 0 ||
    run.some((writer) => overwrites(set, writer, writer === second || run.length === 2 ? run : [second]))
  );
}

const MAX_RUN = 32;

function overwrites(set: InstructionSet, writer: MachineInstruction, readers: readonly MachineInstruction[]): boolean {
  return writer.dst !== Operand.None && readers.some((reader) => writesSource(set, writer, reader, Infinity));
}

export function insertHazardNops(fn: MachineFunction): void {
  const { set } = fn;
  const { generation } = fn.target;
  const hazards = hazardsOf(generation).filter(({ onRdna }) => generation < Generation.Gfx10 || onRdna === true);
  const replays = usesXnack(fn.target);
  for (const block of fn.blocks) {
    const body: MachineInstruction[] = [];
    for (const instruction of block.body) {
      let waits = replays && breaksReplay(set, instruction, block, body) ? 1 : 0;
      for (let i = 0; i < hazards.length; i++) {
        const hazard = hazards[i];
        if (hazard.applies(instruction))
          waits = Math.max(waits, missing(set, hazard, instruction, block, body, hazard.waits));
      }
      if (waits > 0 && instruction.role !== Role.Verbatim) {
        const nop = fn.instruction("s_nop");
        nop.immediate = waits - 1;
        body.push(nop);
      }
      body.push(instruction);
    }
    block.body = body;
  }
}
