/**
 * Runs the trials on a thread, and stops it when one takes too long or too much memory. Time is the process's CPU time,
 * so that a busy machine gives no false alarm.
 */
import { Worker } from "node:worker_threads";
import { buildSync } from "esbuild";
import { Count, COUNTS_PER_READER, type Fault, type Orders, type Reader } from "./protocol.ts";
import type { Seeds } from "./seeds.ts";

const MAX_SECONDS = 5;
const MAX_HEAP_MEGABYTES = 1024;
/** A buffer may have 1 GiB, and a launch copies it. */
const MAX_RESIDENT_MEGABYTES = 3072;
/** As the main thread has. */
const STACK_MEGABYTES = 1;
const POLL_MILLISECONDS = 200;
const PROGRESS_MILLISECONDS = 60_000;

export interface Tally {
  readonly reader: Reader;
  readonly tried: number;
  readonly accepted: number;
  readonly microseconds: number;
}

export interface Plan {
  readonly seeds: Seeds;
  readonly readers: readonly Reader[];
  readonly first: number;
  readonly count: number;
  /** Ends the run early. */
  readonly signal?: AbortSignal;
  /** Hears now and then how many have been tried. */
  readonly onProgress?: (tried: number) => void;
}

/** The bundle starts sooner and runs faster than the source would. */
function bundleWorker(): string {
  const { outputFiles } = buildSync({
    entryPoints: ["tools/mutate/worker.ts"],
    bundle: true,
    platform: "node",
    format: "iife",
    mainFields: ["module", "main"],
    target: "es2023",
    write: false,
  });
  return outputFiles[0].text;
}

export async function supervise(
  plan: Plan,
  onFault: (fault: Fault) => void,
  script: string = bundleWorker(),
): Promise<Tally[]> {
  const { seeds, readers, first, count } = plan;
  const counts = new Float64Array(new SharedArrayBuffer(8 * (Count.FirstReader + COUNTS_PER_READER * readers.length)));
  counts[Count.Seed] = first;
  counts[Count.End] = first + count;
  plan.signal?.addEventListener(
    "abort",
    () => (counts[Count.End] = Math.min(counts[Count.End], counts[Count.Seed] + 2)),
  );
  const progress = setInterval(() => plan.onProgress?.(counts[Count.Seed] - first), PROGRESS_MILLISECONDS).unref();
  let stopped: string | null = null;
  do {
    const start = counts[Count.Seed];
    const again: string | null = await runWorker(script, { seeds, readers, counts, stopped }, onFault);
    if (again !== null && stopped !== null && counts[Count.Seed] === start)
      throw new Error(`seed ${start} cannot be made: ${again}`);
    stopped = again;
  } while (stopped !== null);
  clearInterval(progress);
  return readers.map((reader, index) => {
    const [tried, accepted, microseconds] = counts.subarray(Count.FirstReader + COUNTS_PER_READER * index);
    return { reader, tried, accepted, microseconds };
  });
}

/** Gives why it was stopped; null when it reached the end. */
function runWorker(script: string, orders: Orders, onFault: (fault: Fault) => void): Promise<string | null> {
  const resourceLimits = {
    maxOldGenerationSizeMb: MAX_HEAP_MEGABYTES,
    maxYoungGenerationSizeMb: 96,
    stackSizeMb: STACK_MEGABYTES,
  };
  const worker = new Worker(script, { eval: true, execArgv: [], workerData: orders, resourceLimits });
  let stopped: string | null = null;
  let [seed, since] = [-1, 0];
  const watch = setInterval(() => {
    const { user, system } = process.cpuUsage();
    const now = (user + system) / 1e6;
    if (orders.counts[Count.Seed] !== seed) [seed, since] = [orders.counts[Count.Seed], now];
    if (now - since > MAX_SECONDS) stopped ??= `it takes more than ${MAX_SECONDS} seconds`;
    if (process.memoryUsage.rss() > MAX_RESIDENT_MEGABYTES * 2 ** 20)
      stopped ??= `it takes more than ${MAX_RESIDENT_MEGABYTES} MiB`;
    if (stopped === null) return;
    clearInterval(watch);
    // A built-in function cannot be interrupted, and may exhaust the heap and end the whole process.
    console.error(`stopping at seed ${seed}: ${stopped}`);
    void worker.terminate();
  }, POLL_MILLISECONDS);
  worker.on("message", onFault);
  worker.on("error", (error) => {
    clearInterval(watch);
    stopped ??= String(error);
  });
  return new Promise((resolve) => {
    worker.on("exit", () => {
      clearInterval(watch);
      resolve(stopped);
    });
  });
}
