/** A launch and its result, as data. `docs/launch-files.md` describes the files that they come from and go to. */
import type { ElementType } from "./elements.ts";

export type Triple = readonly [number, number, number];

export const MAX_WORK_GROUP_SIZE = 1024;

export interface Launch {
  readonly name: string;
  /** How a message names it: `launches[0]`. */
  readonly place: string;
  readonly kernel: string;
  /** 1, 2 or 3. The sizes of the other dimensions are 1. */
  readonly dimensions: number;
  readonly global: Triple;
  /** Null leaves the choice to the runner. */
  readonly local: Triple | null;
  readonly offset: Triple;
  readonly dynamicLocal: number;
  readonly args: readonly LaunchArgument[];
  /** The buffers that keep their addresses and contents from launch to launch: the same list in all of a file's. */
  readonly sharedBuffers: readonly LaunchBuffer[];
  /** Variables of the program to set before the launch and read after it. */
  readonly globals: readonly LaunchGlobal[];
  /** The program's variables start as the launch before left them. */
  readonly keepGlobals: boolean;
}

export type LaunchArgument =
  | { readonly kind: "pointer"; readonly target: PointerTarget }
  | { readonly kind: "value"; readonly contents: Contents; readonly size: number; readonly align: number }
  | { readonly kind: "local"; readonly bytes: number };

export type PointerTarget =
  | { readonly kind: "null" }
  | { readonly kind: "buffer"; readonly buffer: LaunchBuffer; readonly offset: number }
  | { readonly kind: "global"; readonly name: string; readonly offset: number };

/** Bytes, some of which are addresses that only the runner knows. Running a launch never changes them. */
export interface Contents {
  readonly type: ElementType;
  readonly bytes: Uint8Array;
  readonly pointers: readonly { readonly at: number; readonly target: PointerTarget }[];
}

export interface LaunchBuffer {
  /** How a fault names it: `args[2]`. */
  readonly name: string;
  readonly contents: Contents;
  /** The file that its final contents go to. */
  readonly save: string | null;
  readonly shape: readonly number[] | null;
}

export interface LaunchGlobal {
  readonly name: string;
  /** Its contents replace the variable's first bytes, and may be empty. */
  readonly buffer: LaunchBuffer;
}

export interface LaunchStats {
  readonly instructions: number;
  /** A model's estimate, where the emulator has one. */
  readonly cycles?: number;
}

export interface SavedFile {
  readonly path: string;
  readonly bytes: Uint8Array;
}

export interface LaunchSuccess {
  readonly name: string;
  readonly ok: true;
  /** Each buffer's final bytes; null for other arguments. */
  readonly args: readonly (Uint8Array | null)[];
  /** The final bytes of the shared buffers, by name. */
  readonly buffers: ReadonlyMap<string, Uint8Array>;
  /** The final bytes of the variables that the launch names. */
  readonly globals: ReadonlyMap<string, Uint8Array>;
  /** What `save` asks for. The caller writes them. */
  readonly files: readonly SavedFile[];
  readonly stats: LaunchStats;
}

export interface LaunchFailure {
  readonly name: string;
  readonly ok: false;
  readonly error: string;
}

export type LaunchResult = LaunchSuccess | LaunchFailure;

/** Ends one launch and no other. Whoever knows the instruction catches it and throws a new one that names it. */
export class LaunchFault extends Error {
  override readonly name = "LaunchFault";
}
