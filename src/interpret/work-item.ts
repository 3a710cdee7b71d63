/** One work-item: a stack of calls that runs until it ends, or must wait for other lanes. */
import type { Block } from "../ir/block.ts";
import { Effect } from "../ir/intrinsics.ts";
import { type Func, ParameterFlag } from "../ir/module.ts";
import { isPure, Op } from "../ir/ops.ts";
import { Kind, type Type } from "../ir/types.ts";
import type { InlineAssembly, Value } from "../ir/value.ts";
import { localId, type WorkGroup } from "../launch/grid.ts";
import { LaunchFault } from "../launch/launch.ts";
import { AddressSpace } from "../support/address-space.ts";
import { NO_POSITION } from "../support/diagnostics.ts";
import { access, type AddressSpaces, bytesAt, transfer, writeDatum } from "./accesses.ts";
import { type Datum, fillDatum, unsigned } from "./datum.ts";
import { callIntrinsic } from "./intrinsics.ts";
import type { Machine, Routine } from "./machine.ts";
import type { Invocation } from "./shader.ts";
import { type Place, Segment, widenShortPointer } from "./spaces.ts";

const MAX_CALL_DEPTH = 10_000;

export const enum State {
  Running,
  /** At a convergent intrinsic. */
  Waiting,
  Finished,
}

class Frame {
  /** By `Value.id`. */
  readonly values: (Datum | undefined)[];
  /** By `Block.index`: see `BlockOrder.progress`. */
  readonly trips: Int32Array;
  block: Block;
  next = 0;
  /** The private address of `FrameAddress` 0. */
  base = 0;
  /** The private address of the arguments that follow the named ones. */
  variadicBase = 0;

  constructor(
    readonly routine: Routine,
    /** The size of the stack to go back to. */
    readonly stackMark: number,
  ) {
    this.values = new Array<Datum | undefined>(routine.fn.valueCount);
    this.trips = new Int32Array(routine.fn.blocks.length);
    this.block = routine.fn.blocks[0];
  }
}

export class WorkItem implements AddressSpaces {
  state: State = State.Running;
  readonly stack: Segment;
  /** It runs only for the sake of its quad's derivatives, and changes no memory but its own. */
  isHelper: boolean;
  /** What the entry function returned. */
  result: Datum | null = null;
  private readonly frames: Frame[] = [];
  private frame: Frame;

  constructor(
    readonly machine: Machine,
    readonly group: WorkGroup,
    /** Within its group. */
    readonly index: number,
    private readonly local: Segment,
    kernel: Func,
    args: readonly Datum[],
    /** Null in a kernel. */
    private readonly inShader: Invocation | null,
  ) {
    this.isHelper = inShader !== null && inShader.invocations.itemOf(inShader.lane) < 0;
    this.stack = new Segment("private memory", (machine.options.seed ?? 0) + 0x10000 * (index + 1));
    this.stack.reserve(machine.image.displacement, 1);
    this.frame = this.enter(kernel, args, 0);
  }

  get lane(): number {
    return this.index % this.machine.waveSize;
  }

  get invocation(): Invocation {
    if (this.inShader === null) throw new LaunchFault(`only a shader can call llvm.${this.instruction.intrinsic.name}`);
    return this.inShader;
  }

  get routine(): Routine {
    return this.frame.routine;
  }

  get instruction(): Value {
    return this.frame.block.body[this.frame.next];
  }

  get variadicBase(): number {
    return this.frame.variadicBase;
  }

  /** How far it has come, for `compareProgress`. */
  progress(): number[] {
    return this.frames.flatMap(({ routine, block, next, trips }) => routine.order.progress(block, next, trips));
  }

  operands(): Datum[] {
    const { args } = this.instruction;
    const operands = new Array<Datum>(args.length);
    for (let i = 0; i < args.length; i++) operands[i] = this.read(args[i]);
    return operands;
  }

  /** Runs that many instructions at most. */
  run(steps: number): void {
    const machine = this.machine;
    try {
      for (let left = steps; left > 0 && this.state === State.Running; left--) {
        if (++machine.steps > machine.maxSteps)
          throw new LaunchFault(`the limit of ${machine.maxSteps} steps is passed`);
        this.step(this.instruction);
      }
    } catch (error) {
      throw error instanceof LaunchFault ? this.fault(error.message) : error;
    }
  }

