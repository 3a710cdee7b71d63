/**
 * What an object declares about a kernel, in one form for the three ABIs: a descriptor for amdhsa, an
 * `amd_kernel_code_t` in front of the code for mesa3d, and registers in `.AMDGPU.config` otherwise.
 */
import { LaunchFault } from "../../launch/launch.ts";
import type { ArgumentSlot } from "../../launch/run.ts";
import { viewOf } from "../../object/bytes.ts";
import {
  type Config,
  CONFIG_FIELDS,
  configField,
  ldsGranule,
  readConfigs,
  scratchGranule,
} from "../../object/config.ts";
import {
  decodeDescriptor,
  DESCRIPTOR_FIELDS,
  DESCRIPTOR_SIZE,
  ENTRY_OFFSET,
  grantedRegisters,
  type KernelDescriptor,
  RSRC1,
  RSRC2,
} from "../../object/descriptor.ts";
import { readField, writeField } from "../../object/fields.ts";
import { KERNEL_CODE_FIELDS, KERNEL_CODE_SIZE } from "../../object/kernel-code.ts";
import { isMetadataMap, type MetadataMap } from "../../object/message-pack.ts";
import { findSymbol, type ObjectFile, type ObjectSymbol, SymbolType } from "../../object/object-file.ts";
import { findKernelMetadata } from "../../object/read-metadata.ts";
import { didYouMean } from "../../support/suggest.ts";
import { isRdna } from "../../target/chips.ts";
import { type Target, withWaveMode } from "../../target/target.ts";

/** What a kernel gets beyond its fixed scratch when its stack has no known depth. */
const DYNAMIC_STACK_BYTES = 16384;
/** The most that the 13 bits of a wave's scratch size can grant a lane. */
const MAX_SCRATCH_BYTES = 131056;

export interface Kernel {
  /** The symbol whose 8 bytes at `ENTRY_OFFSET` hold the distance from it to the code, or which is the code itself. */
  readonly symbol: number;
  readonly hasHeader: boolean;
  /** Which registers start with what, and the float mode. */
  readonly descriptor: KernelDescriptor;
  /** For mesa3d: along each axis, whether the number of work-groups follows the other user SGPRs. */
  readonly groupCounts: readonly boolean[];
  /** The bytes that a lane has side by side in scratch memory. */
  readonly scratchElementBytes: number;
  readonly vgprs: number;
  readonly sgprs: number;
  readonly ldsBytes: number;
  /** For each lane. */
  readonly scratchBytes: number;
  readonly parameters?: readonly ArgumentSlot[];
  readonly maxWorkGroupSize?: number;
  readonly requiredWorkGroupSize?: readonly number[];
}

export function findKernel(object: ObjectFile, name: string, target: Target): Kernel {
  const described = findSymbol(object, `${name}.kd`);
  if (described !== undefined) {
    const bytes = headerBytes(object, described, DESCRIPTOR_SIZE);
    return { ...fromDescriptor(object, described, bytes, target), ...fromMetadata(findKernelMetadata(object, name)) };
  }
  const symbol = findSymbol(object, name);
  if (symbol?.type === SymbolType.HsaKernel) return fromKernelCode(object, symbol, target);
  const configured = symbol && fromConfig(object, symbol, target);
  if (configured !== undefined) return configured;
  if (symbol !== undefined) throw new LaunchFault(`'${name}' is not a kernel: nothing says how to start it`);
  const functions = object.symbols.filter(isFunction).map((each) => each.name);
  throw new LaunchFault(`the program has no kernel '${name}'${didYouMean(name, functions)}`);
}

/** On RDNA each kernel has its own wave size, and its own choice between a compute unit and a pair of them. */
export function targetOf({ descriptor }: Kernel, target: Target): Target {
  if (!isRdna(target.generation)) return target;
  return withWaveMode(target, descriptor.wavefront_size32 ? 32 : 64, descriptor.workgroup_processor_mode !== 0);
}

/** The address of the first instruction, given the loaded bytes from the kernel's symbol on. */
export function entryAddress(kernel: Kernel, address: number, bytes: Uint8Array): number {
  return kernel.hasHeader ? address + Number(viewOf(bytes).getBigInt64(ENTRY_OFFSET, true)) : address;
}

export function isFunction({ type, section }: ObjectSymbol): boolean {
  return section >= 0 && (type === SymbolType.Function || type === SymbolType.HsaKernel);
}

function headerBytes(object: ObjectFile, symbol: ObjectSymbol, size: number): Uint8Array {
  const bytes = object.sections[symbol.section].bytes.subarray(symbol.value, symbol.value + size);
  if (bytes.length < size) throw new LaunchFault(`'${symbol.name}' needs ${size} bytes, but its section ends sooner`);
  return bytes;
}

function scratchBytes(fixed: number, dynamicStack: boolean): number {
  if (fixed > MAX_SCRATCH_BYTES) {
    throw new LaunchFault(`the kernel asks for ${fixed} bytes of scratch a lane; the limit is ${MAX_SCRATCH_BYTES}`);
  }
  return Math.min(Math.ceil(fixed / 4) * 4 + (dynamicStack ? DYNAMIC_STACK_BYTES : 0), MAX_SCRATCH_BYTES);
}

