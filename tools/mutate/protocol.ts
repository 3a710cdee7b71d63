/** What the supervising thread and the working one say to each other. */
import type { Seeds } from "./seeds.ts";

export const READERS = ["ir", "bitcode", "gcn-assembly", "terascale-assembly", "elf", "code", "launch"] as const;
export type Reader = (typeof READERS)[number];

/** So many seeds in a row go to one reader and a few chips, whose code and tables then stay in the processor's caches. */
export const TURN = 200;

/** The places in `Orders.counts`. */
export const enum Count {
  /** The seed being worked on. */
  Seed,
  /** The seed to stop before. */
  End,
  /** From here on, for each reader: the inputs tried, those accepted, and the microseconds taken. */
  FirstReader,
}

export const COUNTS_PER_READER = 3;

export interface Orders {
  readonly seeds: Seeds;
  /** They take turns. */
  readonly readers: readonly Reader[];
  /** Shared, so that it outlives a thread that has to be stopped. */
  readonly counts: Float64Array;
  /** Why the thread before was stopped at this seed, which is then reported and not tried again. */
  readonly stopped: string | null;
}

export interface Fault {
  readonly seed: number;
  readonly reader: Reader;
  /** The same for faults that look alike. */
  readonly kind: string;
  readonly detail: string;
  readonly action: string;
  readonly input: string | Uint8Array;
}
