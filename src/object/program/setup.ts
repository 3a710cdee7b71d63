/**
 * What the hardware must be told before it starts a kernel or a shader, in the form that each ABI wants: a descriptor, an
 * `amd_kernel_code_t` or config registers. All three come from the descriptor, so they cannot disagree.
 */
import { inputError } from "../../support/diagnostics.ts";
import { alignUp } from "../../support/numbers.ts";
import { Family, Generation, isRdna } from "../../target/chips.ts";
import { kernelUserSgprs, usesXnack } from "../../target/occupancy.ts";
import {
  KernelInput,
  type KernelInterface,
  type ProgramFunction,
  type Resources,
  type ShaderInterface,
  type ShaderStage,
} from "../../target/program.ts";
import { Abi, type Target } from "../../target/target.ts";
import { viewOf } from "../bytes.ts";
import {
  type Config,
  CONFIG_FIELDS,
  ldsGranule,
  maxWaveScratchBytes,
  pixelLdsGranule,
  scratchGranule,
} from "../config.ts";
import {
  defaultDescriptor,
  descriptorField,
  descriptorSgprs,
  encodeDescriptor,
  impliedUserSgprs,
  type KernelDescriptor,
  PROPERTIES,
  RSRC1,
  RSRC2,
} from "../descriptor.ts";
import { type Field, fieldBits, writeField } from "../fields.ts";
import {
  decodeKernelCode,
  defaultKernelCode,
  encodeKernelCode,
  KERNEL_CODE_FIELDS,
  type KernelCode,
} from "../kernel-code.ts";

/** Code object v4 cannot tell the runtime that the stack's depth is unknown, so it asks for this much more. */
const ASSUMED_STACK_BYTES = 16384;
const PREFETCH_LINE_BYTES = 128;
const TERASCALE_GPRS = 128;

/** The hidden arguments' size, for a kernel that reads any. */
export function hiddenArgumentBytes(target: Target, attributes: ReadonlyMap<string, string>): number {
  if (target.abi !== Abi.Hsa) return 16;
  const stated = Number(attributes.get("amdgpu-implicitarg-num-bytes"));
  return stated >= 0 ? stated : target.codeObjectVersion >= 5 ? 256 : 56;
}

function kernargBytes({ explicitBytes, hiddenOffset, hiddenBytes }: KernelInterface): number {
  return alignUp(hiddenBytes > 0 ? hiddenOffset + hiddenBytes : explicitBytes, 4);
}

export function kernargAlign(kernel: KernelInterface): number {
  return kernel.arguments.reduce((most, { align }) => Math.max(most, align), kernel.hiddenBytes > 0 ? 8 : 4);
}

function checkLds({ ldsBytes }: Resources, { features, chip }: Target): void {
  if (ldsBytes <= features.maxLdsBytes) return;
  throw inputError(
    `${ldsBytes} bytes of local memory are needed, but the limit on ${chip.name} is ${features.maxLdsBytes}`,
  );
}

/** The part of a descriptor that holds for a shader too. */
function commonDescriptor(resources: Resources, target: Target): KernelDescriptor {
  const descriptor = defaultDescriptor(target);
  const announcesStack = target.abi === Abi.Mesa || (target.abi === Abi.Hsa && target.codeObjectVersion >= 5);
  const scratchBytes = resources.scratchBytes + (resources.dynamicStack && !announcesStack ? ASSUMED_STACK_BYTES : 0);
  const maxScratchBytes = maxWaveScratchBytes(target) / target.features.waveSize;
  if (scratchBytes > maxScratchBytes) {
    throw inputError(`${scratchBytes} bytes of private memory are needed, but the limit is ${maxScratchBytes}`);
  }
  checkLds(resources, target);
  descriptor.group_segment_fixed_size = resources.ldsBytes;
  descriptor.private_segment_fixed_size = scratchBytes;
  descriptor.uses_dynamic_stack = Number(resources.dynamicStack && announcesStack);

  descriptor.next_free_vgpr = resources.vectorRegisters;
  descriptor.next_free_sgpr = resources.scalarRegisters;
  descriptor.reserve_vcc = Number(resources.usesVcc);
  descriptor.reserve_flat_scratch = Number(resources.usesFlatScratch);

  descriptor.float_denorm_mode_32 = resources.mode.denormals32;
  descriptor.float_denorm_mode_16_64 = resources.mode.denormals16And64;
  descriptor.dx10_clamp = Number(resources.mode.dx10Clamp);
  descriptor.ieee_mode = Number(resources.mode.ieee);
  return descriptor;
}

/** The driver decides what else a shader is given, so only the scratch offset and Mesa's ring pointer are asked for. */
function shaderDescriptor(resources: Resources, target: Target): KernelDescriptor {
  // A shader has no way to say that its stack is of unknown depth.
  const scratchBytes = resources.scratchBytes + (resources.dynamicStack ? ASSUMED_STACK_BYTES : 0);
  const descriptor = commonDescriptor({ ...resources, scratchBytes, dynamicStack: false }, target);
  descriptor.user_sgpr_count = target.abi === Abi.Mesa ? 2 : 0;
  // Ids that come in trap registers displace no argument, so a compute shader may always have them.
  const ids = Number(target.features.hasArchitectedIds);
  descriptor.system_sgpr_workgroup_id_x =
    descriptor.system_sgpr_workgroup_id_y =
    descriptor.system_sgpr_workgroup_id_z =
      ids;
  descriptor.system_sgpr_private_segment_wavefront_offset = Number(scratchBytes > 0);
  return descriptor;
}

