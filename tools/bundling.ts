/** What all the bundles have in common. */
import type { BuildOptions, Metafile, Plugin } from "esbuild";
import { readdirSync, readFileSync } from "node:fs";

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

export const COMMON_OPTIONS: BuildOptions = {
  bundle: true,
  target: "es2023",
  mainFields: ["module", "main"],
  plugins: [lazyYaml],
  // Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: "none",
  logLevel: "warning",
};

/** The licences of the packages that went into these bundles, which ask to be passed on with them. */
export function licencesOf(metafiles: readonly Metafile[]): string {
  const paths = metafiles.flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(paths.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const licence = (folder: string): string => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (file === undefined) throw new Error(`${folder} has no licence`);
    return `== ${folder.replace(/^.*node_modules\//, "")}\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
  };
  return [...folders].sort().map(licence).join("\n");
}
