/** Builds the playground's static files, in `dist/playground/`. */
import { build, type Plugin } from "esbuild";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMMON_OPTIONS, licencesOf } from "./bundling.ts";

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
const options = { ...COMMON_OPTIONS, minifyIdentifiers: true, metafile: true } as const;
const results = await Promise.all([
  build({ ...options, entryPoints: ["playground/engine/worker.ts"], outfile: `${folder}/worker.js` }),
  build({ ...options, entryPoints: ["playground/page/main.ts"], outfile: `${folder}/page.js`, plugins: [textImports] }),
]);
writeFileSync(`${folder}/LICENSES.txt`, licencesOf(results.map(({ metafile }) => metafile)));
for (const name of ["index.html", "style.css"]) copyFileSync(`playground/${name}`, `${folder}/${name}`);
