/**
 * Some operands must be in SGPRs though the IR lets them differ between lanes: a callee's address, a descriptor.
 * Such an operation goes in a loop that takes the first lane's operands, serves every lane that has the same, and goes
 * round for the rest. The loop is ordinary IR, so the rest of the back end needs to know nothing of it.
 */
import type { Builder } from "../../ir/builder.ts";
import type { Func } from "../../ir/module.ts";
import { IntPredicate, Op } from "../../ir/ops.ts";
import { I1, I32 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { expandAll } from "../../passes/edit.ts";
import { fixShape } from "../../passes/shape/index.ts";
import type { Target } from "../../target/target.ts";
import { Divergence, Level } from "./divergence.ts";
import { Guards, joinWords, splitWords } from "./guards.ts";
import { takesDerivatives } from "./helper-lanes.ts";
import { scalarOperands } from "./lane-needs.ts";

export function insertWaterfalls(fn: Func, target: Target): void {
  const candidates: Value[] = [];
  for (const block of fn.blocks)
    for (const value of block.body) if (value.op > Op.Phi && scalarOperands(value).length > 0) candidates.push(value);
  if (candidates.length === 0) return;
  const divergence = new Divergence(fn, target);
  /** For each such operand, whether each of its words differs between lanes. */
  const divergent = new Map<Value, Map<number, boolean[]>>();
  for (const value of candidates) {
    const differs = (operand: Value): boolean =>
      divergence.levelAt(operand, value.block ?? fn.blocks[0]) === Level.Divergent;
    const operands = scalarOperands(value).filter((i) => differs(value.args[i]));
    const wordsOf = ({ op, args }: Value): boolean[] => (op === Op.Tuple ? args.map(differs) : []);
    if (operands.length > 0) divergent.set(value, new Map(operands.map((i) => [i, wordsOf(value.args[i])])));
  }
  if (divergent.size === 0) return;
  const guards = new Guards(fn);
  expandAll(
    fn,
    (value) => divergent.has(value),
    (b, value) =>
      (takesDerivatives(value) ? serveTogether : serveInTurn)(b, guards, value, divergent.get(value) as Operands),
  );
  guards.finish();
  fixShape(fn);
}

type Operands = ReadonlyMap<number, readonly boolean[]>;

/** The operands of the one lane that `read` reads, and which lanes have the same. */
function chooseOperands(
  b: Builder,
  value: Value,
  operands: Operands,
  read: (word: Value) => Value,
): { args: Value[]; served: Value } {
  const args = value.args.slice();
  const tests: Value[] = [];
  for (const [index, differs] of operands) {
    const words = splitWords(b, args[index]).map((word, i, all) => {
      if (differs.length === all.length && differs.includes(true) && !differs[i]) return word;
      const chosen = read(word);
      tests.push(b.emit(Op.ICmp, I1, [word, chosen], 0, IntPredicate.Eq, I32));
      return chosen;
    });
    args[index] = joinWords(b, args[index].type, words);
  }
  return { args, served: tests.reduce((all, test) => b.binary(Op.And, all, test)) };
}

function serveInTurn(b: Builder, guards: Guards, value: Value, operands: Operands): Value | null {
  const [header, after] = [b.fn.newBlock(), b.fn.newBlock()];
  b.jump(header);
  b.block = header;
  const { args, served } = chooseOperands(b, value, operands, (word) =>
    b.intrinsic("amdgcn.readfirstlane", I32, [word]),
  );
  const results = guards.wordsIf(b, served, value, args);
  b.branch(served, after, header);
  b.block = after;
  return guards.replace(b, value, results);
}

/** A derivative needs the whole quad. So every lane samples on every turn, and keeps the result of its own. */
function serveTogether(b: Builder, guards: Guards, value: Value, operands: Operands): Value | null {
  const { fn } = b;
  const [loop, after] = [fn.newBlock(), fn.newBlock()];
  b.jump(loop);
  b.block = loop;
  const waiting = b.phi(I1, [fn.bool(true)]);
  const lane = b.intrinsic("skerry.first.lane", I32, [waiting]);
  const { args, served } = chooseOperands(b, value, operands, (word) =>
    b.intrinsic("amdgcn.readlane", I32, [word, lane]),
  );
  const results = guards.repeat(b, value, args).map((word) => {
    if (word.op === Op.Undef) return word;
    const kept = b.phi(I32, [fn.undef(I32)]);
    kept.args.push(b.emit(Op.Select, I32, [served, word, kept]));
    return kept.args[1];
  });
  waiting.args.push(b.binary(Op.And, waiting, b.binary(Op.Xor, served, fn.bool(true))));
  b.branch(b.intrinsic("skerry.any.lane", I1, [waiting.args[1]]), loop, after);
  b.block = after;
  return guards.replace(b, value, results);
}
