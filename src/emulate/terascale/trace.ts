/** Follows one wavefront. It hears of each instruction before that runs, and first prints what the one before changed. */
import { printAlu, printCf, printFetch } from "../../isa/terascale/print-instruction.ts";
import { changeLine, instructionLine, lanesText, type TraceOptions } from "../trace.ts";
import type { Group, Step } from "./prepare.ts";
import { TRANS, type Unit } from "./units.ts";
import { LANES, Row, rowOf, type Wave } from "./wave.ts";

const CHANNEL_NAMES = "XYZW";
/** Operations are untyped, so their names must tell what their results are. */
const GIVES_FLOAT =
  /^(U?INT_TO_FLT|(ADD|MUL|MULADD|FMA|MIN|MAX|DOT4|FRACT|FLOOR|CEIL|TRUNC|RNDNE|SIN|COS|EXP|LOG|SQRT|RECIP|RECIPSQRT)(_IEEE|_DX10|_CLAMPED)?) /;

export class Tracer {
  private before: Int32Array | null = null;
  private lanes: number[] = [];
  private steps: readonly Step[] = [];

  constructor(
    private readonly wave: Wave,
    private readonly trace: TraceOptions,
  ) {}

  control(at: number): void {
    const { isa, program } = this.wave.device.kernel;
    const instruction = program[at]!;
    this.catchUp([]);
    this.print(at, printCf(isa, instruction));
    if (this.wave.activeCount === 0) return;
    instruction.fetches?.forEach((fetch, index) =>
      this.print(instruction.address + 2 * index, `  ${printFetch(isa, fetch)}`),
    );
  }

  group({ steps }: Group): void {
    this.catchUp(steps);
    for (const { unit } of steps) this.print(unit.address, `  ${this.textOf(unit)}`);
  }

  private textOf(unit: Unit): string {
    return printAlu(this.wave.device.kernel.isa, unit.instruction, unit === this.steps.at(-1)?.unit);
  }

  private print(slot: number, text: string): void {
    this.trace.print(instructionLine(`${this.wave.device.kernel.name}+0x${(8 * slot).toString(16)}`, text));
  }

  private catchUp(next: readonly Step[]): void {
    const { words, active, activeCount } = this.wave;
    const lanes = [...active.subarray(0, activeCount)];
    if (this.before !== null) {
      this.printWrites(this.before);
      const mask = lanes.reduce((bits, lane) => bits | (1n << BigInt(lane)), 0n);
      if (lanes.join() !== this.lanes.join()) this.trace.print(changeLine("active", `0x${mask.toString(16)}`));
    }
    this.before = words.slice(0, Row.Results);
    this.lanes = lanes;
    this.steps = next;
  }

  /** A result that goes to no register is shown in PV or PS. */
  private printWrites(before: Int32Array): void {
    const { words } = this.wave;
    const written = new Map<number, boolean>();
    for (const { unit, result } of this.steps) {
      const { write, dstRelative, dstGpr, dstChannel } = unit.instruction;
      const row = write && !dstRelative ? rowOf(dstGpr, dstChannel) : result;
      written.set(row, GIVES_FLOAT.test(this.textOf(unit)));
    }
    for (let row = 0; row < Row.Results; row += LANES) {
      if (!written.has(row) && this.lanes.some((lane) => words[row + lane] !== before[row + lane]))
        written.set(row, false);
    }
    for (const [row, isFloat] of written) {
      this.trace.print(changeLine(rowName(row), lanesText(words.subarray(row, row + LANES), this.lanes, isFloat)));
    }
  }
}

function rowName(row: number): string {
  if (row < Row.Results) return `T${(row / LANES) >> 2}.${CHANNEL_NAMES[(row / LANES) & 3]}`;
  const unit = ((row - Row.Results) / LANES) >> 1;
  return unit === TRANS ? "PS" : `PV.${CHANNEL_NAMES[unit]}`;
}
