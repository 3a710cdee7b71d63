/** A process that runs one share of the seeds. Its argument is a `Share`, and it prints a line of `News` at each step. */
import { writeSync } from "node:fs";
import { generateProgram } from "./generate.ts";
import { limitsOf, planTrial, sourceOf, type Trial } from "./plan.ts";
import type { News, Share } from "./pool.ts";
import type { Program } from "./program.ts";
import { save } from "./save.ts";
import { shrink } from "./shrink.ts";
import { blame, type Failure, NO_VERDICT, runTrial, signatureOf } from "./trial.ts";

function tell(news: News): void {
  const { user, system } = process.cpuUsage();
  writeSync(1, `${JSON.stringify({ ...news, cpuSeconds: (user + system) / 1e6 })}\n`);
}

function describeFailure({ optLevel, kind, message }: Failure): string {
  return `${optLevel === undefined ? "" : `-O${optLevel}: `}${kind}: ${message}`;
}

/** Shrinks `program` in place, and says how it then fails. */
function minimise(program: Program, whole: Trial, found: Failure, attempts: number, onStep: () => void): string {
  const { optLevel, kind } = found;
  const trial = { ...whole, optLevels: optLevel === undefined ? [] : [optLevel] };
  let failure = found;
  const stillFails = (): boolean => {
    onStep();
    const verdict = runTrial(program, trial);
    if (verdict === null || verdict === NO_VERDICT || signatureOf(verdict) !== signatureOf(found)) return false;
    failure = verdict;
    return true;
  };
  shrink(program, stillFails, attempts);
  const isOurs = optLevel !== undefined && trial.subject !== "llc" && (kind === "mismatch" || kind === "fault");
  return describeFailure(failure) + (isOurs ? `; at fault: ${blame(program, trial, optLevel)}` : "");
}

function work({ first, stride, end, settings }: Share): void {
  const { subject, chips, verify, unwanted, wanted, attempts, folder } = settings;
  const seen = new Set<string>();
  for (let seed = first; seed < end; seed += stride) {
    const trial = planTrial(subject, chips, seed, verify);
    const program = generateProgram(seed, limitsOf(trial, unwanted, wanted));
    const source = sourceOf(program, trial);
    const verdict = runTrial(program, trial, source);
    if (verdict === null || verdict === NO_VERDICT) {
      tell({ kind: verdict === null ? "passed" : "undecided", seed, instructions: source.split("\n  ").length - 1 });
      continue;
    }
    const text = describeFailure(verdict);
    save(program, trial, text, folder);
    tell({ kind: "failed", seed, text });
    // All wrong results look alike, so each is shrunk.
    if (verdict.kind !== "mismatch" && seen.has(signatureOf(verdict))) continue;
    seen.add(signatureOf(verdict));
    const heading = minimise(program, trial, verdict, attempts, () => tell({ kind: "shrinking", seed }));
    const lines = sourceOf(program, trial).split("\n").length;
    tell({ kind: "saved", seed, text: `${save(program, trial, heading, folder)}, ${lines} lines: ${heading}` });
  }
}

work(JSON.parse(process.argv[2]) as Share);
