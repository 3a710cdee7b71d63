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
    for (const op of ops) {
      for (let column = 0; column < COLUMNS; column++) {
        if (((types >> column) & 1) !== 0) this.cells[op * COLUMNS + column] = expansion;
      }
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
    const expanded = expansion?.(this, { op, type, args, flags, imm, from: (data as Type | null) ?? type });
    return expanded ?? super.emit(op, type, args, flags, imm, data);
  }

  override adopt(value: Value): Value {
    if (this.expansions.find(value.op, value.type, value.data) === null) return super.adopt(value);
    return this.emit(value.op, value.type, value.args, value.flags, value.imm, value.data);
  }

  /** The chip's own instruction, for an expansion that has prepared its operands. */
  native(op: Op, type: Type, args: Value[], imm = 0, data: Payload = null): Value {
    return super.emit(op, type, args, 0, imm, data);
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
