/** `skerry dis`. */
import { disassemble } from "../../api/disassemble.ts";
import { Arguments } from "../arguments.ts";
import { aboutFile, type Command, Exit } from "../command.ts";
import { displayName, readInput, STANDARD_STREAM, writeOutputs } from "../files.ts";

export const command: Command = {
  name: "dis",
  usage: {
    synopsis: "dis IN [options]",
    summary: "Prints an object or a code object as assembly that 'skerry as' turns back into the same code.",
    options: [
      { name: "-o", value: "OUT", help: "where the listing goes (default: standard output)" },
      { name: "--cpu", value: "CPU", help: "the chip; an object names its own" },
      { name: "--raw", help: "IN is bare machine code; a word that is no instruction is printed as .long" },
    ],
    example: "skerry dis kernel.o",
  },
  run(words: readonly string[]): Exit {
    const args = new Arguments(words, command.usage.options);
    const input = args.onlyInput();
    const options = { cpu: args.has("--raw") ? args.required("--cpu") : args.get("--cpu"), raw: args.has("--raw") };
    const bytes = readInput(input);
    const { text } = aboutFile(displayName(input), () => disassemble(bytes, options));
    writeOutputs([{ path: args.get("-o") ?? STANDARD_STREAM, contents: text }]);
    return Exit.Done;
  },
};
