/**
 * Where a kernel's arguments lie in their segment, and the pass that reads them from there. Scalar loads and TeraScale's
 * constant cache read whole words, so every load made here is of aligned words, and anything smaller is shifted out.
 */
import type { Builder } from "../ir/builder.ts";
import { type Func, type Parameter, ParameterFlag } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import { Kind, type Type } from "../ir/types.ts";
import { NO_ARGS, type Value } from "../ir/value.ts";
import { AddressSpace } from "../support/address-space.ts";
import { alignUp } from "../support/numbers.ts";
import { Family } from "../target/chips.ts";
import type { KernelArgument } from "../target/program.ts";
import { Abi, type Target } from "../target/target.ts";
import { disguisesArguments, followArgumentPointers } from "./argument-pointers.ts";
import {
  alignmentAt,
  assemble,
  detachedBuilder,
  fromInteger,
  memberOffset,
  offsetPointer,
  prepend,
  shiftBy,
} from "./edit.ts";

export interface KernelArgumentLayout {
  readonly arguments: KernelArgument[];
  /** Where the explicit arguments end. Like every offset here, it counts from the start of the segment. */
  readonly explicitBytes: number;
  readonly hiddenOffset: number;
}

/** With no runtime named, the group counts, the global sizes and the local sizes come first. */
const GRID_SIZE_BYTES = 36;
const SEGMENT_ALIGN = 16;
/** What a scalar load's offset reaches, and the size of a constant buffer. */
const MAX_GCN_BYTES = 1 << 20;
const MAX_TERASCALE_BYTES = 1 << 16;

export function layOutKernelArguments(fn: Func, target: Target): KernelArgumentLayout {
  const start = target.abi === Abi.None ? GRID_SIZE_BYTES : 0;
  let end = 0;
  const names = fn.metadata.get("kernel_arg_name");
  const typeNames = fn.metadata.get("kernel_arg_type");
  const baseTypeNames = fn.metadata.get("kernel_arg_base_type");
  const typeQualifiers = fn.metadata.get("kernel_arg_type_qual");
  const accessQualifiers = fn.metadata.get("kernel_arg_access_qual");
  const laidOut = fn.signature.parameters.map((parameter, index): KernelArgument => {
    const inPlace = pointeeInSegment(parameter);
    const type = inPlace ?? parameter.type;
    const align = inPlace !== null && parameter.align > 0 ? parameter.align : type.align;
    const isPointer = inPlace === null && type.kind === Kind.Pointer;
    const offset = alignUp(end, align);
    end = offset + type.size;
    return {
      name: textAt(names, index) || parameter.name,
      offset: start + offset,
      size: type.size,
      align,
      addressSpace: isPointer ? type.space : null,
      pointeeAlign: isPointer ? parameter.align : 0,
      actualAccess: isPointer ? actualAccess(parameter.flags) : null,
      typeName: textAt(typeNames, index),
      baseTypeName: textAt(baseTypeNames, index),
      typeQualifiers: textAt(typeQualifiers, index),
      accessQualifier: textAt(accessQualifiers, index),
    };
  });
  const limit = target.family === Family.Gcn ? MAX_GCN_BYTES : MAX_TERASCALE_BYTES;
  if (start + end > limit)
    throw fn.error(`the arguments of @${fn.name} take ${start + end} bytes: the limit is ${limit}`);
  const hiddenOffset = start + alignUp(end, target.abi === Abi.Hsa ? 8 : 4);
  return { arguments: laidOut, explicitBytes: start + end, hiddenOffset };
}

function textAt(items: readonly (string | number)[] | undefined, index: number): string {
  return items === undefined || index >= items.length ? "" : String(items[index]);
}

function pointeeInSegment(parameter: Parameter): Type | null {
  return (parameter.flags & ParameterFlag.ByReference) !== 0 ? parameter.pointee : null;
}

function actualAccess(flags: number): KernelArgument["actualAccess"] {
  if ((flags & ParameterFlag.NoAlias) === 0) return null;
  if ((flags & ParameterFlag.ReadOnly) !== 0) return "read_only";
  return (flags & ParameterFlag.WriteOnly) !== 0 ? "write_only" : null;
}

