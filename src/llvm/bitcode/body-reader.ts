/**
 * Reads one function's block of bitcode into a `FunctionBuilder`. An operand is a distance back from the next value's
 * number, followed by a type when it points forward. Operands are built in the order that text has them, so that both
 * forms give the same IR.
 */
import type { Block } from "../../ir/block.ts";
import { type MemoryAccess, Ordering } from "../../ir/memory-access.ts";
import { Convention, type Func, type Parameter } from "../../ir/module.ts";
import { Flag, isTerminator, Op } from "../../ir/ops.ts";
import { I1, type Type, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { callAssembly, callFunction, CallSite, NO_ATTRIBUTES, parameter } from "../build/calls.ts";
import { numberedConvention, setScope } from "../build/conventions.ts";
import { elementAddress } from "../build/element-address.ts";
import { finishFunction } from "../build/finish-function.ts";
import { accuracyFlags, FunctionBuilder } from "../build/function-builder.ts";
import type { IntrinsicCall } from "../build/intrinsic-calls.ts";
import { METADATA } from "../build/type-maker.ts";
import type { AttributeTable } from "./attribute-table.ts";
import { type BitRecord, type Bitstream, Entry } from "./bitstream.ts";
import { addressFlags, alignment, atomicOp, binary, BlockId, cast, compare, mathFlags } from "./codes.ts";
import type { MetadataTable } from "./metadata-table.ts";
import type { TypeTable } from "./type-table.ts";
import type { ValueTable } from "./value-table.ts";

const enum Code {
  BlockCount = 1,
  Binary = 2,
  Cast = 3,
  ExtractElement = 6,
  InsertElement = 7,
  Shuffle = 8,
  Return = 10,
  Branch = 11,
  Switch = 12,
  Unreachable = 15,
  Phi = 16,
  Alloca = 19,
  Load = 20,
  VaArg = 23,
  ExtractValue = 26,
  InsertValue = 27,
  Compare = 28,
  Select = 29,
  LocationAgain = 33,
  Call = 34,
  Location = 35,
  Fence = 36,
  AtomicLoad = 41,
  Address = 43,
  Store = 44,
  AtomicStore = 45,
  CmpXchg = 46,
  OperandBundle = 55,
  Negate = 56,
  Freeze = 58,
  AtomicRmw = 59,
  FirstNote = 60,
  LastNote = 66,
}

const enum CallBit {
  Tail = 1 << 0,
  MustTail = 1 << 14,
  HasMathFlags = 1 << 17,
}

const NAME_OF_VALUE = 1;
// prettier-ignore
const UNSUPPORTED: Readonly<Record<number, string | undefined>> = {
  13: "invoke", 31: "indirectbr", 39: "resume", 47: "landingpad", 57: "callbr",
};

/** What a body needs of its module. */
export interface Tables {
  readonly stream: Bitstream;
  readonly types: TypeTable;
  readonly attributes: AttributeTable;
  readonly values: ValueTable;
  readonly metadata: MetadataTable;
  readonly scopes: readonly string[];
  /** The address space of an `alloca` that names none. */
  readonly stackSpace: number;
  /** Null for a value that is no intrinsic. */
  intrinsic(id: number): IntrinsicCall | null;
  metadataItems(id: number): (string | number | null)[] | null;
}

/** Reads the rest of the block that the stream has found. */
export function readRecords(stream: Bitstream): BitRecord[] {
  const records: BitRecord[] = [];
  stream.enter();
  for (let record = stream.nextRecord(); record !== null; record = stream.nextRecord()) records.push(record.copy());
  return records;
}

export class BodyReader {
  private readonly builder: FunctionBuilder;
  private readonly record: BitRecord;
  /** The next operand of `record`. */
  private at = 0;
  /** The number of the first argument. */
  private readonly firstLocal: number;
  /** By number, from `firstLocal`; null for a constant. */
  private readonly locals: (Value | null)[];
  private readonly forwards = new Map<number, Value>();
  private readonly blocks: Block[];
  private blocksRead = 0;
  /** What each instruction made, for the attachments that follow. */
  private readonly made: (Value | null)[] = [];
  private readonly site = new CallSite();

  constructor(
    private readonly tables: Tables,
    private readonly fn: Func,
    /** Those of `fn`, which are named here. */
    private readonly parameters: Parameter[],
  ) {
    this.builder = new FunctionBuilder(fn);
    this.record = tables.stream.record;
    this.firstLocal = tables.values.constants.length;
    this.locals = fn.arguments.slice();
    this.blocks = [this.builder.block];
  }

  read(position: number): void {
    const { stream, values, metadata } = this.tables;
    const nodeCount = metadata.nodes.length;
    for (const parameter of this.fn.signature.parameters) this.builder.requireParameter(parameter);
    stream.position = position;
    stream.enter(BlockId.Function);
    for (let entry = stream.next(); entry !== Entry.End; entry = stream.next()) {
      if (entry === Entry.Block) this.innerBlock();
      else this.statement();
    }
    values.constants.length = this.firstLocal;
    metadata.nodes.length = nodeCount;
    if (this.blocksRead < this.blocks.length) throw this.malformed("a block has no terminator");
    if (this.forwards.size > 0) throw this.malformed("a value is used but not defined");
    finishFunction(this.builder, () => "a value");
  }

  private malformed(fault: string): Error {
    return this.tables.stream.malformed(`in @${this.fn.name}, ${fault}`);
  }

  private innerBlock(): void {
    const { stream, values, metadata } = this.tables;
    switch (stream.blockId) {
      case BlockId.Constants:
        while (values.constants.length < this.nextId) values.constants.push(null);
        values.add(readRecords(stream));
        while (this.nextId < values.constants.length) this.locals.push(null);
        return;
      case BlockId.Metadata:
        return metadata.read();
      case BlockId.ValueNames:
        return this.nameParameters();
      case BlockId.Attachments:
        stream.enter();
        while (stream.nextRecord() !== null) this.attach();
        return;
      default:
        return stream.skip();
    }
  }

  private nameParameters(): void {
    const { stream } = this.tables;
    stream.enter();
    for (let record = stream.nextRecord(); record !== null; record = stream.nextRecord()) {
      const index = record.get(0) - this.firstLocal;
      if (record.code !== NAME_OF_VALUE || index >>> 0 >= this.parameters.length) continue;
      this.parameters[index] = parameter(this.parameters[index].type, record.text(1), this.parameters[index]);
    }
  }

  /** The record has pairs of a kind and a node, after an instruction's number unless they are the function's. */
  private attach(): void {
    const { record, tables } = this;
    const ofInstruction = record.length & 1;
    const value = ofInstruction ? (this.made[record.get(0)] ?? null) : null;
    for (let at = ofInstruction; at < record.length; at += 2) {
      const kind = tables.metadata.kinds.get(record.get(at)) ?? "";
      if (!ofInstruction) {
        const items = tables.metadataItems(record.get(at + 1));
        if (items?.every((item) => item !== null)) this.fn.metadata.set(kind, items);
      } else if (kind === "fpmath" && value !== null) {
        const ulps = tables.metadataItems(record.get(at + 1))?.[0];
        if (typeof ulps === "number") value.flags |= accuracyFlags(ulps);
      } else if (value?.op === Op.AtomicRmw) {
        value.access.onDevice ||= kind === "amdgpu.no.remote.memory" || kind === "amdgpu.no.fine.grained.memory";
      } else if (value?.op === Op.Load || value?.op === Op.Store) {
        if (kind === "invariant.load") value.access.invariant = value.op === Op.Load;
        else if (kind === "nontemporal") value.access.nonTemporal = true;
      }
    }
  }

  private get nextId(): number {
    return this.firstLocal + this.locals.length;
  }

  private statement(): void {
    const { builder, fn } = this;
    const code: Code = this.record.code;
    if (code === Code.Location || code === Code.LocationAgain || code === Code.OperandBundle) return;
    if (code >= Code.FirstNote && code <= Code.LastNote) return;
    this.at = 0;
    if (code === Code.BlockCount) return this.makeBlocks(this.number());
    if (this.blocksRead === this.blocks.length) throw this.malformed("an instruction is in no block");
    const firstNew = fn.valueCount;
    let value = this.instruction(code);
    this.made.push(value !== null && value.id >= firstNew && value.block !== null ? value : null);
    if (value !== null && value.type !== VOID) {
      const forward = this.forwards.size > 0 ? this.forwards.get(this.nextId) : undefined;
      if (forward !== undefined) {
        builder.requireType("a use", value, forward.type);
        this.forwards.delete(this.nextId);
        value = builder.settle(forward, value);
      }
      this.locals.push(value);
    } else if (builder.block.body.length > 0 && isTerminator(builder.block.terminator.op)) {
      if (++this.blocksRead < this.blocks.length) builder.block = this.blocks[this.blocksRead];
    }
  }

  private makeBlocks(count: number): void {
    if (count > this.tables.stream.bitsLeft / 2) throw this.malformed("there are more blocks than instructions");
    while (this.blocks.length < count) this.blocks.push(this.fn.newBlock());
  }

  private number(): number {
    if (this.at >= this.record.length) throw this.malformed("an instruction lacks an operand");
    return this.record.low[this.at++];
  }

  /** An operand that may be left out, such as flags. */
  private optional(): number {
    return this.record.get(this.at++);
  }

  private type(): Type {
    return this.tables.types.get(this.number());
  }

  private block(): Block {
    const index = this.number();
    if (index >>> 0 >= this.blocks.length) throw this.malformed(`there is no block ${index}`);
    return this.blocks[index];
  }

  private relativeId(): number {
    return (this.nextId - this.number()) | 0;
  }

  /** The number of an operand that brings its own type when it needs one. */
  private typedId(): number {
    const id = this.relativeId();
    if (id >= this.nextId) this.value(id, this.type());
    return id;
  }

  /** `type` is needed only by the first reference to a later value. */
  private value(id: number, type: Type | null = null): Value {
    const index = id - this.firstLocal;
    if (index < this.locals.length)
      return (index < 0 ? null : this.locals[index]) ?? this.tables.values.build(this.builder, id);
    let forward = this.forwards.get(id);
    if (forward === undefined) {
      if (type === null) throw this.malformed(`there is no value ${id}`);
      this.forwards.set(id, (forward = this.builder.forward(type, this.builder.position)));
    }
    return forward;
  }

  private typed(): Value {
    return this.value(this.typedId());
  }

  private operand(type: Type, id: number = this.relativeId()): Value {
    const value = this.value(id, type);
    this.builder.requireType("an operand", value, type);
    return value;
  }

  private rest(): number[] {
    const path = [this.number() >>> 0];
    while (this.at < this.record.length) path.push(this.number() >>> 0);
    return path;
  }

  private instruction(code: Code): Value | null {
    const { builder } = this;
    switch (code) {
      case Code.Binary:
      case Code.Compare: {
        const a = this.typed();
        const b = this.operand(a.type);
        return (code === Code.Binary ? binary : compare)(builder, this.number(), a, b, this.optional());
      }
      case Code.Cast: {
        const value = this.typed();
        const to = this.type();
        return cast(builder, this.number(), value, to, this.optional());
      }
      case Code.Negate:
        return builder.llvmUnary(Op.FNeg, this.typed(), mathFlags(this.record.get(this.at + 1)));
      case Code.Freeze:
        return builder.llvmUnary(Op.Freeze, this.typed(), 0);
      case Code.Address: {
        const flags = addressFlags(this.number());
        const source = this.type();
        const base = this.typed();
        const indices: Value[] = [];
        while (this.at < this.record.length) indices.push(this.typed());
        return elementAddress(builder, source, base, indices, flags);
      }
      case Code.Select: {
        const [first, second] = [this.typedId(), this.relativeId()];
        const condition = this.typed();
        const a = this.value(first);
        return builder.llvmSelect(condition, a, this.operand(a.type, second), mathFlags(this.optional()));
      }
      case Code.ExtractElement:
        return builder.llvmExtractElement(this.typed(), this.typed());
      case Code.InsertElement: {
        const vector = this.typed();
        return builder.llvmInsertElement(vector, this.operand(vector.type.element), this.typed());
      }
      case Code.Shuffle: {
        const a = this.typed();
        return builder.llvmShuffle(a, this.operand(a.type), this.typed());
      }
      case Code.ExtractValue:
        return builder.llvmExtractValue(this.typed(), this.rest());
      case Code.InsertValue:
        return builder.llvmInsertValue(this.typed(), this.typed(), this.rest());
      case Code.Phi:
        return this.phi();
      case Code.Call:
        return this.call();
      case Code.Return:
      case Code.Branch:
      case Code.Switch:
      case Code.Unreachable:
        this.terminator(code);
        return null;
      default:
        return this.memory(code);
    }
  }

  private terminator(code: Code): void {
    const { builder, record } = this;
    if (code === Code.Return) return builder.llvmReturn(record.length === 0 ? null : this.typed());
    if (code === Code.Unreachable) return void builder.emit(Op.Unreachable, VOID, []);
    if (code === Code.Branch) {
      if (record.length === 1) return builder.jump(this.block());
      const [whenTrue, whenFalse] = [this.block(), this.block()];
      return builder.llvmBranch(this.operand(I1), whenTrue, whenFalse);
    }
    const value = this.operand(this.type());
    const otherwise = this.block();
    const cases: Value[] = [];
    const targets: Block[] = [];
    while (this.at < record.length) {
      cases.push(this.value(this.number()));
      targets.push(this.block());
    }
    builder.llvmSwitch(value, otherwise, cases, targets);
  }

  private phi(): Value {
    const type = this.type();
    const values: Value[] = [];
    const from: number[] = [];
    while (this.at + 1 < this.record.length) {
      // The distance has its sign in its lowest bit.
      const distance = this.number();
      values.push(this.operand(type, this.nextId + (distance & 1 ? distance >>> 1 : -(distance >>> 1))));
      from.push(this.block().index);
    }
    return this.builder.llvmPhi(type, values, from, mathFlags(this.optional()));
  }

  private memory(code: Code): Value {
    const { builder } = this;
    switch (code) {
      case Code.Alloca: {
        const type = this.type();
        const count = this.operand(this.type(), this.number());
        // Three other bits split the alignment.
        const packed = this.number();
        const space = this.at < this.record.length ? this.number() : this.tables.stackSpace;
        return builder.llvmAlloca(type, count, alignment((packed & 31) | (((packed >> 8) & 7) << 5)), space);
      }
      case Code.VaArg: {
        const list = this.operand(this.type());
        return builder.llvmVaArg(list, this.type());
      }
      case Code.Load:
      case Code.AtomicLoad: {
        const pointer = this.typed();
        const type = this.type();
        return builder.emit(Op.Load, type, [pointer], 0, 0, this.access(pointer, type, code === Code.AtomicLoad));
      }
      case Code.Store:
      case Code.AtomicStore: {
        const pointerId = this.typedId();
        const value = this.typed();
        const pointer = this.value(pointerId);
        return builder.emit(
          Op.Store,
          VOID,
          [pointer, value],
          0,
          0,
          this.access(pointer, value.type, code === Code.AtomicStore),
        );
      }
      case Code.AtomicRmw: {
        const [pointer, value] = [this.typed(), this.typed()];
        const operation = atomicOp(builder, this.number());
        const access = builder.access(pointer, value.type, alignment(this.record.get(this.at + 3)));
        access.volatile = this.number() !== 0;
        this.ordering(access);
        return builder.llvmAtomicRmw(operation, pointer, value, access);
      }
      case Code.CmpXchg: {
        const [pointer, expected] = [this.typed(), this.typed()];
        const value = this.operand(expected.type);
        const access = builder.access(pointer, value.type, alignment(this.record.get(this.at + 5)));
        access.volatile = this.number() !== 0;
        this.ordering(access);
        return builder.llvmCmpXchg(pointer, expected, value, access, this.order());
      }
      case Code.Fence: {
        const fence = builder.llvmFence();
        this.ordering(fence.access);
        return fence;
      }
      default: {
        const name = UNSUPPORTED[code];
        throw builder.error(
          `the instruction ${name === undefined ? `with the code ${code}` : `'${name}'`} is not supported`,
        );
      }
    }
  }

  private access(pointer: Value, type: Type, atomic: boolean): MemoryAccess {
    const access = this.builder.access(pointer, type, alignment(this.number()));
    access.volatile = this.number() !== 0;
    if (atomic) this.ordering(access);
    return access;
  }

  /** Bitcode numbers them as `Ordering` does. */
  private order(): Ordering {
    const ordering: Ordering = this.number();
    if (ordering >>> 0 > Ordering.SequentiallyConsistent) throw this.malformed(`there is no memory order ${ordering}`);
    return ordering;
  }

  private ordering(access: MemoryAccess): void {
    access.ordering = this.order();
    const name = this.tables.scopes[this.number()] ?? "?";
    if (!setScope(access, name)) throw this.builder.error(`the synchronisation scope "${name}" is not supported`);
  }

  private call(): Value | null {
    const { builder, site, tables } = this;
    const { places } = tables.attributes.get(this.number());
    const bits = this.number();
    site.flags = bits & CallBit.MustTail ? Flag.Tail | Flag.MustTail : bits & CallBit.Tail ? Flag.Tail : 0;
    if (bits & CallBit.HasMathFlags) site.flags |= mathFlags(this.number());
    const convention: Convention | undefined = numberedConvention((bits >> 1) & 0x3ff);
    if (convention === undefined) throw builder.error(`the calling convention ${(bits >> 1) & 0x3ff} is not supported`);
    const { result, parameters, variadic } = tables.types.function(this.number());
    site.convention = convention;
    site.result = result;
    site.resultFlags = places.get(0)?.flags ?? 0;
    site.fixedCount = variadic ? parameters.length : -1;

    const calleeId = this.typedId();
    const intrinsic = tables.intrinsic(calleeId);
    const assembly = tables.values.assembly(calleeId);
    const callee = intrinsic === null && assembly === null ? this.value(calleeId) : null;
    const args: Value[] = (site.args = []);
    for (let i = 0; i < parameters.length || (variadic && this.at < this.record.length); i++) {
      if (i < parameters.length && parameters[i] === METADATA) {
        const node = this.relativeId();
        site.metadata = () => this.tables.metadataItems(node);
      } else {
        site.attributes[args.length] = places.get(i + 1) ?? NO_ATTRIBUTES;
        args.push(i < parameters.length ? this.operand(parameters[i]) : this.typed());
      }
    }
    if (callee !== null) return callFunction(builder, callee, site);
    return assembly === null ? (intrinsic?.(builder, site) ?? null) : callAssembly(builder, assembly, site);
  }
}
