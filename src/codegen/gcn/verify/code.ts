/** Checks finished instructions by the assembler's rules, and against the registers that the function declares. */
import { checkInstruction } from "../../../isa/gcn/check.ts";
import { type Instruction, Operand, operandAt } from "../../../isa/gcn/instruction.ts";
import { type Place, PLACES } from "../../../isa/gcn/opcode.ts";
import { registerCount } from "../../../isa/gcn/operands.ts";
import { isOperand } from "../../../isa/gcn/registers.ts";
import { type MachineFunction, Role } from "../machine.ts";

export function verifyCode(fn: MachineFunction): void {
  for (const { index, body } of fn.blocks) {
    for (const instruction of body) {
      // Inline assembly has been through the assembler, and may name any register.
      if (instruction.role === Role.Assembly || instruction.role === Role.Verbatim) continue;
      const { partner, opcode } = instruction;
      const fault =
        checkInstruction(fn.set, instruction)?.message ??
        registerFault(fn, instruction) ??
        (partner && registerFault(fn, partner));
      if (fault !== null) throw new Error(`@${fn.source.name}, b${index}: ${opcode.name}: ${fault}`);
    }
  }
}

function registerFault(fn: MachineFunction, instruction: Instruction): string | null {
  const { scalars } = fn.set;
  for (let place: Place = 0; place < PLACES; place++) {
    const code = operandAt(instruction, place);
    if (code === Operand.None || (code >= Operand.M0 && code < Operand.Vgpr0)) continue;
    const count = registerCount(fn.set, instruction, place);
    if (count === 0) continue;
    if (!isOperand(scalars, code, count)) return "an operand is misaligned, or is no register of this chip";
    if (code >= Operand.Vgpr0 && code + count > Operand.Vgpr0 + fn.vectorRegisters) return "a VGPR is not declared";
    if (code < scalars.sgprs && code + count > fn.scalarRegisters) return "an SGPR is not declared";
    if (code >> 1 === Operand.Vcc >> 1 && !fn.usesVcc) return "VCC is not declared";
  }
  return null;
}
