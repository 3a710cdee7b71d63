/**
 * The model behind `stats.cycles`. It ranks two codes for one kernel; it does not predict a chip's time.
 *
 * A wave alone spends cycles issuing, and waiting for memory (the latencies are beside the counters). The waves that
 * share a SIMD hide one another's waits but not one another's issuing, so the estimate is all the issuing plus all the
 * waiting divided by the waves that fit. `docs/emulator.md` lists the figures, and what is left out.
 */
import type { Instruction } from "../../isa/gcn/instruction.ts";
import { Format, isVectorAlu, OperandType } from "../../isa/gcn/opcode.ts";
import { isRdna } from "../../target/chips.ts";
import type { Target } from "../../target/target.ts";
import type { RegisterUse } from "./checks/registers.ts";

/** On GCN a SIMD has sixteen lanes, and each wave gets a turn every fourth cycle. */
const GCN_SLOT = 4;

export const TAKEN_BRANCH_CYCLES = 16;

const QUARTER_RATE = /^v_(rcp|rsq|sqrt|exp|log|sin|cos|mul_(lo|hi)_[iu]32$|mad_[iu]64|m?qsad)/;
const FUSED_SINGLE = /^v_(fma|div_scale|div_fmas|div_fixup)_f32/;

export function issueCycles({ opcode }: Instruction, use: RegisterUse, waitStates: number, target: Target): number {
  // RDNA's SIMD has 32 lanes, and can issue from one wave in every cycle.
  const slot = isRdna(target.generation) ? target.features.waveSize / 32 : GCN_SLOT;
  if (opcode.name.startsWith("v_wmma_")) return 32;
  if (opcode.name === "s_delay_alu") return 0;
  if (isVectorAlu(opcode)) {
    const rate =
      QUARTER_RATE.test(opcode.name) || (!target.features.fastFma32 && FUSED_SINGLE.test(opcode.name)) ? 4 : 1;
    if (opcode.types.includes(OperandType.F64)) return 4 * rate * slot;
    return Math.max(rate, opcode.types.includes(OperandType.B64) ? 2 : 1) * slot;
  }
  if (opcode.format < Format.Ds) return waitStates * slot;
  // A vector access sends its addresses, and moves each word of its data.
  return (1 + Math.max(use.writes.length, use.stored.length)) * slot;
}

export function estimateCycles(issuing: number, elapsed: number, wavesTogether: number): number {
  return Math.round(issuing + (elapsed - issuing) / wavesTogether);
}
