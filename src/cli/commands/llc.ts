/** `skerry llc`: the compiler behind llc's flags, defaults, standard streams and exit codes. */
import { moduleCpu } from "../../api/choose-target.ts";
import { compileModule, type CompileOptions, readForCompiling } from "../../api/compile.ts";
import { applyFloatOptions, type FloatOptions } from "../../api/float-options.ts";
import type { TargetOptions } from "../../api/options.ts";
import { Flag } from "../../ir/ops.ts";
import { Family, familyOf, findChip } from "../../target/chips.ts";
import { Abi, parseTriple } from "../../target/triple.ts";
import { oneOf, UsageError } from "../arguments.ts";
import { type Command, Exit, showDiagnostics } from "../command.ts";
import { dumpPass, PassTimes } from "../compile-options.ts";
import { displayName, readInput, STANDARD_STREAM, writeOutputs } from "../files.ts";
import { type LlcFlag, LlcFlags } from "../llc-flags.ts";

export const command: Command = {
  name: "llc",
  usageExit: Exit.BadInput,
  usage: {
    synopsis: "llc [flags] [IN]",
    summary:
      "Compiles LLVM IR as llc would be asked to. Flags take one dash or two, and @FILE stands for the words in FILE.\n" +
      "Flags that only tune llc's passes are accepted and ignored; other unknown ones are refused.",
    options: [
      { name: "-o", value: "OUT", help: "default: IN with the ending .s or .o, or standard output for standard input" },
      { name: "-filetype", value: "TYPE", help: "asm (default), obj or null" },
      { name: "-mtriple", value: "TRIPLE", help: "default: the IR's" },
      { name: "-march", value: "ARCH", help: "amdgcn or r600" },
      { name: "-mcpu", value: "CPU", help: "default: the IR's, or else the oldest chip for the triple" },
      { name: "-mattr", value: "+A,-B", help: "features to switch on or off; may be repeated" },
      { name: "-O0 ... -O3", help: "default -O2" },
      { name: "-amdhsa-code-object-version", value: "N", help: "4, 5 or 6" },
      { name: "-fp-contract", value: "MODE", help: "fast, on (default) or off" },
      { name: "-denormal-fp-math", value: "MODE", help: "ieee, preserve-sign, positive-zero or dynamic; also -f32" },
      { name: "-enable-unsafe-fp-math", help: "also -enable-no-nans-, -no-infs-, -no-signed-zeros-, -approx-func-" },
      { name: "-legacy-ir", value: "on|off", help: "whether the text is in the syntax of 2013 to 2015" },
      { name: "-show-mc-encoding", help: "follow each instruction with its bytes" },
      { name: "-verify-machineinstrs", help: "check the compiler's own work after each pass" },
      { name: "-print-after-all", help: "print the code after each pass" },
      { name: "-time-passes", help: "print what each pass cost" },
    ],
    example: "skerry llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj kernel.ll",
  },
  run(words: readonly string[]): Exit {
    const flags = new LlcFlags(words);
    if (flags.inputs.length > 1) throw new UsageError(`one input file is expected, not ${flags.inputs.length}`);
    if (flags.get("mcpu") === "help" || flags.get("mattr") === ",help")
      throw new UsageError("'skerry cpus' lists the chips");
    const input = flags.inputs.at(0) ?? STANDARD_STREAM;
    const filetype = choice(flags, "filetype", ["asm", "obj", "null"]) ?? "asm";
    const version = choice(flags, "amdhsa-code-object-version", ["4", "5", "6"]);
    const legacy = choice(flags, "legacy-ir", ["on", "off"]);
    if ((flags.get("x") ?? "ir") !== "ir") throw new UsageError(`-x ${flags.get("x")} is not supported`);
    const floats = floatOptions(flags);
    const times = new PassTimes();
    const options: CompileOptions = {
      file: displayName(input),
      features: flags.get("mattr"),
      codeObjectVersion: version === undefined ? undefined : Number(version),
      optLevel: Number(choice(flags, "O", ["0", "1", "2", "3"]) ?? 2) as CompileOptions["optLevel"],
      emit: filetype === "asm" ? "asm" : "obj",
      showEncoding: flags.isOn("show-mc-encoding"),
      legacyIr: legacy === undefined ? undefined : legacy === "on",
      verify: flags.isOn("verify-machineinstrs"),
      onDump: flags.isOn("print-after-all") ? dumpPass : undefined,
      onTime: flags.isOn("time-passes") ? times.add : undefined,
    };

    const module = readForCompiling(readInput(input), { ...options, ...targetOf(flags, "", undefined) });
    applyFloatOptions(module, floats);
    const { cpu, triple } = targetOf(flags, module.triple, moduleCpu(module));
    const { bytes, text, warnings } = compileModule(module, { ...options, cpu: cpu ?? oldestChip(triple), triple });
    showDiagnostics(warnings);
    const beside =
      input === STANDARD_STREAM ? input : `${input.replace(/\.(ll|bc)$/, "")}.${filetype === "asm" ? "s" : "o"}`;
    if (filetype !== "null") writeOutputs([{ path: flags.get("o") ?? beside, contents: text ?? bytes }]);
    times.show();
    return Exit.Done;
  },
};

