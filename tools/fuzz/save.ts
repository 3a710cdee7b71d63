/** Saves a failing program, with the launch file that shows it. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchFileOf } from "./launch.ts";
import { sourceOf, type Trial } from "./plan.ts";
import type { Program } from "./program.ts";

/** Gives the path of the IR. */
export function save(program: Program, trial: Trial, heading: string, folder: string): string {
  const stem = join(folder, `${trial.target.chip.name}-${program.seed}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${stem}.ll`, `; ${heading}\n${sourceOf(program, trial)}`);
  writeFileSync(`${stem}.launch.json`, launchFileOf(program));
  return `${stem}.ll`;
}