  /** Gives the present instruction its result, and moves on. */
  complete(result: Datum): void {
    const value = this.instruction;
    if (this.machine.options.checkClaims === true && this.routine.fn.lowered) checkKnownBits(value, result);
    this.frame.values[value.id] = result;
    this.frame.next++;
    if (this.state === State.Waiting) this.state = State.Running;
  }

  finish(): void {
    this.state = State.Finished;
  }

  /** A fault that says where this work-item is. */
  fault(message: string): LaunchFault {
    const { fn } = this.routine;
    const position = this.instruction.position;
    const line = fn.source === null || position === NO_POSITION ? "" : `, line ${fn.source.locate(position).line}`;
    const id = [0, 1, 2].map((axis) => localId(this.group, this.index, axis));
    return new LaunchFault(`${fn.name}${line}: ${message} (work-item ${id.join()} of group ${this.group.id.join()})`);
  }

  locate(space: AddressSpace, pointer: bigint, bytes: number, align: number, write: boolean): Place {
    if (this.machine.options.checkClaims === true && align > 1 && pointer % BigInt(align) !== 0n) {
      throw new LaunchFault(`the address 0x${pointer.toString(16)} is not aligned to ${align} bytes`);
    }
    const { types } = this.routine.fn;
    if (space === AddressSpace.Constant32 && types.widePointers) {
      return this.locate(AddressSpace.Constant, widenShortPointer(this.routine.fn, pointer), bytes, 1, write);
    }
    if (space >= AddressSpace.Buffer && !types.widePointers && this.inShader !== null && !write) {
      const { region, offset } = this.inShader.invocations.constantBuffer(space - AddressSpace.Buffer);
      const at = offset + Number(pointer);
      if (at + bytes <= region.size) return { view: region.view, at };
      throw new LaunchFault(`a read of ${bytes} bytes at ${pointer} is beyond ${region.name}`);
    }
    const place = this.machine.map.locate(space, pointer, bytes, write, this.local, this.stack);
    if (!write || !this.isHelper || place.view === this.stack.view) return place;
    return { view: new DataView(bytesAt(place, bytes).slice().buffer), at: 0 };
  }

  read(operand: Value): Datum {
    const frame = this.frame;
    if (operand.op < Op.FrameAddress) return frame.routine.constant(operand);
    if (operand.op === Op.FrameAddress) return unsigned(32, BigInt(frame.base + operand.imm));
    const datum = frame.values[operand.id];
    if (datum === undefined) throw new LaunchFault(`value ${operand.id} is used before it is defined`);
    return datum;
  }

  private step(value: Value): void {
    if (this.isHelper && this.frames.length === 1 && !this.routine.isRunByHelpers(value)) return this.skip(value);
    const operands = this.operands();
    const succs = this.frame.block.succs;
    if (isPure(value.op)) return this.complete(this.routine.evaluator.evaluate(value, operands));
    switch (value.op) {
      case Op.Alloca:
        return this.complete(this.allocate(value, Number(operands[0])));
      case Op.Load:
      case Op.Store:
      case Op.AtomicRmw:
      case Op.CmpXchg:
        return this.complete(access(this, this.routine, value, operands));
      case Op.MemCopy:
      case Op.MemMove:
      case Op.MemSet:
        transfer(this, value, operands);
        return this.complete(0n);
      case Op.Fence:
      case Op.LifetimeStart:
      case Op.LifetimeEnd:
        return this.complete(0n);
      case Op.Intrinsic:
        if ((value.intrinsic.effects & Effect.Convergent) === 0)
          return this.complete(callIntrinsic(this, value, operands));
        this.state = State.Waiting;
        return;
      case Op.InlineAsm:
        return this.complete(emptyAssembly(value, operands));
      case Op.Call:
        return this.call(value, operands);
      case Op.Return:
        return this.leave(operands[0] ?? 0n);
      case Op.Jump:
        return this.jump(succs[0]);
      case Op.Branch:
        return this.jump(succs[operands[0] === 0n ? 1 : 0]);
      case Op.Switch: {
        const match = operands.indexOf(operands[0], 1);
        return this.jump(succs[match < 0 ? 0 : value.indices[match - 1]]);
      }
      case Op.Unreachable:
        throw new LaunchFault("'unreachable' is reached");
      default:
        throw new Error(`operation ${value.op} cannot be in a block's body`);
    }
  }

  private skip(value: Value): void {
    if (value === this.frame.block.body.at(-1)) return this.finish();
    this.frame.values[value.id] = fillDatum(value.type, (member) => this.routine.evaluator.garbage(value, member.bits));
    this.frame.next++;
  }

