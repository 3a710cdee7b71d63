/**
 * What the selection rules share: where each IR value is, and which operands a rule may look into.
 * Every value is selected, in order; what a later rule has absorbed is left for dead-code removal.
 */
import type { Block } from "../../../ir/block.ts";
import { Dominators } from "../../../ir/cfg.ts";
import { type Func, type GlobalValue, Linkage } from "../../../ir/module.ts";
import { Op } from "../../../ir/ops.ts";
import { I1, type Type } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import type { Opcode } from "../../../isa/gcn/opcode.ts";
import { AddressSpace } from "../../../support/address-space.ts";
import type { SkerryError } from "../../../support/diagnostics.ts";
import { byteTable, int32Table } from "../../../support/tables.ts";
import type { Features } from "../../../target/features.ts";
import { bankOfRegister } from "../calling-convention.ts";
import { Divergence, Level } from "../divergence.ts";
import { Bank, type MachineFunction, type Ref, Role } from "../machine.ts";
import { Emitter } from "./emitter.ts";
import { pointerToVariable } from "./frame.ts";

const UNSET = 0;
const MAX_OPERAND_WORDS = 16;

export function wordsIn(type: Type): number {
  return (type.bits + 31) >> 5;
}

export class Selector extends Emitter {
  readonly source: Func;
  readonly features: Features;
  readonly divergence: Divergence;
  readonly dominators: Dominators;
  current: Block;
  /** Made when a buffer or image load first asks. */
  wordsRead: Int32Array | null = null;

  /** The words of each field of a struct. A value too long to be one operand is here too, as a single field. */
  private readonly fields = new Map<Value, Ref[][]>();
  private readonly laneFields = new Map<Value, Ref[][]>();
  private needsLdsBound = false;
  private readonly refs: Int32Array;
  /** For a value that escapes a loop, each lane's own copy; a condition's is 0 or 1. */
  private readonly laneCopies = new Map<Value, Ref>();
  private readonly useCounts: Int32Array;
  private readonly fused: Uint8Array;

  constructor(fn: MachineFunction) {
    super(fn);
    const source = (this.source = fn.source);
    this.features = fn.target.features;
    this.divergence = new Divergence(source, fn.target);
    this.dominators = new Dominators(source);
    this.current = source.blocks[0];
    this.refs = int32Table(source.valueCount);
    this.fused = byteTable(source.valueCount);
    this.useCounts = int32Table(source.valueCount);
    for (let index = 0; index < source.blocks.length; index++) {
      const { phis, body } = source.blocks[index];
      countUses(phis, this.useCounts);
      countUses(body, this.useCounts);
      this.needsLdsBound ||= this.features.ldsNeedsM0 && body.some(mayTouchLds);
    }
  }

  protected get here(): number {
    return this.current.index;
  }

  protected reaches(block: number): boolean {
    return this.dominators.dominates(block, this.here) && !this.divergence.leavesDivergentLoop(block, this.here);
  }

  define(value: Value, ref: Ref): void {
    this.refs[value.id] = ref;
  }

  /** Makes the copy that a value needs when it `escapes` a divergent loop. */
  keepForLanes(value: Value): void {
    const fields = this.fields.get(value);
    if (fields === undefined) return void this.laneCopies.set(value, this.laneCopy(value.type, this.refs[value.id]));
    const copyOf = (words: Ref[], i: number): Ref[] =>
      value.type.member(i).bits === 1 ? [this.laneCopy(I1, this.fn.join(words))] : words.map((word) => this.vgpr(word));
    this.laneFields.set(value, fields.map(copyOf));
  }

  /** The operand that these words make. When there are too many for one, it remembers them and gives none. */
  carry(value: Value, words: Ref[]): Ref {
    if (words.length > MAX_OPERAND_WORDS) return this.carryFields(value, [words]);
    return words.length === 0 ? Operand.None : words.length === 1 ? words[0] : this.fn.join(words);
  }

