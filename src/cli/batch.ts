/**
 * Runs one job for each of many files, in this thread or on workers. A worker is the same command started again: it
 * works out the same jobs from the same words, and is then sent their numbers one at a time. The largest go first, so
 * that no thread is left with a long one at the end. A job that fails, or that exhausts its worker, stops no other.
 */
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { type Diagnostic, SkerryError } from "../support/diagnostics.ts";
import { aboutFile, Exit, internalErrorText, showDiagnostics } from "./command.ts";
import { print, Stream } from "./files.ts";
import { Progress } from "./terminal.ts";

/** What a job gives must survive being sent between threads. */
export type Job<Result> = (index: number) => { readonly result: Result; readonly warnings: readonly Diagnostic[] };

interface Outcome<Result> {
  readonly exit: Exit;
  readonly result?: Result;
  readonly diagnostics: readonly Diagnostic[];
  readonly fault?: string;
}

export interface BatchResult<Result> {
  /** The worst of all. */
  readonly exit: Exit;
  /** By file; undefined where the job failed. */
  readonly results: readonly (Result | undefined)[];
}

/** A thread spends about as long warming up as it then takes for this much IR. */
const BYTES_WORTH_A_THREAD = 4 << 20;

export function isWorker(): boolean {
  return !isMainThread;
}

/** For a worker. It never ends by itself. */
export function serveJobs<Result>(files: readonly string[], job: Job<Result>): Promise<never> {
  const port = parentPort!;
  return new Promise(() => port.on("message", (index: number) => port.postMessage(attempt(files[index], job, index))));
}

function attempt<Result>(file: string, job: Job<Result>, index: number): Outcome<Result> {
  try {
    const { result, warnings } = aboutFile(file, () => job(index));
    return { exit: Exit.Done, result, diagnostics: warnings };
  } catch (error) {
    if (error instanceof SkerryError) return { exit: Exit.BadInput, diagnostics: error.diagnostics };
    return crash(file, error);
  }
}

function crash<Result>(file: string, error: unknown): Outcome<Result> {
  return { exit: Exit.Internal, diagnostics: [], fault: internalErrorText(error, file) };
}

function sizeOf(file: string): number {
  try {
    return statSync(file).size;
  } catch {
    // Its job will say what is wrong.
    return 0;
  }
}

/** Without `threads`, there is one for each processor that the work can keep busy. */
export async function runBatch<Result>(
  files: readonly string[],
  threads: number | undefined,
  job: Job<Result>,
): Promise<BatchResult<Result>> {
  const sizes = files.map(sizeOf);
  const worthwhile = Math.ceil(sizes.reduce((sum, size) => sum + size, 0) / BYTES_WORTH_A_THREAD);
  threads = Math.min(files.length, threads ?? Math.min(worthwhile, availableParallelism()));

  const progress = new Progress();
  const results = files.map((): Result | undefined => undefined);
  let [done, failed, exit] = [0, 0, Exit.Done];
  const record = (index: number, outcome: Outcome<Result>): void => {
    results[index] = outcome.result;
    if (outcome.exit !== Exit.Done) failed++;
    if (outcome.exit > exit) exit = outcome.exit;
    if (outcome.exit !== Exit.Done || outcome.diagnostics.length > 0) progress.clear();
    showDiagnostics(outcome.diagnostics);
    print(Stream.Error, outcome.fault ?? "");
    progress.show(`[${++done}/${files.length}]${failed > 0 ? ` ${failed} failed` : ""} ${files[index]}`);
  };

  if (threads <= 1) {
    files.forEach((file, index) => record(index, attempt(file, job, index)));
  } else {
    const waiting = files.map((_, index) => index).sort((a, b) => sizes[a] - sizes[b]);
    await Promise.all(Array.from({ length: threads }, () => feedWorkers(files, waiting, record)));
  }
  progress.clear();
  if (failed > 0) print(Stream.Error, `skerry: ${failed} of ${files.length} files failed\n`);
  return { exit, results };
}

/** Keeps one worker busy until nothing waits, and replaces it if it dies. */
async function feedWorkers<Result>(
  files: readonly string[],
  waiting: number[],
  record: (index: number, outcome: Outcome<Result>) => void,
): Promise<void> {
  while (waiting.length > 0) {
    const worker = new Worker(process.argv[1], { argv: process.argv.slice(2) });
    let index: number | undefined;
    let cause: unknown = "its thread ended";
    const sendNext = (): void => {
      index = waiting.pop();
      if (index === undefined) void worker.terminate();
      else worker.postMessage(index);
    };
    worker.on("message", (outcome: Outcome<Result>) => {
      record(index!, outcome);
      sendNext();
    });
    worker.on("error", (error) => (cause = error));
    sendNext();
    await new Promise((ended) => worker.on("exit", ended));
    if (index !== undefined) record(index, crash(files[index], cause));
  }
}
