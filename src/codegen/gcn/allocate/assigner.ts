/**
 * Gives one instruction its registers in one bank. Words that are in the wrong place, or in the way, are copied just
 * before it; each copy goes to a free register, so their order is the order in which they were decided. When none is
 * free, the word that is needed last is dropped (Belady's rule): it is stored where it is defined, and reloaded here
 * when next used. A constant is just loaded again.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { byteTable, int16Table, int32Table } from "../../../support/tables.ts";
import { BodyEdit } from "../body-edit.ts";
import {
  Bank,
  type MachineFunction,
  type MachineInstruction,
  Needs,
  NO_WORD,
  type Ref,
  Refs,
  Role,
  sizeOf,
  SOURCES,
} from "../machine.ts";
import { moveWord } from "../moves.ts";
import { type Hints, NO_REGISTER } from "./hints.ts";
import type { NextUse, Span } from "./next-use.ts";
import { placePinnedResults, placePinnedUses } from "./pinned.ts";
import { alignmentOf, codeOf, type RegisterFile, TEMPORARY } from "./register-file.ts";
import { RunFinder } from "./runs.ts";
import { reload } from "./spills.ts";

export class Assigner {
  /** Takes the copies, which go before the instruction at `place` in its block. */
  readonly edit = new BodyEdit();
  place = 0;
  /** By word: the position of its last use in this block, or beyond if it lives on. */
  readonly lastUse: Int32Array;
  /** By word: it must be in memory from its definition on. */
  readonly spilled: Uint8Array;
  /** For each result in `operandWords`: the register that it was given. */
  readonly resultRegisters: Int16Array;
  /** Around the current block, from the outermost. */
  readonly loops: Span[] = [];

  private readonly bank: Bank;
  /** The operand code of the bank's first register. */
  private readonly firstCode: number;
  private readonly runs: RunFinder;
  private readonly temporaries: number[] = [];

  constructor(
    readonly fn: MachineFunction,
    readonly file: RegisterFile,
    private readonly hints: Hints,
    /** Null when the pressure is too low for anything to be spilled. */
    readonly nextUse: NextUse | null,
  ) {
    this.bank = file.bank;
    this.firstCode = codeOf(file.bank, 0);
    this.resultRegisters = int16Table(fn.operandWords.length);
    this.lastUse = int32Table(fn.wordCount);
    this.spilled = byteTable(fn.wordCount);
    this.runs = new RunFinder(fn, file, hints, this.lastUse);
  }

  assign(instruction: MachineInstruction): void {
    const { fn, bank, file, temporaries } = this;
    const { dst, dst2, firstDef, firstUse } = instruction;
    file.position = instruction.position;
    const addend = fn.isIn(bank, instruction.src2) ? fn.word(instruction.src2, 0) : NO_WORD;

    if ((instruction.needs & Needs.Placing) !== 0) this.placeTuples(instruction);
    if (instruction.src0 >= Refs.FirstVirtual) instruction.src0 = this.placeSource(instruction.src0);
    if (instruction.src1 >= Refs.FirstVirtual) instruction.src1 = this.placeSource(instruction.src1);
    if (instruction.src2 >= Refs.FirstVirtual) instruction.src2 = this.placeSource(instruction.src2);
    if (instruction.src3 >= Refs.FirstVirtual) instruction.src3 = this.placeSource(instruction.src3);
    const addendRegister = file.location[addend];
    this.releaseDead(firstUse, instruction.endOfUses);
    while (temporaries.length > 0) file.empty(temporaries.pop() as number);

    if (instruction.pinned !== null) placePinnedResults(this, instruction, instruction.pinned);
    if (dst2 === Operand.Vcc && bank === Bank.Scalar) this.vacate(Operand.Vcc, fn.maskSize);
    if (fn.isIn(bank, dst)) {
      const tied = instruction.tied < 0 ? NO_REGISTER : instruction.source(instruction.tied) - this.firstCode;
      instruction.dst = this.firstCode + this.placeResult(dst, tied, addendRegister, instruction.earlyClobber);
    }
    if (dst2 >= Refs.FirstVirtual && fn.isIn(bank, dst2))
      instruction.dst2 = this.firstCode + this.placeResult(dst2, NO_REGISTER, NO_REGISTER, instruction.earlyClobber);
    for (let i = firstDef; i < firstUse; i++) this.resultRegisters[i] = file.location[fn.operandWords[i]];
    this.releaseDead(firstDef, firstUse);
  }

  /** Records where a word has been put, and promises the registers that its web and its tuple will want. */
  settle(word: number, register: number): void {
    const { hints, file, fn } = this;
    const web = hints.web[word];
    file.assign(word, register);
    hints.preferred[web] = register;
    file.promisedAt[register] = hints.pending[web] = hints.nextInWeb[word];
    const tuple = hints.tuple[web];
    if (tuple === 0) return;
    const base = register - hints.placeInTuple[web];
    if (base < 0 || base % alignmentOf(this.bank, sizeOf(tuple)) !== 0) return;
    if (base + sizeOf(tuple) > file.budget) return;
    for (let k = 0; k < sizeOf(tuple); k++) {
      const sibling = hints.web[fn.word(tuple, k)];
      if (hints.preferred[sibling] !== NO_REGISTER) continue;
      hints.preferred[sibling] = base + k;
      file.promisedAt[base + k] = hints.pending[sibling];
    }
  }

  /** A free register that suits a new word, or `NO_REGISTER`. */
  suggest(word: number): number {
    const { hints, file } = this;
    const web = hints.web[word];
    const preferred = hints.preferred[web];
    if (preferred !== NO_REGISTER && file.occupant[preferred] === NO_WORD) return preferred;
    if (preferred !== NO_REGISTER || hints.tuple[web] === 0) return NO_REGISTER;
    const base = this.runs.forLaterUse(hints.tuple[web], hints.placeInTuple[web], 1);
    return base === NO_REGISTER ? base : base + hints.placeInTuple[web];
  }

  /** Drops a word from its register. */
  spill(word: number): void {
    if (this.fn.constants[word] === null) this.spilled[word] = 1;
    this.file.release(word);
  }

  /** Frees the registers of those words, in a range of `operandWords`, that nothing later uses. */
  private releaseDead(start: number, end: number): void {
    const words = this.fn.operandWords;
    for (let i = start; i < end; i++) if (this.lastUse[words[i]] <= this.file.position) this.file.release(words[i]);
  }

  /** A register that is free now, emptied if need be. */
  private takeRegister(end: number, unlocked: boolean): number {
    const free = this.file.findFree(end, unlocked);
    if (free !== NO_REGISTER) return free;
    const { occupant, limit } = this.file;
    let victim = NO_REGISTER;
    let furthest = -1;
    for (let register = 0; register < limit; register++) {
      if (occupant[register] <= NO_WORD || this.file.isLocked(register)) continue;
      const distance = this.distanceTo(occupant[register]);
      if (distance <= furthest) continue;
      victim = register;
      furthest = distance;
    }
    if (victim === NO_REGISTER)
      throw this.fn.source.error(
        `an operation in @${this.fn.source.name} needs more registers at once than its limit of ${limit}`,
      );
    this.spill(occupant[victim]);
    return victim;
  }

  private distanceTo(word: number): number {
    if (this.nextUse === null) throw new Error("a spill was not foreseen");
    const distance = this.nextUse.distance(word, this.file.position, this.loops);
    // What needs no store, or has one already, is the cheaper to drop.
    return this.fn.constants[word] !== null ? 8 * distance : this.spilled[word] === 1 ? 2 * distance : distance;
  }

  /** Copies or reloads a word's value to a free register. */
  private fetch(word: number, register: number): void {
    const { fn, bank } = this;
    const from = this.file.location[word];
    const dst = codeOf(bank, register);
    this.edit.insertBefore(
      this.place,
      from === NO_REGISTER ? reload(fn, bank, word, dst) : moveWord(fn, bank, dst, codeOf(bank, from)),
    );
  }

  private move(word: number, register: number): void {
    this.fetch(word, register);
    this.file.release(word);
    this.file.assign(word, register);
  }

  /** Gives a one-word source's operand code; one of the other bank stays as it is. */
  private placeSource(ref: Ref): Ref {
    const { fn, file } = this;
    const word = fn.members[ref >> Refs.SizeBits];
    if (fn.banks[word] !== this.bank) return ref;
    if (file.location[word] === NO_REGISTER) this.move(word, this.takeRegister(this.hints.end[word], true));
    const register = file.location[word];
    file.lockedAt[register] = file.position;
    return this.firstCode + register;
  }

  /** Places the sources that cannot take just any register. */
  private placeTuples(instruction: MachineInstruction): void {
    const { pinned, tied } = instruction;
    if (pinned !== null) placePinnedUses(this, pinned, instruction.role === Role.Assembly);
    for (let i = 0; i < SOURCES; i++) {
      const ref = instruction.source(i);
      if (ref < Refs.FirstVirtual || ((ref & Refs.SizeMask) === 1 && i !== tied) || !this.fn.isIn(this.bank, ref))
        continue;
      instruction.setSource(i, this.firstCode + this.placeTuple(ref, i === tied));
    }
  }

  /** Empties a run of registers. The instruction has still to read its sources, so nothing moves onto those. */
  private vacate(base: number, size: number): void {
    const { file } = this;
    file.lock(base, size);
    for (let register = base; register < base + size; register++) {
      file.touch(register);
      if (file.occupant[register] > NO_WORD) this.displace(file.occupant[register]);
    }
  }

  private displace(word: number): void {
    this.move(word, this.takeRegister(this.hints.end[word], true));
  }

  /** Makes a source's words adjacent. An instruction that `overwrites` them gets copies of those that live on. */
  placeTuple(ref: Ref, overwrites: boolean): number {
    const { fn, file } = this;
    const size = sizeOf(ref);
    const first = file.location[fn.word(ref, 0)];
    let inPlace = first !== NO_REGISTER && first % alignmentOf(this.bank, size) === 0;
    for (let k = 0; k < size && inPlace; k++) inPlace = this.runs.isUsableAt(fn.word(ref, k), first + k, overwrites);
    const base = inPlace ? first : this.runs.forSource(ref, overwrites);
    if (inPlace) file.lock(base, size);
    else this.gather(ref, base, overwrites);
    return base;
  }

  /** Brings a tuple's words to the registers from `base` on. */
  gather(ref: Ref, base: number, overwrites: boolean): void {
    const { fn, file } = this;
    const size = sizeOf(ref);
    const isDone = (k: number): boolean =>
      file.occupant[base + k] === TEMPORARY || this.runs.isUsableAt(fn.word(ref, k), base + k, overwrites);
    /** Another operand, or another place in this one, needs the word where it is. */
    const mustStay = (word: number): boolean => {
      const at = file.location[word];
      if (at === NO_REGISTER) return overwrites && this.lastUse[word] > file.position;
      if (overwrites && this.lastUse[word] > file.position) return true;
      return at >= base && at < base + size ? fn.word(ref, at - base) === word : file.isLocked(at);
    };
    file.lock(base, size);
    for (;;) {
      let next = -1;
      for (let k = size - 1; k >= 0; k--) {
        if (!isDone(k) && (next < 0 || file.occupant[base + k] === NO_WORD)) next = k;
      }
      if (next < 0) return;
      if (file.occupant[base + next] !== NO_WORD) this.displace(file.occupant[base + next]);
      const word = fn.word(ref, next);
      if (mustStay(word)) {
        this.fetch(word, base + next);
        file.assign(TEMPORARY, base + next);
        this.temporaries.push(base + next);
      } else {
        this.move(word, base + next);
      }
    }
  }

  /** Moves a word to a register that is free and unlocked, or else to memory. */
  evict(word: number): void {
    const isConstant = this.fn.constants[word] !== null;
    const free = isConstant ? NO_REGISTER : this.file.findFree(this.hints.end[word], true);
    if (free === NO_REGISTER) this.spill(word);
    else this.move(word, free);
  }

  /** `fixed` is where it must go, and `addend` where a multiply-add would be shortest; either may be `NO_REGISTER`. */
  placeResult(ref: Ref, fixed: number, addend: number, earlyClobber: boolean): number {
    const { file } = this;
    const { members } = this.fn;
    const size = ref & Refs.SizeMask;
    const first = ref >> Refs.SizeBits;
    // A mask that gathers lanes is written more than once.
    for (let k = 0; k < size; k++) file.release(members[first + k]);
    let base = fixed;
    if (base === NO_REGISTER)
      base =
        size === 1 ? this.chooseWord(members[first], addend, earlyClobber) : this.runs.forResult(ref, earlyClobber);
    if (size > 1 || fixed !== NO_REGISTER) this.vacate(base, size);
    for (let k = 0; k < size; k++) this.settle(members[first + k], base + k);
    file.lockedAt[base] = file.position;
    return base;
  }

  private chooseWord(word: number, addend: number, earlyClobber: boolean): number {
    const { file } = this;
    const end = this.hints.end[word];
    const suggested = this.suggest(word);
    if (suggested !== NO_REGISTER && !(earlyClobber && file.isLocked(suggested))) return suggested;
    const addendIsFree =
      addend !== NO_REGISTER && !earlyClobber && file.occupant[addend] === NO_WORD && !file.isVcc(addend);
    return addendIsFree && !file.isPromised(addend, end) ? addend : this.takeRegister(end, earlyClobber);
  }
}
