/** Which back end makes the code for a chip. */
import { compileFunction } from "../codegen/gcn/index.ts";
import { inputError } from "../support/diagnostics.ts";
import { Family } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import type { BackEnd } from "./build-program.ts";

const BACK_ENDS: Partial<Record<Family, BackEnd>> = { [Family.Gcn]: compileFunction };

export function backEndFor({ family, chip }: Target): BackEnd {
  const backEnd = BACK_ENDS[family];
  if (backEnd === undefined) throw inputError(`compiling for ${chip.name} is not supported`);
  return backEnd;
}
