/** `amd_kernel_code_t`: the 256 bytes in front of a kernel's code on `mesa3d`, and the block that spells them out. */
import { isRdna } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import { DESCRIPTOR_FIELDS as SHARED, PROPERTIES, RSRC1, RSRC2 } from "./descriptor.ts";
import { blankRecord, type Field, readField, writeField } from "./fields.ts";

export const KERNEL_CODE_SIZE = 256;

/** In the order of a listing. */
export const KERNEL_CODE_FIELDS = {
  amd_code_version_major: [0, 0, 32],
  amd_code_version_minor: [4, 0, 32],
  amd_machine_kind: [8, 0, 16],
  amd_machine_version_major: [8, 16, 16],
  amd_machine_version_minor: [12, 0, 16],
  amd_machine_version_stepping: [12, 16, 16],
  kernel_code_entry_byte_offset: [16, 0, 64],
  kernel_code_prefetch_byte_size: [32, 0, 64],
  granulated_workitem_vgpr_count: [RSRC1, 0, 6],
  granulated_wavefront_sgpr_count: [RSRC1, 6, 4],
  priority: [RSRC1, 10, 2],
  float_mode: [RSRC1, 12, 8],
  priv: [RSRC1, 20, 1],
  enable_dx10_clamp: SHARED.dx10_clamp,
  debug_mode: [RSRC1, 22, 1],
  enable_ieee_mode: SHARED.ieee_mode,
  enable_wgp_mode: SHARED.workgroup_processor_mode,
  enable_mem_ordered: SHARED.memory_ordered,
  enable_fwd_progress: SHARED.forward_progress,
  enable_sgpr_private_segment_wave_byte_offset: SHARED.system_sgpr_private_segment_wavefront_offset,
  user_sgpr_count: SHARED.user_sgpr_count,
  enable_trap_handler: [RSRC2, 6, 1],
  enable_sgpr_workgroup_id_x: SHARED.system_sgpr_workgroup_id_x,
  enable_sgpr_workgroup_id_y: SHARED.system_sgpr_workgroup_id_y,
  enable_sgpr_workgroup_id_z: SHARED.system_sgpr_workgroup_id_z,
  enable_sgpr_workgroup_info: SHARED.system_sgpr_workgroup_info,
  enable_vgpr_workitem_id: SHARED.system_vgpr_workitem_id,
  enable_exception_msb: [RSRC2, 13, 2],
  granulated_lds_size: [RSRC2, 15, 9],
  enable_exception: [RSRC2, 24, 7],
  enable_sgpr_private_segment_buffer: SHARED.user_sgpr_private_segment_buffer,
  enable_sgpr_dispatch_ptr: SHARED.user_sgpr_dispatch_ptr,
  enable_sgpr_queue_ptr: SHARED.user_sgpr_queue_ptr,
  enable_sgpr_kernarg_segment_ptr: SHARED.user_sgpr_kernarg_segment_ptr,
  enable_sgpr_dispatch_id: SHARED.user_sgpr_dispatch_id,
  enable_sgpr_flat_scratch_init: SHARED.user_sgpr_flat_scratch_init,
  enable_sgpr_private_segment_size: SHARED.user_sgpr_private_segment_size,
  enable_sgpr_grid_workgroup_count_x: [PROPERTIES, 7, 1],
  enable_sgpr_grid_workgroup_count_y: [PROPERTIES, 8, 1],
  enable_sgpr_grid_workgroup_count_z: [PROPERTIES, 9, 1],
  enable_wavefront_size32: SHARED.wavefront_size32,
  enable_ordered_append_gds: [PROPERTIES, 16, 1],
  private_element_size: [PROPERTIES, 17, 2],
  is_ptr64: [PROPERTIES, 19, 1],
  is_dynamic_callstack: [PROPERTIES, 20, 1],
  is_debug_enabled: [PROPERTIES, 21, 1],
  is_xnack_enabled: [PROPERTIES, 22, 1],
  workitem_private_segment_byte_size: [60, 0, 32],
  workgroup_group_segment_byte_size: [64, 0, 32],
  gds_segment_byte_size: [68, 0, 32],
  kernarg_segment_byte_size: [72, 0, 64],
  workgroup_fbarrier_count: [80, 0, 32],
  wavefront_sgpr_count: [84, 0, 16],
  workitem_vgpr_count: [84, 16, 16],
  reserved_vgpr_first: [88, 0, 16],
  reserved_vgpr_count: [88, 16, 16],
  reserved_sgpr_first: [92, 0, 16],
  reserved_sgpr_count: [92, 16, 16],
  debug_wavefront_private_segment_offset_sgpr: [96, 0, 16],
  debug_private_segment_buffer_sgpr: [96, 16, 16],
  kernarg_segment_alignment: [100, 0, 8],
  group_segment_alignment: [100, 8, 8],
  private_segment_alignment: [100, 16, 8],
  wavefront_size: [100, 24, 8],
  call_convention: [104, 0, 32],
  runtime_loader_kernel_symbol: [120, 0, 64],
} as const satisfies Record<string, Field>;

export type KernelCodeField = keyof typeof KERNEL_CODE_FIELDS;
export type KernelCode = Record<KernelCodeField, number>;

let names: readonly KernelCodeField[] | undefined;
let blank: KernelCode | undefined;

