/** Random statements that write memory. */
import { randomCondition, randomExpression, secondOperand } from "./expressions.ts";
import { floatAtomicChoices } from "./float-atomics.ts";
import { settled, settledBits } from "./float-bits.ts";
import {
  addressing,
  ARENA_ALIGN,
  copyBytes,
  fitsInMemory,
  offsetBy,
  pointerOperand,
  pointerSuffix,
  sizeOf,
  toFlat,
} from "./memory.ts";
import { constant, type Expression, type Statement, statement, type Variable } from "./program.ts";
import type { Choice, Scope } from "./scope.ts";
import { int, totalBits, type ValueType, WORD } from "./types.ts";
import type { FunctionWriter } from "./writer.ts";

/** Their order does not change the result. */
const COMMUTING_ATOMICS = ["add", "sub", "and", "or", "xor", "max", "min", "umax", "umin"];
const ATOMICS = [...COMMUTING_ATOMICS, "xchg", "nand", "uinc_wrap", "udec_wrap", "cmpxchg", "cmpxchg"];
export const ORDERINGS = ["monotonic", "monotonic", "acquire", "release", "seq_cst"];

export function effectChoices(scope: Scope): Choice<Statement>[] {
  const { features } = scope;
  return [
    [4, () => observe(scope, randomExpression(scope, scope.types.any()))],
    [4, () => store(scope)],
    [2, () => cluster(scope)],
    [features.has("copies") && 1, () => copy(scope)],
    [features.has("copies") && 0.5, () => setBytes(scope)],
    [features.has("atomics") && 1.5, () => ownAtomic(scope)],
    [features.has("atomics") && 0.7, () => sharedAtomic(scope)],
    ...floatAtomicChoices(scope),
    [(features.has("private") || features.has("flat")) && 0.7, () => chosenPointer(scope)],
    [features.has("barriers") && scope.converged && 4, () => exchange(scope)],
  ];
}

/** Stores a value in a place of its own in the output. */
export function observe({ arenas }: Scope, value: Expression): Statement {
  const sizeOfAll = (type: ValueType): number =>
    type.kind === "struct"
      ? type.fields.reduce((sum, field) => sum + sizeOfAll(field), 0)
      : Math.ceil(totalBits(type) / 8 / ARENA_ALIGN) * ARENA_ALIGN;
  const write = (out: FunctionWriter, type: ValueType, name: string, at: number): void => {
    for (const [index, field] of type.fields.entries()) {
      write(out, field, out.value(`extractvalue ${type.text} ${name}, ${index}`), at);
      at += sizeOfAll(field);
    }
    if (type.kind === "struct") return;
    let stored = int(type.bits, type.lanes);
    let bits = settledBits(out, type, name);
    if (!fitsInMemory(type)) {
      const packed = int(totalBits(type));
      bits = out.convert("bitcast", stored, bits, packed);
      stored = int(Math.ceil(packed.bits / 32) * 32);
      bits = out.convert("zext", packed, bits, stored);
    }
    const place = offsetBy(out, 1, out.use(arenas.output.base), String(at));
    out.effect(`store ${stored.text} ${bits}, ${out.pointer(1)} ${place}, align ${ARENA_ALIGN}`);
  };
  const start = arenas.outputBytes;
  arenas.outputBytes += sizeOfAll(value.type);
  return statement([value], (out, [name]) => write(out, value.type, name, start));
}

function store(scope: Scope): Statement {
  const wanted = scope.types.plain();
  const type = fitsInMemory(wanted) ? wanted : WORD;
  const address = addressing(scope, scope.arenas.writable(scope, sizeOf(type)), sizeOf(type));
  return statement([secondOperand(scope, type), secondOperand(scope, WORD)], (out, [value, index]) => {
    const { space, text, align } = address(out, index);
    out.effect(`store ${type.text} ${settled(out, type, value)}, ${out.pointer(space)} ${text}, align ${align}`);
  });
}

