/** Puts an instruction of lowered code under a condition or in a loop. Its results come out word by word, as phis must. */
import type { Builder } from "../../ir/builder.ts";
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { I32, Kind, type Type, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { forEachInstruction, redirectAll } from "../../passes/edit.ts";
import { removeDeadCode } from "../../passes/fold/dead-code.ts";

export function splitWords(b: Builder, value: Value): Value[] {
  if (value.type.bits <= 32) return [value];
  if (value.op === Op.Tuple && value.args.length === value.type.bits / 32) return value.args;
  return Array.from({ length: value.type.bits / 32 }, (_, i) => b.emit(Op.Word, I32, [value], 0, i));
}

export function joinWords(b: Builder, type: Type, words: Value[]): Value {
  return words.length === 1 ? words[0] : b.emit(Op.Tuple, type, words);
}

function resultTypes({ type }: Value): readonly Type[] {
  return type.kind === Kind.Struct ? type.fields : type === VOID ? [] : [type];
}

export class Guards {
  /** A struct has no value of its own, only its fields. */
  private readonly fields = new Map<Value, Value[]>();
  /** By value: a bit for each word that is read, so that the rest stay unread. */
  private readonly wordsRead: Int32Array;

  constructor(private readonly fn: Func) {
    this.wordsRead = findWordsRead(fn);
  }

  /** Emits a copy of `value` with these operands, and gives the words of its results. */
  repeat(b: Builder, value: Value, args: Value[]): Value[] {
    const copy = b.emit(value.op, value.type, args, value.flags, value.imm, value.data);
    copy.imm2 = value.imm2;
    const isStruct = value.type.kind === Kind.Struct;
    return resultTypes(value).flatMap((type, field) => {
      if (type === VOID) return [];
      const words = splitWords(b, isStruct ? b.extractValue(copy, field) : copy);
      const read = field === 0 ? this.wordsRead[value.id] : -1;
      return words.map((word, i) => (((read >> i) & 1) !== 0 ? word : this.fn.undef(word.type)));
    });
  }

  /** What stands for `value`, given the words of its results. */
  replace(b: Builder, value: Value, words: Value[]): Value | null {
    const results = resultTypes(value).map((type) =>
      type === VOID ? this.fn.undef(VOID) : joinWords(b, type, words.splice(0, Math.ceil(type.bits / 32))),
    );
    if (value.type.kind !== Kind.Struct) return results[0] ?? null;
    this.fields.set(value, results);
    return null;
  }

  /** Other lanes get undefined results. */
  wordsIf(b: Builder, condition: Value, value: Value, args: Value[]): Value[] {
    const [guarded, after] = [this.fn.newBlock(), this.fn.newBlock()];
    b.branch(condition, guarded, after);
    b.block = guarded;
    const words = this.repeat(b, value, args);
    b.jump(after);
    b.block = after;
    return words.map((word) => (word.op === Op.Undef ? word : b.phi(word.type, [this.fn.undef(word.type), word])));
  }

  runIf(b: Builder, condition: Value, value: Value): Value | null {
    return this.replace(b, value, this.wordsIf(b, condition, value, value.args));
  }

  /** After the last change. */
  finish(): void {
    const { fn, fields } = this;
    forEachInstruction(fn, (value) => {
      if (value.op === Op.ExtractValue) value.replacement = fields.get(value.args[0])?.[value.imm] ?? null;
    });
    for (const block of fn.blocks) block.body = block.body.filter((value) => value.replacement === null);
    redirectAll(fn);
    removeDeadCode(fn);
  }
}

/** By value: a bit for each of its words that something reads. For a struct, those of its first field. */
export function findWordsRead(fn: Func): Int32Array {
  const read = new Int32Array(fn.valueCount);
  for (const { phis } of fn.blocks) for (const phi of phis) for (const arg of phi.args) read[arg.id] = -1;
  for (const { body } of fn.blocks.toReversed()) {
    for (const { op, args, imm, id } of body.toReversed()) {
      const words = op === Op.Word ? 1 << imm : op !== Op.ExtractValue ? -1 : imm === 0 ? read[id] : 0;
      for (const arg of args) read[arg.id] |= words;
    }
  }
  return read;
}
