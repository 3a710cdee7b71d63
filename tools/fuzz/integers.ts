/** Random expressions that give integers and conditions. */
import { randomExpression, secondOperand } from "./expressions.ts";
import { settled } from "./float-bits.ts";
import { integerIdioms } from "./idioms.ts";
import { laneOperation } from "./lanes.ts";
import { type Expression, expression } from "./program.ts";
import { type Choice, choose, type Scope } from "./scope.ts";
import {
  BOOL,
  fractionBits,
  int,
  interestingInteger,
  splat,
  struct,
  suffix,
  type ValueType,
  withLanes,
  WORD,
} from "./types.ts";
import type { FunctionWriter } from "./writer.ts";

const BINARY = ["add", "add", "sub", "mul", "and", "or", "xor"];
const BINARY_INTRINSICS = ["smin", "smax", "umin", "umax", "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"];
const CHECKED = ["uadd", "sadd", "usub", "ssub", "umul", "smul"];
const REDUCTIONS = ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"];
const INT_PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const FLOAT_PREDICATES = "oeq one olt ole ogt oge ord uno ueq une ult ule ugt uge".split(" ");

export function integerChoices(scope: Scope, type: ValueType): Choice<Expression>[] {
  const { random, features, types } = scope;
  const one = (): Expression[] => [randomExpression(scope, type)];
  const two = (): Expression[] => [...one(), secondOperand(scope, type)];
  const named = (names: readonly string[], make: (name: string) => Expression) => () => make(random.pick(names));
  const isNumber = type.bits > 1;
  const unary = ["ctpop", "bitreverse", ...(type.bits % 16 === 0 ? ["bswap"] : [])];
  const counted = (name: string): Expression =>
    expression(type, one(), (out, [a]) =>
      out.intrinsic(`${name}.${suffix(type)}`, type.text, [
        [type.text, a],
        ["i1", "false"],
      ]),
    );
  const overloaded = (operands: () => Expression[]) => (name: string) =>
    expression(type, operands(), (out, names) => out.overloaded(name, type, names));
  return [
    [
      isNumber ? 16 : 8,
      named(BINARY, (name) => expression(type, two(), (out, [a, b]) => out.binary(name, type, a, b))),
    ],
    [isNumber && 7, () => shift(scope, type)],
    [isNumber && features.has("division") && (type.bits > 32 ? 1 : 3), () => divide(scope, type, [...one(), ...one()])],
    [isNumber ? 3 : 0.3, named(BINARY_INTRINSICS, overloaded(two))],
    [isNumber && 1, named(unary, overloaded(one))],
    [isNumber && 1.5, named(["ctlz", "cttz", "abs"], counted)],
    [
      isNumber && 1,
      named(
        ["fshl", "fshr"],
        overloaded(() => [...two(), secondOperand(scope, type)]),
      ),
    ],
    [isNumber && 1.5, () => promisedNotToWrap(scope, type)],
    [isNumber && 2, () => narrowed(scope, type, keptBits(scope, type), random.chance(0.4))],
    [isNumber && 2, () => onNarrowed(scope, type)],
    [isNumber && type.bits <= 64 && 0.7, () => highProduct(scope, type, two())],
    [isNumber && 0.3, () => threeWay(scope, type)],
    [7, () => resize(scope, type)],
    [types.floats.length > 0 && isNumber && 2, () => fromFloat(scope, type)],
    [types.laneCounts.length > 0 && type.lanes === 0 && 0.7, () => reduce(scope, type)],
    [features.has("lanes") && scope.orderly && type.text === WORD.text && 8, () => laneOperation(scope)],
    ...(isNumber ? integerIdioms(scope, type) : []),
  ];
}

