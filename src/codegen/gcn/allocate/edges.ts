/**
 * Makes each edge deliver its phi operands and live words where the target block expects them, by one parallel copy.
 * Scalar copies go at the end of the source block, or in a block of their own. Vector copies go at the edge's marker,
 * with the lanes that go elsewhere switched off if the copies could hurt them.
 */
import { emptyList } from "../../../ir/lists.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Bank, MachineBlock, type MachineFunction, type MachineInstruction, NO_WORD, Role } from "../machine.ts";
import { NO_REGISTER } from "./hints.ts";
import { type Copy, inMemory, sequenceCopies } from "./parallel-copy.ts";
import type { Walk } from "./walk.ts";

/** New blocks, each to follow the block that is its key. */
export type EdgeBlocks = Map<MachineBlock, MachineBlock[]>;

/** `spares` are registers kept free for copies from memory to memory. */
export function reconcileEdges(walk: Walk, spares: readonly number[], edgeBlocks: EdgeBlocks): void {
  const { fn, file } = walk;
  const pending: (() => void)[] = [];
  for (const block of fn.blocks) {
    const { preds, phis } = block.flow(file.bank);
    if (preds.length < 2 && phis.length === 0) continue;
    preds.forEach((pred, place) => {
      const copies = copiesFor(walk, pred, block, place);
      if (copies.length === 0) return;
      const free = (): readonly number[] => (spares.length > 0 ? spares : freeRegisters(walk, pred, block));
      const code = sequenceCopies(fn, file.bank, copies, free);
      if (file.bank === Bank.Vector) insertAtMarker(walk, pred, block, copies, code);
      else pending.push(() => insertOnEdge(pred, block, code, edgeBlocks));
    });
  }
  for (const insert of pending) insert();
}

export function insertEdgeBlocks(fn: MachineFunction, edgeBlocks: EdgeBlocks): void {
  const blocks = emptyList<MachineBlock>();
  for (const block of fn.blocks) blocks.push(block, ...(edgeBlocks.get(block) ?? []));
  fn.setBlocks(blocks);
}

function copiesFor(walk: Walk, pred: MachineBlock, block: MachineBlock, place: number): Copy[] {
  const { fn, file } = walk;
  const location = walk.loadExit(pred);
  const copies: Copy[] = [];
  const add = (to: number, word: number): void => {
    const resident = fn.banks[word] === file.bank && location[word] !== NO_REGISTER;
    const from = resident ? location[word] : inMemory(word);
    if (from !== to) copies.push({ to, from });
  };
  const registers = walk.entryRegisters[block.index];
  const { liveIn, phis } = block.flow(file.bank);
  for (let i = 0; i < liveIn.length; i++) {
    if (registers[i] !== NO_REGISTER && registers[i] !== location[liveIn[i]]) add(registers[i], liveIn[i]);
  }
  for (const { word, operands, register } of phis) {
    if (operands[place] !== NO_WORD) add(register === NO_REGISTER ? inMemory(word) : register, operands[place]);
  }
  return copies;
}

function registersAtStart(walk: Walk, block: MachineBlock): number[] {
  return [...walk.entryRegisters[block.index], ...block.flow(walk.file.bank).phis.map((phi) => phi.register)];
}

/** One register, if there is one, that holds nothing on either side of the edge and costs nothing to use. */
function freeRegisters(walk: Walk, pred: MachineBlock, block: MachineBlock): number[] {
  const busy = new Set([...walk.exitRegisters[pred.index], ...registersAtStart(walk, block)]);
  for (let register = 0; register < walk.file.used; register++) {
    if (!busy.has(register) && walk.file.occupant[register] === NO_WORD) return [register];
  }
  return [];
}

function insertOnEdge(
  pred: MachineBlock,
  block: MachineBlock,
  code: MachineInstruction[],
  edgeBlocks: EdgeBlocks,
): void {
  const { succs } = pred.scalar;
  if (succs.length === 1) {
    for (const instruction of code) pred.body.push(instruction);
    return;
  }
  const between = new MachineBlock();
  between.body = code;
  between.scalar.preds.push(pred);
  between.scalar.succs.push(block);
  succs[succs.indexOf(block)] = between;
  block.scalar.preds[block.scalar.preds.indexOf(pred)] = between;
  // The one that the block falls into goes last, where it may fall further.
  const others = edgeBlocks.get(pred) ?? [];
  edgeBlocks.set(pred, succs[1] === between ? [...others, between] : [between, ...others]);
}

/** The copies write a register that lanes on the block's other edge need, or go through memory or a spare. */
function hurtsOtherLanes(
  walk: Walk,
  pred: MachineBlock,
  block: MachineBlock,
  copies: readonly Copy[],
  code: readonly MachineInstruction[],
): boolean {
  if (code.length !== copies.length || code.some(({ role }) => role !== Role.Real)) return true;
  const other = pred.vector.succs[pred.vector.succs[0] === block ? 1 : 0];
  const location = walk.loadExit(pred);
  const needed = new Set(registersAtStart(walk, other));
  for (const word of other.vector.liveIn) needed.add(location[word]);
  const place = other.vector.preds.indexOf(pred);
  for (const { operands } of other.vector.phis) {
    if (walk.fn.banks[operands[place]] === Bank.Vector) needed.add(location[operands[place]]);
  }
  return code.some(({ dst, opcode }) => needed.has(dst - Operand.Vgpr0) || opcode.name === "v_swap_b32");
}

function insertAtMarker(
  walk: Walk,
  pred: MachineBlock,
  block: MachineBlock,
  copies: readonly Copy[],
  code: MachineInstruction[],
): void {
  const { fn } = walk;
  const at = pred.body.findLastIndex(({ role, target }) => role === Role.Edge && target === block);
  const { src0: mask, neg: opposite, dst: saved } = pred.body[at];
  if (mask !== Operand.None && hurtsOtherLanes(walk, pred, block, copies, code)) {
    const narrow =
      opposite === 0
        ? [fn.instruction(fn.maskOpcode("s_and_saveexec_b64"), saved, mask)]
        : [
            fn.instruction(fn.maskOpcode("s_mov_b64"), saved, Operand.Exec),
            fn.instruction(fn.maskOpcode("s_andn2_b64"), Operand.Exec, Operand.Exec, mask),
          ];
    code.unshift(...narrow);
    code.push(fn.instruction(fn.maskOpcode("s_mov_b64"), Operand.Exec, saved));
  }
  pred.body.splice(at, 0, ...code);
}
