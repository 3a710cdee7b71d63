/**
 * Appends machine instructions, and makes their operands legal: this is the one place that knows about inline
 * constants, literals and the constant bus. An operand may come with words of any bank, even a mixture.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { Format, OperandType, Place, Trait } from "../../../isa/gcn/opcode.ts";
import { inlineConstant, is16Bit, registersOfType } from "../../../isa/gcn/operands.ts";
import { NO_POSITION } from "../../../support/diagnostics.ts";
import { Generation } from "../../../target/chips.ts";
import {
  Bank,
  isVirtual,
  LaneMode,
  MachineBlock,
  type MachineFunction,
  MachineInstruction,
  type Ref,
  Refs,
  sizeOf,
} from "../machine.ts";
import { moveConstant, moveWord } from "../moves.ts";

/** A copy in a VGPR is reused for this many instructions; beyond that the register costs more than a new copy. */
const VECTOR_COPY_REACH = 40;

const enum Placement {
  Scalar = Bank.Scalar,
  Vector = Bank.Vector,
  Constant = Bank.Constant,
  Mixed,
}

interface Copy {
  readonly ref: Ref;
  /** The IR block for a scalar; the count of instructions so far for a vector. */
  madeAt: number;
}

export abstract class Emitter {
  /** Of the IR value that is being selected. */
  position = NO_POSITION;
  block = new MachineBlock();
  /** Modifiers for the next vector instruction, a bit for each source. */
  neg = 0;
  abs = 0;
  modifiers = 0;
  mode: LaneMode = LaneMode.Active;

  private emitted = 0;
  private blockStart = 0;
  private readonly constantWords = new Map<number, Ref>();
  private readonly vectorCopies = new Map<Ref, Copy>();
  private readonly scalarCopies = new Map<Ref | string, Copy>();

  constructor(readonly fn: MachineFunction) {}

  /** The index of the IR block that is being selected. */
  protected abstract get here(): number;
  /** SGPRs written in that IR block still hold their values here. */
  protected abstract reaches(block: number): boolean;

  startBlock(block: MachineBlock): void {
    block.index = this.fn.blocks.length;
    this.fn.blocks.push(block);
    this.block = block;
    this.blockStart = this.emitted;
  }

  append(instruction: MachineInstruction): MachineInstruction {
    instruction.mode = this.mode;
    instruction.origin = this.position;
    this.block.body.push(instruction);
    this.emitted++;
    return instruction;
  }

  /** Copies in VGPRs that other lanes made are of no use after a change. */
  setMode(mode: LaneMode): void {
    if (mode !== this.mode) this.vectorCopies.clear();
    this.mode = mode;
  }

  /** Appends an instruction that has an effect beyond its results. Its operands must be legal already. */
  effect(
    name: string,
    dst: Ref = Operand.None,
    src0: Ref = Operand.None,
    src1: Ref = Operand.None,
  ): MachineInstruction {
    const instruction = this.append(this.fn.instruction(name, dst, src0, src1));
    instruction.ordered = true;
    return instruction;
  }

  constant(value: number): Ref {
    let ref = this.constantWords.get(value | 0);
    if (ref === undefined) this.constantWords.set(value | 0, (ref = this.fn.newConstant(value)));
    return ref;
  }

  /** The value of one word that is a constant, or null. */
  constantOf(ref: Ref): number | null {
    return this.fn.bankOf(ref) === Bank.Constant ? this.fn.constants[this.fn.word(ref, 0)] : null;
  }

  pair(low: Ref, high: Ref): Ref {
    return this.fn.join([low, high]);
  }

  newMask(): Ref {
    return this.fn.newRegister(Bank.Scalar, this.fn.maskSize);
  }

  constantMask(all: boolean): Ref {
    const word = this.constant(all ? -1 : 0);
    return this.fn.maskSize === 1 ? word : this.pair(word, word);
  }

  isVector(ref: Ref): boolean {
    return ref >= Refs.FirstVirtual && this.placement(ref) === Placement.Vector;
  }

