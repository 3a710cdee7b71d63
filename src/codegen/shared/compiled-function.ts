/** What a back end makes of one function. */
import type { ProgramFunction, ShaderInterface } from "../../target/program.ts";

export interface CompiledFunction extends Pick<ProgramFunction, "code" | "fixups" | "listing" | "resources"> {
  /** A set of `KernelInput`. */
  readonly inputs: number;
  readonly usesHiddenArguments: boolean;
  readonly maxWorkGroupSize: number;
  /** Null stands for an indirect call. */
  readonly callees?: ReadonlySet<string | null>;
  /** For each line of `listing`, the `position` of the IR value that it was made for, or `NO_POSITION`. */
  readonly origins: () => readonly number[];
  /** Of a shader: what applies to the family. */
  readonly shader?: Partial<ShaderInterface>;
}
