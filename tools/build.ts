/**
 * Builds `dist/`, or the folder given: the library as one ES module, and under `node/` the parts of the command and of
 * the CommonJS library, with V8's bytecode for them.
 */
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { buildParts } from "./build-parts.ts";
import { COMMON_OPTIONS, licencesOf } from "./bundling.ts";

const dist = process.argv[2] ?? "dist";
const parts = resolve(dist, "node");

rmSync(parts, { recursive: true, force: true });
const [metafile] = await Promise.all([
  buildParts(parts),
  build({ ...COMMON_OPTIONS, entryPoints: ["src/api/index.ts"], outfile: `${dist}/index.js`, platform: "neutral" }),
]);
writeFileSync(`${dist}/LICENSES.txt`, licencesOf([metafile]));

// In a process of its own, which has none of this one's flags.
const store = "require(`${process.argv[1]}/start.cjs`).loaderFor(process.argv[1], require).storeBytecode()";
execFileSync(process.execPath, ["-e", store, parts], { stdio: "inherit", env: { ...process.env, NODE_OPTIONS: "" } });
