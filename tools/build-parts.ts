/**
 * Builds what Node runs, the command and the CommonJS library, as parts that share their code and load when needed.
 *
 * The source has only plain imports. Here an import of a deferred module's functions gets stand-ins, which load that
 * module's part at the first call. esbuild finds what the parts share, but only for ES modules, which cannot be loaded
 * synchronously, so each part is then rewritten as CommonJS. An import becomes a constant, with no getter in between.
 */
import { build, type Metafile, type Plugin } from "esbuild";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { PART_PARAMETERS } from "../src/cli/part-loader.ts";
import { SUBCOMMANDS } from "../src/cli/start.ts";
import { COMMON_OPTIONS } from "./bundling.ts";

/** But for the first, these are too small to be worth a part each. */
const COMPILER = ["api/compile", "codegen/shared/work-group", "support/remembered", "support/symbol-name"];
const COMMAND = [...COMPILER, "cli/commands/llc"];

/**
 * The modules that many runs never call. Each is said to come after others, which keeps those in one piece, where esbuild
 * would cut them up by who uses what.
 */
const DEFERRED: readonly { readonly after: readonly string[]; readonly modules: readonly string[] }[] = [
  { after: COMMAND, modules: ["cli/opencl", "cli/compile-many", "cli/assemble-file"] },
  {
    after: COMPILER,
    modules: [
      "codegen/gcn/index",
      "codegen/terascale/index",
      "interpret/interpret",
      "ir/print",
      "ir/verify",
      "llvm/bitcode/module-reader",
      "llvm/build/intrinsic-expansions",
      "llvm/build/retired-intrinsics",
      "object/link",
      "object/parse-metadata",
      "object/program/pal-metadata",
      "object/program/to-listing",
      "object/program/to-raw",
      "passes/expand/atomics",
      "passes/expand/memory-intrinsics",
      "passes/frame",
      "passes/lower/soft-float",
      "passes/promote/index",
      "passes/shape/check",
      "passes/shape/irreducible",
    ],
  },
  {
    after: [...COMPILER, "isa/gcn/check", "isa/gcn/encode", "isa/gcn/instruction-set"],
    modules: ["isa/gcn/print", "emulate/gcn/run", "assembly/gcn/fragment", "assembly/assemble", "assembly/disassemble"],
  },
  {
    after: [...COMPILER, "isa/terascale/encode", "isa/terascale/group-rules", "isa/terascale/isa"],
    modules: ["isa/terascale/print", "emulate/terascale/run"],
  },
  {
    after: [...COMPILER, "codegen/terascale/index"],
    modules: ["codegen/terascale/verify/allocation", "codegen/terascale/verify/form"],
  },
  {
    after: [...COMPILER, "codegen/gcn/index"],
    modules: [
      "codegen/gcn/listing",
      "codegen/gcn/dump",
      "codegen/gcn/quad-mode",
      "codegen/gcn/helper-lanes",
      "codegen/gcn/waterfall",
      "codegen/gcn/whole-wave",
      "codegen/gcn/select/buffers",
      "codegen/gcn/select/images",
      "codegen/gcn/select/inline-assembly",
      "codegen/gcn/select/lane-modes",
      "codegen/gcn/select/lanes",
      "codegen/gcn/select/matrix",
      "codegen/gcn/select/rdna-intrinsics",
      "codegen/gcn/select/shader-io",
      "codegen/gcn/verify/allocation",
      "codegen/gcn/verify/code",
      "codegen/gcn/verify/form",
    ],
  },
];

const sourceOf = (module: string): string => resolve("src", `${module}.ts`);
const exists = (module: string): boolean => existsSync(sourceOf(module));
const partOf = (module: string): string => module.replace(/\/index$/, "").replaceAll("/", "-");

/** The text of each entry point, by its part's name. */
function entryPoints(): Map<string, string> {
  const importing = (modules: readonly string[]): string =>
    modules
      .filter(exists)
      .map((each) => `import "./${each}.ts";`)
      .join("");
  const entries = new Map([["index", `${importing(COMPILER)} export * from "./api/index.ts";`]]);
  for (const name of [...SUBCOMMANDS, "skerry"]) {
    const text = `${importing(COMMAND)}
      import { runCommand } from "./cli/command.ts";
      import { command } from "./cli/commands/${name}.ts";
      export const main = (words) => runCommand(command, words);`;
    entries.set(name, text);
  }
  for (const { after, modules } of DEFERRED) {
    for (const module of modules.filter(exists)) {
      entries.set(
        partOf(module),
        `${importing(after)} export { ${functionsOf(module).join()} } from "./${module}.ts";`,
      );
    }
  }
  return entries;
}

function functionsOf(module: string): string[] {
  return [...readFileSync(sourceOf(module), "utf8").matchAll(/^export (?:async )?function (\w+)/gm)].map(
    ([, name]) => name,
  );
}

