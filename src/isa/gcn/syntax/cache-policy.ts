/** gfx12's `th:` and `scope:`. */
import { type Instruction, Modifier } from "../instruction.ts";
import { isAtomic, Trait } from "../opcode.ts";
import type { ModifierSyntax } from "./modifiers.ts";
import { readName } from "./names.ts";

const SCOPES = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];
const SYSTEM = 3;
/** The hint that means BYPASS at system scope. */
const BYPASS = 3;
const LOAD_HINTS = ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"];
const STORE_HINTS = ["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"];
const ATOMIC_HINTS = ["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT"];

function hintsOf({ opcode }: Instruction): [prefix: string, hints: string[]] {
  if (isAtomic(opcode)) return ["TH_ATOMIC_", ATOMIC_HINTS];
  return opcode.traits & Trait.Stores ? ["TH_STORE_", STORE_HINTS] : ["TH_LOAD_", LOAD_HINTS];
}

export const temporalHint: ModifierSyntax = {
  names: ["th"],

  print(instruction) {
    const { modifiers, opcode } = instruction;
    const hint = instruction.temporalHint | (modifiers & Modifier.Glc ? 1 : 0);
    if (hint === 0) return "";
    const [prefix, hints] = hintsOf(instruction);
    const bypasses = hint === BYPASS && instruction.scope === SYSTEM && !isAtomic(opcode);
    return `th:${prefix}${bypasses ? "BYPASS" : hints[hint] || "RESERVED"}`;
  },

  read(scanner, instruction) {
    scanner.expect(":");
    if (scanner.acceptWord("TH_DEFAULT")) return;
    const [prefix, hints] = hintsOf(instruction);
    const atomic = isAtomic(instruction.opcode);
    const names = hints.map((hint) => hint && prefix + hint);
    const other = scanner.acceptWord(prefix + (atomic ? "RT_RETURN" : "BYPASS"));
    const hint = other ? (atomic ? 1 : BYPASS) : readName(scanner, names, "a hint for this instruction");
    instruction.temporalHint = atomic ? hint & ~1 : hint;
    if (atomic && hint & 1) instruction.modifiers |= Modifier.Glc;
  },
};

export const scope: ModifierSyntax = {
  names: ["scope"],
  print: (instruction) => (instruction.scope === 0 ? "" : `scope:${SCOPES[instruction.scope]}`),
  read(scanner, instruction) {
    scanner.expect(":");
    instruction.scope = readName(scanner, SCOPES, "a scope");
  },
};
