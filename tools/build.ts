/**
 * Builds `dist/`, or the folder given: the library as an ES module and as CommonJS, and under `cli/` the command's
 * bundles, with V8's bytecode beside them. Most of these hold the whole compiler, so to keep the package small only the
 * ES module and the compiler's own bundle keep their names for stack traces.
 */
import { build } from "esbuild";
import { readdirSync, rmSync } from "node:fs";
import { basename } from "node:path";
import v8 from "node:v8";
import { BUNDLES, compileAndStore } from "../src/cli/start.ts";
import { COMMON_OPTIONS } from "./bundling.ts";

const dist = process.argv[2] ?? "dist";

function buildLibrary(file: string, format: "esm" | "cjs"): Promise<unknown> {
  const entryPoints = ["src/api/index.ts"];
  const minifyIdentifiers = format === "cjs";
  return build({
    ...COMMON_OPTIONS,
    entryPoints,
    outfile: `${dist}/${file}`,
    platform: "neutral",
    format,
    minifyIdentifiers,
  });
}

function buildCommands(bundle: string, commands: readonly string[]): Promise<unknown> {
  const contents = `
    import { runCommand } from "./src/cli/command.ts";
    ${commands.map((name) => `import { command as ${name} } from "./src/cli/commands/${name}.ts";`).join("\n")}
    module.exports.main = (name, words) => runCommand({ ${commands.join()} }[name], words);`;
  return build({
    ...COMMON_OPTIONS,
    stdin: { contents, resolveDir: ".", loader: "js" },
    outfile: `${dist}/cli/${bundle}.js`,
    platform: "node",
    format: "cjs",
    minifyIdentifiers: bundle !== "compiler",
    banner: { js: '(function (module, require, __dirname) { "use strict";' },
    footer: { js: "})" },
  });
}

const bundled = Object.values(BUNDLES).flat();
const forgotten = readdirSync("src/cli/commands").find((file) => !bundled.includes(basename(file, ".ts")));
if (forgotten !== undefined) throw new Error(`src/cli/commands/${forgotten} is in none of start.ts's BUNDLES`);

rmSync(`${dist}/cli`, { recursive: true, force: true });
await Promise.all([
  buildLibrary("index.js", "esm"),
  buildLibrary("index.cjs", "cjs"),
  build({ ...COMMON_OPTIONS, entryPoints: ["src/cli/start.ts"], outfile: `${dist}/cli/start.cjs`, platform: "node" }),
  ...Object.entries(BUNDLES).map(([bundle, commands]) => buildCommands(bundle, commands)),
]);
for (const bundle of Object.keys(BUNDLES)) compileAndStore(`${dist}/cli/${bundle}`, v8);
