/** What the rules for intrinsics are made of. */
import { Flag, Op } from "../../ir/ops.ts";
import { I32, Kind, type Type } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { CallSite } from "./calls.ts";
import type { FunctionBuilder } from "./function-builder.ts";

/** Gives the call's result, null for none, or undefined when the types are wrong. The caller checks the result's type. */
export type Rule = (builder: FunctionBuilder, site: CallSite) => Value | null | undefined;

/** By the name without `llvm.` and without type suffixes. */
export type Rules = Map<string, Rule>;

export type TypeTest = (type: Type) => boolean;

export const CONSTRAINED = "experimental.constrained.";

/** Each key of `rows` lists names, with spaces between. */
export function addRules<Row>(rules: Rules, make: (row: Row) => Rule, rows: Record<string, Row>, prefix = ""): void {
  for (const names in rows) {
    const rule = make(rows[names]);
    for (const name of names.split(" ")) rules.set(prefix + name, rule);
  }
}

/** An integer, or a vector of them. */
export function ints(type: Type): boolean {
  return type.element.kind === Kind.Int && type.kind !== Kind.Array;
}

/** A float, or a vector of them. */
export function floats(type: Type): boolean {
  return type.element.isFloat && type.kind !== Kind.Array;
}

/** A pointer, or a vector of them. */
export function pointers(type: Type): boolean {
  return type.element.kind === Kind.Pointer && type.kind !== Kind.Array;
}

export function isWord(type: Type): boolean {
  return type === I32;
}

/** The value passes `test`, and has as many elements as `shape`. */
export function shaped(value: Value, test: TypeTest, shape: Type): boolean {
  const type = value.type;
  return test(type) && type.length === shape.length && (type.kind === Kind.Vector) === (shape.kind === Kind.Vector);
}

/** There are `count` arguments, the first `uniform` of them of the result's type, which passes `test`. */
export function takes({ args, result }: CallSite, count: number, test: TypeTest, uniform: number = count): boolean {
  if (args.length !== count || !test(result)) return false;
  for (let i = 0; i < uniform; i++) if (args[i].type !== result) return false;
  return true;
}

/** An operation whose operands and result have one type. */
export function same(op: Op, count: number, test: TypeTest): Rule {
  return (builder, site) =>
    takes(site, count, test) ? builder.emit(op, site.result, site.args, site.flags & Flag.FastMath) : undefined;
}

export function constantArgument(builder: FunctionBuilder, argument: Value): number {
  if (argument.op !== Op.Const && argument.op !== Op.Undef) {
    throw builder.error("this intrinsic needs a constant where it is given a variable");
  }
  return argument.imm;
}
