/** The instructions that our code and llc's issue on the examples' own launches, and their estimated cycles. */
import { readFileSync } from "node:fs";
import type { LaunchStats } from "../../src/launch/launch.ts";
import { judge, readExpectations } from "../conformance/expect.ts";
import type { Toolchain } from "../corpus/build.ts";
import { geometricMean, printTable } from "./figures.ts";
import { exampleSource, prepare, type Settings } from "./subjects.ts";
import { describe, WORKLOADS } from "./workloads.ts";

const FIGURES = ["instructions", "cycles"] as const;

export async function compareCode(toolchain: Toolchain, settings: Settings): Promise<boolean> {
  const cpu = toolchain.target.chip.name;
  const rows: { name: string; ours: LaunchStats; theirs: LaunchStats }[] = [];
  let holds = true;
  for (const subject of await prepare(Object.keys(WORKLOADS).map(exampleSource), toolchain, settings)) {
    const { launch, expect } = describe(subject.name, WORKLOADS[subject.name](1));
    const measure = (path: string, whenWrong: string): LaunchStats | null => {
      const { launches } = settings.library.run(readFileSync(path), launch, { cpu });
      const faults = judge(launches, readExpectations(expect));
      if (launches[0].ok && faults.length === 0) return launches[0].stats;
      console.log(`${whenWrong} ${faults[0]}`);
      return null;
    };
    const ours = measure(subject.irPath, "fail");
    const theirs = measure(subject.llcObjectPath, "skip, as llc's code fails:");
    if (ours !== null && theirs !== null) rows.push({ name: subject.name, ours, theirs });
    holds &&= ours !== null;
  }
  if (rows.length === 0) return false;

  const ratio = (some: typeof rows, key: keyof LaunchStats): string =>
    geometricMean(some.map(({ ours, theirs }) => (ours[key] ?? NaN) / (theirs[key] ?? NaN))).toFixed(3);
  printTable([
    [cpu, ...FIGURES.flatMap((key) => [key, "llc's", "ratio"])],
    ...rows.map((row) => [
      row.name,
      ...FIGURES.flatMap((key) => [`${row.ours[key]}`, `${row.theirs[key]}`, ratio([row], key)]),
    ]),
    ["geometric mean", ...FIGURES.flatMap((key) => ["", "", ratio(rows, key)])],
  ]);
  return holds;
}
