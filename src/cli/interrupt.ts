/**
 * Ctrl-C ends the command at once, as no handler is installed: a handler would have to wait for synchronous work. Only
 * while temporary files exist is it caught, so that they can be removed first.
 */
import { type Context, createContext, runInContext } from "node:vm";

let context: Context | undefined;

/** `tidy` runs however `work` ends. `work` must not wait on a pipe or a terminal, for a system call is not cut short. */
export function tidyingUp<Result>(work: () => Result, tidy: () => void): Result {
  let isInterrupted = false;
  try {
    const scope = Object.assign((context ??= createContext()), { work });
    return runInContext("work()", scope, { breakOnSigint: true, displayErrors: false }) as Result;
  } catch (error) {
    isInterrupted = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_INTERRUPTED";
    throw error;
  } finally {
    tidy();
    if (isInterrupted) {
      // Another thread that has such files catches this in turn. The last one lets it end the process.
      process.kill(process.pid, "SIGINT");
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    }
  }
}
