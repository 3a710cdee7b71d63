/** One bank's registers at one point of the program, and the search for room in them. Registers count from 0 in a bank. */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { int16Table, int32Table } from "../../../support/tables.ts";
import { Bank, NO_WORD } from "../machine.ts";
import { NO_REGISTER } from "./hints.ts";

/** Occupants that are no word: a register that is never handed out, and a copy that lives for one instruction. */
export const BLOCKED = -1;
export const TEMPORARY = -2;

const REGISTERS = 256;
/** VGPRs are granted in fours, so the fourth costs no more than the first. */
const GRANULE = 4;

export function codeOf(bank: Bank, register: number): number {
  return bank === Bank.Scalar ? register : Operand.Vgpr0 + register;
}

export function alignmentOf(bank: Bank, size: number): number {
  return bank === Bank.Vector || size === 1 ? 1 : size === 2 ? 2 : 4;
}

export class RegisterFile {
  /** By register: its word, or `NO_WORD`. */
  readonly occupant = int32Table(REGISTERS);
  /** By word: its register, or `NO_REGISTER`. */
  readonly location: Int16Array;
  /** That of the instruction which is being given its registers. */
  position = 0;
  /** By register: the position of the last instruction that has claimed it for an operand. */
  readonly lockedAt = int32Table(REGISTERS);
  /** By register: the position where a word that has been promised it will be defined. */
  readonly promisedAt = int32Table(REGISTERS);
  /** The registers below this are used freely; more only when these do not do. */
  budget: number;
  /** One more than the highest register used, VCC aside. */
  used = 0;
  usesVcc = false;
  /** No register below this one is free. */
  private firstFree = 0;

  constructor(
    readonly bank: Bank,
    wordCount: number,
    readonly limit: number,
    wanted: number,
  ) {
    this.location = int16Table(wordCount).fill(NO_REGISTER);
    this.budget = 0;
    this.widen(wanted);
    this.occupant.fill(BLOCKED, limit);
    if (bank === Bank.Scalar) this.occupant.fill(NO_WORD, Operand.Vcc, Operand.Vcc + 2);
  }

  widen(count: number): void {
    this.budget = Math.max(this.budget, Math.min(this.limit, Math.ceil(count / GRANULE) * GRANULE));
  }

  isVcc(register: number): boolean {
    return this.bank === Bank.Scalar && register >= Operand.Vcc;
  }

  touch(register: number): void {
    if (this.isVcc(register)) {
      this.usesVcc = true;
    } else if (register >= this.used) {
      this.used = register + 1;
      this.widen(this.used);
    }
  }

  assign(word: number, register: number): void {
    this.occupant[register] = word;
    if (word > NO_WORD) this.location[word] = register;
    if (register >= this.used) this.touch(register);
  }

  release(word: number): void {
    const register = this.location[word];
    if (register === NO_REGISTER) return;
    this.location[word] = NO_REGISTER;
    this.empty(register);
  }

  empty(register: number): void {
    this.occupant[register] = NO_WORD;
    if (register < this.firstFree) this.firstFree = register;
  }

  isLocked(register: number): boolean {
    return this.lockedAt[register] === this.position;
  }

  /** Claims a run for the present instruction. */
  lock(base: number, size: number): void {
    for (let register = base; register < base + size; register++) this.lockedAt[register] = this.position;
  }

  /** Taking it now for a word that lives until `end` would break a promise. */
  isPromised(register: number, end: number): boolean {
    return this.promisedAt[register] > this.position && this.promisedAt[register] < end;
  }

  /**
   * The lowest free register, within the budget and unpromised if there is one; otherwise `NO_REGISTER`.
   * With `unlocked`, one that the present instruction reads does not count as free.
   */
  findFree(end: number, unlocked: boolean): number {
    const { occupant, promisedAt, limit, budget, position } = this;
    let register = this.firstFree;
    while (register < limit && occupant[register] !== NO_WORD) register++;
    this.firstFree = register;
    let promised = NO_REGISTER;
    for (; register < limit; register++) {
      if (register === budget && promised !== NO_REGISTER) break;
      if (occupant[register] !== NO_WORD || (unlocked && this.lockedAt[register] === position)) continue;
      if (promisedAt[register] <= position || promisedAt[register] >= end) return register;
      if (promised === NO_REGISTER || promisedAt[register] > promisedAt[promised]) promised = register;
    }
    return promised;
  }
}
