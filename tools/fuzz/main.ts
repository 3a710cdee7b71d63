/** `npm run fuzz`: random programs, compiled and emulated, against the interpreter. A failure is shrunk and saved. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { resolveTarget } from "../../src/target/target.ts";
import { choiceFlag, isOnPath, numberFlag, runCommand, UsageError } from "../support/command.ts";
import { generateProgram, launchFileOf } from "./generate.ts";
import { FEATURES, type Program } from "./program.ts";
import { shrink } from "./shrink.ts";
import {
  blame,
  type Failure,
  featureLimits,
  NO_VERDICT,
  planTrial,
  runTrial,
  signatureOf,
  sourceOf,
  SUBJECTS,
  type Trial,
} from "./trial.ts";

const USAGE = `usage: npm run fuzz -- [flags]
  --cpu A,B       the chips, which take turns (tahiti,hawaii,fiji,gfx900,cypress,redwood,cayman)
  --test NAME     what is compared with the interpreter (skerry):
                    skerry  our code on the emulator
                    passes  the IR after the shared passes
                    llc     llc's code on the emulator
                    lli     the same program on this CPU
  --seed N        the first program's seed (from the clock)
  --count N       stop after N programs (200, or no limit with --minutes)
  --minutes N     stop after N minutes
  --without A,B   leave out these features: ${FEATURES.join(" ")}
  --shrink N      the most edits to try on each failure (1500)
  --out FOLDER    where failures are saved (fuzz-failures)`;

function main(): boolean {
  const { values } = parseArgs({
    options: {
      cpu: { type: "string", default: "tahiti,hawaii,fiji,gfx900,cypress,redwood,cayman" },
      test: { type: "string", default: "skerry" },
      seed: { type: "string", default: String(Date.now() % 1e9) },
      count: { type: "string" },
      minutes: { type: "string" },
      without: { type: "string" },
      shrink: { type: "string", default: "1500" },
      out: { type: "string", default: "fuzz-failures" },
      help: { type: "boolean" },
    },
  });
  if (values.help === true) {
    console.log(USAGE);
    return true;
  }
  const subject = choiceFlag("test", values.test, SUBJECTS);
  if (subject.startsWith("ll") && !isOnPath(`${subject}-22`)) {
    throw new UsageError(`${subject}-22 is missing. Install it with: sudo apt-get install llvm-22`);
  }
  const targets = values.cpu.split(",").map((cpu) => resolveTarget({ cpu }));
  const unwanted = (values.without?.split(",") ?? []).map((name) => choiceFlag("without", name, FEATURES));
  const first = Math.floor(numberFlag("seed", values.seed, 0, 2 ** 31));
  const count = numberFlag("count", values.count ?? (values.minutes === undefined ? "200" : "Infinity"), 1);
  const deadline = Date.now() + 60_000 * numberFlag("minutes", values.minutes ?? "Infinity", 0);
  const attempts = numberFlag("shrink", values.shrink, 0);

  const seen = new Set<string>();
  let [done, failed, undecided] = [0, 0, 0];
  for (; done < count && Date.now() < deadline; done++) {
    const seed = first + done;
    const trial = planTrial(subject, targets[seed % targets.length], seed);
    const program = generateProgram(seed, featureLimits(trial, unwanted));
    const outcome = runTrial(program, trial);
    if (outcome === NO_VERDICT) undecided++;
    if (outcome === NO_VERDICT || outcome === null) continue;
    failed++;
    console.log(`seed ${seed}, ${trial.target.chip.name}, -O${trial.optLevel}: ${outcome.kind}: ${outcome.message}`);
    // All wrong results look alike, so each is shrunk.
    if (outcome.kind === "mismatch" || !seen.has(signatureOf(outcome)))
      save(program, trial, outcome, attempts, values.out);
    seen.add(signatureOf(outcome));
  }
  const unjudged = undecided === 0 ? "" : `; ${subject} itself fails on ${undecided}`;
  console.log(`${subject}: ${failed} of ${done - undecided} programs fail, from seed ${first}${unjudged}`);
  return failed === 0 && done > undecided;
}

function save(program: Program, trial: Trial, found: Failure, attempts: number, folder: string): void {
  let failure = found;
  const stillFails = (): boolean => {
    const outcome = runTrial(program, trial);
    if (outcome === null || outcome === NO_VERDICT || signatureOf(outcome) !== signatureOf(found)) return false;
    failure = outcome;
    return true;
  };
  shrink(program, stillFails, attempts);
  const ours = trial.subject === "skerry" || trial.subject === "passes";
  const cause =
    ours && (found.kind === "mismatch" || found.kind === "fault") ? `; at fault: ${blame(program, trial)}` : "";
  const stem = join(folder, `${trial.target.chip.name}-${program.seed}`);
  const source = sourceOf(program, trial);
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${stem}.ll`, `; At -O${trial.optLevel}: ${failure.message}${cause}\n${source}`);
  writeFileSync(`${stem}.launch.json`, JSON.stringify(launchFileOf(program)));
  console.log(`  saved as ${stem}.ll, ${source.split("\n").length} lines${cause}`);
}

await runCommand("fuzz", main);
