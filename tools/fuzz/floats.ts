/** Random expressions that give floats. Only operations with one right answer are used, so results compare exactly. */
import { randomExpression, secondOperand } from "./expressions.ts";
import { settled } from "./float-bits.ts";
import { floatIdioms } from "./idioms.ts";
import { type Expression, expression } from "./program.ts";
import type { Choice, Scope } from "./scope.ts";
import { float, int, splat, struct, suffix, type ValueType } from "./types.ts";

const ROUNDINGS = ["floor", "ceil", "trunc", "rint", "round", "roundeven"];

export function floatChoices(scope: Scope, type: ValueType): Choice<Expression>[] {
  const { random, types } = scope;
  const operands = (count: number): Expression[] =>
    Array.from({ length: count }, (_, index) => (index === 0 ? randomExpression : secondOperand)(scope, type));
  const binary = (name: string): Expression =>
    expression(type, operands(2), (out, [a, b]) => out.binary(name, type, a, b));
  const intrinsic = (name: string, count: number): Expression =>
    expression(type, operands(count), (out, names) => out.overloaded(name, type, names));
  const convert = (from: ValueType, operation: string): Expression =>
    expression(type, [randomExpression(scope, from)], (out, [a]) => out.convert(operation, from, a, type));
  // No one instruction converts between half and bfloat.
  const throughSingle = (from: ValueType, single: ValueType): Expression =>
    expression(type, [randomExpression(scope, from)], (out, [a]) =>
      out.convert("fptrunc", single, out.convert("fpext", from, a, single), type),
    );
  const resize = (from: ValueType): Expression =>
    from.bits === type.bits && from.text !== type.text
      ? throughSingle(from, float(32, type.lanes))
      : convert(from, from.bits > type.bits ? "fptrunc" : "fpext");
  const copySign = (): Expression =>
    expression(type, operands(2), (out, [a, b]) => out.overloaded("copysign", type, [a, settled(out, type, b)]));
  // `minnum` may give either zero, and treats a signalling NaN in either of two ways.
  const looseExtreme = (name: string): Expression =>
    expression(type, operands(2), (out, names) => {
      const quiet = names.map((each) => out.overloaded("canonicalize", type, [each]));
      return out.binary("fadd", type, out.overloaded(name, type, quiet), "zeroinitializer");
    });
  const divides = scope.features.has("float-division");
  return [
    [14, () => binary(random.pick(["fadd", "fsub", "fmul"]))],
    [2, () => intrinsic("fma", 3)],
    [3, () => expression(type, operands(1), (out, [a]) => out.value(`fneg ${type.text} ${a}`))],
    [2, () => intrinsic("fabs", 1)],
    [2, () => intrinsic(random.pick(ROUNDINGS), 1)],
    [1, copySign],
    [1.5, () => intrinsic(random.pick(["minimum", "maximum", "minimumnum", "maximumnum"]), 2)],
    [1, () => looseExtreme(random.pick(["minnum", "maxnum"]))],
    [divides && 2, () => binary("fdiv")],
    [divides && 1, () => intrinsic("sqrt", 1)],
    [4, () => convert(types.int(type.lanes), random.pick(["sitofp", "uitofp"]))],
    [3, () => resize(types.float(type.lanes))],
    [0.7, () => scale(scope, type)],
    [0.3, () => mantissa(scope, type)],
    ...floatIdioms(scope, type),
  ];
}

function scale(scope: Scope, type: ValueType): Expression {
  const words = int(32, type.lanes);
  const shift = splat(words, scope.random.pick([0, 20, 24, 27, 27]));
  return expression(type, [randomExpression(scope, type), secondOperand(scope, words)], (out, [a, b]) => {
    const exponent = out.binary("ashr", words, b, shift);
    return out.intrinsic(`ldexp.${suffix(type)}.${suffix(words)}`, type.text, [
      [type.text, a],
      [words.text, exponent],
    ]);
  });
}

function mantissa(scope: Scope, type: ValueType): Expression {
  const words = int(32, type.lanes);
  const pair = struct([type, words]).text;
  return expression(type, [randomExpression(scope, type)], (out, [a]) => {
    const both = out.intrinsic(`frexp.${suffix(type)}.${suffix(words)}`, pair, [[type.text, settled(out, type, a)]]);
    return out.value(`extractvalue ${pair} ${both}, 0`);
  });
}
