/** `npm run bench`: measures the built package beside llc and Oclgrind, one process at a time. */
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { resolveTarget } from "../../src/target/target.ts";
import { Toolchain } from "../corpus/build.ts";
import { requireToolchain } from "../corpus/debian.ts";
import { choiceFlag, numberFlag, runCommand } from "../support/command.ts";
import { compareCode } from "./code.ts";
import { compareCompilers } from "./compile.ts";
import { compareEmulators } from "./emulator.ts";
import type { Library, Settings } from "./subjects.ts";

const USAGE = `usage: npm run bench -- [flags]
  --part A,B     what to measure (all three):
                   compile   compile time, code size and registers beside llc, on applications
                   code      instructions issued and estimated cycles beside llc's code, on the examples
                   emulator  speed beside Oclgrind, on long launches of the examples
  --cpu A,B      the chips (gfx900)
  --filter TEXT  only files whose names contain this; may be repeated
  --sample N     only N files, evenly spread
  --rounds N     a time is the least of this many (3); Oclgrind is timed once
  --jobs N       how many clangs run at once, before the timing starts`;

const PARTS = { compile: compareCompilers, code: compareCode, emulator: compareEmulators };
const PART_NAMES = Object.keys(PARTS) as (keyof typeof PARTS)[];
const BUILT_LIBRARY = new URL("../../dist/index.js", import.meta.url).href;

async function main(): Promise<boolean> {
  const { values } = parseArgs({
    options: {
      part: { type: "string", default: PART_NAMES.join() },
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
  const parts = values.part.split(",").map((part) => PARTS[choiceFlag("part", part, PART_NAMES)]);
  const targets = values.cpu.split(",").map((cpu) => resolveTarget({ cpu }));
  const settings: Settings = {
    filters: values.filter,
    sample: numberFlag("sample", values.sample, 1),
    rounds: numberFlag("rounds", values.rounds, 1, 1000),
    jobs: numberFlag("jobs", values.jobs, 1, 1024),
    library: (await import(BUILT_LIBRARY)) as Library,
  };
  requireToolchain();

  let holds = true;
  for (const target of targets) {
    const toolchain = await Toolchain.create(target);
    for (const part of parts) holds = (await part(toolchain, settings)) && holds;
  }
  console.log(`\nNode ${process.versions.node} on ${cpus()[0]?.model ?? "an unknown CPU"}`);
  return holds;
}

await runCommand("bench", main);