/** The values that a file imports from a path; null unless it is done in the one plain way. */
function importedValues(importer: string, path: string): string[] | null {
  const statements = readFileSync(importer, "utf8").matchAll(/^(?:import|export) (?!type )([^;]*?) from "([^"]*)"/gm);
  const lists = [...statements].filter((statement) => statement[2] === path).map((statement) => statement[1]);
  if (lists.length !== 1 || !lists[0].startsWith("{")) return null;
  const names = lists[0].slice(1, -1).split(",");
  return names.map((name) => name.trim().split(" ")[0]).filter((name) => name !== "" && name !== "type");
}

function partsPlugin(entries: ReadonlyMap<string, string>, deferred: readonly string[]): Plugin {
  const bySource = new Map(deferred.map((module) => [sourceOf(module), module]));
  return {
    name: "parts",
    setup(builder) {
      builder.onResolve({ filter: /^entry:/ }, ({ path }) => ({ path: path.slice(6), namespace: "entry" }));
      builder.onLoad({ filter: /./, namespace: "entry" }, ({ path }) => ({
        contents: entries.get(path),
        resolveDir: "src",
      }));
      // A class or a constant cannot wait, so a file that imports one gets the module itself.
      const filter = new RegExp(`/(${deferred.map((module) => basename(module)).join("|")})\\.ts$`);
      builder.onResolve({ filter, namespace: "file" }, ({ path, importer, resolveDir }) => {
        const module = bySource.get(resolve(resolveDir, path));
        if (module === undefined) return null;
        const canWait = importedValues(importer, path)?.every((name) => functionsOf(module).includes(name));
        return canWait === true ? { path: module, namespace: "deferred", suffix: `?${relative(".", importer)}` } : null;
      });
      builder.onLoad({ filter: /./, namespace: "deferred" }, ({ path }) => {
        const standIn = (name: string): string =>
          `export function ${name}(...args) { return (part ??= REQUIRE_PART("./${partOf(path)}.cjs")).${name}(...args); }`;
        return { contents: `let part; ${functionsOf(path).map(standIn).join("\n")}` };
      });
    },
  };
}

/** Sound because no module assigns to what it exports, which `check-imports.ts` holds them to. */
function asCommonJs(module: string): string {
  const pairs = (list: string, format: (from: string, to: string) => string): string =>
    list
      .split(",")
      .map((each) => each.trim().split(/\s+as\s+/))
      .map(([from, to = from]) => (from === to ? from : format(from, to)))
      .join();
  const body = module
    .replace(/\bimport\s*"([^"]+\.cjs)";/g, "")
    .replace(/\bimport\s*\{([^}]*)\}\s*from\s*("[^"]+");/g, (_, list: string, path: string) => {
      return `const{${pairs(list, (from, to) => `${from}:${to}`)}}=require(${path});`;
    })
    .replace(/\bexport\s*\{([^}]*)\};\s*$/, (_, list: string) => {
      return `module.exports={${pairs(list, (from, to) => `${to}:${from}`)}};`;
    })
    .replaceAll("REQUIRE_PART(", "require(");
  return `(function${PART_PARAMETERS}{"use strict";${body}\n})${PART_PARAMETERS};\n`;
}

/** Writes the parts into `folder`, with `start.cjs`, which loads them. */
export async function buildParts(folder: string): Promise<Metafile> {
  const deferred = DEFERRED.flatMap(({ modules }) => modules);
  for (const module of new Set([...deferred, ...DEFERRED.flatMap(({ after }) => after)])) {
    if (!exists(module)) console.warn(`warning: tools/build-parts.ts names src/${module}.ts, which does not exist`);
  }
  const entries = entryPoints();
  const options = { ...COMMON_OPTIONS, format: "esm", platform: "node", write: false, metafile: true } as const;
  const { outputFiles, metafile } = await build({
    ...options,
    entryPoints: [...entries.keys()].map((name) => ({ in: `entry:${name}`, out: name })),
    conditions: ["module"],
    alias: { yaml: "./node_modules/yaml/browser/index.js" },
    plugins: [partsPlugin(entries, deferred)],
    splitting: true,
    outdir: folder,
    outExtension: { ".js": ".cjs" },
    chunkNames: "shared-[hash]",
  });
  mkdirSync(folder, { recursive: true });
  const hash = createHash("sha256");
  for (const { path, text } of outputFiles) {
    // esbuild escapes such characters everywhere but in regular expressions, and the loader would misread them.
    const [foreign] = /\P{ASCII}.*/u.exec(text) ?? [];
    if (foreign !== undefined) throw new Error(`a part must be all in ASCII, so write an escape for: ${foreign}`);
    const part = asCommonJs(text);
    writeFileSync(path, part);
    hash.update(part);
  }
  const define = { BUILD_ID: JSON.stringify(hash.digest("hex").slice(0, 16)) };
  const start = await build({ ...options, entryPoints: ["src/cli/start.ts"], define });
  writeFileSync(join(folder, "start.cjs"), asCommonJs(start.outputFiles[0].text));
  return metafile;
}
