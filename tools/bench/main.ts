/**
 * `npm run bench`: compile time and code quality beside `llc -O2`. It measures the built package, one process at a
 * time. A time is the least of several rounds.
 */
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import type * as Library from "../../src/api/index.ts";
import { readModule } from "../../src/llvm/read.ts";
import { resolveTarget } from "../../src/target/target.ts";
import { kernelNames, type Source, Toolchain } from "../corpus/build.ts";
import { cacheFolder, requireToolchain } from "../corpus/debian.ts";
import { execute, firstLine, mapInParallel, numberFlag, runCommand, select, UsageError } from "../support/command.ts";
import { listApplications } from "./applications.ts";
import { readCosts } from "./cost.ts";
import { report, type Row } from "./report.ts";

const USAGE = `usage: npm run bench -- [flags]
  --cpu A,B      the chips (gfx900)
  --filter TEXT  only files whose names contain this; may be repeated
  --sample N     only N files, evenly spread
  --rounds N     how often each is timed (3)
  --jobs N       how many clangs run at once, before the timing starts`;

const COMMAND = fileURLToPath(new URL("../../bin/skerry.js", import.meta.url));
const BUILT_LIBRARY = new URL("../../dist/index.js", import.meta.url).href;

interface Subject {
  readonly name: string;
  readonly irPath: string;
  readonly llcObjectPath: string;
}

async function main(): Promise<boolean> {
  const { values } = parseArgs({
    options: {
      cpu: { type: "string", default: "gfx900" },
      filter: { type: "string", multiple: true, default: [] },
      sample: { type: "string", default: "Infinity" },
      rounds: { type: "string", default: "3" },
      jobs: { type: "string", default: String(availableParallelism()) },
      help: { type: "boolean" },
    },
  });
  if (values.help === true) {
    console.log(USAGE);
    return true;
  }
  const rounds = numberFlag("rounds", values.rounds, 1, 1000);
  const jobs = numberFlag("jobs", values.jobs, 1, 1024);
  const sample = numberFlag("sample", values.sample, 1);
  const targets = values.cpu.split(",").map((cpu) => resolveTarget({ cpu }));
  requireToolchain();
  const sources = select(await listApplications(), values.filter, sample);
  if (sources.length === 0) throw new UsageError("no file matches --filter");
  const library = (await import(BUILT_LIBRARY)) as typeof Library;

  let holds = true;
  for (const target of targets) {
    const toolchain = await Toolchain.create(target);
    const built = await mapInParallel(sources, jobs, (source) => prepare(source, toolchain));
    const subjects = built.filter((subject) => subject !== null);
    const rows: Row[] = [];
    for (const subject of subjects.filter((each) => warmUp(each, toolchain, library))) {
      rows.push(await measure(subject, toolchain, library, rounds));
    }
    const llcStartUp = await timeCommand("llc-22", [...toolchain.llcFlags, "/dev/null"], 5);
    if (rows.length > 0) console.log(report(target.chip.name, rows, llcStartUp));
    holds &&= rows.length > 0 && rows.length === subjects.length;
  }
  return holds;
}

/** Null when clang or llc cannot compile it. */
async function prepare(source: Source, toolchain: Toolchain): Promise<Subject | null> {
  const skip = (reason: string): null => {
    console.log(`skip ${source.name}: ${reason}`);
    return null;
  };
  const ir = await toolchain.buildIr(source);
  if (ir.refusal !== undefined) return skip(ir.refusal);
  const peer = await toolchain.buildWithLlc(ir.path);
  if (peer.refusal !== undefined) return skip(peer.refusal);
  return { name: source.name, irPath: ir.path, llcObjectPath: peer.path };
}

/** False when skerry cannot compile it. */
function warmUp({ name, irPath }: Subject, { target }: Toolchain, library: typeof Library): boolean {
  try {
    library.compile(readFileSync(irPath, "utf8"), { cpu: target.chip.name, file: irPath });
    return true;
  } catch (error) {
    console.log(`fail ${name}: ${firstLine(error)}`);
    return false;
  }
}

async function measure(subject: Subject, toolchain: Toolchain, library: typeof Library, rounds: number): Promise<Row> {
  const { target, llcFlags } = toolchain;
  const { name, irPath } = subject;
  const text = readFileSync(irPath, "utf8");
  const kernels = kernelNames(text);
  const runs = Array.from({ length: rounds }, () => {
    const start = performance.now();
    const { bytes } = library.compile(text, { cpu: target.chip.name });
    return { bytes, milliseconds: performance.now() - start };
  });
  const blocks = readModule(text, { file: irPath }).functions.flatMap((fn) => fn.blocks);
  return {
    name,
    instructions: blocks.reduce((sum, block) => sum + block.phis.length + block.body.length, 0),
    llc: await timeCommand("llc-22", [...llcFlags, irPath], rounds),
    cold: await timeCommand(process.execPath, [COMMAND, "llc", ...llcFlags, irPath], rounds),
    warm: Math.min(...runs.map(({ milliseconds }) => milliseconds)),
    ours: readCosts(runs[0].bytes, kernels, target),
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

await runCommand("bench", main);
