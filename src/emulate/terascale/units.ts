/**
 * Which of the five units runs each instruction of a group, by the algorithm of section 4.4 of the Evergreen manual and
 * the ranges of opcodes in its section 10.2, or in tables 4.5 and 4.6 of the R600 and R700 manuals. Mesa's driver has the hardware prefer the vector units.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { AluFlag, type AluOpcode } from "../../isa/terascale/alu-table.ts";
import type { AluGroup, AluInstruction } from "../../isa/terascale/program.ts";
import type { Source } from "../../isa/terascale/source.ts";
import { Generation } from "../../target/chips.ts";
import type { Kernel } from "./kernel.ts";

export const TRANS = 4;

export interface Unit {
  /** 0 to 3 for X to W, or `TRANS`. */
  readonly index: number;
  readonly instruction: AluInstruction;
  readonly row: AluOpcode;
  /** Those that are read. */
  readonly sources: readonly Source[];
  /** The instruction's slot in the kernel. */
  readonly address: number;
}

export interface UnitGroup {
  /** In the order of the group. */
  readonly units: readonly Unit[];
  readonly literals: readonly number[];
  /** The slots at which it starts, and after its end. */
  readonly address: number;
  readonly end: number;
}

/** Cayman spreads most of these over several vector units. */
export function onlyTrans(kernel: Kernel, { sources, opcode }: AluOpcode): boolean {
  if (!kernel.isEarly) return sources === 3 ? opcode === 31 : opcode >= 129 && opcode <= 159;
  if (sources === 3) return opcode >= 12 && opcode <= 15;
  const shifts = opcode >= 112 && opcode <= 114;
  return shifts ? kernel.target.generation === Generation.R600 : opcode >= 96 && opcode <= 121;
}

function onlyVector(kernel: Kernel, { sources, opcode, flags }: AluOpcode): boolean {
  if ((flags & AluFlag.Double) !== 0) return true;
  if (!kernel.isEarly) return sources === 3 ? opcode <= 17 : opcode >= 160;
  return sources < 3 && ((opcode >= 21 && opcode <= 24) || (opcode >= 80 && opcode <= 83));
}

/** How many slots must hold the operation for it to work. */
export function spanOf(kernel: Kernel, row: AluOpcode): number {
  if (onlyTrans(kernel, row)) {
    if (kernel.target.generation !== Generation.Cayman || row.sources === 3 || row.opcode >= 154) return 1;
    return row.opcode >= 143 && row.opcode <= 146 ? 4 : 3;
  }
  switch (row.op) {
    case AluOp.DOT4:
    case AluOp.DOT4_IEEE:
    case AluOp.CUBE:
    case AluOp.MAX4:
    case AluOp.FLT_TO_UINT4:
    case AluOp.MUL_64:
    case AluOp.MUL_64_ALT:
    case AluOp.FMA_64:
    case AluOp.MULADD_64:
    case AluOp.FREXP_64:
      return 4;
    default:
      return (row.flags & AluFlag.Double) !== 0 ? 2 : 1;
  }
}

export function assignClause(kernel: Kernel, groups: readonly AluGroup[], start: number): UnitGroup[] {
  const assigned: UnitGroup[] = [];
  let address = start;
  for (const { instructions, literals, slotCount } of groups) {
    assigned.push({ units: assignUnits(kernel, instructions, address), literals, address, end: address + slotCount });
    address += slotCount;
  }
  return assigned;
}

function assignUnits(kernel: Kernel, instructions: readonly AluInstruction[], start: number): Unit[] {
  const hasTrans = kernel.target.generation !== Generation.Cayman;
  let taken = 0;
  const units: Unit[] = [];
  for (let position = 0; position < instructions.length; position++) {
    const instruction = instructions[position];
    const row = kernel.isa.aluRow(instruction.op);
    const address = start + position;
    const channelTaken = ((taken >> instruction.dstChannel) & 1) === 1;
    const index =
      hasTrans && (onlyTrans(kernel, row) || (channelTaken && !onlyVector(kernel, row)))
        ? TRANS
        : instruction.dstChannel;
    if (((taken >> index) & 1) === 1) {
      throw kernel.fault(address, `${row.names[0]} needs slot ${"XYZWT"[index]}, which the group has already filled`);
    }
    taken |= 1 << index;
    // The sources of SET_MODE are not read: their selectors are the modes.
    const count = row.op === AluOp.SET_MODE ? 0 : kernel.isa.sourceCount(instruction);
    const { src0, src1, src2 } = instruction;
    const sources = count === 3 ? [src0, src1, src2] : count === 2 ? [src0, src1] : count === 1 ? [src0] : [];
    units.push({ index, instruction, row, sources, address });
  }
  return units;
}

/** The channel of the address register that a `MOVA` loads. Only R600 and R700 have more than X. */
export function addressChannelOf(kernel: Kernel, { index }: Unit): number {
  return kernel.isEarly && index !== TRANS ? index : 0;
}
