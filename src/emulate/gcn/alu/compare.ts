/** The vector comparisons. Their names spell out what they do, so they are derived from the name, not listed. */
import { type Lane, type LaneOp, op } from "./lane-op.ts";

/** For floats, these are false if an operand is a NaN; a leading `n` negates one. */
function relation(name: string): Lane | undefined {
  const relations: Record<string, Lane | undefined> = {
    f: () => 0,
    lt: (a, b) => (a < b ? 1 : 0),
    eq: (a, b) => (a === b ? 1 : 0),
    le: (a, b) => (a <= b ? 1 : 0),
    gt: (a, b) => (a > b ? 1 : 0),
    lg: (a, b) => (Math.abs(a - b) > 0 ? 1 : 0),
    ge: (a, b) => (a >= b ? 1 : 0),
    o: (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? 0 : 1),
  };
  const opposites: Record<string, string | undefined> = { ne: "eq", u: "o", t: "f", tru: "f" };
  if (relations[name] !== undefined) return relations[name];
  const opposite = relations[opposites[name] ?? name.slice(1)];
  return opposite && ((a, b, c, wave, lane) => opposite(a, b, c, wave, lane) ^ 1);
}

/** The bit of `v_cmp_class`'s mask that a float belongs to. */
function classOf(negative: boolean, exponent: number, topExponent: number, fraction: number, quiet: number): number {
  if (exponent === topExponent && fraction !== 0) return quiet === 0 ? 0 : 1;
  const fromZero = exponent === topExponent ? 3 : exponent !== 0 ? 2 : fraction !== 0 ? 1 : 0;
  return negative ? 5 - fromZero : 6 + fromZero;
}

function classTest(type: string): LaneOp {
  if (type === "f16") {
    return op("bit", ["i16", "i32"], (a, b) => (b >> classOf(a < 0, (a >> 10) & 31, 31, a & 0x3ff, a & 0x200)) & 1);
  }
  if (type === "f32") {
    return op("bit", ["i32", "i32"], (a, b) => (b >> classOf(a < 0, (a >> 23) & 255, 255, a << 9, a & 0x400000)) & 1);
  }
  return op("bit", ["b64", "i32"], (a, b, _c, wave) => {
    const high = wave.highA;
    return (b >> classOf(high < 0, (high >> 20) & 0x7ff, 0x7ff, (high << 12) | a, high & 0x80000)) & 1;
  });
}

export function comparison(name: string): LaneOp | undefined {
  // The signalling comparisons of gfx6 and gfx7, `v_cmps`, differ only in the exceptions that they raise.
  const [, test, type] = /^v_cmps?x?_([a-z]+)_(\w+)$/.exec(name) ?? [];
  if (test === undefined) return undefined;
  if (test === "class") return classTest(type);
  const holds = relation(test);
  if (holds === undefined) return undefined;
  if (type === "i64" || type === "u64") {
    const bias = type === "u64" ? 1 << 31 : 0;
    return op("bit", ["b64", "b64"], (a, b, c, wave, lane) => {
      const highA = wave.highA ^ bias;
      const highB = wave.highB ^ bias;
      return highA === highB ? holds(a ^ (1 << 31), b ^ (1 << 31), c, wave, lane) : holds(highA, highB, c, wave, lane);
    });
  }
  const known = (["f16", "f32", "f64", "i16", "u16", "i32", "u32"] as const).find((each) => each === type);
  return known && op("bit", [known, known], holds);
}
