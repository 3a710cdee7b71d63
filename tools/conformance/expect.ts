/** Judges launch results against an expect file, whose format is in `docs/testing.md`. */
import {
  decodeBase64,
  type ElementType,
  isFloatType,
  packElements,
  unpackElements,
} from "../../src/launch/elements.ts";
import { JsonReader } from "../../src/launch/json.ts";
import type { LaunchResult } from "../../src/launch/launch.ts";
import { SourceText } from "../../src/support/diagnostics.ts";
import { f16ToBits, f32ToBits, f64ToBits, SINGLE } from "../../src/support/float.ts";

/** What the start of one buffer must hold. */
export interface Rule {
  readonly type?: ElementType;
  readonly data?: readonly (number | bigint)[];
  readonly base64?: string;
  readonly ulp?: number;
  readonly abs?: number;
  readonly rel?: number;
  /** With 3, every fourth element is padding. */
  readonly lanes?: number;
  /** Elements that are expected to be NaN or infinite may be anything. */
  readonly finite_only?: boolean;
}

export interface Expectations {
  readonly launches: readonly { readonly args: readonly (Rule | null)[] }[];
}

export function readExpectations(text: string): Expectations {
  return new JsonReader(new SourceText("<expect>", text)).read() as unknown as Expectations;
}

/** A line for each launch that is wrong. With `flushes`, zero passes for an f32 denormal, as on TeraScale. */
export function judge(results: readonly LaunchResult[], expected: Expectations, flushes = false): string[] {
  if (results.length !== expected.launches.length) {
    return [`there are ${results.length} results for ${expected.launches.length} launches`];
  }
  return results.flatMap((result, index) => {
    if (!result.ok) return [`${result.name}: ${result.error}`];
    for (const [position, rule] of expected.launches[index].args.entries()) {
      const fault = rule === null ? null : judgeBuffer(result.args[position] ?? null, rule, flushes);
      if (fault !== null) return [`${result.name}: argument ${position} ${fault}`];
    }
    return [];
  });
}

export function judgeBuffer(bytes: Uint8Array | null, rule: Rule, flushes: boolean): string | null {
  if (bytes === null) return "is not a buffer";
  const type = rule.type ?? "u8";
  const wanted = rule.data === undefined ? decodeBase64(rule.base64 ?? "?") : packElements(type, rule.data);
  if (wanted === null) return "has a rule with no values";
  if (bytes.length < wanted.length) return `has ${bytes.length} bytes, expected ${wanted.length}`;
  const got = unpackElements(type, bytes.subarray(0, wanted.length));
  const want = unpackElements(type, wanted);
  const wrong = want.findIndex((each, i) => !(rule.lanes === 3 && i % 4 === 3) && !agrees(got[i], each, rule, flushes));
  return wrong < 0 ? null : `element ${wrong} (${type}) is ${got[wrong]}, expected ${want[wrong]}`;
}

function agrees(got: number | bigint, want: number | bigint, rule: Rule, flushes: boolean): boolean {
  const type = rule.type ?? "u8";
  const tolerance = Number(rule.abs ?? 0) + (rule.rel ?? 0) * Math.abs(Number(want));
  if (!isFloatType(type)) return distance(BigInt(got), BigInt(want)) <= tolerance;
  const [x, y] = [Number(got), Number(want)];
  if (!Number.isFinite(y)) return rule.finite_only === true || Object.is(x, y);
  if (!Number.isFinite(x)) return false;
  if (flushes && type === "f32" && x === 0 && Math.abs(y) < SINGLE.minNormal) return true;
  return Math.abs(x - y) <= tolerance || distance(ordinal(type, x), ordinal(type, y)) <= (rule.ulp ?? 0);
}

function distance(a: bigint, b: bigint): bigint {
  return a > b ? a - b : b - a;
}

/** Numbers a type's floats in order, with both zeros at 0. */
function ordinal(type: ElementType, value: number): bigint {
  const toBits = type === "f16" ? f16ToBits : type === "f32" ? f32ToBits : f64ToBits;
  const steps = BigInt(toBits(Math.abs(value)));
  return value < 0 ? -steps : steps;
}
