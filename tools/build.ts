/**
 * Builds `dist/`, or the folder given: the library as an ES module and as CommonJS, and under `dist/cli/` a bundle for each file of
 * `src/cli/commands/`, with V8's bytecode beside it.
 */
import { build, type BuildOptions, type Plugin } from "esbuild";
import { readdirSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { writeCodeCache } from "./code-cache.ts";

/** Gives `yaml`'s importer a stand-in that runs the package's own code only when it is first called. */
const lazyYaml: Plugin = {
  name: "lazy-yaml",
  setup(builder) {
    builder.onResolve({ filter: /^yaml$/, namespace: "file" }, () => ({ path: "yaml", namespace: "lazy" }));
    builder.onLoad({ filter: /./, namespace: "lazy" }, () => ({
      contents: `export const parseDocument = (...args) => require("./node_modules/yaml/browser/dist/public-api.js").parseDocument(...args);`,
      resolveDir: ".",
    }));
  },
};

const dist = process.argv[2] ?? "dist";

const common: BuildOptions = {
  bundle: true,
  target: "es2023",
  mainFields: ["module", "main"],
  plugins: [lazyYaml],
  logLevel: "warning",
};

function buildCommand(name: string): Promise<unknown> {
  const contents = `
    import { runCommand } from "./src/cli/command.ts";
    import { command } from "./src/cli/commands/${name}.ts";
    module.exports.main = (words) => runCommand(command, words);`;
  return build({
    ...common,
    stdin: { contents, resolveDir: ".", loader: "ts" },
    outfile: `${dist}/cli/${name}.js`,
    platform: "node",
    format: "cjs",
    banner: { js: '(function (module, require) { "use strict";' },
    footer: { js: "})" },
  });
}

const commands = readdirSync("src/cli/commands").map((file) => basename(file, ".ts"));
rmSync(`${dist}/cli`, { recursive: true, force: true });
await Promise.all([
  build({
    ...common,
    entryPoints: ["src/api/index.ts"],
    outfile: `${dist}/index.js`,
    platform: "neutral",
    format: "esm",
  }),
  build({
    ...common,
    entryPoints: ["src/api/index.ts"],
    outfile: `${dist}/index.cjs`,
    platform: "neutral",
    format: "cjs",
  }),
  build({ ...common, entryPoints: ["src/cli/start.ts"], outfile: `${dist}/cli/start.cjs`, platform: "node" }),
  ...commands.map(buildCommand),
]);
for (const name of commands) writeCodeCache(`${dist}/cli/${name}`);