/** Loads and stores of several sizes, all within a few bytes of one address, for the passes that forward and merge them. */
function cluster(scope: Scope): Statement {
  const { random } = scope;
  const span = random.pick([4, 8, 16]);
  const address = addressing(scope, scope.arenas.writable(scope, span), span, random.pick([4, span]));
  const sizes = random.pick([[1, 2, 4], [2, 4], [4], [4, 8]]).filter((size) => size <= span);
  const accesses = Array.from({ length: random.between(3, 5) }, () => {
    const size = random.pick(sizes);
    return { type: int(8 * size), at: size * random.below(span / size), stores: random.chance(0.5) };
  });
  const [sum] = scope.variables;
  const extension = random.pick(["zext", "sext"]);
  return statement([secondOperand(scope, WORD)], (out, [index]) => {
    const { space, text, align } = address(out, index);
    accesses.forEach(({ type, at, stores }, i) => {
      const place = `${out.pointer(space)} ${offsetBy(out, space, text, String(at))}, align ${(align | at) & -(align | at)}`;
      const resize = (from: ValueType, name: string, to: ValueType): string =>
        out.convert(from.bits > to.bits ? "trunc" : extension, from, name, to);
      const mixed = out.binary("mul", WORD, out.get(sum), String(2 * i + 3));
      if (stores) out.effect(`store ${type.text} ${resize(WORD, mixed, type)}, ${place}`);
      else out.set(sum, out.binary("add", WORD, mixed, resize(type, out.value(`load ${type.text}, ${place}`), WORD)));
    });
  });
}

/** A number of bytes that is at most `most`: `out.below` bounds it. */
function lengthUpTo(scope: Scope, most: number): Expression {
  return scope.random.chance(0.7) ? constant(WORD, String(most)) : randomExpression(scope, WORD);
}

function copy(scope: Scope): Statement {
  const most = scope.random.pick([1, 3, 4, 7, 8, 12, 16, 21, 32, 64]);
  const [toArena, fromArena] = [scope.arenas.writable(scope, most), scope.arenas.readable(scope, int(8 * most))];
  const [to, from] = [addressing(scope, toArena, most), addressing(scope, fromArena, most)];
  const name = toArena === fromArena || scope.random.chance(0.2) ? "memmove" : "memcpy";
  return statement(
    [secondOperand(scope, WORD), secondOperand(scope, WORD), lengthUpTo(scope, most)],
    (out, [i, j, bytes]) => copyBytes(out, name, to(out, i), from(out, j), out.below(bytes, most + 1)),
  );
}

function setBytes(scope: Scope): Statement {
  const most = scope.random.pick([2, 4, 5, 8, 16, 19, 32, 100]);
  const address = addressing(scope, scope.arenas.writable(scope, most), most);
  return statement(
    [secondOperand(scope, WORD), secondOperand(scope, int(8)), lengthUpTo(scope, most)],
    (out, [i, byte, bytes]) => {
      const to = address(out, i);
      const operands = [
        pointerOperand(out, to),
        ["i8", byte],
        ["i32", out.below(bytes, most + 1)],
        ["i1", "false"],
      ] as const;
      out.intrinsic(`memset.${pointerSuffix(out, to)}.i32`, "void", operands);
    },
  );
}

export function syncScope(out: FunctionWriter, name: string): string {
  return out.dialect === "host" || name === "" ? "" : `syncscope("${name}") `;
}

/** A variable that may take a divergent value of this type, or else one that nothing reads. */
export function variableOf(scope: Scope, type: ValueType): Variable {
  const fitting = scope.variables.filter((variable) => variable.type.text === type.text && !variable.uniform);
  return fitting.length > 0 ? scope.random.pick(fitting) : { name: "unused", type, uniform: false };
}

