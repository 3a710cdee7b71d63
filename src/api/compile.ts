/** LLVM IR in, machine code out. */
import type { Module } from "../ir/module.ts";
import { linkModules } from "../llvm/link.ts";
import { encodeUtf8 } from "../object/bytes.ts";
import { linkSharedObject } from "../object/link.ts";
import type { FunctionReport } from "../object/program/report.ts";
import { programToListing } from "../object/program/to-listing.ts";
import { programToObject } from "../object/program/to-object.ts";
import { programToGallium, programToRaw } from "../object/program/to-raw.ts";
import { writeElf } from "../object/write-elf.ts";
import { runStep } from "../passes/pass.ts";
import { type Diagnostic, inputError } from "../support/diagnostics.ts";
import type { Program } from "../target/program.ts";
import { backEndFor } from "./back-ends.ts";
import { buildProgram } from "./build-program.ts";
import { chooseTarget, widePointersFor } from "./choose-target.ts";
import { addDefaultAttributes, denormalAttributes } from "./float-options.ts";
import { checkOptions, givenFile, givenFiles } from "./given.ts";
import { type Source, type SourceFile, type SourceOptions, type TargetOptions, UNNAMED_SOURCE } from "./options.ts";

export const EMIT_KINDS = ["obj", "asm", "hsaco", "raw", "gallium"] as const;
export type Emit = (typeof EMIT_KINDS)[number];

export interface CompileOptions extends TargetOptions, SourceOptions {
  /** 2 by default. Levels 1 to 3 run the same passes. */
  readonly optLevel?: 0 | 1 | 2 | 3;
  /** `obj` by default. */
  readonly emit?: Emit;
  /** In assembly, each instruction's bytes follow it in a comment. */
  readonly showEncoding?: boolean;
  /** Overrides the guess whether the text has the syntax and the address spaces of 2013 to 2015. */
  readonly legacyIr?: boolean;
  /** Libraries of IR, from which only what is used is taken. They are searched in order. */
  readonly link?: readonly SourceFile[];
  /** Checks the compiler's own work after each pass. */
  readonly verify?: boolean;
  /** Called after each pass with the code as it then stands. The names of the passes and the text may change. */
  readonly onDump?: (pass: string, text: string) => void;
  /** Called after each run of each pass. */
  readonly onTime?: (pass: string, milliseconds: number) => void;
}

export interface Report {
  readonly cpu: string;
  readonly triple: string;
  /** The lanes in a wavefront, which on RDNA the options or the IR choose. */
  readonly waveSize: number;
  readonly functions: readonly FunctionReport[];
}

export interface CompileResult {
  /** What `emit` asks for. Assembly is in UTF-8. */
  readonly bytes: Uint8Array;
  /** The assembly, when that was asked for. */
  readonly text?: string;
  readonly report: Report;
  readonly warnings: readonly Diagnostic[];
}

/** Throws a `SkerryError` when the source is wrong or unsupported. */
export function compile(source: Source, options: CompileOptions & { emit: "asm" }): CompileResult & { text: string };
export function compile(source: Source, options?: CompileOptions): CompileResult;
export function compile(source: Source, options: CompileOptions = {}): CompileResult {
  checkOptions(options);
  return compileModule(readForCompiling(source, options), options);
}

/** The module may have bodies that are still unread, unless the whole of it is to be shown or checked. */
export function readForCompiling(source: Source, options: CompileOptions): Module {
  return readSource(source, options, options.verify !== true && options.onDump === undefined);
}

export function readSource(source: Source, options: CompileOptions, deferKernels = false): Module {
  const { file = UNNAMED_SOURCE, legacyIr } = options;
  const [inputs, libraries] = [givenFiles(source, file), options.link?.map(givenFile)];
  const widePointers = widePointersFor(options);
  return runStep("read", options, () => linkModules(inputs, { libraries, widePointers, legacyIr, deferKernels }));
}

export function compileModule(module: Module, options: CompileOptions): CompileResult {
  const { emit = "obj", optLevel = 2, verify, onDump, onTime } = options;
  if (!EMIT_KINDS.includes(emit)) throw inputError(`emit must be one of ${EMIT_KINDS.join(", ")}, not '${emit}'`);
  if (![0, 1, 2, 3].includes(optLevel)) throw inputError(`optLevel must be 0, 1, 2 or 3, not '${optLevel}'`);
  const warnings: Diagnostic[] = [];
  const target = runStep("target", {}, () => chooseTarget(module, options, warnings));
  addDefaultAttributes(module, denormalAttributes(target.switches));
  const pipeline = { target, optimise: optLevel > 0, verify, onDump, onTime };
  const { program, reports } = runStep("gather", {}, () =>
    buildProgram(module, backEndFor(target), pipeline, emit === "asm"),
  );
  const report = {
    cpu: target.chip.name,
    triple: target.triple,
    waveSize: target.features.waveSize,
    functions: reports,
  };
  return runStep("emit", options, () => {
    if (emit !== "asm") return { bytes: encodeProgram(program, emit), report, warnings };
    const text = programToListing(program, options.showEncoding === true);
    return { bytes: encodeUtf8(text), text, report, warnings };
  });
}

function encodeProgram(program: Program, emit: Exclude<Emit, "asm">): Uint8Array {
  switch (emit) {
    case "obj":
      return writeElf(programToObject(program));
    case "hsaco":
      return linkSharedObject(programToObject(program));
    case "raw":
      return programToRaw(program);
    case "gallium":
      return programToGallium(program);
  }
}