  /** The operand, in VGPRs. */
  vgpr(ref: Ref): Ref {
    if (this.placement(ref) === Placement.Vector) return ref;
    if (sizeOf(ref) > 1) return this.gatherIn(Bank.Vector, ref);
    const known = this.vectorCopies.get(ref);
    const madeAt = this.emitted;
    if (known !== undefined && known.madeAt >= Math.max(this.blockStart, madeAt - VECTOR_COPY_REACH)) {
      known.madeAt = madeAt;
      return known.ref;
    }
    const copy = this.copy(Bank.Vector, ref);
    this.vectorCopies.set(ref, { ref: copy, madeAt });
    return copy;
  }

  /** A uniform operand, in SGPRs. */
  sgpr(ref: Ref): Ref {
    if (!isVirtual(ref)) return ref;
    const placement = this.placement(ref);
    if (placement === Placement.Scalar) return ref;
    if (sizeOf(ref) === 1) return this.recall(ref) ?? this.keep(ref, this.copy(Bank.Scalar, ref));
    if (placement !== Placement.Constant || sizeOf(ref) > 2) return this.gatherIn(Bank.Scalar, ref);
    const inline = this.inline(ref, OperandType.B64);
    if (inline !== Operand.None)
      return this.append(this.fn.instruction("s_mov_b64", this.fn.newRegister(Bank.Scalar, 2), inline)).dst;
    const key = `${this.fn.word(ref, 0)} ${this.fn.word(ref, 1)}`;
    return this.recall(key) ?? this.keep(key, this.gatherIn(Bank.Scalar, ref));
  }

  /** Scalar registers that are made once, and shared by all the blocks that they reach. */
  remember(key: Ref | string, make: () => Ref): Ref {
    return this.recall(key) ?? this.keep(key, make());
  }

  /** One word in a new register. */
  copy(bank: Bank, word: Ref): Ref {
    const { fn } = this;
    const dst = fn.newRegister(bank, 1);
    const constant = this.constantOf(word);
    if (constant !== null) {
      fn.constants[fn.word(dst, 0)] = constant;
      this.append(moveConstant(fn, bank, dst, constant));
    } else if (bank === Bank.Scalar && fn.bankOf(word) === Bank.Vector) {
      this.append(fn.instruction("v_readfirstlane_b32", dst, word));
    } else {
      this.append(moveWord(fn, bank, dst, word));
    }
    return dst;
  }

  mapWords(ref: Ref, change: (word: Ref) => Ref): Ref {
    if (sizeOf(ref) === 1) return change(ref);
    const words = this.split(ref);
    for (let i = 0; i < words.length; i++) words[i] = change(words[i]);
    return this.fn.join(words);
  }

  split(ref: Ref): Ref[] {
    if (sizeOf(ref) === 2) return [this.fn.part(ref, 0), this.fn.part(ref, 1)];
    const words: Ref[] = [];
    for (let i = 0; i < sizeOf(ref); i++) words.push(this.fn.part(ref, i));
    return words;
  }

  /** The code of the inline constant that the operand is, or `Operand.None`. */
  inline(ref: Ref, type: OperandType): number {
    const { fn } = this;
    if (!isVirtual(ref) || sizeOf(ref) > 2 || this.placement(ref) !== Placement.Constant) return Operand.None;
    const high = sizeOf(ref) === 2 ? (fn.constants[fn.word(ref, 1)] as number) : 0;
    return inlineConstant(fn.set, type, fn.constants[fn.word(ref, 0)] as number, high);
  }

  /** A scalar instruction with a new result, which it gives. */
  salu(name: string, a: Ref = Operand.None, b: Ref = Operand.None): Ref {
    const { fn } = this;
    const instruction = fn.instruction(name);
    const type = instruction.opcode.types[Place.Dst];
    if (type !== OperandType.None) instruction.dst = fn.newRegister(Bank.Scalar, registersOfType(fn.set, type));
    return this.appendScalar(instruction, a, b).dst;
  }