/** Any atomic, with its result, on memory that no other work-item touches. */
function ownAtomic(scope: Scope): Statement {
  const { random, features, arenas } = scope;
  const widths = [
    32,
    32,
    32,
    ...(features.has("wide-atomics") ? [64, 64] : []),
    ...(features.has("narrow") ? [8, 16] : []),
  ];
  const type = int(random.pick(widths));
  const address = addressing(scope, arenas.writable(scope, sizeOf(type)), sizeOf(type), sizeOf(type));
  const [name, ordering, within] = [
    random.pick(ATOMICS),
    random.pick(ORDERINGS),
    random.pick(["", "agent", "workgroup"]),
  ];
  const result = variableOf(scope, type);
  const operands = [secondOperand(scope, WORD), secondOperand(scope, type), randomCondition(scope)];
  return statement(operands, (out, [index, value, hit]) => {
    const { space, text } = address(out, index);
    const pointer = `${out.pointer(space)} ${text}`;
    const order = `${syncScope(out, within)}${ordering}`;
    if (name !== "cmpxchg")
      return out.set(result, out.value(`atomicrmw ${name} ${pointer}, ${type.text} ${value} ${order}`, true));
    const expected = out.select(type, hit, out.value(`load ${type.text}, ${pointer}, align ${sizeOf(type)}`), value);
    const pair = out.value(
      `cmpxchg ${pointer}, ${type.text} ${expected}, ${type.text} ${value} ${order} monotonic`,
      true,
    );
    const [old, matched] = [0, 1].map((field) => out.value(`extractvalue { ${type.text}, i1 } ${pair}, ${field}`));
    out.set(result, out.binary("add", type, old, out.convert("zext", int(1), matched, type)));
  });
}

/** Each kind of operation has two counters of its own. */
function sharedAtomic(scope: Scope): Statement {
  const kind = scope.random.below(COMMUTING_ATOMICS.length);
  return statement([secondOperand(scope, WORD), secondOperand(scope, WORD)], (out, [index, value]) => {
    const pair = offsetBy(out, 1, out.use(scope.arenas.counters.base), String(8 * kind));
    const counter = `${out.pointer(1)} ${offsetBy(out, 1, pair, out.below(index, 2), 4)}`;
    out.value(
      `atomicrmw ${COMMUTING_ATOMICS[kind]} ${counter}, i32 ${value} ${syncScope(out, "agent")}monotonic`,
      true,
    );
  });
}

/** Swaps a word through a pointer that is one of two arenas'. */
function chosenPointer(scope: Scope): Statement {
  const first = scope.arenas.writable(scope, 4);
  const other = scope.arenas.writable(scope, 4);
  const flat = other.space !== first.space && scope.features.has("flat");
  const second = flat || other.space === first.space ? other : first;
  const result = variableOf(scope, WORD);
  return statement([randomCondition(scope), randomExpression(scope, WORD)], (out, [condition, value]) => {
    const type = out.pointer(flat ? 0 : first.space);
    const [a, b] = [first, second].map((arena) => (flat ? toFlat(out, arena) : out.use(arena.base)));
    const pointer = out.value(`select i1 ${condition}, ${type} ${a}, ${type} ${b}`);
    out.set(result, out.value(`load i32, ${type} ${pointer}, align 4`));
    out.effect(`store i32 ${value}, ${type} ${pointer}, align 4`);
  });
}

/** Between two barriers, reads a word that another work-item of the group owns. */
function exchange(scope: Scope): Statement {
  const { random, arenas } = scope;
  const inLocal = scope.features.has("local") && random.chance(0.7);
  const result = variableOf(scope, WORD);
  const at = String(4 * random.below(4));
  return statement([randomExpression({ ...scope, uniform: random.chance(0.4) }, WORD)], (out, [index]) => {
    const other = out.below(index, out.program.groupSize);
    // Using the arena is what fills it.
    if (inLocal) out.use(arenas.local.base);
    barrier(out);
    const base = arenas.ofOther(out, inLocal ? arenas.local : arenas.work, other);
    const space = inLocal ? 3 : 1;
    out.set(result, out.value(`load i32, ${out.pointer(space)} ${offsetBy(out, space, base, at)}, align 4`));
    barrier(out);
  });
}

export function barrier(out: FunctionWriter): void {
  if (out.dialect === "amdgcn") out.effect('fence syncscope("workgroup") release');
  out.intrinsic(out.dialect === "r600" ? "r600.group.barrier" : "amdgcn.s.barrier", "void", []);
  if (out.dialect === "amdgcn") out.effect('fence syncscope("workgroup") acquire');
}
