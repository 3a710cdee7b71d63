/**
 * Which rules each generation of RDNA has, and those that several share.
 *
 * RDNA needs none of GCN's wait states. Its hazards are sequences that some later instruction ends, so each is a watcher
 * with its own state. But for gfx12's, a call or a return ends them all: no compiler looks across one.
 */
import { Operand } from "../../../../isa/gcn/instruction.ts";
import { Format, Trait } from "../../../../isa/gcn/opcode.ts";
import { Generation } from "../../../../target/chips.ts";
import type { Target } from "../../../../target/target.ts";
import { nameOf } from "../registers.ts";
import { type Facts, Unit } from "./facts.ts";
import {
  denormalModeAfterAtomic,
  execWriteAfterScalarRead,
  ldsAndMemoryAcrossBranch,
  scalarLoadAfterStore,
  scalarWriteAfterVectorMemory,
  scatteredAddressAfterLaneWrite,
  vectorWriteAfterScalarMemory,
} from "./gfx10.ts";
import {
  maskOverwritten,
  parameterLoadOvertakes,
  partialForwarding,
  priorityAroundExports,
  useOfTranscendental,
} from "./gfx11.ts";
import { readOfExposedScalar } from "./gfx12.ts";
import type { Watcher } from "./watcher.ts";

export const DEALLOCATE_MESSAGE = 3;

/** For a wave that is starting. */
export function makeWatchers({ generation, features }: Target, isShader: boolean): Watcher[] {
  const [Gfx10, Gfx10_3, Gfx11, Gfx11_5, Gfx12] = [
    Generation.Gfx10,
    Generation.Gfx10_3,
    Generation.Gfx11,
    Generation.Gfx11_5,
    Generation.Gfx12,
  ];
  const watchers: Watcher[] = [];
  const rule = (first: Generation, last: Generation, make: (generation: Generation) => Watcher): void => {
    if (generation >= first && generation <= last) watchers.push(make(generation));
  };
  rule(Gfx10, Gfx12, hardClause);
  rule(Gfx10, Gfx10, scalarWriteAfterVectorMemory);
  rule(Gfx10, Gfx10, vectorWriteAfterScalarMemory);
  rule(Gfx10, Gfx10, execWriteAfterScalarRead);
  rule(Gfx10, Gfx10, ldsAndMemoryAcrossBranch);
  rule(Gfx10, Gfx10, scalarLoadAfterStore);
  rule(Gfx10, Gfx10, scatteredAddressAfterLaneWrite);
  rule(Gfx10, Gfx10, permuteAfterCompare);
  rule(Gfx10, Gfx10_3, denormalModeAfterAtomic);
  rule(Gfx11, Gfx11, useOfTranscendental);
  if (features.waveSize === 64) {
    rule(Gfx11, Gfx11_5, partialForwarding);
    rule(Gfx11, Gfx11_5, maskOverwritten);
  }
  rule(Gfx11, Gfx12, permuteAfterCompare);
  rule(Gfx11, Gfx12, matrixAfterMatrix);
  rule(Gfx11, Gfx12, deallocation);
  if (isShader) rule(Gfx11, Gfx12, parameterLoadOvertakes);
  if (isShader && features.exportPriorityBug) watchers.push(priorityAroundExports());
  rule(Gfx12, Gfx12, readOfExposedScalar);
  return watchers;
}

function hardClause(generation: Generation): Watcher {
  let left = 0;
  let type: string | null = null;
  return ({ name, clauseType, counts, instruction }, machine) => {
    if (left === 0) {
      if (name === "s_clause") [left, type] = [(instruction.immediate & 63) + 1, null];
      return;
    }
    left--;
    const isFiller = name === "s_nop" || name === "s_sleep" || (name === "s_delay_alu" && type !== "vector ALU");
    if (type !== null && (isFiller || (counts !== undefined && generation < Generation.Gfx11))) return;
    type ??= clauseType;
    if (type === null) machine.breakRule("this cannot start a clause");
    else if (clauseType !== type) machine.breakRule(`this is inside a clause of ${type} instructions`);
    else if (generation === Generation.Gfx10 && instruction.moreAddresses !== null) {
      machine.breakRule("on gfx10.1 an image address in several parts may not be in a clause");
    }
  };
}

function permuteAfterCompare(): Watcher {
  let followsCompare = false;
  return ({ name, unit, isPermute, isCallOrReturn, writesExec }, machine) => {
    if (isPermute && followsCompare)
      machine.breakRule("this needs a vector instruction other than v_nop after a comparison writes exec");
    if (isCallOrReturn) followsCompare = false;
    else if (unit === Unit.VectorAlu && name !== "v_nop") followsCompare = writesExec && name.startsWith("v_cmp");
  };
}

function matrixAfterMatrix(): Watcher {
  let last: Facts | null = null;
  return (facts, machine) => {
    if (facts.isCallOrReturn) last = null;
    if (facts.unit !== Unit.VectorAlu) return;
    if (facts.isMatrix && last !== null) {
      const { vectorsRead, vectorsWritten, instruction } = facts;
      // C comes last, and is as large as D.
      const factors = instruction.src2 < Operand.Vgpr0 ? vectorsRead : vectorsRead.slice(0, -vectorsWritten.length);
      const shared = last.vectorsWritten.find((register) => factors.includes(register));
      if (shared !== undefined)
        machine.breakRule(`this needs a vector instruction after the WMMA that writes ${nameOf(machine, shared)}`);
    }
    last = facts.isMatrix ? facts : null;
  };
}

/** The message gives up the wave's scratch memory along with its VGPRs. */
function deallocation(): Watcher {
  let previous = "";
  let hasDeallocated = false;
  let storesToScratch = false;
  return ({ name, unit, counts, instruction }, machine) => {
    const { opcode, immediate } = instruction;
    if (hasDeallocated && unit >= Unit.VectorAlu) machine.breakRule("the wave has given up its VGPRs");
    if (opcode.format === Format.Scratch && opcode.traits & Trait.Stores) storesToScratch = true;
    else if (counts !== undefined && (counts.vs ?? counts.store) !== undefined) storesToScratch = false;
    else if (name === "s_sendmsg" && immediate === DEALLOCATE_MESSAGE) {
      if (previous !== "s_nop") machine.breakRule("this needs an s_nop before it");
      if (storesToScratch) machine.breakRule("the wave gives up its scratch memory while a store to it is under way");
      hasDeallocated = true;
    }
    previous = name;
  };
}
