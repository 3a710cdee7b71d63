/**
 * Turns LLVM's instructions and constants into the IR, for the text reader and the bitcode reader alike. The methods
 * named `llvm…` check their operands' types, which the readers do not.
 */
import { addEdge, Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { filledList } from "../../ir/lists.ts";
import { MemoryAccess, Ordering } from "../../ir/memory-access.ts";
import { type Func, type Parameter, ParameterFlag } from "../../ir/module.ts";
import { AtomicOp, Flag, isLeaf, Op } from "../../ir/ops.ts";
import { I1, I32, Kind, type Type, VOID } from "../../ir/types.ts";
import { NO_ARGS, resolve, Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";
import { inputError, NO_POSITION, type SkerryError } from "../../support/diagnostics.ts";
import { alignUp } from "../../support/numbers.ts";
import { MAX_ALIGNMENT, MAX_OBJECT_BYTES, MAX_VALUE_BYTES, tooLarge } from "../limits.ts";

/** The id of a value that stands in for one whose definition comes later. */
export const FORWARD = -1;

export class FunctionBuilder extends Builder {
  /** Holds the instructions that constant expressions became, until they go to the top of the entry block. */
  readonly prologue = new Block(0);
  /** For the last of the blocks that one of the input was split into, that block's index. Phis know it by that. */
  readonly origins = new Map<Block, number>();

  constructor(
    fn: Func,
    /** It builds initial values, whose members are evaluated when they are laid out. */
    private readonly forInitialisers = false,
  ) {
    super(fn, fn.newBlock());
  }

  error(message: string): SkerryError {
    return this.position === NO_POSITION ? this.fn.error(message) : inputError(message, this.fn.source, this.position);
  }

  wrongType(user: string, wanted: string, found: Type): SkerryError {
    return this.error(`${user} needs ${wanted}, not ${found.toString()}`);
  }

  requireType(user: string, value: Value, type: Type): void {
    if (value.type !== type) throw this.wrongType(user, type.toString(), value.type);
  }

  /** Refuses a type that no register can hold. */
  requireValueType(type: Type): void {
    if (type.kind === Kind.Void) throw this.error("a value needs a type with a size");
    if (type.kind < Kind.Vector || this.forInitialisers) return;
    if (type.size > MAX_VALUE_BYTES) throw this.error(tooLarge("a value", type.size, MAX_VALUE_BYTES, "bytes"));
    const members = type.kind === Kind.Vector ? 1 : countMembers(type);
    if (members > MAX_VALUE_BYTES) throw this.error(tooLarge("a value", members, MAX_VALUE_BYTES, "members"));
  }

  requireParameter({ type, flags }: Parameter): void {
    this.requireValueType(type);
    if ((flags & ParameterFlag.WithPointee) !== 0 && type.kind !== Kind.Pointer)
      throw this.wrongType("byval, byref or sret", "a pointer", type);
  }

  /** `bytes`, or the type's own alignment when that is 0. */
  alignment(bytes: number, type: Type): number {
    if (bytes === 0) return type.align;

    if ((bytes & (bytes - 1)) !== 0) throw this.error(`an alignment of ${bytes} is no power of two`);
    return Math.min(bytes, MAX_ALIGNMENT) | 0;
  }

  forward(type: Type, position: number): Value {
    this.requireValueType(type);
    return new Value(FORWARD, Op.Freeze, type, NO_ARGS, position);
  }

  /** Gives a forward reference its definition, and returns what the name stands for from now on. */
  settle(forward: Value, definition: Value): Value {
    // An instruction that changes nothing gives its operand, which may be its own result.
    forward.replacement = resolve(definition) === forward ? this.unary(Op.Freeze, forward) : definition;
    return forward.replacement;
  }

  /** An integer that a double holds exactly, in every element of `type`. */
  integer(type: Type, value: number): Value {
    const low = value | 0;
    const scalar = this.fn.constant(type.element, low, low === value ? low >> 31 : Math.floor(value / 2 ** 32) | 0);
    return type.kind === Kind.Vector ? this.splat(type, scalar) : scalar;
  }

  zero(type: Type): Value {
    this.requireValueType(type);
    return type.kind < Kind.Vector ? this.fn.constant(type, 0) : this.fn.newValue(Op.Zero, type, NO_ARGS);
  }

  undef(type: Type): Value {
    this.requireValueType(type);
    return this.fn.undef(type);
  }

  splat(type: Type, element: Value): Value {
    if (element.op < Op.Argument) return this.aggregate(type, filledList(type.length, element));
    const first = this.emit(Op.InsertElement, type, [this.fn.undef(type), element, this.fn.i32(0)]);
    return this.emit(Op.Shuffle, type, [first, this.fn.undef(type)], 0, 0, new Array<number>(type.length).fill(0));
  }

  /** A vector, array or struct of constants. Those that are expressions are inserted in the prologue. */
  aggregate(type: Type, members: Value[]): Value {
    this.requireValueType(type);
    if (type.kind < Kind.Vector) throw this.error(`a list of values is no ${type.toString()}`);
    if (members.length !== type.length) throw this.error(`${members.length} values are no ${type.toString()}`);
    const leaves = this.fn.newValue(Op.Aggregate, type, members);
    let result = leaves;
    for (let i = 0; i < members.length; i++) {
      const member = members[i];
      this.requireType("this constant", member, type.member(i));
      if (isLeaf(member.op) || this.forInitialisers) continue;
      const block = this.block;
      this.block = this.prologue;
      members[i] = this.fn.undef(member.type);
      result =
        type.kind === Kind.Vector
          ? this.emit(Op.InsertElement, type, [result, member, this.fn.i32(i)])
          : this.emit(Op.InsertValue, type, [result, member], 0, i);
      this.block = block;
    }
    return result;
  }

  /** Builds what `make` builds under a condition. The result is its value, or else `otherwise`. */
  when(condition: Value, otherwise: Value | null, make: () => Value): Value | null {
    if (condition.op === Op.Const) {
      const value = condition.imm === 0 ? otherwise : make();
      return otherwise === null ? null : value;
    }
    const [taken, join] = [this.fn.newBlock(), this.fn.newBlock()];
    this.origins.set(join, this.origins.get(this.block) ?? this.block.index);
    this.branch(condition, taken, join);
    this.block = taken;
    const value = make();
    this.jump(join);
    this.block = join;
    return otherwise === null ? null : this.phi(otherwise.type, [otherwise, value]);
  }

  /** Extends or truncates integers. */
  resize(value: Value, to: Type, signed: boolean): Value {
    if (value.type === to) return value;
    return this.convert(value.type.bits > to.bits ? Op.Trunc : signed ? Op.SExt : Op.ZExt, value, to);
  }

  llvmBinary(op: Op, a: Value, b: Value, flags: number): Value {
    const element = a.type.element;
    if (a.type.kind > Kind.Vector || (op >= Op.FAdd ? !element.isFloat : element.kind !== Kind.Int)) {
      throw this.wrongType("this operation", op >= Op.FAdd ? "floats" : "integers", a.type);
    }
    this.requireType("the second operand", b, a.type);
    return this.emit(op, a.type, [a, b], flags);
  }

  llvmUnary(op: Op, a: Value, flags: number): Value {
    if (op === Op.FNeg && (a.type.isAggregate || !a.type.element.isFloat))
      throw this.wrongType("fneg", "floats", a.type);
    return this.emit(op, a.type, [a], flags);
  }

  llvmCompare(op: Op, predicate: number, a: Value, b: Value, flags: number): Value {
    const { element } = a.type;
    if (a.type.isAggregate || element.isFloat !== (op === Op.FCmp)) {
      throw this.wrongType("this comparison", op === Op.FCmp ? "floats" : "integers or pointers", a.type);
    }
    this.requireType("the second operand", b, a.type);
    return this.emit(op, this.fn.types.like(a.type, I1), [a, b], flags, predicate, element);
  }

  llvmCast(op: Op, value: Value, to: Type, flags: number): Value {
    if (!canCast(op, value.type, to)) {
      throw this.error(`this conversion cannot turn ${value.type.toString()} into ${to.toString()}`);
    }
    return value.type === to ? value : this.convert(op, value, to, flags);
  }

  llvmSelect(condition: Value, a: Value, b: Value, flags: number): Value {
    if (condition.type !== I1) this.requireType("select", condition, this.fn.types.like(a.type, I1));
    this.requireType("the second choice", b, a.type);
    return this.emit(Op.Select, a.type, [condition, a, b], flags);
  }

  llvmExtractElement(vector: Value, index: Value): Value {
    this.requireElement(vector, index);
    return this.emit(Op.ExtractElement, vector.type.element, [vector, index]);
  }

  llvmInsertElement(vector: Value, element: Value, index: Value): Value {
    this.requireElement(vector, index);
    this.requireType("insertelement", element, vector.type.element);
    return this.emit(Op.InsertElement, vector.type, [vector, element, index]);
  }

  llvmShuffle(a: Value, b: Value, mask: Value): Value {
    if (a.type.kind !== Kind.Vector) throw this.wrongType("shufflevector", "vectors", a.type);
    this.requireType("the second operand", b, a.type);
    if (mask.type.kind !== Kind.Vector || mask.type.element !== I32 || mask.op > Op.Aggregate) {
      throw this.error("the mask of a shufflevector is a constant vector of i32");
    }
    const indices: number[] = [];
    for (let i = 0; i < mask.type.length; i++) {
      const each = mask.op === Op.Aggregate ? mask.args[i] : mask;
      if (each.imm >>> 0 >= 2 * a.type.length) throw this.error(`the shuffle has no element ${each.imm}`);
      indices.push(each.op === Op.Undef ? -1 : each.imm);
    }
    return this.emit(Op.Shuffle, this.fn.types.like(mask.type, a.type.element), [a, b], 0, 0, indices);
  }

  llvmExtractValue(aggregate: Value, path: readonly number[]): Value {
    let value = aggregate;
    for (const index of path) value = this.extractValue(value, this.memberIndex(value.type, index));
    return value;
  }

  llvmInsertValue(aggregate: Value, member: Value, path: readonly number[]): Value {
    const levels = [aggregate];
    for (let i = 0; i + 1 < path.length; i++) levels.push(this.llvmExtractValue(levels[i], [path[i]]));
    let value = member;
    for (let i = path.length - 1; i >= 0; i--) {
      const type = levels[i].type;
      const index = this.memberIndex(type, path[i]);
      this.requireType("insertvalue", value, type.member(index));
      value = this.emit(Op.InsertValue, type, [levels[i], value], 0, index);
    }
    return value;
  }

  /** `from` holds the indices of the blocks that `values` come from. `finishFunction` puts them in order. */
  llvmPhi(type: Type, values: Value[], from: number[], flags: number): Value {
    this.requireValueType(type);
    if (this.block.body.length > 0 || this.origins.has(this.block))
      throw this.error("a phi must come before the other instructions of its block");
    const phi = this.phi(type, values);
    phi.flags = flags;
    phi.data = from;
    return phi;
  }

  llvmAlloca(type: Type, count: Value, align: number, space: AddressSpace): Value {
    if (type.kind === Kind.Void) throw this.error("alloca needs a type with a size");
    if (count.type.kind !== Kind.Int) throw this.wrongType("the count of an alloca", "an integer", count.type);
    const bytes = type.size * (count.op === Op.Const ? Math.max(1, count.imm2 * 2 ** 32 + (count.imm >>> 0)) : 1);
    if (bytes > MAX_OBJECT_BYTES) throw this.error(tooLarge("a stack object", bytes, MAX_OBJECT_BYTES, "bytes"));
    if (space !== AddressSpace.Private && space !== AddressSpace.Flat) {
      throw this.error(`alloca cannot reserve memory in address space ${space}`);
    }
    const types = this.fn.types;
    const words = count.op === Op.Const ? this.fn.i32(count.imm) : this.resize(count, I32, false);
    const object = this.emit(Op.Alloca, types.pointer(AddressSpace.Private), [words], 0, type.size | 0);
    object.imm2 = this.alignment(align, type);
    return space === AddressSpace.Flat ? this.convert(Op.AddrSpaceCast, object, types.pointer(space)) : object;
  }

  /** A plain access, which the reader then qualifies. */
  access(pointer: Value, type: Type, align: number): MemoryAccess {
    if (pointer.type.kind !== Kind.Pointer) throw this.wrongType("a memory access", "a pointer", pointer.type);
    this.requireValueType(type);
    return new MemoryAccess(pointer.type.space, type.storeSize | 0, this.alignment(align, type));
  }

  llvmAtomicRmw(operation: AtomicOp, pointer: Value, value: Value, access: MemoryAccess): Value {
    const onFloats = operation >= AtomicOp.FAdd && operation <= AtomicOp.FMinimum;
    const fits = onFloats
      ? value.type.element.isFloat
      : operation === AtomicOp.Exchange || value.type.kind === Kind.Int;
    if (!fits || value.type.isAggregate)
      throw this.wrongType("this atomicrmw", onFloats ? "floats" : "an integer", value.type);
    return this.emit(Op.AtomicRmw, value.type, [pointer, value], 0, operation, access);
  }

  llvmCmpXchg(pointer: Value, expected: Value, value: Value, access: MemoryAccess, onFailure: Ordering): Value {
    const type = expected.type;
    if (type.kind !== Kind.Int && type.kind !== Kind.Pointer)
      throw this.wrongType("cmpxchg", "an integer or a pointer", type);
    this.requireType("cmpxchg", value, type);
    const both = onFailure === Ordering.Acquire && access.ordering === Ordering.Release;
    access.ordering = both ? Ordering.AcquireRelease : Math.max(access.ordering, onFailure);
    return this.emit(Op.CmpXchg, this.fn.types.struct([type, I1]), [pointer, expected, value], 0, 0, access);
  }

  /** A `va_list` is the flat address of the next argument, and each takes a whole number of words. */
  llvmVaArg(list: Value, type: Type): Value {
    const { types } = this.fn;
    const pointer = types.pointer(AddressSpace.Flat);
    const at = this.emit(Op.Load, pointer, [list], 0, 0, this.access(list, pointer, 4));
    const value = this.emit(Op.Load, type, [at], 0, 0, this.access(at, type, 4));
    this.store(list, this.ptrAdd(at, this.fn.constant(types.offset(pointer), alignUp(type.size, 4))), 4);
    return value;
  }

  llvmFence(): Value {
    return this.emit(Op.Fence, VOID, NO_ARGS, 0, 0, new MemoryAccess(AddressSpace.Flat, 0, 1));
  }

  llvmBranch(condition: Value, whenTrue: Block, whenFalse: Block): void {
    this.requireType("br", condition, I1);
    this.branch(condition, whenTrue, whenFalse);
  }

  llvmSwitch(value: Value, otherwise: Block, cases: readonly Value[], targets: readonly Block[]): void {
    if (value.type.kind !== Kind.Int) throw this.wrongType("switch", "an integer", value.type);
    if (targets.every((target) => target === otherwise)) return this.jump(otherwise);
    const args = [value];
    const indices: number[] = [];
    const places = new Map<Block, number>().set(otherwise, 0);
    let ascending = true;
    addEdge(this.block, otherwise);
    for (let i = 0; i < cases.length; i++) {
      if (cases[i].op !== Op.Const || cases[i].type !== value.type) {
        throw this.error(`the cases of this switch must be constants of ${value.type.toString()}`);
      }
      ascending &&= i === 0 || cases[i - 1].imm < cases[i].imm;
      let place = places.get(targets[i]);
      if (place === undefined) {
        places.set(targets[i], (place = places.size));
        addEdge(this.block, targets[i]);
      }
      args.push(cases[i]);
      indices.push(place);
    }
    if (!ascending && new Set(cases).size < cases.length) throw this.error("this switch has the same case twice");
    this.emit(Op.Switch, VOID, args, 0, 0, indices);
  }

  llvmReturn(value: Value | null): void {
    const wanted = this.fn.signature.result;
    const found = value === null ? VOID : value.type;
    if (found !== wanted) throw this.wrongType("ret", wanted.toString(), found);
    this.emit(Op.Return, VOID, value === null ? NO_ARGS : [value]);
  }

  private requireElement(vector: Value, index: Value): void {
    if (vector.type.kind !== Kind.Vector) throw this.wrongType("this operation", "a vector", vector.type);
    if (index.type.kind !== Kind.Int) throw this.wrongType("an index", "an integer", index.type);
  }

  private memberIndex(type: Type, index: number): number {
    if (!type.isAggregate || index >= type.length) throw this.error(`${type.toString()} has no member ${index}`);
    return index | 0;
  }
}

/** The flags that `!fpmath` gives for an error of so many units in the last place. */
export function accuracyFlags(ulps: number): number {
  return (
    (ulps >= 1 ? Flag.Within1Ulp : 0) | (ulps >= 2 ? Flag.Within2Ulp : 0) | (ulps >= 2.5 ? Flag.Within2AndHalfUlp : 0)
  );
}

/** Those without a size count too, since each is visited. */
function countMembers(type: Type): number {
  if (type.kind === Kind.Array) return 1 + type.length * countMembers(type.element);
  return type.kind === Kind.Struct ? type.fields.reduce((sum, field) => sum + countMembers(field), 1) : 1;
}

function canCast(op: Op, from: Type, to: Type): boolean {
  if (from.isAggregate || to.isAggregate || to.kind === Kind.Void) return false;
  const a = from.element;
  const b = to.element;
  if (op === Op.Bitcast) {
    return a.kind === Kind.Pointer || b.kind === Kind.Pointer
      ? a === b && from.bits === to.bits
      : from.bits === to.bits;
  }
  if (from.length !== to.length || (from.kind === Kind.Vector) !== (to.kind === Kind.Vector)) return false;
  switch (op) {
    case Op.Trunc:
      return a.kind === Kind.Int && b.kind === Kind.Int && a.bits > b.bits;
    case Op.ZExt:
    case Op.SExt:
      return a.kind === Kind.Int && b.kind === Kind.Int && a.bits < b.bits;
    case Op.FpTrunc:
      return a.isFloat && b.isFloat && a.bits > b.bits;
    case Op.FpExt:
      return a.isFloat && b.isFloat && a.bits < b.bits;
    case Op.SIToFp:
    case Op.UIToFp:
      return a.kind === Kind.Int && b.isFloat;
    case Op.PtrToInt:
      return a.kind === Kind.Pointer && b.kind === Kind.Int;
    case Op.IntToPtr:
      return a.kind === Kind.Int && b.kind === Kind.Pointer;
    case Op.AddrSpaceCast:
      return a.kind === Kind.Pointer && b.kind === Kind.Pointer;
    default:
      return a.isFloat && b.kind === Kind.Int;
  }
}
