/** The hazards of gfx10, as Mesa's errata and LLVM record them. gfx10.3 has only the last. */
import { Operand } from "../../../../isa/gcn/instruction.ts";
import { Trait } from "../../../../isa/gcn/opcode.ts";
import { Dependency, isExec, Unit } from "./facts.ts";
import { RegisterSet, type Watcher } from "./watcher.ts";

/** Vector memory and LDS instructions read their SGPRs, and EXEC, late. */
export function scalarWriteAfterVectorMemory(): Watcher {
  const sets = [new RegisterSet(), new RegisterSet(), new RegisterSet()];
  const [byLoads, byStores, byLds] = sets;
  const message = "is written while a vector memory or LDS instruction may still read it; this needs depctr_vm_vsrc(0)";
  return (facts, machine) => {
    const { unit, counts, instruction } = facts;
    const awaitsAll = counts?.vm === 0 && counts.lgkm === 0 && counts.exp === 0;
    const drains = awaitsAll || unit === Unit.VectorAlu || facts.isCallOrReturn || facts.drains(Dependency.VmVsrc);
    if (drains || counts?.vm === 0) byLoads.clear();
    if (drains || counts?.vs === 0) byStores.clear();
    if (drains || counts?.lgkm === 0) byLds.clear();
    if (unit >= Unit.Lds && unit <= Unit.Flat) {
      const set = unit === Unit.Lds ? byLds : instruction.dst === Operand.None ? byStores : byLoads;
      set.addAll(facts.scalarsRead);
      set.add(Operand.Exec);
    } else if (unit === Unit.ScalarAlu || unit === Unit.ScalarMemory) {
      // A write of EXEC that the instruction does not name is held back by hardware.
      const written =
        instruction.opcode.traits & Trait.WritesExec
          ? facts.scalarsWritten.filter((each) => !isExec(each))
          : facts.scalarsWritten;
      for (const set of sets) set.forbid(written, machine, message);
    }
  };
}

export function vectorWriteAfterScalarMemory(): Watcher {
  const read = new RegisterSet();
  const message = "is written while a scalar load may still read it; this needs a scalar ALU instruction or lgkmcnt(0)";
  return ({ unit, counts, scalarsRead, scalarsWritten }, machine) => {
    if (unit === Unit.ScalarMemory) read.addAll(scalarsRead);
    else if (unit === Unit.VectorAlu) read.forbid(scalarsWritten, machine, message);
    else if (unit === Unit.ScalarAlu || counts?.lgkm === 0) read.clear();
  };
}

export function execWriteAfterScalarRead(): Watcher {
  let isBeingRead = false;
  return (facts, machine) => {
    if (facts.unit === Unit.VectorAlu) {
      if (isBeingRead && facts.writesExec) {
        machine.breakRule("exec is written while a scalar instruction may still read it; this needs depctr_sa_sdst(0)");
      }
      if (facts.scalarsWritten.length > 0 || facts.instruction.dst2 !== Operand.None) isBeingRead = false;
    } else if (facts.isCallOrReturn || facts.drains(Dependency.SaSdst)) isBeingRead = false;
    else if (facts.scalarsRead.some(isExec) || facts.instruction.opcode.traits & Trait.WritesExec) isBeingRead = true;
  };
}

/** Across a branch, taken or not, LDS and vector memory instructions can overtake one another. */
export function ldsAndMemoryAcrossBranch(): Watcher {
  let last = Unit.Flow;
  let hasBranched = false;
  return ({ unit, counts, isCallOrReturn, instruction }, machine) => {
    if (unit === Unit.Lds || unit === Unit.VectorMemory) {
      if (hasBranched && last !== Unit.Flow && last !== unit) {
        machine.breakRule("a branch parts an LDS and a vector memory instruction; this needs s_waitcnt_vscnt null, 0");
      }
      last = unit;
      hasBranched = false;
    } else if (counts?.vs === 0 || isCallOrReturn) last = Unit.Flow;
    else if (instruction.opcode.traits & Trait.Branch) hasBranched = true;
  };
}

export function scalarLoadAfterStore(): Watcher {
  let isStoring = false;
  return ({ unit, counts, instruction }, machine) => {
    const { traits } = instruction.opcode;
    if (counts?.lgkm === 0) isStoring = false;
    if (unit !== Unit.ScalarMemory) return;
    if (isStoring && traits & Trait.Loads)
      machine.breakRule("a scalar load can overtake the store before it; this needs lgkmcnt(0)");
    if (traits & Trait.Stores) isStoring = true;
  };
}

export function scatteredAddressAfterLaneWrite(): Watcher {
  let previous = "";
  return ({ name, instruction }, machine) => {
    if (previous === "v_writelane_b32" && instruction.moreAddresses !== null) {
      machine.breakRule("on gfx10.1 an image address in several parts needs an instruction after v_writelane_b32");
    }
    previous = name;
  };
}

export function denormalModeAfterAtomic(): Watcher {
  let owed = 0;
  return ({ name, unit, counts, isFloatAtomic, instruction }, machine) => {
    if (owed > 0 && name === "s_denorm_mode") machine.breakRule("this needs 3 wait states after a float atomic");
    if (isFloatAtomic) owed = 3;
    else if (unit === Unit.VectorAlu || counts !== undefined) owed = 0;
    else if (owed > 0) owed -= name === "s_nop" ? instruction.immediate + 1 : 1;
  };
}
