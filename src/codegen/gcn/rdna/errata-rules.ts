/**
 * The dependencies that each generation of RDNA misses, from the RDNA 4 manual (section 5.7) and from the hardware bugs
 * that Mesa and LLVM list. A rule gives the cures that an instruction needs before it, and moves the state past both.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Format, isVectorAlu, OperandType, Trait } from "../../../isa/gcn/opcode.ts";
import { Generation } from "../../../target/chips.ts";
import { type MachineInstruction, Role } from "../machine.ts";
import { isScalarAlu, isTranscendental, isVectorMemory } from "../units.ts";
import { type DependencyState, Operands, Tracked } from "./dependency-state.ts";

export const enum Cure {
  /** What `s_waitcnt_depctr` can wait for: each is a field that is cleared to ask for it. */
  SaluWrites = 0x0001,
  ValuWritesVcc = 0x0002,
  MemoryReads = 0x001c,
  ValuWritesSgpr = 0x0e00,
  ValuWritesVgpr = 0xf000,
  Fields = 0xffff,
  /** These are instructions of their own. */
  AnySalu = 1 << 16,
  Stores = 1 << 17,
  AnyValu = 1 << 18,
  /** A vector instruction that is not dropped, as `v_nop` is. */
  RealValu = 1 << 19,
  AnyInstruction = 1 << 20,
}

/** A state's flags. */
export const enum Seen {
  /** gfx11.0: one bit goes with each vector instruction; until all have, a transcendental's result is not safe. */
  Transcendental = 0x3f,
  Valu = 1 << 6,
  ValuThenExecWrite = 1 << 7,
  MaskOverwritten = 1 << 8,
  /** gfx11: a memory instruction, and no vector instruction since. */
  Sending = 1 << 9,
  /** gfx10.1: the two kinds of access, and the same two with a branch since. */
  Lds = 1 << 10,
  Memory = 1 << 11,
  LdsThenBranch = Lds << 2,
  MemoryThenBranch = Memory << 2,
  Accesses = Lds | Memory | LdsThenBranch | MemoryThenBranch,
  ExecRead = 1 << 14,
  LaneWrite = 1 << 15,
  /** What the last vector instruction was. */
  Product = 1 << 16,
  CompareIntoExec = 1 << 17,
}

function leavesFunction({ role }: MachineInstruction): boolean {
  return role === Role.Call || role === Role.Return;
}

function isExec(code: number): boolean {
  return code >> 1 === Operand.Exec >> 1;
}

function isVcc(code: number): boolean {
  return code >> 1 === Operand.Vcc >> 1;
}

function writesExec({ opcode, dst, dst2 }: MachineInstruction): boolean {
  return (opcode.traits & Trait.WritesExec) !== 0 || isExec(dst) || isExec(dst2);
}

/** All but gfx10.3: the vector instructions that may not be neighbours. */
export function neighbourRule(state: DependencyState, instruction: MachineInstruction): number {
  const { opcode } = instruction;
  const { format } = opcode;
  const last = state.flags & (Seen.Product | Seen.CompareIntoExec);
  if ((last === 0 && format !== Format.Vop3p && format !== Format.Vopc) || !isVectorAlu(opcode)) return 0;
  const multiplies = format === Format.Vop3p && /^v_s?wmma/.test(opcode.name);
  let needed = 0;
  if ((last & Seen.CompareIntoExec) !== 0 && opcode.name.startsWith("v_permlane")) needed = Cure.RealValu;
  if ((last & Seen.Product) !== 0) {
    if (multiplies && readsProduct(state, instruction)) needed = Cure.AnyValu;
    state.clear(Tracked.Product);
  }
  state.flags &= opcode.name === "v_nop" ? ~Seen.Product : ~last;
  if (format === Format.Vopc && writesExec(instruction)) state.flags |= Seen.CompareIntoExec;
  if (multiplies) {
    state.flags |= Seen.Product;
    state.addAll(Tracked.Product, instruction, Operands.Results);
  }
  return needed;
}

/** To go on accumulating in the same registers is safe. */
function readsProduct(state: DependencyState, instruction: MachineInstruction): boolean {
  const { src2, dst } = instruction;
  if (src2 === dst) instruction.src2 = Operand.None;
  const reads = state.hasAny(Tracked.Product, instruction, Operands.Sources);
  instruction.src2 = src2;
  return reads;
}

