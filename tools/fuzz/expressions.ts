/** Random expressions of any type: the leaves, and the operations that only move values about. */
import { avoidingTinyBfloats, settledBits } from "./float-bits.ts";
import { floatChoices } from "./floats.ts";
import { conditionChoices, integerChoices } from "./integers.ts";
import { fitsInMemory, load } from "./memory.ts";
import { constant, type Expression, expression, type Resource, type Variable } from "./program.ts";
import { type Choice, choose, type Scope } from "./scope.ts";
import { BOOL, int, interestingLiteral, totalBits, type ValueType, withLanes, WORD } from "./types.ts";

export function randomExpression(scope: Scope, type: ValueType): Expression {
  if (scope.depth <= 0) return leaf(scope, type);
  const inner = { ...scope, depth: scope.depth - 1 - scope.random.below(2) };
  const own =
    type.kind === "struct" ? [] : type.kind === "float" ? floatChoices(inner, type) : integerChoices(inner, type);
  const conditions = type.kind === "int" && type.bits === 1 ? conditionChoices(inner, type) : [];
  const computing = [...own, ...conditions];
  const guarded = scope.features.has("bfloat")
    ? computing.map(([weight, make]): Choice<Expression> => [weight, () => avoidingTinyBfloats(make())])
    : computing;
  return choose(scope.random, [...guarded, ...movingChoices(inner, type)]);
}

/** Like `randomExpression`, but often a constant, as second operands are. */
export function secondOperand(scope: Scope, type: ValueType): Expression {
  return scope.random.chance(0.35)
    ? constant(type, interestingLiteral(scope.random, type))
    : randomExpression(scope, type);
}

function leaf(scope: Scope, type: ValueType): Expression {
  const { random, arenas } = scope;
  const variables = scope.variables.filter((each) => each.type.text === type.text && (each.uniform || !scope.uniform));
  const isWord = type.text === WORD.text;
  const read = (): Expression => {
    const variable = random.pick(variables);
    return expression(type, [], (out) => out.get(variable));
  };
  const builtIn = (): Expression => {
    const resource = random.pick([
      ...arenas.scalars,
      arenas.group,
      ...(scope.uniform ? [] : [arenas.item, arenas.item]),
    ]);
    return expression(type, [], (out) => out.use(resource));
  };
  return choose(random, [
    [variables.length > 0 && 12, read],
    [isWord && 2, builtIn],
    [2, () => freshValue(scope, type)],
    [type.kind === "struct" ? 2 : 0.7, () => constant(type, interestingLiteral(random, type))],
  ]);
}

/** A value from the input buffer, which no optimiser can know. */
export function freshValue(scope: Scope, type: ValueType): Expression {
  const { random, arenas } = scope;
  if (type.kind === "struct") {
    const fields = type.fields.map((field) => freshValue(scope, field));
    return expression(type, fields, (out, names) =>
      names.reduce(
        (whole, name, i) => out.value(`insertvalue ${type.text} ${whole}, ${type.fields[i].text} ${name}, ${i}`),
        "poison",
      ),
    );
  }
  if (!fitsInMemory(type)) {
    const wider = int(2 ** Math.max(3, Math.ceil(Math.log2(type.bits))), type.lanes);
    return expression(type, [freshValue(scope, wider)], (out, [a]) => out.convert("trunc", wider, a, type));
  }
  const source = scope.uniform ? random.pick(arenas.scalars) : arenas.item;
  return load(
    scope,
    arenas.inputFor(type),
    type,
    expression(WORD, [], (out) => out.use(source)),
  );
}

