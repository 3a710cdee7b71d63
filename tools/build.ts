/** Bundles the library and the command into `dist/`. */
import { build } from "esbuild";

await build({
  entryPoints: ["src/api/index.ts"],
  outfile: "dist/index.js",
  bundle: true,
  format: "esm",
  target: "es2023",
});
