/** Random expressions whose results depend on the other lanes. Each reads only lanes that have a defined value. */
import { randomExpression } from "./expressions.ts";
import { type Expression, expression } from "./program.ts";
import { choose, type Scope } from "./scope.ts";
import { BOOL, int, type ValueType, WORD } from "./types.ts";
import type { FunctionWriter } from "./writer.ts";

const REDUCTIONS = ["add", "and", "or", "xor", "min", "max", "umin", "umax"];

type Emit = (out: FunctionWriter, operand: string) => string;

export function laneOperation(scope: Scope): Expression {
  const { random, arenas } = scope;
  const on = (type: ValueType, emit: Emit) => (): Expression =>
    expression(WORD, [randomExpression({ ...scope, uniform: false }, type)], (out, [a]) => emit(out, a));
  const lane = random.below(64);
  const reduction = random.pick(REDUCTIONS);
  const pattern = random.pick([random.below(0x8000), 0x8000 | random.below(0x100)]);
  // Within a quad; a shift or a rotation within a row; a mirror.
  const control = random.pick([random.below(0x100), random.pick([0x100, 0x110, 0x120]) + random.between(1, 15), 0x140]);
  const hasDpp = scope.features.has("dpp");
  // The last wavefront has this lane too.
  const present = (out: FunctionWriter): string =>
    String(lane % (out.program.groupSize % out.waveSize || out.waveSize));
  const first: Emit = (out, a) => out.overloaded("amdgcn.readfirstlane", WORD, [a]);
  const permute: Emit = (out, a) => {
    // RDNA permutes each half of a wave64 by itself.
    const source = out.binary("xor", WORD, out.use(arenas.item), out.below(a, 32));
    return onWords(out, "ds.bpermute", [out.binary("shl", WORD, source, "2"), a]);
  };
  const scan: Emit = (out, a) => {
    const whole = onWords(out, "set.inactive.i32", [a, String(lane)]);
    const sum = out.binary("add", WORD, whole, moveBetweenLanes(out, "1", whole, control, lane));
    return onWords(out, "strict.wwm.i32", [moveBetweenLanes(out, sum, sum, 0x112, 1)]);
  };
  return choose(random, [
    [2, on(WORD, first)],
    [2, on(BOOL, (out, a) => out.binary("sub", WORD, ...ballot(out, a, lane % 4 === 0)))],
    [2, on(BOOL, (out, a) => countBelow(out, ...ballot(out, a, lane % 4 === 0)))],
    [scope.converged && 3, on(WORD, (out, a) => onWords(out, "readlane.i32", [a, present(out)]))],
    [1, on(WORD, (out, a) => onWords(out, "writelane.i32", [first(out, a), present(out), a]))],
    [1, on(WORD, (out, a) => onWords(out, `wave.reduce.${reduction}.i32`, [a, "0"]))],
    [1, on(WORD, (out, a) => onWords(out, "ds.swizzle", [a, String(pattern)]))],
    [hasDpp && 1, on(WORD, permute)],
    [hasDpp && 2, on(WORD, (out, a) => moveBetweenLanes(out, "7", a, control, lane))],
    [hasDpp && 2, on(WORD, scan)],
  ]);
}

/** An `amdgcn` intrinsic from words to a word. */
export function onWords(out: FunctionWriter, name: string, operands: readonly string[]): string {
  return out.intrinsic(
    `amdgcn.${name}`,
    "i32",
    operands.map((operand) => ["i32", operand]),
  );
}

/** Its low and its high word. An `i64` is allowed in wave32 too. */
function ballot(out: FunctionWriter, condition: string, isWide: boolean): [string, string] {
  const [type, pair] = [int(isWide ? 64 : out.waveSize), int(64)];
  const votes = out.intrinsic(`amdgcn.ballot.${type.text}`, type.text, [["i1", condition]]);
  const mask = out.convert("zext", type, votes, pair);
  return [
    out.convert("trunc", pair, mask, WORD),
    out.convert("trunc", pair, out.binary("lshr", pair, mask, "32"), WORD),
  ];
}

function countBelow(out: FunctionWriter, low: string, high: string): string {
  return onWords(out, "mbcnt.hi", [high, onWords(out, "mbcnt.lo", [low, "0"])]);
}

/** The bits of `variant` choose the banks that are written, and whether a lane with no source gets zero. */
function moveBetweenLanes(out: FunctionWriter, old: string, source: string, control: number, variant: number): string {
  const words = [old, source, control, 15, variant < 48 ? 15 : variant & 15].map((each) => ["i32", `${each}`] as const);
  return out.intrinsic("amdgcn.update.dpp.i32", "i32", [...words, ["i1", String(variant % 2 === 0)]]);
}