export function fromDescriptor(object: ObjectFile, symbol: ObjectSymbol, bytes: Uint8Array, target: Target): Kernel {
  const descriptor = decodeDescriptor(bytes, target);
  return {
    symbol: object.symbols.indexOf(symbol),
    hasHeader: true,
    descriptor,
    groupCounts: [],
    scratchElementBytes: 4,
    ...grantedRegisters(bytes, target),
    ldsBytes: descriptor.group_segment_fixed_size,
    scratchBytes: scratchBytes(descriptor.private_segment_fixed_size, descriptor.uses_dynamic_stack !== 0),
  };
}

function fromMetadata(metadata: MetadataMap | undefined): Partial<Kernel> {
  const { ".args": args, ".max_flat_workgroup_size": most, ".reqd_workgroup_size": required } = metadata ?? {};
  const isExplicit = ({ ".value_kind": kind }: MetadataMap): boolean =>
    typeof kind !== "string" || !kind.startsWith("hidden_");
  return {
    parameters: Array.isArray(args)
      ? args
          .filter(isMetadataMap)
          .filter(isExplicit)
          .map((arg) => ({ offset: Number(arg[".offset"]), size: Number(arg[".size"]) }))
      : undefined,
    maxWorkGroupSize: typeof most === "number" ? most : undefined,
    requiredWorkGroupSize: Array.isArray(required) ? required.map(Number) : undefined,
  };
}

function fromKernelCode(object: ObjectFile, symbol: ObjectSymbol, target: Target): Kernel {
  const bytes = headerBytes(object, symbol, KERNEL_CODE_SIZE);
  const field = (name: keyof typeof KERNEL_CODE_FIELDS): number => readField(bytes, KERNEL_CODE_FIELDS[name]);
  // From `RSRC1` on it is laid out as a descriptor is.
  const shared = Uint8Array.from(bytes.subarray(0, DESCRIPTOR_SIZE)).fill(0, 0, RSRC1);
  return {
    ...fromDescriptor(object, symbol, shared, target),
    groupCounts: (["x", "y", "z"] as const).map((axis) => field(`enable_sgpr_grid_workgroup_count_${axis}`) !== 0),
    scratchElementBytes: 2 << field("private_element_size"),
    ldsBytes: field("workgroup_group_segment_byte_size"),
    scratchBytes: scratchBytes(field("workitem_private_segment_byte_size"), field("is_dynamic_callstack") !== 0),
  };
}

/** The registers in `.AMDGPU.config` do not hold the wave size, so a descriptor made from them gets the target's. */
export function assumeWaveSize(descriptor: Uint8Array, { features }: Target): void {
  if (features.waveSize === 32) writeField(descriptor, DESCRIPTOR_FIELDS.wavefront_size32, 1, "the wave size");
}

/** The group of `.AMDGPU.config` that goes with a function. */
export function configOf(object: ObjectFile, symbol: ObjectSymbol): Config | undefined {
  const starts = new Set(object.symbols.filter(isFunction).map((each) => each.section * 2 ** 32 + each.value));
  const before = [...starts].filter((start) => start < symbol.section * 2 ** 32 + symbol.value).length;
  return readConfigs(object).at(before);
}

/** The registers give only the number of user SGPRs. What they hold is what LLVM puts in that many. */
function fromConfig(object: ObjectFile, symbol: ObjectSymbol, target: Target): Kernel | undefined {
  const config = configOf(object, symbol);
  if (config?.COMPUTE_PGM_RSRC1 === undefined || config.COMPUTE_PGM_RSRC2 === undefined) return undefined;
  const bytes = new Uint8Array(DESCRIPTOR_SIZE);
  viewOf(bytes).setUint32(RSRC1, config.COMPUTE_PGM_RSRC1, true);
  viewOf(bytes).setUint32(RSRC2, config.COMPUTE_PGM_RSRC2, true);
  assumeWaveSize(bytes, target);
  const kernel = fromDescriptor(object, symbol, bytes, target);
  const { descriptor } = kernel;
  descriptor.user_sgpr_kernarg_segment_ptr = Number(descriptor.user_sgpr_count >= 2);
  descriptor.user_sgpr_dispatch_ptr = Number(descriptor.user_sgpr_count >= 4);
  descriptor.user_sgpr_queue_ptr = Number(descriptor.user_sgpr_count >= 6);
  descriptor.user_sgpr_dispatch_id = Number(descriptor.user_sgpr_count >= 8);
  const waveBytes = configField(config.COMPUTE_TMPRING_SIZE ?? 0, CONFIG_FIELDS.WAVESIZE) * scratchGranule(target);
  return {
    ...kernel,
    hasHeader: false,
    ldsBytes: readField(bytes, KERNEL_CODE_FIELDS.granulated_lds_size) * ldsGranule(target),
    scratchBytes: waveBytes / target.features.waveSize,
  };
}
