/** Numbers that have names in the syntax. */
import type { ExpressionScanner } from "../../../support/expression.ts";
import { didYouMean } from "../../../support/suggest.ts";
import { Generation } from "../../../target/chips.ts";

/** By number. */
export type Names = Readonly<Record<number, string | undefined>>;

export function numberOf(names: Names, name: string): number | undefined {
  for (const number in names) if (names[number] === name) return Number(number);
  return undefined;
}

export function readName(scanner: ExpressionScanner, names: Names, what: string): number {
  const start = scanner.start();
  const word = scanner.word();
  if (word === "") scanner.fail(`expected ${what}`);
  return (
    numberOf(names, word) ??
    scanner.fail(`'${word}' is not ${what}${didYouMean(word, Object.values(names).map(String))}`, start)
  );
}

/** A word that starts with `prefix` must be one of the names; anything else is an expression. */
export function readNameOrNumber(
  scanner: ExpressionScanner,
  names: Names,
  prefix: RegExp,
  what: string,
  most: number,
): number {
  return prefix.test(scanner.peekWord())
    ? readName(scanner, names, `${what} of this chip`)
    : scanner.integer(what, 0, most);
}

export function hex(value: number): string {
  return value < 0 ? `-0x${(-value).toString(16)}` : `0x${value.toString(16)}`;
}

export const PARAMETERS: Names = ["p10", "p20", "p0"];
export const CHANNELS = "xyzw";

export function exportTargets(generation: Generation): Names {
  const names: Record<number, string> = { 8: "mrtz" };
  for (let i = 0; i < 8; i++) names[i] = `mrt${i}`;
  for (let i = 0; i < 4; i++) names[12 + i] = `pos${i}`;
  if (generation >= Generation.Gfx10) Object.assign(names, { 16: "pos4", 20: "prim" });
  if (generation >= Generation.Gfx11) return { ...names, 21: "dual_src_blend0", 22: "dual_src_blend1" };
  for (let i = 0; i < 32; i++) names[32 + i] = `param${i}`;
  names[9] = "null";
  return names;
}