  carryFields(value: Value, fields: Ref[][]): Ref {
    this.fields.set(value, fields);
    return Operand.None;
  }

  field(value: Value, index: number): Ref[] {
    if (this.sees(value)) return (this.fields.get(value) as Ref[][])[index];
    const words = (this.laneFields.get(value) as Ref[][])[index];
    return value.type.member(index).bits === 1
      ? this.split(this.valu("v_cmp_ne_u32", this.constant(0), words[0]))
      : words;
  }

  wordsOf(value: Value): Ref[] {
    if (value.type.bits === 0) return [];
    if (value.type.bits <= 32 * MAX_OPERAND_WORDS) return this.split(this.ref(value));
    return value.op === Op.Undef ? new Array<Ref>(wordsIn(value.type)).fill(this.constant(0)) : this.field(value, 0);
  }

  wordOf(value: Value, index: number): Ref {
    return value.type.bits <= 32 * MAX_OPERAND_WORDS
      ? this.fn.part(this.ref(value), index)
      : this.wordsOf(value)[index];
  }

  ref(value: Value): Ref {
    if (value.block === null) return this.refs[value.id] !== UNSET ? this.refs[value.id] : this.leaf(value);
    if (value.block === this.current || this.sees(value)) return this.refs[value.id];
    const copy = this.laneCopies.get(value) as Ref;
    return value.type.bits === 1 ? this.valu("v_cmp_ne_u32", this.constant(0), copy) : copy;
  }

  refsOf(values: readonly Value[]): Ref[] {
    if (values.length === 2) return [this.ref(values[0]), this.ref(values[1])];
    const refs: Ref[] = [];
    for (let i = 0; i < values.length; i++) refs.push(this.ref(values[i]));
    return refs;
  }

  level(value: Value): Level {
    return this.divergence.levelAt(value, this.current);
  }

  isScalar(value: Value): boolean {
    return this.divergence.levelAt(value, this.current) === Level.Scalar;
  }

  isUsed(value: Value): boolean {
    return this.useCounts[value.id] > 0;
  }

  /** It is this operation, and a rule may use its operands in its place. */
  is(op: Op, value: Value): boolean {
    return value.op === op && this.sees(value);
  }

  /** Likewise, and the rule would be its only user, in its own block: absorbing it saves an instruction. */
  absorbs(op: Op, value: Value): boolean {
    return value.op === op && this.useCounts[value.id] === 1 && value.block === this.current;
  }

  /** The same for any operation, where the vector unit would do it. */
  absorbsVector(value: Value): boolean {
    return this.absorbs(value.op, value) && !this.isScalar(value);
  }

  /** Records that its instruction has absorbed another, so that absorbing it in turn would undo that. */
  markFused(value: Value): void {
    this.fused[value.id] = 1;
  }

  wasFused(value: Value): boolean {
    return this.fused[value.id] === 1;
  }

  /** Something that the hardware or the caller leaves in registers. */
  input(name: string, bank: Bank, size: number): Ref {
    let ref = this.fn.inputs.get(name);
    if (ref === undefined) this.fn.inputs.set(name, (ref = this.fn.newRegister(bank, size)));
    return ref;
  }

  inputAt(name: string, register: number, size: number): Ref {
    const ref = this.input(name, bankOfRegister(register), size);
    this.fn.inputRegisters.set(ref, register);
    return ref;
  }

  /** M0 holds this between its other uses, so that LDS instructions need not set it. */
  resetM0(): void {
    if (this.needsLdsBound) this.saluInto(Operand.M0, "s_mov_b32", this.constant(-1));
  }

  /** The opcode that an intrinsic needs, which the chip may lack. */
  require(name: string, intrinsic: Value): Opcode {
    const opcode = this.fn.set.find(name);
    if (opcode === undefined) throw this.unsupported(`llvm.${intrinsic.intrinsic.name}`, intrinsic);
    return opcode;
  }

