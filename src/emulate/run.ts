/** The emulator's entry: runs launches on an object or a code object of any family, from its bytes alone. */
import type { Launch, LaunchResult } from "../launch/launch.ts";
import { readElf } from "../object/read-elf.ts";
import { Family, isRdna } from "../target/chips.ts";
import { targetOfElf } from "../target/elf-identity.ts";
import { withWaveMode } from "../target/target.ts";
import { runGcn } from "./gcn/run.ts";
import type { EmulatorOptions } from "./options.ts";
import { runTeraScale } from "./terascale/run.ts";

export interface RunOptions extends EmulatorOptions {
  /** The chip, for an object whose header names none. It must agree with a header that does. */
  readonly cpu?: string;
  /** On RDNA, for code whose object does not record it: that with only `.AMDGPU.config`. 32 by default. */
  readonly waveSize?: number;
}

/** A launch that faults gives a failed result. An object that cannot be read throws a `SkerryError`. */
export function runObject(bytes: Uint8Array, launches: readonly Launch[], options: RunOptions = {}): LaunchResult[] {
  const object = readElf(bytes);
  const named = targetOfElf(object, options.cpu);
  const target = isRdna(named.generation) ? withWaveMode(named, options.waveSize ?? 32, named.wgpMode) : named;
  return (target.family === Family.Gcn ? runGcn : runTeraScale)(object, target, launches, options);
}
