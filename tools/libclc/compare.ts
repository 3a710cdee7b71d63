/**
 * Judges a run against a reference that has more than one right answer. The words that differ from its plain answer are
 * looked at again under one seed after another, until each is explained:
 *
 * - if every answer is a NaN, any NaN is right;
 * - if the answers lie close together, a word must lie among them, or no further outside than they are apart;
 * - if they are all over the place, the word is undefined.
 *
 * A word that is the same in every answer must therefore match exactly.
 */
import type { Launch, LaunchResult, LaunchSuccess } from "../../src/launch/launch.ts";
import type { Temper } from "./inputs.ts";

export interface Verdict {
  /**
   * `allowed`: some words differ as the IR allows. `partial`: some are undefined, and the rest are right.
   * `skipped`: the reference faults on every input tried.
   */
  readonly kind: "identical" | "allowed" | "partial" | "skipped" | "mismatch" | "fault";
  readonly detail: string;
}

export interface Contest {
  readonly launch: (temper: Temper) => Launch;
  /** Seed 0 gives the plain answer. */
  readonly reference: (launch: Launch, seed: number) => LaunchResult;
  readonly subject: (launch: Launch) => LaunchResult;
}

const SEEDS = 48;
/** Answers further apart than this, as integers, say nothing of what is right. */
const CLOSE = 4096;

class Difference {
  private least = 0;
  private most = 0;
  private alwaysNaN: boolean;

  constructor(
    readonly buffer: string,
    readonly at: number,
    readonly expected: number,
    readonly actual: number,
  ) {
    this.alwaysNaN = isNaNWord(expected);
  }

  observe(word: number): void {
    const distance = (word - this.expected) | 0;
    this.least = Math.min(this.least, distance);
    this.most = Math.max(this.most, distance);
    this.alwaysNaN &&= isNaNWord(word);
  }

  get standing(): "allowed" | "undefined" | "wrong" {
    const spread = this.most - this.least;
    const distance = (this.actual - this.expected) | 0;
    if (spread > CLOSE) return !this.alwaysNaN ? "undefined" : isNaNWord(this.actual) ? "allowed" : "wrong";
    return distance >= this.least - spread && distance <= this.most + spread ? "allowed" : "wrong";
  }
}

/** A single, or the upper word of a double. */
function isNaNWord(word: number): boolean {
  return (word & 0x7fffffff) > 0x7f800000;
}

function wordsOf({ buffers }: LaunchSuccess, name: string): Int32Array {
  const bytes = buffers.get(name)!;
  return new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
}

function findDifferences(expected: LaunchSuccess, actual: LaunchSuccess): Difference[] {
  const differences: Difference[] = [];
  for (const name of expected.buffers.keys()) {
    const [want, got] = [wordsOf(expected, name), wordsOf(actual, name)];
    for (let i = 0; i < want.length; i++)
      if (want[i] !== got[i]) differences.push(new Difference(name, 4 * i, want[i], got[i]));
  }
  return differences;
}

function judgeLaunch({ reference, subject }: Contest, launch: Launch): Verdict {
  const expected = reference(launch, 0);
  if (!expected.ok) return { kind: "skipped", detail: expected.error };
  const actual = subject(launch);
  const differences = actual.ok ? findDifferences(expected, actual) : [];
  if (actual.ok && differences.length === 0) return { kind: "identical", detail: "" };
  let wrong = differences;
  for (let seed = 1; seed <= SEEDS && (wrong.length > 0 || !actual.ok); seed++) {
    const other = reference(launch, seed);
    if (!other.ok) return { kind: "skipped", detail: `with other garbage, ${other.error}` };
    for (const each of wrong) each.observe(wordsOf(other, each.buffer)[each.at >> 2]);
    wrong = wrong.filter(({ standing }) => standing === "wrong");
  }
  if (!actual.ok) return { kind: "fault", detail: actual.error };
  if (wrong.length === 0) {
    return { kind: differences.some(({ standing }) => standing === "undefined") ? "partial" : "allowed", detail: "" };
  }
  const hex = (word: number): string => `0x${(word >>> 0).toString(16).padStart(8, "0")}`;
  const [{ buffer, at, actual: got, expected: want }] = wrong;
  return {
    kind: "mismatch",
    detail: `the word at byte ${at} of ${buffer} is ${hex(got)}, expected ${hex(want)} (${wrong.length} wrong)`,
  };
}

/** On the wildest inputs that the reference takes. */
export function judge(contest: Contest, tempers: readonly Temper[]): Verdict {
  let verdict: Verdict = { kind: "skipped", detail: "no inputs" };
  for (const temper of tempers) {
    verdict = judgeLaunch(contest, contest.launch(temper));
    if (verdict.kind !== "skipped") break;
  }
  return verdict;
}
