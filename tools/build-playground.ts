/** Builds the playground's static files, in `dist/playground/`. */
import { build, type Plugin } from "esbuild";
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { COMMON_OPTIONS } from "./bundling.ts";

/** `import text from "PATH?text"` gives a file as it is written. */
const textImports: Plugin = {
  name: "text-imports",
  setup(builder) {
    builder.onResolve({ filter: /\?text$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path.replace(/\?text$/, "")),
      suffix: "?text",
    }));
    builder.onLoad({ filter: /./ }, ({ path, suffix }) =>
      suffix === "?text" ? { contents: readFileSync(path), loader: "text" } : null,
    );
  },
};

const folder = "dist/playground";
rmSync(folder, { recursive: true, force: true });
await Promise.all([
  build({ ...COMMON_OPTIONS, entryPoints: ["playground/engine/worker.ts"], outfile: `${folder}/worker.js` }),
  build({
    ...COMMON_OPTIONS,
    entryPoints: ["playground/page/main.ts"],
    outfile: `${folder}/page.js`,
    plugins: [textImports],
    minifyIdentifiers: true,
  }),
]);
for (const name of ["index.html", "style.css"]) copyFileSync(`playground/${name}`, `${folder}/${name}`);
