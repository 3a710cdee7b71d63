/**
 * What each runtime puts around a kernel's explicit arguments: the grid sizes in front, the hidden arguments behind,
 * and HSA's dispatch packet and queue. The offsets are those of LLVM's "User Guide for AMDGPU Backend".
 */
import type { Grid } from "./grid.ts";
import { highWord, LOCAL_APERTURE, lowWord, PRIVATE_APERTURE } from "./memory.ts";

export const enum LaunchAbi {
  R600,
  /** `amdgcn--` */
  Bare,
  Mesa,
  /** amdhsa with code object version 4 or earlier. */
  HsaV4,
  /** amdhsa with code object version 5 or 6. */
  HsaV5,
}

export function launchAbiOf(triple: string, codeObjectVersion: number): LaunchAbi {
  const parts = triple.split("-");
  if (parts[0] === "r600") return LaunchAbi.R600;
  if (parts.includes("amdhsa")) return codeObjectVersion < 5 ? LaunchAbi.HsaV4 : LaunchAbi.HsaV5;
  return parts.includes("mesa3d") || parts.includes("amdpal") ? LaunchAbi.Mesa : LaunchAbi.Bare;
}

export function isHsa(abi: LaunchAbi): boolean {
  return abi >= LaunchAbi.HsaV4;
}

/** Where the explicit arguments start. Each is aligned relative to this place, not to the block. */
export function explicitOffset(abi: LaunchAbi): number {
  return abi <= LaunchAbi.Bare ? 36 : 0;
}

export function hiddenAlign(abi: LaunchAbi): number {
  return isHsa(abi) ? 8 : 4;
}

export function hiddenBytes(abi: LaunchAbi): number {
  if (!isHsa(abi)) return 16;
  return abi === LaunchAbi.HsaV4 ? 56 : 256;
}

export const DISPATCH_PACKET_BYTES = 64;
export const QUEUE_BYTES = 256;

export function setAddress(view: DataView, at: number, address: number): void {
  view.setInt32(at, lowWord(address), true);
  view.setInt32(at + 4, highWord(address), true);
}

/** The nine words in front of the explicit arguments. */
export function writeGridSizes(view: DataView, grid: Grid): void {
  [...grid.groups, ...grid.global, ...grid.local].forEach((size, index) => view.setUint32(4 * index, size, true));
}

export interface DispatchFacts {
  readonly grid: Grid;
  readonly localBytes: number;
  readonly dynamicLocalBytes: number;
  readonly privateBytes: number;
  readonly kernargAddress: number;
  readonly queueAddress: number;
}

export function writeHiddenArguments(view: DataView, at: number, abi: LaunchAbi, facts: DispatchFacts): void {
  const { dimensions, global, local, offset } = facts.grid;
  if (!isHsa(abi)) {
    [dimensions, ...offset].forEach((word, index) => view.setUint32(at + 4 * index, word, true));
    return;
  }
  const offsetsAt = abi === LaunchAbi.HsaV4 ? at : at + 40;
  for (let axis = 0; axis < 3; axis++) view.setUint32(offsetsAt + 8 * axis, offset[axis], true);
  if (abi === LaunchAbi.HsaV4) return;
  for (let axis = 0; axis < 3; axis++) {
    view.setUint32(at + 4 * axis, Math.floor(global[axis] / local[axis]), true);
    view.setUint16(at + 12 + 2 * axis, local[axis], true);
    view.setUint16(at + 18 + 2 * axis, global[axis] % local[axis], true);
  }
  view.setUint16(at + 64, dimensions, true);
  view.setUint32(at + 120, facts.dynamicLocalBytes, true);
  view.setUint32(at + 192, PRIVATE_APERTURE, true);
  view.setUint32(at + 196, LOCAL_APERTURE, true);
  setAddress(view, at + 200, facts.queueAddress);
}

/** `hsa_kernel_dispatch_packet_t` */
export function writeDispatchPacket(view: DataView, facts: DispatchFacts): void {
  const kernelDispatchType = 2;
  view.setUint16(0, kernelDispatchType, true);
  view.setUint16(2, facts.grid.dimensions, true);
  for (let axis = 0; axis < 3; axis++) {
    view.setUint16(4 + 2 * axis, facts.grid.local[axis], true);
    view.setUint32(12 + 4 * axis, facts.grid.global[axis], true);
  }
  view.setUint32(24, facts.privateBytes, true);
  view.setUint32(28, facts.localBytes, true);
  setAddress(view, 40, facts.kernargAddress);
}

/** `amd_queue_t`, where code for gfx7 and gfx8 finds the apertures. */
export function writeQueue(view: DataView): void {
  view.setUint32(0x40, LOCAL_APERTURE, true);
  view.setUint32(0x44, PRIVATE_APERTURE, true);
}
