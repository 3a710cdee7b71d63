import type { Instruction } from "../../../isa/gcn/instruction.ts";
import type { Target } from "../../../target/target.ts";
import { notEmulated } from "../machine.ts";
import type { Action } from "../wave.ts";

export function compileMatrix({ opcode }: Instruction, _target: Target): Action {
  throw notEmulated(opcode.mnemonic);
}
