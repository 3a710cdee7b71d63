/** Reads the inputs and the libraries that a command names. OpenCL source goes through clang on the way. */
import type { CompileOptions } from "../api/compile.ts";
import type { SourceFile } from "../api/options.ts";
import { resolveTarget } from "../target/target.ts";
import { type Arguments, type Option, UsageError } from "./arguments.ts";
import { displayName, readInput, STANDARD_STREAM } from "./files.ts";
import { compileOpencl } from "./opencl.ts";

export const SOURCE_OPTIONS: readonly Option[] = [
  { name: "--link", value: "LIB", help: "take what is used from this library of IR; may be repeated" },
  { name: "-D", value: "NAME[=VALUE]", help: "for OpenCL source: define a macro" },
  { name: "-I", value: "FOLDER", help: "look here for included files" },
  { name: "--clang-flag", value: "FLAG", help: "for OpenCL source: pass this to clang; may be repeated" },
];

export function requireInputs(args: Arguments, otherFiles: readonly string[] = []): void {
  if (args.inputs.length === 0) throw new UsageError("no input file; '-' stands for standard input");
  const files = [...args.inputs, ...args.all("--link"), ...otherFiles];
  if (files.filter((path) => path === STANDARD_STREAM).length > 1) {
    throw new UsageError("standard input cannot give more than one file");
  }
}

function readFile(path: string): SourceFile {
  return { file: displayName(path), content: readInput(path) };
}

export function readLibraries(args: Arguments): SourceFile[] {
  return args.all("--link").map(readFile);
}

function isOpencl(path: string): boolean {
  return /\.cl$/i.test(path);
}

export function requireChipForOpencl(args: Arguments, { cpu }: CompileOptions): void {
  if (cpu === undefined && args.inputs.some(isOpencl))
    throw new UsageError("OpenCL source names no chip; give one with --cpu");
}

export function readSources(args: Arguments, options: CompileOptions): SourceFile[] {
  return args.inputs.map((path) => readSource(path, args, options, args.inputs.length === 1));
}

/** `alone` says that no other input is linked with it. */
export function readSource(path: string, args: Arguments, options: CompileOptions, alone: boolean): SourceFile {
  // OpenCL source is read too, so that a missing file gets the same message as any other.
  const source = readFile(path);
  if (!isOpencl(path)) return source;
  requireChipForOpencl(args, options);
  const { cpu, triple, features, codeObjectVersion, optLevel = 2 } = options;
  const target = resolveTarget({ cpu: cpu!, triple, features, codeObjectVersion });
  const joined = ["-D", "-I"].flatMap((name) => args.all(name).map((value) => name + value));
  const clangFlags = [...joined, ...args.all("--clang-flag")];
  return { file: path, content: compileOpencl(path, { target, optLevel, alone, clangFlags }) };
}
