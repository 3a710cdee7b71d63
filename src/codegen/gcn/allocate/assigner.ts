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
  ANY_REGISTER,
  Bank,
  type MachineFunction,
  type MachineInstruction,
  Needs,
  NO_WORD,
  type Pinned,
  type Ref,
  Refs,
  Role,
  sizeOf,
  SOURCES,
} from "../machine.ts";
import { bankOfRegister } from "../calling-convention.ts";
import { moveWord } from "../moves.ts";
import { type Hints, NO_REGISTER } from "./hints.ts";
import type { NextUse, Span } from "./next-use.ts";
import { alignmentOf, BLOCKED, codeOf, type RegisterFile, TEMPORARY } from "./register-file.ts";
import { reload } from "./spills.ts";

/** The costs by which a place for a tuple is chosen. */
const BROKEN_PROMISE = 1;
const COPY = 3;
const GROWTH = 40;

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
  position = 0;

  private readonly bank: Bank;
  /** The operand code of the bank's first register. */
  private readonly firstCode: number;
  private readonly temporaries: number[] = [];

  constructor(
    private readonly fn: MachineFunction,
    private readonly file: RegisterFile,
    private readonly hints: Hints,
    /** Null when the pressure is too low for anything to be spilled. */
    readonly nextUse: NextUse | null,
  ) {
    this.bank = file.bank;
    this.firstCode = codeOf(file.bank, 0);
    this.resultRegisters = int16Table(fn.operandWords.length);
    this.lastUse = int32Table(fn.wordCount);
    this.spilled = byteTable(fn.wordCount);
  }

  assign(instruction: MachineInstruction): void {
    const { fn, bank, file, temporaries } = this;
    const { dst, dst2, firstDef, firstUse } = instruction;
    this.position = instruction.position;
    const addend = fn.isIn(bank, instruction.src2) ? fn.word(instruction.src2, 0) : NO_WORD;

    if ((instruction.needs & Needs.Placing) !== 0) this.placeTuples(instruction);
    if (instruction.src0 >= Refs.FirstVirtual) instruction.src0 = this.placeSource(instruction.src0);
    if (instruction.src1 >= Refs.FirstVirtual) instruction.src1 = this.placeSource(instruction.src1);
    if (instruction.src2 >= Refs.FirstVirtual) instruction.src2 = this.placeSource(instruction.src2);
    if (instruction.src3 >= Refs.FirstVirtual) instruction.src3 = this.placeSource(instruction.src3);
    const addendRegister = file.location[addend];
    this.releaseDead(firstUse, instruction.endOfUses);
    while (temporaries.length > 0) file.empty(temporaries.pop() as number);

    if (instruction.pinned !== null) this.placePinnedResults(instruction);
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
    const base = this.planTuple(hints.tuple[web], hints.placeInTuple[web], 1);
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
    for (let i = start; i < end; i++) if (this.lastUse[words[i]] <= this.position) this.file.release(words[i]);
  }

  private isLocked(register: number): boolean {
    return this.file.lockedAt[register] === this.position;
  }

  /** A register that is free now, emptied if need be. */
  private takeRegister(end: number, unlocked: boolean): number {
    const free = this.file.findFree(this.position, end, unlocked);
    if (free !== NO_REGISTER) return free;
    const { occupant, limit } = this.file;
    let victim = NO_REGISTER;
    let furthest = -1;
    for (let register = 0; register < limit; register++) {
      if (occupant[register] <= NO_WORD || this.isLocked(register)) continue;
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
    const distance = this.nextUse.distance(word, this.position, this.loops);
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
    file.lockedAt[register] = this.position;
    return this.firstCode + register;
  }

  /** Places the sources that cannot take just any register. */
  private placeTuples(instruction: MachineInstruction): void {
    const { pinned, tied } = instruction;
    if (pinned !== null) this.placePinnedUses(pinned, instruction.role === Role.Assembly);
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
    file.lock(base, size, this.position);
    for (let register = base; register < base + size; register++) {
      file.touch(register);
      if (file.occupant[register] > NO_WORD) this.displace(file.occupant[register]);
    }
  }

  private displace(word: number): void {
    this.move(word, this.takeRegister(this.hints.end[word], true));
  }

  /** Makes a source's words adjacent. An instruction that `overwrites` them gets copies of those that live on. */
  private placeTuple(ref: Ref, overwrites: boolean): number {
    const { fn, file } = this;
    const size = sizeOf(ref);
    const first = file.location[fn.word(ref, 0)];
    let inPlace = first !== NO_REGISTER && first % alignmentOf(this.bank, size) === 0;
    for (let k = 0; k < size && inPlace; k++) inPlace = this.isUsableAt(fn.word(ref, k), first + k, overwrites);
    const base = inPlace ? first : this.cheapestRun(ref, overwrites);
    if (inPlace) file.lock(base, size, this.position);
    else this.gather(ref, base, overwrites);
    return base;
  }

  private isUsableAt(word: number, register: number, overwrites: boolean): boolean {
    return this.file.location[word] === register && !(overwrites && this.lastUse[word] > this.position);
  }

  private cheapestRun(ref: Ref, overwrites: boolean): number {
    const { fn, file } = this;
    const size = sizeOf(ref);
    let best = NO_REGISTER;
    let bestCost = Infinity;
    for (let base = 0; base + size <= file.limit; base += alignmentOf(this.bank, size)) {
      let cost = base + size > file.budget ? GROWTH + base - file.budget : 0;
      if (cost >= bestCost) break;
      for (let k = 0; k < size && cost < bestCost; k++) {
        const occupant = file.occupant[base + k];
        if (this.isUsableAt(fn.word(ref, k), base + k, overwrites)) continue;
        if (occupant < NO_WORD || this.isLocked(base + k)) cost = Infinity;
        else
          cost +=
            occupant !== NO_WORD ? 2 * COPY : file.promisedAt[base + k] > this.position ? COPY + BROKEN_PROMISE : COPY;
      }
      if (cost >= bestCost) continue;
      best = base;
      bestCost = cost;
    }
    if (best === NO_REGISTER) throw new Error("no room for a tuple");
    return best;
  }

  /** Brings a tuple's words to the registers from `base` on. */
  private gather(ref: Ref, base: number, overwrites: boolean): void {
    const { fn, file } = this;
    const size = sizeOf(ref);
    const isDone = (k: number): boolean =>
      file.occupant[base + k] === TEMPORARY || this.isUsableAt(fn.word(ref, k), base + k, overwrites);
    /** Another operand, or another place in this one, needs the word where it is. */
    const mustStay = (word: number): boolean => {
      const at = file.location[word];
      if (at === NO_REGISTER) return overwrites && this.lastUse[word] > this.position;
      if (overwrites && this.lastUse[word] > this.position) return true;
      return at >= base && at < base + size ? fn.word(ref, at - base) === word : this.isLocked(at);
    };
    file.lock(base, size, this.position);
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

  private placePinnedUses(pinned: Pinned, isAssembly: boolean): void {
    const { fn, bank, file } = this;
    const { uses, useRegisters, ties } = pinned;
    uses.forEach((ref, i) => {
      if (!fn.isIn(bank, ref) || useRegisters[i] === ANY_REGISTER) return;
      this.gather(ref, this.pinnedRegister(useRegisters[i], sizeOf(ref)), false);
    });
    // Inline assembly may write these before it has read its other operands.
    const named = isAssembly ? this.lostRegisters(pinned).filter((register) => !this.isLocked(register)) : [];
    for (const register of named) file.lockedAt[register] = this.position;
    for (const register of named) if (file.occupant[register] > NO_WORD) this.evict(file.occupant[register]);
    uses.forEach((ref, i) => {
      if (!fn.isIn(bank, ref) || useRegisters[i] !== ANY_REGISTER) return;
      useRegisters[i] = codeOf(bank, this.placeTuple(ref, [...ties.values()].includes(i)));
    });
  }

  private pinnedRegister(code: number, size: number): number {
    const register = code - this.firstCode;
    if (this.file.occupant.subarray(register, register + size).includes(BLOCKED)) {
      throw this.fn.source.error(
        `@${this.fn.source.name} needs an operand in ${"sv"[this.bank]}${register}, which is reserved or beyond its limit`,
      );
    }
    return register;
  }

  /** Those that an instruction clobbers, and those that its results must go to. */
  private lostRegisters({ defs, defRegisters, clobbers }: Pinned): number[] {
    const lost = [...clobbers];
    defs.forEach((ref, i) => {
      if (defRegisters[i] !== ANY_REGISTER) for (let k = 0; k < sizeOf(ref); k++) lost.push(defRegisters[i] + k);
    });
    return lost.filter((code) => bankOfRegister(code) === this.bank).map((code) => code - this.firstCode);
  }

  /** Moves a word to a register that is free and unlocked, or else to memory. */
  private evict(word: number): void {
    const isConstant = this.fn.constants[word] !== null;
    const free = isConstant ? NO_REGISTER : this.file.findFree(this.position, this.hints.end[word], true);
    if (free === NO_REGISTER) this.spill(word);
    else this.move(word, free);
  }

  private placePinnedResults({ pinned, role, earlyClobber }: MachineInstruction): void {
    const { fn, bank, file } = this;
    const { defs, defRegisters, useRegisters, ties } = pinned as Pinned;
    const lost = this.lostRegisters(pinned as Pinned);
    for (const register of lost) file.lockedAt[register] = this.position;
    for (const register of lost) {
      if (file.occupant[register] > NO_WORD) this.evict(file.occupant[register]);
      // What inline assembly clobbers may be a register that a caller wants kept.
      if (role === Role.Assembly && register < file.limit) file.touch(register);
    }
    for (const [def, use] of ties) if (fn.isIn(bank, defs[def])) defRegisters[def] = useRegisters[use];
    defs.forEach((ref, i) => {
      if (!fn.isIn(bank, ref) || defRegisters[i] === ANY_REGISTER) return;
      this.placeResult(ref, this.pinnedRegister(defRegisters[i], sizeOf(ref)), NO_REGISTER, false);
    });
    defs.forEach((ref, i) => {
      if (!fn.isIn(bank, ref) || defRegisters[i] !== ANY_REGISTER) return;
      const apart = earlyClobber || defs.length > 1 || lost.length > 0;
      defRegisters[i] = codeOf(bank, this.placeResult(ref, NO_REGISTER, NO_REGISTER, apart));
    });
  }

  /** `fixed` is where it must go, and `addend` where a multiply-add would be shortest; either may be `NO_REGISTER`. */
  private placeResult(ref: Ref, fixed: number, addend: number, earlyClobber: boolean): number {
    const { file } = this;
    const { members } = this.fn;
    const size = ref & Refs.SizeMask;
    const first = ref >> Refs.SizeBits;
    // A mask that gathers lanes is written more than once.
    for (let k = 0; k < size; k++) file.release(members[first + k]);
    let base = fixed;
    if (base === NO_REGISTER)
      base = size === 1 ? this.chooseWord(members[first], addend, earlyClobber) : this.chooseRun(ref, earlyClobber);
    if (size > 1 || fixed !== NO_REGISTER) this.vacate(base, size);
    for (let k = 0; k < size; k++) this.settle(members[first + k], base + k);
    file.lockedAt[base] = this.position;
    return base;
  }

  private chooseWord(word: number, addend: number, earlyClobber: boolean): number {
    const { file, position } = this;
    const end = this.hints.end[word];
    const suggested = this.suggest(word);
    if (suggested !== NO_REGISTER && !(earlyClobber && this.isLocked(suggested))) return suggested;
    const addendIsFree =
      addend !== NO_REGISTER && !earlyClobber && file.occupant[addend] === NO_WORD && !file.isVcc(addend);
    return addendIsFree && !file.isPromised(addend, position, end) ? addend : this.takeRegister(end, earlyClobber);
  }

  private isFreeRun(base: number, size: number, earlyClobber: boolean): boolean {
    if (base < 0 || base % alignmentOf(this.bank, size) !== 0) return false;
    if (base + size > this.file.budget && !(this.file.isVcc(base) && size <= 2)) return false;
    for (let k = 0; k < size; k++)
      if (this.file.occupant[base + k] !== NO_WORD || (earlyClobber && this.isLocked(base + k))) return false;
    return true;
  }

  private chooseRun(ref: Ref, earlyClobber: boolean): number {
    const { fn, file, hints, position } = this;
    const size = sizeOf(ref);
    for (let k = 0; k < size; k++) {
      const preferred = hints.preferred[hints.web[fn.word(ref, k)]];
      if (preferred !== NO_REGISTER && this.isFreeRun(preferred - k, size, earlyClobber)) return preferred - k;
    }
    const web = hints.web[fn.word(ref, 0)];
    if (sizeOf(hints.tuple[web]) > size && hints.placeInTuple[web] + size <= sizeOf(hints.tuple[web])) {
      const base = this.planTuple(hints.tuple[web], hints.placeInTuple[web], size);
      if (base !== NO_REGISTER && this.isFreeRun(base + hints.placeInTuple[web], size, earlyClobber))
        return base + hints.placeInTuple[web];
    }

    let spare = 0;
    for (let register = 0; register < file.budget; register++)
      if (file.occupant[register] === NO_WORD && !this.isLocked(register)) spare++;
    let best = NO_REGISTER;
    let bestCost = Infinity;
    for (let base = 0; base + size <= file.limit && bestCost > 0; base += alignmentOf(this.bank, size)) {
      let cost = base + size > file.budget ? GROWTH + base - file.budget : 0;
      if (cost >= bestCost) break;
      let room = spare;
      for (let k = 0; k < size; k++) {
        const register = base + k;
        const occupant = file.occupant[register];
        if (occupant === BLOCKED || (earlyClobber && this.isLocked(register))) cost = Infinity;
        else if (occupant !== NO_WORD) cost += COPY;
        else if (file.isPromised(register, position, hints.end[fn.word(ref, k)])) cost += BROKEN_PROMISE;
        if (register < file.budget && (occupant !== NO_WORD || !this.isLocked(register))) room--;
      }
      if (room < 0 && base + size <= file.budget) cost += GROWTH + COPY;
      if (cost >= bestCost) continue;
      best = base;
      bestCost = cost;
    }
    if (best === NO_REGISTER) throw new Error("no room for a result");
    return best;
  }

  /** Where a tuple that will be used later is best begun, given that `count` of its words from `first` come now. */
  private planTuple(tuple: Ref, first: number, count: number): number {
    const { fn, file, hints, position } = this;
    const size = sizeOf(tuple);
    let best = NO_REGISTER;
    let bestCost = Infinity;
    for (let base = 0; base + size <= file.budget && bestCost > 0; base += alignmentOf(this.bank, size)) {
      let cost = 0;
      for (let k = 0; k < size && cost < bestCost; k++) {
        const word = fn.word(tuple, k);
        const occupant = file.occupant[base + k];
        const now = k >= first && k < first + count;
        if (occupant === BLOCKED || (now && occupant !== NO_WORD)) cost = Infinity;
        else if (file.location[word] !== NO_REGISTER)
          cost += occupant === word ? 0 : occupant === NO_WORD ? COPY : 2 * COPY;
        else if (occupant > NO_WORD && hints.end[occupant] > hints.pending[hints.web[word]])
          cost += hints.end[occupant] >= hints.end[word] ? 2 * COPY : COPY;
        else if (file.isPromised(base + k, position, hints.end[word])) cost += BROKEN_PROMISE;
      }
      if (cost >= bestCost) continue;
      best = base;
      bestCost = cost;
    }
    return best;
  }
}
