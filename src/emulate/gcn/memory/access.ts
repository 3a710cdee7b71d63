/**
 * From addresses to bytes, with the bounds checks.
 *
 * Device memory, the work-group's LDS and the wave's scratch memory each have their own range of addresses.
 * Neighbouring lanes that fall in one region are served together. An access whose bytes are not adjacent, or are partly
 * outside a descriptor's range, goes through a small buffer instead, a lane at a time.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { LaunchFault } from "../../../launch/launch.ts";
import { highWord, lowWord, type Region } from "../../../launch/memory.ts";
import { Generation } from "../../../target/chips.ts";
import type { Target } from "../../../target/target.ts";
import { FOUR_GIB, hex } from "../machine.ts";
import { ROW, type Wave } from "../wave.ts";
import type { Transfer } from "./transfer.ts";

/** Above every buffer, within the 48 bits of a descriptor, and placed so that adding a wave's offset carries. */
export const SCRATCH_BASE = 2 ** 47 + 2 ** 40 - 256;
/** On gfx7 and gfx8, FLAT_SCRATCH counts from an address that the code never sees: this far below the scratch. */
export const HIDDEN_SCRATCH_OFFSET = 0x10000;

/** The address of bytes that read as zeros and ignore writes. No sum of registers gives it. */
export const NOWHERE = -0.5;

/** For the instruction that is running, by the position of a lane among the active ones. */
export const addresses = new Float64Array(ROW);
export const offsets = new Int32Array(ROW);

const bounce = new DataView(new ArrayBuffer(16));

/**
 * How much of a load must be in its buffer. Compilers widen a load where alignment shows that it cannot leave the page:
 * an aligned word for its first bytes, four words for three. The rest of such a load is padding.
 */
function neededBytes(address: number, bytes: number): number {
  if (bytes >= 4 && bytes !== 12 && address % bytes === 0) return bytes === 4 ? 1 : bytes / 2 + 1;
  return bytes === 16 && address % 8 === 0 ? 12 : bytes;
}

/** The region that holds these bytes; null, in lenient mode, for bytes beyond the LDS. */
export function locate(wave: Wave, address: number, bytes: number, writes: boolean): Region | null {
  const { machine, scratch } = wave;
  if (address < SCRATCH_BASE - FOUR_GIB || address >= machine.lds.base + FOUR_GIB) {
    if (writes) {
      machine.program.checkWritable(address);
      return machine.memory.writable(address, bytes);
    }
    const region = machine.memory.regionAt(address);
    if (region === null) return machine.memory.readable(address, bytes);
    const fits = address + bytes <= region.end || address + neededBytes(address, bytes) <= region.end;
    return fits ? region : machine.memory.readable(address, bytes);
  }
  const region = address >= machine.lds.base ? machine.lds : scratch;
  if (address >= region.base && address + bytes <= region.end) return region;
  if (address >= region.base && !writes && address + neededBytes(address, bytes) <= region.end) return region;
  const what = `a ${writes ? "write" : "read"} of ${bytes} byte${bytes === 1 ? "" : "s"}`;
  if (region === scratch) {
    const offset = Math.floor((address - scratch.base) / (4 * machine.waveSize)) * 4;
    const size = scratch.size / machine.waveSize;
    throw new LaunchFault(`${what} at private address ${hex(offset)} is outside the lane's ${size} bytes of scratch`);
  }
  machine.breakRule(`${what} at ${hex(address - region.base)} is outside the ${region.size} bytes of LDS`);
  return null;
}

/** Hardware would drop the low bits of the address. */
export function checkAlignment(wave: Wave, address: number, align: number): void {
  if ((address & (align - 1)) !== 0) wave.machine.breakRule(`address ${hex(address)} is not a multiple of ${align}`);
}

/** When a work-group spans two compute units, gfx10.1 needs an access of several words to LDS aligned to its size. */
export function hasLdsAlignmentBug({ generation, wgpMode }: Target, bytes: number): boolean {
  return generation === Generation.Gfx10 && wgpMode && bytes > 4;
}

/** gfx6 needs words aligned everywhere. gfx7 and gfx8 need it in LDS and scratch, gfx9 only for atomics. */
export function alignmentOf(wave: Wave, { kind, bytes }: Transfer, isDeviceMemory: boolean): number {
  if (kind === "atomic") return bytes;
  const free = wave.machine.target.generation >= (isDeviceMemory ? Generation.Gfx7 : Generation.Gfx9);
  return free ? 1 : Math.min(bytes, 4);
}

