/** Reads a subcommand's arguments by a table of its options, which also gives its help. */
import { didYouMean } from "../support/suggest.ts";

export class UsageError extends Error {
  override readonly name = "UsageError";
}

export interface Option {
  /** With its dashes. */
  readonly name: string;
  /** What the help calls its value; a switch has none. */
  readonly value?: string;
  readonly help: string;
}

export interface Usage {
  /** What follows `skerry`. */
  readonly synopsis: string;
  readonly summary: string;
  readonly options: readonly Option[];
  readonly example: string;
}

export class Arguments {
  readonly inputs: string[] = [];
  private readonly values = new Map<string, string[]>();

  constructor(words: readonly string[], options: readonly Option[]) {
    for (let i = 0; i < words.length; i++) {
      const word = words[i];
      if (word === "--") {
        this.inputs.push(...words.slice(i + 1));
        break;
      }
      if (word === "-" || !word.startsWith("-")) {
        this.inputs.push(word);
        continue;
      }
      // A value follows a long name after `=`, a short one directly, and either as the next word.
      const [, name, joined] = /^(--[^=]*|-.)(?:=?(.+)|=)?$/s.exec(word)!;
      const option = options.find((each) => each.name === name);
      if (option === undefined) {
        const whole = word.split("=")[0];
        const known = options.map((each) => each.name);
        throw new UsageError(`unknown option '${whole}'${didYouMean(whole, known)}`);
      }
      if (option.value === undefined && joined !== undefined) throw new UsageError(`${name} takes no value`);
      const value = option.value === undefined ? "" : (joined ?? (word.endsWith("=") ? undefined : words[++i]));
      if (value === undefined) throw new UsageError(`${name} needs a value: ${option.value}`);
      this.values.set(name, [...this.all(name), value]);
    }
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  all(name: string): readonly string[] {
    return this.values.get(name) ?? [];
  }

  /** The last value given. */
  get(name: string): string | undefined {
    return this.all(name).at(-1);
  }

  required(name: string): string {
    const value = this.get(name);
    if (value === undefined) throw new UsageError(`${name} is missing`);
    return value;
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const value = this.get(name);
    return value === undefined ? undefined : oneOf(name, value, choices);
  }

  count(name: string): number | undefined {
    const value = this.get(name);
    if (value === undefined) return undefined;
    if (value.trim() === "" || !Number.isSafeInteger(Number(value)) || Number(value) < 0) {
      throw new UsageError(`${name} takes a whole number, not '${value}'`);
    }
    return Number(value);
  }

  onlyInput(): string {
    if (this.inputs.length === 0) throw new UsageError("no input file; '-' stands for standard input");
    if (this.inputs.length > 1) throw new UsageError(`one input file is expected, not ${this.inputs.length}`);
    return this.inputs[0];
  }
}

export function oneOf<Choice extends string>(name: string, value: string, choices: readonly Choice[]): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  throw new UsageError(`${name} takes ${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}, not '${value}'`);
}

export function helpText({ synopsis, summary, options, example }: Usage): string {
  const rows = options.map(({ name, value, help }) => [value === undefined ? name : `${name} ${value}`, help]);
  const table = rows.length === 0 ? "" : `options:\n${formatColumns(rows, "  ")}\n`;
  return `usage: skerry ${synopsis}\n\n${summary}\n\n${table}example:\n  ${example}\n`;
}

export function formatColumns(rows: readonly (readonly string[])[], indent = ""): string {
  const widths = (rows.at(0) ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column].length), 0),
  );
  const line = (row: readonly string[]): string => row.map((cell, column) => cell.padEnd(widths[column])).join("  ");
  return rows.map((row) => `${indent}${line(row).trimEnd()}\n`).join("");
}
