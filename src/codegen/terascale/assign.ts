/**
 * Gives each variable a register in the channel that bundling chose for it. One that lives within a single ALU clause
 * takes a clause temporary if there is one, since those do not count against the program. The rest take the lowest
 * register that is free for all their segments, and for those of their pack.
 *
 * Occupancy is a bit for each register, channel and time, so the cost is the sum of the variables' lifetimes.
 */
import { CfOp } from "../../isa/terascale/cf-table.ts";
import { GPR_COUNT } from "../../isa/terascale/source.ts";
import { int32Table } from "../../support/tables.ts";
import { FIRST_CLAUSE_TEMPORARY } from "../../target/terascale-abi.ts";
import { Lifetimes } from "./liveness.ts";
import { CHANNELS, FRAME_CHANNEL, type MachineFunction, NONE, type Pack } from "./machine.ts";
import type { Variable } from "./operand.ts";

const PLANES = GPR_COUNT / 32;
const TEMPORARIES = -1 << FIRST_CLAUSE_TEMPORARY;

/** Leaves `fn.registers` beyond the budget if the variables do not fit. */
export function assignRegisters(fn: MachineFunction): void {
  new Assigner(fn).run();
}

function lowestBit(bits: number): number {
  return 31 - Math.clz32(bits & -bits);
}

class Assigner {
  private readonly lifetimes: Lifetimes;
  private readonly registers: Int32Array;
  private readonly times: number;
  /** For each 32 registers, made when first needed: those in use, by channel and time. */
  private readonly planes: (Int32Array | null)[] = [null, null, null, null];
  /** By time: the end of the ALU clause that it is in, or 0. */
  private readonly clauseEnds: Int32Array;

  constructor(private readonly fn: MachineFunction) {
    this.lifetimes = new Lifetimes(fn);
    this.registers = fn.registerOf = int32Table(fn.variableCount).fill(NONE);
    this.times = fn.blocks[fn.blocks.length - 1].end + 1;
    this.clauseEnds = int32Table(this.times);
    for (let i = 0; i < fn.statements.length; i++) {
      const { op, start, end } = fn.statements[i];
      for (let time = start; op === CfOp.ALU && time < end; time++) this.clauseEnds[time] = end;
    }
  }

  run(): void {
    const { fn } = this;
    fn.registers = Math.max(fn.inputRegisters, fn.frameRegisters > 0 ? fn.frameBase + fn.frameRegisters : 1);
    for (let i = 0; i < fn.frameRegisters; i++) this.occupyTimes(0, this.times, FRAME_CHANNEL, fn.frameBase + i);
    for (let id = 1; id < fn.packs.length; id++) if (fn.packs[id]!.register !== NONE) this.assignPack(fn.packs[id]!);
    const variables = this.inOrderOfStart();
    for (let i = 0; i < variables.length && fn.registers <= fn.budget.registers; i++) {
      const variable = variables[i];
      if (this.registers[variable] !== NONE) continue;
      const pack = fn.packOf(variable);
      if (pack === null) this.assign(variable);
      else this.assignPack(pack);
    }
  }

  private needsRegister(variable: Variable): boolean {
    return this.lifetimes.ends[variable] > 0 && this.fn.channels[variable] !== NONE;
  }

  /** A counting sort of those that need a register. */
  private inOrderOfStart(): Int32Array {
    const { starts } = this.lifetimes;
    const places = int32Table(this.times + 1);
    for (let variable = 1; variable < starts.length; variable++) {
      if (this.needsRegister(variable)) places[starts[variable] + 1]++;
    }
    for (let time = 1; time < places.length; time++) places[time] += places[time - 1];
    const sorted = int32Table(places[this.times]);
    for (let variable = 1; variable < starts.length; variable++) {
      if (this.needsRegister(variable)) sorted[places[starts[variable]]++] = variable;
    }
    return sorted;
  }

  private assign(variable: Variable): void {
    const { starts, ends } = this.lifetimes;
    if (ends[variable] <= this.clauseEnds[starts[variable]] && starts[variable] < ends[variable]) {
      const free = ~this.occupiedFor(variable, PLANES - 1) & TEMPORARIES;
      if (free !== 0) return this.occupy(variable, GPR_COUNT - 32 + lowestBit(free));
    }
    for (let plane = 0; plane < PLANES; plane++) {
      const free = ~this.occupiedFor(variable, plane);
      if (free !== 0) return this.give(variable, 32 * plane + lowestBit(free));
    }
    this.give(variable, GPR_COUNT);
  }

  private assignPack({ members, register: fixed }: Pack): void {
    let register = GPR_COUNT;
    for (let plane = 0; plane < PLANES && register === GPR_COUNT; plane++) {
      let free = fixed === NONE ? -1 : fixed >> 5 === plane ? 1 << fixed : 0;
      for (let i = 0; i < members.length; i++)
        if (this.needsRegister(members[i])) free &= ~this.occupiedFor(members[i], plane);
      if (free !== 0) register = 32 * plane + lowestBit(free);
    }
    for (let i = 0; i < members.length; i++) if (this.needsRegister(members[i])) this.give(members[i], register);
  }

  private occupiedFor(variable: Variable, plane: number): number {
    const bits = this.planes[plane];
    if (bits === null) return 0;
    const { starts, ends } = this.lifetimes;
    const pieces = this.lifetimes.pieces[variable];
    const row = this.fn.channels[variable] * this.times;
    if (pieces === null) return union(bits, row + starts[variable], row + ends[variable]);
    let occupied = 0;
    for (let at = 0; at < pieces.length; at += 2) occupied |= union(bits, row + pieces[at], row + pieces[at + 1]);
    return occupied;
  }

  private give(variable: Variable, register: number): void {
    if (register >= this.fn.registers) this.fn.registers = register + 1;
    if (register < GPR_COUNT) this.occupy(variable, register);
  }

  private occupy(variable: Variable, register: number): void {
    const { starts, ends } = this.lifetimes;
    const pieces = this.lifetimes.pieces[variable];
    const channel = this.fn.channels[variable];
    this.registers[variable] = register;
    if (pieces === null) this.occupyTimes(starts[variable], ends[variable], channel, register);
    else for (let at = 0; at < pieces.length; at += 2) this.occupyTimes(pieces[at], pieces[at + 1], channel, register);
  }

  private occupyTimes(start: number, end: number, channel: number, register: number): void {
    const bits = (this.planes[register >> 5] ??= int32Table(CHANNELS * this.times));
    const row = channel * this.times;
    for (let at = row + start; at < row + end; at++) bits[at] |= 1 << register;
  }
}

function union(bits: Int32Array, from: number, to: number): number {
  let all = 0;
  for (let at = from; at < to && all !== -1; at++) all |= bits[at];
  return all;
}
