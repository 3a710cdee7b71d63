/** `npm run fuzz`: random programs, compiled and emulated, against the interpreter. A failure is shrunk and saved. */
import { parseArgs } from "node:util";
import { resolveTarget } from "../../src/target/target.ts";
import { choiceFlag, isOnPath, numberFlag, runCommand, UsageError } from "../support/command.ts";
import { generateProgram } from "./generate.ts";
import { everyGeneration, limitsOf, planTrial, rowOf, SUBJECTS } from "./plan.ts";
import { type News, Pool, type Settings } from "./pool.ts";
import { FEATURES } from "./program.ts";
import { save } from "./save.ts";

const USAGE = `usage: npm run fuzz -- [flags]
  --cpu A,B       the chips, which take turns (every generation takes turns, with any of its chips)
  --test NAME     what is compared with the interpreter (skerry):
                    skerry  our code on the emulator
                    passes  the IR after the shared passes
                    llc     llc's code on the emulator
                    lli     the same program on this CPU
  --seed N        the first program's seed (from the clock)
  --count N       stop after N programs (1000, or no limit with --minutes)
  --minutes N     stop after N minutes
  --failures N    stop after N failures (no limit)
  --jobs N        how many processes share the programs (1)
  --timeout N     the seconds after which one program counts as a hang (120)
  --no-verify     compile without the verifiers, so that only the results tell
  --without A,B   leave out these features: ${FEATURES.join(" ")}
  --with A,B      give every program these features, where its chip has them
  --shrink N      the most edits to try on each failure (600)
  --out FOLDER    where failures are saved (fuzz-failures)`;

const PROGRESS_MILLISECONDS = 30_000;
const MOST_SEED = 2 ** 31;

/** Counts the verdicts, and prints each failure. */
class Tally {
  programs = 0;
  failed = 0;
  private undecided = 0;
  private instructions = 0;
  private readonly rows: { name: string; programs: number; failed: number }[] = [];

  constructor(private readonly settings: Settings) {}

  hear({ kind, seed, text, instructions = 0 }: News): void {
    if (kind === "saved") console.log(`  saved as ${text}`);
    if (kind === "undecided") this.undecided++;
    if (kind !== "passed" && kind !== "failed" && kind !== "lost") return;
    const { subject, chips, unwanted, wanted, folder } = this.settings;
    const trial = planTrial(subject, chips, seed);
    const { name, rank } = rowOf(trial.target);
    const row = (this.rows[rank] ??= { name, programs: 0, failed: 0 });
    row.programs++;
    this.programs++;
    this.instructions += instructions;
    if (kind === "passed") return;
    row.failed++;
    this.failed++;
    console.log(`--cpu ${trial.target.chip.name} --seed ${seed}: ${text}`);
    if (kind === "failed") return;
    console.log(`  saved as ${save(generateProgram(seed, limitsOf(trial, unwanted, wanted)), trial, text!, folder)}`);
  }

  summary(cpuSeconds: number): string {
    const { programs, failed, undecided } = this;
    const size = Math.round(this.instructions / Math.max(programs - failed, 1));
    const cost = ((1000 * cpuSeconds) / Math.max(programs + undecided, 1)).toFixed(1);
    const unjudged = undecided === 0 ? "" : `; ${this.settings.subject} itself fails on ${undecided} more`;
    return `${failed} of ${programs} programs fail${unjudged} (${size} instructions and ${cost} ms of CPU each)`;
  }

  printRows(): void {
    for (const { name, programs, failed } of this.rows.filter(Boolean))
      console.log(`  ${name.padEnd(15)}${String(programs).padStart(7)} programs, ${failed} fail`);
  }
}

async function main(): Promise<boolean> {
  const { values } = parseArgs({
    options: {
      cpu: { type: "string" },
      test: { type: "string", default: "skerry" },
      seed: { type: "string", default: String(Date.now() % 1e9) },
      count: { type: "string" },
      minutes: { type: "string" },
      failures: { type: "string", default: "Infinity" },
      jobs: { type: "string", default: "1" },
      timeout: { type: "string", default: "120" },
      "no-verify": { type: "boolean" },
      without: { type: "string" },
      with: { type: "string" },
      shrink: { type: "string", default: "600" },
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
  const settings: Settings = {
    subject,
    chips: values.cpu?.split(",").map((cpu) => [resolveTarget({ cpu }).chip.name]) ?? everyGeneration(),
    verify: values["no-verify"] !== true,
    unwanted: (values.without?.split(",") ?? []).map((name) => choiceFlag("without", name, FEATURES)),
    wanted: (values.with?.split(",") ?? []).map((name) => choiceFlag("with", name, FEATURES)),
    attempts: numberFlag("shrink", values.shrink, 0, 1e9),
    folder: values.out,
  };
  const first = Math.floor(numberFlag("seed", values.seed, 0, MOST_SEED));
  const count = numberFlag("count", values.count ?? String(values.minutes === undefined ? 1000 : MOST_SEED), 1);
  const minutes = values.minutes === undefined ? null : numberFlag("minutes", values.minutes, 0, 30_000);
  const mostFailures = numberFlag("failures", values.failures, 1);
  const stride = Math.floor(numberFlag("jobs", values.jobs, 1, 256));
  const patience = 1000 * numberFlag("timeout", values.timeout, 1, 1e6);

  const tally = new Tally(settings);
  const pool = new Pool(patience, (news) => {
    tally.hear(news);
    if (tally.failed >= mostFailures && news.kind !== "failed" && news.kind !== "shrinking") pool.stop();
  });
  const stop = (): void => pool.stop();
  process.once("SIGINT", stop).once("SIGTERM", stop);
  if (minutes !== null) setTimeout(stop, 60_000 * minutes).unref();
  setInterval(() => console.log(`so far, ${tally.summary(pool.cpuSeconds)}`), PROGRESS_MILLISECONDS).unref();
  const end = first + Math.min(count, MOST_SEED);
  await pool.run(Array.from({ length: stride }, (_, job) => ({ first: first + job, stride, end, settings })));
  if (subject !== "lli") tally.printRows();
  console.log(`${subject}, from seed ${first}: ${tally.summary(pool.cpuSeconds)}`);
  return tally.failed === 0 && tally.programs > 0;
}

await runCommand("fuzz", main);