export function conditionChoices(scope: Scope, type: ValueType): Choice<Expression>[] {
  const { random, types } = scope;
  const compare = (of: ValueType, operation: string): Expression =>
    expression(type, [randomExpression(scope, of), secondOperand(scope, of)], (out, [a, b]) =>
      out.binary(operation, of, a, b),
    );
  const overflows = (of: ValueType, name: string): Expression =>
    expression(type, [randomExpression(scope, of), secondOperand(scope, of)], (out, [a, b]) =>
      checked(out, name, of, a, b, 1),
    );
  const classify = (of: ValueType, mask: number): Expression =>
    expression(type, [randomExpression(scope, of)], (out, [a]) =>
      out.intrinsic(`is.fpclass.${suffix(of)}`, type.text, [
        [of.text, settled(out, of, a)],
        ["i32", String(mask)],
      ]),
    );
  const hasFloats = types.floats.length > 0;
  return [
    [30, () => compare(types.int(type.lanes), `icmp ${random.pick(INT_PREDICATES)}`)],
    [1, () => compare(type, `icmp ${random.pick(INT_PREDICATES)}`)],
    [2, () => overflows(types.int(type.lanes), random.pick(CHECKED))],
    [hasFloats && 12, () => compare(types.float(type.lanes), `fcmp ${random.pick(FLOAT_PREDICATES)}`)],
    [hasFloats && 2, () => classify(types.float(type.lanes), random.below(1024))],
  ];
}

function checked(out: FunctionWriter, name: string, type: ValueType, a: string, b: string, field: number): string {
  const pair = struct([type, int(1, type.lanes)]).text;
  const both = out.intrinsic(`${name}.with.overflow.${suffix(type)}`, pair, [
    [type.text, a],
    [type.text, b],
  ]);
  return out.value(`extractvalue ${pair} ${both}, ${field}`);
}

function shift(scope: Scope, type: ValueType): Expression {
  const { random } = scope;
  const name = random.pick(["shl", "lshr", "ashr"]);
  const value = randomExpression(scope, type);
  if (random.chance(0.6)) {
    const amount = splat(type, (random.chance(0.4) ? 8 * random.below(9) : random.below(type.bits)) % type.bits);
    return expression(type, [value], (out, [a]) => out.binary(name, type, a, amount));
  }
  const isPower = (type.bits & (type.bits - 1)) === 0;
  return expression(type, [value, randomExpression(scope, type)], (out, [a, b]) =>
    out.binary(name, type, a, out.binary(isPower ? "and" : "urem", type, b, splat(type, type.bits - Number(isPower)))),
  );
}

function divide(scope: Scope, type: ValueType, [value, divisor]: Expression[]): Expression {
  const { random } = scope;
  const name = random.pick(["udiv", "urem", "sdiv", "srem"]);
  const fixed = BigInt.asIntN(type.bits, interestingInteger(random, type.bits));
  if (random.chance(0.5) && fixed !== 0n && fixed !== -1n) {
    return expression(type, [value], (out, [a]) => out.binary(name, type, a, splat(type, fixed)));
  }
  return expression(type, [value, divisor], (out, [a, b]) => {
    const bools = int(1, type.lanes);
    const equals = (operand: string, bits: bigint): string => out.binary("icmp eq", type, operand, splat(type, bits));
    const overflows = out.binary("and", bools, equals(a, 1n << BigInt(type.bits - 1)), equals(b, -1n));
    const undefinedResult = name[0] === "s" ? out.binary("or", bools, equals(b, 0n), overflows) : equals(b, 0n);
    return out.binary(name, type, a, out.select(type, undefinedResult, splat(type, 1), b));
  });
}

/** An operation with `nsw` or `nuw`, whose result is poison only where it is not chosen. */
function promisedNotToWrap(scope: Scope, type: ValueType): Expression {
  const name = scope.random.pick(CHECKED);
  return expression(type, [randomExpression(scope, type), secondOperand(scope, type)], (out, [a, b]) => {
    const result = out.binary(`${name.slice(1)} n${name[0]}w`, type, a, b);
    return out.select(type, checked(out, name, type, a, b, 1), a, result);
  });
}

/** At or beside a width that the hardware has instructions for. */
function keptBits({ random }: Scope, type: ValueType): number {
  return random.pick([1, 7, 8, 9, 15, 16, 17, 23, 24, 24, 25, 25, 31, 32, 33].filter((bits) => bits < type.bits));
}

