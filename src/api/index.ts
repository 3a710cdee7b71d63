/** The library: all that the package exports. */
export { type Diagnostic, type Location as SourceLocation, SkerryError } from "../support/diagnostics.ts";
export { type Cpu, cpus } from "./cpus.ts";
export type { Source, SourceFile } from "./options.ts";
export { compile, type CompileOptions, type CompileResult, type Emit, type Report } from "./compile.ts";
export type { FunctionReport } from "../object/program/report.ts";
export { run, type RunOptions, type RunResult } from "./run.ts";
export type {
  LaunchFailure,
  LaunchResult,
  LaunchStats,
  LaunchSuccess,
  SavedFile,
  ShaderExport,
  ShaderOutputs,
} from "../launch/launch.ts";
export { assemble, type AssembleOptions, type AssembleResult } from "./assemble.ts";
export { disassemble, type DisassembleOptions, type DisassembleResult } from "./disassemble.ts";
