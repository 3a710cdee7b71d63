/** How each generation says "wait until these counters are down to these counts". */
import { Operand } from "../../isa/gcn/instruction.ts";
import { packWaitcnt, waitcntMaxima } from "../../isa/gcn/waitcnt.ts";
import { Counter, type MachineFunction, type MachineInstruction } from "./machine.ts";
import { COUNTERS, NO_WAIT } from "./scoreboard.ts";

/** By `Counter`, with the highest count that still waits for anything. */
const SPLIT_WAITS: readonly (readonly [string, number])[] = [
  ["s_wait_loadcnt", 62],
  ["s_wait_dscnt", 62],
  ["s_wait_expcnt", 6],
  ["s_wait_storecnt", 62],
  ["s_wait_kmcnt", 30],
  ["s_wait_samplecnt", 62],
];

/** `counts` is by `Counter`, with `NO_WAIT` for those that do not matter or that the chip lacks. */
export function waitInstructions(fn: MachineFunction, counts: Uint8Array): MachineInstruction[] {
  const { generation, features } = fn.target;
  const code: MachineInstruction[] = [];
  const add = (name: string, immediate: number, source: number = Operand.None): void => {
    const wait = fn.instruction(name, Operand.None, source);
    wait.immediate = immediate;
    code.push(wait);
  };
  if (features.hasSplitCounters) {
    const partner =
      counts[Counter.Lds] === NO_WAIT
        ? -1
        : counts[Counter.Load] !== NO_WAIT
          ? Counter.Load
          : counts[Counter.Store] !== NO_WAIT
            ? Counter.Store
            : -1;
    SPLIT_WAITS.forEach(([name, highest], counter) => {
      if (counter === partner) add(`${name}_dscnt`, (counts[counter] << 8) | counts[Counter.Lds]);
      else if (counts[counter] !== NO_WAIT && (counter !== Counter.Lds || partner < 0))
        add(name, Math.min(counts[counter], highest));
    });
    return code;
  }
  const { vm, exp, lgkm } = waitcntMaxima(generation);
  // A counter's maximum means no wait at all.
  const field = (counter: Counter, maximum: number): number =>
    counts[counter] === NO_WAIT ? maximum : Math.min(counts[counter], maximum - 1);
  if (Math.min(counts[Counter.Load], counts[Counter.Export], counts[Counter.Lds]) !== NO_WAIT) {
    add(
      "s_waitcnt",
      packWaitcnt(generation, field(Counter.Load, vm), field(Counter.Export, exp), field(Counter.Lds, lgkm)),
    );
  }
  if (features.hasStoreCounter && counts[Counter.Store] !== NO_WAIT)
    add("s_waitcnt_vscnt", counts[Counter.Store], Operand.Null);
  return code;
}

export function waitForEverything(fn: MachineFunction): MachineInstruction[] {
  return waitInstructions(fn, new Uint8Array(COUNTERS));
}
