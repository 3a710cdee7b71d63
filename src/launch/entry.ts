/** A JSON value that knows its place in the file, so that every complaint about it can say where it is. */
import { inputError, type SkerryError } from "../support/diagnostics.ts";
import { didYouMean } from "../support/suggest.ts";
import { type JsonObject, MAX_DEPTH, TOO_DEEP } from "./json.ts";

/** Makes the error for a message about an object or an array of the file. */
export type Complain = (message: string, node: unknown) => SkerryError;

export class Entry {
  constructor(
    readonly value: unknown,
    /** `launches[0].args[2]`; empty for the whole file. */
    readonly place = "",
    private readonly complain: Complain = (message) => inputError(message),
    private readonly parent: unknown = null,
    private readonly depth = 0,
  ) {
    // An object that a caller has built may even hold itself.
    if (depth > MAX_DEPTH) throw complain(TOO_DEEP, parent);
  }

  get isPresent(): boolean {
    return this.value !== undefined;
  }

  get isObject(): boolean {
    return typeof this.value === "object" && this.value !== null && !Array.isArray(this.value);
  }

  error(message: string): SkerryError {
    const node = typeof this.value === "object" && this.value !== null ? this.value : this.parent;
    return this.complain(this.place === "" ? message : `${this.place}: ${message}`, node);
  }

  expected(what: string): SkerryError {
    if (!this.isPresent) return this.error(`is missing; expected ${what}`);
    return this.error(`expected ${what}, not ${describe(this.value)}`);
  }

  keys(): string[] {
    if (!this.isObject) throw this.expected("an object");
    return Object.keys(this.value as JsonObject);
  }

  allowKeys(known: readonly string[]): void {
    const unknown = this.keys().find((key) => !known.includes(key));
    if (unknown !== undefined) throw this.error(`unknown key "${unknown}"${didYouMean(unknown, known)}`);
  }

  get(key: string): Entry {
    if (!this.isObject) throw this.expected("an object");
    const place = this.place === "" ? key : `${this.place}.${key}`;
    return new Entry((this.value as JsonObject)[key], place, this.complain, this.value, this.depth + 1);
  }

  at(index: number): Entry {
    return new Entry(
      (this.value as unknown[])[index],
      `${this.place}[${index}]`,
      this.complain,
      this.value,
      this.depth + 1,
    );
  }

  items(): Entry[] {
    if (!Array.isArray(this.value)) throw this.expected("a list");
    return Array.from(this.value, (_, index) => this.at(index));
  }

  string(): string {
    if (typeof this.value !== "string") throw this.expected("a string");
    return this.value;
  }

  boolean(): boolean {
    if (typeof this.value !== "boolean") throw this.expected("true or false");
    return this.value;
  }

  integer(least: number, most: number): number {
    const value = this.value as number;
    if (!Number.isInteger(value) || value < least || value > most) {
      throw this.expected(`an integer from ${least} to ${most}`);
    }
    return value;
  }

  number(least: number, most: number): number {
    if (typeof this.value !== "number" || !(this.value >= least && this.value <= most)) {
      throw this.expected(`a number from ${least} to ${most}`);
    }
    return this.value;
  }

  /** The place of this string among `names`. */
  choice(names: readonly (string | null)[]): number {
    const known = names.filter((name) => name !== null);
    if (typeof this.value === "string" && known.includes(this.value)) return names.indexOf(this.value);
    if (known.length <= 8) throw this.expected(`one of ${known.join(", ")}`);
    throw this.error(`unknown name "${this.string()}"${didYouMean(this.string(), known)}`);
  }

  /** `read(this)`, or `otherwise` when the key is left out. */
  or<Result>(otherwise: Result, read: (entry: Entry) => Result): Result {
    return this.isPresent ? read(this) : otherwise;
  }
}

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}
