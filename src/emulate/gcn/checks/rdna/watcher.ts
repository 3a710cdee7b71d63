/** The form of a rule on RDNA: a small machine that sees each instruction that a wave issues. */
import type { Machine } from "../../machine.ts";
import { nameOf, OPERAND_CODES } from "../registers.ts";
import type { Facts } from "./facts.ts";

export type Watcher = (facts: Facts, machine: Machine) => void;

/** A set of registers that is emptied in one step. */
export class RegisterSet {
  private readonly marks = new Float64Array(OPERAND_CODES);
  private mark = 1;

  has(register: number): boolean {
    return this.marks[register] === this.mark;
  }

  add(register: number): void {
    this.marks[register] = this.mark;
  }

  addAll(registers: readonly number[]): void {
    for (let i = 0; i < registers.length; i++) this.add(registers[i]);
  }

  remove(register: number): void {
    this.marks[register] = 0;
  }

  clear(): void {
    this.mark++;
  }

  /** It breaks a rule if any of these is in the set. The message follows the register's name. */
  forbid(registers: readonly number[], machine: Machine, message: string): void {
    for (let i = 0; i < registers.length; i++) {
      if (this.has(registers[i])) machine.breakRule(`${nameOf(machine, registers[i])} ${message}`);
    }
  }
}
