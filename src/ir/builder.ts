/** Appends instructions to a block, as they are asked for. */
import { NO_POSITION } from "../support/diagnostics.ts";
import { addEdge, type Block } from "./block.ts";
import { intrinsic } from "./intrinsics.ts";
import { MemoryAccess } from "./memory-access.ts";
import type { Func } from "./module.ts";
import { type FloatPredicate, type IntPredicate, Op } from "./ops.ts";
import { I1, type Type, VOID } from "./types.ts";
import { NO_ARGS, type Payload, type Value } from "./value.ts";

export class Builder {
  /** Given to each new instruction. */
  position = NO_POSITION;

  constructor(
    readonly fn: Func,
    public block: Block,
  ) {}

  /** Every other method comes through here, so a subclass that folds overrides this alone. */
  emit(op: Op, type: Type, args: Value[], flags = 0, imm = 0, data: Payload = null): Value {
    const value = this.fn.newValue(op, type, args, this.position);
    value.flags = flags;
    value.imm = imm;
    value.data = data;
    return this.append(value);
  }

  append(value: Value): Value {
    value.block = this.block;
    this.block.body.push(value);
    return value;
  }

  unary(op: Op, a: Value, flags = 0): Value {
    return this.emit(op, a.type, [a], flags);
  }

  binary(op: Op, a: Value, b: Value, flags = 0): Value {
    return this.emit(op, a.type, [a, b], flags);
  }

  icmp(predicate: IntPredicate, a: Value, b: Value): Value {
    return this.emit(Op.ICmp, this.fn.types.like(a.type, I1), [a, b], 0, predicate, a.type.element);
  }

  fcmp(predicate: FloatPredicate, a: Value, b: Value, flags = 0): Value {
    return this.emit(Op.FCmp, this.fn.types.like(a.type, I1), [a, b], flags, predicate, a.type.element);
  }

  convert(op: Op, value: Value, to: Type, flags = 0): Value {
    return this.emit(op, to, [value], flags, 0, value.type.element);
  }

  select(condition: Value, whenTrue: Value, whenFalse: Value): Value {
    return this.emit(Op.Select, whenTrue.type, [condition, whenTrue, whenFalse]);
  }

  ptrAdd(pointer: Value, bytes: Value, flags = 0): Value {
    return this.emit(Op.PtrAdd, pointer.type, [pointer, bytes], flags);
  }

  extractValue(aggregate: Value, index: number): Value {
    return this.emit(Op.ExtractValue, aggregate.type.member(index), [aggregate], 0, index);
  }

  load(type: Type, pointer: Value, align: number): Value {
    return this.emit(Op.Load, type, [pointer], 0, 0, new MemoryAccess(pointer.type.space, type.storeSize, align));
  }

  store(pointer: Value, value: Value, align: number): Value {
    const access = new MemoryAccess(pointer.type.space, value.type.storeSize, align);
    return this.emit(Op.Store, VOID, [pointer, value], 0, 0, access);
  }

  intrinsic(name: string, type: Type, args: Value[]): Value {
    return this.emit(Op.Intrinsic, type, args, 0, 0, intrinsic(name));
  }

  /** `args` follow the order of the block's predecessors, and may be completed later. */
  phi(type: Type, args: Value[]): Value {
    const phi = this.fn.newValue(Op.Phi, type, args, this.position);
    phi.block = this.block;
    this.block.phis.push(phi);
    return phi;
  }

  jump(to: Block): void {
    this.emit(Op.Jump, VOID, NO_ARGS);
    addEdge(this.block, to);
  }

  branch(condition: Value, whenTrue: Block, whenFalse: Block): void {
    if (whenTrue === whenFalse) return this.jump(whenTrue);
    this.emit(Op.Branch, VOID, [condition]);
    addEdge(this.block, whenTrue);
    addEdge(this.block, whenFalse);
  }
}
