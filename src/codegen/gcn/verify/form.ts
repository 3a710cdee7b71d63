/**
 * Checks the machine IR after a pass. Always: its two graphs. While operands are virtual: their banks and sizes, that a
 * word is defined before it is read and a vector word only once, and that each edge has a place for its copies.
 * Afterwards: that nothing virtual is left.
 */
import { Operand, operandAt } from "../../../isa/gcn/instruction.ts";
import { Format, Place, PLACES } from "../../../isa/gcn/opcode.ts";
import { registerCount } from "../../../isa/gcn/operands.ts";
import {
  Bank,
  Condition,
  isVirtual,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  NO_WORD,
  type Ref,
  Role,
  sizeOf,
} from "../machine.ts";

export function verifyMachineFunction(fn: MachineFunction): void {
  const defined = fn.blocks[0].body[0]?.role === Role.Entry ? new Uint8Array(fn.wordCount) : null;
  for (const block of fn.blocks) {
    const fault = graphFault(fn, block) ?? (defined === null ? leftOver(block) : virtualFault(fn, block, defined));
    if (fault !== null) throw new Error(`@${fn.source.name}, b${block.index}: ${fault}`);
  }
}

function graphFault(fn: MachineFunction, block: MachineBlock): string | null {
  const { succs } = block.scalar;
  if (fn.blocks[block.index] !== block) return "its index is wrong";
  if (succs.length > 2 || (block.condition !== Condition.Always) !== (succs.length === 2))
    return "its branch does not fit its successors";
  return edgeFault(fn, block, Bank.Scalar);
}

function edgeFault(fn: MachineFunction, block: MachineBlock, graph: Bank): string | null {
  const { succs, preds } = block.flow(graph);
  for (const succ of succs) {
    if (fn.blocks[succ.index] !== succ) return "it goes to a block that is not in the function";
    if (!succ.flow(graph).preds.includes(block)) return `b${succ.index} does not know of it`;
  }
  for (const pred of preds) if (!pred.flow(graph).succs.includes(block)) return `b${pred.index} does not go to it`;
  return null;
}

function leftOver({ body, scalar, vector }: MachineBlock): string | null {
  if (scalar.phis.length + vector.phis.length > 0) return "a phi is left";
  for (let i = 0; i < body.length; i++) {
    const { role, dst, dst2, src0, src1, src2, src3, opcode } = body[i];
    if (role === Role.Entry || role === Role.Edge || role === Role.Undefined || role >= Role.Spill)
      return "a marker is left";
    if (isVirtual(Math.max(dst, dst2, src0, src1, src2, src3))) return `${opcode.name} has a virtual operand`;
  }
  return null;
}

function virtualFault(fn: MachineFunction, block: MachineBlock, defined: Uint8Array): string | null {
  const fault =
    edgeFault(fn, block, Bank.Vector) ??
    phiFault(fn, block, Bank.Scalar, defined) ??
    phiFault(fn, block, Bank.Vector, defined) ??
    markerFault(block);
  if (fault !== null) return fault;
  for (const instruction of block.body) {
    const own = wordFault(fn, instruction, defined) ?? operandFault(fn, instruction);
    if (own !== null) return `${instruction.opcode.name} ${own}`;
  }
  return null;
}

function phiFault(fn: MachineFunction, block: MachineBlock, bank: Bank, defined: Uint8Array): string | null {
  const { phis, preds } = block.flow(bank);
  for (const { word, operands } of phis) {
    if (fn.banks[word] !== bank || defined[word] === 1) return "a phi's word is not its own";
    if (operands.length !== preds.length) return "a phi's operands do not match the predecessors";
    for (let i = 0; i < operands.length; i++) {
      if (operands[i] === NO_WORD || fn.banks[operands[i]] === Bank.Constant) continue;
      if (fn.banks[operands[i]] !== bank) return "a phi's operand is of the other bank";
      if (preds[i].index < block.index && defined[operands[i]] === 0) return "a phi's operand has no definition";
    }
    defined[word] = 1;
  }
  return null;
}

function markerFault({ body, vector }: MachineBlock): string | null {
  for (const succ of vector.succs) {
    if (succ.vector.preds.length < 2 && succ.vector.phis.length === 0) continue;
    if (body.findLastIndex(({ role, target }) => role === Role.Edge && target === succ) < 0)
      return `its edge to b${succ.index} has no marker`;
  }
  return null;
}

function wordFault(fn: MachineFunction, instruction: MachineInstruction, defined: Uint8Array): string | null {
  const uses = instruction.useCount;
  for (let i = 0; i < uses + instruction.defCount; i++) {
    const ref = i < uses ? instruction.use(i) : instruction.def(i - uses);
    if (!isVirtual(ref)) continue;
    const bank = fn.bankOf(ref);
    for (let k = 0; k < sizeOf(ref); k++) {
      const word = fn.word(ref, k);
      if (fn.banks[word] !== bank || bank === Bank.Constant) return "has an operand of no one bank";
      if (i < uses && defined[word] === 0) return `reads %${word} before its definition`;
      if (i >= uses && bank === Bank.Vector && defined[word] === 1) return `defines %${word} again`;
      defined[word] = 1;
    }
  }
  return null;
}

function operandFault(fn: MachineFunction, instruction: MachineInstruction): string | null {
  const { role, opcode, tied, dst } = instruction;
  if (role !== Role.Real) return null;
  for (let place: Place = 0; place < PLACES; place++) {
    const ref: Ref = operandAt(instruction, place);
    // A source that is only there to be tied has no place in the encoding.
    if (!isVirtual(ref) || place === Place.Src0 + tied) continue;
    if (opcode.format <= Format.Smem && fn.bankOf(ref) === Bank.Vector) return "has a VGPR for an operand";
    const wanted = registerCount(fn.set, instruction, place);
    // A compare-and-swap writes half of the source that it is tied to, and an erratum pads images' halves.
    const mayBeLonger = (place === Place.Dst && tied >= 0) || opcode.format === Format.Mimg;
    if (mayBeLonger ? sizeOf(ref) < wanted : sizeOf(ref) !== wanted)
      return `has ${sizeOf(ref)} words for an operand of ${wanted}`;
  }
  const source = tied < 0 ? Operand.None : instruction.source(tied);
  if (isVirtual(dst) && isVirtual(source) && (fn.bankOf(source) !== fn.bankOf(dst) || sizeOf(source) < sizeOf(dst)))
    return "is tied to a source that cannot hold its result";
  return null;
}
