/** Runs kernels: on the emulator, compiling them first if they come as IR, or on the IR interpreter. */
import { runObject } from "../emulate/run.ts";
import { interpret } from "../interpret/interpret.ts";
import type { Launch, LaunchResult } from "../launch/launch.ts";
import { readLaunches } from "../launch/read.ts";
import { isElf } from "../object/elf-format.ts";
import { runStep } from "../passes/pass.ts";
import { type Diagnostic, inputError } from "../support/diagnostics.ts";
import { decodeText } from "../support/text.ts";
import { askedWaveSize, chooseTarget } from "./choose-target.ts";
import { compile, type CompileOptions, readSource } from "./compile.ts";
import { checkOptions, givenBytes, givenContent, givenFiles } from "./given.ts";
import { type Source, UNNAMED_SOURCE } from "./options.ts";

export interface RunOptions extends Omit<CompileOptions, "emit" | "showEncoding"> {
  /** Runs the IR itself, with no compiler and no emulator. */
  readonly interpret?: boolean;
  /** The instructions that one launch may issue. */
  readonly maxSteps?: number;
  /** Moves the approximate instructions within their documented error, and picks the garbage in registers and memory. */
  readonly seed?: number;
  /** Breaking a rule that hardware does not enforce, such as a missing wait, gives a warning and not a fault. */
  readonly lenient?: boolean;
  /** Called often, with the instructions that the emulator has issued in the present launch. */
  readonly onProgress?: (instructions: number) => void;
  /** Follows one wavefront of each launch: a line for each instruction, and for each register that it writes. The text may change. */
  readonly onTrace?: (line: string) => void;
  /** The wavefront to follow, counted from 0 in the order of starting. 0 by default. */
  readonly traceWave?: number;
  /** The name that diagnostics give the launch file. */
  readonly launchFile?: string;
  /** Gives the bytes of a `file` that a launch names. */
  readonly readFile?: (path: string) => Uint8Array;
}

export interface RunResult {
  /** One for each launch, in order. A launch that faults does not stop the rest. */
  readonly launches: readonly LaunchResult[];
  readonly warnings: readonly Diagnostic[];
}

/**
 * `program` is an object, a code object or anything that `compile` takes. `launches` is a launch file's text, or the
 * object that it stands for. Throws a `SkerryError` when either is wrong.
 */
export function run(program: Source, launches: string | object, options: RunOptions = {}): RunResult {
  checkOptions(options);
  const { launchFile: file, readFile: read } = options;
  const isText = typeof launches !== "object" || ArrayBuffer.isView(launches);
  const source = isText ? decodeText(givenContent(launches as string | Uint8Array, "the launch file")) : launches;
  const readFile = read && ((path: string): Uint8Array => givenBytes(read(path), "what readFile gives"));
  const result = runLaunchList(program, readLaunches(source, { file, readFile }), options);
  return { ...result, launches: result.launches.map(withWholeBuffers) };
}

/** Device memory is padded, and a caller who writes `new Float32Array(bytes.buffer)` should not see that. */
function withWholeBuffers(result: LaunchResult): LaunchResult {
  if (!result.ok) return result;
  const whole = (bytes: Uint8Array): Uint8Array => (bytes.length === bytes.buffer.byteLength ? bytes : bytes.slice());
  const byName = (table: ReadonlyMap<string, Uint8Array>): Map<string, Uint8Array> =>
    new Map([...table].map(([name, bytes]) => [name, whole(bytes)]));
  return {
    ...result,
    args: result.args.map((bytes) => bytes && whole(bytes)),
    buffers: byName(result.buffers),
    globals: byName(result.globals),
    files: result.files.map(({ path, bytes }) => ({ path, bytes: whole(bytes) })),
  };
}

export function runLaunchList(program: Source, launches: readonly Launch[], options: RunOptions): RunResult {
  if (options.interpret === true) return { launches: interpretSource(program, launches, options), warnings: [] };
  const files = givenFiles(program, UNNAMED_SOURCE);
  const only = files[0].content;
  const isObject = files.length === 1 && typeof only !== "string" && isElf(only);
  const made = isObject ? { bytes: only, warnings: [], report: null } : compile(program, { ...options, emit: "obj" });
  const warnings: Diagnostic[] = [...made.warnings];
  const onWarning = (message: string): void => void warnings.push({ severity: "warning", message });
  const { cpu, maxSteps, seed, lenient, onProgress, onTrace, traceWave = 0 } = options;
  const trace = onTrace && { wave: traceWave, print: onTrace };
  const waveSize = made.report?.waveSize ?? askedWaveSize(options.features);
  const settings = { cpu, waveSize, maxSteps, seed, lenient, onWarning, onProgress, trace };
  return { launches: runStep("emulate", {}, () => runObject(made.bytes, launches, settings)), warnings };
}

function interpretSource(source: Source, launches: readonly Launch[], options: RunOptions): LaunchResult[] {
  const { cpu, maxSteps, seed, codeObjectVersion } = options;
  if (options.onTrace !== undefined) throw inputError("the interpreter has no wavefronts to trace");
  const module = readSource(source, options);
  const target = cpu === undefined ? undefined : chooseTarget(module, options, []);
  const triple = target?.triple ?? options.triple;
  const waveSize = target?.features.waveSize;
  return runStep("interpret", {}, () =>
    interpret(module, launches, { triple, codeObjectVersion, waveSize, maxSteps, seed }),
  );
}