  /** What makes its operands legal leaves SCC alone, so it may stand between SCC's writer and reader. */
  saluInto(dst: Ref, name: string, a: Ref = Operand.None, b: Ref = Operand.None): MachineInstruction {
    const instruction = this.fn.instruction(name, dst);
    instruction.ordered = dst !== Operand.None && !isVirtual(dst);
    return this.appendScalar(instruction, a, b);
  }

  /** An operation on lane masks, by its name for 64 lanes. */
  maskOp(name: string, a: Ref, b: Ref = Operand.None, dst: Ref = this.newMask()): Ref {
    return this.saluInto(dst, this.fn.maskOpcode(name), a, b).dst;
  }

  /** A vector instruction with a new result, which it gives. */
  valu(name: string, a: Ref, b: Ref = Operand.None, c: Ref = Operand.None): Ref {
    return this.vector(name, a, b, c).dst;
  }

  /** A vector instruction with new results. `carryToVcc` says that nobody wants the carry, which frees a literal's place. */
  vector(name: string, a: Ref, b: Ref = Operand.None, c: Ref = Operand.None, carryToVcc = false): MachineInstruction {
    const { fn } = this;
    const instruction = new MachineInstruction(fn.opcode(name));
    instruction.src0 = a;
    instruction.src1 = b;
    instruction.src2 = c;
    instruction.neg = this.neg;
    instruction.abs = this.abs;
    instruction.modifiers = this.modifiers;
    this.neg = this.abs = this.modifiers = 0;
    const { format, types, traits } = instruction.opcode;
    const isShort = format >= Format.Vop1 && format <= Format.Vopc;
    const result = types[Place.Dst];
    const carry = types[Place.Dst2];
    const mayStayShort =
      isShort &&
      (instruction.neg | instruction.abs | instruction.modifiers) === 0 &&
      result !== OperandType.Mask &&
      (carry === OperandType.None || carryToVcc) &&
      c === Operand.None;
    const secondIsVector = b === Operand.None || this.isVector(b);
    if (isShort && !secondIsVector) this.swapIfBetter(instruction);
    if (
      !secondIsVector ||
      !this.isVector(a) ||
      (c !== Operand.None && (types[Place.Src2] === OperandType.Mask || !this.isVector(c)))
    )
      this.legaliseSources(instruction, mayStayShort);
    // gfx11's wide multiply-add forwards its own result to its sources.
    instruction.earlyClobber =
      (traits & Trait.EarlyClobber) !== 0 ||
      (fn.target.generation === Generation.Gfx11 && result === OperandType.B64 && carry === OperandType.Mask);
    instruction.dst = fn.newRegister(
      result === OperandType.Mask ? Bank.Scalar : Bank.Vector,
      registersOfType(fn.set, result),
    );
    if (carry !== OperandType.None)
      instruction.dst2 = mayStayShort && instruction.src0 === Operand.Literal ? Operand.Vcc : this.newMask();
    return this.append(instruction);
  }

  private recall(key: Ref | string): Ref | null {
    const known = this.scalarCopies.get(key);
    return known !== undefined && this.reaches(known.madeAt) ? known.ref : null;
  }

  private keep(key: Ref | string, ref: Ref): Ref {
    this.scalarCopies.set(key, { ref, madeAt: this.here });
    return ref;
  }

  /** A tuple, with copies for those of its words that are not in the bank. */
  private gatherIn(bank: Bank, ref: Ref): Ref {
    const words = this.split(ref);
    for (let i = 0; i < words.length; i++) if (this.fn.bankOf(words[i]) !== bank) words[i] = this.copy(bank, words[i]);
    return this.fn.join(words);
  }

  private placement(ref: Ref): Placement {
    const { banks } = this.fn;
    const first = ref >> Refs.SizeBits;
    for (let at = first + (ref & Refs.SizeMask) - 1; at > first; at--)
      if (banks[at] !== banks[first]) return Placement.Mixed;
    return banks[first] as number;
  }

