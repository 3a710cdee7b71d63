/** What every subcommand shares: `--help`, `--version`, how errors are shown, and the exit codes. */
import manifest from "../../package.json" with { type: "json" };
import { type Diagnostic, formatDiagnostic, InternalError, SkerryError } from "../support/diagnostics.ts";
import { helpText, type Usage, UsageError } from "./arguments.ts";
import { print, Stream } from "./files.ts";
import { paintFor, Style } from "./terminal.ts";

export const enum Exit {
  Done = 0,
  /** The input is wrong or unsupported, or a launch faulted. */
  BadInput = 1,
  BadUsage = 2,
  /** A fault in skerry itself. */
  Internal = 70,
}

export interface Command {
  /** Empty for `skerry` itself. */
  readonly name: string;
  readonly usage: Usage;
  /** The exit code for wrong usage, where it is not the usual one. */
  readonly usageExit?: Exit;
  readonly run: (words: readonly string[]) => Exit | Promise<Exit>;
}

export function versionText(): string {
  return `skerry ${manifest.version}\n`;
}

export function runCommand(command: Command, words: readonly string[]): Exit | Promise<Exit> {
  const flags = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  try {
    const wantsHelp = flags.some((word) => /^(--?help|-h)$/.test(word));
    if (wantsHelp || flags.some((word) => /^--?version$/.test(word))) {
      print(Stream.Output, wantsHelp ? helpText(command.usage) : versionText());
      return Exit.Done;
    }
    const exit = command.run(words);
    return typeof exit === "number" ? exit : exit.catch((error) => showFailure(command, error));
  } catch (error) {
    return showFailure(command, error);
  }
}

function showFailure(command: Command, error: unknown): Exit {
  if (error instanceof SkerryError) {
    showDiagnostics(error.diagnostics);
    return Exit.BadInput;
  }
  if (error instanceof UsageError) {
    showDiagnostics([{ severity: "error", message: error.message }]);
    print(Stream.Error, `'${`skerry ${command.name}`.trimEnd()} --help' shows the usage\n`);
    return command.usageExit ?? Exit.BadUsage;
  }
  print(Stream.Error, internalErrorText(error, "skerry"));
  return Exit.Internal;
}

/** `subject` is the file that was being worked on, or the program's name. */
export function internalErrorText(error: unknown, subject: string): string {
  const origin = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const message = error instanceof Error ? error.message : String(error);
  const trace = process.env.SKERRY_TRACE && origin instanceof Error ? `${origin.stack}\n` : "";
  return (
    `${subject}: internal error: ${error instanceof InternalError ? "in the pass " : ""}${message}\n${trace}` +
    `This is a fault in skerry ${manifest.version}, on Node ${process.versions.node}. Please report it to the project ` +
    "with the input files, the command line, and what the command prints when SKERRY_TRACE=1 is set.\n"
  );
}

export function showDiagnostics(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.length === 0) return;
  const paint = paintFor(Stream.Error);
  const lines = diagnostics.map((diagnostic) => {
    const label = ` ${diagnostic.severity}:`;
    const style = diagnostic.severity === "error" ? Style.Error : Style.Warning;
    return `${formatDiagnostic(diagnostic, "skerry")}\n`.replace(label, paint(style, label));
  });
  print(Stream.Error, lines.join(""));
}

/** Names the file in errors that have no place within it, as those about a binary file. */
export function aboutFile<Result>(file: string, step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof SkerryError)) throw error;
    const named = (each: Diagnostic): Diagnostic =>
      each.location !== undefined || each.message.startsWith(file) || each.message.startsWith(`cannot read '${file}'`)
        ? each
        : { ...each, message: `${file}: ${each.message}` };
    throw new SkerryError(error.diagnostics.map(named));
  }
}
