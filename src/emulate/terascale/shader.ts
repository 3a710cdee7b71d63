/**
 * Runs a vertex or pixel shader, a wavefront at a time. Argument n starts in register n. In a vertex shader all but the
 * first arrive when it calls the fetch shader, for which the launch stands in.
 */
import { LaunchFault } from "../../launch/launch.ts";
import type { Invocations } from "../../launch/shader/invocations.ts";
import { DEFAULT_MAX_STEPS } from "../options.ts";
import { type Sequencer, Stop } from "./control-flow.ts";
import { checkExportsDone } from "./exports.ts";
import { type BoundBuffer, type Device, LaneState, rowOf, Wave } from "./wave.ts";

const CONSTANT_BYTES = 16;

/** The fixed stages, as the running wavefront sees them. */
export class ShaderDevice {
  /** The wavefront's lane 0, among the lanes of the launch. */
  firstLane = 0;

  constructor(readonly invocations: Invocations) {
    const wide = invocations.inputs.findIndex((input) => input !== null && input.words > 4);
    if (wide >= 0) throw new LaunchFault(`args[${wide}] does not fit a register, which has four words`);
  }

  constantBuffers(): (BoundBuffer | undefined)[] {
    const buffers: (BoundBuffer | undefined)[] = [];
    for (const bank of this.invocations.shader.constantBuffers.keys()) {
      const { region, offset } = this.invocations.constantBuffer(bank);
      const name = `constant buffer ${bank}`;
      if (offset % CONSTANT_BYTES !== 0 || offset < 0 || offset > region.size) {
        throw new LaunchFault(`${name} must start within its buffer, at a multiple of ${CONSTANT_BYTES} bytes`);
      }
      buffers[bank] = { name, size: region.size - offset, view: new DataView(region.view.buffer, offset) };
    }
    return buffers;
  }

  /** Registers `first` to `last`. An input beyond those declared is one that the code never reads. */
  loadInputs(wave: Wave, first: number, last: number = Infinity): void {
    const { invocations } = this;
    const { attributes } = invocations.shader;
    const given = Math.max(invocations.inputs.length, attributes.length);
    for (let gpr = first; gpr < Math.min(last + 1, given, wave.device.kernel.declared.gprs); gpr++) {
      const input = invocations.inputs.at(gpr) ?? null;
      if (input === null && gpr >= attributes.length) continue;
      for (let turn = 0; turn < wave.activeCount; turn++) {
        const lane = wave.active[turn];
        const place = this.firstLane + lane;
        const words = input === null ? invocations.interpolated(gpr, place) : invocations.wordsOf(input, place);
        for (let channel = 0; channel < words.length; channel++)
          wave.words[rowOf(gpr, channel) + lane] = words[channel];
      }
    }
  }
}

export function runShader(device: Device, shader: ShaderDevice, sequencer: Sequencer): void {
  const { kernel } = device;
  const { invocations } = shader;
  const { waveSize } = kernel.target.features;
  const maxSteps = kernel.options.maxSteps ?? DEFAULT_MAX_STEPS;
  const wave = new Wave(device, 0, 1, waveSize);
  for (shader.firstLane = 0; shader.firstLane < invocations.lanes; shader.firstLane += waveSize) {
    wave.reset();
    for (let lane = 0; lane < waveSize; lane++) {
      // The manuals start uncovered pixels inactive, but Mesa's shaders take gradients without turning them on.
      if (!invocations.isStarted(shader.firstLane + lane)) wave.states[lane] = LaneState.Broken;
      wave.valid[lane] = Number(invocations.itemOf(shader.firstLane + lane) >= 0);
    }
    wave.findActive();
    if (wave.activeCount === 0) continue;
    shader.loadInputs(wave, 0, kernel.declared.stage === "vertex" ? 0 : Infinity);
    while (sequencer.run(wave) !== Stop.Finished) {
      if (device.clock.issued > maxSteps) {
        throw kernel.fault(wave.address, `stopped after ${maxSteps} instructions; the shader may never end`);
      }
    }
    checkExportsDone(wave, wave.address - 1);
    for (let lane = 0; lane < waveSize; lane++)
      if (wave.valid[lane] === 0) invocations.discard(shader.firstLane + lane);
  }
}
