/**
 * Orders copies that must seem to happen at once. A copy can be made when nothing still wants its target's old value;
 * what then remains are cycles, each broken through a free register or by exchanges.
 */
import { Bank, type MachineFunction, type MachineInstruction } from "../machine.ts";
import { moveWord } from "../moves.ts";
import { codeOf } from "./register-file.ts";
import { reload, spill } from "./spills.ts";

/** Each end is a register of the bank, or what `inMemory` gives. */
export interface Copy {
  readonly to: number;
  from: number;
}

const MEMORY = 1024;

/** The place of a word that is in no register: its spill slot, or for a constant the constant itself. */
export function inMemory(word: number): number {
  return MEMORY + word;
}

/** `findFree` is asked only when need be, and must give two registers if any copy writes to memory. */
export function sequenceCopies(
  fn: MachineFunction,
  bank: Bank,
  copies: readonly Copy[],
  findFree: () => readonly number[],
): MachineInstruction[] {
  const code: MachineInstruction[] = [];
  const emit = (to: number, from: number): void => {
    if (to >= MEMORY && from >= MEMORY) {
      const [, between] = findFree();
      emit(between, from);
      emit(to, between);
    } else if (to >= MEMORY) {
      code.push(spill(fn, to - MEMORY, codeOf(bank, from)));
    } else {
      code.push(
        from >= MEMORY
          ? reload(fn, bank, from - MEMORY, codeOf(bank, to))
          : moveWord(fn, bank, codeOf(bank, to), codeOf(bank, from)),
      );
    }
  };
  if (copies.length === 1) {
    emit(copies[0].to, copies[0].from);
    return code;
  }
  const waiting = new Map(copies.map((copy) => [copy.to, copy]));
  const readers = new Map<number, number>();
  for (const { from } of copies) readers.set(from, (readers.get(from) ?? 0) + 1);
  for (const start of copies) {
    let copy = waiting.get(start.to);
    while (copy !== undefined && !readers.get(copy.to)) {
      emit(copy.to, copy.from);
      waiting.delete(copy.to);
      readers.set(copy.from, (readers.get(copy.from) as number) - 1);
      copy = waiting.get(copy.from);
    }
  }
  for (const first of waiting.values()) {
    const cycle = [first];
    while (cycle[cycle.length - 1].from !== first.to) cycle.push(waiting.get(cycle[cycle.length - 1].from) as Copy);
    for (const { to } of cycle) waiting.delete(to);
    const last = cycle.pop() as Copy;
    const canSwap =
      bank === Bank.Vector &&
      fn.set.find("v_swap_b32") !== undefined &&
      [last, ...cycle].every(({ to }) => to < MEMORY);
    const free = canSwap ? [] : findFree();
    if (free.length === 0) {
      for (const { to, from } of cycle) code.push(...exchange(fn, bank, codeOf(bank, to), codeOf(bank, from)));
      continue;
    }
    emit(free[0], first.to);
    for (const { to, from } of cycle) emit(to, from);
    emit(last.to, free[0]);
  }
  return code;
}

/** The scalar form writes SCC, which is never live on an edge. */
function exchange(fn: MachineFunction, bank: Bank, a: number, b: number): MachineInstruction[] {
  if (bank === Bank.Vector && fn.set.find("v_swap_b32") !== undefined) return [fn.instruction("v_swap_b32", a, b)];
  const name = bank === Bank.Scalar ? "s_xor_b32" : "v_xor_b32";
  return [fn.instruction(name, a, a, b), fn.instruction(name, b, a, b), fn.instruction(name, a, a, b)];
}