/** Of a kernel or a shader. */
export function entryDescriptor({ kernel, resources, code }: ProgramFunction, target: Target): KernelDescriptor {
  if (kernel === null) return shaderDescriptor(resources, target);
  const descriptor = descriptorOf(kernel, resources, target);
  if (target.generation >= Generation.Gfx11) {
    const [, , bits] = descriptorField("inst_pref_size", target) as Field;
    descriptor.inst_pref_size = Math.min(Math.ceil(code.length / PREFETCH_LINE_BYTES), 2 ** bits - 1);
  }
  return descriptor;
}

function descriptorOf(kernel: KernelInterface, resources: Resources, target: Target): KernelDescriptor {
  const descriptor = commonDescriptor(resources, target);
  const has = (input: KernelInput): number => Number((kernel.inputs & input) !== 0);
  descriptor.kernarg_size = kernargBytes(kernel);
  descriptor.user_sgpr_private_segment_buffer = has(KernelInput.PrivateSegmentBuffer);
  descriptor.user_sgpr_dispatch_ptr = has(KernelInput.DispatchPointer);
  descriptor.user_sgpr_queue_ptr = has(KernelInput.QueuePointer);
  descriptor.user_sgpr_kernarg_segment_ptr = has(KernelInput.KernargPointer);
  descriptor.user_sgpr_dispatch_id = has(KernelInput.DispatchId);
  descriptor.user_sgpr_flat_scratch_init = has(KernelInput.FlatScratchInit);
  const workGroupIds =
    (descriptor.system_sgpr_workgroup_id_x = has(KernelInput.WorkGroupIdX)) +
    (descriptor.system_sgpr_workgroup_id_y = has(KernelInput.WorkGroupIdY)) +
    (descriptor.system_sgpr_workgroup_id_z = has(KernelInput.WorkGroupIdZ));
  descriptor.user_sgpr_count = kernelUserSgprs(target, impliedUserSgprs(descriptor), workGroupIds);
  const { hasArchitectedScratch, hasArchitectedIds, hasPackedIds } = target.features;
  const waveOffset = hasArchitectedScratch ? 0 : has(KernelInput.ScratchWaveOffset);
  const usesScratch = hasArchitectedScratch && (resources.scratchBytes > 0 || resources.dynamicStack);
  descriptor.system_sgpr_private_segment_wavefront_offset = waveOffset | Number(usesScratch);
  const systemSgprs = (hasArchitectedIds ? 0 : workGroupIds) + waveOffset;
  descriptor.system_vgpr_workitem_id = has(KernelInput.WorkItemIdZ) ? 2 : has(KernelInput.WorkItemIdY);

  // The hardware writes the inputs whether or not the code names their registers.
  descriptor.next_free_vgpr = Math.max(
    resources.vectorRegisters,
    hasPackedIds ? 1 : descriptor.system_vgpr_workitem_id + 1,
  );
  descriptor.next_free_sgpr = Math.max(resources.scalarRegisters, descriptor.user_sgpr_count + systemSgprs);
  return descriptor;
}

/** The descriptor's bytes with the size of the LDS in them, which on HSA the runtime supplies. */
function programWords(descriptor: KernelDescriptor, target: Target): Uint8Array {
  const bytes = encodeDescriptor(descriptor, target);
  const blocks = Math.ceil(descriptor.group_segment_fixed_size / ldsGranule(target));
  if (target.abi !== Abi.Hsa) writeField(bytes, KERNEL_CODE_FIELDS.granulated_lds_size, blocks, "the LDS size");
  return bytes;
}

export function kernelCodeOf(kernel: KernelInterface, resources: Resources, target: Target): KernelCode {
  const descriptor = descriptorOf(kernel, resources, target);
  const bytes = encodeKernelCode(defaultKernelCode(target));
  // Only the first byte of the properties means the same in both records.
  bytes.set(programWords(descriptor, target).subarray(RSRC1, PROPERTIES + 1), RSRC1);
  const code = decodeKernelCode(bytes);
  code.private_element_size = 1; // four bytes
  code.enable_wavefront_size32 = descriptor.wavefront_size32;
  code.is_ptr64 = 1;
  code.is_dynamic_callstack = descriptor.uses_dynamic_stack;
  code.is_xnack_enabled = Number(usesXnack(target));
  code.workitem_private_segment_byte_size = descriptor.private_segment_fixed_size;
  code.workgroup_group_segment_byte_size = descriptor.group_segment_fixed_size;
  code.kernarg_segment_byte_size = descriptor.kernarg_size;
  code.kernarg_segment_alignment = Math.log2(Math.max(16, kernargAlign(kernel)));
  code.wavefront_sgpr_count = descriptorSgprs(descriptor, target);
  code.workitem_vgpr_count = descriptor.next_free_vgpr;
  return code;
}

