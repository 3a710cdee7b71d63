/** What the page asks of a worker, and what comes back. All of it is plain data. */
import type { Cpu, Diagnostic, FunctionReport } from "../../src/api/index.ts";
import type { Picture } from "../../src/launch/picture.ts";

export type Language = "ir" | "assembly";

export interface Input {
  readonly source: string;
  readonly language: Language;
  readonly cpu: string;
  readonly optimise: boolean;
}

export interface PressurePoint {
  /** In the listing, from 0. */
  readonly line: number;
  /** Live words: VGPRs, or channels of GPRs on TeraScale. */
  readonly vector: number;
  readonly scalar: number;
}

/** An ALU group of TeraScale. */
export interface Bundle {
  readonly startsClause: boolean;
  /** X, Y, Z, W and, but on Cayman, T. Null for an empty one. */
  readonly slots: readonly ({ readonly name: string; readonly text: string; readonly line: number } | null)[];
}

export interface Analysis {
  /** In the order of execution. */
  readonly pressure: readonly PressurePoint[];
  readonly bundles: readonly Bundle[];
}

export interface InspectedFunction extends Analysis {
  readonly name: string;
  readonly codeBytes: number;
  /** Null for assembly. */
  readonly report: FunctionReport | null;
}

export interface Inspection {
  readonly diagnostics: readonly Diagnostic[];
  /** Null after an error. */
  readonly listing: string | null;
  /** For each line of the listing, the source's line from 1, or 0. */
  readonly origins: readonly number[];
  readonly functions: readonly InspectedFunction[];
  readonly passes: readonly string[];
  /** The code after the pass that was asked for. */
  readonly dump: string;
  readonly milliseconds: number;
}

export interface LaunchOutcome {
  readonly name: string;
  readonly ok: boolean;
  /** What it cost, or why it faulted. */
  readonly summary: string;
  /** A name, a type and values. */
  readonly rows: readonly (readonly string[])[];
  readonly picture: Picture | null;
}

export interface RunOutcome {
  readonly diagnostics: readonly Diagnostic[];
  readonly launches: readonly LaunchOutcome[];
}

export interface Services {
  cpus: (request: null) => Cpu[];
  inspect: (request: Input & { readonly pass: string }) => Inspection;
  run: (request: Input & { readonly launch: string }) => RunOutcome;
}

export const SOURCE_FILE = "source";
export const LAUNCH_FILE = "launch";
