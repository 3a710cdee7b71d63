/** The emulator's entry: runs launches on an object or a code object of any family, from its bytes alone. */
import type { Launch, LaunchResult } from "../launch/launch.ts";
import { readElf } from "../object/read-elf.ts";
import { Family } from "../target/chips.ts";
import { targetOfElf } from "../target/elf-identity.ts";
import { runGcn } from "./gcn/run.ts";
import type { EmulatorOptions } from "./options.ts";
import { runTeraScale } from "./terascale/run.ts";

export interface RunOptions extends EmulatorOptions {
  /** The chip, for an object whose header names none. It must agree with a header that does. */
  readonly cpu?: string;
}

/** A launch that faults gives a failed result. An object that cannot be read throws a `SkerryError`. */
export function runObject(bytes: Uint8Array, launches: readonly Launch[], options: RunOptions = {}): LaunchResult[] {
  const object = readElf(bytes);
  const target = targetOfElf(object, options.cpu);
  return (target.family === Family.Gcn ? runGcn : runTeraScale)(object, target, launches, options);
}
