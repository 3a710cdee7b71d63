/**
 * What allocation should know ahead of time to avoid copies. None of it binds.
 *
 * A *web* is a set of words that would like one register: a phi and its operands, or a tied result and its source.
 * Positions are those of `numberInstructions`.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Format, OperandType } from "../../../isa/gcn/opcode.ts";
import {
  ANY_REGISTER,
  Bank,
  isVirtual,
  type MachineFunction,
  type MachineInstruction,
  NO_WORD,
  type Ref,
  SOURCES,
  sizeOf,
} from "../machine.ts";
import type { Liveness } from "./liveness.ts";

export const NO_REGISTER = -1;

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
  private vccTakenFrom = Infinity;

  constructor(
    private readonly fn: MachineFunction,
    liveness: readonly Liveness[],
  ) {
    const count = fn.wordCount;
    this.web = new Int32Array(count);
    this.start = new Int32Array(count);
    this.end = new Int32Array(count);
    this.nextInWeb = new Int32Array(count);
    this.pending = new Int32Array(count);
    this.tuple = new Int32Array(count);
    this.placeInTuple = new Uint8Array(count);
    this.preferred = new Int16Array(count).fill(NO_REGISTER);
    this.formWebs();

    for (let index = fn.blocks.length - 1; index >= 0; index--) {
      const block = fn.blocks[index];
      for (const { liveOut } of liveness) for (const word of liveOut[index]) this.end[word] ||= block.end;
      for (let at = block.body.length - 1; at >= 0; at--) this.noteInstruction(block.body[at], block.end);
      for (const phi of block.scalar.phis) this.noteDefinition(phi.word, block.start);
      for (const phi of block.vector.phis) this.noteDefinition(phi.word, block.start);
    }
  }

  private formWebs(): void {
    const { fn, web } = this;
    for (let word = 0; word < web.length; word++) web[word] = word;
    const find = (start: number): number => {
      let word = start;
      while (web[word] !== word) word = web[word] = web[web[word]];
      return word;
    };
    const unite = (a: number, b: number): void => {
      if (b !== NO_WORD && fn.banks[b] !== Bank.Constant) web[find(b)] = find(a);
    };
    for (const block of fn.blocks) {
      for (const phi of block.scalar.phis) for (const operand of phi.operands) unite(phi.word, operand);
      for (const phi of block.vector.phis) for (const operand of phi.operands) unite(phi.word, operand);
    }
    for (let word = 0; word < web.length; word++) web[word] = find(word);
  }

  private noteDefinition(word: number, position: number): void {
    const web = this.web[word];
    this.start[word] = position;
    this.end[word] ||= position;
    this.nextInWeb[word] = this.pending[web];
    this.pending[web] = position;
  }

  private noteInstruction(instruction: MachineInstruction, blockEnd: number): void {
    const { fn } = this;
    const { position, pinned } = instruction;
    for (let i = instruction.defCount - 1; i >= 0; i--) {
      const ref = instruction.def(i);
      if (isVirtual(ref)) for (let k = sizeOf(ref) - 1; k >= 0; k--) this.noteDefinition(fn.word(ref, k), position);
    }
    this.offerVcc(instruction, blockEnd);
    for (let i = instruction.useCount - 1; i >= 0; i--) {
      const ref = instruction.use(i);
      if (!isVirtual(ref)) continue;
      const size = sizeOf(ref);
      for (let k = 0; k < size; k++) {
        const word = fn.word(ref, k);
        this.end[word] ||= position;
        if (size === 1) continue;
        this.tuple[this.web[word]] = ref;
        this.placeInTuple[this.web[word]] = k;
      }
      const register = i < SOURCES ? Operand.Vcc : pinned?.useRegisters[i - SOURCES];
      if (register !== undefined && register !== Operand.Vcc && register !== ANY_REGISTER)
        this.prefer(ref, register % Operand.Vgpr0);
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
