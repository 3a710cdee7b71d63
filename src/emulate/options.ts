/** The settings that the emulators of every family take. */
import type { TraceOptions } from "./trace.ts";

export const DEFAULT_MAX_STEPS = 100_000_000;

export interface EmulatorOptions {
  /** The most instructions that one launch may issue. */
  readonly maxSteps?: number;
  /** Makes the approximate instructions err as far as they may, in directions that it decides, and picks the garbage. */
  readonly seed?: number;
  /** Turns the rules that hardware does not enforce from faults into warnings. */
  readonly lenient?: boolean;
  /** Hears how many instructions the launch has issued, after each turn of the wavefronts. */
  readonly onProgress?: (instructions: number) => void;
  readonly trace?: TraceOptions;
  /** Hears of each instruction that breaks such a rule, once. */
  readonly onWarning?: (message: string) => void;
}
