/** Which part of the source each line of a listing was made for. */
import { listProgram } from "../../isa/terascale/print.ts";
import type { CfProgram } from "../../isa/terascale/program.ts";
import { NO_POSITION } from "../../support/diagnostics.ts";
import type { MachineFunction } from "./machine.ts";

/** `program` is laid out, and `code` is its encoding. */
export function originsOf(fn: MachineFunction, program: CfProgram, code: Uint8Array): number[] {
  const origins = new Map<object | null, number>();
  for (const { origin, fetch, cf, slots, slot, results } of fn.blocks.flatMap(({ nodes }) => nodes)) {
    const instructions = slots?.slice(slot, slot + Math.max(results.length, 1)) ?? [fetch ?? cf];
    for (const instruction of instructions) origins.set(instruction, origin);
  }
  const atSlot: object[] = [...program];
  for (const { address, fetches, groups } of program) {
    fetches?.forEach((fetch, index) => (atSlot[address + 2 * index] = fetch));
    let slot = address;
    for (const group of groups ?? []) {
      group.instructions.forEach((instruction, index) => (atSlot[slot + index] = instruction));
      slot += group.slotCount;
    }
  }
  // A fetch has one line, and everything else a line for each slot.
  return listProgram(fn.isa, code, new Map()).flatMap(({ slot, heading, print }) => [
    ...(heading === "" ? [] : [NO_POSITION]),
    ...print()
      .trimEnd()
      .split("\n")
      .map((_, line) => origins.get(atSlot[slot + line]) ?? NO_POSITION),
  ]);
}
