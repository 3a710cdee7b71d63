/**
 * Runs every `*.test.ts` under `test/`, or those whose path contains one of the arguments. The files share a few
 * processes, since loading and warming up the compiler once for each would take longer than the tests themselves.
 */
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const MOST_PROCESSES = 4;

const filters = process.argv.slice(2);
const files = readdirSync("test", { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".test.ts"))
  .filter((path) => filters.length === 0 || filters.some((filter) => path.includes(filter)))
  .sort()
  .map((path) => pathToFileURL(resolve("test", path)).href);
if (files.length === 0) throw new Error("no test file matches");

/** Prints the report when it is whole, so that those of several processes do not mix. */
function runTogether(share: readonly string[]): Promise<boolean> {
  const script = share.map((file) => `import ${JSON.stringify(file)};`).join("");
  const flags = ["--import", "tsx", "--test-reporter=spec", "--input-type=module", "--eval", script];
  const child = spawn(process.execPath, flags, { stdio: ["ignore", "pipe", "inherit"] });
  const report: Buffer[] = [];
  child.stdout.on("data", (chunk: Buffer) => report.push(chunk));
  return new Promise((done) => {
    child.on("close", (status) => process.stdout.write(Buffer.concat(report), () => done(status === 0)));
  });
}

const count = Math.min(files.length, availableParallelism(), MOST_PROCESSES);
const shares = Array.from({ length: count }, (_, share) => files.filter((_, index) => index % count === share));
process.exitCode = (await Promise.all(shares.map(runTogether))).every(Boolean) ? 0 : 1;
