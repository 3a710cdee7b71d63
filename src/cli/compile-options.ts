/** The options of the subcommands that compile, and the reports on passes that they ask for. */
import type { CompileOptions } from "../api/compile.ts";
import { type Arguments, formatColumns, type Option } from "./arguments.ts";
import { print, Stream } from "./files.ts";
import { targetOptions } from "./shared-options.ts";
import { readLibraries, SOURCE_OPTIONS } from "./sources.ts";

export const COMPILE_OPTIONS: readonly Option[] = [
  ...SOURCE_OPTIONS,
  { name: "-O", value: "LEVEL", help: "-O0 leaves out the optional passes; -O1 to -O3 run them (default -O2)" },
  { name: "--legacy-ir", value: "on|off", help: "whether the text is in the syntax of 2013 to 2015 (default: guess)" },
  { name: "--verify", help: "check the compiler's own work after each pass" },
  { name: "--dump-passes", help: "print the code after each pass on standard error" },
  { name: "--time-passes", help: "print what each pass cost on standard error" },
];

export function compileOptions(args: Arguments, times: PassTimes): CompileOptions {
  const legacy = args.choice("--legacy-ir", ["on", "off"]);
  return {
    ...targetOptions(args),
    link: readLibraries(args),
    optLevel: Number(args.choice("-O", ["0", "1", "2", "3"]) ?? 2) as CompileOptions["optLevel"],
    legacyIr: legacy === undefined ? undefined : legacy === "on",
    verify: args.has("--verify"),
    onDump: args.has("--dump-passes") ? dumpPass : undefined,
    onTime: args.has("--time-passes") ? times.add : undefined,
  };
}

export function dumpPass(pass: string, text: string): void {
  print(Stream.Error, `; *** after ${pass} ***\n${text.trimEnd()}\n\n`);
}

export class PassTimes {
  private readonly totals = new Map<string, number>();

  readonly add = (pass: string, milliseconds: number): void => {
    this.totals.set(pass, (this.totals.get(pass) ?? 0) + milliseconds);
  };

  /** In the order in which the passes first ran. Shows nothing when none was timed. */
  show(): void {
    if (this.totals.size === 0) return;
    const total = [...this.totals.values()].reduce((sum, each) => sum + each);
    const row = ([pass, time]: readonly [string, number]): string[] => [
      pass,
      `${time.toFixed(2).padStart(9)} ms`,
      `${((100 * time) / total).toFixed(1).padStart(5)}%`,
    ];
    print(Stream.Error, formatColumns([...this.totals, ["total", total] as const].map(row)));
  }
}
