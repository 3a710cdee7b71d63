/**
 * Mutations of IR and assembly, by token and by line. A token is mostly replaced by one of its own kind, and often
 * everywhere at once, so that the types still agree and the text gets past the reader.
 */
import type { Random } from "../../src/support/random.ts";
import { changeCount, nearNumber } from "./numbers.ts";

export interface Vocabulary {
  /** Matches every token, and captures it. */
  readonly token: RegExp;
  /** Something to stand in a token's place; null where any other token like it will do. */
  readonly substitute: (random: Random, token: string) => string | null;
  /** A line from elsewhere. */
  readonly line: (random: Random) => string;
}

/** Each group lists words that can stand for each other. */
export function synonyms(groups: readonly string[]): (random: Random, token: string) => string | null {
  const groupOf = new Map<string, string[]>();
  for (const words of groups.map((group) => group.trim().split(/\s+/))) {
    for (const word of words) if (!groupOf.has(word)) groupOf.set(word, words);
  }
  return (random, token) => (groupOf.has(token) ? random.pick(groupOf.get(token)!) : null);
}

export function mutateText(random: Random, seed: string, vocabulary: Vocabulary): string {
  let text = seed;
  for (let left = changeCount(random); left > 0; left--) {
    text = random.chance(0.85) ? changeToken(random, text, vocabulary) : changeLine(random, text, vocabulary);
  }
  return text;
}

function changeLine(random: Random, text: string, vocabulary: Vocabulary): string {
  const lines = text.split("\n");
  const kind = random.below(4);
  const added =
    kind === 0
      ? []
      : kind === 1
        ? lines.splice(random.below(lines.length), 1)
        : [kind === 2 ? random.pick(lines) : vocabulary.line(random)];
  return lines.toSpliced(random.below(lines.length), Number(kind === 0), ...added).join("\n");
}

function changeToken(random: Random, text: string, vocabulary: Vocabulary): string {
  // The tokens are at the odd places.
  const parts = text.split(vocabulary.token);
  const anyPlace = (): number => 2 * random.below(parts.length >> 1) + 1;
  if (parts.length < 3) return text;
  for (let tries = 0; ; tries++) {
    const at = anyPlace();
    const token = parts[at];
    if (tries === 8 || random.chance(0.04)) return parts.with(at, random.pick(["", parts[anyPlace()]])).join("");
    const other = vocabulary.substitute(random, token) ?? renumber(random, token) ?? namesake(random, token, parts);
    if (other === null || other === token) continue;
    const everywhere = random.chance(/^[%@]|^-?\d/.test(token) ? 0.1 : 0.7);
    return (everywhere ? parts.map((part) => (part === token ? other : part)) : parts.with(at, other)).join("");
  }
}

/** Changes a number that is a token, or that is within one, as in `v12` or `"1,64"`. */
function renumber(random: Random, token: string): string | null {
  const numbers = [...token.matchAll(/0x[\da-f]+|\d+/gi)];
  if (numbers.length === 0 || /^[%@]|_[a-z]\d/i.test(token)) return null;
  const { 0: digits, index } = random.pick(numbers);
  return token.slice(0, index) + nearNumber(random, BigInt(digits)) + token.slice(index + digits.length);
}

/** Another token of the text that starts alike. */
function namesake(random: Random, token: string, parts: readonly string[]): string | null {
  if (!/^([%@."\\]|[a-z]+_|[A-Z])/.test(token)) return null;
  const start = /^[A-Z]/.test(token) ? /^[A-Z]/ : { test: (part: string): boolean => part[0] === token[0] };
  return random.pick(parts.filter((part) => start.test(part)));
}
