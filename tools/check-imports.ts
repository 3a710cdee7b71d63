/** Checks that imports under `src/` run one way, end in `.ts`, and reach Node only from `cli`. */
import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { posix } from "node:path";

/** What each room may import, beside itself and all that those rooms may. `docs/architecture.md` says why. */
const ROOMS: Readonly<Record<string, readonly string[]>> = {
  support: [],
  target: ["support"],
  ir: ["support"],
  llvm: ["ir"],
  launch: ["support"],
  interpret: ["ir", "launch"],
  passes: ["ir", "target"],
  isa: ["target"],
  object: ["target"],
  assembly: ["isa", "object"],
  codegen: ["isa", "passes"],
  emulate: ["isa", "object", "launch"],
  api: ["llvm", "interpret", "assembly", "codegen", "emulate"],
  cli: ["api"],
};

function mayImport(from: string, to: string): boolean {
  return from === to || ROOMS[from].some((each) => mayImport(each, to));
}

/** `path` counts from `src/`. */
export function importFaults(path: string, text: string): string[] {
  const room = path.split("/")[0];
  if (!Object.hasOwn(ROOMS, room)) return [`src/${path}: '${room}' is not a known room`];
  const faults: string[] = [];
  const report = (offset: number, fault: string): void => {
    faults.push(`src/${path}:${text.slice(0, offset).split("\n").length}: ${fault}`);
  };
  const imports = /^(?:import|export)\b[^;"=]*?\bfrom "([^"]+)"|^import "([^"]+)"|\b(?:import|require)\("([^"]+)"\)/gm;
  for (const match of text.matchAll(imports)) {
    const name = match[1] ?? match[2] ?? match[3];
    if (!name.startsWith(".")) {
      if (isBuiltin(name) && room !== "cli") report(match.index, `only cli may import '${name}'`);
      continue;
    }
    const imported = posix.join(posix.dirname(path), name);
    const other = imported.split("/")[0];
    if (imported === "../package.json" && room === "cli") continue;
    if (!name.endsWith(".ts")) report(match.index, `'${name}' does not end in .ts`);
    if (!mayImport(room, other)) report(match.index, `${room} may not import ${other}`);
  }
  for (const match of text.matchAll(/^export (let|var) /gm)) {
    report(match.index, "an export may not change, since the build copies it from part to part");
  }
  if (room !== "cli") {
    for (const match of text.matchAll(
      /(?<![\w.])(process\.(env|argv|exit|std\w+|hrtime|cwd)|Buffer\.\w+\(|__dirname)/g,
    )) {
      report(match.index, `only cli may use Node's '${match[0]}'`);
    }
  }
  return faults;
}

if (process.argv.at(1)?.endsWith("check-imports.ts")) {
  const paths = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".ts"));
  const faults = paths.flatMap((path) => importFaults(path.replaceAll("\\", "/"), readFileSync(`src/${path}`, "utf8")));
  console.log(faults.length > 0 ? faults.join("\n") : `the imports of ${paths.length} files run one way`);
  process.exitCode = faults.length > 0 ? 1 : 0;
}
