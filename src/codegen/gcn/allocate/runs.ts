/** Finds the run of registers in which a tuple would cost least. It changes nothing, and is linear in the registers. */
import { type Bank, type MachineFunction, NO_WORD, type Ref, sizeOf } from "../machine.ts";
import { type Hints, NO_REGISTER } from "./hints.ts";
import { alignmentOf, BLOCKED, type RegisterFile } from "./register-file.ts";

const BROKEN_PROMISE = 1;
const COPY = 3;
const GROWTH = 40;

export class RunFinder {
  private readonly bank: Bank;

  constructor(
    private readonly fn: MachineFunction,
    private readonly file: RegisterFile,
    private readonly hints: Hints,
    private readonly lastUse: Int32Array,
  ) {
    this.bank = file.bank;
  }

  /** The word is there, and need not be kept from an instruction that `overwrites` it. */
  isUsableAt(word: number, register: number, overwrites: boolean): boolean {
    return this.file.location[word] === register && !(overwrites && this.lastUse[word] > this.file.position);
  }

  /** For a source whose words are not yet side by side. */
  forSource(ref: Ref, overwrites: boolean): number {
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
        if (occupant < NO_WORD || file.isLocked(base + k)) cost = Infinity;
        else
          cost +=
            occupant !== NO_WORD ? 2 * COPY : file.promisedAt[base + k] > file.position ? COPY + BROKEN_PROMISE : COPY;
      }
      if (cost >= bestCost) continue;
      best = base;
      bestCost = cost;
    }
    if (best === NO_REGISTER) throw new Error("no room for a tuple");
    return best;
  }

  forResult(ref: Ref, earlyClobber: boolean): number {
    const { fn, file, hints } = this;
    const size = sizeOf(ref);
    for (let k = 0; k < size; k++) {
      const preferred = hints.preferred[hints.web[fn.word(ref, k)]];
      if (preferred !== NO_REGISTER && this.isFreeRun(preferred - k, size, earlyClobber)) return preferred - k;
    }
    const web = hints.web[fn.word(ref, 0)];
    if (sizeOf(hints.tuple[web]) > size && hints.placeInTuple[web] + size <= sizeOf(hints.tuple[web])) {
      const base = this.forLaterUse(hints.tuple[web], hints.placeInTuple[web], size);
      if (base !== NO_REGISTER && this.isFreeRun(base + hints.placeInTuple[web], size, earlyClobber))
        return base + hints.placeInTuple[web];
    }

    let spare = 0;
    for (let register = 0; register < file.budget; register++)
      if (file.occupant[register] === NO_WORD && !file.isLocked(register)) spare++;
    let best = NO_REGISTER;
    let bestCost = Infinity;
    for (let base = 0; base + size <= file.limit && bestCost > 0; base += alignmentOf(this.bank, size)) {
      let cost = base + size > file.budget ? GROWTH + base - file.budget : 0;
      if (cost >= bestCost) break;
      let room = spare;
      for (let k = 0; k < size; k++) {
        const register = base + k;
        const occupant = file.occupant[register];
        if (occupant === BLOCKED || (earlyClobber && file.isLocked(register))) cost = Infinity;
        else if (occupant !== NO_WORD) cost += COPY;
        else if (file.isPromised(register, hints.end[fn.word(ref, k)])) cost += BROKEN_PROMISE;
        if (register < file.budget && (occupant !== NO_WORD || !file.isLocked(register))) room--;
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
  forLaterUse(tuple: Ref, first: number, count: number): number {
    const { fn, file, hints } = this;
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
        else if (file.isPromised(base + k, hints.end[word])) cost += BROKEN_PROMISE;
      }
      if (cost >= bestCost) continue;
      best = base;
      bestCost = cost;
    }
    return best;
  }

  private isFreeRun(base: number, size: number, earlyClobber: boolean): boolean {
    if (base < 0 || base % alignmentOf(this.bank, size) !== 0) return false;
    if (base + size > this.file.budget && !(this.file.isVcc(base) && size <= 2)) return false;
    for (let k = 0; k < size; k++)
      if (this.file.occupant[base + k] !== NO_WORD || (earlyClobber && this.file.isLocked(base + k))) return false;
    return true;
  }
}
