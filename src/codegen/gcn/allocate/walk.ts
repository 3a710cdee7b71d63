/**
 * Allocates one bank: walks the blocks in order, starts each from the registers of a predecessor, and lets the assigner
 * do the rest. A word may end up in different places on the two sides of an edge; `reconcileEdges` mends that.
 */
import { int16Table, int32Table } from "../../../support/tables.ts";
import {
  type Bank,
  type Flow,
  type MachineBlock,
  type MachineFunction,
  NO_WORD,
  NO_WORDS,
  type Phi,
} from "../machine.ts";
import { Assigner } from "./assigner.ts";
import { type Hints, NO_REGISTER } from "./hints.ts";
import type { NextUse } from "./next-use.ts";
import type { RegisterFile } from "./register-file.ts";

export class Walk {
  /** By block: the register of each word of `liveIn` and of `liveOut`, or `NO_REGISTER` when it is in memory. */
  readonly entryRegisters: (readonly number[])[] = [];
  readonly exitRegisters: (readonly number[])[] = [];
  readonly assigner: Assigner;
  private readonly bank: Bank;
  /** By word, for the predecessor that `loadExit` was last given. */
  private readonly exitLocation: Int16Array;
  /** By block: the loops round it. */
  private readonly depths: Int32Array;
  private loaded: MachineBlock | null = null;
  /** The block at whose end the register file stands. */
  private last: MachineBlock;

  constructor(
    readonly fn: MachineFunction,
    readonly file: RegisterFile,
    private readonly hints: Hints,
    nextUse: NextUse | null,
  ) {
    this.bank = file.bank;
    this.last = fn.blocks[0];
    this.depths = int32Table(fn.blocks.length);
    this.assigner = new Assigner(fn, file, hints, nextUse);
    this.exitLocation = int16Table(fn.wordCount);
  }

  run(): void {
    const { blocks } = this.fn;
    for (let index = 0; index < blocks.length; index++) {
      const block = blocks[index];
      const flow = block.flow(this.bank);
      // A gate is no part of the lanes' graph.
      if (flow.preds.length === 0 && flow.succs.length === 0 && index > 0) {
        this.entryRegisters.push(NO_WORDS);
        this.exitRegisters.push(NO_WORDS);
        continue;
      }
      this.enter(block, flow);
      this.findLastUses(block, flow);
      this.releaseUnused(flow, block.start);
      this.assignBody(block);
      this.exitRegisters.push(this.registersOf(flow.liveOut));
      this.last = block;
    }
    this.releaseAll(this.last.flow(this.bank).liveOut);
  }

  private releaseAll(words: readonly number[]): void {
    for (let i = 0; i < words.length; i++) this.file.release(words[i]);
  }

  loadExit(pred: MachineBlock): Int16Array {
    const { exitLocation } = this;
    if (pred === this.loaded) return exitLocation;
    this.loaded = pred;
    const words = pred.flow(this.bank).liveOut;
    const registers = this.exitRegisters[pred.index];
    for (let i = 0; i < words.length; i++) exitLocation[words[i]] = registers[i];
    return exitLocation;
  }

  private registersOf(words: readonly number[]): number[] {
    const { location } = this.file;
    const registers = words.slice();
    for (let i = 0; i < words.length; i++) registers[i] = location[words[i]];
    return registers;
  }

  private assignBody(block: MachineBlock): void {
    const { assigner } = this;
    const { body } = block;
    const bankBit = 1 << this.bank;
    assigner.edit.begin(body);
    for (let at = 0; at < body.length; at++) {
      if ((body[at].needs & bankBit) === 0) continue;
      assigner.place = at;
      assigner.assign(body[at]);
    }
    block.body = assigner.edit.finish();
  }

  /** It marks words of the other bank too, which have no register here to lose. */
  private findLastUses({ body, end }: MachineBlock, { liveOut }: Flow): void {
    const { lastUse } = this.assigner;
    const words = this.fn.operandWords;
    const bankBit = 1 << this.bank;
    for (let at = 0; at < body.length; at++) {
      const instruction = body[at];
      if ((instruction.needs & bankBit) === 0) continue;
      for (let i = instruction.firstUse; i < instruction.endOfUses; i++) lastUse[words[i]] = instruction.position;
    }
    for (let i = 0; i < liveOut.length; i++) lastUse[liveOut[i]] = end;
  }

