/** Compile time, code size and registers beside `llc -O2`, on real applications. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readModule } from "../../src/llvm/read.ts";
import { kernelNames, type Toolchain } from "../corpus/build.ts";
import { cacheFolder } from "../corpus/debian.ts";
import { execute, firstLine, UsageError } from "../support/command.ts";
import { listApplications } from "./applications.ts";
import { type Cost, readCosts } from "./cost.ts";
import { geometricMean, printTable, sum } from "./figures.ts";
import { type Library, prepare, type Settings, type Subject } from "./subjects.ts";

const COMMAND = fileURLToPath(new URL("../../bin/skerry.js", import.meta.url));

interface Row {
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

export async function compareCompilers(toolchain: Toolchain, settings: Settings): Promise<boolean> {
  const { library, rounds } = settings;
  const subjects = await prepare(await listApplications(), toolchain, settings);
  const compilable = subjects.filter((each) => warmUp(each, toolchain, library));
  const warm = timeLibrary(compilable, toolchain, library, rounds);
  const rows: Row[] = [];
  for (const subject of compilable) rows.push(await measure(subject, toolchain, library, rounds, warm[rows.length]));
  if (rows.length === 0) return false;
  report(toolchain.target.chip.name, rows, await timeCommand("llc-22", [...toolchain.llcFlags, "/dev/null"], 5));
  return rows.length === subjects.length;
}

/** False when skerry cannot compile it. */
function warmUp({ name, irPath }: Subject, { target }: Toolchain, library: Library): boolean {
  try {
    library.compile(readFileSync(irPath, "utf8"), { cpu: target.chip.name, file: irPath });
    return true;
  } catch (error) {
    console.log(`fail ${name}: ${firstLine(error)}`);
    return false;
  }
}

/** Each round goes through all the files, so that none is timed on the heels of itself. */
function timeLibrary(subjects: readonly Subject[], { target }: Toolchain, library: Library, rounds: number): number[] {
  const least = subjects.map(() => Infinity);
  for (let round = 0; round < rounds; round++) {
    subjects.forEach(({ irPath }, i) => {
      const text = readFileSync(irPath, "utf8");
      const start = performance.now();
      library.compile(text, { cpu: target.chip.name });
      least[i] = Math.min(least[i], performance.now() - start);
    });
  }
  return least;
}

async function measure(
  subject: Subject,
  toolchain: Toolchain,
  library: Library,
  rounds: number,
  warm: number,
): Promise<Row> {
  const { target, llcFlags } = toolchain;
  const { name, irPath } = subject;
  const text = readFileSync(irPath, "utf8");
  const kernels = kernelNames(text);
  const { bytes } = library.compile(text, { cpu: target.chip.name });
  const blocks = readModule(text, { file: irPath }).functions.flatMap((fn) => fn.blocks);
  return {
    name,
    instructions: blocks.reduce((sum, block) => sum + block.phis.length + block.body.length, 0),
    llc: await timeCommand("llc-22", [...llcFlags, irPath], rounds),
    cold: await timeCommand(process.execPath, [COMMAND, "llc", ...llcFlags, irPath], rounds),
    warm,
    ours: readCosts(bytes, kernels, target),
    theirs: readCosts(readFileSync(subject.llcObjectPath), kernels, target),
  };
}

async function timeCommand(program: string, args: readonly string[], rounds: number): Promise<number> {
  // Node loads these certificates as it starts, which can take longer than the compiling.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  let least = Infinity;
  for (let round = 0; round < rounds; round++) {
    const { failure, milliseconds } = await execute(program, [...args, "-o", join(cacheFolder(), "timed.o")], { env });
    if (failure !== null) throw new UsageError(`${program} ${args.join(" ")} fails: ${failure}`);
    least = Math.min(least, milliseconds);
  }
  return least;
}

function report(cpu: string, rows: readonly Row[], llcStartUp: number): void {
  printTable([
    [cpu, "IR instructions", "llc ms", "cold ms", "warm ms", "size / llc", "registers / llc", "scratch / llc"],
    ...rows.map((row) => cells(row.name, [row])),
    cells("all", rows),
  ]);
  const [instructions, llc, cold, warm] = SUMMED.map((key) => sum(rows.map((row) => row[key])));
  const both = (bySum: number, ofRow: (row: Row) => number): string =>
    `${bySum.toFixed(2)}x llc's speed in all, and ${geometricMean(rows.map(ofRow)).toFixed(2)}x by geometric mean`;
  console.log(`cold: ${both(llc / cold, (row) => row.llc / row.cold)}`);
  console.log(
    `warm: ${both((llc - rows.length * llcStartUp) / warm, (row) => Math.max(row.llc - llcStartUp, 1) / row.warm)}, ` +
      `leaving out llc's ${llcStartUp.toFixed(0)} ms of start-up; ${((1000 * warm) / instructions).toFixed(1)} µs for each IR instruction`,
  );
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
  const ratios = rows.flatMap(({ ours, theirs }) => ours.map((cost, i) => (cost[key] || 1) / (theirs[i][key] || 1)));
  return geometricMean(ratios).toFixed(2);
}
