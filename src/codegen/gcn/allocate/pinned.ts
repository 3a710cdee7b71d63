/** Places the operands that a calling convention, the hardware or inline assembly wants in certain registers. */
import { bankOfRegister } from "../calling-convention.ts";
import { ANY_REGISTER, type Bank, type MachineInstruction, NO_WORD, type Pinned, Role, sizeOf } from "../machine.ts";
import type { Assigner } from "./assigner.ts";
import { NO_REGISTER } from "./hints.ts";
import { BLOCKED, codeOf } from "./register-file.ts";

export function placePinnedUses(assigner: Assigner, pinned: Pinned, isAssembly: boolean): void {
  const { fn, file } = assigner;
  const { bank } = file;
  const { uses, useRegisters, ties } = pinned;
  for (let i = 0; i < uses.length; i++) {
    if (!fn.isIn(bank, uses[i]) || useRegisters[i] === ANY_REGISTER) continue;
    assigner.gather(uses[i], pinnedRegister(assigner, useRegisters[i], sizeOf(uses[i])), false);
  }
  // Inline assembly may write these before it has read its other operands.
  if (isAssembly)
    evictAll(
      assigner,
      lostRegisters(bank, pinned).filter((register) => !file.isLocked(register)),
    );
  for (let i = 0; i < uses.length; i++) {
    if (!fn.isIn(bank, uses[i]) || useRegisters[i] !== ANY_REGISTER) continue;
    useRegisters[i] = codeOf(bank, assigner.placeTuple(uses[i], [...ties.values()].includes(i)));
  }
}

export function placePinnedResults(
  assigner: Assigner,
  { role, earlyClobber }: MachineInstruction,
  pinned: Pinned,
): void {
  const { fn, file } = assigner;
  const { bank } = file;
  const { defs, defRegisters, useRegisters, ties } = pinned;
  if (defs.length === 0 && pinned.clobbers.length === 0) return;
  const lost = lostRegisters(bank, pinned);
  evictAll(assigner, lost);
  // What inline assembly clobbers may be a register that a caller wants kept.
  if (role === Role.Assembly) for (const register of lost) if (register < file.limit) file.touch(register);
  for (const [def, use] of ties) if (fn.isIn(bank, defs[def])) defRegisters[def] = useRegisters[use];
  for (let i = 0; i < defs.length; i++) {
    if (!fn.isIn(bank, defs[i]) || defRegisters[i] === ANY_REGISTER) continue;
    assigner.placeResult(defs[i], pinnedRegister(assigner, defRegisters[i], sizeOf(defs[i])), NO_REGISTER, false);
  }
  const apart = earlyClobber || defs.length > 1 || lost.length > 0;
  for (let i = 0; i < defs.length; i++) {
    if (!fn.isIn(bank, defs[i]) || defRegisters[i] !== ANY_REGISTER) continue;
    defRegisters[i] = codeOf(bank, assigner.placeResult(defs[i], NO_REGISTER, NO_REGISTER, apart));
  }
}

/** All are locked first, so that nothing moves from one of them to another. */
function evictAll(assigner: Assigner, registers: readonly number[]): void {
  const { file } = assigner;
  for (const register of registers) file.lock(register, 1);
  for (const register of registers) if (file.occupant[register] > NO_WORD) assigner.evict(file.occupant[register]);
}

function pinnedRegister({ fn, file }: Assigner, code: number, size: number): number {
  const register = code - codeOf(file.bank, 0);
  for (let k = 0; k < size; k++) {
    if (file.occupant[register + k] !== BLOCKED) continue;
    const name = `${"sv"[file.bank]}${register}`;
    throw fn.source.error(`@${fn.source.name} needs an operand in ${name}, which is reserved or beyond its limit`);
  }
  return register;
}

/** Those that an instruction clobbers, and those that its results must go to. */
function lostRegisters(bank: Bank, { defs, defRegisters, clobbers }: Pinned): number[] {
  const codes = clobbers.slice();
  for (let i = 0; i < defs.length; i++) {
    if (defRegisters[i] !== ANY_REGISTER) for (let k = 0; k < sizeOf(defs[i]); k++) codes.push(defRegisters[i] + k);
  }
  const lost: number[] = [];
  for (const code of codes) if (bankOfRegister(code) === bank) lost.push(code - codeOf(bank, 0));
  return lost;
}
