/**
 * Exports, and a shader's end. A pixel lives if it is in EXEC at the last export that has `vm` (from gfx11, `done`), or where the shader runs
 * off its end to return registers.
 */
import { type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { LaunchFault } from "../../../launch/launch.ts";
import { gcnExportName, type Invocations } from "../../../launch/shader/invocations.ts";
import { Generation } from "../../../target/chips.ts";
import { Queue } from "../checks/counters.ts";
import type { RegisterUse } from "../checks/registers.ts";
import { type Action, Area, ROW, vgprPlace, type Wave } from "../wave.ts";

const FIRST_POSITION = 12;
const FIRST_PARAMETER = 32;

/** What one wave has sent. */
export class Exports {
  /** Of the kind of export that `done` ends: a pixel shader's, or the positions. */
  private state: "none" | "open" | "done" = "none";
  private valid: readonly boolean[] | null = null;
  /** Set when the wave runs off the end of its code. */
  returns = false;

  constructor(
    readonly invocations: Invocations,
    /** Among the launch's lanes. */
    readonly firstLane: number,
  ) {}

  note(wave: Wave, { opcode, selector: target, modifiers }: Instruction): void {
    const isPixelShader = this.invocations.shader.pixels !== null;
    if (target < FIRST_POSITION !== isPixelShader) {
      throw new LaunchFault(
        isPixelShader ? "a pixel shader cannot export there" : "only a pixel shader can export there",
      );
    }
    if (target >= FIRST_PARAMETER) return;
    if (this.state === "done") wave.machine.breakRule("an export follows the one that has 'done'");
    this.state = modifiers & Modifier.Done ? "done" : "open";
    const sendsMask = opcode.generation < Generation.Gfx11 ? Modifier.ValidMask : Modifier.Done;
    if (modifiers & sendsMask && isPixelShader) this.keepActive(wave);
  }

  finish(wave: Wave): void {
    const { invocations, firstLane } = this;
    const { words, machine } = wave;
    const { sgprs, vgprs } = invocations.shader.returns;
    if (this.returns) {
      if (invocations.shader.pixels !== null) this.keepActive(wave);
      const inVgprs = Array.from({ length: vgprs }, (_, index) => Operand.Vgpr0 + index);
      const reads = [...Array.from({ length: sgprs }, (_, index) => index), ...inVgprs];
      wave.counters.check(machine, { reads, writes: [], stored: [] }, Queue.None);
      for (let lane = 0; lane < machine.waveSize; lane++) {
        const own = inVgprs.map((_, index) => words[Area.Vgprs + index * ROW + lane]);
        invocations.setReturned(firstLane + lane, [...words.subarray(0, sgprs), ...own]);
      }
    } else if (this.state === "open") machine.breakRule("the shader ends without an export that has 'done'");
    this.valid?.forEach((isValid, lane) => isValid || invocations.discard(firstLane + lane));
  }

  private keepActive(wave: Wave): void {
    this.valid = Array.from({ length: wave.machine.waveSize }, (_, lane) => wave.isActive(lane));
  }
}

export function exportsOf({ exports }: Wave, what: string): Exports {
  if (exports === null) throw new LaunchFault(`only a shader can ${what}`);
  return exports;
}

export function compileExport(instruction: Instruction, use: RegisterUse): Action {
  const { src0, src1, src2, src3, dmask, selector, modifiers } = instruction;
  const target = gcnExportName(selector);
  const compressed = (modifiers & Modifier.Compressed) !== 0;
  const sources = compressed ? [src0, src0, src1, src1] : [src0, src1, src2, src3];
  return (wave) => {
    const exports = exportsOf(wave, "export");
    exports.note(wave, instruction);
    wave.listActiveLanes();
    for (let channel = 0; channel < 4; channel++) {
      if (target === null || ((dmask >> channel) & 1) === 0) continue;
      for (const lane of wave.lanes.subarray(0, wave.laneCount)) {
        const word = wave.words[vgprPlace(sources[channel]) + lane];
        const value = compressed ? (word >>> (16 * (channel & 1))) & 0xffff : word;
        exports.invocations.export(exports.firstLane + lane, target, channel, value, compressed ? 16 : 32);
      }
    }
    wave.counters.issue(Queue.Export, use.reads, wave.cycle);
  };
}
