/** Each family's part of the assembler and the disassembler. */
import { inputError } from "../support/diagnostics.ts";
import { Family } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import type { AssemblyFamily } from "./family.ts";
import { GcnAssembler } from "./gcn/assembler.ts";
import { disassembleGcn, gcnNotes, gcnPreamble, gcnRecord } from "./gcn/disassembler.ts";

const families: Partial<Record<Family, AssemblyFamily>> = {
  [Family.Gcn]: {
    assembler: (output) => new GcnAssembler(output),
    disassembler: disassembleGcn,
    preamble: gcnPreamble,
    record: gcnRecord,
    notes: gcnNotes,
  },
};

export function assemblyFamily(target: Target): AssemblyFamily {
  const family = families[target.family];
  if (family === undefined) throw inputError(`there is no assembly syntax for ${target.chip.name}`);
  return family;
}
