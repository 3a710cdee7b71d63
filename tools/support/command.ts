/** What the measuring commands share: their flags, running other programs, and ending with a plain message. */
import { execFile } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { SkerryError } from "../../src/support/diagnostics.ts";

/** The command cannot go on, for a reason that its user can mend. */
export class UsageError extends Error {}

/** Exits with 0 when `main` gives true, 1 when it gives false, and 2 when it could not measure. */
export async function runCommand(name: string, main: () => Promise<boolean> | boolean): Promise<void> {
  try {
    process.exitCode = (await main()) ? 0 : 1;
  } catch (error) {
    const badFlag = String((error as { code?: unknown }).code).startsWith("ERR_PARSE_ARGS");
    if (!(error instanceof UsageError || error instanceof SkerryError || badFlag)) throw error;
    console.error(`${name}: ${(error as Error).message}`);
    process.exitCode = 2;
  }
}

export function numberFlag(name: string, text: string, least: number, most = Infinity): number {
  const value = Number(text);
  if (text.trim() !== "" && value >= least && value <= most) return value;
  throw new UsageError(
    `--${name} takes a number ${most === Infinity ? `of ${least} or more` : `from ${least} to ${most}`}`,
  );
}

export function choiceFlag<Choice extends string>(name: string, text: string, choices: readonly Choice[]): Choice {
  if (choices.includes(text as Choice)) return text as Choice;
  throw new UsageError(`--${name} takes one of: ${choices.join(", ")}`);
}

/** Those whose names contain any of the filters, thinned evenly to `sample`. */
export function select<Item extends { readonly name: string }>(
  items: readonly Item[],
  filters: readonly string[],
  sample: number,
): Item[] {
  const kept = items.filter(({ name }) => filters.length === 0 || filters.some((filter) => name.includes(filter)));
  const length = Math.min(Math.floor(sample), kept.length);
  return Array.from({ length }, (_, index) => kept[Math.floor(((index + 0.5) * kept.length) / length)]);
}

export function firstLine(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).split("\n")[0];
}

export function isOnPath(program: string): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

export interface Outcome {
  readonly output: string;
  /** Null when it succeeded; otherwise the line of its errors that says most. */
  readonly failure: string | null;
  /** It was stopped or timed out, which says nothing about its input. */
  readonly killed: boolean;
  readonly milliseconds: number;
}

export interface ExecuteOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly timeout?: number;
}

export function execute(program: string, args: readonly string[], options: ExecuteOptions = {}): Promise<Outcome> {
  const start = performance.now();
  return new Promise((resolve) => {
    execFile(program, args, { ...options, maxBuffer: 1 << 30 }, (error, output, errors) => {
      const lines = errors.split("\n");
      const reason = lines.find((line) => /error|^E:/i.test(line)) ?? (lines[0] || firstLine(error));
      const killed = ["SIGTERM", "SIGKILL", "SIGINT"].includes(error?.signal ?? "");
      resolve({ output, failure: error === null ? null : reason, killed, milliseconds: performance.now() - start });
    });
  });
}

/** Like `map`, with at most `jobs` calls under way at once. */
export async function mapInParallel<Item, Result>(
  items: readonly Item[],
  jobs: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results = new Array<Result>(items.length);
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: jobs }, worker));
  return results;
}
