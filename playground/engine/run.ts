/** Runs a launch file on the emulator, and makes tables and pictures of the results. */
import { assemble } from "../../src/api/assemble.ts";
import { runLaunchList } from "../../src/api/run.ts";
import { unpackElements } from "../../src/launch/elements.ts";
import type { Launch, LaunchSuccess } from "../../src/launch/launch.ts";
import { readLaunches } from "../../src/launch/read.ts";
import { costText, resultRows } from "../../src/launch/result-table.ts";
import { diagnosticsOf } from "./failure.ts";
import { type Input, LAUNCH_FILE, type LaunchOutcome, type Picture, type RunOutcome, SOURCE_FILE } from "./messages.ts";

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
      const picture = pictureOf(list[index], result);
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

/** A pixel whose alpha is not written is opaque, and one with nothing written is clear. */
function pictureOf(launch: Launch, result: LaunchSuccess): Picture | null {
  const size = launch.shader?.pixels;
  const colour = result.shader?.exports.get("color0");
  if (size === undefined || size === null || colour === undefined) return null;
  const channels = unpackElements(colour.bits === 16 ? "f16" : "f32", colour.bytes);
  const rgba = Uint8ClampedArray.from(channels, (value) => 255 * Number(value));
  colour.channels.forEach((written, pixel) => {
    if (written !== 0 && (written & 8) === 0) rgba[4 * pixel + 3] = 255;
  });
  return { width: size[0], height: size[1], rgba };
}
