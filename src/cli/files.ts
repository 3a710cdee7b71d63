/**
 * Files and the standard streams. All of it is synchronous and goes by descriptor, since setting up Node's stream
 * objects costs more than a small compile. A file is written whole or not at all.
 */
import {
  chmodSync,
  closeSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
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
import { inputError, SkerryError } from "../support/diagnostics.ts";
import { MAX_FILE_BYTES } from "../support/limits.ts";
import { tidyingUp } from "./interrupt.ts";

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
  let descriptor: number | undefined;
  try {
    descriptor = path === STANDARD_STREAM ? Stream.Input : openSync(path, "r");
    return readAll(descriptor);
  } catch (error) {
    throw failure("read", displayName(path), error);
  } finally {
    if (path !== STANDARD_STREAM && descriptor !== undefined) closeSync(descriptor);
  }
}

const CHUNK_BYTES = 1 << 16;

/** A pipe or a device gives no size, and may never end. */
function readAll(descriptor: number): Uint8Array {
  const tooLong = (): Error => new Error(`it is too large: the limit is ${MAX_FILE_BYTES} bytes`);
  const { size } = fstatSync(descriptor);
  if (size > MAX_FILE_BYTES) throw tooLong();
  let bytes = new Uint8Array(size + CHUNK_BYTES);
  for (let length = 0; ;) {
    const count = whenReady(() => readSync(descriptor, bytes, length, bytes.length - length, null));
    if (count === 0) return bytes.subarray(0, length);
    if ((length += count) > MAX_FILE_BYTES) throw tooLong();
    if (length < bytes.length) continue;
    const larger = new Uint8Array(Math.min(4 * length, MAX_FILE_BYTES + 1));
    larger.set(bytes);
    bytes = larger;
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

/** A file that is written beside its place, and then moved there. */
interface Staged extends Output {
  readonly from: string;
  readonly to: string;
  /** That of the file it replaces. */
  readonly mode: number | undefined;
}

/** One file of this size is written in a moment, and starting to watch for Ctrl-C would take longer. */
const BRIEF_BYTES = 1 << 20;

/** Streams come first. No file is replaced until they, and all the new files, have been written. */
export function writeOutputs(outputs: readonly Output[], isOneOfMany = false): void {
  const places = outputs.map((output) => writing(output, () => stagingFor(output)));
  for (const output of outputs.filter((_, index) => places[index] === null)) writing(output, () => writeStream(output));
  const staged = places.filter((place) => place !== null);
  const isBrief =
    staged.length === 0 || (!isOneOfMany && staged.length === 1 && staged[0].contents.length < BRIEF_BYTES);
  if (isBrief) replaceFiles(staged);
  else
    tidyingUp(
      () => replaceFiles(staged),
      () => staged.forEach(discard),
    );
}

function writing<Result>({ path }: Output, step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw error instanceof SkerryError ? error : failure("write", path, error);
  }
}

/** Null for a stream, a device or a pipe, which moving a file would replace. */
function stagingFor({ path, contents }: Output): Staged | null {
  if (path === STANDARD_STREAM || path.startsWith("/dev/std") || path.startsWith("/dev/fd/")) return null;
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory() === true) throw new Error("it is a directory");
  if (existing?.isFile() === false) return null;
  const to = followLinks(path);
  const from = join(dirname(to), `.${basename(to).slice(0, 48)}.${process.pid}.${Math.random().toString(36).slice(2)}`);
  return { path, contents, from, to, mode: existing?.mode };
}

function writeStream({ path, contents }: Output): void {
  if (path === STANDARD_STREAM) {
    if (typeof contents === "string" || !isTerminal(Stream.Output)) return print(Stream.Output, contents);
    throw inputError("binary output is not written to a terminal; name a file with -o");
  }
  try {
    writeFileSync(path, contents);
  } catch (error) {
    if (errorCode(error) !== "EPIPE") throw error;
  }
}

function replaceFiles(staged: readonly Staged[]): void {
  try {
    for (const file of staged) {
      writing(file, () => {
        writeFileSync(file.from, file.contents);
        if (file.mode !== undefined) chmodSync(file.from, file.mode);
      });
    }
    for (const file of staged) writing(file, () => renameSync(file.from, file.to));
  } catch (error) {
    staged.forEach(discard);
    throw error;
  }
}

/** Also where the last link points to nothing yet. A loop of links has failed `statSync` already. */
function followLinks(path: string): string {
  while (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true) {
    path = resolve(realpathSync(dirname(path)), readlinkSync(path));
  }
  return path;
}

function discard({ from }: Staged): void {
  try {
    unlinkSync(from);
  } catch {
    // It was never made, or has been moved into place.
  }
}
