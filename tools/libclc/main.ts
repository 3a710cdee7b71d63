/** `npm run libclc`: compiles each function of libclc from its bitcode, and runs it against the interpreter. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { compile } from "../../src/api/index.ts";
import { runObject } from "../../src/emulate/run.ts";
import { interpret } from "../../src/interpret/interpret.ts";
import { Func, Linkage } from "../../src/ir/module.ts";
import { Types } from "../../src/ir/types.ts";
import { linkModules } from "../../src/llvm/link.ts";
import { openModule } from "../../src/llvm/read.ts";
import { Random } from "../../src/support/random.ts";
import { Family } from "../../src/target/chips.ts";
import { resolveTarget } from "../../src/target/target.ts";
import { LIBCLC_FOLDER } from "../corpus/debian.ts";
import { firstLine, numberFlag, runCommand, select, UsageError } from "../support/command.ts";
import { type Contest, judge, type Verdict } from "./compare.ts";
import { launchOfWrapper, TEMPERS } from "./inputs.ts";
import { declarationOf, wrap } from "./wrapper.ts";

const USAGE = `usage: npm run libclc -- [flags] [PART_OF_A_NAME…]
  --cpu A,B     the chips (tahiti,cypress)
  --sample N    only N functions of each, evenly spread
  --lanes N     the calls of each function, each with its own inputs (16)
  --seed N      picks the inputs (0)
  --no-run      only compile
  --verbose     also name the functions that are skipped or partly undefined`;

/** Opening the library costs more than compiling a function, so several share a module. */
const BATCH = 48;
/** Twice the widest vector. */
const POINTEE_BYTES = 256;

interface Library {
  readonly cpu: string;
  readonly triple: string;
  readonly file: string;
  readonly content: Uint8Array;
}

interface Settings {
  readonly lanes: number;
  readonly seed: number;
  readonly runs: boolean;
}

type Outcome = Verdict | { readonly kind: "refused"; readonly detail: string };

function openLibrary(cpu: string): Library {
  const triple = resolveTarget({ cpu }).family === Family.Gcn ? "amdgcn--" : "r600--";
  const file = join(LIBCLC_FOLDER, `${cpu}-${triple}.bc`);
  if (!existsSync(file)) throw new UsageError(`${file} is missing. Install it with: sudo apt-get install libclc-22`);
  return { cpu, triple, file, content: readFileSync(file) };
}

function exportedFunctions({ file, content }: Library): Func[] {
  const library = openModule(content, { file }, (wide) => new Types(wide));
  return library
    .symbols()
    .filter((symbol) => symbol instanceof Func)
    .filter((fn) => library.isDefined(fn) && fn.linkage !== Linkage.Internal);
}

function checkBatch(library: Library, functions: readonly Func[], settings: Settings): Outcome[] {
  const { cpu, triple } = library;
  const wrappers = functions.map((fn) => wrap(fn, { lanes: settings.lanes, pointeeBytes: POINTEE_BYTES }));
  const content = [
    `target triple = "${triple}"\n`,
    ...functions.map(declarationOf),
    ...wrappers.map(({ text }) => text),
  ].join("");
  const sources = [{ file: "wrappers.ll", content }];
  let object: Uint8Array;
  try {
    object = compile(sources, { cpu, link: [library] }).bytes;
  } catch (error) {
    if (functions.length === 1) return [{ kind: "refused", detail: firstLine(error) }];
    const halves = [functions.slice(0, functions.length >> 1), functions.slice(functions.length >> 1)];
    return halves.flatMap((half) => checkBatch(library, half, settings));
  }
  if (!settings.runs) return functions.map(() => ({ kind: "skipped", detail: "not run" }));
  const module = linkModules(sources, { libraries: [library] });
  return wrappers.map((wrapper) => {
    const contest: Contest = {
      launch: (temper) => launchOfWrapper(wrapper, temper, new Random(hashOf(wrapper.kernel) + settings.seed)),
      reference: (launch, seed) =>
        interpret(module, [launch], {
          seed,
          checkClaims: true,
          scramblePoison: seed > 0,
          takeLiberties: seed > 0,
          maxSteps: 5e6,
        })[0],
      subject: (launch) => runObject(object, [launch], { cpu })[0],
    };
    return judge(contest, TEMPERS);
  });
}

/** A function gets the same inputs whichever others are run with it. */
function hashOf(name: string): number {
  return Buffer.from(name).reduce((hash, byte) => (Math.imul(hash, 31) + byte) | 0, 0);
}

function main(): boolean {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      cpu: { type: "string", default: "tahiti,cypress" },
      sample: { type: "string", default: "Infinity" },
      lanes: { type: "string", default: "16" },
      seed: { type: "string", default: "0" },
      "no-run": { type: "boolean" },
      verbose: { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (values.help === true) {
    console.log(USAGE);
    return true;
  }
  const sample = numberFlag("sample", values.sample, 1);
  const settings = {
    lanes: Math.floor(numberFlag("lanes", values.lanes, 1, 64)),
    seed: Math.floor(numberFlag("seed", values.seed, 0, 2 ** 31)),
    runs: values["no-run"] !== true,
  };
  const shown = ["refused", "mismatch", "fault", ...(values.verbose === true ? ["skipped", "partial"] : [])];
  const results = values.cpu.split(",").map((cpu) => {
    const library = openLibrary(cpu);
    const functions = select(exportedFunctions(library), positionals, sample);
    const counts = { identical: 0, allowed: 0, partial: 0, skipped: 0, mismatch: 0, fault: 0, refused: 0 };
    for (let first = 0; first < functions.length; first += BATCH) {
      checkBatch(library, functions.slice(first, first + BATCH), settings).forEach(({ kind, detail }, i) => {
        counts[kind]++;
        if (shown.includes(kind)) console.log(`${cpu} ${functions[first + i].name}: ${kind} ${detail}`);
      });
    }
    const { identical, allowed, partial, skipped, mismatch, fault, refused } = counts;
    console.log(
      `${cpu}: ${functions.length - refused} of ${functions.length} functions compile; ${identical} give identical results, ` +
        `${allowed} differ as the IR allows, ${partial} differ in undefined words only, ${skipped} are skipped, ` +
        `${mismatch} mismatch, ${fault} fault`,
    );
    return (settings.runs ? identical + allowed + partial : skipped) > 0 && mismatch + fault + refused === 0;
  });
  return results.every(Boolean);
}

await runCommand("libclc", main);
