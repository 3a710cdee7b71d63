/**
 * The kernel descriptor of HSA code objects: 64 bytes under the symbol `NAME.kd`, and the `.amdhsa_*` directives that
 * give them. Its words at 48, 52 and 56 are those of `amd_kernel_code_t`, and the first two are the registers
 * COMPUTE_PGM_RSRC1 and 2, so this table describes a GCN kernel for every ABI.
 */
import { inputError } from "../support/diagnostics.ts";
import { Generation } from "../target/chips.ts";
import { addressableSgprs, reservedSgprs, totalSgprs, usesXnack } from "../target/occupancy.ts";
import type { Target } from "../target/target.ts";
import { type Field, readField, writeField } from "./fields.ts";

export const DESCRIPTOR_SIZE = 64;
export const DESCRIPTOR_ALIGN = 64;
/** The distance from the descriptor to the code: 8 bytes, filled in by `Rel64` with this number as the addend. */
export const ENTRY_OFFSET = 16;
export const RSRC1 = 48;
export const RSRC2 = 52;
export const PROPERTIES = 56;

const VGPR_BLOCKS: Field = [RSRC1, 0, 6];
const SGPR_BLOCKS: Field = [RSRC1, 6, 4];
const VGPR_GRANULE = 4;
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

function allFields(): DescriptorField[] {
  return Object.keys(DESCRIPTOR_FIELDS) as DescriptorField[];
}

/** Whether `.amdhsa_NAME` is a directive on this chip. */
export function isDescriptorField(name: string, { generation }: Target): name is DescriptorField {
  if (name === "reserve_flat_scratch") return generation >= Generation.Gfx7;
  if (name === "reserve_xnack_mask") return generation >= Generation.Gfx8;
  if (name === "fp16_overflow") return generation >= Generation.Gfx9;
  return Object.hasOwn(DESCRIPTOR_FIELDS, name);
}

/**
 * What a directive that is left out stands for. `next_free_vgpr` and `next_free_sgpr` must be given; a
 * `user_sgpr_count` of zero is encoded as the number that the enabled inputs take.
 */
export function defaultDescriptor(target: Target): KernelDescriptor {
  const descriptor = {} as KernelDescriptor;
  for (const name of allFields()) descriptor[name] = 0;
  descriptor.system_sgpr_workgroup_id_x = 1;
  descriptor.reserve_vcc = 1;
  descriptor.reserve_flat_scratch = Number(target.features.hasFlat);
  descriptor.reserve_xnack_mask = Number(usesXnack(target));
  descriptor.float_denorm_mode_16_64 = 3;
  descriptor.dx10_clamp = 1;
  descriptor.ieee_mode = 1;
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
  for (const name of allFields()) {
    const field = DESCRIPTOR_FIELDS[name];
    const value = name === "user_sgpr_count" ? userSgprs : descriptor[name];
    if (field !== null && value !== 0) writeField(bytes, field, value, name);
  }
  const blocks = (count: number, granule: number): number => Math.ceil(Math.max(count, 1) / granule) - 1;
  const vgprs = descriptor.next_free_vgpr;
  if (vgprs < 0 || vgprs > 256) throw inputError(`${vgprs} VGPRs are out of range: the limit is 256`);
  writeField(bytes, VGPR_BLOCKS, blocks(vgprs, VGPR_GRANULE), "the VGPR count");
  writeField(bytes, SGPR_BLOCKS, blocks(descriptorSgprs(descriptor, target), SGPR_GRANULE), "the SGPR count");
  return bytes;
}

/** The registers that a descriptor or an `amd_kernel_code_t` grants, the reserved pairs included. */
export function grantedRegisters(bytes: Uint8Array): { vgprs: number; sgprs: number } {
  return {
    vgprs: (readField(bytes, VGPR_BLOCKS) + 1) * VGPR_GRANULE,
    sgprs: (readField(bytes, SGPR_BLOCKS) + 1) * SGPR_GRANULE,
  };
}

/** The bytes keep only rounded totals of the registers, so these come back as some values that encode alike. */
export function decodeDescriptor(bytes: Uint8Array, target: Target): KernelDescriptor {
  const descriptor = defaultDescriptor(target);
  for (const name of allFields()) {
    const field = DESCRIPTOR_FIELDS[name];
    if (field !== null) descriptor[name] = readField(bytes, field);
  }
  const { vgprs, sgprs } = grantedRegisters(bytes);
  const reserved = reservedSgprs(target, true, target.features.hasFlat);
  descriptor.next_free_vgpr = vgprs;
  descriptor.next_free_sgpr = Math.min(sgprs - reserved, addressableSgprs(target));
  return descriptor;
}

/** The block of directives, from `.amdhsa_kernel` to its end. `symbol` is quoted already, if it needs to be. */
export function formatDescriptor(symbol: string, descriptor: KernelDescriptor, target: Target): string {
  let text = `\t.amdhsa_kernel ${symbol}\n`;
  for (const name of allFields()) {
    // The target id decides about the XNACK mask.
    if (!isDescriptorField(name, target) || name === "reserve_xnack_mask") continue;
    text += `\t\t.amdhsa_${name} ${descriptor[name]}\n`;
  }
  return `${text}\t.end_amdhsa_kernel\n`;
}
