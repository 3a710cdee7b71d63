/**
 * The offset of `ds_swizzle_b32`. With bit 15 set it permutes each quad; without, it holds three five-bit masks, and a
 * lane reads from lane `((id & and) | or) ^ xor`. From gfx9 on, the top of the range rotates or does an FFT's shuffle.
 */
import type { ExpressionScanner } from "../../../support/expression.ts";
import { Generation } from "../../../target/chips.ts";
import { readName } from "./names.ts";

const QUAD = 0x8000;
const ROTATE = 0xc000;
const FFT = 0xe000;
const ALL = 31;
const MODES = ["QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE", "ROTATE", "FFT"];

function masks(and: number, or: number, xor: number): number {
  return and | (or << 5) | (xor << 10);
}

function isPowerOfTwo(value: number): boolean {
  return value > 0 && (value & (value - 1)) === 0;
}

export function printSwizzle(value: number): string | null {
  if (value >> 8 === QUAD >> 8)
    return `swizzle(QUAD_PERM,${[0, 2, 4, 6].map((shift) => (value >> shift) & 3).join(",")})`;
  if (value >= QUAD) return null;
  const and = value & ALL;
  const or = (value >> 5) & ALL;
  const xor = value >> 10;
  if (and === ALL && or === 0 && isPowerOfTwo(xor)) return `swizzle(SWAP,${xor})`;
  if (and === ALL && or === 0 && xor > 0 && isPowerOfTwo(xor + 1)) return `swizzle(REVERSE,${xor + 1})`;
  const group = 32 - and;
  if (group > 1 && isPowerOfTwo(group) && or < group && xor === 0) return `swizzle(BROADCAST,${group},${or})`;
  if ((and & or) !== 0 || (xor & ~and) !== 0) return null;
  const pattern = [16, 8, 4, 2, 1].map((bit) => (and & bit ? (xor & bit ? "i" : "p") : or & bit ? "1" : "0"));
  return `swizzle(BITMASK_PERM,"${pattern.join("")}")`;
}

export function readSwizzle(scanner: ExpressionScanner, generation: Generation): number | null {
  if (!scanner.acceptCall("swizzle")) return null;
  const modes = generation >= Generation.Gfx9 ? MODES : MODES.slice(0, -2);
  const value = readArguments(scanner, modes[readName(scanner, modes, "a swizzle mode of this chip")]);
  scanner.expect(")");
  return value;
}

function readArguments(scanner: ExpressionScanner, mode: string): number {
  const next = (what: string, least: number, most: number): number => {
    scanner.expect(",");
    return scanner.integer(what, least, most);
  };
  const groupSize = (least: number, most: number): number => {
    const start = scanner.start();
    const size = next("the group size", least, most);
    return isPowerOfTwo(size) ? size : scanner.fail("the group size must be a power of two", start);
  };
  switch (mode) {
    case "QUAD_PERM":
      return [0, 2, 4, 6].reduce((value, shift) => value | (next("a lane", 0, 3) << shift), QUAD);
    case "BROADCAST": {
      const size = groupSize(2, 32);
      return masks(32 - size, next("the lane", 0, size - 1), 0);
    }
    case "SWAP":
      return masks(ALL, 0, groupSize(1, 16));
    case "REVERSE":
      return masks(ALL, 0, groupSize(2, 32) - 1);
    case "ROTATE":
      return ROTATE | (next("the direction", 0, 1) << 10) | (next("the distance", 0, ALL) << 5);
    case "FFT":
      return FFT | next("the mask", 0, ALL);
    default: {
      scanner.expect(",");
      const start = scanner.start();
      const pattern = scanner.quoted();
      if (!/^[01pi]{5}$/.test(pattern)) scanner.fail("the mask must be five of 0, 1, p and i", start);
      const where = (letters: string): number =>
        pattern.split("").reduce((mask, letter) => (mask << 1) | Number(letters.includes(letter)), 0);
      return masks(where("pi"), where("1"), where("i"));
    }
  }
}