/** The two resource registers of a compute program. Every stage's first one has the same low 24 bits. */
function resourceWords(descriptor: KernelDescriptor, target: Target): [number, number] {
  const words = viewOf(programWords(descriptor, target));
  return [words.getUint32(RSRC1, true), words.getUint32(RSRC2, true)];
}

/** Of a kernel or a shader. */
export function configOf(fn: ProgramFunction, target: Target): Config {
  const { shader, resources } = fn;
  if (target.family === Family.TeraScale) return terascaleConfig(shader, resources, target);
  if (shader === null && fn.kernel === null) {
    return { COMPUTE_PGM_RSRC1: 0, COMPUTE_PGM_RSRC2: 0, COMPUTE_TMPRING_SIZE: 0, SPILLED_SGPRS: 0, SPILLED_VGPRS: 0 };
  }
  const descriptor = entryDescriptor(fn, target);
  const [rsrc1, rsrc2] = resourceWords(descriptor, target);
  const waveScratch = Math.ceil(
    (descriptor.private_segment_fixed_size * target.features.waveSize) / scratchGranule(target),
  );
  const ring = fieldBits(CONFIG_FIELDS.WAVESIZE, waveScratch, "the scratch size");
  const spills = { SPILLED_SGPRS: resources.scalarSpills, SPILLED_VGPRS: resources.vectorSpills };
  if (shader === null || shader.stage === "cs") {
    return { COMPUTE_PGM_RSRC1: rsrc1, COMPUTE_PGM_RSRC2: rsrc2, COMPUTE_TMPRING_SIZE: ring, ...spills };
  }
  const ldsBlocks = Math.ceil(resources.ldsBytes / pixelLdsGranule(target));
  return {
    [`SPI_SHADER_PGM_RSRC1_${shader.stage.toUpperCase()}`]: graphicsResources(rsrc1, shader.stage, target),
    SPI_TMPRING_SIZE: ring,
    ...(shader.stage === "ps" && {
      SPI_SHADER_PGM_RSRC2_PS: fieldBits(CONFIG_FIELDS.EXTRA_LDS_SIZE, ldsBlocks, "the LDS size"),
      SPI_PS_INPUT_ENA: shader.inputsEnabled,
      SPI_PS_INPUT_ADDR: shader.inputsAddressed,
    }),
    ...spills,
  };
}

/** RDNA's MEM_ORDERED and WGP_MODE, which each graphics stage keeps in a different place, or lacks. */
const STAGE_MODE_BITS: Readonly<Partial<Record<ShaderStage, readonly [ordered: number, wgp: number]>>> = {
  ps: [1 << 25, 0],
  vs: [1 << 27, 0],
  gs: [1 << 25, 1 << 27],
  hs: [1 << 24, 1 << 26],
};

function graphicsResources(rsrc1: number, stage: ShaderStage, target: Target): number {
  if (!isRdna(target.generation)) return rsrc1;
  const [ordered, wgp] = STAGE_MODE_BITS[stage] ?? [0, 0];
  return (rsrc1 & 0xffffff) | ordered | (target.wgpMode ? wgp : 0);
}

/** There is no compute stage: a kernel runs as the LS stage, or before Evergreen as a vertex shader. */
function terascaleStage(shader: ShaderInterface | null, target: Target): [stage: string, suffix: string] {
  const stage = shader?.stage ?? "cs";
  if (target.generation < Generation.Evergreen) return [stage === "ps" ? "PS" : "VS", "_R600"];
  return [stage === "ps" || stage === "vs" || stage === "gs" ? stage.toUpperCase() : "LS", ""];
}

function terascaleConfig(shader: ShaderInterface | null, resources: Resources, target: Target): Config {
  checkLds(resources, target);
  const gprs = Math.max(1, resources.vectorRegisters);
  if (gprs > TERASCALE_GPRS) throw inputError(`${gprs} GPRs are needed, but the limit is ${TERASCALE_GPRS}`);
  const word =
    fieldBits(CONFIG_FIELDS.NUM_GPRS, gprs, "the GPR count") |
    fieldBits(CONFIG_FIELDS.STACK_SIZE, resources.stackEntries, "the size of the control-flow stack");
  const [stage, suffix] = terascaleStage(shader, target);
  const isCompute = shader === null || shader.stage === "cs";
  // In words, and a whole number of 16-byte elements.
  const scratchWords = alignUp(resources.scratchBytes, 16) / 4;
  return {
    [`SQ_PGM_RESOURCES_${stage}${suffix}`]: word,
    DB_SHADER_CONTROL: fieldBits(CONFIG_FIELDS.KILL_ENABLE, Number(shader?.kills === true), "the kill bit"),
    ...(isCompute && { SQ_LDS_ALLOC: Math.ceil(resources.ldsBytes / ldsGranule(target)) }),
    ...(scratchWords > 0 && {
      [isCompute ? "SQ_LSTMP_RING_ITEMSIZE" : `SQ_${stage}TMP_RING_ITEMSIZE${suffix}`]: scratchWords,
    }),
  };
}