/** gfx10.1. Set A has the SGPRs that vector memory instructions may still read, and B those of scalar ones. */
export function firstGenerationRule(state: DependencyState, instruction: MachineInstruction): number {
  const followsLaneWrite = (state.flags & Seen.LaneWrite) !== 0;
  state.flags &= ~Seen.LaneWrite;
  if (isVectorAlu(instruction.opcode)) return firstGenerationVector(state, instruction);
  const { format, traits, name } = instruction.opcode;
  const memory = isVectorMemory(instruction);
  const leaves = leavesFunction(instruction);
  let needed = followsLaneWrite && instruction.moreAddresses !== null ? Cure.AnyInstruction : 0;
  if (isScalarAlu(instruction) || format === Format.Smem) {
    if (!state.isEmpty(Tracked.A) && (leaves || state.hasAny(Tracked.A, instruction, Operands.ScalarResults))) {
      needed |= Cure.MemoryReads;
      state.clear(Tracked.A);
    }
    if (format === Format.Smem) state.addAll(Tracked.B, instruction, Operands.ScalarSources);
    else if (format !== Format.Sopk || !name.startsWith("s_waitcnt")) state.clear(Tracked.B);
    if ((traits & Trait.WritesExec) !== 0 || isExec(instruction.src0) || isExec(instruction.src1))
      state.flags |= Seen.ExecRead;
  }
  const clashes = leaves
    ? Seen.Accesses
    : format === Format.Ds
      ? Seen.MemoryThenBranch
      : memory
        ? Seen.LdsThenBranch
        : 0;
  if ((state.flags & clashes) !== 0) {
    needed |= Cure.Stores;
    state.flags &= ~Seen.Accesses;
  }
  if (memory || format === Format.Ds) {
    state.flags |= memory ? Seen.Memory : Seen.Lds;
    state.addAll(Tracked.A, instruction, Operands.ScalarSources);
    state.add(Tracked.A, Operand.Exec);
    state.add(Tracked.A, Operand.Exec + 1);
    state.add(Tracked.A, Operand.M0);
  }
  return needed;
}

function firstGenerationVector(state: DependencyState, instruction: MachineInstruction): number {
  let needed = 0;
  state.clear(Tracked.A);
  if (state.hasAny(Tracked.B, instruction, Operands.ScalarResults)) {
    needed = Cure.AnySalu;
    state.clear(Tracked.B);
  }
  if ((state.flags & Seen.ExecRead) !== 0 && writesExec(instruction)) {
    needed |= Cure.SaluWrites;
    state.flags &= ~Seen.ExecRead;
  }
  if (instruction.opcode.name === "v_writelane_b32") state.flags |= Seen.LaneWrite;
  return needed;
}

/** gfx11. Set A has the results of recent transcendentals, which gfx11.5 no longer minds. */
export function thirdGenerationRule(state: DependencyState, instruction: MachineInstruction): number {
  const { opcode } = instruction;
  const valu = isVectorAlu(opcode);
  const leaves = leavesFunction(instruction);
  let needed = 0;
  const recent = state.flags & Seen.Transcendental;
  if (recent !== 0 && (valu || leaves)) {
    if (leaves || state.hasAny(Tracked.A, instruction, Operands.Sources)) needed = Cure.ValuWritesVgpr;
    state.flags &= needed === 0 ? ~Seen.Transcendental : ~(Seen.Transcendental | Seen.Valu | Seen.ValuThenExecWrite);
    if (needed === 0 && recent > 1) state.flags |= recent >> 1;
    else state.clear(Tracked.A);
  }
  if (valu) {
    state.flags &= ~Seen.Sending;
    if (opcode.generation === Generation.Gfx11 && isTranscendental(instruction)) {
      state.flags |= Seen.Transcendental;
      state.addAll(Tracked.A, instruction, Operands.Results);
    }
  } else if (opcode.format === Format.LdsDirect) {
    // A parameter load can overtake an instruction that has yet to read the register.
    if ((state.flags & Seen.Sending) !== 0) needed |= Cure.MemoryReads;
    state.flags &= ~Seen.Sending;
  } else if (leaves || opcode.format >= Format.Ds) state.flags |= Seen.Sending;
  return needed;
}

