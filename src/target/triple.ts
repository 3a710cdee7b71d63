/** Target triples, whose parts people leave out, reorder and write in any case. */
import { inputError } from "../support/diagnostics.ts";
import { Family } from "./chips.ts";

/** The runtime whose conventions the code follows: the third part of the triple. */
export const enum Abi {
  None,
  Mesa,
  Hsa,
  Pal,
}

export interface Triple {
  readonly family: Family;
  readonly abi: Abi;
  /** In lower case, with the system in third place. */
  readonly text: string;
}

export function parseTriple(spelling: string): Triple {
  const [architecture, ...rest] = spelling.trim().toLowerCase().split("-");
  if (architecture !== "amdgcn" && architecture !== "r600") {
    throw inputError(`the triple '${spelling}' is not for an AMD GPU: it must start with 'amdgcn' or 'r600'`);
  }
  const systemAt = rest.findIndex((part) => /^(amdhsa|amdpal|mesa3d)/.test(part));
  const system = rest[systemAt];
  const text = [architecture, ...(systemAt === 0 ? [""] : []), ...rest].join("-");
  if (architecture === "r600") return { family: Family.TeraScale, abi: Abi.None, text };
  const abi = systemAt < 0 ? Abi.None : system[0] === "m" ? Abi.Mesa : system[3] === "h" ? Abi.Hsa : Abi.Pal;
  return { family: Family.Gcn, abi, text };
}