function allFields(): readonly KernelCodeField[] {
  return (names ??= Object.keys(KERNEL_CODE_FIELDS) as KernelCodeField[]);
}

function blankKernelCode(): KernelCode {
  return { ...(blank ??= blankRecord(KERNEL_CODE_FIELDS)) };
}

/** The second names that assembly may use. */
const ALIASES: Readonly<Record<string, KernelCodeField>> = {
  kernel_code_version_major: "amd_code_version_major",
  kernel_code_version_minor: "amd_code_version_minor",
  machine_kind: "amd_machine_kind",
  machine_version_major: "amd_machine_version_major",
  machine_version_minor: "amd_machine_version_minor",
  machine_version_stepping: "amd_machine_version_stepping",
  compute_pgm_rsrc1_vgprs: "granulated_workitem_vgpr_count",
  compute_pgm_rsrc1_sgprs: "granulated_wavefront_sgpr_count",
  compute_pgm_rsrc1_priority: "priority",
  compute_pgm_rsrc1_float_mode: "float_mode",
  compute_pgm_rsrc1_priv: "priv",
  compute_pgm_rsrc1_dx10_clamp: "enable_dx10_clamp",
  compute_pgm_rsrc1_debug_mode: "debug_mode",
  compute_pgm_rsrc1_ieee_mode: "enable_ieee_mode",
  compute_pgm_rsrc1_wgp_mode: "enable_wgp_mode",
  compute_pgm_rsrc1_mem_ordered: "enable_mem_ordered",
  compute_pgm_rsrc1_fwd_progress: "enable_fwd_progress",
  compute_pgm_rsrc2_scratch_en: "enable_sgpr_private_segment_wave_byte_offset",
  compute_pgm_rsrc2_user_sgpr: "user_sgpr_count",
  compute_pgm_rsrc2_trap_handler: "enable_trap_handler",
  compute_pgm_rsrc2_tgid_x_en: "enable_sgpr_workgroup_id_x",
  compute_pgm_rsrc2_tgid_y_en: "enable_sgpr_workgroup_id_y",
  compute_pgm_rsrc2_tgid_z_en: "enable_sgpr_workgroup_id_z",
  compute_pgm_rsrc2_tg_size_en: "enable_sgpr_workgroup_info",
  compute_pgm_rsrc2_tidig_comp_cnt: "enable_vgpr_workitem_id",
  compute_pgm_rsrc2_excp_en_msb: "enable_exception_msb",
  compute_pgm_rsrc2_lds_size: "granulated_lds_size",
  compute_pgm_rsrc2_excp_en: "enable_exception",
};

export function findKernelCodeField(name: string): KernelCodeField | undefined {
  if (Object.hasOwn(KERNEL_CODE_FIELDS, name)) return name as KernelCodeField;
  return Object.hasOwn(ALIASES, name) ? ALIASES[name] : undefined;
}

/** The major version, the minor one and the stepping. Those of a generic chip are the ones that LLVM gives it. */
function versionOf(chip: string): number[] {
  const [, major, minor, stepping] =
    /^gfx(\d+)(\d)([\da-f])$/.exec(chip) ?? /^gfx(\d+)(?:-(\d))?-generic$/.exec(chip) ?? [];
  return [Number(major ?? 0), Number(minor ?? 0), chip === "gfx11-generic" ? 3 : parseInt(stepping ?? "0", 16)];
}

export function defaultKernelCode(target: Target): KernelCode {
  const code = blankKernelCode();
  const [major, minor, stepping] = versionOf(target.chip.name);
  code.amd_code_version_major = 1;
  code.amd_code_version_minor = 2;
  code.amd_machine_kind = 1;
  code.amd_machine_version_major = major;
  code.amd_machine_version_minor = minor;
  code.amd_machine_version_stepping = stepping;
  code.kernel_code_entry_byte_offset = KERNEL_CODE_SIZE;
  // Powers of two.
  code.kernarg_segment_alignment = code.group_segment_alignment = code.private_segment_alignment = 4;
  code.wavefront_size = Math.log2(target.features.waveSize);
  code.enable_wavefront_size32 = Number(target.features.waveSize === 32);
  code.enable_wgp_mode = Number(target.wgpMode);
  code.enable_mem_ordered = code.enable_fwd_progress = Number(isRdna(target.generation));
  code.call_convention = -1;
  return code;
}

export function encodeKernelCode(code: KernelCode): Uint8Array {
  const bytes = new Uint8Array(KERNEL_CODE_SIZE);
  for (const name of allFields()) {
    const value = name === "call_convention" && code[name] < 0 ? code[name] + 2 ** 32 : code[name];
    if (value !== 0) writeField(bytes, KERNEL_CODE_FIELDS[name], value, name);
  }
  return bytes;
}

export function decodeKernelCode(bytes: Uint8Array): KernelCode {
  const code = blankKernelCode();
  for (const name of allFields()) code[name] = readField(bytes, KERNEL_CODE_FIELDS[name]);
  code.call_convention |= 0;
  return code;
}

export function formatKernelCode(code: KernelCode): string {
  const lines = allFields().map((name) => `\t\t${name} = ${code[name]}\n`);
  return `\t.amd_kernel_code_t\n${lines.join("")}\t.end_amd_kernel_code_t\n`;
}
