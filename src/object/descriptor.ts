/**
 * The kernel descriptor of HSA code objects: 64 bytes under the symbol `NAME.kd`, and the `.amdhsa_*` directives that
 * give them. Its words at 48, 52 and 56 are those of `amd_kernel_code_t`, and the first two are the registers
 * COMPUTE_PGM_RSRC1 and 2, so this table describes a GCN kernel for every ABI.
 */
import { inputError } from "../support/diagnostics.ts";
import { Generation, isRdna } from "../target/chips.ts";
import {
  addressableSgprs,
  MAX_VGPRS,
  maxTotalSgprs,
  reservedSgprs,
  totalSgprs,
  usesXnack,
} from "../target/occupancy.ts";
import type { Target } from "../target/target.ts";
import { blankRecord, type Field, readField, writeField } from "./fields.ts";

export const DESCRIPTOR_SIZE = 64;
export const DESCRIPTOR_ALIGN = 64;
/** The distance from the descriptor to the code: 8 bytes, filled in by `Rel64` with this number as the addend. */
export const ENTRY_OFFSET = 16;
const RSRC3 = 44;
export const RSRC1 = 48;
export const RSRC2 = 52;
export const PROPERTIES = 56;

const VGPR_BLOCKS: Field = [RSRC1, 0, 6];
const SGPR_BLOCKS: Field = [RSRC1, 6, 4];
const SGPR_GRANULE = 8;
const MAX_USER_SGPRS = 16;

/** By directive, less `.amdhsa_`, in the order of a listing. Null marks those that only go into the register counts. */
export const DESCRIPTOR_FIELDS = {
  group_segment_fixed_size: [0, 0, 32],
  private_segment_fixed_size: [4, 0, 32],
  kernarg_size: [8, 0, 32],
  user_sgpr_count: [RSRC2, 1, 5],
  user_sgpr_private_segment_buffer: [PROPERTIES, 0, 1],
  user_sgpr_dispatch_ptr: [PROPERTIES, 1, 1],
  user_sgpr_queue_ptr: [PROPERTIES, 2, 1],
  user_sgpr_kernarg_segment_ptr: [PROPERTIES, 3, 1],
  user_sgpr_dispatch_id: [PROPERTIES, 4, 1],
  user_sgpr_flat_scratch_init: [PROPERTIES, 5, 1],
  user_sgpr_private_segment_size: [PROPERTIES, 6, 1],
  wavefront_size32: [PROPERTIES, 10, 1],
  uses_dynamic_stack: [PROPERTIES, 11, 1],
  system_sgpr_private_segment_wavefront_offset: [RSRC2, 0, 1],
  system_sgpr_workgroup_id_x: [RSRC2, 7, 1],
  system_sgpr_workgroup_id_y: [RSRC2, 8, 1],
  system_sgpr_workgroup_id_z: [RSRC2, 9, 1],
  system_sgpr_workgroup_info: [RSRC2, 10, 1],
  system_vgpr_workitem_id: [RSRC2, 11, 2],
  next_free_vgpr: null,
  next_free_sgpr: null,
  reserve_vcc: null,
  reserve_flat_scratch: null,
  reserve_xnack_mask: null,
  float_round_mode_32: [RSRC1, 12, 2],
  float_round_mode_16_64: [RSRC1, 14, 2],
  float_denorm_mode_32: [RSRC1, 16, 2],
  float_denorm_mode_16_64: [RSRC1, 18, 2],
  dx10_clamp: [RSRC1, 21, 1],
  ieee_mode: [RSRC1, 23, 1],
  fp16_overflow: [RSRC1, 26, 1],
  workgroup_processor_mode: [RSRC1, 29, 1],
  memory_ordered: [RSRC1, 30, 1],
  forward_progress: [RSRC1, 31, 1],
  shared_vgpr_count: [RSRC3, 0, 4],
  inst_pref_size: [RSRC3, 4, 8],
  round_robin_scheduling: [RSRC1, 21, 1],
  exception_fp_ieee_invalid_op: [RSRC2, 24, 1],
  exception_fp_denorm_src: [RSRC2, 25, 1],
  exception_fp_ieee_div_zero: [RSRC2, 26, 1],
  exception_fp_ieee_overflow: [RSRC2, 27, 1],
  exception_fp_ieee_underflow: [RSRC2, 28, 1],
  exception_fp_ieee_inexact: [RSRC2, 29, 1],
  exception_int_div_zero: [RSRC2, 30, 1],
} as const satisfies Record<string, Field | null>;

export type DescriptorField = keyof typeof DESCRIPTOR_FIELDS;
export type KernelDescriptor = Record<DescriptorField, number>;

