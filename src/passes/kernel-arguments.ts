/**
 * Where a kernel's arguments lie in their segment, and the pass that reads them from there. Scalar loads and TeraScale's
 * constant cache read whole words, so every load made here is of aligned words, and anything smaller is shifted out.
 */
import type { Builder } from "../ir/builder.ts";
import { intrinsic } from "../ir/intrinsics.ts";
import { type Func, type Parameter, ParameterFlag } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import { alignUp, Kind, type Type } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { AddressSpace } from "../support/address-space.ts";
import { Family } from "../target/chips.ts";
import type { KernelArgument } from "../target/program.ts";
import { Abi, type Target } from "../target/target.ts";
import {
  alignmentAt,
  assemble,
  detachedBuilder,
  forEachInstruction,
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

export function layOutKernelArguments(fn: Func, target: Target): KernelArgumentLayout {
  const start = target.abi === Abi.None ? GRID_SIZE_BYTES : 0;
  let end = 0;
  const laidOut = fn.signature.parameters.map((parameter, index): KernelArgument => {
    const inPlace = pointeeInSegment(parameter);
    const type = inPlace ?? parameter.type;
    const align = inPlace !== null && parameter.align > 0 ? parameter.align : type.align;
    const isPointer = inPlace === null && type.kind === Kind.Pointer;
    const offset = alignUp(end, align);
    end = offset + type.size;
    const described = (kind: string): string => String(fn.metadata.get(kind)?.[index] ?? "");
    return {
      name: described("kernel_arg_name") || parameter.name,
      offset: start + offset,
      size: type.size,
      align,
      addressSpace: isPointer ? type.space : null,
      pointeeAlign: isPointer ? parameter.align : 0,
      actualAccess: isPointer ? actualAccess(parameter.flags) : null,
      typeName: described("kernel_arg_type"),
      baseTypeName: described("kernel_arg_base_type"),
      typeQualifiers: described("kernel_arg_type_qual"),
      accessQualifier: described("kernel_arg_access_qual"),
    };
  });
  const hiddenOffset = start + alignUp(end, target.abi === Abi.Hsa ? 8 : 4);
  return { arguments: laidOut, explicitBytes: start + end, hiddenOffset };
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
  const layout = layOutKernelArguments(fn, target);
  const builder = detachedBuilder(fn);
  const space = target.family === Family.Gcn ? AddressSpace.Constant : AddressSpace.Parameter;
  const segment = builder.intrinsic("amdgcn.kernarg.segment.ptr", fn.types.pointer(space), []);
  const pointerTo = (offset: number, type: Type): Value => {
    const pointer = offsetPointer(builder, segment, offset);
    return type === pointer.type ? pointer : builder.convert(Op.AddrSpaceCast, pointer, type);
  };
  const read = ({ type, imm: index }: Value): Value => {
    const offset = layout.arguments[index].offset;
    const inPlace = pointeeInSegment(fn.signature.parameters[index]) !== null;
    return inPlace ? pointerTo(offset, type) : loadFromWords(builder, segment, offset, type);
  };

  const hiddenPointers = [intrinsic("amdgcn.implicitarg.ptr"), intrinsic("r600.implicitarg.ptr")];
  const loaded = new Array<Value | null>(fn.arguments.length).fill(null);
  forEachInstruction(fn, (value) => {
    const args = value.args;
    for (let i = 0; i < args.length; i++)
      if (args[i].op === Op.Argument) args[i] = loaded[args[i].imm] ??= read(args[i]);
    if (value.op === Op.Call) {
      fn.usesHiddenArguments ||= !fn.attributes.has("amdgpu-no-implicitarg-ptr");
    } else if (value.op === Op.Intrinsic && hiddenPointers.includes(value.intrinsic)) {
      fn.usesHiddenArguments = true;
      value.op = Op.PtrAdd;
      value.args = [pointerTo(0, value.type), fn.constant(fn.types.offset(value.type), layout.hiddenOffset)];
      value.data = null;
    }
  });
  prepend(fn.blocks[0], builder.block.body);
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
