/** The examples of the picker. The build brings their files in as text. */
import collatzLaunch from "../../examples/collatz.launch.json?text";
import collatz from "../../examples/collatz.ll?text";
import gcnShaderLaunch from "../../examples/mandelbrot.gcn.launch.json?text";
import gcnShader from "../../examples/mandelbrot.gcn.ll?text";
import rdnaShader from "../../examples/mandelbrot.gfx11.ll?text";
import teraScaleShaderLaunch from "../../examples/mandelbrot.r600.launch.json?text";
import teraScaleShader from "../../examples/mandelbrot.r600.ll?text";
import reverseLaunch from "../../examples/reverse.launch.json?text";
import reverse from "../../examples/reverse.s?text";
import rotateLaunch from "../../examples/rotate.launch.json?text";
import rotate from "../../examples/rotate.ll?text";
import type { Language } from "../engine/messages.ts";
import type { State } from "./state.ts";

function example(
  title: string,
  source: string,
  launch: string,
  cpus: string[],
  language: Language = "ir",
): { title: string; state: State } {
  return { title, state: { source, launch, cpus, language, optimise: true } };
}

export const EXAMPLES = [
  example("Collatz: a divergent loop", collatz, collatzLaunch, ["gfx900", "cypress"]),
  example("Rotation: five slots or four", rotate, rotateLaunch, ["cypress", "cayman"]),
  example("Rotation: GCN beside RDNA", rotate, rotateLaunch, ["gfx900", "gfx1100"]),
  example("Pixel shader for GCN", gcnShader, gcnShaderLaunch, ["gfx900"]),
  example("Pixel shader for RDNA 3", rdnaShader, gcnShaderLaunch, ["gfx1100"]),
  example("Pixel shader for TeraScale", teraScaleShader, teraScaleShaderLaunch, ["rv770"]),
  example("Assembly: reversing through LDS", reverse, reverseLaunch, ["gfx900"], "assembly"),
];