/** The first and the last generation of each field that some chips lack. */
const GENERATIONS: Readonly<Partial<Record<DescriptorField, readonly [Generation, Generation]>>> = {
  user_sgpr_private_segment_buffer: [Generation.Gfx6, Generation.Gfx10_3],
  user_sgpr_flat_scratch_init: [Generation.Gfx6, Generation.Gfx10_3],
  wavefront_size32: [Generation.Gfx10, Generation.Gfx12],
  reserve_flat_scratch: [Generation.Gfx7, Generation.Gfx10_3],
  reserve_xnack_mask: [Generation.Gfx8, Generation.Gfx12],
  dx10_clamp: [Generation.Gfx6, Generation.Gfx11_5],
  ieee_mode: [Generation.Gfx6, Generation.Gfx11_5],
  fp16_overflow: [Generation.Gfx9, Generation.Gfx12],
  workgroup_processor_mode: [Generation.Gfx10, Generation.Gfx12],
  memory_ordered: [Generation.Gfx10, Generation.Gfx12],
  forward_progress: [Generation.Gfx10, Generation.Gfx12],
  shared_vgpr_count: [Generation.Gfx10, Generation.Gfx11_5],
  inst_pref_size: [Generation.Gfx11, Generation.Gfx12],
  round_robin_scheduling: [Generation.Gfx12, Generation.Gfx12],
};

interface Layout {
  readonly names: readonly DescriptorField[];
  /** By the index of a name. */
  readonly places: readonly (Field | null)[];
}

const layouts: (Layout | undefined)[] = [];

function layoutOf(target: Target): Layout {
  const { generation } = target;
  if (layouts[generation] !== undefined) return layouts[generation];
  const names = (Object.keys(DESCRIPTOR_FIELDS) as DescriptorField[]).filter((name) => {
    const range = GENERATIONS[name];
    return range === undefined || (generation >= range[0] && generation <= range[1]);
  });
  return (layouts[generation] = { names, places: names.map((name) => descriptorField(name, target)) });
}

/** The fields that the chip has. The others are zero in what is decoded, and are passed over in what is encoded. */
export function descriptorFields(target: Target): readonly DescriptorField[] {
  return layoutOf(target).names;
}

/** Less `.amdhsa_`. The bit that enables scratch memory is renamed on chips where it no longer brings an SGPR. */
export function directiveOf(name: DescriptorField, { features }: Target): string {
  const renamed = name === "system_sgpr_private_segment_wavefront_offset" && features.hasArchitectedScratch;
  return renamed ? "enable_private_segment" : name;
}

export function findDescriptorField(directive: string, target: Target): DescriptorField | undefined {
  return descriptorFields(target).find((name) => directiveOf(name, target) === directive);
}

/** Where the field is on this chip. */
export function descriptorField(name: DescriptorField, { generation }: Target): Field | null {
  return name === "inst_pref_size" && generation < Generation.Gfx12 ? [RSRC3, 4, 6] : DESCRIPTOR_FIELDS[name];
}

function vgprGranule(isWave32: boolean): number {
  return isWave32 ? 8 : 4;
}

let blank: KernelDescriptor | undefined;

/**
 * What a directive that is left out stands for. `next_free_vgpr` and `next_free_sgpr` must be given; a
 * `user_sgpr_count` of zero is encoded as the number that the enabled inputs take.
 */
export function defaultDescriptor(target: Target): KernelDescriptor {
  const descriptor = { ...(blank ??= blankRecord(DESCRIPTOR_FIELDS)) };
  descriptor.system_sgpr_workgroup_id_x = 1;
  descriptor.reserve_vcc = 1;
  descriptor.reserve_flat_scratch = Number(target.features.hasFlat && !target.features.hasArchitectedScratch);
  descriptor.reserve_xnack_mask = Number(usesXnack(target));
  descriptor.float_denorm_mode_16_64 = 3;
  descriptor.dx10_clamp = descriptor.ieee_mode = Number(target.features.hasIeeeMode);
  descriptor.wavefront_size32 = Number(target.features.waveSize === 32);
  descriptor.workgroup_processor_mode = Number(target.wgpMode);
  descriptor.memory_ordered = descriptor.forward_progress = Number(isRdna(target.generation));
  return descriptor;
}

export function impliedUserSgprs(descriptor: KernelDescriptor): number {
  const pairs =
    descriptor.user_sgpr_dispatch_ptr +
    descriptor.user_sgpr_queue_ptr +
    descriptor.user_sgpr_kernarg_segment_ptr +
    descriptor.user_sgpr_dispatch_id +
    descriptor.user_sgpr_flat_scratch_init;
  return 4 * descriptor.user_sgpr_private_segment_buffer + 2 * pairs + descriptor.user_sgpr_private_segment_size;
}

