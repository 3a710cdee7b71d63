/** Each family's part of the assembler and the disassembler. */
import { Family } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import type { AssemblyFamily } from "./family.ts";
import { GcnAssembler } from "./gcn/assembler.ts";
import { disassembleGcn, gcnNotes, gcnPreamble, gcnRecord } from "./gcn/disassembler.ts";
import { TeraScaleAssembler } from "./terascale/assembler.ts";
import { disassembleTeraScale } from "./terascale/disassembler.ts";

const families: Record<Family, AssemblyFamily> = {
  [Family.Gcn]: {
    assembler: (output) => new GcnAssembler(output),
    disassembler: disassembleGcn,
    preamble: gcnPreamble,
    record: gcnRecord,
    notes: gcnNotes,
  },
  [Family.TeraScale]: { assembler: (output) => new TeraScaleAssembler(output), disassembler: disassembleTeraScale },
};

export function assemblyFamily(target: Target): AssemblyFamily {
  return families[target.family];
}
