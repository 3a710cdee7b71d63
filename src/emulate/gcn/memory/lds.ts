/** DS instructions: the work-group's memory, and the exchanges between lanes that use its crossbar. */
import { type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { Generation } from "../../../target/chips.ts";
import type { Target } from "../../../target/target.ts";
import { countOnes, reverseBits } from "../alu/bits.ts";
import { Queue } from "../checks/counters.ts";
import type { RegisterUse } from "../checks/registers.ts";
import { hex, notEmulated } from "../machine.ts";
import { type Action, Area, ROW, vgprPlace, type Wave } from "../wave.ts";
import { accessNothing, checkAlignment, hasLdsAlignmentBug, locate, offsets } from "./access.ts";
import { WordAccess, type WordMove } from "./lds-words.ts";
import { atomic, load, partOf, store, type Transfer } from "./transfer.ts";

/** One of an instruction's one or two accesses. */
interface Access {
  readonly transfer: Transfer;
  readonly offset: number;
  /** The first register that it loads or stores. */
  readonly register: number;
}

export function compileLds(instruction: Instruction, use: RegisterUse, target: Target): Action {
  const { name, mnemonic } = instruction.opcode;
  if (instruction.modifiers & Modifier.Gds) throw notEmulated(`${mnemonic} on GDS`);
  if (name === "ds_nop") return () => {};
  const action = compileExchange(instruction) ?? compileCounter(instruction) ?? compileAccesses(instruction, target);
  return (wave) => {
    wave.listActiveLanes();
    action(wave);
    wave.counters.issue(Queue.Lds, use.writes, wave.cycle);
  };
}

function compileAccesses(instruction: Instruction, target: Target): Action {
  const accesses = accessesOf(instruction, target);
  const addsLane = instruction.opcode.name.includes("_addtid_");
  const address = vgprPlace(instruction.src0);
  const usual = addsLane ? null : asWords(accesses, address, target);
  return (wave) => {
    if (usual?.perform(wave, limitOf(wave)) === true) return;
    if (accesses.length === 1 && !addsLane) return perform(wave, accesses[0], address);
    const { words } = wave;
    // The address registers are copied, since the first of two loads may overwrite them.
    if (!addsLane) words.copyWithin(Area.Staging, address, address + ROW);
    else for (let lane = 0; lane < ROW; lane++) words[Area.Staging + lane] = (words[Operand.M0] & 0xffff) + 4 * lane;
    for (let i = 0; i < accesses.length; i++) perform(wave, accesses[i], Area.Staging);
  };
}

function asWords(accesses: readonly Access[], address: number, target: Target): WordAccess | null {
  const { transfer } = accesses[0];
  const align = Math.max(alignmentOf(transfer, target), 4);
  if (transfer.kind === "atomic" || transfer.bytes < 4 || accesses.some(({ offset }) => offset % align !== 0))
    return null;
  const moves: WordMove[] = [];
  for (const { offset, register } of accesses) {
    for (let word = 0; 4 * word < transfer.bytes; word++)
      moves.push({ row: vgprPlace(register + word), offset: offset + 4 * word });
  }
  return new WordAccess(address, align, transfer.kind === "store", moves);
}

function limitOf({ words, machine: { lds, target } }: Wave): number {
  return target.features.ldsNeedsM0 ? Math.min(lds.size, words[Operand.M0] >>> 0) : lds.size;
}

function accessesOf(instruction: Instruction, target: Target): Access[] {
  const { opcode, dst, src1, src2, immediate, immediate2 } = instruction;
  const pattern =
    /^ds_([a-z]+|cond_sub|sub_clamp|pk_add)(2|2st64)?(?:_rtn|_addtid)?_([biuf]|bf)(\d+)(?:_d16|_d16_hi)?$/;
  const [, stem, twice, type, bits] = pattern.exec(opcode.name) ?? [];
  const bytes = stem === "pk_add" ? 4 : Number(bits) / 8;
  const transferOf = (result: number, data: number): Transfer => {
    if (stem === "read") return load(result, bytes, type === "i", partOf(opcode.name), target);
    if (stem === "write") return store(data, bytes, partOf(opcode.name));
    // `ds_cmpst` has the expected value first: the opposite of the other compare-and-swap instructions.
    const [first, second] = stem === "cmpst" ? [src2, data] : [data, src2];
    const transfer = stem === undefined ? undefined : atomic(atomicName(stem, type), bytes, result, first, second);
    if (transfer === undefined) throw notEmulated(opcode.mnemonic);
    return transfer;
  };
  if (twice === undefined)
    return [{ transfer: transferOf(dst, src1), offset: immediate, register: stem === "read" ? dst : src1 }];
  const unit = twice === "2" ? bytes : 64 * bytes;
  return [
    { transfer: transferOf(dst, src1), offset: immediate * unit, register: stem === "read" ? dst : src1 },
    {
      transfer: transferOf(dst + bytes / 4, src2),
      offset: immediate2 * unit,
      register: stem === "read" ? dst + bytes / 4 : src2,
    },
  ];
}

function atomicName(stem: string, type: string): string {
  if (stem === "pk_add") return `pk_add_${type}16`;
  const others: Record<string, string | undefined> = {
    wrxchg: "swap",
    cmpst: "cmpswap",
    cmpstore: "cmpswap",
    sub_clamp: "csub",
  };
  const name = others[stem] ?? stem;
  if (type === "f") return `f${name}`;
  return stem === "min" || stem === "max" ? `${type === "i" ? "s" : "u"}${name}` : name;
}

/** Before gfx9 an address must be a multiple of the access's size, rounded up to a power of two. */
function alignmentOf({ kind, bytes }: Transfer, target: Target): number {
  return kind === "atomic" || target.generation < Generation.Gfx9 || hasLdsAlignmentBug(target, bytes)
    ? bytes === 12
      ? 16
      : bytes
    : 1;
}

function perform(wave: Wave, { transfer, offset }: Access, bases: number): void {
  const { words, lanes, laneCount, machine } = wave;
  const { lds, target } = machine;
  const last = (limitOf(wave) - transfer.bytes) | 0;
  const found = offsets;
  // The sign bit of `trouble` is set by any lane that is out of range, or whose register alone is negative.
  let trouble = 0;
  let lowBits = 0;
  for (let k = 0; k < laneCount; k++) {
    const base = words[(bases + lanes[k]) | 0];
    const address = (base + offset) | 0;
    found[k] = address;
    trouble |= base | address | (last - address);
    lowBits |= address;
  }
  const align = alignmentOf(transfer, target);
  if (trouble >= 0 && (lowBits & (align - 1)) === 0) return transfer.move(wave, lds.view, offsets, 0, laneCount);
  for (let k = 0; k < laneCount; k++) {
    const address = offsets[k] >>> 0;
    if (isInRange(wave, transfer, words[bases + lanes[k]], address)) {
      checkAlignment(wave, address, align);
      transfer.move(wave, lds.view, offsets, k, k + 1);
    } else accessNothing(wave, transfer, k);
  }
}

function isInRange(wave: Wave, { bytes, kind }: Transfer, base: number, address: number): boolean {
  const { machine } = wave;
  const m0 = wave.words[Operand.M0] >>> 0;
  if (locate(wave, machine.lds.base + address, bytes, kind !== "load") === null) return false;
  if (base < 0 && machine.target.generation === Generation.Gfx6) {
    machine.breakRule(`the address register holds ${base}, and gfx6 checks its range before adding the offset`);
  } else if (machine.target.features.ldsNeedsM0 && address + bytes > m0) {
    machine.breakRule(`the access at LDS address ${hex(address)} passes the limit in m0, ${hex(m0)}`);
  } else return true;
  return false;
}

/** `ds_append` and `ds_consume` move a counter by the number of active lanes. */
function compileCounter({ opcode, dst, immediate }: Instruction): Action | undefined {
  if (opcode.name !== "ds_append" && opcode.name !== "ds_consume") return undefined;
  const direction = opcode.name === "ds_append" ? 1 : -1;
  return (wave) => {
    const { words, lanes, laneCount } = wave;
    if (laneCount === 0) return;
    const address = (words[Operand.M0] & 0xffff) + immediate;
    const view = locate(wave, wave.machine.lds.base + address, 4, true)?.view;
    const old = view?.getInt32(address, true) ?? 0;
    view?.setInt32(address, old + direction * laneCount, true);
    for (let k = 0; k < laneCount; k++) words[vgprPlace(dst) + lanes[k]] = old;
  };
}

/** A lane that receives nothing, or reads from an inactive one, gets zero. */
function compileExchange({ opcode, dst, src0, src1, immediate }: Instruction): Action | undefined {
  const swizzles = opcode.name === "ds_swizzle_b32";
  const pushes = opcode.name === "ds_permute_b32";
  const fetchesInactive = opcode.name === "ds_bpermute_fi_b32";
  if (!swizzles && !pushes && !opcode.name.startsWith("ds_bpermute_")) return undefined;
  // gfx10 and gfx11 permute each half of a wave of 64 by itself.
  const inHalves = opcode.generation >= Generation.Gfx10 && opcode.generation < Generation.Gfx12;
  const address = vgprPlace(src0);
  const data = swizzles ? address : vgprPlace(src1);
  return (wave) => {
    const { words, lanes, laneCount } = wave;
    const reach = inHalves ? 31 : wave.machine.waveSize - 1;
    words.fill(0, Area.StagedResult, Area.StagedResult + ROW);
    for (let k = 0; k < laneCount; k++) {
      const lane = lanes[k];
      const other = swizzles
        ? (lane & 32) | (swizzle(immediate, lane & 31) & 31)
        : (lane & ~reach) | (((words[address + lane] + immediate) >> 2) & reach);
      if (pushes) words[Area.StagedResult + other] = words[data + lane];
      else if (fetchesInactive || wave.isActive(other)) words[Area.StagedResult + lane] = words[data + other];
    }
    for (let k = 0; k < laneCount; k++) words[vgprPlace(dst) + lanes[k]] = words[Area.StagedResult + lanes[k]];
  };
}

/** The lane, within a group of 32, that `lane` reads. The pattern's top bits choose FFT, rotation, quads or masks. */
function swizzle(pattern: number, lane: number): number {
  const mask = pattern & 31;
  const middle = (pattern >> 5) & 31;
  if (pattern >= 0xe000) return ((reverseBits(lane) >>> 27) >> countOnes(mask)) | (lane & mask);
  if (pattern >= 0xc000) return (lane & mask) | ((pattern & 0x400 ? lane - middle : lane + middle) & ~mask);
  if (pattern >= 0x8000) return (lane & ~3) | ((pattern >> (2 * (lane & 3))) & 3);
  return ((lane & mask) | middle) ^ (pattern >> 10);
}
