/** The thread that tries the inputs. */
import { parentPort, workerData } from "node:worker_threads";
import { SkerryError } from "../../src/support/diagnostics.ts";
import { Count, COUNTS_PER_READER, type Fault, type Orders, TURN } from "./protocol.ts";
import { type Trial, Trials } from "./trials.ts";

const MAX_MESSAGE_LENGTH = 2000;

/** Null when the input is accepted. */
function outcomeOf(trial: Trial): unknown {
  try {
    trial.perform();
    return null;
  } catch (error) {
    return error;
  }
}

/** Tries it again, for stacks are not kept at first: they would take a third of the time. */
function describe(trial: Trial, first: unknown): Pick<Fault, "kind" | "detail"> {
  Error.stackTraceLimit = 8;
  const error = outcomeOf(trial) ?? first;
  Error.stackTraceLimit = 0;
  if (!(error instanceof Error))
    return { kind: "something other than an Error is thrown", detail: JSON.stringify(error) };
  const stack = (error.cause instanceof Error ? error.cause : error).stack ?? "";
  const frames = [...stack.matchAll(/^ +at (?:new )?([^ (]+) \(/gm)].map(([, name]) => name);
  const kind = `${error.message.split("\n")[0].slice(0, 100).replace(/\d+/g, "N")}, in ${frames[0]}`;
  return { kind, detail: `${error.message.slice(0, 600)}\n  in ${frames.join(" < ")}` };
}

function isClear(error: unknown): boolean {
  if (!(error instanceof SkerryError)) return false;
  return error.diagnostics.every(({ message }) => message.length < MAX_MESSAGE_LENGTH && !message.includes("[object "));
}

function work({ seeds, readers, counts, stopped }: Orders): void {
  const trials = new Trials(seeds);
  const first = counts[Count.Seed];
  const before = counts[Count.End] - first > TURN ? trials.fingerprint() : null;
  Error.stackTraceLimit = 0;
  for (let seed = first; seed < counts[Count.End]; counts[Count.Seed] = ++seed) {
    const start = performance.now();
    const turn = Math.floor(seed / TURN) % readers.length;
    const reader = readers[turn];
    const trial = trials.make(reader, seed);
    const report = (what: Pick<Fault, "kind" | "detail">): void =>
      parentPort!.postMessage({ seed, reader, action: trial.action, input: trial.input, ...what } satisfies Fault);
    const at = Count.FirstReader + COUNTS_PER_READER * turn;
    if (seed === first && stopped !== null) report({ kind: `${reader}: ${stopped} at ${seed}`, detail: stopped });
    else {
      const error = outcomeOf(trial);
      if (error === null) counts[at + 1]++;
      else if (!isClear(error)) report(describe(trial, error));
    }
    counts[at]++;
    counts[at + 2] += 1000 * (performance.now() - start);
    if (seed >= counts[Count.End] - 1 && before !== null && trials.fingerprint() !== before) {
      const kind = "the seeds compile to other code than they did at first";
      report({ kind, detail: kind });
    }
  }
}

work(workerData as Orders);