function movingChoices(scope: Scope, type: ValueType): Choice<Expression>[] {
  const { random, types } = scope;
  const operand = (of: ValueType): Expression => randomExpression(scope, of);
  const isPlain = type.kind !== "struct";
  const holders = types.aggregates.filter(({ fields }) => fields.some((field) => field.text === type.text));
  const select = (): Expression => {
    const condition = int(1, random.chance(0.5) ? type.lanes : 0);
    return expression(type, [operand(condition), operand(type), secondOperand(scope, type)], (out, [c, a, b]) =>
      out.value(`select ${condition.text} ${c}, ${type.text} ${a}, ${type.text} ${b}`),
    );
  };
  const extractValue = (): Expression => {
    const holder = random.pick(holders);
    const index = random.pick([...holder.fields.keys()].filter((i) => holder.fields[i].text === type.text));
    return expression(type, [operand(holder)], (out, [a]) => out.value(`extractvalue ${holder.text} ${a}, ${index}`));
  };
  const insertValue = (): Expression => {
    const index = random.below(type.fields.length);
    return expression(type, [operand(type), operand(type.fields[index])], (out, [a, b]) =>
      out.value(`insertvalue ${type.text} ${a}, ${type.fields[index].text} ${b}, ${index}`),
    );
  };
  const loadAnywhere = (): Expression =>
    load(scope, scope.arenas.readable(scope, type), type, secondOperand(scope, WORD));
  return [
    [3, () => leaf(scope, type)],
    [2, select],
    [0.2, () => expression(type, [operand(type)], (out, [a]) => out.value(`freeze ${type.text} ${a}`))],
    [holders.length > 0 && 2, extractValue],
    [!isPlain && 6, insertValue],
    [scope.features.has("private") && (isPlain ? 0.4 : 3), () => throughVariable(scope, type)],
    [fitsInMemory(type) && 3, loadAnywhere],
    [isPlain && 1.5, () => bitcast(scope, type)],
    ...(isPlain && types.laneCounts.length > 0 ? vectorChoices(scope, type) : []),
  ];
}

/** Stores a value in a private variable of its type, and loads it again. */
function throughVariable(scope: Scope, type: ValueType): Expression {
  const volatile = scope.random.chance(0.5) ? "volatile " : "";
  return expression(type, [randomExpression(scope, type)], (out, [a]) => {
    const place = `${out.pointer(5)} ${out.allocate(type.text)}`;
    out.effect(`store ${volatile}${type.text} ${a}, ${place}`);
    return out.value(`load ${type.text}, ${place}`);
  });
}

function bitcast(scope: Scope, type: ValueType): Expression {
  const { ints, floats, laneCounts } = scope.types;
  const shapes = [0, ...laneCounts].flatMap((lanes) => [...ints, ...floats].map((scalar) => withLanes(scalar, lanes)));
  const sources = shapes.filter((each) => totalBits(each) === totalBits(type) && each.text !== type.text);
  if (sources.length === 0) return leaf(scope, type);
  const from = scope.random.pick(sources);
  return expression(type, [randomExpression(scope, from)], (out, [a]) =>
    out.convert("bitcast", int(from.bits, from.lanes), settledBits(out, from, a), type),
  );
}

function vectorChoices(scope: Scope, type: ValueType): Choice<Expression>[] {
  const { random } = scope;
  const operand = (of: ValueType): Expression => randomExpression(scope, of);
  const other = withLanes(type, random.pick(scope.types.laneCounts));
  const scalar = withLanes(type, 0);
  const index = (lanes: number): Expression =>
    random.chance(0.6) ? constant(WORD, String(random.below(lanes))) : operand(WORD);
  const extract = (): Expression =>
    expression(type, [operand(other), index(other.lanes)], (out, [a, i]) =>
      out.value(`extractelement ${other.text} ${a}, i32 ${out.below(i, other.lanes)}`),
    );
  const insert = (): Expression =>
    expression(type, [operand(type), operand(scalar), index(type.lanes)], (out, [a, b, i]) =>
      out.value(`insertelement ${type.text} ${a}, ${scalar.text} ${b}, i32 ${out.below(i, type.lanes)}`),
    );
  const shuffle = (): Expression => {
    const mask = Array.from({ length: type.lanes }, () => `i32 ${random.below(2 * other.lanes)}`).join(", ");
    return expression(type, [operand(other), secondOperand(scope, other)], (out, [a, b]) =>
      out.value(`shufflevector ${other.text} ${a}, ${other.text} ${b}, <${type.lanes} x i32> <${mask}>`),
    );
  };
  return type.lanes === 0
    ? [[2, extract]]
    : [
        [4, insert],
        [3, shuffle],
      ];
}

export function randomCondition(scope: Scope): Expression {
  const { random, features, arenas, variables } = scope;
  if (!features.has("maze") || random.chance(0.1))
    return randomExpression({ ...scope, depth: random.between(1, 2), uniform: random.chance(0.3) }, BOOL);
  return bitOf(scope, random.pick([arenas.item, ...arenas.scalars.slice(0, 2), variables[0], variables[1]]));
}

/** One of a word's lowest bits, which is as often set as not. */
export function bitOf({ random }: Scope, source: Resource | Variable): Expression {
  const bit = String(1 << random.below(3));
  return expression(BOOL, [], (out) => {
    const word = "make" in source ? out.use(source) : out.get(source);
    return out.binary("icmp ne", WORD, out.binary("and", WORD, word, bit), "0");
  });
}
