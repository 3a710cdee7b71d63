/**
 * A wave's first state: the registers that its kernel asks for, in the order of "Initial Kernel Execution State" in
 * LLVM's AMDGPU guide, and garbage everywhere else.
 */
import { Operand } from "../../isa/gcn/instruction.ts";
import { localId, type WorkGroup } from "../../launch/grid.ts";
import { LaunchFault } from "../../launch/launch.ts";
import { highWord, lowWord } from "../../launch/memory.ts";
import type { Dispatch } from "../../launch/run.ts";
import { Random } from "../../support/random.ts";
import { Generation } from "../../target/chips.ts";
import { lowOnes } from "./alu/bits.ts";
import { IdRegister } from "./checks/registers.ts";
import type { Machine } from "./machine.ts";
import { HIDDEN_SCRATCH_OFFSET, SCRATCH_BASE } from "./memory/access.ts";
import { chipTables } from "./step.ts";
import { Area, Mode, ROW, type Wave, WaveState } from "./wave.ts";

/** A prime, so that no two rows of a tiled array start alike. */
const GARBAGE_WORDS = 509;

export function makeGarbage(seed: number): Int32Array {
  const garbage = new Int32Array(GARBAGE_WORDS);
  new Random(seed).fill(garbage);
  return garbage;
}

export function fillWithGarbage(words: Int32Array, from: number, garbage: Int32Array): void {
  words.set(garbage.subarray(0, words.length - from), from);
  for (let filled = garbage.length; from + filled < words.length; filled *= 2) {
    words.copyWithin(from + filled, from, from + filled);
  }
}

/** The second word of the scratch descriptor: the top of the address, and swizzling. */
export function scratchDescriptorHigh(generation: Generation): number {
  return highWord(SCRATCH_BASE) | (generation < Generation.Gfx11 ? 1 << 31 : 1 << 30);
}

function scratchDescriptor({ target, kernel, waveSize }: Machine): number[] {
  const addsLane = 1 << 23;
  const indexStride = (Math.log2(waveSize) - 3) << 21;
  const elementSize = target.generation < Generation.Gfx9 ? (Math.log2(kernel.scratchElementBytes) - 1) << 19 : 0;
  // From gfx8 on, this field of such a descriptor is part of the stride.
  const dataFormat = target.generation < Generation.Gfx8 ? 4 << 15 : 0;
  const unchecked = target.generation >= Generation.Gfx10 ? 2 << 28 : 0;
  const flags = addsLane | indexStride | elementSize | dataFormat | unchecked;
  return [lowWord(SCRATCH_BASE), scratchDescriptorHigh(target.generation), -1, flags];
}

/** The SGPRs that are the same for every wave of a launch. */
export function userSgprs(machine: Machine, dispatch: Dispatch): number[] {
  const { descriptor, scratchBytes, groupCounts } = machine.kernel;
  const pair = (address: number): number[] => [lowWord(address), highWord(address)];
  const isAbsolute = machine.target.generation >= Generation.Gfx9;
  const words = [
    descriptor.user_sgpr_private_segment_buffer ? scratchDescriptor(machine) : [],
    descriptor.user_sgpr_dispatch_ptr ? pair(dispatch.packet.base) : [],
    descriptor.user_sgpr_queue_ptr ? pair(dispatch.queue.base) : [],
    descriptor.user_sgpr_kernarg_segment_ptr ? pair(dispatch.kernarg.base) : [],
    descriptor.user_sgpr_dispatch_id ? pair(0) : [],
    descriptor.user_sgpr_flat_scratch_init
      ? isAbsolute
        ? pair(SCRATCH_BASE)
        : [HIDDEN_SCRATCH_OFFSET, scratchBytes]
      : [],
    descriptor.user_sgpr_private_segment_size ? [scratchBytes] : [],
    dispatch.grid.groups.filter((_, axis) => groupCounts[axis]),
  ].flat();
  if (words.length > descriptor.user_sgpr_count) {
    throw new LaunchFault(`the kernel enables ${words.length} user SGPRs, but declares ${descriptor.user_sgpr_count}`);
  }
  const ids =
    descriptor.system_sgpr_workgroup_id_x +
    descriptor.system_sgpr_workgroup_id_y +
    descriptor.system_sgpr_workgroup_id_z;
  const initialised = descriptor.user_sgpr_count + ids + descriptor.system_sgpr_workgroup_info;
  if (machine.target.features.userSgprInitBug && machine.waveSize === 32 && initialised < 16) {
    machine.breakRule(
      `this chip starts a wave of 32 wrongly unless it has 16 user and system SGPRs; the kernel has ${initialised}`,
    );
  }
  return words;
}

