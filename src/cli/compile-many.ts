/** `skerry compile --out-dir`: each input is a module of its own, and all but the first get the warm compiler's speed. */
import { dirname, extname, join, relative, resolve, sep } from "node:path";
import { compile, type CompileOptions, type Emit, type Report } from "../api/compile.ts";
import { resolveTarget } from "../target/target.ts";
import { type Arguments, UsageError } from "./arguments.ts";
import { isWorker, type Job, runBatch, serveJobs } from "./batch.ts";
import type { Exit } from "./command.ts";
import { makeFolder, STANDARD_STREAM, writeOutputs } from "./files.ts";
import { readSource, requireChipForOpencl } from "./sources.ts";

const ENDINGS: Readonly<Record<Emit, string>> = {
  obj: ".o",
  asm: ".s",
  hsaco: ".hsaco",
  raw: ".bin",
  gallium: ".gallium",
};

export async function compileMany(args: Arguments, options: CompileOptions & { emit: Emit }): Promise<Exit> {
  const { inputs } = args;
  const threads = args.count("-j");
  if (args.has("-o")) throw new UsageError("-o and --out-dir exclude each other");
  if (threads === 0) throw new UsageError("-j takes 1 or more");
  if ([...inputs, ...args.all("--link")].includes(STANDARD_STREAM))
    throw new UsageError("--out-dir takes files, not standard input");
  requireChipForOpencl(args, options);
  // A wrong target is one error, not one for each file.
  if (options.cpu !== undefined) resolveTarget({ ...options, cpu: options.cpu });
  const folder = args.required("--out-dir");
  const outputs = outputPaths(inputs, folder, ENDINGS[options.emit]);

  const job: Job<Report> = (index) => {
    const { bytes, report, warnings } = compile([readSource(inputs[index], args, options, true)], options);
    makeFolder(dirname(outputs[index]));
    writeOutputs([{ path: outputs[index], contents: bytes }], true);
    return { result: report, warnings };
  };
  if (isWorker()) return serveJobs(inputs, job);
  makeFolder(folder);
  const watchesPasses = options.onDump !== undefined || options.onTime !== undefined;
  const { exit, results } = await runBatch(inputs, watchesPasses ? 1 : threads, job);
  const reports = results.flatMap((report, index) =>
    report === undefined ? [] : [{ input: inputs[index], output: outputs[index], ...report }],
  );
  writeOutputs(args.all("--report").map((path) => ({ path, contents: `${JSON.stringify(reports, null, 2)}\n` })));
  return exit;
}

/** Each keeps its path from the deepest folder that holds all the inputs. */
function outputPaths(inputs: readonly string[], folder: string, ending: string): string[] {
  const paths = inputs.map((input) => resolve(input));
  let root = dirname(paths[0]);
  for (const path of paths) while (!path.startsWith(join(root, sep)) && root !== dirname(root)) root = dirname(root);
  const sources = new Map<string, string>();
  return paths.map((path, index) => {
    const output = join(folder, relative(root, path.slice(0, path.length - extname(path).length)) + ending);
    const rival = sources.get(output);
    if (rival !== undefined) throw new UsageError(`'${rival}' and '${inputs[index]}' would both become '${output}'`);
    sources.set(output, inputs[index]);
    return output;
  });
}
