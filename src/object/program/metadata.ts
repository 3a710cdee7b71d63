/** The metadata of an HSA code object: how the runtime finds each kernel, sizes its memory and fills its arguments. */
import { AddressSpace } from "../../support/address-space.ts";
import { isRdna } from "../../target/chips.ts";
import {
  type KernelArgument,
  KernelInput,
  type KernelInterface,
  type Program,
  type ProgramFunction,
} from "../../target/program.ts";
import { type Target, targetId } from "../../target/target.ts";
import { descriptorSgprs } from "../descriptor.ts";
import type { MetadataMap } from "../message-pack.ts";
import { entryDescriptor, kernargAlign } from "./setup.ts";

const ACCESS_QUALIFIERS = ["read_only", "write_only", "read_write"];
const SPACE_NAMES = ["generic", "global", "region", "local", "constant", "private"];

export function metadataOf({ functions, target, printfFormats = [] }: Program): MetadataMap {
  const prints = printfFormats.length > 0;
  return {
    "amdhsa.kernels": functions.flatMap((fn) =>
      fn.kernel === null ? [] : [kernelMetadata(fn, fn.kernel, target, prints)],
    ),
    "amdhsa.printf": prints ? printfFormats : undefined,
    "amdhsa.target": targetId(target),
    "amdhsa.version": [1, target.codeObjectVersion >= 5 ? 2 : 1],
  };
}

function kernelMetadata(fn: ProgramFunction, kernel: KernelInterface, target: Target, prints: boolean): MetadataMap {
  const { name, resources } = fn;
  const descriptor = entryDescriptor(fn, target);
  const { attributes } = kernel;
  const fromV5 = target.codeObjectVersion >= 5;
  const [groupsX, groupsY, groupsZ] = (attributes.get("amdgpu-max-num-workgroups") ?? "")
    .split(",")
    .map((text) => (Number(text) > 0 && Number(text) < 0xffffffff ? Number(text) : undefined));
  return {
    ".args": [...kernel.arguments.map(argumentMetadata), ...hiddenArguments(kernel, target, prints)],
    ".group_segment_fixed_size": descriptor.group_segment_fixed_size,
    ".kernarg_segment_align": kernargAlign(kernel),
    ".kernarg_segment_size": descriptor.kernarg_size,
    ".kind": attributes.has("device-init") ? "init" : attributes.has("device-fini") ? "fini" : undefined,
    ".max_flat_workgroup_size": kernel.maxWorkGroupSize,
    ".max_num_workgroups_x": groupsX,
    ".max_num_workgroups_y": groupsY,
    ".max_num_workgroups_z": groupsZ,
    ".name": name,
    ".private_segment_fixed_size": descriptor.private_segment_fixed_size,
    ".reqd_workgroup_size": kernel.requiredWorkGroupSize ?? undefined,
    ".sgpr_count": descriptorSgprs(descriptor, target),
    ".sgpr_spill_count": resources.scalarSpills,
    ".symbol": `${name}.kd`,
    ".uniform_work_group_size": fromV5 && attributes.get("uniform-work-group-size") === "true" ? 1 : undefined,
    ".uses_dynamic_stack": fromV5 ? resources.dynamicStack : undefined,
    ".vgpr_count": descriptor.next_free_vgpr,
    ".vgpr_spill_count": resources.vectorSpills,
    ".wavefront_size": target.features.waveSize,
    ".workgroup_processor_mode": fromV5 && isRdna(target.generation) ? Number(target.wgpMode) : undefined,
    ".workgroup_size_hint": kernel.workGroupSizeHint ?? undefined,
  };
}

function argumentMetadata(argument: KernelArgument): MetadataMap {
  const { addressSpace, accessQualifier, typeQualifiers } = argument;
  const kind = valueKind(argument);
  const isMemory = kind === "global_buffer" || kind === "dynamic_shared_pointer";
  const qualified = (word: string): true | undefined => typeQualifiers.includes(word) || undefined;
  return {
    ".access": ACCESS_QUALIFIERS.includes(accessQualifier) ? accessQualifier : undefined,
    ".actual_access": argument.actualAccess ?? undefined,
    ".address_space": isMemory ? spaceName(addressSpace) : undefined,
    ".is_const": qualified("const"),
    ".is_pipe": qualified("pipe"),
    ".is_restrict": qualified("restrict"),
    ".is_volatile": qualified("volatile"),
    ".name": argument.name || undefined,
    ".offset": argument.offset,
    ".pointee_align": addressSpace === AddressSpace.Local ? argument.pointeeAlign || 1 : undefined,
    ".size": argument.size,
    ".type_name": argument.typeName || undefined,
    ".value_kind": kind,
  };
}

