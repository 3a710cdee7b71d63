/** The benchmark's table. */
import { cpus } from "node:os";
import type { Cost } from "./cost.ts";

export interface Row {
  readonly name: string;
  readonly instructions: number;
  /** In milliseconds: the two commands, and the library in a process that has compiled before. */
  readonly llc: number;
  readonly cold: number;
  readonly warm: number;
  /** For each kernel. */
  readonly ours: readonly Cost[];
  readonly theirs: readonly Cost[];
}

const SUMMED = ["instructions", "llc", "cold", "warm"] as const;

export function report(cpu: string, rows: readonly Row[], llcStartUp: number): string {
  const table = [
    [cpu, "IR instructions", "llc ms", "cold ms", "warm ms", "size / llc", "registers / llc", "scratch / llc"],
    ...rows.map((row) => cells(row.name, [row])),
    cells("all", rows),
  ];
  const widths = table[0].map((_, column) => Math.max(...table.map((line) => line[column].length)));
  const pad = (cell: string, column: number): string => cell[column === 0 ? "padEnd" : "padStart"](widths[column]);
  const [instructions, llc, cold, warm] = SUMMED.map((key) => sum(rows.map((row) => row[key])));
  return [
    ...table.map((line) => line.map(pad).join("  ")),
    `cold: ${(llc / cold).toFixed(1)}x llc's speed`,
    `warm: ${((llc - rows.length * llcStartUp) / warm).toFixed(1)}x, leaving out llc's ${llcStartUp.toFixed(0)} ms of start-up; ` +
      `${((1000 * warm) / instructions).toFixed(1)} µs for each IR instruction`,
    `Node ${process.versions.node} on ${cpus()[0]?.model ?? "an unknown CPU"}`,
  ].join("\n");
}

function cells(name: string, rows: readonly Row[]): string[] {
  const scratch = (side: "ours" | "theirs"): number =>
    sum(rows.flatMap((row) => row[side].map((cost) => cost.scratchBytes)));
  return [
    name,
    ...SUMMED.map((key) => sum(rows.map((row) => row[key])).toFixed(0)),
    costRatio(rows, "codeBytes"),
    costRatio(rows, "registers"),
    `${scratch("ours")} / ${scratch("theirs")}`,
  ];
}

/** The geometric mean, over kernels, of skerry's cost as a multiple of llc's. */
function costRatio(rows: readonly Row[], key: keyof Cost): string {
  const logs = rows.flatMap(({ ours, theirs }) =>
    ours.map((cost, i) => Math.log((cost[key] || 1) / (theirs[i][key] || 1))),
  );
  return Math.exp(sum(logs) / logs.length).toFixed(2);
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
