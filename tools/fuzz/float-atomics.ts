/**
 * Random atomic operations on floats. Where one work-item owns the memory they take any values. Where several meet, a
 * cell starts as zero and sees one kind of update, with operands for which the order does not matter.
 */
import { barrier, ORDERINGS, syncScope, variableOf } from "./effects.ts";
import { randomExpression, secondOperand } from "./expressions.ts";
import { settled, withoutTinyBfloats } from "./float-bits.ts";
import { addressing, COUNTER_BYTES, offsetBy, sizeOf, toFlat } from "./memory.ts";
import { type Statement, statement } from "./program.ts";
import type { Choice, Scope } from "./scope.ts";
import { float, isBfloat, type ValueType, withLanes, WORD } from "./types.ts";
import type { FunctionWriter } from "./writer.ts";

/** Those of one row may share a cell. */
const KINDS = [["fadd", "fsub"], ["fmin", "fminimum"], ["fmax", "fmaximum"], ["xchg"]];
const OPERATIONS = "fadd fadd fadd fsub fsub fmin fmin fmax fmax fminimum fmaximum xchg".split(" ");
/** A kind has a half, a bfloat, a float and a double. */
const KIND_BYTES = 16;

export function floatAtomicChoices(scope: Scope): Choice<Statement>[] {
  if (!scope.features.has("float-atomics") || scope.types.floats.length === 0) return [];
  return [
    [1.2, () => onOwnMemory(scope)],
    [0.6, () => onCounter(scope)],
    [scope.features.has("barriers") && scope.converged && 2, () => betweenBarriers(scope)],
  ];
}

function fits({ features }: Scope, type: ValueType): boolean {
  return sizeOf(type) <= (features.has("wide-atomics") ? 8 : 4);
}

function scalarType(scope: Scope): ValueType {
  return scope.random.pick([float(32), ...scope.types.floats.filter((type) => fits(scope, type))]);
}

function onOwnMemory(scope: Scope): Statement {
  const { random, arenas } = scope;
  const [name, scalar] = [random.pick(OPERATIONS), scalarType(scope)];
  const pair = withLanes(scalar, 2);
  const type = name !== "xchg" && fits(scope, pair) && random.chance(0.25) ? pair : scalar;
  const size = sizeOf(type);
  const address = addressing(scope, arenas.writable(scope, size), size, size);
  const [ordering, within] = [random.pick(ORDERINGS), random.pick(["", "agent", "workgroup"])];
  const result = variableOf(scope, type);
  const operands = [secondOperand(scope, WORD), randomExpression(scope, type), secondOperand(scope, type)];
  return statement(operands, (out, [index, start, value]) => {
    const { space, text } = address(out, index);
    const pointer = `${out.pointer(space)} ${text}`;
    const definite = (each: string): string => settled(out, type, withoutTinyBfloats(out, type, each));
    const put = (each: string): void => out.effect(`store ${type.text} ${definite(each)}, ${pointer}, align ${size}`);
    put(start);
    const operand = `${type.text} ${definite(value)}`;
    const old = out.value(`atomicrmw ${name} ${pointer}, ${operand} ${syncScope(out, within)}${ordering}`, true);
    // What it left may be any NaN, and for `fmin` and `fmax` either zero.
    const left = out.value(`load ${type.text}, ${pointer}, align ${size}`);
    put(name === "fmin" || name === "fmax" ? out.binary("fadd", type, left, "zeroinitializer") : left);
    out.set(result, old);
  });
}

/**
 * An update, made from any word, that commutes with the others of its kind. No operand is a NaN or -0, and every
 * exchange writes the same value. Sums of floats and doubles stay far too small to round. Those of 16 bits may round,
 * but each step adds one or nothing, so only the number of steps counts.
 */
function update(scope: Scope, out: FunctionWriter, name: string, type: ValueType, pointer: string, word: string): void {
  let whole = word;
  if (name === "xchg") whole = out.use(scope.arenas.scalars[0]);
  else if (KINDS[0].includes(name)) {
    whole =
      type.bits > 16
        ? out.binary("sub", WORD, out.below(word, 8), "3")
        : out.binary("mul", WORD, out.below(word, 2), name === "fadd" ? "1" : "-1");
  }
  const operand = `${type.text} ${out.convert("sitofp", WORD, whole, type)}`;
  out.value(`atomicrmw ${name} ${pointer}, ${operand} ${syncScope(out, "agent")}monotonic`, true);
}

/** On a cell in global memory that the whole grid shares. */
function onCounter(scope: Scope): Statement {
  const { random, arenas } = scope;
  const [name, type] = [random.pick(OPERATIONS), scalarType(scope)];
  const kind = KINDS.findIndex((names) => names.includes(name));
  const at = COUNTER_BYTES + KIND_BYTES * kind + (isBfloat(type) ? 0 : sizeOf(type));
  const space = scope.features.has("flat") && random.chance(0.3) ? 0 : 1;
  return statement([secondOperand(scope, WORD)], (out, [word]) => {
    const base = space === 0 ? toFlat(out, arenas.counters) : out.use(arenas.counters.base);
    update(scope, out, name, type, `${out.pointer(space)} ${offsetBy(out, space, base, String(at))}`, word);
  });
}

/** Each work-item clears a cell of its own, updates that of any other in the group, and reads its own again. */
function betweenBarriers(scope: Scope): Statement {
  const { random, features, arenas } = scope;
  const [name, type] = [random.pick(OPERATIONS), scalarType(scope)];
  const own = features.has("local") && random.chance(0.8) ? arenas.local : arenas.work;
  const isFlat = features.has("flat") && random.chance(0.3);
  const size = sizeOf(type);
  const at = String(size * random.below(4));
  const crowd = random.pick([1, 2, 4, Infinity]);
  const result = variableOf(scope, type);
  return statement([randomExpression(scope, WORD), randomExpression(scope, WORD)], (out, [index, word]) => {
    const { space } = own;
    const cellIn = (base: string): string => `${out.pointer(space)} ${offsetBy(out, space, base, at)}`;
    const mine = `${cellIn(out.use(own.base))}, align ${size}`;
    out.effect(`store ${type.text} zeroinitializer, ${mine}`);
    barrier(out);
    const theirs = cellIn(arenas.ofOther(out, own, out.below(index, Math.min(crowd, out.program.groupSize))));
    update(scope, out, name, type, isFlat ? `ptr ${out.value(`addrspacecast ${theirs} to ptr`)}` : theirs, word);
    barrier(out);
    out.set(result, out.value(`load ${type.text}, ${mine}`));
  });
}
