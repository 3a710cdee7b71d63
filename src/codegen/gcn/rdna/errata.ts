/**
 * RDNA interlocks what GCN left to `s_nop`, but each generation has dependencies that it misses. These last until some
 * event, however far off, so a forward data-flow pass tracks them. The rules are from the RDNA 4 manual (section 5.7)
 * and from the hardware bugs that Mesa and LLVM list.
 */
import { type Instruction, Operand, operandAt } from "../../../isa/gcn/instruction.ts";
import type { InstructionSet } from "../../../isa/gcn/instruction-set.ts";
import { Format, isVectorAlu, OperandType, Place, PLACES, Trait } from "../../../isa/gcn/opcode.ts";
import { registerCount } from "../../../isa/gcn/operands.ts";
import { Generation } from "../../../target/chips.ts";
import { type MachineFunction, type MachineInstruction, Role } from "../machine.ts";
import { isScalarAlu, isTranscendental, isVectorMemory } from "../units.ts";

/** What `s_waitcnt_depctr` can wait for: each is a field that is cleared to ask for it. */
const enum Dependency {
  SaluWrites = 0x0001,
  ValuWritesVcc = 0x0002,
  MemoryReads = 0x001c,
  ValuWritesSgpr = 0x0e00,
  ValuWritesVgpr = 0xf000,
  /** The other cures, which are instructions of their own. */
  AnySalu = 1 << 16,
  Stores = 1 << 17,
}

/** Sets of operand codes, sixteen words each, in one array so that paths merge by a plain OR. */
const enum Tracked {
  A = 0,
  B = 16,
  C = 32,
  /** One word of flags. */
  Flags = 48,
}

const STATE_WORDS = Tracked.Flags + 1;

class State {
  readonly words = new Int32Array(STATE_WORDS);

  constructor(private readonly isa: InstructionSet) {}

  get flags(): number {
    return this.words[Tracked.Flags];
  }

  set flags(flags: number) {
    this.words[Tracked.Flags] = flags;
  }

  add(set: Tracked, code: number): void {
    this.words[set + (code >> 5)] |= 1 << code;
  }

  has(set: Tracked, code: number): boolean {
    return (this.words[set + (code >> 5)] & (1 << code)) !== 0;
  }

  isEmpty(set: Tracked): boolean {
    for (let i = set; i < set + 16; i++) if (this.words[i] !== 0) return false;
    return true;
  }

  fill(set: Tracked, bits: number): void {
    this.words.fill(bits, set, set + 16);
  }

  /** Whether `test` holds for any register that the instruction writes, or else reads. */
  some(instruction: Instruction, written: boolean, test: (code: number, place: Place) => boolean | void): boolean {
    for (let place = written ? Place.Dst : Place.Src0; place < (written ? Place.Src0 : PLACES); place++) {
      const first = operandAt(instruction, place);
      if (first < 0 || first === Operand.Null || (first >= Operand.Zero && first < Operand.Vgpr0)) continue;
      for (let k = registerCount(this.isa, instruction, place) - 1; k >= 0; k--)
        if (test(first + k, place) === true) return true;
    }
    if (instruction.partner !== null && this.some(instruction.partner, written, test)) return true;
    const { traits } = instruction.opcode;
    if (written) return (traits & Trait.WritesExec) !== 0 && test(Operand.Exec, Place.Dst) === true;
    return (traits & Trait.ReadsVcc) !== 0 && test(Operand.Vcc, Place.Src3) === true;
  }
}

/** Gives the dependencies to wait for before an instruction, and moves the state past both. */
type Rule = (state: State, instruction: MachineInstruction) => number;

function leavesFunction({ role }: MachineInstruction): boolean {
  return role === Role.Call || role === Role.Return;
}

const enum Seen {
  Lds = 1,
  Memory = 2,
  /** The same two, with a branch since. */
  LdsThenBranch = 4,
  MemoryThenBranch = 8,
}

/** gfx10.1. Set A has the SGPRs that vector memory instructions may still read, and B those of scalar ones. */
function firstGenerationRule(state: State, instruction: MachineInstruction): number {
  const { format } = instruction.opcode;
  const memory = isVectorMemory(instruction);
  const leaves = leavesFunction(instruction);
  let needed = 0;
  if (isScalarAlu(instruction) || format === Format.Smem) {
    if (leaves ? !state.isEmpty(Tracked.A) : state.some(instruction, true, (code) => state.has(Tracked.A, code)))
      needed |= Dependency.MemoryReads;
  }
  if (isVectorAlu(instruction.opcode) && state.some(instruction, true, (code) => state.has(Tracked.B, code)))
    needed |= Dependency.AnySalu;
  const clashes = leaves ? 15 : format === Format.Ds ? Seen.MemoryThenBranch : memory ? Seen.LdsThenBranch : 0;
  if ((state.flags & clashes) !== 0) needed |= Dependency.Stores;

  if ((needed & Dependency.Stores) !== 0) state.flags = 0;
  if ((needed & Dependency.MemoryReads) !== 0 || isVectorAlu(instruction.opcode)) state.fill(Tracked.A, 0);
  if (
    (needed & Dependency.AnySalu) !== 0 ||
    (isScalarAlu(instruction) && !instruction.opcode.name.startsWith("s_waitcnt"))
  )
    state.fill(Tracked.B, 0);
  if (memory || format === Format.Ds) {
    state.flags |= memory ? Seen.Memory : Seen.Lds;
    state.some(instruction, false, (code) => {
      if (code < Operand.Vgpr0) state.add(Tracked.A, code);
    });
    for (const code of [Operand.Exec, Operand.Exec + 1, Operand.M0]) state.add(Tracked.A, code);
  }
  if (format === Format.Smem) state.some(instruction, false, (code) => state.add(Tracked.B, code));
  return needed;
}

