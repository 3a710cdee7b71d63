/** The shortest instructions that copy a register or load a constant. They leave SCC alone. */
import { Operand } from "../../isa/gcn/instruction.ts";
import { OperandType } from "../../isa/gcn/opcode.ts";
import { inlineConstant } from "../../isa/gcn/operands.ts";
import { reverseBits } from "../../support/bits.ts";
import { Bank, type MachineFunction, type MachineInstruction, type Ref } from "./machine.ts";

export function moveWord(fn: MachineFunction, bank: Bank, dst: Ref, source: Ref): MachineInstruction {
  return fn.instruction(bank === Bank.Scalar ? "s_mov_b32" : "v_mov_b32", dst, source);
}

export function moveConstant(fn: MachineFunction, bank: Bank, dst: Ref, value: number): MachineInstruction {
  const scalar = bank === Bank.Scalar;
  const inline = inlineConstant(fn.set, OperandType.B32, value, 0);
  if (inline !== Operand.None) return moveWord(fn, bank, dst, inline);
  if (scalar && value === (value << 16) >> 16) {
    const short = fn.instruction("s_movk_i32", dst);
    short.immediate = value;
    return short;
  }
  const reversed = inlineConstant(fn.set, OperandType.B32, reverseBits(value), 0);
  if (reversed !== Operand.None) return fn.instruction(scalar ? "s_brev_b32" : "v_bfrev_b32", dst, reversed);
  const long = moveWord(fn, bank, dst, Operand.Literal);
  long.literal = value;
  return long;
}
