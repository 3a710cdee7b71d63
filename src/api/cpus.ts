/** The list of chips. */
import { allChips, Family, familyOf, Generation, isRdna } from "../target/chips.ts";
import { usualTriple } from "../target/target.ts";

export interface Cpu {
  readonly name: string;
  readonly aliases: readonly string[];
  readonly family: "terascale" | "gcn" | "rdna";
  /** Such as `evergreen` or `gfx9`. */
  readonly generation: string;
  /** The triple that it gets when none is named. */
  readonly triple: string;
}

const GENERATION_NAMES: Readonly<Record<Generation, string>> = {
  [Generation.R600]: "r600",
  [Generation.R700]: "r700",
  [Generation.Evergreen]: "evergreen",
  [Generation.Cayman]: "cayman",
  [Generation.Gfx6]: "gfx6",
  [Generation.Gfx7]: "gfx7",
  [Generation.Gfx8]: "gfx8",
  [Generation.Gfx9]: "gfx9",
  [Generation.Gfx10]: "gfx10.1",
  [Generation.Gfx10_3]: "gfx10.3",
  [Generation.Gfx11]: "gfx11",
  [Generation.Gfx11_5]: "gfx11.5",
  [Generation.Gfx12]: "gfx12",
};

/** Every chip that skerry knows, oldest first. */
export function cpus(): Cpu[] {
  return allChips().map(({ name, aliases, generation }) => ({
    name,
    aliases: [...aliases],
    family: familyOf(generation) === Family.TeraScale ? "terascale" : isRdna(generation) ? "rdna" : "gcn",
    generation: GENERATION_NAMES[generation],
    triple: usualTriple(generation),
  }));
}
