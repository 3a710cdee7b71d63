/**
 * A random program, as a tree. Each node guards itself against undefined behaviour whatever its operands are, and
 * variables start as zero. So the tree stays a well-defined program when a statement is dropped or replaced by one of its
 * bodies, and when an expression is replaced by another of its type: which is all that shrinking needs.
 */
import type { ValueType } from "./types.ts";
import type { FunctionWriter } from "./writer.ts";

export interface Expression {
  readonly type: ValueType;
  readonly operands: Expression[];
  /** Writes its instructions, given the names of its operands, and returns its own. */
  readonly emit: (out: FunctionWriter, operands: string[]) => string;
}

export interface Statement {
  readonly operands: Expression[];
  readonly bodies: Statement[][];
  readonly emit: (out: FunctionWriter, operands: string[]) => void;
}

export interface Variable {
  readonly name: string;
  readonly type: ValueType;
  /** It is only given values that are the same in all lanes, though perhaps under a branch that is not. */
  readonly uniform: boolean;
}

/** Something that the kernel makes once, at its start, if it is used at all. A helper gets it as a parameter. */
export interface Resource {
  readonly type: (out: FunctionWriter) => string;
  readonly make: (out: FunctionWriter) => string;
}

export interface Signature {
  readonly parameters: readonly Variable[];
  /** The parameter whose last value is returned. */
  readonly result: Variable;
  /** The parameters that are passed `byval`. The function reads and writes them in memory. */
  readonly byValue: readonly Variable[];
  /** The result is stored through an `sret` pointer. */
  readonly returnsInMemory: boolean;
  /** Of both kinds of pointer. */
  readonly align: number;
  /** The size of one more `byval` argument, a copy of an arena's start; or zero. */
  readonly blockBytes: number;
}

export interface Helper extends Signature {
  readonly name: string;
  readonly attribute: string;
  readonly body: Statement[];
  /** The functions that call each other, this one among them. Empty if it is not recursive. */
  readonly cycle: readonly Helper[];
}

export interface Program {
  readonly seed: number;
  readonly body: Statement[];
  readonly helpers: readonly Helper[];
  /** The widths of the floats whose denormals are flushed. */
  readonly flushed: readonly number[];
  readonly groups: number;
  readonly groupSize: number;
  /** The sizes in X, Y and Z whose product that is. */
  readonly groupShape: readonly number[];
  /** It is run as a vertex shader, with one group's work-items for vertices. */
  readonly isShader: boolean;
  /** The kernel's three buffers, as they start: `%input`, `%output` and `%work`. */
  readonly buffers: readonly Uint8Array[];
  /** Its further arguments, all `i32`. */
  readonly scalars: readonly number[];
}

export const FEATURES = [
  "narrow",
  "wide",
  "odd",
  "half",
  "bfloat",
  "float",
  "double",
  "vectors",
  "aggregates",
  "division",
  "float-division",
  "branches",
  "loops",
  "irreducible",
  "maze",
  "returns",
  "calls",
  "indirect",
  "recursion",
  "byval",
  "private",
  "local",
  "constant",
  "flat",
  "unaligned",
  "copies",
  "barriers",
  "atomics",
  "wide-atomics",
  "float-atomics",
  "lanes",
  "dpp",
  "hardware",
  "flush",
  "flush-doubles",
] as const;

export type Feature = (typeof FEATURES)[number];

export function expression(type: ValueType, operands: Expression[], emit: Expression["emit"]): Expression {
  return { type, operands, emit };
}

export function constant(type: ValueType, text: string): Expression {
  return expression(type, [], () => text);
}

export function statement(operands: Expression[], emit: Statement["emit"], bodies: Statement[][] = []): Statement {
  return { operands, bodies, emit };
}

export function assignment(variable: Variable, value: Expression): Statement {
  return statement([value], (out, [name]) => out.set(variable, name));
}
