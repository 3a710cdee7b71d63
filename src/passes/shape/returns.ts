/** Leaves a function with one `Return`. An `Unreachable` that is still there follows a trap or a call, and returns too. */
import { Builder } from "../../ir/builder.ts";
import { mapped } from "../../ir/lists.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { I32, type Type, VOID } from "../../ir/types.ts";
import { NO_ARGS, type Value } from "../../ir/value.ts";

/** With `inNewBlock`, the return is in a new last block even if there was only one. */
export function mergeReturns(fn: Func, inNewBlock: boolean): void {
  const ends = fn.blocks.filter((block) => block.succs.length === 0);
  const model = ends.find((block) => block.terminator.op === Op.Return);
  if (ends.length === 1 && model !== undefined && !inNewBlock) return;
  const result = fn.signature.result;
  const types = model?.terminator.args.map((arg) => arg.type) ?? (result === VOID || fn.lowered ? [] : [result]);
  const exit = new Builder(fn, fn.newBlock());
  const operands = ends.map((block) => block.body.pop()!.args);
  const builders = ends.map((block) => new Builder(fn, block));

  const merge = (type: Type, index: number): Value => {
    const values = operands.map((args) => args[index] ?? fn.undef(type));
    if (!fn.lowered || type.bits <= 32) return exit.phi(type, values);
    // A lowered phi is one word.
    const mergeWord = (word: number): Value =>
      exit.phi(
        I32,
        mapped(values, (value, i) => builders[i].emit(Op.Word, I32, [value], 0, word)),
      );
    return exit.emit(
      Op.Tuple,
      type,
      Array.from({ length: type.bits / 32 }, (_, word) => mergeWord(word)),
    );
  };
  exit.emit(Op.Return, VOID, types.length === 0 ? NO_ARGS : [merge(types[0], 0)]);
  for (const builder of builders) builder.jump(exit.block);
}
