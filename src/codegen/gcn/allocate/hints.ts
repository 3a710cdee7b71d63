/**
 * What allocation should know ahead of time to avoid copies. None of it binds.
 *
 * A *web* is a set of words that would like one register: a phi and its operands.
 * Positions are those of `numberInstructions`.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Format, OperandType } from "../../../isa/gcn/opcode.ts";
import { byteTable, int16Table, int32Table } from "../../../support/tables.ts";
import {
  ANY_REGISTER,
  Bank,
  isVirtual,
  type MachineFunction,
  type MachineInstruction,
  Needs,
  NO_WORD,
  type Phi,
  type Pinned,
  type Ref,
  Refs,
  sizeOf,
} from "../machine.ts";

export const NO_REGISTER = -1;
const NEVER = 2 ** 30;

export class Hints {
  /** By word: its web. */
  readonly web: Int32Array;
  /** By word: where it is first defined, and the last place where it is live. */
  readonly start: Int32Array;
  readonly end: Int32Array;
  /** By word: where the next member of its web is defined; 0 for nowhere. */
  readonly nextInWeb: Int32Array;
  /** By web: where its next member is defined. Allocation moves it on. */
  readonly pending: Int32Array;
  /** By web: the first tuple in which a member is used, and its place there. */
  readonly tuple: Int32Array;
  readonly placeInTuple: Uint8Array;
  /** By web: the register that it would like, counted within its bank. */
  readonly preferred: Int16Array;

  /** The start of the range that VCC was last given to, in the backward sweep. */
  private vccTakenFrom = NEVER;

  constructor(private readonly fn: MachineFunction) {
    const count = fn.wordCount;
    this.web = int32Table(count);
    this.start = int32Table(count);
    this.end = int32Table(count);
    this.nextInWeb = int32Table(count);
    this.pending = int32Table(count);
    this.tuple = int32Table(count);
    this.placeInTuple = byteTable(count);
    this.preferred = int16Table(count).fill(NO_REGISTER);
    this.formWebs();

    for (let index = fn.blocks.length - 1; index >= 0; index--) {
      const block = fn.blocks[index];
      this.noteLiveOut(block.scalar.liveOut, block.end);
      this.noteLiveOut(block.vector.liveOut, block.end);
      for (let at = block.body.length - 1; at >= 0; at--) this.noteInstruction(block.body[at], block.end);
      this.notePhis(block.scalar.phis, block.start);
      this.notePhis(block.vector.phis, block.start);
    }
  }

  private formWebs(): void {
    const { fn, web } = this;
    for (let word = 0; word < web.length; word++) web[word] = word;
    const joined: number[] = [];
    for (let index = 0; index < fn.blocks.length; index++) {
      this.unitePhis(fn.blocks[index].scalar.phis, joined);
      this.unitePhis(fn.blocks[index].vector.phis, joined);
    }
    for (let i = 0; i < joined.length; i++) web[joined[i]] = this.find(joined[i]);
  }

  /** Adds to `joined` the words that cease to name a web. */
  private unitePhis(phis: readonly Phi[], joined: number[]): void {
    for (let i = 0; i < phis.length; i++) {
      const { word, operands } = phis[i];
      for (let place = 0; place < operands.length; place++) {
        if (operands[place] === NO_WORD || this.fn.banks[operands[place]] === Bank.Constant) continue;
        const other = this.find(operands[place]);
        this.web[other] = this.find(word);
        joined.push(other);
      }
    }
  }

  private find(start: number): number {
    const { web } = this;
    let word = start;
    while (web[word] !== word) word = web[word] = web[web[word]];
    return word;
  }

  private noteLiveOut(words: readonly number[], position: number): void {
    const { end } = this;
    for (let i = 0; i < words.length; i++) end[words[i]] ||= position;
  }

  private notePhis(phis: readonly Phi[], position: number): void {
    for (let i = 0; i < phis.length; i++) this.noteDefinition(phis[i].word, position);
  }

  private noteDefinition(word: number, position: number): void {
    const web = this.web[word];
    this.start[word] = position;
    this.end[word] ||= position;
    this.nextInWeb[word] = this.pending[web];
    this.pending[web] = position;
  }

  private noteInstruction(instruction: MachineInstruction, blockEnd: number): void {
    const { position, firstUse, needs } = instruction;
    const words = this.fn.operandWords;
    for (let i = firstUse - 1; i >= instruction.firstDef; i--) this.noteDefinition(words[i], position);
    if ((needs & Needs.Scalars) !== 0) this.offerVcc(instruction, blockEnd);
    for (let i = firstUse; i < instruction.endOfUses; i++) this.end[words[i]] ||= position;
    if ((needs & Needs.Placing) === 0) return;
    const { pinned, src0, src1, src2, src3 } = instruction;
    if (pinned !== null) this.notePinnedUses(pinned);
    if (src3 >= Refs.FirstVirtual) this.noteTuple(src3);
    if (src2 >= Refs.FirstVirtual) this.noteTuple(src2);
    if (src1 >= Refs.FirstVirtual) this.noteTuple(src1);
    if (src0 >= Refs.FirstVirtual) this.noteTuple(src0);
  }

  private notePinnedUses({ uses, useRegisters }: Pinned): void {
    for (let i = uses.length - 1; i >= 0; i--) {
      if (!isVirtual(uses[i])) continue;
      this.noteTuple(uses[i]);
      const register = useRegisters[i];
      if (register !== Operand.Vcc && register !== ANY_REGISTER) this.prefer(uses[i], register % Operand.Vgpr0);
    }
  }

  private noteTuple(ref: Ref): void {
    const size = ref & Refs.SizeMask;
    for (let k = 0; k < size && size > 1; k++) {
      const web = this.web[this.fn.members[(ref >> Refs.SizeBits) + k]];
      this.tuple[web] = ref;
      this.placeInTuple[web] = k;
    }
  }

  /**
   * A mask in VCC lets its writer and its readers take the short encoding. Going backward, each mask that a vector
   * instruction writes gets VCC if it is dead before the next one to have it begins, which serves the most masks.
   */
  private offerVcc(instruction: MachineInstruction, blockEnd: number): void {
    const { format, results } = instruction.opcode;
    if (instruction.dst2 === Operand.Vcc) this.vccTakenFrom = instruction.position;
    const mask = instruction.dst2 !== Operand.None ? instruction.dst2 : instruction.dst;
    const writesMask = format === Format.Vopc || results[1] === OperandType.Mask;
    if (!isVirtual(mask) || !(writesMask || (instruction.opcode.name === "s_cselect_b64" && this.fn.maskSize === 2)))
      return;
    const word = this.fn.word(mask, 0);
    // A long instruction's unwanted carry has nothing to gain, but VCC saves it two SGPRs when free.
    if (this.end[word] > this.vccTakenFrom || this.end[word] >= blockEnd || this.web[word] !== word) {
      if (format !== Format.Vop3 || this.end[word] > instruction.position) return;
    }
    this.prefer(mask, Operand.Vcc);
    if (format !== Format.Vop3 || this.end[word] > instruction.position) this.vccTakenFrom = instruction.position;
  }

  private prefer(ref: Ref, register: number): void {
    for (let k = 0; k < sizeOf(ref); k++) this.preferred[this.web[this.fn.word(ref, k)]] = register + k;
  }
}
