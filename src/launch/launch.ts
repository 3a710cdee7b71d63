/** A launch and its result, as data. `docs/launch-files.md` describes the files that they come from and go to. */
import type { ElementType } from "./elements.ts";
import type { Descriptor, LaunchTexture, Sampler } from "./shader/resources.ts";

export type Triple = readonly [number, number, number];

export const MAX_WORK_GROUP_SIZE = 1024;

export interface Launch {
  readonly name: string;
  /** How a message names it: `launches[0]`. */
  readonly place: string;
  /** The name of the kernel, or of the shader. */
  readonly kernel: string;
  /** Null for a kernel. A shader has its own arguments, and `args` is empty. */
  readonly shader: ShaderLaunch | null;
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
  | { readonly kind: "descriptor"; readonly descriptor: Descriptor }
  | { readonly kind: "local"; readonly bytes: number };

export interface ShaderLaunch {
  /** The vertices, pixels or work-items. */
  readonly items: number;
  /** The width and the height; null but for a pixel shader. */
  readonly pixels: readonly [number, number] | null;
  /** 0 or 1 for each pixel; null when all are covered. */
  readonly covered: Uint8Array | null;
  readonly args: readonly ShaderArgument[];
  readonly attributes: readonly Attribute[];
  /** The registers to read when a GCN shader runs off its end. */
  readonly returns: { readonly sgprs: number; readonly vgprs: number };
  // What TeraScale binds by number.
  readonly constantBuffers: ReadonlyMap<number, BufferTarget>;
  readonly textures: ReadonlyMap<number, LaunchTexture>;
  readonly samplers: ReadonlyMap<number, Sampler>;
}

export type ShaderArgument =
  | Exclude<LaunchArgument, { kind: "local" }>
  /** `contents` are one item's, or every item's. */
  | { readonly kind: "lanes"; readonly contents: Contents; readonly itemBytes: number }
  | { readonly kind: "index" | "primitiveMask" | "rasterised" };

/** Four words at the rectangle's top left corner, and how much they change over its width and its height. */
export interface Attribute {
  readonly flat: boolean;
  readonly origin: readonly number[];
  readonly across: readonly number[];
  readonly down: readonly number[];
}

/** The buffer that an argument points to, or that it is a descriptor of. */
export function bufferOf(argument: LaunchArgument | ShaderArgument): LaunchBuffer | null {
  const descriptor = argument.kind === "descriptor" ? argument.descriptor : null;
  const described = descriptor === null || descriptor.kind === "sampler" ? null : descriptor.memory;
  const target = argument.kind === "pointer" ? argument.target : described;
  return target?.kind === "buffer" ? target.buffer : null;
}

export interface BufferTarget {
  readonly kind: "buffer";
  readonly buffer: LaunchBuffer;
  readonly offset: number;
}

export type PointerTarget =
  | { readonly kind: "null" }
  | BufferTarget
  | { readonly kind: "global"; readonly name: string; readonly offset: number };

/** Bytes, some of which are addresses that only the runner knows. Running a launch never changes them. */
export interface Contents {
  readonly type: ElementType;
  readonly bytes: Uint8Array;
  readonly pointers: readonly { readonly at: number; readonly target: PointerTarget }[];
  readonly descriptors: readonly { readonly at: number; readonly descriptor: Descriptor }[];
}

export interface LaunchBuffer {
  /** How a fault names it: `args[2]`. */
  readonly name: string;
  readonly contents: Contents;
  /** The file that its final contents go to. */
  readonly save: string | null;
  readonly shape: readonly number[] | null;
  /** If set, the upper word of its addresses, which pointers to it leave out. */
  readonly addressHigh: number | null;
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

export interface ShaderExport {
  /** Of each channel: 16 if the export was compressed. */
  readonly bits: 16 | 32;
  /** Four channels for each item. One that was not written is zero. */
  readonly bytes: Uint8Array;
  /** For each item, a bit for each channel that was written. */
  readonly channels: Uint8Array;
}

export interface ShaderOutputs {
  /** By target: `color0`, `depth`, `position0`, `param0`, `stream0.4`. */
  readonly exports: ReadonlyMap<string, ShaderExport>;
  /** The pixels that were killed or demoted, in order. */
  readonly discarded: readonly number[];
  /** For each item, the registers that `returns` asks for: SGPRs, then VGPRs. */
  readonly returned: Uint8Array;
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
  /** Left out for a kernel. */
  readonly shader?: ShaderOutputs;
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
