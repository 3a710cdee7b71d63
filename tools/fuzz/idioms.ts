/**
 * Shapes of expression that front ends write and that folding rules and selectors look for. They use an operand twice,
 * or make a promise that holds, so chance alone would hardly ever build them.
 */
import { randomExpression, secondOperand } from "./expressions.ts";
import { settled } from "./float-bits.ts";
import { onWords } from "./lanes.ts";
import { type Expression, expression } from "./program.ts";
import type { Choice, Scope } from "./scope.ts";
import { int, interestingLiteral, isBfloat, splat, suffix, type ValueType, WORD } from "./types.ts";

const HARDWARE = { ubfe: 3, sbfe: 3, alignbyte: 3, "sad.u8": 3, lerp: 3, "mul.u24.i32": 2, "mul.i24.i32": 2 };
const FAST_FLAGS = ["contract", "contract", "fast", "nnan ninf", "reassoc nsz", "nnan nsz arcp"];

function operandsOf(scope: Scope, type: ValueType): Expression[] {
  return [randomExpression(scope, type), randomExpression(scope, type), secondOperand(scope, type)];
}

/** For a type of at least two bits. */
export function integerIdioms(scope: Scope, type: ValueType): Choice<Expression>[] {
  const { random } = scope;
  const { bits } = type;
  type Operation = (name: string, a: string, b: string | number | bigint) => string;
  type Pick = (predicate: string, a: string, b: string, whenTrue: string, whenFalse: string) => string;
  const shape = (write: (op: Operation, operands: string[], pick: Pick) => string) => (): Expression =>
    expression(type, operandsOf(scope, type), (out, operands) =>
      write(
        (name, a, b) => out.binary(name, type, a, typeof b === "string" ? b : splat(type, b)),
        operands,
        (predicate, a, b, ...arms) => out.select(type, out.binary(`icmp ${predicate}`, type, a, b), ...arms),
      ),
    );
  const count = random.chance(0.5) ? (8 * random.between(1, 4)) % bits : random.below(bits);
  const low = (1n << BigInt(random.pick([count, 8, 16, random.below(bits)]) % bits)) - 1n;
  const sign = random.pick(["s", "u"]);
  const order = sign + random.pick(["lt", "le", "gt", "ge"]);
  const [inner, outer] = [0, 1].map(() => random.pick(["add", "add", "sub", "and", "or", "xor", "mul"]));
  const right = random.pick(["lshr", "ashr"]);
  const zero = splat(type, 0);
  const extremes = (): Expression => {
    const names = [0, 1].map(() => sign + random.pick(["min", "max"]));
    const fixed = random.chance(0.6) ? [0, 1].map(() => interestingLiteral(random, type)) : null;
    return expression(type, operandsOf(scope, type), (out, [a, ...rest]) =>
      names.reduce((x, name, i) => out.overloaded(name, type, [x, (fixed ?? rest)[i]]), a),
    );
  };
  const countUnlessZero = (name: string, otherwise: number): Expression =>
    expression(type, [randomExpression(scope, type)], (out, [a]) => {
      const counted = out.intrinsic(`${name}.${suffix(type)}`, type.text, [
        [type.text, a],
        ["i1", "true"],
      ]);
      return out.select(type, out.binary("icmp eq", type, a, zero), splat(type, otherwise), counted);
    });
  const hardware = (): Expression => {
    const [name, arity] = random.pick(Object.entries(HARDWARE));
    const operands = Array.from({ length: arity }, () => secondOperand(scope, type));
    return expression(type, operands, (out, names) => onWords(out, name, names));
  };
  return [
    [2, shape((op, [a, b, c]) => op(outer, op(inner, a, b), c))],
    [1, shape((op, [a, b]) => op(outer, op(inner, a, b), count % 2 === 0 ? a : b))],
    [1, shape((op, [a, b]) => op(outer, op("shl", a, count), b))],
    [1, shape((op, [a, b]) => op(outer, op("and", op(right, a, count), low), b))],
    [
      1,
      shape((op, [a, b]) =>
        op(bits % 2 === 0 && count % 2 === 0 ? "or disjoint" : "add nuw nsw", op("and", a, low), op("and", b, ~low)),
      ),
    ],
    [0.7, shape((op, [a, b]) => op("or", op("shl", a, count), op("lshr", low < 256n ? a : b, (bits - count) % bits)))],
    [0.7, shape((op, [a, b, c]) => op("or", op("and", a, c), op("and", op("xor", a, -1), b)))],
    [0.5, shape((op, [a, b, c]) => op("or", op("and", a, b), op("and", op("or", a, b), c)))],
    [0.5, shape((op, [a]) => op(`${right} exact`, op("and", a, -1n << BigInt(count)), count))],
    [1, shape((_, [a, , b], pick) => pick(order, a, b, a, b))],
    [0.5, shape((op, [a, b], pick) => pick(order, a, b, op("sub", a, b), count % 2 === 0 ? op("sub", b, a) : zero))],
    [0.5, shape((op, [a, b, c], pick) => op("add", c, pick("ult", op("add", a, b), a, splat(type, 1), zero)))],
    [
      0.5,
      shape((op, [a, b, c], pick) =>
        pick(count % 2 === 0 ? "eq" : "ne", op("and", a, 1n << BigInt(count)), zero, b, c),
      ),
    ],
    [1, extremes],
    [0.5, () => countUnlessZero(random.pick(["ctlz", "cttz"]), random.pick([-1, bits]))],
    [scope.features.has("hardware") && type.text === WORD.text && 2, hardware],
  ];
}

