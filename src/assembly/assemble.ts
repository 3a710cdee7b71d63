/** Assembly text to an ELF object. */
import { writeElf } from "../object/write-elf.ts";
import type { SourceText } from "../support/diagnostics.ts";
import type { Target } from "../target/target.ts";
import { Assembler, type AssemblerOptions } from "./assembler.ts";
import { targetOfListing } from "./gcn/wave-size.ts";

export type { AssemblerOptions };

/** Throws one `SkerryError` with every error in the text. */
export function assemble(source: SourceText, target: Target, options: AssemblerOptions = {}): Uint8Array {
  return writeElf(new Assembler(source, targetOfListing(target, source.text), options).run());
}
