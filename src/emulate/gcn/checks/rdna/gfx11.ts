/** The hazards of gfx11, as Mesa's errata and LLVM record them. Distances are counted in vector ALU instructions. */
import { hasLiteral, Modifier, Operand } from "../../../../isa/gcn/instruction.ts";
import { Generation } from "../../../../target/chips.ts";
import { nameOf, OPERAND_CODES } from "../registers.ts";
import { Dependency, isExec, Unit } from "./facts.ts";
import { RegisterSet, type Watcher } from "./watcher.ts";

/** gfx11.0 does not hold back a reader of a transcendental result that is among the last two, and the last six of all. */
export function useOfTranscendental(): Watcher {
  let [latest, earlier]: (readonly number[])[] = [[], []];
  let [sinceLatest, sinceEarlier] = [Infinity, Infinity];
  return (facts, machine) => {
    if (facts.drainsVectorResults() || facts.isCallOrReturn) sinceLatest = sinceEarlier = Infinity;
    if (facts.unit !== Unit.VectorAlu) return;
    if (sinceLatest < 6) {
      for (const register of facts.vectorsRead) {
        if (!latest.includes(register) && !(sinceEarlier < 6 && earlier.includes(register))) continue;
        machine.breakRule(
          `${nameOf(machine, register)} is read too soon after a transcendental writes it; this needs depctr_va_vdst(0)`,
        );
      }
    }
    sinceLatest++;
    sinceEarlier++;
    if (!facts.isTranscendental) return;
    [earlier, sinceEarlier] = [latest, sinceLatest];
    [latest, sinceLatest] = [facts.vectorsWritten, 0];
  };
}

/** In a wave of 64, two results that are still in the pipeline are forwarded wrongly if EXEC changed between them. */
export function partialForwarding(): Watcher {
  let clock = 0;
  let drained = 0;
  /** The clock of the last instruction before EXEC was written; and by VGPR, that of its writer. */
  let execChanged = 0;
  const written = new Float64Array(OPERAND_CODES);
  /** By VGPR, what `execChanged` was when it was written. */
  const execBefore = new Float64Array(OPERAND_CODES);
  return (facts, machine) => {
    if (facts.drainsVectorResults() || facts.isCallOrReturn) drained = clock;
    if (facts.unit === Unit.ScalarAlu && facts.writesExec) execChanged = clock;
    if (facts.unit !== Unit.VectorAlu) return;
    const { vectorsRead, vectorsWritten } = facts;
    if (execChanged > drained && clock - execChanged < 8) {
      // What counts is the source that was written last.
      const second = vectorsRead.reduce((best, each) => (written[each] > written[best] ? each : best), 0);
      const isEarlier = (each: number): boolean =>
        written[each] > drained && written[each] <= execBefore[second] && written[second] - written[each] <= 3;
      const first = clock - written[second] < 5 ? vectorsRead.find(isEarlier) : undefined;
      if (first !== undefined) {
        const names = `${nameOf(machine, first)} and ${nameOf(machine, second)}`;
        machine.breakRule(`${names} were just written on either side of a write of exec; this needs depctr_va_vdst(0)`);
      }
    }
    clock++;
    for (let i = 0; i < vectorsWritten.length; i++) {
      written[vectorsWritten[i]] = clock;
      execBefore[vectorsWritten[i]] = execChanged;
    }
  };
}

/** In a wave of 64, a scalar write to what the vector ALU last read as a mask is not seen by the next readers. */
export function maskOverwritten(): Watcher {
  let mask: readonly number[] = [];
  const stale = new RegisterSet();
  const message = "was a lane mask, and is read after a scalar instruction wrote it; this needs depctr_sa_sdst(0)";
  return (facts, machine) => {
    const { unit, scalarsRead } = facts;
    if (unit === Unit.VectorAlu || unit === Unit.ScalarAlu) stale.forbid(scalarsRead, machine, message);
    if (facts.drains(Dependency.SaSdst) || facts.isCallOrReturn) {
      stale.clear();
      mask = [];
    } else if (unit === Unit.VectorAlu) {
      if (hasLiteral(facts.instruction) || !scalarsRead.every(isExec)) mask = facts.masksRead;
    } else if (unit === Unit.ScalarAlu) {
      for (const register of facts.scalarsWritten)
        if (register < Operand.M0 && mask.includes(register)) stale.add(register);
    }
  };
}

