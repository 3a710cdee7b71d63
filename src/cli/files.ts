/**
 * Files and the standard streams. All of it is synchronous and goes by descriptor, since setting up Node's stream
 * objects costs more than a small compile. A file is written whole or not at all.
 */
import {
  chmodSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { concatBytes } from "../object/bytes.ts";
import { inputError, type SkerryError } from "../support/diagnostics.ts";

/** In place of a path: standard input, or standard output. */
export const STANDARD_STREAM = "-";

export const enum Stream {
  Input,
  Output,
  Error,
}

export function displayName(path: string): string {
  return path === STANDARD_STREAM ? "<stdin>" : path;
}

function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

/** Node's messages read `ENOENT: no such file or directory, open 'x'`. */
export function failureCause(error: unknown): string {
  if (errorCode(error) === "EISDIR") return "it is a directory";
  return (error as Error).message.replace(/^[A-Z]+: |, \w+( '.*)?$/gs, "");
}

function failure(verb: string, path: string, error: unknown): SkerryError {
  return inputError(`cannot ${verb} '${path}': ${failureCause(error)}`);
}

/** A descriptor that another process has made non-blocking asks to be tried again. */
function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (errorCode(error) === "EOF") return 0;
      if (errorCode(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

export function readInput(path: string): Uint8Array {
  try {
    if (path !== STANDARD_STREAM) {
      const buffer = readFileSync(path);
      return new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.length);
    }
    const chunks: Uint8Array[] = [];
    for (const chunk = new Uint8Array(1 << 16); ;) {
      const count = whenReady(() => readSync(Stream.Input, chunk));
      if (count === 0) return concatBytes(chunks);
      chunks.push(chunk.slice(0, count));
    }
  } catch (error) {
    throw failure("read", displayName(path), error);
  }
}

export function print(stream: Stream, contents: string | Uint8Array): void {
  const bytes = typeof contents === "string" ? Buffer.from(contents) : contents;
  try {
    for (let at = 0; at < bytes.length;) at += whenReady(() => writeSync(stream, bytes, at));
  } catch (error) {
    // A reader that has seen enough is no fault, and a broken standard error leaves nowhere to complain.
    if (errorCode(error) !== "EPIPE" && stream !== Stream.Error) throw failure("write", "<stdout>", error);
  }
}

export function isTerminal(stream: Stream): boolean {
  try {
    return fstatSync(stream).isCharacterDevice() && (stream === Stream.Error ? process.stderr : process.stdout).isTTY;
  } catch {
    return false;
  }
}

export function makeFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true });
  } catch (error) {
    throw failure("make the folder", path, error);
  }
}

export interface Output {
  readonly path: string;
  /** A string is text; bytes are kept off a terminal. */
  readonly contents: string | Uint8Array;
}

/** Each file is first written beside its place, and none is moved there until all have been. */
export function writeOutputs(outputs: readonly Output[]): void {
  const staged: { readonly path: string; readonly from: string; readonly to: string }[] = [];
  const direct: Output[] = [];
  let current = "";
  try {
    for (const output of outputs) {
      const { path, contents } = output;
      current = path;
      const existing = path === STANDARD_STREAM ? undefined : statSync(path, { throwIfNoEntry: false });
      if (existing?.isDirectory() === true) throw new Error("it is a directory");
      // Moving a file onto a device or a pipe would replace it.
      if (path === STANDARD_STREAM || existing?.isFile() === false || path.startsWith("/dev/std")) {
        direct.push(output);
        continue;
      }
      const to = followLinks(path);
      const from = join(
        dirname(to),
        `.${basename(to).slice(0, 64)}.${process.pid}.${Math.random().toString(36).slice(2)}`,
      );
      staged.push({ path, from, to });
      writeFileSync(from, contents);
      if (existing !== undefined) chmodSync(from, existing.mode);
    }
    for (const { path, contents } of direct) {
      current = path;
      if (path !== STANDARD_STREAM) writeFileSync(path, contents);
      else if (typeof contents === "string" || !isTerminal(Stream.Output)) print(Stream.Output, contents);
      else throw inputError("binary output is not written to a terminal; name a file with -o");
    }
    for (const { path, from, to } of staged) {
      current = path;
      renameSync(from, to);
    }
  } catch (error) {
    for (const { from } of staged) removeIfThere(from);
    throw (error as Error).name === "SkerryError" ? error : failure("write", current, error);
  }
}

/** Also where the last link points to nothing yet. A loop of links has failed `statSync` already. */
function followLinks(path: string): string {
  while (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true) {
    path = resolve(realpathSync(dirname(path)), readlinkSync(path));
  }
  return path;
}

function removeIfThere(path: string): void {
  try {
    unlinkSync(path);
  } catch {
    // It was never made, or has been moved into place.
  }
}
