/**
 * Some operands must be in SGPRs though the IR lets them differ between lanes: a callee's address, a descriptor.
 * Such an operation goes in a loop that takes the first lane's operands, serves every lane that has the same, and goes
 * round for the rest. The loop is ordinary IR, so the rest of the back end needs to know nothing of it.
 */
import type { Builder } from "../../ir/builder.ts";
import type { Func } from "../../ir/module.ts";
import { IntPredicate, Op } from "../../ir/ops.ts";
import { I1, I32, Kind, type Type, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { expandAll, forEachInstruction, redirectAll } from "../../passes/edit.ts";
import { fixShape } from "../../passes/shape/index.ts";
import type { Target } from "../../target/target.ts";
import { Divergence, Level } from "./divergence.ts";

const NONE: readonly number[] = [];

/** The operands that every active lane must agree on. */
function scalarOperands(value: Value): readonly number[] {
  return value.op === Op.Call && value.args[0].op !== Op.Address ? [0] : NONE;
}

export function insertWaterfalls(fn: Func, target: Target): void {
  const candidates: Value[] = [];
  for (const block of fn.blocks)
    for (const value of block.body) if (value.op >= Op.Call && scalarOperands(value).length > 0) candidates.push(value);
  if (candidates.length === 0) return;
  const divergence = new Divergence(fn, target);
  const divergent = new Map<Value, number[]>();
  for (const value of candidates) {
    const operands = scalarOperands(value).filter(
      (i) => divergence.levelAt(value.args[i], value.block ?? fn.blocks[0]) === Level.Divergent,
    );
    if (operands.length > 0) divergent.set(value, operands);
  }
  if (divergent.size === 0) return;
  const fields = new Map<Value, Value[]>();
  expandAll(
    fn,
    (value) => divergent.has(value),
    (builder, value) => serveInTurn(builder, value, divergent.get(value) as number[], fields),
  );
  forEachInstruction(fn, (value) => {
    if (value.op === Op.ExtractValue && fields.has(value.args[0]))
      value.replacement = (fields.get(value.args[0]) as Value[])[value.imm];
  });
  for (const block of fn.blocks) block.body = block.body.filter((value) => value.replacement === null);
  redirectAll(fn);
  fixShape(fn);
}

function split(b: Builder, value: Value): Value[] {
  if (value.type.bits <= 32) return [value];
  return Array.from({ length: value.type.bits / 32 }, (_, i) => b.emit(Op.Word, I32, [value], 0, i));
}

function join(b: Builder, type: Type, words: Value[]): Value {
  return words.length === 1 ? words[0] : b.emit(Op.Tuple, type, words);
}

/** A struct result has no value of its own; its fields go in `fields`. */
function serveInTurn(b: Builder, value: Value, operands: readonly number[], fields: Map<Value, Value[]>): Value | null {
  const { fn } = b;
  const [header, serve, latch, after] = [fn.newBlock(), fn.newBlock(), fn.newBlock(), fn.newBlock()];
  b.jump(header);
  b.block = header;
  const args = value.args.slice();
  const tests: Value[] = [];
  for (const index of operands) {
    const words = split(b, args[index]);
    const first = words.map((word) => b.intrinsic("amdgcn.readfirstlane", I32, [word]));
    words.forEach((word, i) => tests.push(b.emit(Op.ICmp, I1, [word, first[i]], 0, IntPredicate.Eq, I32)));
    args[index] = join(b, args[index].type, first);
  }
  const served = tests.reduce((all, test) => b.binary(Op.And, all, test));
  b.branch(served, serve, latch);

  b.block = serve;
  const result = b.emit(value.op, value.type, args, value.flags, value.imm, value.data);
  result.imm2 = value.imm2;
  const isStruct = value.type.kind === Kind.Struct;
  const results = isStruct
    ? value.type.fields.map((_, i) => b.extractValue(result, i))
    : value.type === VOID
      ? []
      : [result];
  const words = results.map((each) => split(b, each));
  b.jump(latch);

  b.block = latch;
  const merged = words.map((list) => list.map((word) => b.phi(word.type, [fn.undef(word.type), word])));
  b.branch(served, after, header);
  b.block = after;
  const joined = merged.map((list, i) => join(b, results[i].type, list));
  if (isStruct) fields.set(value, joined);
  return isStruct ? null : (joined[0] ?? null);
}
