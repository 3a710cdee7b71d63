/**
 * Lists every instruction's virtual words in one flat array, `MachineFunction.operandWords`. Liveness, scheduling and
 * allocation then run over numbers, and need not take operands apart again.
 */
import { Operand } from "../../isa/gcn/instruction.ts";
import { int32Table } from "../../support/tables.ts";
import { type MachineFunction, type MachineInstruction, Needs, type Ref, Refs } from "./machine.ts";

/** The most that an instruction's own six operands can name. */
const OWN_WORDS = 6 * Refs.SizeMask;

class OperandWords {
  words: Int32Array;
  length = 0;
  /** By word: one more than where it was last listed. */
  private readonly listedAt: Int32Array;

  constructor(private readonly fn: MachineFunction) {
    this.words = int32Table(3 * fn.wordCount + OWN_WORDS);
    this.listedAt = int32Table(fn.wordCount);
  }

  list(instruction: MachineInstruction): void {
    const { dst, dst2, src0, src1, src2, src3, pinned } = instruction;
    const room = pinned === null ? OWN_WORDS : OWN_WORDS + Refs.SizeMask * (pinned.defs.length + pinned.uses.length);
    if (this.length + room > this.words.length) this.grow(room);

    const firstDef = (instruction.firstDef = this.length);
    let results = dst2 === Operand.Vcc ? Needs.Scalars : 0;
    if (dst >= Refs.FirstVirtual) results |= this.add(dst, firstDef);
    if (dst2 >= Refs.FirstVirtual) results |= this.add(dst2, firstDef);
    if (pinned !== null) this.addAll(pinned.defs, firstDef);

    const firstUse = (instruction.firstUse = this.length);
    let needs = (results & ~Needs.Placing) | (instruction.tied < 0 ? 0 : Needs.Placing);
    if (src0 >= Refs.FirstVirtual) needs |= this.add(src0, firstUse);
    if (src1 >= Refs.FirstVirtual) needs |= this.add(src1, firstUse);
    if (src2 >= Refs.FirstVirtual) needs |= this.add(src2, firstUse);
    if (src3 >= Refs.FirstVirtual) needs |= this.add(src3, firstUse);
    if (pinned !== null) this.addAll(pinned.uses, firstUse);
    instruction.endOfUses = this.length;
    instruction.needs = pinned === null ? needs : Needs.Scalars | Needs.Vectors | Needs.Placing;
  }

  /** Adds the words that are not among those from `first` on, and gives what the operand needs. */
  private add(ref: Ref, first: number): Needs {
    const { members, banks } = this.fn;
    const start = ref >> Refs.SizeBits;
    const size = ref & Refs.SizeMask;
    for (let at = start; at < start + size; at++) {
      const word = members[at];
      if (this.listedAt[word] > first) continue;
      this.words[this.length++] = word;
      this.listedAt[word] = this.length;
    }
    return (1 << banks[start]) | (size > 1 ? Needs.Placing : 0);
  }

  private addAll(refs: readonly Ref[], first: number): void {
    for (const ref of refs) if (ref >= Refs.FirstVirtual) this.add(ref, first);
  }

  private grow(room: number): void {
    const old = this.words;
    this.words = int32Table(2 * old.length + room);
    this.words.set(old);
  }
}

export function listOperandWords(fn: MachineFunction): void {
  const table = new OperandWords(fn);
  for (let index = 0; index < fn.blocks.length; index++) {
    const { body } = fn.blocks[index];
    for (let at = 0; at < body.length; at++) table.list(body[at]);
  }
  fn.operandWords = table.words.subarray(0, table.length);
}
