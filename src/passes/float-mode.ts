/** The floating-point mode that a function runs in, from its attributes, its convention and the chip. */
import { Convention, type Func } from "../ir/module.ts";
import { Family } from "../target/chips.ts";
import type { FloatMode } from "../target/program.ts";
import type { Target } from "../target/target.ts";

const KEEP_INPUTS = 1;
const KEEP_RESULTS = 2;

export function floatModeOf(fn: Func, target: Target): FloatMode {
  const general = fn.attributes.get("denormal-fp-math");
  const single = fn.attributes.get("denormal-fp-math-f32") ?? general;
  const convention = fn.signature.convention;
  const isShader = convention !== Convention.C && convention !== Convention.Kernel && convention !== Convention.Gfx;
  return {
    denormals32: target.features.hasF32Denormals ? denormalField(single) : 0,
    denormals16And64: denormalField(general),
    ieee: switchOf(fn, "amdgpu-ieee", target.family === Family.Gcn && !isShader),
    dx10Clamp: switchOf(fn, "amdgpu-dx10-clamp", true),
  };
}

/** The attribute is `RESULTS,INPUTS`, or one word for both. */
function denormalField(attribute: string | undefined): number {
  if (attribute === undefined) return KEEP_INPUTS | KEEP_RESULTS;
  const comma = attribute.indexOf(",");
  const results = comma < 0 ? attribute : attribute.slice(0, comma);
  const inputs = attribute.slice(comma + 1);
  return (flushes(inputs) ? 0 : KEEP_INPUTS) | (flushes(results) ? 0 : KEEP_RESULTS);
}

function flushes(treatment: string): boolean {
  return treatment === "preserve-sign" || treatment === "positive-zero";
}

function switchOf(fn: Func, attribute: string, usual: boolean): boolean {
  const value = fn.attributes.get(attribute);
  return value === undefined || value === "" ? usual : value === "true";
}
