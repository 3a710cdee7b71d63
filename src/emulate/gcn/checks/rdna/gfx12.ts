/** The hazard of gfx12, from section 5.7 of the RDNA 4 manual. What else ends it is as LLVM has it. */
import { Operand } from "../../../../isa/gcn/instruction.ts";
import { Format } from "../../../../isa/gcn/opcode.ts";
import { Dependency, Unit } from "./facts.ts";
import { RegisterSet, type Watcher } from "./watcher.ts";

function isVcc(register: number): boolean {
  return (register & ~1) === Operand.Vcc;
}

/** Once the vector ALU has read one of a pair of SGPRs, hardware no longer holds back readers of what is written there. */
export function readOfExposedScalar(): Watcher {
  /** By the first of a pair. */
  const exposed = new RegisterSet();
  const [byScalar, byVector, vccByVector] = [new RegisterSet(), new RegisterSet(), new RegisterSet()];
  const [scalarMessage, vectorMessage, vccMessage] = ["sa_sdst", "va_sdst", "va_vcc"].map(
    (field) => `is read after a write to a pair that the vector ALU has read; this needs s_wait_alu depctr_${field}(0)`,
  );
  return (facts, machine) => {
    const { unit, scalarsRead, scalarsWritten } = facts;
    const drains =
      unit === Unit.ScalarMemory || (unit === Unit.VectorMemory && facts.instruction.opcode.format < Format.Flat);
    if (drains || facts.drains(Dependency.SaSdst)) byScalar.clear();
    if (drains || facts.drains(Dependency.VaSdst)) byVector.clear();
    if (drains || facts.drains(Dependency.VaVcc)) vccByVector.clear();
    const isVector = unit === Unit.VectorAlu;
    if (!isVector && unit > Unit.ScalarAlu) return;

    byScalar.forbid(scalarsRead, machine, scalarMessage);
    if (isVector) {
      byVector.forbid(scalarsRead, machine, vectorMessage);
      vccByVector.forbid(scalarsRead, machine, vccMessage);
    }
    for (let i = 0; i < scalarsRead.length; i++) {
      const register = scalarsRead[i];
      if (register >= Operand.M0) continue;
      if (isVector) exposed.add(register & ~1);
      // The scalar unit waits for the vector ALU's writes before it reads.
      else (isVcc(register) ? vccByVector : byVector).clear();
    }
    // A call has written its return address by the time it has jumped.
    if (facts.isCallOrReturn) return;
    for (let i = 0; i < scalarsWritten.length; i++) {
      const register = scalarsWritten[i];
      if (!exposed.has(register & ~1)) continue;
      // Only the last write of VCC counts.
      if (isVcc(register) && isVector) byScalar.remove(register);
      else if (isVcc(register)) vccByVector.clear();
      (!isVector ? byScalar : isVcc(register) ? vccByVector : byVector).add(register);
    }
  };
}
