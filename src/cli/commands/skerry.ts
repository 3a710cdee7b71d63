/** `skerry` with no subcommand, or with one that does not exist. */
import { didYouMean } from "../../support/suggest.ts";
import { formatColumns, helpText, UsageError } from "../arguments.ts";
import { type Command, Exit } from "../command.ts";
import { print, Stream } from "../files.ts";

const SUBCOMMANDS = [
  ["compile", "compile LLVM IR to an object, a code object or assembly"],
  ["llc", "the same compiler behind llc's command line"],
  ["as", "assemble to an ELF object"],
  ["dis", "disassemble an object, a code object or bare code"],
  ["run", "run kernels and shaders on the emulator"],
  ["draw", "run a pixel shader over a rectangle, and write a PNG"],
  ["playground", "serve the playground, which compiles and runs in a browser"],
  ["cpus", "list the chips"],
];

export const command: Command = {
  name: "",
  usage: {
    synopsis: "COMMAND [arguments]",
    summary: `A compiler back end, assembler, disassembler and strict emulator for AMD GPUs.\n\ncommands:\n${formatColumns(SUBCOMMANDS, "  ").trimEnd()}`,
    options: [
      { name: "--help", help: "show this, or after a command that command's options" },
      { name: "--version", help: "show the version" },
    ],
    example: "skerry compile kernel.ll --cpu gfx900 -o kernel.hsaco",
  },
  run(words: readonly string[]): Exit {
    const word = words.at(0);
    const unknown = word === "help" ? words.at(1) : word;
    if (unknown !== undefined) {
      const [kind, known] = unknown.startsWith("-")
        ? ["option", command.usage.options.map(({ name }) => name)]
        : ["command", SUBCOMMANDS.map(([name]) => name)];
      throw new UsageError(`unknown ${kind} '${unknown}'${didYouMean(unknown, known)}`);
    }
    print(word === "help" ? Stream.Output : Stream.Error, helpText(command.usage));
    return word === "help" ? Exit.Done : Exit.BadUsage;
  },
};
