/**
 * Runs a shader's launch. A wave starts with the launch's arguments in the registers that LLVM's shader conventions
 * give them, and with garbage in all others. EXEC starts as the coverage: helpers run only if the code turns them on.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { viewOf } from "../../../launch/elements.ts";
import { LaunchFault, type LaunchStats } from "../../../launch/launch.ts";
import { highWord, lowWord } from "../../../launch/memory.ts";
import { type Input, type Invocations, PIXEL_INPUT_WORDS } from "../../../launch/shader/invocations.ts";
import { Generation } from "../../../target/chips.ts";
import { Abi } from "../../../target/target.ts";
import type { Execution } from "../execute.ts";
import type { Machine } from "../machine.ts";
import { SCRATCH_BASE } from "../memory/access.ts";
import { fillWithGarbage, resetWave, scratchDescriptorHigh, setArchitectedIds } from "../start.ts";
import { Area, ROW, type Wave } from "../wave.ts";
import { Exports } from "./exports.ts";
import type { Shader } from "./interface.ts";

/** Where the hardware puts the scratch offset in the stages that gfx9 merges. */
const MERGED_SCRATCH_OFFSET = 5;

export class ShaderRun {
  private readonly scalars: number[];
  /** The arguments that go in VGPRs. Null is left to the rasteriser. */
  private readonly vectors: (Input | null)[];

  constructor(
    private readonly machine: Machine,
    private readonly shader: Shader,
    private readonly invocations: Invocations,
  ) {
    const { inputs } = invocations;
    this.scalars = [
      ...this.implicitScalars(),
      ...inputs.flatMap((input) => (input?.perLane === false ? [...input.data] : [])),
    ];
    this.vectors = inputs.filter((input) => input?.perLane !== false);
    if (this.scalars.length > machine.program.set.scalars.sgprs) {
      throw new LaunchFault(`the launch's arguments need ${this.scalars.length} SGPRs`);
    }
    const { vgprs } = invocations.shader.returns;
    if (vgprs > shader.vgprs) throw new LaunchFault(`the launch asks for ${vgprs} VGPRs, of ${shader.vgprs} declared`);
    if (shader.stage === "ps") checkPixelInputs(shader);
  }

  run(execution: Execution, entry: number, garbage: Int32Array): LaunchStats {
    const { machine, invocations } = this;
    const count = Math.ceil(invocations.lanes / machine.waveSize);
    const together = this.shader.stage === "cs" ? count : 1;
    const waves = Array.from({ length: together }, (_, index) => execution.makeWave(index));
    for (let first = 0; first < count; first += together) {
      const started = waves.filter((wave) => this.start(wave, (first + wave.index) * machine.waveSize, entry, garbage));
      fillWithGarbage(machine.lds.words, 0, garbage);
      execution.runGroup(started);
      for (const wave of started) execution.locatingFaults(() => wave.exports!.finish(wave));
    }
    return { instructions: execution.instructions };
  }

  /** For mesa3d, s[0:1] lead to the scratch descriptor's address. */
  private implicitScalars(): number[] {
    if (this.machine.target.abi !== Abi.Mesa) return [];
    const words = [lowWord(SCRATCH_BASE), scratchDescriptorHigh(this.machine.target.generation)];
    if (this.shader.stage === "cs") return words;
    const table = this.machine.memory.allocate("the implicit buffer", 8, { readOnly: true });
    words.forEach((word, index) => viewOf(table.bytes).setInt32(4 * index, word, true));
    return [lowWord(table.base), highWord(table.base)];
  }

  /** False if it has no work. */
  private start(wave: Wave, firstLane: number, entry: number, garbage: Int32Array): boolean {
    const { machine, invocations, scalars } = this;
    const { words } = wave;
    resetWave(wave, entry, garbage);
    words.set(scalars);
    if (machine.target.features.hasArchitectedScratch) {
      wave.flatScratch.set([lowWord(wave.scratch.base), highWord(wave.scratch.base)]);
    } else if (this.shader.scratchBytes > 0) {
      const isMerged = machine.target.generation >= Generation.Gfx9 && ["hs", "gs"].includes(this.shader.stage);
      words[isMerged ? MERGED_SCRATCH_OFFSET : scalars.length] = wave.scratch.base - SCRATCH_BASE;
    }
    if (machine.target.features.hasArchitectedIds && this.shader.stage === "cs") setArchitectedIds(wave, [0, 0, 0]);
    words[Operand.Exec] = words[Operand.Exec + 1] = 0;
    for (let lane = 0; lane < machine.waveSize; lane++) {
      if (!invocations.isStarted(firstLane + lane)) continue;
      if (invocations.itemOf(firstLane + lane) >= 0) words[Operand.Exec + (lane >> 5)] |= 1 << lane;
      this.fillLane(words, lane, firstLane + lane);
    }
    wave.exports = new Exports(invocations, firstLane);
    return !wave.isEmpty(Operand.Exec);
  }

  /** An argument beyond the declared VGPRs is one that the code never reads, and falls off the end of `words`. */
  private fillLane(words: Int32Array, lane: number, invocation: number): void {
    const { invocations, vectors } = this;
    const { stage, inputsAddressed, inputsEnabled } = this.shader;
    const fromHardware = stage === "ps" ? PIXEL_INPUT_WORDS.length : 0;
    let at = Area.Vgprs + lane;
    for (let index = 0; index < Math.max(vectors.length, fromHardware); index++) {
      const isSet = (mask: number): boolean => index >= fromHardware || ((mask >> index) & 1) !== 0;
      if (!isSet(inputsAddressed)) continue;
      const input = vectors.at(index) ?? null;
      if (input === null && index >= fromHardware) throw new LaunchFault(`the rasteriser has no input ${index}`);
      for (const word of input === null
        ? invocations.pixelInput(index, invocation)
        : invocations.wordsOf(input, invocation)) {
        if (isSet(inputsEnabled) && at < words.length) words[at] = word;
        at += ROW;
      }
    }
  }
}

/** The rules that come with SPI_PS_INPUT_ENA in AMD's register guide. Hardware hangs without them. */
function checkPixelInputs({ inputsEnabled, inputsAddressed }: Shader): void {
  const [perspective, barycentrics, positionW] = [0xf, 0x7f, 1 << 11];
  if ((inputsEnabled & ~inputsAddressed) !== 0) {
    throw new LaunchFault("SPI_PS_INPUT_ENA enables an input that SPI_PS_INPUT_ADDR gives no register");
  }
  if ((inputsEnabled & barycentrics) === 0) throw new LaunchFault("SPI_PS_INPUT_ENA enables no barycentric pair");
  if ((inputsEnabled & positionW) !== 0 && (inputsEnabled & perspective) === 0) {
    throw new LaunchFault("SPI_PS_INPUT_ENA enables POS_W_FLOAT without a perspective pair");
  }
}