/** Afterwards a kernel uses no `Argument` and no `implicitarg.ptr`. */
export function loadKernelArguments(fn: Func, target: Target): void {
  const loader = new ArgumentLoader(fn, target);
  for (let b = 0; b < fn.blocks.length; b++) {
    loader.rewrite(fn.blocks[b].phis);
    loader.rewrite(fn.blocks[b].body);
  }
  prepend(fn.blocks[0], loader.builder.block.body);
  if (loader.hasDisguised && target.family === Family.TeraScale) followArgumentPointers(fn, target);
}

class ArgumentLoader {
  readonly builder: Builder;
  /** There is a pointer into the arguments in another address space than theirs. */
  hasDisguised = false;
  private readonly layout: KernelArgumentLayout;
  private readonly segment: Value;
  /** By the number of the argument. */
  private readonly loaded: (Value | null)[];

  constructor(
    private readonly fn: Func,
    target: Target,
  ) {
    this.builder = detachedBuilder(fn);
    this.layout = layOutKernelArguments(fn, target);
    const space = target.family === Family.Gcn ? AddressSpace.Constant : AddressSpace.Parameter;
    this.segment = this.builder.intrinsic("amdgcn.kernarg.segment.ptr", fn.types.pointer(space), NO_ARGS);
    this.loaded = new Array<Value | null>(fn.arguments.length).fill(null);
  }

  rewrite(values: readonly Value[]): void {
    for (let v = 0; v < values.length; v++) {
      const { op, args } = values[v];
      for (let i = 0; i < args.length; i++) {
        if (args[i].op === Op.Argument) args[i] = this.loaded[args[i].imm] ??= this.read(args[i]);
      }
      if (op === Op.Call || op === Op.Intrinsic) this.noteHiddenArguments(values[v]);
      if (op === Op.AddrSpaceCast || op === Op.Intrinsic) this.hasDisguised ||= disguisesArguments(values[v]);
    }
  }

  private noteHiddenArguments(call: Value): void {
    const fn = this.fn;
    if (call.op === Op.Call) {
      fn.usesHiddenArguments ||= !fn.attributes.has("amdgpu-no-implicitarg-ptr");
    } else if (call.intrinsic.name === "amdgcn.implicitarg.ptr" || call.intrinsic.name === "r600.implicitarg.ptr") {
      fn.usesHiddenArguments = true;
      call.op = Op.PtrAdd;
      call.args = [this.pointerTo(0, call.type), fn.constant(fn.types.offset(call.type), this.layout.hiddenOffset)];
      call.data = null;
    }
  }

  private read({ type, imm: index }: Value): Value {
    const offset = this.layout.arguments[index].offset;
    const inPlace = pointeeInSegment(this.fn.signature.parameters[index]) !== null;
    return inPlace ? this.pointerTo(offset, type) : loadFromWords(this.builder, this.segment, offset, type);
  }

  private pointerTo(offset: number, type: Type): Value {
    const pointer = offsetPointer(this.builder, this.segment, offset);
    this.hasDisguised ||= type !== pointer.type;
    return type === pointer.type ? pointer : this.builder.convert(Op.AddrSpaceCast, pointer, type);
  }
}

function loadFromWords(builder: Builder, segment: Value, offset: number, type: Type): Value {
  if (type.bits === 0) return builder.fn.undef(type);
  const skipped = offset % 4;
  if (skipped === 0 && isWholeWords(type)) {
    const load = builder.load(type, offsetPointer(builder, segment, offset), alignmentAt(SEGMENT_ALIGN, offset));
    load.access.invariant = true;
    return load;
  }
  if (type.isAggregate) {
    return assemble(builder, type, (i) =>
      loadFromWords(builder, segment, offset + memberOffset(type, i), type.member(i)),
    );
  }
  const covering = builder.fn.types.int(8 * alignUp(skipped + type.storeSize, 4));
  const words = loadFromWords(builder, segment, offset - skipped, covering);
  return fromInteger(builder, shiftBy(builder, Op.LShr, words, 8 * skipped), type);
}

function isWholeWords(type: Type): boolean {
  if (type.kind === Kind.Struct) return type.fields.every(isWholeWords);
  return type.kind === Kind.Array ? isWholeWords(type.element) : type.bits % 32 === 0;
}
