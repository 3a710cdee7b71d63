/**
 * The check that `s_waitcnt` covers every memory result before it is used.
 *
 * Memory operations take effect at once, but their registers stay marked until a wait proves that hardware would be
 * done with them. Operations that finish in order form a queue, in which each draws a ticket. A wait that leaves n
 * outstanding on a counter leaves at most n in any of its queues, so it covers all but the last n tickets of each. In
 * a queue that finishes out of order only a wait for zero covers anything.
 */
import { type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { Format, isVectorMemory, Trait } from "../../../isa/gcn/opcode.ts";
import { unpackWaitcnt, waitcntMaxima } from "../../../isa/gcn/waitcnt.ts";
import { Generation } from "../../../target/chips.ts";
import type { Machine } from "../machine.ts";
import { nameOf, OPERAND_CODES, type RegisterUse } from "./registers.ts";

export const enum Queue {
  VectorMemory,
  /** On RDNA, stores and the atomics that return nothing. */
  Store,
  /** On gfx12, image instructions with a sampler. */
  Sample,
  /** From gfx11 on, loads of a pixel shader's attributes. */
  Parameter,
  Lds,
  Scalar,
  /** The lanes of a FLAT instruction that fall in LDS. */
  FlatLds,
  /** On gfx6 a store reads its data some time after it issues. */
  StoreData,
  /** So does an export, on every chip. */
  Export,
  None,
}

/** The names of counters, without "cnt". gfx12 has its own. */
type Counter = "vm" | "vs" | "lgkm" | "exp" | "load" | "store" | "sample" | "ds" | "km";

/** How many operations a wait leaves outstanding on each counter that it waits for. */
export type Counts = Partial<Record<Counter, number>>;

interface QueueRule {
  readonly counter: Counter;
  /** Its counter on gfx12, if that is another. */
  readonly split?: Counter;
  readonly inOrder: boolean;
  /** The timing model's cycles from issue to completion. */
  readonly latency: number;
}

/** By `Queue`. */
const QUEUES: readonly QueueRule[] = [
  { counter: "vm", split: "load", inOrder: true, latency: 400 },
  { counter: "vs", split: "store", inOrder: true, latency: 400 },
  { counter: "sample", inOrder: true, latency: 400 },
  { counter: "exp", inOrder: true, latency: 64 },
  { counter: "lgkm", split: "ds", inOrder: true, latency: 64 },
  { counter: "lgkm", split: "km", inOrder: false, latency: 48 },
  { counter: "lgkm", split: "ds", inOrder: false, latency: 64 },
  { counter: "exp", inOrder: true, latency: 16 },
  { counter: "exp", inOrder: true, latency: 16 },
];

/** The export counter has three bits, and a store does not issue while it is full. LLVM relies on that. */
const MOST_STORE_DATA = 7;

/** More than any counter can leave outstanding. */
const REMEMBERED = 64;

const IDLE: Counts = { vm: 0, vs: 0, exp: 0, lgkm: 0, sample: 0 };

/** What an instruction waits for; undefined if it is no wait on the counters. */
export function awaitedCounts({ opcode: { name, generation }, immediate }: Instruction): Counts | undefined {
  if (!name.startsWith("s_wait")) return undefined;
  if (name === "s_wait_idle" || (name === "s_waitcnt" && generation >= Generation.Gfx12)) return IDLE;
  if (name === "s_waitcnt") {
    const counts = unpackWaitcnt(generation, immediate);
    const maxima = waitcntMaxima(generation);
    const awaited = (counter: "vm" | "exp" | "lgkm"): number | undefined =>
      counts[counter] < maxima[counter] ? counts[counter] : undefined;
    return { vm: awaited("vm"), exp: awaited("exp"), lgkm: awaited("lgkm") };
  }
  const [, first, second] = /^s_wait(?:cnt)?_([a-z]+)cnt(_dscnt)?$/.exec(name) ?? [];
  if (first === undefined) return undefined;
  return second === undefined ? { [first]: immediate & 63 } : { [first]: (immediate >> 8) & 63, ds: immediate & 63 };
}

/** By `Queue`, how many operations a wait leaves outstanding; -1 where it proves nothing. */
export function outstandingAfter(counts: Counts): number[] {
  return QUEUES.map(({ counter, split = counter, inOrder }) => {
    const count = counts[counter] ?? counts[split] ?? -1;
    return inOrder || count === 0 ? count : -1;
  });
}

/** The queue of a buffer, image or flat instruction. */
export function vectorQueue({ opcode, dst, modifiers }: Instruction): Queue {
  const { generation, name, traits } = opcode;
  if (generation < Generation.Gfx10) return Queue.VectorMemory;
  if (generation >= Generation.Gfx12 && /^image_(sample|gather|get_lod|msaa)/.test(name)) return Queue.Sample;
  const onlyStores = traits & Trait.Stores && dst === Operand.None && !(modifiers & Modifier.Lds);
  return onlyStores || name.startsWith("global_wb") ? Queue.Store : Queue.VectorMemory;
}

/** The queue whose loads an instruction may overwrite, since it writes after them. gfx12 keeps only LDS in that order. */
export function overwritingQueue(instruction: Instruction): Queue {
  const { format, generation } = instruction.opcode;
  if (format === Format.Ds) return Queue.Lds;
  if (format === Format.LdsDirect) return Queue.Parameter;
  return isVectorMemory(instruction.opcode) && generation < Generation.Gfx12 ? Queue.VectorMemory : Queue.None;
}

export class Counters {
  /** By queue: the last ticket drawn, and the last that is covered. */
  private readonly issued = new Float64Array(Queue.None);
  private readonly covered = new Float64Array(Queue.None);
  /** By register, the set of queues that have marked it; and by queue and register, with which ticket. */
  private readonly marks = new Uint16Array(OPERAND_CODES);
  private readonly tickets = new Float64Array(Queue.None * OPERAND_CODES);
  private readonly finishCycles = new Float64Array(Queue.None * REMEMBERED);
  /** The set of queues with a ticket that is not covered. */
  busy = 0;

  reset(): void {
    this.covered.set(this.issued);
    this.busy = 0;
  }

  issue(queue: Queue, registers: readonly number[], cycle: number): void {
    const ticket = ++this.issued[queue];
    this.busy |= 1 << queue;
    if (queue >= Queue.StoreData) this.covered[queue] = Math.max(this.covered[queue], ticket - MOST_STORE_DATA);
    this.finishCycles[queue * REMEMBERED + (ticket & (REMEMBERED - 1))] = cycle + QUEUES[queue].latency;
    for (let i = 0; i < registers.length; i++) {
      this.marks[registers[i]] |= 1 << queue;
      this.tickets[queue * OPERAND_CODES + registers[i]] = ticket;
    }
  }

  /** Returns the cycle at which the wait ends. */
  wait(outstanding: readonly number[], cycle: number): number {
    const { issued, covered } = this;
    for (let queue: Queue = 0; queue < Queue.None; queue++) {
      const ticket = issued[queue] - outstanding[queue];
      if (outstanding[queue] < 0 || ticket <= covered[queue]) continue;
      covered[queue] = ticket;
      cycle = Math.max(cycle, this.finishCycles[queue * REMEMBERED + (ticket & (REMEMBERED - 1))]);
      if (outstanding[queue] === 0) this.busy &= ~(1 << queue);
    }
    if (outstanding[Queue.VectorMemory] === 0) {
      // A store that has finished has read its data.
      covered[Queue.StoreData] = issued[Queue.StoreData];
      this.busy &= ~(1 << Queue.StoreData);
    }
    return cycle;
  }

  /** `own` is the instruction's queue: there it may follow another load into the same register. */
  check(machine: Machine, { reads, writes }: RegisterUse, own: Queue): void {
    const { marks } = this;
    for (let i = 0; i < reads.length; i++) {
      if (marks[reads[i]] !== 0) this.settle(machine, reads[i], "read", Queue.StoreData);
    }
    for (let i = 0; i < writes.length; i++) {
      if (marks[writes[i]] !== 0) this.settle(machine, writes[i], "written", own);
    }
  }

  private settle(machine: Machine, register: number, verb: string, harmless: Queue): void {
    for (let queue: Queue = 0; queue < Queue.None; queue++) {
      if ((this.marks[register] & (1 << queue)) === 0) continue;
      if (this.tickets[queue * OPERAND_CODES + register] > this.covered[queue]) {
        if ((queue === harmless && QUEUES[queue].inOrder) || (queue === Queue.Export && verb === "read")) continue;
        const reader = queue === Queue.Export ? "export" : "store";
        const what = queue >= Queue.StoreData ? `the ${reader} that reads it` : "its load";
        machine.breakRule(`${nameOf(machine, register)} is ${verb} before ${waitFor(queue, what, machine)}`);
      }
      this.marks[register] &= ~(1 << queue);
    }
  }
}

function waitFor(queue: Queue, what: string, { target }: Machine): string {
  const { counter, split = counter } = QUEUES[queue];
  return target.features.hasSplitCounters
    ? `s_wait_${split}cnt covers ${what}`
    : `s_waitcnt covers ${what} (${counter}cnt)`;
}
