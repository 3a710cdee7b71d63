/** What every subcommand shares: `--help`, `--version`, how errors are shown, and the exit codes. */
import manifest from "../../package.json" with { type: "json" };
import { type Diagnostic, formatDiagnostic, SkerryError } from "../support/diagnostics.ts";
import { helpText, type Usage, UsageError } from "./arguments.ts";
import { isTerminal, print, Stream } from "./files.ts";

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
  readonly run: (words: readonly string[]) => Exit;
}

export function versionText(): string {
  return `skerry ${manifest.version}\n`;
}

export function runCommand(command: Command, words: readonly string[]): Exit {
  const flags = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  try {
    if (flags.some((word) => /^(--?help|-h)$/.test(word))) print(Stream.Output, helpText(command.usage));
    else if (flags.some((word) => /^--?version$/.test(word))) print(Stream.Output, versionText());
    else return command.run(words);
    return Exit.Done;
  } catch (error) {
    if (error instanceof SkerryError) {
      showDiagnostics(error.diagnostics);
      return Exit.BadInput;
    }
    if (error instanceof UsageError) {
      showDiagnostics([{ severity: "error", message: error.message }]);
      print(Stream.Error, `'${`skerry ${command.name}`.trimEnd()} --help' shows the usage\n`);
      return command.usageExit ?? Exit.BadUsage;
    }
    showInternalError(error);
    return Exit.Internal;
  }
}

function showInternalError(error: unknown): void {
  print(Stream.Error, `skerry: internal error: ${error instanceof Error ? error.message : String(error)}\n`);
  const origin = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  if (process.env.SKERRY_TRACE && origin instanceof Error) print(Stream.Error, `${origin.stack}\n`);
  else print(Stream.Error, "This is a fault in skerry. SKERRY_TRACE=1 shows where it happened.\n");
}

export function showDiagnostics(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.length === 0) return;
  const colour = !process.env.NO_COLOR && process.env.TERM !== "dumb" && isTerminal(Stream.Error);
  const lines = diagnostics.map((diagnostic) => {
    const text = `${formatDiagnostic(diagnostic, "skerry")}\n`;
    const label = ` ${diagnostic.severity}:`;
    return colour ? text.replace(label, `\x1b[1;${diagnostic.severity === "error" ? 31 : 35}m${label}\x1b[0m`) : text;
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
      each.location !== undefined || each.message.startsWith(file)
        ? each
        : { ...each, message: `${file}: ${each.message}` };
    throw new SkerryError(error.diagnostics.map(named));
  }
}