function valueKind({ addressSpace, baseTypeName, typeQualifiers }: KernelArgument): string {
  if (typeQualifiers.includes("pipe")) return "pipe";
  const opaque = baseTypeName.endsWith("_t") ? /^(?:(image)[123]d\w*|(sampler|queue))_t$/.exec(baseTypeName) : null;
  if (opaque !== null) return opaque[1] ?? opaque[2];
  if (addressSpace === null) return "by_value";
  return addressSpace === AddressSpace.Local ? "dynamic_shared_pointer" : "global_buffer";
}

function spaceName(space: number | null): string | undefined {
  return space === null ? undefined : SPACE_NAMES[space];
}

/** A kind, its offset among the hidden arguments, its size, and the attribute that says it is not needed. */
type HiddenArgument = readonly [kind: string, offset: number, size: number, unless?: string];

const HIDDEN_V4: readonly HiddenArgument[] = [
  ["hidden_global_offset_x", 0, 8],
  ["hidden_global_offset_y", 8, 8],
  ["hidden_global_offset_z", 16, 8],
  ["hidden_printf_buffer", 24, 8],
  ["hidden_hostcall_buffer", 24, 8, "amdgpu-no-hostcall-ptr"],
  ["hidden_default_queue", 32, 8, "amdgpu-no-default-queue"],
  ["hidden_completion_action", 40, 8, "amdgpu-no-completion-action"],
  ["hidden_multigrid_sync_arg", 48, 8, "amdgpu-no-multigrid-sync-arg"],
];

const HIDDEN_V5: readonly HiddenArgument[] = [
  ["hidden_block_count_x", 0, 4],
  ["hidden_block_count_y", 4, 4],
  ["hidden_block_count_z", 8, 4],
  ["hidden_group_size_x", 12, 2],
  ["hidden_group_size_y", 14, 2],
  ["hidden_group_size_z", 16, 2],
  ["hidden_remainder_x", 18, 2],
  ["hidden_remainder_y", 20, 2],
  ["hidden_remainder_z", 22, 2],
  ["hidden_global_offset_x", 40, 8],
  ["hidden_global_offset_y", 48, 8],
  ["hidden_global_offset_z", 56, 8],
  ["hidden_grid_dims", 64, 2],
  ["hidden_printf_buffer", 72, 8],
  ["hidden_hostcall_buffer", 80, 8, "amdgpu-no-hostcall-ptr"],
  ["hidden_multigrid_sync_arg", 88, 8, "amdgpu-no-multigrid-sync-arg"],
  ["hidden_heap_v1", 96, 8, "amdgpu-no-heap-ptr"],
  ["hidden_default_queue", 104, 8, "amdgpu-no-default-queue"],
  ["hidden_completion_action", 112, 8, "amdgpu-no-completion-action"],
  ["hidden_dynamic_lds_size", 120, 4],
  ["hidden_private_base", 192, 4],
  ["hidden_shared_base", 196, 4],
  ["hidden_queue_ptr", 200, 8],
];

function hiddenArguments(kernel: KernelInterface, target: Target, prints: boolean): MetadataMap[] {
  const fromV5 = target.codeObjectVersion >= 5;
  const entries: MetadataMap[] = [];
  for (const { 0: kind, 1: offset, 2: size, 3: unless } of fromV5 ? HIDDEN_V5 : HIDDEN_V4) {
    if (offset + size > kernel.hiddenBytes) break;
    // Before v5 the two buffers share one place.
    if (kind === "hidden_printf_buffer" ? !prints : kind === "hidden_hostcall_buffer" && prints && !fromV5) continue;
    const needed = unless === undefined ? isNeeded(kind, kernel, target) : !kernel.attributes.has(unless);
    // Before v5 the list has no gaps.
    if (!needed && fromV5) continue;
    entries.push({
      ".offset": kernel.hiddenOffset + offset,
      ".size": size,
      ".value_kind": needed ? kind : "hidden_none",
    });
  }
  return entries;
}

function isNeeded(kind: string, kernel: KernelInterface, target: Target): boolean {
  switch (kind) {
    case "hidden_dynamic_lds_size":
      return kernel.dynamicLds;
    case "hidden_private_base":
    case "hidden_shared_base":
      return !target.features.hasApertureRegisters;
    case "hidden_queue_ptr":
      return (kernel.inputs & KernelInput.QueuePointer) !== 0 || !kernel.attributes.has("amdgpu-no-queue-ptr");
    default:
      return true;
  }
}