function choice<Choice extends string>(flags: LlcFlags, name: LlcFlag, choices: readonly Choice[]): Choice | undefined {
  const value = flags.get(name);
  return value === undefined ? undefined : oneOf(`-${name}`, value, choices);
}

/** `-march` replaces the first part of the triple, whether that is `-mtriple`'s or the module's. */
function targetOf(flags: LlcFlags, moduleTriple: string, statedCpu: string | undefined): TargetOptions {
  const asked = flags.get("mcpu");
  const cpu = asked?.toUpperCase() === "SI" ? "tahiti" : asked?.startsWith("generic") === false ? asked : statedCpu;
  const base = flags.get("mtriple") ?? moduleTriple;
  const architecture = choice(flags, "march", ["amdgcn", "r600"]);
  const triple = architecture === undefined ? base : base.replace(/^[^-]*/, architecture);
  // Until 2015, r600 was the name of the architecture for GCN too.
  const chip = findChip(cpu?.split(":")[0] ?? "");
  const isGcn = chip !== undefined && familyOf(chip.generation) === Family.Gcn;
  return { cpu, triple: (isGcn ? triple.replace(/^r600/i, "amdgcn") : triple) || undefined };
}

function oldestChip(triple: string | undefined): string {
  if (triple === undefined) throw new UsageError("the IR names no target; give -mtriple, -march or -mcpu");
  const { family, abi } = parseTriple(triple);
  return family === Family.TeraScale ? "r600" : abi === Abi.Hsa ? "gfx700" : "gfx600";
}

function floatOptions(flags: LlcFlags): FloatOptions {
  const attributes = new Map<string, string>();
  for (const name of ["denormal-fp-math", "denormal-fp-math-f32"] as const) {
    const mode = choice(flags, name, ["ieee", "preserve-sign", "positive-zero", "dynamic"]);
    if (mode !== undefined) attributes.set(name, `${mode},${mode}`);
  }
  const contraction = choice(flags, "fp-contract", ["fast", "on", "off"]);
  const unsafe = Flag.FastMath & ~(Flag.NoNaNs | Flag.NoInfinities);
  const permissions =
    (contraction === "fast" ? Flag.Contract : 0) |
    (flags.isOn("enable-unsafe-fp-math") ? unsafe : 0) |
    (flags.isOn("enable-no-nans-fp-math") ? Flag.NoNaNs : 0) |
    (flags.isOn("enable-no-infs-fp-math") ? Flag.NoInfinities : 0) |
    (flags.isOn("enable-no-signed-zeros-fp-math") ? Flag.NoSignedZeros : 0) |
    (flags.isOn("enable-approx-func-fp-math") ? Flag.Approximate : 0);
  return { attributes, permissions, forbidFusion: contraction === "off" };
}
