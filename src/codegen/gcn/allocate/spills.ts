/**
 * Where spilled words live: SGPRs in the lanes of VGPRs set aside for them, and VGPRs in scratch memory. A word is
 * stored right after each of its definitions, so its slot is right wherever it is live. Words whose lives do not
 * overlap in the block order share a slot.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { BodyEdit } from "../body-edit.ts";
import { Bank, type MachineFunction, type MachineInstruction, Role } from "../machine.ts";
import { moveConstant } from "../moves.ts";
import { STACK_OFFSETS, stackAccess, stackScale } from "../stack-access.ts";
import { type Hints, NO_REGISTER } from "./hints.ts";
import { codeOf } from "./register-file.ts";

export function spill(fn: MachineFunction, word: number, register: number): MachineInstruction {
  const instruction = fn.pseudo(Role.Spill);
  instruction.src0 = register;
  instruction.immediate = word;
  return instruction;
}

export function reload(fn: MachineFunction, bank: Bank, word: number, register: number): MachineInstruction {
  const constant = fn.constants[word];
  if (constant !== null) return moveConstant(fn, bank, register, constant);
  const instruction = fn.pseudo(Role.Reload);
  instruction.dst = register;
  instruction.immediate = word;
  return instruction;
}

export class Slots {
  /** By word. */
  readonly slotOf = new Map<number, number>();
  readonly count: number = 0;

  constructor(fn: MachineFunction, bank: Bank, spilled: Uint8Array, hints: Hints) {
    const words: number[] = [];
    for (let word = spilled.indexOf(1); word >= 0; word = spilled.indexOf(1, word + 1)) words.push(word);
    if (words.length === 0) return;
    const start = hints.start.slice();
    const end = hints.end.slice();
    for (const block of fn.blocks) {
      const { preds, phis } = block.flow(bank);
      for (const { word, register } of phis) {
        // A phi that starts in memory is written on its edges.
        for (const pred of register === NO_REGISTER ? preds : []) {
          start[word] = Math.min(start[word], pred.start);
          end[word] = Math.max(end[word], pred.end);
        }
      }
    }
    const byEnd = words.toSorted((a, b) => end[a] - end[b]);
    const free: number[] = [];
    let ended = 0;
    for (const word of words.sort((a, b) => start[a] - start[b])) {
      while (end[byEnd[ended]] < start[word]) free.push(this.slotOf.get(byEnd[ended++]) as number);
      this.slotOf.set(word, free.pop() ?? this.count++);
    }
  }
}

/** Stores each spilled word after its definitions. `registers` goes with `operandWords`. */
export function insertStores(fn: MachineFunction, bank: Bank, spilled: Uint8Array, registers: Int16Array): void {
  const words = fn.operandWords;
  const edit = new BodyEdit();
  for (const block of fn.blocks) {
    const { body } = block;
    edit.begin(body);
    for (const { word, register } of block.flow(bank).phis) {
      if (spilled[word] === 1 && register !== NO_REGISTER)
        edit.insertBefore(0, spill(fn, word, codeOf(bank, register)));
    }
    for (let at = 0; at < body.length; at++) {
      for (let i = body[at].firstDef; i < body[at].firstUse; i++) {
        if (spilled[words[i]] === 1) edit.insertBefore(at + 1, spill(fn, words[i], codeOf(bank, registers[i])));
      }
    }
    block.body = edit.finish();
  }
}

/** Stores an SGPR in a lane of one of the holders, or loads it from there. */
export function accessLane(
  fn: MachineFunction,
  holders: readonly number[],
  slot: number,
  register: number,
  stores: boolean,
): MachineInstruction {
  const { waveSize } = fn.target.features;
  const holder = holders[Math.floor(slot / waveSize)];
  const lane = Operand.Zero + (slot % waveSize);
  return stores
    ? fn.instruction("v_writelane_b32", holder, register, lane)
    : fn.instruction("v_readlane_b32", register, holder, lane);
}

/** Stores or loads a VGPR, `offset` bytes from what `base` marks. A large offset takes the SGPR pair `spare`; SCC is kept. */
export function accessFrame(
  fn: MachineFunction,
  base: number,
  offset: number,
  register: number,
  stores: boolean,
  spare: number,
): MachineInstruction[] {
  const near = offset < STACK_OFFSETS;
  const access = stackAccess(
    fn,
    stores ? "store_dword" : "load_dword",
    near ? base : spare,
    Operand.None,
    offset % STACK_OFFSETS,
  );
  if (stores) access.src1 = register;
  else access.dst = register;
  if (near) return [access];
  fn.scalarRegisters = Math.max(fn.scalarRegisters, spare + 2);
  const excess = moveConstant(fn, Bank.Scalar, spare, (offset - access.immediate) * stackScale(fn));
  if (base === Operand.Zero) return [excess, access];
  const saveScc = fn.instruction("s_cselect_b32", spare + 1, Operand.Zero + 1, Operand.Zero);
  const restoreScc = fn.instruction("s_cmp_lg_u32", Operand.None, spare + 1, Operand.Zero);
  return [saveScc, excess, fn.instruction("s_add_i32", spare, spare, base), restoreScc, access];
}

export interface SpillSpace {
  readonly scalar: Slots;
  readonly vector: Slots;
  /** The VGPRs whose lanes hold SGPRs. */
  readonly holders: readonly number[];
  /** Where the vector slots begin in the frame. */
  readonly frameOffset: number;
}

/** Turns the spill and reload markers into instructions. */
export function lowerSpills(fn: MachineFunction, { scalar, vector, holders, frameOffset }: SpillSpace): void {
  const edit = new BodyEdit();
  for (const block of fn.blocks) {
    const { body } = block;
    edit.begin(body);
    for (let at = 0; at < body.length; at++) {
      const { role, src0, dst, immediate: word } = body[at];
      if (role !== Role.Spill && role !== Role.Reload) continue;
      const stores = role === Role.Spill;
      const register = stores ? src0 : dst;
      edit.remove(at);
      if (register < Operand.Vgpr0) {
        edit.insertBefore(at + 1, accessLane(fn, holders, scalar.slotOf.get(word) as number, register, stores));
        continue;
      }
      const offset = frameOffset + 4 * (vector.slotOf.get(word) as number);
      for (const step of accessFrame(fn, fn.frameRegister, offset, register, stores, fn.spareSgprs))
        edit.insertBefore(at + 1, step);
    }
    block.body = edit.finish();
  }
}
