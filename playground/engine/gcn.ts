/** The register pressure of GCN and RDNA code, from its bytes. */
import { registerUse } from "../../src/emulate/gcn/checks/registers.ts";
import { decode } from "../../src/isa/gcn/decode.ts";
import { Operand } from "../../src/isa/gcn/instruction.ts";
import { instructionSet } from "../../src/isa/gcn/instruction-set.ts";
import { Trait } from "../../src/isa/gcn/opcode.ts";
import type { Target } from "../../src/target/target.ts";
import { bitsOf, countBits, type FlowStep, occupiedAfter } from "./liveness.ts";
import type { Analysis } from "./messages.ts";

const NEVER_FALLS_THROUGH = /^s_(branch|endpgm|setpc_b64|code_end)$/;

/** `lines` list the code, and start at line `first` of the whole listing. */
export function analyseGcn(target: Target, code: Uint8Array, lines: readonly string[], first: number): Analysis {
  const set = instructionSet(target);
  const words = new Int32Array(code.slice(0, code.length & ~3).buffer);
  const steps: FlowStep[] = [];
  const indexAt = new Map<number, number>();
  for (let at = 0; at < words.length;) {
    indexAt.set(at, steps.length);
    const instruction = decode(set, words, at);
    at += instruction?.decodedWords ?? 1;
    if (instruction === null) {
      steps.push({ reads: 0n, writes: 0n, next: [at] });
      continue;
    }
    const { traits, name } = instruction.opcode;
    const { reads, writes } = registerUse(set, instruction);
    const next = NEVER_FALLS_THROUGH.test(name) ? [] : [at];
    if (traits & Trait.Branch) next.push(at + ((instruction.immediate << 16) >> 16));
    steps.push({ reads: bitsOf(traits & Trait.Merges ? [...reads, ...writes] : reads), writes: bitsOf(writes), next });
  }
  const linked = steps.map((step) => ({ ...step, next: step.next.map((word) => indexAt.get(word) ?? -1) }));
  const instructionLines = lines.flatMap((line, index) => (/^\s+([a-z]|\.long)/.test(line) ? [first + index] : []));
  const numbered = (1n << BigInt(set.scalars.sgprs)) - 1n;
  const pressure = occupiedAfter(linked).map((live, index) => ({
    line: instructionLines[index] ?? first,
    vector: countBits(live >> BigInt(Operand.Vgpr0)),
    scalar: countBits(live & numbered),
  }));
  return { pressure, bundles: [] };
}
