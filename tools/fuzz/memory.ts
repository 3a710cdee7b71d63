/**
 * The memory of a random program. It is cut into arenas, each either read-only or owned by one work-item, and every
 * address is forced into its arena, so there are no races and nothing out of bounds.
 */
import type { Random } from "../../src/support/random.ts";
import { type Expression, expression, type Feature, type Resource } from "./program.ts";
import type { Scope } from "./scope.ts";
import { int, isBfloat, totalBits, type ValueType, WORD } from "./types.ts";
import type { FunctionWriter } from "./writer.ts";

export interface Arena {
  readonly space: number;
  readonly bytes: number;
  /** Aligned to `ARENA_ALIGN`. */
  readonly base: Resource;
}

export const ARENA_ALIGN = 16;
/** A constant buffer in a shader, and otherwise global memory. */
export const INPUT_SPACE = 8;
/** The input has a section of integers, then one each of halves, floats and doubles. */
export const SECTION_BYTES = 1024;
/** `%work` starts with this many bytes that all work-items share: integer counters, then floats that are zero. */
export const SHARED_BYTES = 256;
export const COUNTER_BYTES = 128;
/** Then it has this many for each work-item. */
export const WORK_BYTES = 128;
const LOCAL_BYTES = 32;
export const SCALAR_COUNT = 3;

function word(make: Resource["make"]): Resource {
  return { type: () => "i32", make };
}

function arena(space: number, bytes: number, make: Resource["make"]): Arena {
  return { space, bytes, base: { type: (out) => out.pointer(space), make } };
}

/** Counted through the group, with X fastest. */
function itemId(out: FunctionWriter): string {
  if (out.isCalled) return "%item";
  const read = (axis: number): string =>
    out.intrinsic(`${out.dialect === "r600" ? "r600.read.tidig" : "amdgcn.workitem.id"}.${"xyz"[axis]}`, "i32", []);
  const [width, height, depth] = out.program.groupShape;
  const spread = (outer: string, size: number, axis: number): string =>
    out.binary("add nuw nsw", WORD, out.binary("mul nuw nsw", WORD, outer, String(size)), read(axis));
  return height * depth === 1 ? read(0) : spread(depth === 1 ? read(1) : spread(read(2), height, 1), width, 0);
}

function groupId(out: FunctionWriter): string {
  if (out.isCalled) return "%group";
  return out.intrinsic(out.dialect === "r600" ? "r600.read.tgid.x" : "amdgcn.workgroup.id.x", "i32", []);
}

export function offsetBy(out: FunctionWriter, space: number, base: string, index: string, scale = 1): string {
  if (index === "0") return base;
  const element = scale === 1 ? "i8" : `[${scale} x i8]`;
  return out.value(`getelementptr inbounds ${element}, ${out.pointer(space)} ${base}, i32 ${index}`);
}

export class Arenas {
  readonly item = word(itemId);
  readonly group = word(groupId);
  readonly scalars = Array.from({ length: SCALAR_COUNT }, (_, index) => word(() => `%scalar${index}`));
  private readonly firstOfGroup = word((out) =>
    out.binary("mul", WORD, out.use(this.group), String(out.program.groupSize)),
  );
  private readonly globalId = word((out) => out.binary("add", WORD, out.use(this.firstOfGroup), out.use(this.item)));

  /** Grows as statements claim places in each work-item's output. */
  outputBytes = ARENA_ALIGN;
  readonly output = arena(1, 0, (out) =>
    out.dialect === "vertex" ? "%output" : offsetBy(out, 1, "%output", out.use(this.globalId), this.outputBytes),
  );
  readonly counters = arena(1, SHARED_BYTES, () => "%work");
  readonly work = arena(1, WORK_BYTES, (out) =>
    out.dialect === "vertex" ? "%work" : this.workOf(out, out.use(this.globalId)),
  );
  readonly local = arena(3, LOCAL_BYTES, (out) =>
    this.fill(out, 3, this.localOf(out, out.use(this.item)), LOCAL_BYTES),
  );
  private readonly inputs = [0, 1, 2, 3].map((section) =>
    arena(INPUT_SPACE, SECTION_BYTES, (out) => offsetBy(out, INPUT_SPACE, "%input", String(section * SECTION_BYTES))),
  );
  private readonly readOnly: Arena[] = [];
  private readonly owned: Arena[] = [this.work];

