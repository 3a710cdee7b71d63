/** Inline assembly: a few statements, with labels, macros and conditions of their own, to instructions. */
import { decode } from "../../isa/gcn/decode.ts";
import type { Instruction } from "../../isa/gcn/instruction.ts";
import { instructionSet } from "../../isa/gcn/instruction-set.ts";
import { NoSection, type RelocationType } from "../../object/object-file.ts";
import { inputError, type SourceText } from "../../support/diagnostics.ts";
import type { Target } from "../../target/target.ts";
import { Assembler } from "../assembler.ts";

export interface Fragment {
  /** A branch's `immediate` is its distance in words, so nothing may be put between it and its target. */
  readonly instructions: readonly Instruction[];
  readonly words: Int32Array;
  /** Uses of symbols that the fragment does not define, at byte offsets in `words`. */
  readonly references: readonly { offset: number; type: RelocationType; symbol: string; addend: number }[];
}

/** Data directives are taken if their words are instructions. */
export function assembleFragment(source: SourceText, target: Target): Fragment {
  const { sections, symbols } = new Assembler(source, target, {}).run();
  const [text, ...others] = sections;
  const other = others.find(({ size }) => size > 0);
  if (other !== undefined) throw inputError(`inline assembly cannot write to ${other.name}`, source, 0);
  if (text.size % 4 !== 0) throw inputError("inline assembly must be a whole number of words", source, 0);

  const set = instructionSet(target);
  const words = new Int32Array(text.bytes.buffer);
  const instructions: Instruction[] = [];
  for (let at = 0; at < words.length;) {
    const instruction = decode(set, words, at);
    if (instruction === null) throw inputError(`word ${at} of the inline assembly is no instruction`, source, 0);
    instructions.push(instruction);
    at += instruction.decodedWords;
  }
  const references = text.relocations.map(({ offset, type, symbol, addend }) => {
    const { name, section } = symbols[symbol];
    if (section !== NoSection.Undefined)
      throw inputError("inline assembly cannot take the address of its own label", source, 0);
    return { offset, type, symbol: name, addend };
  });
  return { instructions, words, references };
}