/** gfx11 in waves of 64, which has two more. Set B has the SGPRs that were read as lane masks. */
export function wideThirdGenerationRule(state: DependencyState, instruction: MachineInstruction): number {
  const { opcode } = instruction;
  const valu = isVectorAlu(opcode);
  const leaves = leavesFunction(instruction);
  let needed = (state.flags & Seen.MaskOverwritten) !== 0 ? Cure.SaluWrites : 0;
  state.flags &= ~Seen.MaskOverwritten;
  // Results from both sides of a write of EXEC may be forwarded wrongly.
  if ((valu || leaves) && (state.flags & Seen.ValuThenExecWrite) !== 0) {
    needed |= Cure.ValuWritesVgpr;
    state.flags &= ~(Seen.Transcendental | Seen.Valu | Seen.ValuThenExecWrite);
    state.clear(Tracked.A);
  }
  needed |= thirdGenerationRule(state, instruction);
  if (valu) {
    state.flags |= Seen.Valu;
    const implied = (opcode.traits & Trait.ReadsVcc) !== 0 ? Operand.Vcc : Operand.None;
    const mask = opcode.sources[2] === OperandType.Mask ? instruction.src2 : implied;
    if (mask >= 0 && mask < Operand.Zero && mask !== Operand.Null) {
      state.add(Tracked.B, mask);
      state.add(Tracked.B, mask + 1);
    }
  } else if (isScalarAlu(instruction)) {
    if (state.hasAny(Tracked.B, instruction, Operands.ScalarResults)) state.flags |= Seen.MaskOverwritten;
    if ((state.flags & Seen.Valu) !== 0 && writesExec(instruction)) state.flags |= Seen.ValuThenExecWrite;
  }
  if (leaves) state.addEverything(Tracked.B);
  return needed;
}

/** gfx12. Set A has the SGPRs whose pair the vector unit has read; B and C those that each unit has written since. */
export function fourthGenerationRule(state: DependencyState, instruction: MachineInstruction): number {
  const valu = isVectorAlu(instruction.opcode);
  if (!valu && !isScalarAlu(instruction)) return 0;
  const { listed } = state;
  let needed = 0;
  for (let i = state.list(instruction, Operands.ScalarSources) - 1; i >= 0; i--) {
    const code = listed[i];
    if (state.has(Tracked.B, code)) needed |= Cure.SaluWrites;
    if (!valu || code >= Operand.M0) continue;
    if (state.has(Tracked.C, code)) needed |= isVcc(code) ? Cure.ValuWritesVcc : Cure.ValuWritesSgpr;
    state.add(Tracked.A, code);
    state.add(Tracked.A, code ^ 1);
  }
  if (leavesFunction(instruction)) {
    if (!state.isEmpty(Tracked.B)) needed |= Cure.SaluWrites;
    if (!state.isEmpty(Tracked.C)) needed |= Cure.ValuWritesVcc | Cure.ValuWritesSgpr;
    state.addEverything(Tracked.A);
  }
  if (needed !== 0) forgetAwaitedWrites(state, needed);
  for (let i = state.list(instruction, Operands.ScalarResults) - 1; i >= 0; i--) {
    const code = listed[i];
    if (code < Operand.M0 && state.has(Tracked.A, code)) state.add(valu ? Tracked.C : Tracked.B, code);
  }
  return needed;
}

function forgetAwaitedWrites(state: DependencyState, awaited: number): void {
  if ((awaited & Cure.SaluWrites) !== 0) state.clear(Tracked.B);
  const keepsVcc = (awaited & Cure.ValuWritesVcc) === 0;
  const keepsLow = keepsVcc && state.has(Tracked.C, Operand.Vcc);
  const keepsHigh = keepsVcc && state.has(Tracked.C, Operand.Vcc + 1);
  if ((awaited & Cure.ValuWritesSgpr) !== 0) state.clear(Tracked.C);
  state.remove(Tracked.C, Operand.Vcc);
  state.remove(Tracked.C, Operand.Vcc + 1);
  if (keepsLow) state.add(Tracked.C, Operand.Vcc);
  if (keepsHigh) state.add(Tracked.C, Operand.Vcc + 1);
}
