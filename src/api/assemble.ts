/** Assembly in, an ELF object out. */
import { assemble as assembleText } from "../assembly/assemble.ts";
import { encodeUtf8 } from "../object/bytes.ts";
import { isElf } from "../object/elf-format.ts";
import { runStep } from "../passes/pass.ts";
import { type Diagnostic, inputError, SourceText } from "../support/diagnostics.ts";
import { decodeText } from "../support/text.ts";
import { findChip } from "../target/chips.ts";
import { parseTargetId, resolveTarget, type Target } from "../target/target.ts";
import { checkOptions, givenContent, givenFile } from "./given.ts";
import { type SourceFile, type SourceOptions, type TargetOptions, UNNAMED_SOURCE } from "./options.ts";

export interface AssembleOptions extends TargetOptions, SourceOptions {
  /** Finds the file of an `.include` or `.incbin` that stands in the file `from`; null when there is none. */
  readonly readInclude?: (path: string, from: string) => SourceFile | null;
}

export interface AssembleResult {
  /** A relocatable ELF object. */
  readonly bytes: Uint8Array;
  readonly warnings: readonly Diagnostic[];
}

/** Throws a `SkerryError` that holds every error in the source. */
export function assemble(source: string | Uint8Array, options: AssembleOptions = {}): AssembleResult {
  checkOptions(options);
  source = givenContent(source, "the source");
  const { file = UNNAMED_SOURCE, readInclude } = options;
  if (typeof source !== "string" && isElf(source)) throw inputError(`${file} is an ELF object, not assembly`);
  const text = decodeText(source);
  const target = targetFor(text, options);
  const warnings: Diagnostic[] = [];
  const settings = {
    readInclude: (path: string, from: string): IncludedFile | null => asBytes(readInclude?.(path, from) ?? null),
    warn: (warning: Diagnostic): void => void warnings.push(warning),
  };
  return { bytes: runStep("assemble", {}, () => assembleText(new SourceText(file, text), target, settings)), warnings };
}

interface IncludedFile {
  readonly file: string;
  readonly bytes: Uint8Array;
}

function asBytes(found: SourceFile | null): IncludedFile | null {
  if (found === null) return null;
  const { file, content } = givenFile(found);
  return { file, bytes: typeof content === "string" ? encodeUtf8(content) : content };
}

/** What the options leave open comes from the target id that the source names. */
function targetFor(text: string, options: TargetOptions): Target {
  const id = /^[ \t]*\.(?:amdgcn_target|amd_amdgpu_isa)[ \t]+"((?:[^"-]*-){4}[^"]*)"/m.exec(text)?.[1];
  const stated = id === undefined ? undefined : parseTargetId(id);
  const sameChip = stated !== undefined && findChip(options.cpu ?? "") === findChip(stated.cpu.split(":")[0]);
  const cpu = options.cpu === undefined || (sameChip && !options.features) ? (stated?.cpu ?? options.cpu) : options.cpu;
  if (cpu === undefined) throw inputError("the source names no chip; give one with --cpu, as 'skerry cpus' lists them");
  return resolveTarget({ ...options, cpu, triple: options.triple ?? stated?.triple });
}