const enum Recent {
  /** One bit goes with each vector instruction; until all have, a transcendental's result is not safe. */
  Transcendental = 0x3f,
  Valu = 1 << 8,
  ValuThenExecWrite = 1 << 9,
  MaskOverwritten = 1 << 10,
}

/** gfx11. Set A has the results of recent transcendentals, and B the SGPRs that were read as lane masks. */
function thirdGenerationRule(transcendentals: boolean, wave64: boolean): Rule {
  return (state, instruction) => {
    const { opcode } = instruction;
    const valu = isVectorAlu(opcode);
    const leaves = leavesFunction(instruction);
    let needed = (state.flags & Recent.MaskOverwritten) !== 0 ? Dependency.SaluWrites : 0;
    state.flags &= ~Recent.MaskOverwritten;
    const unsafe = (state.flags & Recent.Transcendental) !== 0;
    if (unsafe && (leaves || (valu && state.some(instruction, false, (code) => state.has(Tracked.A, code)))))
      needed |= Dependency.ValuWritesVgpr;
    // In wave64, results from both sides of a write of EXEC may be forwarded wrongly.
    if ((valu || leaves) && (state.flags & Recent.ValuThenExecWrite) !== 0) needed |= Dependency.ValuWritesVgpr;
    if ((needed & Dependency.ValuWritesVgpr) !== 0) state.flags = 0;
    if (valu) state.flags = (state.flags & ~Recent.Transcendental) | ((state.flags & Recent.Transcendental) >> 1);
    if (unsafe && (state.flags & Recent.Transcendental) === 0) state.fill(Tracked.A, 0);

    if (transcendentals && isTranscendental(instruction)) {
      state.flags |= Recent.Transcendental;
      state.some(instruction, true, (code) => state.add(Tracked.A, code));
    }
    if (!wave64) return needed;
    if (valu) {
      state.flags |= Recent.Valu;
      state.some(instruction, false, (code, place) => {
        if (place === Place.Src3 || opcode.types[place] === OperandType.Mask) state.add(Tracked.B, code);
      });
    } else if (isScalarAlu(instruction)) {
      if (state.some(instruction, true, (code) => state.has(Tracked.B, code))) state.flags |= Recent.MaskOverwritten;
      if ((state.flags & Recent.Valu) !== 0 && state.some(instruction, true, (code) => code >> 1 === Operand.Exec >> 1))
        state.flags |= Recent.ValuThenExecWrite;
    }
    if (leaves) state.fill(Tracked.B, -1);
    return needed;
  };
}

/** gfx12. Set A has the SGPRs whose pair the vector unit has read; B and C those that each unit has written since. */
function fourthGenerationRule(state: State, instruction: MachineInstruction): number {
  const valu = isVectorAlu(instruction.opcode);
  if (!valu && !isScalarAlu(instruction)) return 0;
  const valuWrite = (code: number): number =>
    code >> 1 === Operand.Vcc >> 1 ? Dependency.ValuWritesVcc : Dependency.ValuWritesSgpr;
  let needed = 0;
  state.some(instruction, false, (code) => {
    if (state.has(Tracked.B, code)) needed |= Dependency.SaluWrites;
    if (valu && state.has(Tracked.C, code)) needed |= valuWrite(code);
  });
  if (leavesFunction(instruction)) {
    if (!state.isEmpty(Tracked.B)) needed |= Dependency.SaluWrites;
    if (!state.isEmpty(Tracked.C)) needed |= Dependency.ValuWritesVcc | Dependency.ValuWritesSgpr;
    state.fill(Tracked.A, -1);
  }
  if ((needed & Dependency.SaluWrites) !== 0) state.fill(Tracked.B, 0);
  const vccBits = 3 << Operand.Vcc;
  const vccWord = Tracked.C + (Operand.Vcc >> 5);
  if ((needed & Dependency.ValuWritesVcc) !== 0) state.words[vccWord] &= ~vccBits;
  if ((needed & Dependency.ValuWritesSgpr) !== 0) {
    const kept = state.words[vccWord] & vccBits;
    state.fill(Tracked.C, 0);
    state.words[vccWord] = kept;
  }
  if (valu)
    state.some(instruction, false, (code) => {
      if (code >= Operand.M0) return;
      state.add(Tracked.A, code);
      state.add(Tracked.A, code ^ 1);
    });
  state.some(instruction, true, (code) => {
    if (code < Operand.M0 && state.has(Tracked.A, code)) state.add(valu ? Tracked.C : Tracked.B, code);
  });
  return needed;
}

