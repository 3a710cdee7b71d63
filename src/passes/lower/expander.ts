/**
 * A folding builder that takes any scalar operation on a type that fills its registers, and expands those that the
 * chip lacks. An expansion emits through the same builder, so it may ask for operations that are themselves expanded.
 */
import type { Func } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { I1, I32, Kind, type Type } from "../../ir/types.ts";
import type { Payload, Value } from "../../ir/value.ts";
import { inputError, NO_POSITION, type SkerryError } from "../../support/diagnostics.ts";
import type { Target } from "../../target/target.ts";
import { FoldingBuilder } from "../fold/builder.ts";
import { countTrailingZeros } from "../fold/known-bits.ts";

/** The types that the table tells apart, as bits of a set. */
export const enum On {
  Condition = 1 << 0,
  Word = 1 << 1,
  Pair = 1 << 2,
  /** An integer of three words or more. */
  Wide = 1 << 3,
  Half = 1 << 4,
  BFloat = 1 << 5,
  Single = 1 << 6,
  Double = 1 << 7,
  Multiword = Pair | Wide,
  Integers = Word | Multiword,
  Floats = Half | BFloat | Single | Double,
}

const COLUMNS = 8;

export interface Operation {
  readonly op: Op;
  readonly type: Type;
  readonly args: Value[];
  readonly flags: number;
  readonly imm: number;
  /** The operand's type for a test or a conversion; otherwise the result's. */
  readonly from: Type;
}

/** Null leaves the operation as it is. */
export type Expansion = (b: Expander, operation: Operation) => Value | null;

export class ExpansionTable {
  private readonly cells = new Array<Expansion | null>(Op.Tuple * COLUMNS).fill(null);

  /** A later row overrides an earlier one. */
  add(ops: readonly Op[], types: number, expansion: Expansion | null): void {
    for (let rest = types; rest !== 0; rest &= rest - 1) {
      const column = countTrailingZeros(rest);
      for (let i = 0; i < ops.length; i++) this.cells[ops[i] * COLUMNS + column] = expansion;
    }
  }

  /** Tests go by their operand's type, and everything else by its result's. */
  find(op: Op, type: Type, data: Payload): Expansion | null {
    if (op >= Op.Tuple) return null;
    return this.cells[op * COLUMNS + columnOf(op >= Op.ICmp && op <= Op.IsFpClass ? (data as Type) : type)];
  }
}

function columnOf(type: Type): number {
  if (type.kind === Kind.Int) return type === I32 ? 1 : type === I1 ? 0 : 2;
  return type.kind === Kind.Vector ? 3 : 4 + type.kind - Kind.Half;
}

function operationOf(op: Op, type: Type, args: Value[], flags: number, imm: number, data: Payload): Operation {
  return { op, type, args, flags, imm, from: (data as Type | null) ?? type };
}

export class Expander extends FoldingBuilder {
  constructor(
    fn: Func,
    target: Target,
    private readonly expansions: ExpansionTable,
  ) {
    super(fn, target);
  }

  override emit(op: Op, type: Type, args: Value[], flags = 0, imm = 0, data: Payload = null): Value {
    const expansion = this.expansions.find(op, type, data);
    const expanded = expansion === null ? null : expansion(this, operationOf(op, type, args, flags, imm, data));
    return expanded ?? this.build(op, type, args, flags, imm, data, null);
  }

  override adopt(value: Value): Value {
    const { op, type, args, flags, imm, data } = value;
    const expansion = this.expansions.find(op, type, data);
    const expanded = expansion === null ? null : expansion(this, operationOf(op, type, args, flags, imm, data));
    return expanded ?? this.build(op, type, args, flags, imm, data, value);
  }

  cast(op: Op, value: Value, from: Type, to: Type): Value {
    return this.emit(op, to, [value], 0, 0, from);
  }

  /** The diagnostic for the instruction that is being lowered. */
  unsupported(what: string): SkerryError {
    const message = `${what} is not supported on ${this.target.chip.name}`;
    return this.position === NO_POSITION ? this.fn.error(message) : inputError(message, this.fn.source, this.position);
  }
}
