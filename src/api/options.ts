/** The options that several of the library's functions take. */

export interface TargetOptions {
  /** A chip's name in any case, or a target id such as `gfx906:xnack-`. */
  readonly cpu?: string;
  /** Such as `amdgcn-amd-amdhsa`, `amdgcn-amd-amdpal`, `amdgcn-mesa-mesa3d`, `amdgcn--` or `r600--`. */
  readonly triple?: string;
  /** As for llc's `-mattr`: `+a,-b`. */
  readonly features?: string;
  /** 4, 5 or 6. */
  readonly codeObjectVersion?: number;
}

/** One of several inputs, or a library. */
export interface SourceFile {
  /** The name that diagnostics give it. */
  readonly file: string;
  readonly content: string | Uint8Array;
}

/** LLVM IR, as text or as bitcode. Several files are linked into one module. */
export type Source = string | Uint8Array | readonly SourceFile[];

export interface SourceOptions {
  /** The name that diagnostics give the source. */
  readonly file?: string;
}

export const UNNAMED_SOURCE = "<input>";
