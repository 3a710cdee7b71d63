/** `skerry cpus`. */
import { cpus } from "../../api/cpus.ts";
import { Arguments, formatColumns, UsageError } from "../arguments.ts";
import { type Command, Exit } from "../command.ts";
import { print, Stream } from "../files.ts";

export const command: Command = {
  name: "cpus",
  usage: {
    synopsis: "cpus [--json]",
    summary: "Lists the chips, one a line: its name, its generation, its usual triple and its other names.",
    options: [{ name: "--json", help: "print the list as JSON" }],
    example: "skerry cpus | grep polaris",
  },
  run(words: readonly string[]): Exit {
    const args = new Arguments(words, command.usage.options);
    if (args.inputs.length > 0) throw new UsageError(`unexpected argument '${args.inputs[0]}'`);
    const rows = cpus().map(({ name, generation, triple, aliases }) => [name, generation, triple, aliases.join(" ")]);
    print(Stream.Output, args.has("--json") ? `${JSON.stringify(cpus(), null, 2)}\n` : formatColumns(rows));
    return Exit.Done;
  },
};
