/** Builds the library's type declarations in `dist/types/`, and drops those that the entry point does not lead to. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const folder = "dist/types";
rmSync(folder, { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], { stdio: "inherit" });

// The loop also visits what it adds.
const reached = new Set([join(folder, "api/index.d.ts")]);
for (const file of reached) {
  for (const [, path] of readFileSync(file, "utf8").matchAll(/(?:from |import\()"(\.[^"]*)\.ts"/g)) {
    reached.add(join(dirname(file), `${path}.d.ts`));
  }
}
for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
  if (name.endsWith(".d.ts") && !reached.has(join(folder, name))) rmSync(join(folder, name));
}

// An ES module may use the types of a CommonJS one, but not the other way round.
writeFileSync(join(folder, "package.json"), '{ "type": "commonjs" }\n');
writeFileSync(join(folder, "index.d.mts"), 'export * from "./api/index.js";\n');
