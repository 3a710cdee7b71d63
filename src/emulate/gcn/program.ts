/** A loaded object's code, as steps that are decoded when a wave first reaches them. */
import { decode } from "../../isa/gcn/decode.ts";
import { Instruction } from "../../isa/gcn/instruction.ts";
import type { InstructionSet } from "../../isa/gcn/instruction-set.ts";
import { printInstruction } from "../../isa/gcn/print.ts";
import { LaunchFault } from "../../launch/launch.ts";
import type { ImageRegion, LoadedImage } from "../../object/load.ts";
import { NoSection, type ObjectFile, SymbolType } from "../../object/object-file.ts";
import type { Target } from "../../target/target.ts";
import { hex } from "./machine.ts";
import { Fuser, isHint, LONGEST_RUN } from "./simd/fuse.ts";
import { withoutNull } from "./sources.ts";
import { type Block, chipTables, Step } from "./step.ts";
import { type Action, type Wave, WaveState } from "./wave.ts";

/** Code that lies further into the image, as behind a large table, makes the list of steps a sparse one. */
const DENSE_WORDS = 1 << 22;

export class Program {
  readonly base: number;
  readonly set: InstructionSet;
  private readonly words: Int32Array;
  private readonly fuser: Fuser;
  /** By word. */
  private readonly steps: (Step | undefined)[];

  constructor(
    private readonly object: ObjectFile,
    private readonly image: LoadedImage,
    readonly target: Target,
  ) {
    this.base = image.base;
    this.set = chipTables(target).set;
    this.fuser = new Fuser(chipTables(target).vector);
    const codeEnd = image.regions.findLast((region) => region.executable);
    const length = codeEnd === undefined ? 0 : (codeEnd.address + codeEnd.size - image.base) >> 2;
    this.words = new Int32Array(image.bytes.buffer, image.bytes.byteOffset, length);
    this.steps = new Array<Step | undefined>(Math.min(length, DENSE_WORDS)).fill(undefined);
  }

  stepAt(pc: number): Step {
    return this.steps[pc >> 2] ?? this.decodeAt(pc);
  }

  /** A shader that returns registers has no `s_endpgm`: a wave that reaches `pc` has ended. */
  returnAt(pc: number): void {
    const step = new Step(new Instruction(this.set.find("s_endpgm")!), pc, this.target);
    const run: Action = (wave) => {
      wave.exports!.returns = true;
      wave.state = WaveState.Ended;
    };
    this.steps[pc >> 2] = Object.assign(step, { run });
  }

  private decodeAt(pc: number): Step {
    if (!this.regionAt(this.base + pc)?.executable) throw new LaunchFault("the wave has left the program's code");
    const instruction = decode(this.set, this.words, pc >> 2);
    if (instruction === null) {
      throw new LaunchFault(`${hex(this.words[pc >> 2] >>> 0)} is no instruction of ${this.target.chip.name}`);
    }
    return (this.steps[pc >> 2] = new Step(instruction, pc, this.target));
  }

  /** The block that starts with a step, made of the vector ALU steps after it that have run before. */
  blockFrom(first: Step, wave: Wave): Block | null {
    const steps: Step[] = [];
    let step: Step | undefined = first;
    while (step !== undefined && (step.isVectorAlu || isHint(step.instruction)) && steps.length < LONGEST_RUN) {
      steps.push(step);
      step = this.steps[step.end >> 2];
    }
    const instructions = steps.map((each) => withoutNull(each.instruction));
    const fused = this.fuser.fuse(instructions, wave);
    return fused && { steps: steps.slice(0, fused.count), mode: wave.mode, run: fused.run };
  }

  /** For a jump to an address in registers. */
  pcOf(address: number): number {
    if (this.regionAt(address)?.executable && (address & 3) === 0) return (address - this.base) | 0;
    const symbol = this.object.symbols[this.image.symbolAddresses.indexOf(address)];
    if (symbol?.section === NoSection.Undefined) throw new LaunchFault(`the function '${symbol.name}' is undefined`);
    throw new LaunchFault(`the jump goes to ${hex(address)}, where there is no instruction`);
  }

  checkWritable(address: number): void {
    if (address < this.base || address >= this.base + this.image.bytes.length) return;
    const region = this.regionAt(address);
    if (region?.writable) return;
    throw new LaunchFault(`a write at ${hex(address)} is in ${region?.name ?? "the program"}, which is read-only`);
  }

  private regionAt(address: number): ImageRegion | undefined {
    return this.image.regions.find((region) => address >= region.address && address < region.address + region.size);
  }

  /** `saxpy+0x2c: MESSAGE, in: v_add_f32 v0, v1, v2` */
  describe(pc: number, message: string): string {
    const address = this.base + pc;
    let name = "";
    let start = this.base;
    this.object.symbols.forEach((symbol, index) => {
      const at = this.image.symbolAddresses[index];
      const isCode = symbol.type === SymbolType.Function || symbol.type === SymbolType.HsaKernel;
      if (isCode && at <= address && at >= start) [name, start] = [symbol.name, at];
    });
    const instruction = this.regionAt(address)?.executable ? decode(this.set, this.words, pc >> 2) : null;
    const text = instruction === null ? "" : `, in: ${printInstruction(this.set, instruction)}`;
    return `${name}+${hex(address - start)}: ${message}${text}`;
  }
}