export function floatIdioms(scope: Scope, type: ValueType): Choice<Expression>[] {
  const { random } = scope;
  const one = type.lanes === 0 ? "1.0" : `splat (${type.scalar} 1.0)`;
  const predicate = `fcmp ${random.pick(["olt", "ole", "ogt", "oge", "ult", "ule", "ugt", "uge"])}`;
  const chooseOne = (): Expression =>
    expression(type, operandsOf(scope, type), (out, [a, , b]) =>
      out.select(type, out.binary(predicate, type, a, b), a, b),
    );
  const saturate = (): Expression =>
    expression(type, [randomExpression(scope, type)], (out, [a]) => {
      const raised = out.overloaded("maxnum", type, [settled(out, type, a), "zeroinitializer"]);
      return out.binary("fadd", type, out.overloaded("minnum", type, [raised, one]), "zeroinitializer");
    });
  return [
    [1, chooseOne],
    [1, saturate],
    [3, () => exactArithmetic(scope, type)],
  ];
}

/** Arithmetic with flags that let it be fused or regrouped, on whole numbers so small that no way of doing it rounds. */
function exactArithmetic(scope: Scope, type: ValueType): Expression {
  const { random } = scope;
  const words = int(32, type.lanes);
  const flags = random.pick(FAST_FLAGS);
  const steps = [0, 1].map((step) => random.pick(step === 0 ? ["fmul", "fmul", "fadd"] : ["fadd", "fsub", "fmul"]));
  const [isCall, negates, swaps] = [0, 1, 2].map(() => random.chance(0.3));
  return expression(type, operandsOf(scope, words), (out, names) => {
    const shift = splat(words, isBfloat(type) ? 29 : type.bits === 16 ? 28 : 24);
    const [a, b, c] = names.map((name) => out.convert("sitofp", words, out.binary("ashr", words, name, shift), type));
    const first = out.binary(`${steps[0]} ${flags}`, type, a, b);
    const signed = negates ? out.value(`fneg ${flags} ${type.text} ${first}`) : first;
    const result = isCall
      ? out.overloaded("fmuladd", type, [a, b, c])
      : out.binary(`${steps[1]} ${flags}`, type, swaps ? c : signed, swaps ? signed : c);
    // This settles the sign of a zero.
    return out.binary("fadd", type, result, "zeroinitializer");
  });
}