  constructor(random: Random, features: ReadonlySet<Feature>) {
    if (features.has("local")) this.owned.push(this.local);
    if (features.has("private"))
      this.owned.push(...[0, 1].map(() => this.privateArena(random.pick([8, 16, 32, 64, 128]))));
    if (features.has("constant")) this.readOnly.push(constantTable(random));
  }

  /** The base of `local` or `work` for another work-item of the group. */
  ofOther(out: FunctionWriter, own: Arena, item: string): string {
    if (own === this.local) return this.localOf(out, item);
    return this.workOf(out, out.binary("add", WORD, out.use(this.firstOfGroup), item));
  }

  private workOf(out: FunctionWriter, globalId: string): string {
    return offsetBy(out, 1, offsetBy(out, 1, "%work", String(SHARED_BYTES)), globalId, WORK_BYTES);
  }

  private localOf(out: FunctionWriter, item: string): string {
    const type = `[${out.program.groupSize * LOCAL_BYTES} x i8]`;
    out.declare(`@shared = internal ${out.addressSpace(3)} global ${type} poison, align ${ARENA_ALIGN}`);
    return offsetBy(out, 3, "@shared", item, LOCAL_BYTES);
  }

  inputFor(type: ValueType): Arena {
    // The upper half of a float is a bfloat.
    return this.inputs[type.kind === "int" ? 0 : isBfloat(type) ? 2 : Math.log2(type.bits) - 3];
  }

  readable({ random, uniform, copies }: Scope, type: ValueType): Arena {
    const all = [
      this.inputFor(type),
      ...this.readOnly,
      ...(uniform ? [] : [...this.owned, ...this.owned, ...copies, ...copies]),
    ];
    return random.pick(all.filter(({ bytes }) => bytes >= sizeOf(type)));
  }

  writable({ random, copies }: Scope, size: number): Arena {
    return random.pick([...this.owned, ...copies, ...copies].filter(({ bytes }) => bytes >= size));
  }

  privates({ copies }: Scope): Arena[] {
    return [...this.owned, ...copies].filter(({ space }) => space === 5);
  }

  private privateArena(bytes: number): Arena {
    return arena(5, bytes, (out) =>
      this.fill(out, 5, out.allocate(`[${bytes / 4} x i32]`, `align ${ARENA_ALIGN}`), bytes),
    );
  }

  /** Gives fresh memory a value, from the input. */
  private fill(out: FunctionWriter, space: number, base: string, bytes: number): string {
    const align = out.dialect === "vertex" ? ARENA_ALIGN : 4;
    const from = offsetBy(out, INPUT_SPACE, "%input", out.use(this.item), align);
    copyBytes(
      out,
      "memcpy",
      { space, text: base, align: ARENA_ALIGN },
      { space: INPUT_SPACE, text: from, align },
      String(bytes),
    );
    return base;
  }
}

function constantTable(random: Random): Arena {
  const words = Array.from({ length: 32 }, () => `i32 ${random.word()}`).join(", ");
  return arena(4, 128, (out) => {
    out.declare(`@table = internal ${out.addressSpace(4)} constant [32 x i32] [${words}], align ${ARENA_ALIGN}`);
    return "@table";
  });
}

export function sizeOf(type: ValueType): number {
  return totalBits(type) / 8;
}

/** All its bits are defined in memory, and its elements are whole bytes. */
export function fitsInMemory(type: ValueType): boolean {
  if (type.kind === "struct" || type.bits % 8 !== 0) return false;
  return type.lanes === 0 || (type.bits & (type.bits - 1)) === 0;
}

export interface Pointer {
  readonly space: number;
  readonly text: string;
  readonly align: number;
}