  /** An intrinsic's operand that must be a constant. */
  immediate(intrinsic: Value, index: number): number {
    const operand = intrinsic.args.at(index);
    if (operand?.op === Op.Const) return operand.imm;
    throw this.source.error(`operand ${index + 1} of llvm.${intrinsic.intrinsic.name} must be a constant`, intrinsic);
  }

  /** An `immediate` for a field of so many bits. It may be given as signed or as unsigned. */
  bitField(intrinsic: Value, index: number, bits: number): number {
    const value = this.immediate(intrinsic, index);
    if (value >> bits === 0 || value >> (bits - 1) === -1) return value & ((1 << bits) - 1);
    const operand = `operand ${index + 1} of llvm.${intrinsic.intrinsic.name}`;
    throw this.source.error(`${operand} is ${value}, which does not fit in ${bits} bits`, intrinsic);
  }

  unsupported(what: string, at: Value): SkerryError {
    return this.source.error(`${what} is not supported on ${this.fn.target.chip.name}`, at);
  }

  private laneCopy(type: Type, ref: Ref): Ref {
    return type.bits === 1 ? this.valu("v_cndmask_b32", this.constant(0), this.constant(1), ref) : this.vgpr(ref);
  }

  /** The SGPRs that a value had in its loop mean nothing to lanes that left that loop earlier. */
  private sees(value: Value): boolean {
    const home = value.block;
    return home === null || home === this.current || !this.divergence.leavesDivergentLoop(home.index, this.here);
  }

  private leaf(value: Value): Ref {
    if (value.op === Op.Address) return this.address(value);
    if (value.op === Op.FrameAddress) return pointerToVariable(this, value.imm);
    let ref: Ref;
    if (value.type.bits === 1) {
      ref = this.constantMask(value.imm !== 0);
    } else if (value.type.bits <= 32) {
      ref = this.constant(value.imm);
    } else {
      const words = [this.constant(value.imm), this.constant(value.imm2)];
      while (words.length < wordsIn(value.type)) words.push(this.constant(0));
      ref = this.fn.join(words);
    }
    return (this.refs[value.id] = ref);
  }

  private address(value: Value): Ref {
    const { symbol, imm: offset } = value;
    const whole = this.remember(`@${symbol.name}+${offset}`, () => {
      if (!mayBeInterposed(symbol)) return this.relative(symbol, "rel32_lo", offset);
      const entry = this.relative(symbol, "gotpcrel32_lo", 0);
      const load = this.append(this.fn.instruction("s_load_dwordx2", this.fn.newRegister(Bank.Scalar, 2), entry));
      if (offset === 0) return load.dst;
      const low = this.salu("s_add_u32", this.fn.part(load.dst, 0), this.constant(offset));
      return this.pair(low, this.salu("s_addc_u32", this.fn.part(load.dst, 1), this.constant(offset >> 31)));
    });
    return value.type.bits === 32 ? this.fn.part(whole, 0) : whole;
  }

  private relative(symbol: GlobalValue, kind: "rel32_lo" | "gotpcrel32_lo", addend: number): Ref {
    // As an `s_add_u32` it shows that it writes SCC.
    const instruction = this.fn.instruction("s_add_u32", this.fn.newRegister(Bank.Scalar, 2), Operand.None);
    instruction.role = Role.Address;
    instruction.symbol = { name: symbol.name, kind, addend };
    return this.append(instruction).dst;
  }
}

function countUses(users: readonly Value[], counts: Int32Array): void {
  for (let i = 0; i < users.length; i++) {
    const { args } = users[i];
    for (let k = 0; k < args.length; k++) counts[args[k].id]++;
  }
}

/** Another object may supply it at load time, so its address comes from the GOT. */
function mayBeInterposed(symbol: GlobalValue): boolean {
  return symbol.linkage !== Linkage.Internal && symbol.visibility === "default";
}

function mayTouchLds(value: Value): boolean {
  if (value.op < Op.Load || value.op > Op.CmpXchg) return false;
  return value.access.space === AddressSpace.Local || value.access.space === AddressSpace.Flat;
}