export function startWave(
  wave: Wave,
  entry: number,
  group: WorkGroup,
  user: readonly number[],
  garbage: Int32Array,
): void {
  const { words, machine, index, scratch } = wave;
  const { waveSize } = machine;
  const { descriptor } = machine.kernel;
  resetWave(wave, entry, garbage);
  words.set(user);
  let next = descriptor.user_sgpr_count;
  const { hasArchitectedIds, hasArchitectedScratch, hasPackedIds } = machine.target.features;
  if (hasArchitectedIds) setArchitectedIds(wave, group.id);
  else {
    if (descriptor.system_sgpr_workgroup_id_x) words[next++] = group.id[0];
    if (descriptor.system_sgpr_workgroup_id_y) words[next++] = group.id[1];
    if (descriptor.system_sgpr_workgroup_id_z) words[next++] = group.id[2];
  }
  if (descriptor.system_sgpr_workgroup_info) words[next++] = (+(index === 0) << 31) | Math.ceil(group.items / waveSize);
  wave.flatScratch.fill(0);
  if (descriptor.system_sgpr_private_segment_wavefront_offset) {
    if (hasArchitectedScratch) wave.flatScratch.set([lowWord(scratch.base), highWord(scratch.base)]);
    else words[next] = scratch.base - SCRATCH_BASE;
  }

  const first = index * waveSize;
  const lanes = Math.min(group.items - first, waveSize);
  words[Operand.Exec] = lowOnes(lanes);
  words[Operand.Exec + 1] = lowOnes(lanes - 32);
  for (let axis = 0; axis <= Math.min(descriptor.system_vgpr_workitem_id, 2); axis++) {
    for (let lane = 0; lane < lanes; lane++) {
      const id = localId(group, first + lane, axis);
      if (hasPackedIds && axis > 0) words[Area.Vgprs + lane] |= id << (10 * axis);
      else words[Area.Vgprs + axis * ROW + lane] = id;
    }
  }
}

export function setArchitectedIds({ words, machine, index }: Wave, [x, y, z]: readonly number[]): void {
  const { descriptor } = machine.kernel;
  words[IdRegister.GroupX] = x;
  words[IdRegister.Wave] = (words[IdRegister.Wave] & ~(31 << 25)) | (index << 25);
  if (descriptor.system_sgpr_workgroup_id_z) words[IdRegister.GroupYZ] = y | (z << 16);
  else if (descriptor.system_sgpr_workgroup_id_y) words[IdRegister.GroupYZ] = y;
}

/** Leaves it at the entry, in its kernel's modes, with garbage in every register. */
export function resetWave(wave: Wave, entry: number, garbage: Int32Array): void {
  const { words, machine, scratch } = wave;
  const { descriptor } = machine.kernel;
  words.set(chipTables(machine.target).constants);
  words.set(garbage.subarray(0, Operand.Zero));
  fillWithGarbage(words, Area.Staging, garbage);
  fillWithGarbage(scratch.words, 0, garbage);
  words[Operand.Scc] = garbage[Operand.Zero] & 1;
  // Most garbage would pass as a limit on LDS addresses. This passes no word.
  words[Operand.M0] = 3;

  wave.setMode(
    descriptor.float_round_mode_32 |
      (descriptor.float_round_mode_16_64 << 2) |
      (descriptor.float_denorm_mode_32 << 4) |
      (descriptor.float_denorm_mode_16_64 << 6) |
      (descriptor.dx10_clamp ? Mode.Dx10Clamp : 0) |
      (descriptor.ieee_mode ? Mode.Ieee : 0) |
      (descriptor.fp16_overflow ? Mode.LimitHalves : 0),
  );
  wave.barrierSignals = wave.barrierWaits = 0;
  wave.counters.reset();
  wave.hazards.reset(machine.target, "stage" in machine.kernel);
  wave.pc = entry;
  wave.state = WaveState.Running;
}