  /** A word may be live only along other edges, and a phi may be reached only by the other bank's graph. */
  private releaseUnused({ liveIn, phis }: Flow, start: number): void {
    const { lastUse } = this.assigner;
    for (let i = 0; i < liveIn.length; i++) if (lastUse[liveIn[i]] < start) this.file.release(liveIn[i]);
    for (let i = 0; i < phis.length; i++) if (lastUse[phis[i].word] < start) this.file.release(phis[i].word);
  }

  private enter(block: MachineBlock, { preds, phis, liveIn, latch }: Flow): void {
    const { assigner, file } = this;
    const { loops } = assigner;
    file.position = block.start;
    while (loops.length > 0 && loops[loops.length - 1].end < block.start) loops.pop();
    if (latch >= 0) loops.push({ start: block.start, end: this.fn.blocks[latch].end });
    this.depths[block.index] = loops.length;
    const left = this.last.flow(this.bank).liveOut;
    if (preds.length === 1 && preds[0] === this.last && phis.length === 0 && left === liveIn) {
      this.entryRegisters.push(this.exitRegisters[this.last.index]);
      return;
    }
    this.releaseAll(left);
    if (preds.length > 0) {
      const location = this.loadExit(preds[0]);
      for (let i = 0; i < liveIn.length; i++) {
        if (location[liveIn[i]] !== NO_REGISTER) file.assign(liveIn[i], location[liveIn[i]]);
      }
      if (assigner.nextUse !== null && preds.length > 1) this.relieve(block, assigner.nextUse);
      if (phis.length > 0) this.placePhis(block, phis);
    }
    this.entryRegisters.push(this.registersOf(liveIn));
  }

  /** Leaves in memory what some way into the block has there, and what a crowded loop does not use. */
  private relieve(block: MachineBlock, nextUse: NextUse): void {
    const { assigner, file } = this;
    const { liveIn, latch, preds } = block.flow(this.bank);
    for (const pred of preds) {
      if (pred.index >= block.index) continue;
      const location = this.loadExit(pred);
      for (const word of liveIn) if (location[word] === NO_REGISTER) file.release(word);
    }
    if (latch < 0) return;
    let excess = -file.limit;
    for (let index = block.index; index <= latch; index++)
      excess = Math.max(excess, this.fn.blocks[index].flow(this.bank).pressure - file.limit);
    const resident = liveIn.filter((word) => file.location[word] !== NO_REGISTER);
    const surplus = excess - (liveIn.length - resident.length);
    if (surplus <= 0) return;
    const end = this.fn.blocks[latch].end;
    const unused = resident.filter((word) => nextUse.after(word, block.start) > end);
    unused.sort((a, b) => nextUse.after(b, end) - nextUse.after(a, end) || a - b);
    for (const word of unused.slice(0, surplus + 4)) assigner.spill(word);
  }

  private takeOperandsRegisters(phis: readonly Phi[], pred: MachineBlock, place: number): void {
    const { file } = this;
    const location = this.loadExit(pred);
    for (let i = 0; i < phis.length; i++) {
      const phi = phis[i];
      const operand = phi.operands[place];
      if (phi.register !== NO_REGISTER || operand === NO_WORD || this.fn.banks[operand] !== this.bank) continue;
      const register = location[operand];
      if (register !== NO_REGISTER && file.occupant[register] === NO_WORD && !file.isVcc(register))
        this.assigner.settle(phi.word, (phi.register = register));
    }
  }

  /** A phi takes an operand's register if it can. Those that find none at all start in memory. */
  private placePhis(block: MachineBlock, phis: readonly Phi[]): void {
    const { assigner, file, depths } = this;
    const { preds } = block.flow(this.bank);
    // Lanes leave a loop on any turn, so a copy on such an edge would run on every one.
    for (let place = 0; place < preds.length && preds[place].index < block.index; place++) {
      if (depths[preds[place].index] > depths[block.index]) this.takeOperandsRegisters(phis, preds[place], place);
    }
    for (let place = 0; place < preds.length && preds[place].index < block.index; place++)
      this.takeOperandsRegisters(phis, preds[place], place);
    for (const phi of phis) {
      if (phi.register !== NO_REGISTER) continue;
      let register = assigner.suggest(phi.word);
      if (register === NO_REGISTER || file.isVcc(register)) register = file.findFree(this.hints.end[phi.word], false);
      if (register === NO_REGISTER) assigner.spilled[phi.word] = 1;
      else assigner.settle(phi.word, (phi.register = register));
    }
  }
}
