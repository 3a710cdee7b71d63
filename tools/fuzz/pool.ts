/**
 * Runs trials in worker processes, and replaces one that dies or falls silent. Workers run from a bundle, which is much
 * faster than the sources are under `tsx`, and which later edits of the sources cannot disturb.
 */
import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import type { Subject } from "./plan.ts";
import type { Feature } from "./program.ts";

export interface Settings {
  readonly subject: Subject;
  readonly chips: readonly (readonly string[])[];
  readonly verify: boolean;
  readonly unwanted: readonly Feature[];
  readonly wanted: readonly Feature[];
  /** The most edits to try in shrinking one failure. */
  readonly attempts: number;
  readonly folder: string;
}

/** The seeds from `first`, in steps of `stride`, that are less than `end`. */
export interface Share {
  readonly first: number;
  readonly stride: number;
  readonly end: number;
  readonly settings: Settings;
}

export interface News {
  /** `lost` stands for a program that its worker did not survive. */
  readonly kind: "passed" | "undecided" | "failed" | "lost" | "shrinking" | "saved";
  readonly seed: number;
  readonly text?: string;
  readonly instructions?: number;
  /** What the worker has used so far. */
  readonly cpuSeconds?: number;
}

const NODE_FLAGS = ["--max-old-space-size=1024", "--min-semi-space-size=32", "--max-semi-space-size=32"];

export function bundleWorker(folder: string): string {
  const outfile = join(folder, "worker.cjs");
  const entryPoints = [fileURLToPath(new URL("worker.ts", import.meta.url))];
  buildSync({ entryPoints, outfile, bundle: true, platform: "node", logLevel: "error" });
  return outfile;
}

export class Pool {
  cpuSeconds = 0;
  private readonly workers = new Set<ChildProcess>();
  private isStopped = false;

  constructor(
    /** The milliseconds of silence after which a worker is taken to hang. */
    private readonly patience: number,
    private readonly hear: (news: News) => void,
    private readonly makeScript: (folder: string) => string = bundleWorker,
  ) {}

  async run(shares: readonly Share[]): Promise<void> {
    const folder = mkdtempSync(join(tmpdir(), "skerry-fuzz-"));
    try {
      const script = this.makeScript(folder);
      const runShare = async (share: Share): Promise<void> => {
        for (let first = share.first; first < share.end && !this.isStopped;)
          first = await this.runWorker(script, { ...share, first });
      };
      await Promise.all(shares.map(runShare));
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  stop(): void {
    this.isStopped = true;
    for (const worker of this.workers) worker.kill("SIGKILL");
  }

  /** Gives the first seed that is still to be tried. */
  private runWorker(script: string, share: Share): Promise<number> {
    const worker = spawn(process.execPath, [...NODE_FLAGS, script, JSON.stringify(share)]);
    this.workers.add(worker);
    let next = share.first;
    let [spent, errors, isShrinking, hangs] = [0, "", false, false];
    const watchdog = setTimeout(() => (hangs = worker.kill("SIGKILL")), this.patience);
    worker.stderr.on("data", (chunk: Buffer) => (errors += chunk.toString()));
    createInterface({ input: worker.stdout }).on("line", (line) => {
      if (this.isStopped) return;
      watchdog.refresh();
      const news = JSON.parse(line) as News;
      this.cpuSeconds += (news.cpuSeconds ?? spent) - spent;
      spent = news.cpuSeconds ?? spent;
      next = news.seed + share.stride;
      isShrinking = news.kind === "shrinking";
      this.hear(news);
    });
    return new Promise((resolve) => {
      worker.on("close", (status, signal) => {
        clearTimeout(watchdog);
        this.workers.delete(worker);
        if (this.isStopped || isShrinking || next >= share.end) return resolve(next);
        const cause =
          errors.split("\n").find((line) => /^(\w*Error|FATAL ERROR)/.test(line)) ?? signal ?? `exit code ${status}`;
        const text = hangs ? `hang: no result in ${this.patience / 1000} s` : `crash: ${cause}`;
        this.hear({ kind: "lost", seed: next, text });
        resolve(next + share.stride);
      });
    });
  }
}
