/** What a back end hands over: all that an object file, a listing or a report needs, and nothing of the IR. */
import type { Target } from "./target.ts";

export interface Program {
  readonly target: Target;
  readonly functions: readonly ProgramFunction[];
  readonly data: readonly ProgramData[];
  /** Symbols that fixups name and another object defines. One that is not listed is global, with default visibility. */
  readonly externals: readonly ProgramSymbol[];
  readonly aliases?: readonly ProgramAlias[];
  /** What the front end says of a PAL pipeline: MessagePack, or registers and their values in turn. */
  readonly pipeline?: Uint8Array | readonly number[];
  /** With any of these, an HSA runtime gives the kernels a printf buffer. */
  readonly printfFormats?: readonly string[];
}

export interface ProgramSymbol {
  readonly name: string;
  readonly binding: "local" | "global" | "weak";
  readonly visibility: "default" | "hidden" | "protected";
}

/** A second name for a function or a variable of this program, or for a place within one. */
export interface ProgramAlias extends ProgramSymbol {
  readonly symbol: string;
  readonly offset: number;
}

/** A field that the linker or the loader fills in. The kinds are the `R_AMDGPU_*` relocations. */
export interface Fixup {
  readonly offset: number;
  readonly kind:
    "abs32" | "abs64" | "abs32_lo" | "abs32_hi" | "rel32_lo" | "rel32_hi" | "gotpcrel32_lo" | "gotpcrel32_hi";
  readonly symbol: string;
  readonly addend: number;
}

export interface ProgramData extends ProgramSymbol {
  readonly writable: boolean;
  /** An array of constructors or destructors names its section. */
  readonly section?: string;
  readonly align: number;
  readonly size: number;
  /** Null for zeros. */
  readonly bytes: Uint8Array | null;
  readonly fixups: readonly Fixup[];
}

export interface ProgramFunction extends ProgramSymbol {
  readonly code: Uint8Array;
  readonly fixups: readonly Fixup[];
  /** The labels and instructions, as lines of text that assemble to `code`. */
  readonly listing: (showEncoding: boolean) => string;
  readonly resources: Resources;
  /** At most one of these is set; neither is for a function that only other functions call. */
  readonly kernel: KernelInterface | null;
  readonly shader: ShaderInterface | null;
}

/** The hardware starts it. */
export function isEntryPoint({ kernel, shader }: ProgramFunction): boolean {
  return kernel !== null || shader !== null;
}

/** The hardware's stages, by the names in its registers. */
export type ShaderStage = "vs" | "ps" | "cs" | "gs" | "hs" | "es" | "ls";

export interface ShaderInterface {
  readonly stage: ShaderStage;
  /** TeraScale: it may discard pixels. */
  readonly kills: boolean;
  /** GCN pixel shaders, a bit for each input: those that the hardware computes, and those that take up VGPRs. */
  readonly inputsEnabled: number;
  readonly inputsAddressed: number;
}

export interface Resources {
  /** VGPRs, or GPRs on TeraScale. */
  readonly vectorRegisters: number;
  /** SGPRs that the code names by number, without VCC and the other reserved pairs. */
  readonly scalarRegisters: number;
  readonly usesVcc: boolean;
  readonly usesFlatScratch: boolean;
  readonly vectorSpills: number;
  readonly scalarSpills: number;
  /** For each lane. */
  readonly scratchBytes: number;
  /** The stack's depth is not known: recursion, an indirect call or a dynamic `alloca`. */
  readonly dynamicStack: boolean;
  readonly ldsBytes: number;
  /** Entries of TeraScale's control-flow stack. */
  readonly stackEntries: number;
  readonly mode: FloatMode;
}

/** Denormal fields are as in the MODE register: bit 0 keeps denormal inputs, bit 1 denormal results. */
export interface FloatMode {
  readonly denormals32: number;
  readonly denormals16And64: number;
  readonly ieee: boolean;
  readonly dx10Clamp: boolean;
}

/** What a GCN kernel asks to find in its first registers, in the order in which the hardware places them. */
export const enum KernelInput {
  PrivateSegmentBuffer = 1 << 0,
  DispatchPointer = 1 << 1,
  QueuePointer = 1 << 2,
  KernargPointer = 1 << 3,
  DispatchId = 1 << 4,
  FlatScratchInit = 1 << 5,
  WorkGroupIdX = 1 << 6,
  WorkGroupIdY = 1 << 7,
  WorkGroupIdZ = 1 << 8,
  ScratchWaveOffset = 1 << 9,
  WorkItemIdY = 1 << 10,
  WorkItemIdZ = 1 << 11,
}

export interface KernelInterface {
  /** A set of `KernelInput`. */
  readonly inputs: number;
  readonly arguments: readonly KernelArgument[];
  /** Where the explicit arguments end. */
  readonly explicitBytes: number;
  /** Where the hidden arguments start. */
  readonly hiddenOffset: number;
  /** Zero when the code reads none. */
  readonly hiddenBytes: number;
  readonly maxWorkGroupSize: number;
  readonly requiredWorkGroupSize: readonly number[] | null;
  readonly workGroupSizeHint: readonly number[] | null;
  /** It may use work-group memory that is sized at launch. */
  readonly dynamicLds: boolean;
  /** The function's string attributes, some of which the metadata repeats. */
  readonly attributes: ReadonlyMap<string, string>;
}

export interface KernelArgument {
  readonly name: string;
  readonly offset: number;
  readonly size: number;
  readonly align: number;
  /** An `AddressSpace` for a pointer; null for what is passed by value. */
  readonly addressSpace: number | null;
  /** The alignment of what a pointer points to; 0 when unknown. */
  readonly pointeeAlign: number;
  /** What the code does through a pointer that nothing else aliases. */
  readonly actualAccess: "read_only" | "write_only" | null;
  /** OpenCL's `kernel_arg_*` metadata, empty where the front end gave none. */
  readonly typeName: string;
  readonly baseTypeName: string;
  readonly typeQualifiers: string;
  readonly accessQualifier: string;
}
