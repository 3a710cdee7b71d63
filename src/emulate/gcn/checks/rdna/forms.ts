/** The instructions that RDNA can encode but does not run rightly, wherever they stand. */
import { hasLiteral, type Instruction, Operand } from "../../../../isa/gcn/instruction.ts";
import { Format, isVectorAlu, Trait } from "../../../../isa/gcn/opcode.ts";
import { isInlineConstant } from "../../../../isa/gcn/operands.ts";
import { Generation } from "../../../../target/chips.ts";
import type { Target } from "../../../../target/target.ts";

/** Null for a sound instruction. */
export function formFault(instruction: Instruction, target: Target): string | null {
  const { opcode, partner, immediate } = instruction;
  if (isVectorAlu(opcode)) {
    return busFault(instruction) ?? (partner && pairFault(instruction, partner, target)) ?? overlapFault(instruction);
  }
  if (opcode.name.startsWith("s_buffer_load") && immediate < 0) return "a scalar buffer load has a negative offset";
  const longestClause = target.generation < Generation.Gfx11 ? 63 : 32;
  if (opcode.name === "s_clause" && (immediate & 63) >= longestClause) {
    return `a clause may have at most ${longestClause} instructions`;
  }
  return target.generation === Generation.Gfx10 ? firstGenerationFault(instruction) : null;
}

function noteScalars(found: number[], { opcode, src0, src1, src2, partner }: Instruction): number[] {
  for (const source of [src0, src1, src2, opcode.traits & Trait.ReadsVcc ? Operand.Vcc : Operand.None]) {
    if (source === Operand.None || source >= Operand.Vgpr0 || source === Operand.Null) continue;
    if (!isInlineConstant(source) && !found.includes(source)) found.push(source);
  }
  return partner === null ? found : noteScalars(found, partner);
}

function busFault(instruction: Instruction): string | null {
  const count = noteScalars([], instruction).length;
  const most = count > 1 && /^v_(lshl|lshr|ashr)rev_[bi]64$/.test(instruction.opcode.name) ? 1 : 2;
  if (count <= most) return null;
  return `it reads ${count} scalars${hasLiteral(instruction) ? " with its literal" : ""}, but the constant bus carries ${most}`;
}

/** VOPD: each of the three ports reads one register from a bank. The third port has two banks, the others four. */
function pairFault(x: Instruction, y: Instruction, { features, generation }: Target): string | null {
  if (features.waveSize !== 32) return "a dual instruction needs a wave of 32";
  const portsOf = ({ src0, src1, src2 }: Instruction): number[] => [src0, src1, src2];
  const areMoves =
    generation >= Generation.Gfx12 && x.opcode.name === "v_dual_mov_b32" && y.opcode.name === "v_dual_mov_b32";
  const others = areMoves ? [Operand.None, Operand.None, y.src0] : portsOf(y);
  for (const [port, first] of portsOf(x).entries()) {
    const second = others[port];
    if (first < Operand.Vgpr0 || second < Operand.Vgpr0) continue;
    if (((first ^ second) & (port === 2 ? 1 : 3)) === 0) {
      return `its halves read v${first - Operand.Vgpr0} and v${second - Operand.Vgpr0} from one bank`;
    }
  }
  return null;
}

function overlapFault({ opcode, dst, src0, src1, src2 }: Instruction): string | null {
  if (opcode.generation !== Generation.Gfx11 || opcode.format !== Format.Vop3) return null;
  if (!/^v_mad_[iu]64_/.test(opcode.name)) return null;
  // The addend's high word may overlap: llc lets it where that word does not matter.
  const overlaps = [src0, src1, src2].some((source) => source >= Operand.Vgpr0 && source >= dst && source <= dst + 1);
  return overlaps ? "on gfx11.0 its result may not overlap a source" : null;
}

function firstGenerationFault({ opcode, immediate, src0, decodedWords }: Instruction): string | null {
  if (opcode.traits & Trait.Branch && immediate === 0x3f) return "on gfx10.1 a branch by 0x3f words goes astray";
  if (opcode.name === "s_inst_prefetch") return "on gfx10.1 this can hang the wave";
  if (opcode.format === Format.Flat && immediate !== 0) return "on gfx10.1 a flat instruction's offset must be zero";
  if (opcode.format === Format.Mimg && decodedWords > 3)
    return "on gfx10.1 an image address may have at most five parts";
  const isAskew = opcode.format === Format.Scratch && src0 !== Operand.None && immediate < 0 && (immediate & 3) !== 0;
  return isAskew ? "on gfx10.1 a negative scratch offset must be a multiple of 4" : null;
}
