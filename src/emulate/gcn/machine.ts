/** What the wavefronts of one launch share, and how an instruction reports what is wrong. */
import { LaunchFault } from "../../launch/launch.ts";
import { LOCAL_APERTURE, type Memory, Region } from "../../launch/memory.ts";
import type { Target } from "../../target/target.ts";
import type { Kernel } from "./kernel.ts";
import type { Program } from "./program.ts";
import type { Wave } from "./wave.ts";

export const FOUR_GIB = 0x100000000;

export class Machine {
  readonly target: Target;
  readonly waveSize: number;
  /** The work-group's memory, at its flat address. */
  readonly lds: Region;
  /** Of the work-group that is running. */
  waves: readonly Wave[] = [];
  /** Of the instruction that is running. */
  pc = 0;
  /** Of the SGPRs used so far, how many are numbered from s0, and how many lie at the top of the allocation. */
  numberedSgprs = 0;
  reservedSgprs = 0;

  constructor(
    readonly program: Program,
    readonly kernel: Kernel,
    readonly memory: Memory,
    ldsBytes: number,
    /** Decides which way the approximate instructions err. With null they round correctly. */
    readonly seed: number | null,
    /** Null when a broken rule is a fault. */
    private readonly warn: ((pc: number, message: string) => void) | null,
  ) {
    this.target = program.target;
    this.waveSize = program.target.features.waveSize;
    this.lds = new Region("LDS", LOCAL_APERTURE * FOUR_GIB, ldsBytes, false);
  }

  /** For what hardware would run on through, rightly or by luck. It returns only in lenient mode. */
  breakRule(message: string): void {
    if (this.warn === null) throw new LaunchFault(message);
    this.warn(this.pc, message);
  }
}

export function notEmulated(what: string): LaunchFault {
  return new LaunchFault(`${what} is not emulated`);
}

export function hex(value: number): string {
  return `${value < 0 ? "-" : ""}0x${Math.abs(value).toString(16)}`;
}
