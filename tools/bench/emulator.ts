/**
 * The emulator's speed beside Oclgrind's, on one thread each, with our checks on. The results of both are checked.
 *
 * Our time is all of a call to `run` with the compiled object and the parsed launch file. Oclgrind's leaves out its compiling, reading and
 * printing: what it takes with `--quick`, which runs just two work-groups, is subtracted.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type ElementType, packElements } from "../../src/launch/elements.ts";
import { judge, judgeBuffer, readExpectations } from "../conformance/expect.ts";
import type { Toolchain } from "../corpus/build.ts";
import { cacheFolder } from "../corpus/debian.ts";
import { execute, isOnPath, UsageError } from "../support/command.ts";
import { geometricMean, printTable } from "./figures.ts";
import { exampleSource, prepare, type Settings, type Subject } from "./subjects.ts";
import { type Argument, describe, type Workload, WORKLOADS } from "./workloads.ts";

/** The examples that do much work for their data, each at a scale that takes Oclgrind some seconds. */
const SCALES: Readonly<Record<string, number>> = { fft: 32, matmul: 12, nbody: 24, sha256: 24, sort: 16 };

const OPENCL_TYPES: Partial<Record<ElementType, string>> = { i32: "int", u32: "uint", f32: "float" };

export async function compareEmulators(toolchain: Toolchain, settings: Settings): Promise<boolean> {
  if (!isOnPath("oclgrind-kernel"))
    throw new UsageError("Oclgrind is missing. Install it with: sudo apt-get install oclgrind");
  const cpu = toolchain.target.chip.name;
  const table = [[cpu, "instructions issued", "skerry ms", "Oclgrind ms", "times as fast"]];
  const ratios: number[] = [];
  for (const subject of await prepare(Object.keys(SCALES).map(exampleSource), toolchain, settings)) {
    const workload = WORKLOADS[subject.name](SCALES[subject.name]);
    const { instructions, milliseconds } = timeEmulator(subject, workload, cpu, settings);
    const theirs = await timeOclgrind(subject, workload);
    ratios.push(theirs / milliseconds);
    table.push([subject.name, ...[instructions, milliseconds, theirs, theirs / milliseconds].map((n) => n.toFixed(0))]);
  }
  if (ratios.length > 0) printTable([...table, ["geometric mean", "", "", "", geometricMean(ratios).toFixed(0)]]);
  return ratios.length > 0;
}

function timeEmulator(
  { name, irPath }: Subject,
  workload: Workload,
  cpu: string,
  { library, rounds }: Settings,
): { instructions: number; milliseconds: number } {
  const { launch, expect } = describe(name, workload);
  const { bytes } = library.compile(readFileSync(irPath), { cpu });
  const launchFile = JSON.parse(launch) as object;
  const least = { instructions: 0, milliseconds: Infinity };
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    const { launches } = library.run(bytes, launchFile, { cpu });
    least.milliseconds = Math.min(least.milliseconds, performance.now() - start);
    const faults = judge(launches, readExpectations(expect));
    if (!launches[0].ok || faults.length > 0) throw new UsageError(`the emulator fails on ${faults[0]}`);
    least.instructions = launches[0].stats.instructions;
  }
  return least;
}

async function timeOclgrind({ name, path }: Subject, { global, local, args }: Workload): Promise<number> {
  const file = join(cacheFolder(), "timed.sim");
  const sizes = [global, local].map((size) => [...size, 1, 1].slice(0, 3).join(" "));
  writeFileSync(file, [path, name, ...sizes, ...args.map(simulatorArgument), ""].join("\n"));
  const quick = await execute("oclgrind-kernel", ["--num-threads", "1", "--quick", file]);
  const whole = await execute("oclgrind-kernel", ["--num-threads", "1", file]);
  const fault = quick.failure ?? whole.failure ?? judgeDump(whole.output, args);
  if (fault !== null) throw new UsageError(`Oclgrind fails on ${name}: ${fault}`);
  return whole.milliseconds - quick.milliseconds;
}

/** An argument's lines in a simulation file. */
function simulatorArgument(argument: Argument): string {
  if ("local" in argument) return `<size=${argument.local}>`;
  if ("value" in argument) return `<size=4 ${OPENCL_TYPES[argument.value]}>\n${argument.data}`;
  const data = "data" in argument ? argument.data : new Array<number>(argument.length).fill(0);
  const dump = argument.expected === undefined ? "" : " dump";
  return `<size=${4 * data.length} ${OPENCL_TYPES[argument.buffer]}${dump}>\n${data.join(" ")}`;
}

/** Each of these examples has one result, which Oclgrind prints an element to a line. */
function judgeDump(output: string, args: readonly Argument[]): string | null {
  const elements = Array.from(output.matchAll(/\] = (\S+)/g), (match) => Number(match[1]));
  for (const argument of args) {
    if ("buffer" in argument && argument.expected !== undefined)
      return judgeBuffer(packElements(argument.buffer, elements), argument.expected, false);
  }
  return "there is no result to check";
}