/** An operation whose operands only just fit a narrower instruction, or only just fail to. */
function onNarrowed(scope: Scope, type: ValueType): Expression {
  const { random } = scope;
  const [kept, signed] = [keptBits(scope, type), random.chance(0.5)];
  const widths = [kept, Math.max(kept - random.below(2), 1)];
  const operands = (random.chance(0.5) ? widths : widths.reverse()).map((bits) => narrowed(scope, type, bits, signed));
  return choose(random, [
    [4, () => expression(type, operands, (out, [a, b]) => out.binary("mul", type, a, b))],
    [1, () => expression(type, operands, (out, [a, b]) => out.binary("add", type, a, b))],
    [type.bits <= 64 && 1, () => highProduct(scope, type, operands)],
    [scope.features.has("division") && 2, () => divide(scope, type, operands)],
  ]);
}

/** A value with few significant bits, which invites the narrower instructions. */
function narrowed(scope: Scope, type: ValueType, kept: number, signed: boolean): Expression {
  const rest = splat(type, type.bits - kept);
  return expression(type, [randomExpression(scope, type)], (out, [a]) =>
    signed
      ? out.binary("ashr exact", type, out.binary("shl", type, a, rest), rest)
      : out.binary("and", type, a, splat(type, (1n << BigInt(kept)) - 1n)),
  );
}

function highProduct(scope: Scope, type: ValueType, operands: Expression[]): Expression {
  const wide = int(2 * type.bits, type.lanes);
  const extend = scope.random.pick(["zext", "sext"]);
  return expression(type, operands, (out, [a, b]) => {
    const product = out.binary("mul", wide, out.convert(extend, type, a, wide), out.convert(extend, type, b, wide));
    return out.convert("trunc", wide, out.binary("lshr", wide, product, splat(wide, type.bits)), type);
  });
}

function threeWay(scope: Scope, type: ValueType): Expression {
  const of = scope.types.int(type.lanes);
  const name = `${scope.random.pick(["ucmp", "scmp"])}.${suffix(type)}.${suffix(of)}`;
  return expression(type, [randomExpression(scope, of), secondOperand(scope, of)], (out, [a, b]) =>
    out.intrinsic(name, type.text, [
      [of.text, a],
      [of.text, b],
    ]),
  );
}

function resize(scope: Scope, type: ValueType): Expression {
  const from = scope.random.chance(0.15) ? withLanes(BOOL, type.lanes) : scope.types.int(type.lanes);
  const operation = from.bits > type.bits ? "trunc" : scope.random.pick(["zext", "sext"]);
  return expression(type, [randomExpression(scope, from)], (out, [a]) => out.convert(operation, from, a, type));
}

function fromFloat(scope: Scope, type: ValueType): Expression {
  const from = scope.types.float(type.lanes);
  const name = scope.random.pick(["fptosi", "fptoui"]);
  const operand = randomExpression(scope, from);
  if (scope.random.chance(0.5)) {
    const full = `${name}.sat.${suffix(type)}.${suffix(from)}`;
    return expression(type, [operand], (out, [a]) => out.intrinsic(full, type.text, [[from.text, a]]));
  }
  const exponent = Math.min(name === "fptosi" ? type.bits - 1 : type.bits, from.scalar === "half" ? 15 : 127);
  const limit = splat(from, powerOfTwoBits(from, exponent));
  return expression(type, [operand], (out, [a]) => {
    const magnitude = out.overloaded("fabs", from, [a]);
    const converted = out.convert(name, from, name === "fptosi" ? a : magnitude, type);
    return out.select(type, out.binary("fcmp olt", from, magnitude, limit), converted, splat(type, 1));
  });
}

function powerOfTwoBits(type: ValueType, exponent: number): bigint {
  const fraction = fractionBits(type);
  const bias = 2 ** (type.bits - fraction - 2) - 1;
  return BigInt(bias + exponent) << BigInt(fraction);
}

function reduce(scope: Scope, type: ValueType): Expression {
  const vector = withLanes(type, scope.random.pick(scope.types.laneCounts));
  const name = `vector.reduce.${scope.random.pick(REDUCTIONS)}.${suffix(vector)}`;
  return expression(type, [randomExpression(scope, vector)], (out, [a]) =>
    out.intrinsic(name, type.text, [[vector.text, a]]),
  );
}
