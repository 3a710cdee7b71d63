/** Assembles a file that a command names. */
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { assemble, type AssembleOptions } from "../api/assemble.ts";
import type { Arguments } from "./arguments.ts";
import { showDiagnostics } from "./command.ts";
import { displayName, readInput } from "./files.ts";
import { targetOptions } from "./shared-options.ts";

/** Shows the warnings, and gives the object. */
export function assembleFile(path: string, args: Arguments): Uint8Array {
  const options = { ...targetOptions(args), file: displayName(path), readInclude: searchIn(args.all("-I")) };
  const { bytes, warnings } = assemble(readInput(path), options);
  showDiagnostics(warnings);
  return bytes;
}

/** Looks beside the file that asks, then in the folders given, then in the current one. */
function searchIn(folders: readonly string[]): AssembleOptions["readInclude"] {
  return (path, from) => {
    const places = isAbsolute(path) ? [path] : [dirname(from), ...folders, "."].map((folder) => join(folder, path));
    const file = places.find((place) => existsSync(place));
    return file === undefined ? null : { file, content: readInput(file) };
  };
}