/** Writes an address from any `i32`. */
export type Addressing = (out: FunctionWriter, index: string) => Pointer;

/** A way to reach `size` bytes of an arena, with an alignment of at least `leastAlign`. */
export function addressing(scope: Scope, within: Arena, size: number, leastAlign = 1): Addressing {
  const { random, features } = scope;
  const natural = Math.min(size & -size, ARENA_ALIGN);
  const wanted =
    features.has("unaligned") && random.chance(0.3)
      ? random.pick([1, 2, 4])
      : random.pick([natural, Math.min(natural, 4)]);
  const align = Math.max(wanted, leastAlign);
  const places = Math.floor((within.bytes - size) / align) + 1;
  // Few fixed places, so that accesses often meet or adjoin.
  const skipped = random.below(Math.min(places, random.pick([2, 4, 256])));
  const varying = random.chance(within.space === 5 ? 0.5 : 0.8) || within.bytes === SECTION_BYTES;
  const range = varying ? 2 ** Math.floor(Math.log2(places - skipped)) : 1;
  // The constant may be more than the whole, and the variable part negative: an offset field must not mind.
  const borrowed = random.chance(0.15) ? random.between(1, 40) : 0;
  const flat = features.has("flat") && within.space !== 4 && random.chance(0.3);
  const widening = random.chance(0.4) ? random.pick(["zext", "zext nneg", "sext"]) : null;
  return (out, index) => {
    const space = flat ? 0 : within.space;
    const base = flat ? toFlat(out, within) : out.use(within.base);
    const bounded = out.below(index, range);
    if (widening !== null) {
      // As from C: the sum is made in 32 bits, and wraps there if anything is borrowed.
      const less =
        borrowed === 0 ? bounded : out.value(`freeze i32 ${out.binary("sub", WORD, bounded, String(borrowed))}`);
      const sum = out.binary(borrowed === 0 ? "add nuw nsw" : "add nsw", WORD, less, String(skipped + borrowed));
      const wide = out.convert(widening, WORD, sum, int(64));
      return {
        space,
        align,
        text: out.value(`getelementptr inbounds [${align} x i8], ${out.pointer(space)} ${base}, i64 ${wide}`),
      };
    }
    if (borrowed === 0) {
      return {
        space,
        align,
        text: offsetBy(out, space, offsetBy(out, space, base, bounded, align), String(skipped * align)),
      };
    }
    const step = (from: string, by: string): string =>
      out.value(`getelementptr [${align} x i8], ${out.pointer(space)} ${from}, i32 ${by}`);
    return {
      space,
      align,
      text: step(step(base, out.binary("sub", WORD, bounded, String(borrowed))), String(skipped + borrowed)),
    };
  };
}

export function toFlat(out: FunctionWriter, within: Arena): string {
  const base = out.use(within.base);
  return out.dialect === "host" ? base : out.value(`addrspacecast ${out.pointer(within.space)} ${base} to ptr`);
}

export function load(scope: Scope, within: Arena, type: ValueType, index: Expression): Expression {
  const address = addressing(scope, within, sizeOf(type));
  const volatile = scope.random.chance(0.03) ? "volatile " : "";
  return expression(type, [index], (out, [i]) => {
    const { space, text, align } = address(out, i);
    return out.value(`load ${volatile}${type.text}, ${out.pointer(space)} ${text}, align ${align}`);
  });
}

export function pointerOperand(out: FunctionWriter, { space, text, align }: Pointer): [string, string] {
  return [out.pointer(space), `align ${align} ${text}`];
}

export function pointerSuffix(out: FunctionWriter, { space }: Pointer): string {
  return `p${out.actualSpace(space)}`;
}

export function copyBytes(out: FunctionWriter, name: string, to: Pointer, from: Pointer, bytes: string): void {
  const operands = [pointerOperand(out, to), pointerOperand(out, from), ["i32", bytes], ["i1", "false"]] as const;
  out.intrinsic(`${name}.${pointerSuffix(out, to)}.${pointerSuffix(out, from)}.i32`, "void", operands);
}
