/** `skerry run`. */
import { dirname, resolve } from "node:path";
import type { RunOptions } from "../../api/run.ts";
import type { Launch, LaunchResult, LaunchSuccess } from "../../launch/launch.ts";
import { resultsToJson } from "../../launch/result-json.ts";
import { costText, resultRows } from "../../launch/result-table.ts";
import { SkerryError } from "../../support/diagnostics.ts";
import { Arguments, formatColumns } from "../arguments.ts";
import { type Command, Exit, showDiagnostics } from "../command.ts";
import { COMPILE_OPTIONS, PassTimes } from "../compile-options.ts";
import { print, Stream, writeOutputs } from "../files.ts";
import { readLaunchFile, readProgram, RUN_OPTIONS, runOptions, runWatched } from "../running.ts";
import { TARGET_OPTIONS } from "../shared-options.ts";
import { requireInputs } from "../sources.ts";
import { paintFor, Style } from "../terminal.ts";

const SHOWN_ELEMENTS = 16;

export const command: Command = {
  name: "run",
  usage: {
    synopsis: "run IN... --launch FILE [options]",
    summary:
      "Runs kernels and shaders on the emulator. IN is an object or a code object from any compiler,\n" +
      "assembly (.s), or what 'compile' takes.",
    options: [
      { name: "--launch", value: "FILE", help: "the kernels, their grids and their arguments, as JSON" },
      { name: "--trace", help: "follow one wavefront of each launch, with its register changes, on standard error" },
      { name: "--trace-wave", value: "N", help: "trace this one, counted from 0 in the order of starting" },
      { name: "--json", help: "print every buffer's final bytes as JSON" },
      {
        name: "--elements",
        value: "N",
        help: `how many of each buffer's elements to show (default ${SHOWN_ELEMENTS})`,
      },
      ...RUN_OPTIONS,
      ...TARGET_OPTIONS,
      ...COMPILE_OPTIONS,
    ],
    example: "skerry run examples/saxpy.ll --launch examples/saxpy.launch.json",
  },
  run(words: readonly string[]): Exit {
    const args = new Arguments(words, command.usage.options);
    const launchFile = args.required("--launch");
    requireInputs(args, [launchFile]);
    const elements = args.count("--elements") ?? SHOWN_ELEMENTS;
    const times = new PassTimes();
    const beside = (path: string): string => resolve(dirname(launchFile), path);
    let launches: Launch[] = [];
    let results: readonly LaunchResult[];
    try {
      const options = { ...runOptions(args, times), ...traceOptions(args) };
      launches = readLaunchFile(launchFile);
      results = runWatched(readProgram(args, options), () => launches, options);
    } catch (error) {
      if (error instanceof SkerryError && args.has("--json")) {
        printJson(launches.map(({ name }) => ({ name, ok: false, error: error.diagnostics[0].message })));
      }
      throw error;
    }

    if (args.has("--json")) printJson(results);
    results.forEach((result, index) => {
      if (!result.ok) showDiagnostics([{ severity: "error", message: `${result.name}: ${result.error}` }]);
      else if (!args.has("--json")) print(Stream.Output, formatResult(launches[index], result, elements));
    });
    const files = results.flatMap((result) => (result.ok ? result.files : []));
    writeOutputs(files.map(({ path, bytes }) => ({ path: beside(path), contents: bytes })));
    times.show();
    return results.every((result) => result.ok) ? Exit.Done : Exit.BadInput;
  },
};

function traceOptions(args: Arguments): RunOptions {
  if (!args.has("--trace") && !args.has("--trace-wave")) return {};
  return { onTrace: (line) => print(Stream.Error, `${line}\n`), traceWave: args.count("--trace-wave") };
}

function formatResult(launch: Launch, result: LaunchSuccess, elements: number): string {
  const paint = paintFor(Stream.Output);
  const rows = resultRows(launch, result, elements).map(([name, type, values]) => [
    name,
    paint(Style.Faint, type),
    values,
  ]);
  return `${paint(Style.Strong, `${result.name}:`)} ${costText(result.stats)}\n${formatColumns(rows, "  ")}`;
}

function printJson(results: readonly LaunchResult[]): void {
  print(Stream.Output, `${JSON.stringify(resultsToJson(results))}\n`);
}