/** The SGPRs that a wave is given, with the reserved pairs. */
export function descriptorSgprs(descriptor: KernelDescriptor, target: Target): number {
  const { next_free_sgpr, reserve_vcc, reserve_flat_scratch } = descriptor;
  return totalSgprs(target, next_free_sgpr, reserve_vcc !== 0, reserve_flat_scratch !== 0);
}

/** Leaves the entry offset zero, for a relocation to fill in. */
export function encodeDescriptor(descriptor: KernelDescriptor, target: Target): Uint8Array {
  const bytes = new Uint8Array(DESCRIPTOR_SIZE);
  const implied = impliedUserSgprs(descriptor);
  const userSgprs = descriptor.user_sgpr_count || implied;
  if (userSgprs < implied) {
    throw inputError(`user_sgpr_count is ${userSgprs}, but the enabled user SGPRs number ${implied}`);
  }
  if (userSgprs > MAX_USER_SGPRS) throw inputError(`too many user SGPRs: ${userSgprs}; the limit is ${MAX_USER_SGPRS}`);
  const { names, places } = layoutOf(target);
  for (let i = 0; i < names.length; i++) {
    const field = places[i];
    const value = names[i] === "user_sgpr_count" ? userSgprs : descriptor[names[i]];
    if (field !== null && value !== 0) writeField(bytes, field, value, names[i]);
  }
  const blocks = (count: number, granule: number): number => Math.ceil(Math.max(count, 1) / granule) - 1;
  const vgprs = descriptor.next_free_vgpr;
  if (vgprs < 0 || vgprs > MAX_VGPRS) throw inputError(`${vgprs} VGPRs are out of range: the limit is ${MAX_VGPRS}`);
  const isWave32 = descriptor.wavefront_size32 !== 0;
  const vgprBlocks = blocks(vgprs, vgprGranule(isWave32));
  writeField(bytes, VGPR_BLOCKS, vgprBlocks, "the VGPR count");
  if (descriptor.shared_vgpr_count > 0 && isWave32) throw inputError("shared_vgpr_count must be 0 in wave32");
  if (2 * descriptor.shared_vgpr_count + vgprBlocks > 63)
    throw inputError(`with the shared ones, there are more than ${MAX_VGPRS} VGPRs`);
  const sgprs = descriptorSgprs(descriptor, target);
  // Every RDNA wave has a full set, and the field must be zero.
  if (!isRdna(target.generation)) writeField(bytes, SGPR_BLOCKS, blocks(sgprs, SGPR_GRANULE), "the SGPR count");
  return bytes;
}

/** The registers that a descriptor or an `amd_kernel_code_t` grants, the reserved pairs included. */
export function grantedRegisters(bytes: Uint8Array, target: Target): { vgprs: number; sgprs: number } {
  const rdna = isRdna(target.generation);
  const isWave32 = rdna && readField(bytes, DESCRIPTOR_FIELDS.wavefront_size32) !== 0;
  return {
    vgprs: (readField(bytes, VGPR_BLOCKS) + 1) * vgprGranule(isWave32),
    sgprs: rdna ? maxTotalSgprs(target) : (readField(bytes, SGPR_BLOCKS) + 1) * SGPR_GRANULE,
  };
}

/** The bytes keep only rounded totals of the registers, so these come back as some values that encode alike. */
export function decodeDescriptor(bytes: Uint8Array, target: Target): KernelDescriptor {
  const descriptor = defaultDescriptor(target);
  for (const name of descriptorFields(target)) {
    const field = descriptorField(name, target);
    if (field !== null) descriptor[name] = readField(bytes, field);
  }
  const { vgprs, sgprs } = grantedRegisters(bytes, target);
  const reserved = reservedSgprs(target, true, target.features.hasFlat);
  descriptor.next_free_vgpr = vgprs;
  descriptor.next_free_sgpr = Math.min(sgprs - reserved, addressableSgprs(target));
  return descriptor;
}

/** The block of directives, from `.amdhsa_kernel` to its end. `symbol` is quoted already, if it needs to be. */
export function formatDescriptor(symbol: string, descriptor: KernelDescriptor, target: Target): string {
  let text = `\t.amdhsa_kernel ${symbol}\n`;
  for (const name of descriptorFields(target)) {
    // The target id decides about the XNACK mask.
    if (name === "reserve_xnack_mask") continue;
    text += `\t\t.amdhsa_${directiveOf(name, target)} ${descriptor[name]}\n`;
  }
  return `${text}\t.end_amdhsa_kernel\n`;
}