  private allocate(alloca: Value, count: number): bigint {
    const address = BigInt(this.stack.reserve(count * alloca.imm, Math.max(alloca.imm2, 1)));
    return this.machine.map.cast(address, this.routine.fn.types.pointer(AddressSpace.Private), alloca.type);
  }

  private jump(to: Block): void {
    const frame = this.frame;
    const edge = to.preds.indexOf(frame.block);
    const incoming = to.phis.map((phi) => this.read(phi.args[edge]));
    to.phis.forEach((phi, index) => (frame.values[phi.id] = incoming[index]));
    const rank = frame.routine.order.rank;
    frame.trips[to.index] = rank[to.index] <= rank[frame.block.index] ? frame.trips[to.index] + 1 : 0;
    frame.block = to;
    frame.next = 0;
  }

  private call(value: Value, [address, ...args]: readonly Datum[]): void {
    const callee = this.machine.image.functionAt(address as bigint);
    const { parameters, variadic } = callee.signature;
    if (variadic ? args.length < parameters.length : args.length !== parameters.length) {
      throw new LaunchFault(`@${callee.name} is called with ${args.length} arguments`);
    }
    if (this.frames.length >= MAX_CALL_DEPTH)
      throw new LaunchFault(`calls are nested more than ${MAX_CALL_DEPTH} deep`);
    const mark = this.stack.size;
    const passed = args.slice(0, parameters.length).map((arg, index) => {
      const { flags, pointee, align, type } = value.signature.parameters[index] ?? parameters[index];
      if ((flags & ParameterFlag.ByValue) === 0 || pointee === null) return arg;
      const copy = this.stack.reserve(pointee.size, Math.max(align, pointee.align));
      const original = bytesAt(this.locate(type.space, arg as bigint, pointee.size, 1, false), pointee.size);
      bytesAt({ view: this.stack.view, at: copy }, pointee.size).set(original);
      return this.machine.map.cast(BigInt(copy), callee.types.pointer(AddressSpace.Private), type);
    });
    // The rest lie one after another, each aligned to a word, which is where a front end's `va_arg` looks.
    const variadicBase = this.stack.size;
    for (let index = parameters.length; index < args.length; index++) {
      const type = value.args[index + 1].type;
      const at = this.stack.reserve(type.size, 4);
      writeDatum({ view: this.stack.view, at }, type, args[index]);
    }
    this.frame = this.enter(callee, passed, mark);
    this.frame.variadicBase = variadicBase;
  }

  private enter(fn: Func, args: readonly Datum[], stackMark: number): Frame {
    const frame = new Frame(this.machine.routine(fn), stackMark);
    frame.base = this.stack.reserve(fn.frameBytes, fn.frameAlign);
    fn.arguments.forEach((argument, index) => (frame.values[argument.id] = args[index]));
    this.frames.push(frame);
    return frame;
  }

  private leave(result: Datum): void {
    if (this.frames.length === 1) {
      this.result = result;
      return this.finish();
    }
    this.stack.size = this.frames.pop()!.stackMark;
    this.frame = this.frames[this.frames.length - 1];
    const { type } = this.instruction;
    this.complete(type.kind === Kind.Struct && typeof result === "bigint" ? fieldsOf(type, result) : result);
  }
}

/** A lowered function returns a struct as one run of words, which its caller receives field by field. */
function fieldsOf({ fields }: Type, words: bigint): Datum {
  let taken = 0;
  return fields.map(({ bits }) => unsigned(bits, words >> BigInt((taken += bits) - bits)));
}

/** Assembly with no instructions is a common way to hide a value from the optimiser. */
function emptyAssembly(value: Value, operands: readonly Datum[]): Datum {
  const { text, constraints } = value.data as InlineAssembly;
  const isEmpty = text.replace(/;.*/g, "").trim() === "";
  if (isEmpty && value.type.bits === 0) return 0n;
  if (isEmpty && /^=[^,]+,0(,~.*)?$/.test(constraints)) return operands[0];
  throw new LaunchFault("the interpreter cannot run inline assembly");
}

function checkKnownBits(value: Value, result: Datum): void {
  if (typeof result !== "bigint" || value.type.bits !== 32) return;
  const word = Number(result) | 0;
  if ((word & value.knownZero) !== 0 || Math.clz32(word ^ (word >> 31)) < value.signBits) {
    throw new LaunchFault(`value ${value.id} is 0x${result.toString(16)}, which its known bits rule out`);
  }
}