  private appendScalar(instruction: MachineInstruction, a: Ref, b: Ref): MachineInstruction {
    instruction.src0 = this.scalarSource(instruction, a, 0);
    instruction.src1 = this.scalarSource(instruction, b, 1);
    return this.append(instruction);
  }

  private scalarSource(instruction: MachineInstruction, ref: Ref, index: number): Ref {
    if (ref < Refs.FirstVirtual || this.placement(ref) === Placement.Scalar) return ref;
    const inline = this.inline(ref, instruction.opcode.sources[index]);
    if (inline !== Operand.None) return inline;
    const constant = sizeOf(ref) === 1 ? this.constantOf(ref) : null;
    if (constant === null || (instruction.src0 === Operand.Literal && instruction.literal !== constant))
      return this.sgpr(ref);
    instruction.literal = constant;
    return Operand.Literal;
  }

  /** The 32-bit encodings take only a VGPR as second source, and a literal only as first. */
  private swapIfBetter(instruction: MachineInstruction): void {
    const { src0, src1, opcode } = instruction;
    if (opcode.swapped === null) return;
    const gains =
      this.isVector(src0) || (this.constantOf(src1) !== null && this.inline(src1, opcode.sources[1]) === Operand.None);
    const swapped = opcode.swapped === opcode.name ? opcode : this.fn.set.find(opcode.swapped);
    if (swapped === undefined || !gains) return;
    instruction.opcode = swapped;
    instruction.src0 = src1;
    instruction.src1 = src0;
    instruction.neg = swapLowBits(instruction.neg);
    instruction.abs = swapLowBits(instruction.abs);
  }

  /**
   * The constant bus carries one SGPR operand or literal, or two on RDNA but for the 64-bit shifts. A mask that the
   * instruction reads is on it first.
   */
  private legaliseSources(instruction: MachineInstruction, mayStayShort: boolean): void {
    const { sources, traits, format } = instruction.opcode;
    const wide = this.fn.target.features.hasWideConstantBus;
    let room = wide && (traits & Trait.OneScalar) === 0 ? 2 : 1;
    if ((traits & Trait.ReadsVcc) !== 0 || sources[2] === OperandType.Mask) room--;
    if (sources[2] === OperandType.Mask) instruction.src2 = this.sgpr(instruction.src2);
    let hasLiteral = false;
    let settled = 0;
    for (let i = 0; i < 3; i++) {
      const ref = instruction.source(i);
      if (!isVirtual(ref) || sources[i] === OperandType.Mask || (settled >> i) & 1) continue;
      const placement = this.placement(ref);
      if (placement === Placement.Vector) continue;
      let legal = placement === Placement.Constant ? this.inline(ref, sources[i]) : Operand.None;
      if (legal !== Operand.None) {
        instruction.setSource(i, legal);
        continue;
      }
      const takesLiteral = wide ? !hasLiteral && format !== Format.Vop3p : i === 0 && mayStayShort;
      if (placement === Placement.Mixed || room === 0) {
        legal = this.vgpr(ref);
      } else if (placement === Placement.Constant && takesLiteral && sizeOf(ref) === 1) {
        const value = this.constantOf(ref) as number;
        instruction.literal = is16Bit(sources[i]) ? value & 0xffff : value;
        legal = Operand.Literal;
        hasLiteral = true;
        room--;
        if (!wide && instruction.src1 !== Operand.None) instruction.src1 = this.vgpr(instruction.src1);
      } else {
        legal = this.sgpr(ref);
        room--;
      }
      // Equal operands stay equal, which `v_div_scale` relies on.
      for (let j = 2; j >= i; j--) {
        if (instruction.source(j) !== ref || (legal === Operand.Literal && sources[j] !== sources[i])) continue;
        instruction.setSource(j, legal);
        settled |= 1 << j;
      }
    }
  }
}

function swapLowBits(bits: number): number {
  return (bits & ~3) | ((bits & 1) << 1) | ((bits >> 1) & 1);
}
