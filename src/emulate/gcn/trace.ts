/** An execution that runs one wavefront a step at a time, and prints each instruction and what it wrote. */
import { Operand } from "../../isa/gcn/instruction.ts";
import { isFloat } from "../../isa/gcn/opcode.ts";
import { printInstruction } from "../../isa/gcn/print.ts";
import { changeLine, instructionLine, lanesText, type TraceOptions, wordText } from "../trace.ts";
import { nameOf } from "./checks/registers.ts";
import { Execution } from "./execute.ts";
import type { Machine } from "./machine.ts";
import type { Step } from "./step.ts";
import { ROW, vgprPlace, type Wave, WaveState } from "./wave.ts";

export class TracedExecution extends Execution {
  private started = 0;
  private traced: Wave | undefined;

  constructor(
    machine: Machine,
    maxSteps: number,
    private readonly trace: TraceOptions,
  ) {
    super(machine, maxSteps);
  }

  override runGroup(waves: readonly Wave[]): void {
    this.traced = waves.find((_, index) => this.started + index === this.trace.wave);
    this.started += waves.length;
    super.runGroup(waves);
  }

  protected override runSteps(wave: Wave, allowed: number): void {
    if (wave !== this.traced) return super.runSteps(wave, allowed);
    const { program } = this.machine;
    do {
      const step = program.stepAt((this.machine.pc = wave.pc));
      const [place] = program.describe(wave.pc, "\0").split(": \0");
      this.trace.print(instructionLine(place, printInstruction(program.set, step.instruction)));
      const before = wave.words.slice();
      super.runSteps(wave, 1);
      this.printChanges(wave, step, before);
    } while (--allowed > 0 && wave.state === WaveState.Running);
  }

  /** Indexing and hidden results reach registers that the instruction does not name, so all are compared. */
  private printChanges(wave: Wave, { use, instruction }: Step, before: Int32Array): void {
    const { machine } = this;
    const { words } = wave;
    for (const register of [...Array(Operand.Zero).keys(), Operand.Scc]) {
      if (words[register] === before[register] && !use.writes.includes(register)) continue;
      const name = nameOf(machine, register);
      const mask = `0x${(words[register] >>> 0).toString(16).padStart(8, "0")}`;
      this.trace.print(
        changeLine(
          register === Operand.Scc ? "scc" : name,
          /^(exec|vcc)/.test(name) ? mask : wordText(words[register], false),
        ),
      );
    }
    const lanes = [...Array(machine.waveSize).keys()];
    const { results, name } = instruction.opcode;
    const asFloat = results.length > 0 && isFloat(results[0]) && /^v_(cvt_f32_|(?!cvt).*_f32$)/.test(name);
    for (let register: number = Operand.Vgpr0; register < Operand.Vgpr0 + machine.kernel.vgprs; register++) {
      const at = vgprPlace(register);
      const isNamed = use.writes.includes(register);
      const written = lanes.filter(
        (lane) => words[at + lane] !== before[at + lane] || (isNamed && wave.isActive(lane)),
      );
      if (written.length > 0)
        this.trace.print(
          changeLine(nameOf(machine, register), lanesText(words.subarray(at, at + ROW), written, asFloat)),
        );
    }
  }
}
