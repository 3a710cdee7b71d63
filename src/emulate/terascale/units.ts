/**
 * Which of the five units runs each instruction of a group, by the algorithm of section 4.4 of the Evergreen manual and
 * the ranges of opcodes in its section 10.2, or in tables 4.5 and 4.6 of the R600 and R700 manuals. Mesa's driver has the hardware prefer the vector units.
 */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { AluFlag, type AluOpcode } from "../../isa/terascale/alu-table.ts";
import type { AluInstruction } from "../../isa/terascale/program.ts";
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

/** In the order of the group. */
export function assignUnits(kernel: Kernel, instructions: readonly AluInstruction[], start: number): Unit[] {
  const hasTrans = kernel.target.generation !== Generation.Cayman;
  let taken = 0;
  return instructions.map((instruction, position) => {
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
    return {
      index,
      instruction,
      row,
      sources: [instruction.src0, instruction.src1, instruction.src2].slice(0, count),
      address,
    };
  });
}

/** The channel of the address register that a `MOVA` loads. Only R600 and R700 have more than X. */
export function addressChannelOf(kernel: Kernel, { index }: Unit): number {
  return kernel.isEarly && index !== TRANS ? index : 0;
}
