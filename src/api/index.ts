/** The library: all that the package exports. */
export { type Diagnostic, type Location, SkerryError } from "../support/diagnostics.ts";
export { type Cpu, cpus } from "./cpus.ts";
export type { SourceOptions, TargetOptions } from "./options.ts";
