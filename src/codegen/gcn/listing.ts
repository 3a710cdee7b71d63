/** A finished function as assembly. */
import { encode } from "../../isa/gcn/encode.ts";
import { printInstruction } from "../../isa/gcn/print.ts";
import { NO_POSITION } from "../../support/diagnostics.ts";
import { quoteSymbol } from "../../support/symbol-name.ts";
import { type MachineBlock, type MachineFunction, type SymbolUse } from "./machine.ts";

export function symbolText({ name, kind, addend }: SymbolUse): string {
  const specifier = kind === "abs32" ? "" : `@${kind.replace("_", "@")}`;
  return `${quoteSymbol(name)}${specifier}${addend === 0 ? "" : addend > 0 ? `+${addend}` : addend}`;
}

function branchTargets(fn: MachineFunction): Set<MachineBlock | null> {
  return new Set(fn.blocks.flatMap(({ body }) => body.slice(-16).map(({ target }) => target)));
}

/** For each line of `assemblyOf`. */
export function originsOf(fn: MachineFunction): number[] {
  const targets = branchTargets(fn);
  return fn.blocks.flatMap((block) => [
    ...(targets.has(block) ? [NO_POSITION] : []),
    ...block.body.map(({ origin }) => origin),
  ]);
}

export function assemblyOf(fn: MachineFunction, showEncoding: boolean): string {
  const label = ({ index }: MachineBlock): string => quoteSymbol(`.L${fn.source.name}.${index}`);
  const targets = branchTargets(fn);
  const words = new Int32Array(8);
  let text = "";
  for (const block of fn.blocks) {
    if (targets.has(block)) text += `${label(block)}:\n`;
    for (const instruction of block.body) {
      const { target, symbol } = instruction;
      const line = printInstruction(
        fn.set,
        instruction,
        target !== null ? label(target) : symbol !== null ? symbolText(symbol) : undefined,
      );
      if (!showEncoding) {
        text += `\t${line}\n`;
        continue;
      }
      const bytes = [...new Uint8Array(words.buffer, 0, 4 * encode(fn.set, instruction, words, 0))];
      text += `\t${line.padEnd(39)} ; encoding: [${bytes.map((byte) => `0x${byte.toString(16).padStart(2, "0")}`).join()}]\n`;
    }
  }
  return text;
}
