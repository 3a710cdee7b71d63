/** `skerry as`. */
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { assemble, type AssembleOptions } from "../../api/assemble.ts";
import { Arguments } from "../arguments.ts";
import { type Command, Exit, showDiagnostics } from "../command.ts";
import { displayName, readInput, writeOutputs } from "../files.ts";
import { TARGET_OPTIONS, targetOptions } from "../shared-options.ts";

export const command: Command = {
  name: "as",
  usage: {
    synopsis: "as IN -o OUT [options]",
    summary:
      "Assembles LLVM's syntax to an ELF object. The chip and the triple default to the source's .amdgcn_target.",
    options: [
      { name: "-o", value: "OUT", help: "where the object goes; '-' is standard output" },
      { name: "-I", value: "DIR", help: "another folder to search for .include and .incbin" },
      ...TARGET_OPTIONS,
    ],
    example: "skerry as kernel.s --cpu gfx900 -o kernel.o",
  },
  run(words: readonly string[]): Exit {
    const args = new Arguments(words, command.usage.options);
    const input = args.onlyInput();
    const path = args.required("-o");
    const options = { ...targetOptions(args), file: displayName(input), readInclude: searchIn(args.all("-I")) };
    const { bytes, warnings } = assemble(readInput(input), options);
    showDiagnostics(warnings);
    writeOutputs([{ path, contents: bytes }]);
    return Exit.Done;
  },
};

/** Looks beside the file that asks, then in the folders given, then in the current one. */
function searchIn(folders: readonly string[]): AssembleOptions["readInclude"] {
  return (path, from) => {
    const places = isAbsolute(path) ? [path] : [dirname(from), ...folders, "."].map((folder) => join(folder, path));
    const file = places.find((place) => existsSync(place));
    return file === undefined ? null : { file, content: readInput(file) };
  };
}
