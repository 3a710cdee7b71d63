/**
 * Allocates one bank: walks the blocks in order, starts each from the registers of a predecessor, and lets the assigner
 * do the rest. A word may end up in different places on the two sides of an edge; `reconcileEdges` mends that.
 */
import { type Bank, type MachineBlock, type MachineFunction, NO_WORD, type Phi, sizeOf } from "../machine.ts";
import { Assigner } from "./assigner.ts";
import { type Hints, NO_REGISTER } from "./hints.ts";
import type { Liveness } from "./liveness.ts";
import type { NextUse } from "./next-use.ts";
import type { RegisterFile } from "./register-file.ts";

export class Walk {
  /** By block: the register of each word of `liveIn` and of `liveOut`, or `NO_REGISTER` when it is in memory. */
  readonly entryRegisters: number[][] = [];
  readonly exitRegisters: number[][] = [];
  readonly assigner: Assigner;
  private readonly bank: Bank;
  /** By word, for the predecessor that `loadExit` was last given. */
  readonly exitLocation: Int16Array;

  constructor(
    readonly fn: MachineFunction,
    readonly file: RegisterFile,
    readonly liveness: Liveness,
    private readonly hints: Hints,
    nextUse: NextUse | null,
  ) {
    this.bank = file.bank;
    this.assigner = new Assigner(fn, file, hints, nextUse);
    this.exitLocation = new Int16Array(fn.wordCount);
  }

  run(): void {
    const { assigner, file, liveness } = this;
    for (const block of this.fn.blocks) {
      this.enter(block);
      this.findLastUses(block);
      // A word that is live only along other edges, or a phi that only the other bank's graph reaches.
      for (const word of liveness.liveIn[block.index]) if (assigner.lastUse[word] < block.start) file.release(word);
      for (const { word } of block.flow(this.bank).phis) if (assigner.lastUse[word] < block.start) file.release(word);
      assigner.out = [];
      for (const instruction of block.body) {
        // The other bank's copies have no position, and nothing of this bank.
        if (instruction.position === 0 || ((instruction.banks >> this.bank) & 1) === 0) assigner.out.push(instruction);
        else assigner.assign(instruction);
      }
      block.body = assigner.out;
      const liveOut = liveness.liveOut[block.index];
      this.exitRegisters[block.index] = liveOut.map((word) => file.location[word]);
      for (const word of liveOut) file.release(word);
    }
  }

  loadExit(pred: MachineBlock): Int16Array {
    const words = this.liveness.liveOut[pred.index];
    const registers = this.exitRegisters[pred.index];
    for (let i = 0; i < words.length; i++) this.exitLocation[words[i]] = registers[i];
    return this.exitLocation;
  }

  private findLastUses(block: MachineBlock): void {
    const { fn, bank } = this;
    const { lastUse } = this.assigner;
    for (const instruction of block.body) {
      if (((instruction.banks >> bank) & 1) === 0) continue;
      for (let i = instruction.useCount - 1; i >= 0; i--) {
        const ref = instruction.use(i);
        if (fn.isIn(bank, ref))
          for (let k = sizeOf(ref) - 1; k >= 0; k--) lastUse[fn.word(ref, k)] = instruction.position;
      }
    }
    for (const word of this.liveness.liveOut[block.index]) lastUse[word] = block.end;
  }

  private enter(block: MachineBlock): void {
    const { assigner, file, liveness } = this;
    const { preds, phis } = block.flow(this.bank);
    const liveIn = liveness.liveIn[block.index];
    const latch = liveness.latches[block.index];
    assigner.position = block.start;
    while (assigner.loops.length > 0 && assigner.loops[assigner.loops.length - 1].end < block.start)
      assigner.loops.pop();
    if (latch >= 0) assigner.loops.push({ start: block.start, end: this.fn.blocks[latch].end });

    if (preds.length > 0) {
      const location = this.loadExit(preds[0]);
      for (const word of liveIn) if (location[word] !== NO_REGISTER) file.assign(word, location[word]);
      if (assigner.nextUse !== null && preds.length > 1) this.relieve(block, assigner.nextUse);
      if (phis.length > 0) this.placePhis(block, phis);
    }
    this.entryRegisters[block.index] = liveIn.map((word) => file.location[word]);
  }

  /** Leaves in memory what some way into the block has there, and what a crowded loop does not use. */
  private relieve(block: MachineBlock, nextUse: NextUse): void {
    const { assigner, file, liveness } = this;
    const liveIn = liveness.liveIn[block.index];
    const latch = liveness.latches[block.index];
    for (const pred of block.flow(this.bank).preds) {
      if (pred.index >= block.index) continue;
      const location = this.loadExit(pred);
      for (const word of liveIn) if (location[word] === NO_REGISTER) file.release(word);
    }
    if (latch < 0) return;
    let excess = -file.limit;
    for (let index = block.index; index <= latch; index++)
      excess = Math.max(excess, liveness.pressure[index] - file.limit);
    const resident = liveIn.filter((word) => file.location[word] !== NO_REGISTER);
    const surplus = excess - (liveIn.length - resident.length);
    if (surplus <= 0) return;
    const end = this.fn.blocks[latch].end;
    const unused = resident.filter((word) => nextUse.after(word, block.start) > end);
    unused.sort((a, b) => nextUse.after(b, end) - nextUse.after(a, end) || a - b);
    for (const word of unused.slice(0, surplus + 4)) assigner.spill(word);
  }

  /** A phi takes an operand's register if it can. Those that find none at all start in memory. */
  private placePhis(block: MachineBlock, phis: readonly Phi[]): void {
    const { assigner, file, fn, bank } = this;
    const { preds } = block.flow(bank);
    const settle = (phi: Phi, register: number): void => assigner.settle(phi.word, (phi.register = register));
    for (let place = 0; place < preds.length && preds[place].index < block.index; place++) {
      const location = this.loadExit(preds[place]);
      for (const phi of phis) {
        const operand = phi.operands[place];
        if (phi.register !== NO_REGISTER || operand === NO_WORD || fn.banks[operand] !== bank) continue;
        const register = location[operand];
        if (register !== NO_REGISTER && file.occupant[register] === NO_WORD && !file.isVcc(register))
          settle(phi, register);
      }
    }
    for (const phi of phis) {
      if (phi.register !== NO_REGISTER) continue;
      let register = assigner.suggest(phi.word);
      if (register === NO_REGISTER || file.isVcc(register))
        register = file.findFree(block.start, this.hints.end[phi.word], false);
      if (register === NO_REGISTER) assigner.spilled[phi.word] = 1;
      else settle(phi, register);
    }
  }
}
