/**
 * After allocation: fills in each inline assembly statement's operands, assembles it, and puts its instructions in its
 * place. Unlike LLVM, later passes then see them, and give them the waits and wait states that they need. Code that
 * branches must stay as it is, so it gets every wait beforehand instead.
 */
import { encodedWords } from "../../isa/gcn/encode.ts";
import { type Instruction, Operand, operandAt } from "../../isa/gcn/instruction.ts";
import { Place, PLACES, Trait } from "../../isa/gcn/opcode.ts";
import { registerCount } from "../../isa/gcn/operands.ts";
import { registerName } from "../../isa/gcn/registers.ts";
import { SkerryError } from "../../support/diagnostics.ts";
import { Generation } from "../../target/chips.ts";
import {
  type AssemblyOperand,
  type AssemblyStatement,
  Drain,
  type MachineFunction,
  MachineInstruction,
  Memory,
  type Pinned,
  Role,
  sizeOf,
} from "./machine.ts";
import type { Fixup } from "../../target/program.ts";

export type InlineAssembler = (text: string) => { instructions: readonly Instruction[]; fixups: readonly Fixup[] };

/** More than any rule asks for. */
const ALL_WAIT_STATES = 5;

export function spliceAssembly(fn: MachineFunction): void {
  if (!fn.hasClobbers) return;
  for (const block of fn.blocks) {
    block.body = block.body.flatMap((instruction) =>
      instruction.assembly === null ? instruction : instructionsOf(fn, instruction),
    );
  }
}

function operandText(fn: MachineFunction, operand: AssemblyOperand, pinned: Pinned): string {
  if ("text" in operand) return operand.text;
  if ("register" in operand) return registerName(fn.set.scalars, operand.register, operand.size);
  if ("use" in operand)
    return registerName(fn.set.scalars, pinned.useRegisters[operand.use], sizeOf(pinned.uses[operand.use]));
  return registerName(fn.set.scalars, pinned.defRegisters[operand.def], sizeOf(pinned.defs[operand.def]));
}

function instructionsOf(fn: MachineFunction, marker: MachineInstruction): MachineInstruction[] {
  const { text, operands, origin } = marker.assembly as AssemblyStatement;
  const filled = text
    .replace(/;.*/g, "")
    .replace(/\$(?:\$|(\d+)|\{(\d*)(?::(\w+))?\})/g, (whole, plain?: string, braced?: string, modifier?: string) => {
      if (whole === "$$") return "$";
      if (modifier === "uid") return `${marker.position}`;
      if (modifier === "comment") return ";";
      const operand = operands.at(Number(plain ?? braced));
      if (operand === undefined) throw fn.source.error(`the inline assembly has no operand ${whole}`, origin);
      return `${modifier === "n" ? "-" : ""}${operandText(fn, operand, marker.pinned as Pinned)}`;
    });
  let assembled: ReturnType<InlineAssembler>;
  try {
    assembled = fn.assemble(filled);
  } catch (error) {
    if (!(error instanceof SkerryError)) throw error;
    const [{ message, location }] = error.diagnostics;
    throw fn.source.error(`in inline assembly: ${message}${location ? ` (${location.lineText.trim()})` : ""}`, origin);
  }

  const branches = assembled.instructions.some(
    ({ opcode }) => (opcode.traits & Trait.Branch) !== 0 || opcode.name === "s_getpc_b64",
  );
  let end = 0;
  const code = assembled.instructions.map((instruction) => {
    const copy = Object.assign(new MachineInstruction(instruction.opcode), instruction);
    end += 4 * encodedWords(instruction);
    const fixup = assembled.fixups.find(({ offset }) => offset === end - 4);
    copy.symbol = fixup === undefined ? null : { name: fixup.symbol, kind: fixup.kind, addend: fixup.addend };
    copy.role = branches ? Role.Verbatim : Role.Assembly;
    // Nothing says where its addresses point.
    copy.memory = Memory.All;
    countRegisters(fn, copy);
    return copy;
  });
  if (!branches) return code;
  const pause = (): MachineInstruction =>
    Object.assign(fn.instruction("s_nop"), { immediate: ALL_WAIT_STATES - 1, drain: Drain.Everything });
  // A branch to the statement's end lands on the second pause.
  return [pause(), ...(fn.target.generation >= Generation.Gfx10 ? settleEachStep(fn, code) : code), pause()];
}

/**
 * Whether RDNA misses a dependency can turn on the registers that allocation chose, which the author could not know. So
 * every instruction is followed by a wait for all of them, and the branches are aimed again. Code that reads the
 * program counter, counts its own instructions or branches out of itself cannot be spread out like this.
 */
function settleEachStep(fn: MachineFunction, code: MachineInstruction[]): MachineInstruction[] {
  const starts = [0];
  for (const instruction of code) starts.push(starts[starts.length - 1] + encodedWords(instruction));
  const targets = code.map(({ opcode, immediate }, i) =>
    (opcode.traits & Trait.Branch) === 0 ? i : starts.indexOf(starts[i + 1] + immediate),
  );
  if (targets.includes(-1) || code.some(({ opcode }) => opcode.name === "s_getpc_b64" || opcode.name === "s_clause"))
    return code;
  return code.flatMap((instruction, i) => {
    if ((instruction.opcode.traits & Trait.Branch) !== 0) instruction.immediate += targets[i] - i;
    return [instruction, Object.assign(fn.instruction("s_waitcnt_depctr"), { role: Role.Verbatim })];
  });
}

/** The text may name registers that no constraint does. */
function countRegisters(fn: MachineFunction, instruction: MachineInstruction): void {
  for (let place = Place.Dst; place < PLACES; place++) {
    const code = operandAt(instruction, place);
    const end = code + registerCount(fn.set, instruction, place);
    if (code >= Operand.Vgpr0) fn.vectorRegisters = Math.max(fn.vectorRegisters, end - Operand.Vgpr0);
    else if (code >> 1 === Operand.Vcc >> 1) fn.usesVcc = true;
    else if (code >= 0 && code < Operand.Vcc && registerName(fn.set.scalars, code, 1) === `s${code}`)
      fn.scalarRegisters = Math.max(fn.scalarRegisters, end);
  }
  if ((instruction.opcode.traits & Trait.ReadsVcc) !== 0) fn.usesVcc = true;
}
