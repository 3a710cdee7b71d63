/** Runs a launch file on the emulator, and makes tables and pictures of the results. */
import { assemble } from "../../src/api/assemble.ts";
import { runLaunchList } from "../../src/api/run.ts";
import { pictureOf } from "../../src/launch/picture.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { costText, resultRows } from "../../src/launch/result-table.ts";
import { diagnosticsOf } from "./failure.ts";
import { type Input, LAUNCH_FILE, type LaunchOutcome, type RunOutcome, SOURCE_FILE } from "./messages.ts";

const SHOWN_ELEMENTS = 64;

export function runInput({ source, language, cpu, optimise, launch }: Input & { readonly launch: string }): RunOutcome {
  try {
    const list = readLaunches(launch, { file: LAUNCH_FILE });
    const options = { cpu, file: SOURCE_FILE, optLevel: optimise ? 2 : 0 } as const;
    const { launches, warnings } = runLaunchList(
      language === "ir" ? source : assemble(source, options).bytes,
      list,
      options,
    );
    const outcomes = launches.map((result, index): LaunchOutcome => {
      const { name, ok } = result;
      if (!result.ok) return { name, ok, summary: result.error, rows: [], picture: null };
      const size = list[index].shader?.pixels;
      const picture = size && result.shader?.exports.has("color0") === true ? pictureOf(size, result.shader) : null;
      const rows = resultRows(list[index], result, SHOWN_ELEMENTS).filter(
        ([target]) => picture === null || target !== "color0",
      );
      return { name, ok, summary: costText(result.stats), rows, picture };
    });
    return { diagnostics: warnings, launches: outcomes };
  } catch (error) {
    return { diagnostics: diagnosticsOf(error), launches: [] };
  }
}
