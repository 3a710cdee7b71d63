/** What the rules of `errata-rules.ts` remember along a path: a few sets of registers and some flags, which merge by OR. */
import { type Instruction, Operand, operandAt } from "../../../isa/gcn/instruction.ts";
import type { InstructionSet } from "../../../isa/gcn/instruction-set.ts";
import { Place, PLACES, Trait } from "../../../isa/gcn/opcode.ts";
import { registerCount } from "../../../isa/gcn/operands.ts";
import { int16Table, int32Table } from "../../../support/tables.ts";

/** Where each set of operand codes begins among a state's words. A generation's rule gives the first three their meaning. */
export const enum Tracked {
  A = 0,
  B = 16,
  C = 32,
  /** The result of the last vector instruction, if that is a matrix multiply. */
  Product = 48,
  End = 64,
}

const SET_WORDS = 16;
/** In a stored state, the flags and `occupied` follow the sets. */
const FLAGS = Tracked.End;
const OCCUPIED = Tracked.End + 1;
export const STATE_WORDS = Tracked.End + 2;

function bitOf(set: Tracked): number {
  return 1 << (set >> 4);
}

/** Which of an instruction's registers are meant. */
export const enum Operands {
  Sources,
  ScalarSources,
  Results,
  ScalarResults,
}

export class DependencyState {
  private readonly words = int32Table(Tracked.End);
  /** A bit for each set that may have a member. Most are empty, and cost nothing to copy. */
  private occupied = 0;
  flags = 0;
  /** What `list` has found. */
  readonly listed = int16Table(128);

  constructor(private readonly isa: InstructionSet) {}

  load(from: Int32Array, at: number): void {
    const changing = this.occupied | from[at + OCCUPIED];
    for (let set = Tracked.A; bitOf(set) <= changing; set += SET_WORDS) {
      for (let i = set; i < set + SET_WORDS; i++) this.words[i] = from[at + i];
    }
    this.flags = from[at + FLAGS];
    this.occupied = from[at + OCCUPIED];
  }

  /** Gives whether that added anything. */
  mergeInto(to: Int32Array, at: number): boolean {
    let news = this.flags & ~to[at + FLAGS];
    to[at + FLAGS] |= this.flags;
    to[at + OCCUPIED] |= this.occupied;
    for (let set = Tracked.A; bitOf(set) <= this.occupied; set += SET_WORDS) {
      for (let i = set; i < set + SET_WORDS; i++) {
        news |= this.words[i] & ~to[at + i];
        to[at + i] |= this.words[i];
      }
    }
    return news !== 0;
  }

  has(set: Tracked, code: number): boolean {
    return (this.words[set + (code >> 5)] & (1 << code)) !== 0;
  }

  add(set: Tracked, code: number): void {
    this.words[set + (code >> 5)] |= 1 << code;
    this.occupied |= bitOf(set);
  }

  remove(set: Tracked, code: number): void {
    this.words[set + (code >> 5)] &= ~(1 << code);
  }

  isEmpty(set: Tracked): boolean {
    if ((this.occupied & bitOf(set)) === 0) return true;
    for (let i = set; i < set + SET_WORDS; i++) if (this.words[i] !== 0) return false;
    return true;
  }

  clear(set: Tracked): void {
    if ((this.occupied & bitOf(set)) === 0) return;
    for (let i = set; i < set + SET_WORDS; i++) this.words[i] = 0;
    this.occupied &= ~bitOf(set);
  }

  addEverything(set: Tracked): void {
    this.words.fill(-1, set, set + SET_WORDS);
    this.occupied |= bitOf(set);
  }

  hasAny(set: Tracked, instruction: Instruction, which: Operands): boolean {
    if ((this.occupied & bitOf(set)) === 0) return false;
    for (let i = this.list(instruction, which) - 1; i >= 0; i--) if (this.has(set, this.listed[i])) return true;
    return false;
  }

  addAll(set: Tracked, instruction: Instruction, which: Operands): void {
    for (let i = this.list(instruction, which) - 1; i >= 0; i--) this.add(set, this.listed[i]);
  }

  /** Puts the registers in `listed`, after the first `count`, and gives how many it then holds. */
  list(instruction: Instruction, which: Operands, count = 0): number {
    const { listed } = this;
    const results = which >= Operands.Results;
    const vectors = which === Operands.Sources || which === Operands.Results;
    for (let place = results ? Place.Dst : Place.Src0, end = results ? Place.Src0 : PLACES; place < end; place++) {
      const first = operandAt(instruction, place);
      if (first >= Operand.Vgpr0 ? !vectors : first < 0 || first === Operand.Null || first >= Operand.Zero) continue;
      for (let k = registerCount(this.isa, instruction, place) - 1; k >= 0; k--) listed[count++] = first + k;
    }
    if ((instruction.opcode.traits & (results ? Trait.WritesExec : Trait.ReadsVcc)) !== 0) {
      listed[count++] = results ? Operand.Exec : Operand.Vcc;
      if (this.isa.features.waveSize > 32) listed[count++] = (results ? Operand.Exec : Operand.Vcc) + 1;
    }
    return instruction.partner === null ? count : this.list(instruction.partner, which, count);
  }
}
