/** `skerry as`. */
import { Arguments } from "../arguments.ts";
import { assembleFile } from "../assemble-file.ts";
import { type Command, Exit } from "../command.ts";
import { writeOutputs } from "../files.ts";
import { TARGET_OPTIONS } from "../shared-options.ts";

export const command: Command = {
  name: "as",
  usage: {
    synopsis: "as IN -o OUT [options]",
    summary:
      "Assembles LLVM's syntax to an ELF object. The chip and the triple default to the source's .amdgcn_target.",
    options: [
      { name: "-o", value: "OUT", help: "where the object goes; '-' is standard output" },
      { name: "-I", value: "FOLDER", help: "another folder to search for .include and .incbin" },
      ...TARGET_OPTIONS,
    ],
    example: "skerry as kernel.s --cpu gfx900 -o kernel.o",
  },
  run(words: readonly string[]): Exit {
    const args = new Arguments(words, command.usage.options);
    const input = args.onlyInput();
    const path = args.required("-o");
    writeOutputs([{ path, contents: assembleFile(input, args) }]);
    return Exit.Done;
  },
};
