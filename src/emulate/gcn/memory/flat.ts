/** FLAT, GLOBAL and SCRATCH instructions: a 64-bit address for each lane, or an offset into its private memory. */
import { type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { Format } from "../../../isa/gcn/opcode.ts";
import { flatScratchCode } from "../../../isa/gcn/operands.ts";
import { LaunchFault } from "../../../launch/launch.ts";
import { addressOf, LOCAL_APERTURE, PRIVATE_APERTURE } from "../../../launch/memory.ts";
import { Generation } from "../../../target/chips.ts";
import type { Target } from "../../../target/target.ts";
import { Queue, vectorQueue } from "../checks/counters.ts";
import type { RegisterUse } from "../checks/registers.ts";
import { FOUR_GIB, hex, notEmulated } from "../machine.ts";
import { type Action, Area, ROW, vgprPlace, type Wave } from "../wave.ts";
import {
  accessAdjacent,
  accessOneBuffer,
  accessScattered,
  addresses,
  alignmentOf,
  checkAlignment,
  hasLdsAlignmentBug,
  HIDDEN_SCRATCH_OFFSET,
  pieceSize,
  SCRATCH_BASE,
} from "./access.ts";
import { namedTransfer, type Transfer } from "./transfer.ts";

export function compileFlat(instruction: Instruction, use: RegisterUse, target: Target): Action {
  const { opcode, dst, src0, src1, src2: scalarBase, immediate } = instruction;
  const queue = vectorQueue(instruction);
  // There are no caches, but these count as a load or a store would.
  if (/^global_(inv|wb|wbinv)$/.test(opcode.name)) return (wave) => wave.counters.issue(queue, use.writes, wave.cycle);
  const transfer = namedTransfer(instruction, dst, src1, target);
  if (transfer === undefined) throw notEmulated(opcode.mnemonic);
  if (instruction.modifiers & Modifier.Lds) throw notEmulated(`${opcode.mnemonic} to LDS`);
  const addsLane = opcode.name.includes("_addtid_");
  const place = addsLane ? Area.Staging : vgprPlace(src0);

  if (opcode.format === Format.Scratch) {
    const areSigned = target.generation >= Generation.Gfx12;
    const losesCarry = !areSigned && src0 !== Operand.None && scalarBase !== Operand.None;
    const offsetOf = (word: number): number => (areSigned ? word : word >>> 0);
    return (wave) => {
      wave.listActiveLanes();
      const { words, lanes } = wave;
      const start = (scalarBase === Operand.None ? 0 : offsetOf(words[scalarBase])) + immediate;
      for (let k = 0; k < wave.laneCount; k++) {
        if (losesCarry && (start & 3) + (words[place + lanes[k]] & 3) > 3) {
          wave.machine.breakRule(
            "gfx11 swizzles wrongly when the low two bits of the vector and the scalar offset carry",
          );
        }
        accessPrivate(wave, transfer, k, start + (src0 === Operand.None ? 0 : offsetOf(words[place + lanes[k]])));
      }
      wave.counters.issue(queue, use.writes, wave.cycle);
    };
  }

  const isFlat = opcode.format === Format.Flat;
  const isWide = scalarBase === Operand.None;
  if (addsLane && isWide) throw notEmulated(`${opcode.mnemonic} without a scalar address`);
  return (wave) => {
    wave.listActiveLanes();
    const { words, lanes, laneCount } = wave;
    const start = (isWide ? 0 : addressOf(words[scalarBase], words[scalarBase + 1])) + immediate;
    if (addsLane) for (let k = 0; k < laneCount; k++) words[place + lanes[k]] = 4 * lanes[k];
    if (accessOneBuffer(wave, transfer, start, place, isWide)) {
      return wave.counters.issue(queue, use.writes, wave.cycle);
    }
    for (let k = 0; k < laneCount; k++) {
      addresses[k] = start + addressOf(words[place + lanes[k]], isWide ? words[place + ROW + lanes[k]] : 0);
    }
    accessApertures(wave, transfer, use, queue, isFlat, immediate);
  };
}

/** Each lane goes its own way. The aperture is chosen before the instruction's offset is added. */
function accessApertures(
  wave: Wave,
  transfer: Transfer,
  use: RegisterUse,
  queue: Queue,
  isFlat: boolean,
  offset: number,
): void {
  let inLds = 0;
  for (let k = 0; k < wave.laneCount; k++) {
    const aperture = Math.floor((addresses[k] - offset) / FOUR_GIB);
    const isPrivate = aperture === PRIVATE_APERTURE;
    if (!isFlat && (isPrivate || aperture === LOCAL_APERTURE)) {
      throw new LaunchFault(`address ${hex(addresses[k])} is in ${isPrivate ? "scratch" : "LDS"}, not global memory`);
    }
    if (aperture === LOCAL_APERTURE) {
      inLds++;
      if (hasLdsAlignmentBug(wave.machine.target, transfer.bytes))
        checkAlignment(wave, addresses[k], transfer.bytes === 8 ? 8 : 16);
    }
    if (!isPrivate) accessAdjacent(wave, transfer, k, k + 1);
    else if (transfer.kind === "atomic") throw new LaunchFault("a flat atomic does not work on private memory");
    else accessPrivate(wave, transfer, k, addresses[k] - PRIVATE_APERTURE * FOUR_GIB);
  }
  if (inLds > 0) wave.counters.issue(Queue.FlatLds, use.writes, wave.cycle);
  if (inLds < wave.laneCount || inLds === 0) wave.counters.issue(queue, use.writes, wave.cycle);
}

/** Scratch memory holds the first word of every lane, then the second of every lane, and so on. */
function accessPrivate(wave: Wave, transfer: Transfer, k: number, offset: number): void {
  const base = flatScratchBase(wave) + 4 * wave.lanes[k];
  const rowBytes = 4 * wave.machine.waveSize;
  checkAlignment(wave, offset, alignmentOf(wave, transfer, false));
  accessScattered(wave, transfer, k, pieceSize(transfer, offset), (distance) => {
    const at = offset + distance;
    return base + Math.floor(at / 4) * rowBytes + (at & 3);
  });
}

function flatScratchBase({ words, machine, scratch, flatScratch }: Wave): number {
  const register = flatScratchCode(machine.program.set);
  const base =
    register === Operand.None
      ? addressOf(flatScratch[0], flatScratch[1])
      : machine.target.generation >= Generation.Gfx9
        ? addressOf(words[register], words[register + 1])
        : SCRATCH_BASE - HIDDEN_SCRATCH_OFFSET + 256 * (words[register + 1] >>> 0);
  if (base !== scratch.base && machine.target.features.hasArchitectedScratch) {
    throw new LaunchFault("the kernel uses scratch memory, but does not enable its private segment");
  }
  if (base !== scratch.base) throw new LaunchFault("flat_scratch does not point to this wave's scratch memory");
  return base;
}