/** Serves the active lanes numbered `from` up to `to`, each of which has its bytes at its entry in `addresses`. */
export function accessAdjacent(wave: Wave, transfer: Transfer, from: number, to: number): void {
  const { bytes } = transfer;
  const writes = transfer.kind !== "load";
  for (let k = from; k < to;) {
    const region = addresses[k] === NOWHERE ? null : locate(wave, addresses[k], bytes, writes);
    if (region === null) {
      accessNothing(wave, transfer, k++);
      continue;
    }
    const { base } = region;
    // Only some sections of the program are writable, so there each lane is checked alone.
    const last = writes && base === wave.machine.program.base ? -1 : region.size - bytes;
    const first = k;
    let lowBits = 0;
    let offset = addresses[k] - base;
    do {
      lowBits |= offsets[k] = offset;
      if (++k === to) break;
      offset = addresses[k] - base;
    } while (offset >= 0 && offset <= last);
    const align = alignmentOf(wave, transfer, base < SCRATCH_BASE);
    if ((lowBits & (align - 1)) !== 0) for (let i = first; i < k; i++) checkAlignment(wave, addresses[i], align);
    transfer.move(wave, region.view, offsets, first, k);
  }
}

/**
 * The usual case, in one pass of integer arithmetic: each lane's address is `start` plus the registers in the row at
 * `place`, a pair if `wide`, and all fall in one buffer. Returns false, having done nothing, in any other case.
 */
export function accessOneBuffer(wave: Wave, transfer: Transfer, start: number, place: number, wide: boolean): boolean {
  const { words, lanes, laneCount, machine } = wave;
  const highPlace = wide ? place + ROW : Operand.Zero;
  const highSpread = wide ? ROW - 1 : 0;
  const first = start + words[highPlace + (lanes[0] & highSpread)] * FOUR_GIB + (words[place + lanes[0]] >>> 0);
  const region = machine.memory.regionAt(first);
  if (region === null) return false;
  if (transfer.kind !== "load" && (region.readOnly || region.base === machine.program.base)) return false;
  const originLow = lowWord(region.base - start);
  const originHigh = highWord(region.base - start);
  const last = (region.size - transfer.bytes) | 0;
  const found = offsets;
  let highs = 0;
  let signs = 0;
  let lowBits = 0;
  for (let k = 0; k < laneCount; k++) {
    const lane = lanes[k];
    const low = words[(place + lane) | 0];
    const offset = (low - originLow) | 0;
    const borrow = ((~low & originLow) | (~(low ^ originLow) & offset)) >>> 31;
    highs |= words[(highPlace + (lane & highSpread)) | 0] - originHigh - borrow;
    signs |= last - offset;
    lowBits |= found[k] = offset;
  }
  if (highs !== 0 || (signs | lowBits) < 0 || (lowBits & (alignmentOf(wave, transfer, true) - 1)) !== 0) return false;
  transfer.move(wave, region.view, found, 0, laneCount);
  return true;
}

export function accessNothing(wave: Wave, transfer: Transfer, k: number): void {
  for (let at = 0; at < bounce.byteLength; at += 4) bounce.setInt32(at, 0);
  offsets[k] = 0;
  transfer.move(wave, bounce, offsets, k, k + 1);
}

/** Serves the k-th active lane in pieces of 1 or 4 bytes. `addressOf` is given a piece's distance from the first. */
export function accessScattered(
  wave: Wave,
  transfer: Transfer,
  k: number,
  piece: number,
  addressOf: (distance: number) => number,
): void {
  const copy = (writes: boolean): void => {
    for (let at = 0; at < transfer.bytes; at += piece) {
      const address = addressOf(at);
      const region = address === NOWHERE ? null : locate(wave, address, piece, writes);
      const offset = region === null ? 0 : address - region.base;
      if (piece === 4 && writes) region?.view.setInt32(offset, bounce.getInt32(at));
      else if (piece === 4) bounce.setInt32(at, region?.view.getInt32(offset) ?? 0);
      else if (writes) region?.view.setInt8(offset, bounce.getInt8(at));
      else bounce.setInt8(at, region?.view.getInt8(offset) ?? 0);
    }
  };
  if (transfer.kind !== "store") copy(false);
  offsets[k] = 0;
  transfer.move(wave, bounce, offsets, k, k + 1);
  if (transfer.kind !== "load") copy(true);
}

/** The size of the pieces for an access at this offset. */
export function pieceSize({ bytes }: Transfer, offset: number): number {
  return ((offset | bytes) & 3) === 0 ? 4 : 1;
}