/** A parameter load overtakes earlier users of its register. It says how many vector results it may leave outstanding. */
export function parameterLoadOvertakes(): Watcher {
  let clock = 0;
  let drained = 0;
  let lastTranscendental = 0;
  const used = new Float64Array(OPERAND_CODES);
  const sent = new RegisterSet();
  const message = "is loaded while a memory instruction may still read it; this needs depctr_vm_vsrc(0)";
  return (facts, machine) => {
    const { unit, vectorsRead, vectorsWritten, instruction, counts } = facts;
    if (facts.drainsVectorResults()) drained = clock;
    if (unit === Unit.VectorAlu) {
      clock++;
      for (let i = 0; i < vectorsRead.length; i++) used[vectorsRead[i]] = clock;
      for (let i = 0; i < vectorsWritten.length; i++) used[vectorsWritten[i]] = clock;
      if (facts.isTranscendental) lastTranscendental = clock;
      sent.clear();
    } else if (unit >= Unit.Lds && unit <= Unit.Flat) sent.addAll(vectorsRead);
    else if (unit === Unit.Export || facts.drains(Dependency.VmVsrc) || (counts?.vm === 0 && counts.lgkm === 0))
      sent.clear();
    else if (unit === Unit.LdsDirect) {
      const { opcode, dst, modifiers, immediate2: outstanding } = instruction;
      if (opcode.generation >= Generation.Gfx12 && !(modifiers & Modifier.IgnoresVmSources)) sent.clear();
      sent.forbid(vectorsWritten, machine, message);
      // Transcendentals finish out of turn, so past one only a wait for zero proves anything.
      const most = lastTranscendental >= used[dst] ? 0 : clock - used[dst];
      if (used[dst] > drained && clock - used[dst] < 15 && outstanding > most) {
        machine.breakRule(
          `${nameOf(machine, dst)} is loaded while a vector instruction may still use it; wait_vdst may be at most ${most}`,
        );
      }
      if (outstanding === 0) drained = clock;
    }
  };
}

const EXPORT_PRIORITY = 2;
const EXPORT_PAUSE = 2;

/**
 * gfx11.5 can hang unless a wave exports at a raised priority, and after each run of exports drops to the lowest for two
 * wait states. A wave that goes on must also see its exports finish first.
 */
export function priorityAroundExports(): Watcher {
  let priority = 0;
  let isExporting = false;
  let isUnfinished = false;
  let owed = 0;
  return ({ name, unit, counts, instruction }, machine) => {
    if (name === "s_setprio") priority = instruction.immediate & 3;
    if (isExporting && unit !== Unit.Export) {
      if (priority !== 0) machine.breakRule("on gfx11.5 a run of exports must be followed by s_setprio 0");
      isExporting = false;
      isUnfinished = true;
      owed = EXPORT_PAUSE;
    } else if (counts?.exp === 0) isUnfinished = false;
    else if (name === "s_nop") owed -= instruction.immediate + 1;
    else if (owed > 0 || (isUnfinished && name !== "s_endpgm")) {
      const cure = owed > 0 ? `${EXPORT_PAUSE} wait states` : "s_waitcnt_expcnt null, 0";
      machine.breakRule(`on gfx11.5 this needs ${cure} after the s_setprio 0 that follows exports`);
      owed = 0;
      isUnfinished = false;
    }
    if (unit !== Unit.Export) return;
    if (priority < EXPORT_PRIORITY)
      machine.breakRule(`on gfx11.5 an export needs s_setprio ${EXPORT_PRIORITY} or more`);
    isExporting = true;
  };
}
