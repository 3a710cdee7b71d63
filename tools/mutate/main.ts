/** `npm run mutate`: mutated inputs for every reader. Each must be accepted or get a diagnostic, and soon. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { choiceFlag, numberFlag, runCommand } from "../support/command.ts";
import { type Fault, type Reader, READERS } from "./protocol.ts";
import { readSeeds } from "./seeds.ts";
import { supervise } from "./supervise.ts";

const USAGE = `usage: npm run mutate -- [flags]
  --reader A,B    the readers, which take turns: ${READERS.join(" ")}
  --seed N        the first input's seed (from the clock)
  --count N       how many inputs (10000); Ctrl-C stops sooner
  --out FOLDER    where the first input of each kind of fault is saved (fuzz-failures)`;

const ENDINGS: Readonly<Record<Reader, string>> = {
  ir: "ll",
  bitcode: "bc",
  "gcn-assembly": "s",
  "terascale-assembly": "s",
  elf: "o",
  code: "bin",
  launch: "json",
};

async function main(): Promise<boolean> {
  const { values } = parseArgs({
    options: {
      reader: { type: "string", default: READERS.join() },
      seed: { type: "string", default: String(Date.now() % 1e9) },
      count: { type: "string", default: "10000" },
      out: { type: "string", default: "fuzz-failures" },
      help: { type: "boolean" },
    },
  });
  if (values.help === true) {
    console.log(USAGE);
    return true;
  }
  const readers = values.reader.split(",").map((name) => choiceFlag("reader", name, READERS));
  const first = Math.floor(numberFlag("seed", values.seed, 0, 2 ** 31));
  const count = Math.floor(numberFlag("count", values.count, 1, 2 ** 31));

  const kinds = new Set<string>();
  let faults = 0;
  const onFault = ({ seed, reader, kind, detail, action, input }: Fault): void => {
    faults++;
    if (kinds.has(kind)) return;
    kinds.add(kind);
    const path = join(values.out, `${reader}-${seed}.${ENDINGS[reader]}`);
    mkdirSync(values.out, { recursive: true });
    writeFileSync(path, input);
    console.log(`${path}: ${action}\n  ${detail}\n  again: --reader ${reader} --seed ${seed} --count 1`);
  };
  const onProgress = (tried: number): void =>
    console.error(`${tried} tried, in ${Math.round(process.cpuUsage().user / 1e6)} s of CPU`);
  const interruption = new AbortController();
  process.once("SIGINT", () => interruption.abort());
  const tallies = await supervise(
    { seeds: readSeeds(), readers, first, count, onProgress, signal: interruption.signal },
    onFault,
  );
  for (const { reader, tried, accepted, microseconds } of tallies.filter((tally) => tally.tried > 0)) {
    const share = ((100 * accepted) / tried).toFixed(1);
    console.log(`${reader.padEnd(18)} ${tried} tried, ${share}% accepted, ${Math.round(microseconds / tried)} µs each`);
  }
  const tried = tallies.reduce((sum, tally) => sum + tally.tried, 0);
  console.log(`mutate: ${faults} of ${tried} inputs fail, in ${kinds.size} ways, from seed ${first}`);
  return faults === 0;
}

await runCommand("mutate", main);
