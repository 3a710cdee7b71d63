/** What all the bundles have in common. */
import type { BuildOptions, Plugin } from "esbuild";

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
  logLevel: "warning",
};
