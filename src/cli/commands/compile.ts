/** `skerry compile`. */
import { compile, type Emit, EMIT_KINDS } from "../../api/compile.ts";
import { Arguments, UsageError } from "../arguments.ts";
import { type Command, Exit, showDiagnostics } from "../command.ts";
import { compileMany } from "../compile-many.ts";
import { COMPILE_OPTIONS, compileOptions, PassTimes } from "../compile-options.ts";
import { STANDARD_STREAM, writeOutputs } from "../files.ts";
import { isAssembly, TARGET_OPTIONS } from "../shared-options.ts";
import { readSources, requireInputs } from "../sources.ts";

export const command: Command = {
  name: "compile",
  usage: {
    synopsis: "compile IN... [options]",
    summary:
      "Compiles LLVM IR, as text or bitcode, or OpenCL source (.cl). IN is a file, or '-' for standard input;\n" +
      "several make one module, unless there is an --out-dir. The chip and the triple default to the IR's.",
    options: [
      { name: "-o", value: "OUT", help: "where the output goes (default: standard output)" },
      {
        name: "--out-dir",
        value: "FOLDER",
        help: "compile each input by itself, into this folder (as obj by default)",
      },
      { name: "-j", value: "N", help: "with --out-dir: the threads (default: as many as the work can keep busy)" },
      {
        name: "--emit",
        value: "FORM",
        help: `${EMIT_KINDS.join(", ")} (default: by OUT's ending, or asm without one)`,
      },
      { name: "--report", value: "FILE", help: "write each function's size, registers and occupancy as JSON" },
      { name: "--show-encoding", help: "follow each instruction of a listing with its bytes" },
      ...TARGET_OPTIONS,
      ...COMPILE_OPTIONS,
    ],
    example: "skerry compile kernel.ll --cpu gfx900 -o kernel.hsaco",
  },
  run(words: readonly string[]): Exit | Promise<Exit> {
    const args = new Arguments(words, command.usage.options);
    requireInputs(args);
    const output = args.get("-o") ?? STANDARD_STREAM;
    const emit = args.choice("--emit", EMIT_KINDS) ?? (args.has("--out-dir") ? "obj" : emitFor(output));
    const times = new PassTimes();
    const options = { ...compileOptions(args, times), emit, showEncoding: args.has("--show-encoding") };
    if (args.has("--out-dir")) return compileMany(args, options).finally(() => times.show());
    if (args.has("-j")) throw new UsageError("-j goes only with --out-dir");
    const { bytes, text, report, warnings } = compile(readSources(args, options), options);
    showDiagnostics(warnings);
    const reports = args.all("--report").map((path) => ({ path, contents: `${JSON.stringify(report, null, 2)}\n` }));
    writeOutputs([{ path: output, contents: text ?? bytes }, ...reports]);
    times.show();
    return Exit.Done;
  },
};

function emitFor(path: string): Emit {
  if (path === STANDARD_STREAM || isAssembly(path)) return "asm";
  if (/\.(hsaco|co|so)$/i.test(path)) return "hsaco";
  return /\.(raw|bin)$/i.test(path) ? "raw" : "obj";
}