function ruleFor({ target: { generation, features } }: MachineFunction): Rule | null {
  if (generation >= Generation.Gfx12) return fourthGenerationRule;
  const wave64 = features.waveSize === 64;
  if (generation === Generation.Gfx11 || (generation === Generation.Gfx11_5 && wave64)) {
    return thirdGenerationRule(generation === Generation.Gfx11, wave64);
  }
  return generation === Generation.Gfx10 ? firstGenerationRule : null;
}

function cures(fn: MachineFunction, needed: number): MachineInstruction[] {
  const code: MachineInstruction[] = [];
  if ((needed & 0xffff) !== 0)
    code.push(Object.assign(fn.instruction("s_waitcnt_depctr"), { immediate: ~needed & 0xffff }));
  if ((needed & Dependency.AnySalu) !== 0) code.push(fn.instruction("s_mov_b32", Operand.Null, Operand.Zero));
  if ((needed & Dependency.Stores) !== 0) code.push(fn.instruction("s_waitcnt_vscnt", Operand.None, Operand.Null));
  return code;
}

/** For code that is added after this pass: what makes a scalar write safe to read, whatever came before. */
export function afterScalarWrite(fn: MachineFunction): MachineInstruction[] {
  return fn.target.generation >= Generation.Gfx12 ? cures(fn, Dependency.SaluWrites) : [];
}

/** A matrix multiply whose factors the one before has written must have some other vector instruction between them. */
function separateMultiplies(fn: MachineFunction, body: MachineInstruction[]): MachineInstruction[] {
  const isMultiply = ({ opcode }: MachineInstruction): boolean =>
    opcode.format === Format.Vop3p && /^v_s?wmma/.test(opcode.name);
  if (!body.some(isMultiply)) return body;
  const state = new State(fn.set);
  // What came before the block is not known.
  state.fill(Tracked.A, -1);
  return body.flatMap((instruction) => {
    if (!isVectorAlu(instruction.opcode)) return instruction;
    const isFresh = (code: number, place: Place): boolean =>
      state.has(Tracked.A, code) && (place !== Place.Src2 || instruction.src2 !== instruction.dst);
    const clashes = isMultiply(instruction) && state.some(instruction, false, isFresh);
    state.fill(Tracked.A, 0);
    if (isMultiply(instruction)) state.some(instruction, true, (code) => state.add(Tracked.A, code));
    return clashes ? [fn.instruction("v_nop"), instruction] : instruction;
  });
}

export function avoidErrata(fn: MachineFunction): void {
  if (fn.target.generation >= Generation.Gfx11)
    for (const block of fn.blocks) block.body = separateMultiplies(fn, block.body);
  const rule = ruleFor(fn);
  if (rule === null) return;
  const { blocks, target } = fn;
  const state = new State(fn.set);
  const entries = new Int32Array(blocks.length * STATE_WORDS);
  // The vector unit may have read any SGPR in the caller.
  if (fn.isCallable && target.generation >= Generation.Gfx11) {
    const set = target.generation >= Generation.Gfx12 ? Tracked.A : Tracked.B;
    entries.fill(-1, set, set + 16);
  }
  const bodies: MachineInstruction[][] = [];
  for (let index = 0; index < blocks.length; index++) {
    const { body, scalar } = blocks[index];
    state.words.set(entries.subarray(index * STATE_WORDS, (index + 1) * STATE_WORDS));
    const out: MachineInstruction[] = (bodies[index] = []);
    for (const instruction of body) {
      const needed = rule(state, instruction);
      if (needed !== 0 && instruction.role !== Role.Verbatim) out.push(...cures(fn, needed));
      out.push(instruction);
    }
    const branches = scalar.succs.length > 1 || scalar.succs[0]?.index !== index + 1;
    if (branches && rule === firstGenerationRule) state.flags |= (state.flags & (Seen.Lds | Seen.Memory)) << 2;
    const current = index;
    for (const succ of scalar.succs) {
      for (let i = 0, at = succ.index * STATE_WORDS; i < STATE_WORDS; i++, at++) {
        if ((state.words[i] & ~entries[at]) === 0) continue;
        entries[at] |= state.words[i];
        if (succ.index <= current) index = Math.min(index, succ.index - 1);
      }
    }
  }
  blocks.forEach((block, index) => (block.body = bodies[index]));
}
