/** Which back end makes the code for a chip. */
import { assembleFragment } from "../assembly/gcn/fragment.ts";
import { compileFunction } from "../codegen/gcn/index.ts";
import type { InlineAssembler } from "../codegen/gcn/splice-assembly.ts";
import { compileFunction as compileForTeraScale } from "../codegen/terascale/index.ts";
import { fixupKindOf } from "../object/program/placement.ts";
import { SourceText } from "../support/diagnostics.ts";
import { Family } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import type { BackEnd } from "./build-program.ts";

function inlineAssembler(target: Target): InlineAssembler {
  return (text) => {
    const { instructions, references } = assembleFragment(new SourceText("<inline assembly>", text), target);
    return {
      instructions,
      fixups: references.map(({ type, ...reference }) => ({ ...reference, kind: fixupKindOf(type) })),
    };
  };
}

const BACK_ENDS: Record<Family, BackEnd> = {
  [Family.TeraScale]: compileForTeraScale,
  [Family.Gcn]: (fn, options) => compileFunction(fn, options, inlineAssembler(options.target)),
};

export function backEndFor({ family }: Target): BackEnd {
  return BACK_ENDS[family];
}
