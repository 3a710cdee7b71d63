/** A function in progress as text, for `--dump-passes`. */
import { Operand } from "../../isa/gcn/instruction.ts";
import { symbolText } from "./listing.ts";
import {
  Bank,
  Condition,
  isVirtual,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  NO_WORD,
  type Ref,
  Role,
  sizeOf,
} from "./machine.ts";

const ROLES = ["", "entry", "edge", "wait", "address", "call", "return", "asm", "asm", "spill", "reload"];
const CONDITIONS = ["scc0", "scc1", "execz", "execnz"];
const NAMED_OPERANDS: Readonly<Record<number, string>> = {
  [Operand.Vcc]: "vcc",
  [Operand.M0]: "m0",
  [Operand.Exec]: "exec",
};

function wordText(fn: MachineFunction, word: number): string {
  if (word === NO_WORD) return "undef";
  return fn.banks[word] === Bank.Constant
    ? `${fn.constants[word]}`
    : `%${fn.banks[word] === Bank.Scalar ? "s" : "v"}${word}`;
}

function operandText(fn: MachineFunction, instruction: MachineInstruction, ref: Ref): string {
  if (isVirtual(ref)) {
    const words = Array.from({ length: sizeOf(ref) }, (_, k) => wordText(fn, fn.word(ref, k)));
    return words.length === 1 ? words[0] : `[${words.join(" ")}]`;
  }
  if (ref >= Operand.Vgpr0) return `v${ref - Operand.Vgpr0}`;
  if (ref === Operand.Literal) return `0x${(instruction.literal >>> 0).toString(16)}`;
  if (ref >= Operand.Zero && ref < Operand.Zero + 81)
    return `${ref <= Operand.Zero + 64 ? ref - Operand.Zero : Operand.Zero + 64 - ref}`;
  return NAMED_OPERANDS[ref] ?? (ref < Operand.Vcc ? `s${ref}` : `#${ref}`);
}

function instructionText(fn: MachineFunction, instruction: MachineInstruction): string {
  const list = (count: number, get: (index: number) => Ref): string =>
    Array.from({ length: count }, (_, i) => get(i))
      .filter((ref) => ref !== Operand.None)
      .map((ref) => operandText(fn, instruction, ref))
      .join(", ");
  const results = list(instruction.defCount, (i) => instruction.def(i));
  const { role, opcode, immediate, neg, abs, modifiers, symbol, target } = instruction;
  const details = Object.entries({ immediate, neg, abs, modifiers })
    .filter(([, value]) => value !== 0)
    .map(([name, value]) => ` ${name}:${value}`);
  const name =
    role === Role.Real || (role >= Role.Call && role <= Role.Verbatim && instruction.assembly === null)
      ? opcode.name
      : ROLES[role];
  const place = symbol !== null ? ` ${symbolText(symbol)}` : target !== null ? ` to b${target.index}` : "";
  return `${results && `${results} = `}${name} ${list(instruction.useCount, (i) => instruction.use(i))}${details.join("")}${place}`;
}

export function printMachineFunction(fn: MachineFunction): string {
  const names = (blocks: readonly MachineBlock[]): string => blocks.map(({ index }) => `b${index}`).join(" ");
  const lines = [`machine @${fn.source.name}`];
  for (const { index, body, condition, scalar, vector } of fn.blocks) {
    lines.push(`b${index}: ; wavefront from ${names(scalar.preds) || "-"}; lanes from ${names(vector.preds) || "-"}`);
    for (const { word, operands } of [...scalar.phis, ...vector.phis]) {
      lines.push(`  ${wordText(fn, word)} = phi ${operands.map((operand) => wordText(fn, operand)).join(", ")}`);
    }
    for (const instruction of body) lines.push(`  ${instructionText(fn, instruction)}`);
    if (scalar.succs.length > 0)
      lines.push(`  ${condition === Condition.Always ? "goto" : `if ${CONDITIONS[condition]}`} ${names(scalar.succs)}`);
  }
  return `${lines.join("\n")}\n`;
}
