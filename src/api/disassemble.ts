/** Machine code in, assembly out. */
import { disassemble as disassembleBytes } from "../assembly/disassemble.ts";
import { isElf } from "../object/elf-format.ts";
import { readElf } from "../object/read-elf.ts";
import { runStep } from "../passes/pass.ts";
import { inputError } from "../support/diagnostics.ts";
import { targetOfElf } from "../target/elf-identity.ts";
import { resolveTarget, type Target } from "../target/target.ts";
import { checkOptions, givenBytes } from "./given.ts";

export interface DisassembleOptions {
  /** Needed for bare code. An object names its own chip. */
  readonly cpu?: string;
  /** The bytes are bare machine code, not an ELF file. */
  readonly raw?: boolean;
}

export interface DisassembleResult {
  /** Assembly that `assemble` turns back into the same code. */
  readonly text: string;
}

/** Throws a `SkerryError` when the file is malformed or is for another chip. */
export function disassemble(bytes: Uint8Array, options: DisassembleOptions = {}): DisassembleResult {
  checkOptions(options);
  bytes = givenBytes(bytes, "the code");
  const { cpu, raw = false } = options;
  return { text: runStep("disassemble", {}, () => disassembleBytes(bytes, targetFor(bytes, cpu, raw), { raw })) };
}

function targetFor(bytes: Uint8Array, cpu: string | undefined, raw: boolean): Target {
  if (!raw && !isElf(bytes)) throw inputError("not an ELF file; --raw reads bare machine code");
  if (!raw) return targetOfElf(readElf(bytes), cpu);
  if (cpu === undefined) throw inputError("bare code does not name its chip; give one with --cpu");
  return resolveTarget({ cpu });
}
