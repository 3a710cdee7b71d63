/**
 * MUBUF and MTBUF instructions: addresses through a buffer descriptor, as in section 8.1.5 of the Vega manual and 9.4 of RDNA 3's.
 *
 * What lies outside the descriptor's own range reads as zero and is not written; programs rely on that, so it is no
 * fault. What lies inside it must be in real memory.
 */
import { type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { OperandType } from "../../../isa/gcn/opcode.ts";
import { addressOf } from "../../../launch/memory.ts";
import { Generation, isRdna } from "../../../target/chips.ts";
import type { Target } from "../../../target/target.ts";
import { Queue, vectorQueue } from "../checks/counters.ts";
import type { RegisterUse } from "../checks/registers.ts";
import { FOUR_GIB, notEmulated } from "../machine.ts";
import { sequence, sourcePlace } from "../sources.ts";
import { type Action, ROW, STAGED_OPERAND, vgprPlace, type Wave } from "../wave.ts";
import {
  accessAdjacent,
  accessOneBuffer,
  accessScattered,
  addresses,
  alignmentOf,
  checkAlignment,
  NOWHERE,
  pieceSize,
} from "./access.ts";
import { formatField, formatTransfer } from "./formats.ts";
import { namedTransfer, store, type Transfer } from "./transfer.ts";

/** OOB_SELECT. */
const enum RangeCheck {
  Structured,
  Index,
  None,
  Raw,
}

/** A descriptor, as one instruction sees it. */
class Descriptor {
  base = 0;
  stride = 0;
  addsLane = false;
  /** Both 0 unless the buffer is swizzled. */
  elementBytes = 0;
  indexStride = 0;
  /** An access is in range below both of these. */
  indexLimit = 0;
  offsetLimit = 0;
  /** The last byte of an access must be below `offsetLimit`, and not just its first. */
  checksEnd = false;

  read(words: Int32Array, at: number, modifiers: number, hasFormat: boolean, generation: Generation): void {
    const flags = words[at + 3];
    const dataFormat = (flags >> 15) & 15;
    const swizzled = words[at + 1] < 0;
    this.base = addressOf(words[at], words[at + 1] & 0xffff);
    this.addsLane = (flags & (1 << 23)) !== 0;
    const formatIsStride = this.addsLane && !hasFormat && generation >= Generation.Gfx8;
    this.stride = ((words[at + 1] >> 16) & 0x3fff) | (formatIsStride ? dataFormat << 14 : 0);
    this.elementBytes = !swizzled ? 0 : generation >= Generation.Gfx9 ? 4 : 2 << ((flags >> 19) & 3);
    this.indexStride = swizzled ? 8 << ((flags >> 21) & 3) : 0;

    const hasIndex = (modifiers & Modifier.Idxen) !== 0;
    const isUnbound = dataFormat === 0 && !formatIsStride;
    const isUnlimited = (modifiers & Modifier.Addr64) !== 0 || (this.addsLane && !hasIndex);
    const records = isUnbound ? 0 : isUnlimited ? Infinity : words[at + 2] >>> 0;
    const countsRecords = hasIndex && this.stride !== 0;
    this.indexLimit = countsRecords ? records : Infinity;
    this.offsetLimit = countsRecords ? Infinity : records;
  }

  /** RDNA's descriptor names its range check, where GCN's leaves it to the instruction. */
  readRdna(words: Int32Array, at: number, scalarOffset: number, generation: Generation): void {
    const flags = words[at + 3];
    const swizzle = generation < Generation.Gfx11 ? words[at + 1] >>> 31 : words[at + 1] >>> 30;
    this.base = addressOf(words[at], words[at + 1] & 0xffff);
    this.addsLane = (flags & (1 << 23)) !== 0;
    this.stride = (words[at + 1] >> 16) & 0x3fff;
    this.elementBytes = swizzle === 0 ? 0 : 2 << swizzle;
    this.indexStride = swizzle === 0 ? 0 : 8 << ((flags >> 21) & 3);

    const records = formatField(flags, generation) === 0 && !this.addsLane ? 0 : words[at + 2] >>> 0;
    let check: RangeCheck = (flags >> 28) & 3;
    this.checksEnd = check === RangeCheck.Raw || generation >= Generation.Gfx11;
    if (check === RangeCheck.Raw && swizzle !== 0 && this.stride !== 0) check = RangeCheck.Structured;
    this.indexLimit = check <= RangeCheck.Index || records === 0 ? records : Infinity;
    this.offsetLimit =
      check === RangeCheck.Structured ? this.stride : check === RangeCheck.Raw ? records - scalarOffset : Infinity;
  }

  /** Whether a word, or an access that is checked as a whole, is within `offsetLimit`. */
  reaches(offset: number, bytes: number): boolean {
    return offset + (this.checksEnd ? bytes : 1) <= this.offsetLimit;
  }

  /** From the base. */
  distance(index: number, offset: number): number {
    const { elementBytes, indexStride } = this;
    if (elementBytes === 0) return index * this.stride + offset;
    const inGroup = index & (indexStride - 1);
    const inElement = offset & (elementBytes - 1);
    return (index - inGroup) * this.stride + (offset - inElement) * indexStride + inGroup * elementBytes + inElement;
  }
}

export function compileBuffer(instruction: Instruction, use: RegisterUse, target: Target): Action {
  const { opcode, modifiers, immediate, src2: descriptor } = instruction;
  if (/^buffer_(wbinvl1|gl._inv)/.test(opcode.name)) return () => {};
  const hasFormat = opcode.name.includes("_format_");
  const transferFor = transferChooser(instruction, hasFormat, target);
  const stages: Action[] = [];
  const queue = vectorQueue(instruction);
  const scalarOffset = sourcePlace(instruction.src3, OperandType.B32, false, 0, stages);
  const address = vgprPlace(instruction.src0);
  const isAddr64 = (modifiers & Modifier.Addr64) !== 0;
  const hasIndex = (modifiers & Modifier.Idxen) !== 0;
  const hasOffset = (modifiers & Modifier.Offen) !== 0;
  const offsetPlace = hasIndex ? address + ROW : address;
  // Before gfx9 the range check sees the sum's carry, so a negative register cannot be made good by the constant.
  const wraps = target.generation >= Generation.Gfx9;
  const holdsData = target.generation === Generation.Gfx6 && use.stored.length > 0;
  const buffer = new Descriptor();
  const reports = (modifiers & Modifier.Tfe) !== 0 && use.stored.length === 0;
  const minds = hasFormat || reports;
  /** Pairs of a place and its word: under TFE a lane that fails keeps its data registers, and gets a status. */
  const restored: number[] = [];

  stages.push((wave) => {
    wave.listActiveLanes();
    const { words, lanes, laneCount } = wave;
    if (isRdna(target.generation)) buffer.readRdna(words, descriptor, words[scalarOffset] >>> 0, target.generation);
    else buffer.read(words, descriptor, modifiers, hasFormat, target.generation);
    const transfer = transferFor(words[descriptor + 3]);
    const { bytes } = transfer;
    const { elementBytes, indexLimit, offsetLimit, addsLane } = buffer;
    const start = buffer.base + (words[scalarOffset] >>> 0);
    // Atomics and formats are in range or out of it as a whole; other accesses word by word.
    const isWhole = hasFormat || transfer.kind === "atomic" || bytes <= 4;
    const isPlain = isAddr64 && elementBytes === 0 && !addsLane && offsetLimit > 0;
    let served = isPlain && accessOneBuffer(wave, transfer, start + immediate, address, true) ? laneCount : 0;
    for (let k = served; k < laneCount; k++) {
      const lane = lanes[k];
      // The sum wraps at 64 bits, so the registers may hold a negative distance.
      const base = isAddr64 ? start + words[address + ROW + lane] * FOUR_GIB + (words[address + lane] >>> 0) : start;
      const index = (hasIndex ? words[address + lane] >>> 0 : 0) + (addsLane ? lane : 0);
      const sum = (hasOffset ? words[offsetPlace + lane] >>> 0 : 0) + immediate;
      const offset = wraps ? sum >>> 0 : sum;
      if (index >= indexLimit || !buffer.reaches(offset, isWhole ? bytes : 4)) addresses[k] = NOWHERE;
      else if (minds && !wave.machine.memory.isResident(base + buffer.distance(index, offset))) {
        addresses[k] = NOWHERE;
        for (const register of reports ? use.writes : []) {
          const at = vgprPlace(register) + lane;
          restored.push(at, register === use.writes.at(-1) ? 1 : words[at]);
        }
      } else if (
        (isWhole || offset + bytes <= offsetLimit) &&
        (elementBytes === 0 || (offset & (elementBytes - 1)) + bytes <= elementBytes)
      ) {
        addresses[k] = base + buffer.distance(index, offset);
      } else {
        accessAdjacent(wave, transfer, served, k);
        accessPieces(wave, transfer, k, buffer, base, index, offset);
        served = k + 1;
      }
    }
    accessAdjacent(wave, transfer, served, laneCount);
    while (restored.length > 0) {
      const word = restored.pop()!;
      words[restored.pop()!] = word;
    }
    wave.counters.issue(queue, use.writes, wave.cycle);
    if (holdsData) wave.counters.issue(Queue.StoreData, use.stored, wave.cycle);
  });
  if (modifiers & Modifier.Lds) stages.push(copyToLds(immediate));
  return sequence(stages);
}

function accessPieces(
  wave: Wave,
  transfer: Transfer,
  k: number,
  buffer: Descriptor,
  base: number,
  index: number,
  offset: number,
): void {
  checkAlignment(wave, offset, alignmentOf(wave, transfer, buffer.elementBytes === 0));
  accessScattered(wave, transfer, k, buffer.elementBytes === 2 ? 1 : pieceSize(transfer, offset), (distance) =>
    buffer.reaches(offset + (distance & ~3), Math.min(transfer.bytes, 4))
      ? base + buffer.distance(index, offset + distance)
      : NOWHERE,
  );
}

/** What is moved can depend on the last word of the descriptor. */
function transferChooser(instruction: Instruction, hasFormat: boolean, target: Target): (flags: number) => Transfer {
  const dst = instruction.modifiers & Modifier.Lds ? STAGED_OPERAND : instruction.dst;
  if (hasFormat) return (flags) => formatTransfer(instruction, dst, flags, target);
  const transfer = namedTransfer(instruction, dst, instruction.src1, target);
  if (transfer === undefined) throw notEmulated(instruction.opcode.mnemonic);
  return () => transfer;
}

function copyToLds(offset: number): Action {
  const transfer = store(STAGED_OPERAND, 4, "whole");
  return (wave) => {
    const start = wave.machine.lds.base + (wave.words[Operand.M0] & 0xffff) + offset;
    for (let k = 0; k < wave.laneCount; k++) addresses[k] = start + 4 * wave.lanes[k];
    accessAdjacent(wave, transfer, 0, wave.laneCount);
  };
}
