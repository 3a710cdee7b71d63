/**
 * A JSON reader that does three things `JSON.parse` cannot: it keeps large integers exact, remembers where each
 * object and array starts, and takes the `NaN` and `Infinity` that Python writes. One pass over the text.
 */
import { inputError, NO_POSITION, type SkerryError, type SourceText } from "../support/diagnostics.ts";

/** An integer that a double cannot hold is a bigint. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

export const MAX_DEPTH = 200;
export const TOO_DEEP = `values are nested more than ${MAX_DEPTH} deep`;
const WORDS: readonly (readonly [string, Json])[] = [
  ["true", true],
  ["false", false],
  ["null", null],
  ["NaN", NaN],
  ["Infinity", Infinity],
  ["-Infinity", -Infinity],
];
const NUMBER = /-?\d+(\.\d+)?([eE][+-]?\d+)?/y;

export class JsonReader {
  private readonly text: string;
  private readonly starts = new Map<unknown, number>();
  private at: number;

  constructor(private readonly source: SourceText) {
    this.text = source.text;
    this.at = this.text.startsWith("\ufeff") ? 1 : 0;
  }

  read(): Json {
    const value = this.value(0);
    if (this.peek() !== "") throw this.error("expected the end of the file");
    return value;
  }

  /** Of an object or an array that `read` made. */
  positionOf(node: unknown): number {
    return this.starts.get(node) ?? NO_POSITION;
  }

  private value(depth: number): Json {
    const first = this.peek();
    if (depth > MAX_DEPTH) throw this.error(TOO_DEEP);
    if (first === "{") return this.object(depth);
    if (first === "[") return this.array(depth);
    if (first === '"') return this.string();
    NUMBER.lastIndex = this.at;
    const digits = NUMBER.exec(this.text);
    if (digits !== null) {
      this.at = NUMBER.lastIndex;
      const value = Number(digits[0]);
      const integer = digits[1] === undefined && digits[2] === undefined;
      return integer && Number.isFinite(value) && !Number.isSafeInteger(value) ? BigInt(digits[0]) : value;
    }
    const word = WORDS.find(([spelling]) => this.text.startsWith(spelling, this.at));
    if (word === undefined) throw this.error("expected a JSON value");
    this.at += word[0].length;
    return word[1];
  }

  private object(depth: number): JsonObject {
    const object = Object.create(null) as JsonObject;
    this.members(object, "}", () => {
      if (this.peek() !== '"') throw this.error("expected a key in double quotes");
      const key = this.string();
      if (key in object) throw this.error(`the key "${key}" appears twice`);
      if (!this.take(":")) throw this.error("expected ':'");
      object[key] = this.value(depth + 1);
    });
    return object;
  }

  private array(depth: number): Json[] {
    const array: Json[] = [];
    this.members(array, "]", () => array.push(this.value(depth + 1)));
    return array;
  }

  private members(node: Json, closer: string, member: () => void): void {
    this.starts.set(node, this.at++);
    if (this.take(closer)) return;
    do {
      if (this.peek() === closer) throw this.error(`JSON allows no comma before '${closer}'`);
      member();
    } while (this.take(","));
    if (!this.take(closer)) throw this.error(`expected ',' or '${closer}'`);
  }

  private string(): string {
    let end = this.at;
    let backslashes: number;
    do {
      end = this.text.indexOf('"', end + 1);
      if (end < 0) throw this.error("this string never ends");
      for (backslashes = 0; this.text[end - 1 - backslashes] === "\\";) backslashes++;
    } while (backslashes % 2 === 1);
    try {
      const value = JSON.parse(this.text.slice(this.at, end + 1)) as string;
      this.at = end + 1;
      return value;
    } catch {
      throw this.error("this string has a line break or a bad escape");
    }
  }

  /** The next character that is not white space; empty at the end. */
  private peek(): string {
    while (this.text.charCodeAt(this.at) <= 32) this.at++;
    return this.text.charAt(this.at);
  }

  private take(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  private error(message: string): SkerryError {
    const isComment = /^(\/[/*]|#)/.test(this.text.slice(this.at, this.at + 2));
    return inputError(isComment ? "JSON has no comments" : message, this.source, this.at);
  }
}
