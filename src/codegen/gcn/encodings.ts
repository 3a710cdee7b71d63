/** After allocation: gives each instruction the shortest encoding that its registers allow. */
import { Encoding, Operand, operandAt } from "../../isa/gcn/instruction.ts";
import { Format, type Opcode, OperandType, Place, Trait } from "../../isa/gcn/opcode.ts";
import { is16Bit } from "../../isa/gcn/operands.ts";
import { Generation } from "../../target/chips.ts";
import { BodyEdit } from "./body-edit.ts";
import { type MachineFunction, type MachineInstruction, Role, type SymbolUse } from "./machine.ts";

/** A three-source opcode, and the short one that does the same when its result replaces its addend. */
const ACCUMULATORS: Readonly<Record<string, string>> = { v_mad_f32: "v_mac_f32", v_fma_f32: "v_fmac_f32" };
/** A scalar opcode with a literal, and the one that holds a 16-bit constant itself. */
const SHORT_CONSTANTS: Readonly<Record<string, string>> = { s_add_i32: "s_addk_i32", s_mul_i32: "s_mulk_i32" };

export function chooseEncodings(fn: MachineFunction): void {
  const edit = new BodyEdit();
  for (let index = 0; index < fn.blocks.length; index++) {
    const block = fn.blocks[index];
    const { body } = block;
    edit.begin(body);
    for (let at = 0; at < body.length; at++) {
      const instruction = body[at];
      if (instruction.role === Role.Address) {
        for (const step of relativeAddress(fn, instruction)) edit.insertBefore(at, step);
        edit.remove(at);
      } else if (instruction.role === Role.Real) {
        if (instruction.opcode.format !== Format.Sop1) shorten(fn, instruction);
        else if (at + 1 < body.length && joinMoves(fn, instruction, body[at + 1])) edit.remove(++at);
      }
    }
    block.body = edit.finish();
  }
}

function shorten(fn: MachineFunction, instruction: MachineInstruction): void {
  // An old value may be an operand only so that allocation would put it in the result's register.
  const { tied, opcode } = instruction;
  if (tied >= 0 && opcode.types[Place.Src0 + tied] === OperandType.None) instruction.setSource(tied, Operand.None);
  switch (opcode.format) {
    case Format.Vop1:
    case Format.Vop2:
    case Format.Vopc:
      if (instruction.encoding === Encoding.Native && !fitsShortForm(fn, instruction) && hasLongForm(opcode))
        instruction.encoding = Encoding.Vop3;
      return;
    case Format.Vop3:
      return accumulate(fn, instruction);
    case Format.Sop2:
    case Format.Sopc:
      return embedConstant(fn, instruction);
  }
}

function hasModifiers({ neg, abs, omod, modifiers }: MachineInstruction): boolean {
  return (neg | abs | omod | modifiers) !== 0;
}

/** Lane operations and the multiply-adds with a constant have none. */
function hasLongForm({ traits, name }: Opcode): boolean {
  return (traits & Trait.HasVop3) !== 0 && !name.endsWith("lane_b32");
}

/** From gfx11 on, the top bit of a 16-bit operand's number chooses a half. */
function isBeyondHalves(instruction: MachineInstruction): boolean {
  return instruction.opcode.types.some(
    (type, place) => is16Bit(type) && operandAt(instruction, place) >= Operand.Vgpr0 + 128,
  );
}

function fitsShortForm(fn: MachineFunction, instruction: MachineInstruction): boolean {
  const { opcode, dst, dst2, src1, src2 } = instruction;
  if (hasModifiers(instruction) || (src1 !== Operand.None && src1 < Operand.Vgpr0)) return false;
  if (fn.vectorRegisters > 128 && fn.target.generation >= Generation.Gfx11 && isBeyondHalves(instruction)) return false;
  if (opcode.format === Format.Vopc) return dst === Operand.Vcc;
  return (
    (dst2 === Operand.None || dst2 === Operand.Vcc) && (opcode.sources[2] !== OperandType.Mask || src2 === Operand.Vcc)
  );
}

function accumulate(fn: MachineFunction, instruction: MachineInstruction): void {
  const { dst, src0, src1, src2 } = instruction;
  if (dst !== src2 || hasModifiers(instruction) || Math.max(src0, src1) < Operand.Vgpr0) return;
  const name = ACCUMULATORS[instruction.opcode.name] as string | undefined;
  const short = name === undefined ? undefined : fn.set.find(name);
  if (short === undefined) return;
  instruction.opcode = short;
  instruction.src0 = Math.min(src0, src1);
  instruction.src1 = Math.max(src0, src1);
}

function embedConstant(fn: MachineFunction, instruction: MachineInstruction): void {
  const { opcode, dst, src0, src1, literal } = instruction;
  if (src1 !== Operand.Literal || src0 >= Operand.Zero || instruction.symbol !== null) return;
  const signed = literal === (literal << 16) >> 16;
  let name = dst === src0 && signed ? (SHORT_CONSTANTS[opcode.name] as string | undefined) : undefined;
  if (opcode.format === Format.Sopc && (opcode.name.endsWith("_i32") ? signed : literal >>> 16 === 0)) {
    name = opcode.name.replace("s_cmp_", "s_cmpk_");
  }
  const short = name === undefined ? undefined : fn.set.find(name);
  if (short === undefined || short === opcode) return;
  instruction.opcode = short;
  instruction.immediate = literal;
  instruction.src1 = Operand.None;
  instruction.literal = 0;
}

/** Two scalar moves that fill a pair from a pair, or with a small number, become one. */
function joinMoves(fn: MachineFunction, low: MachineInstruction, high: MachineInstruction): boolean {
  if (low.opcode !== high.opcode || low.opcode.name !== "s_mov_b32") return false;
  if (high.role !== Role.Real || low.dst % 2 !== 0 || high.dst !== low.dst + 1 || low.dst > Operand.Vcc) return false;
  const fromPair = low.src0 <= Operand.Vcc && low.src0 % 2 === 0 && high.src0 === low.src0 + 1;
  const small = low.src0 >= Operand.Zero && low.src0 <= Operand.Zero + 64 && high.src0 === Operand.Zero;
  if (fromPair || small) low.opcode = fn.opcode("s_mov_b64");
  return fromPair || small;
}

/** The addends are completed by layout, which knows how far each literal is from the place that the counter names. */
function relativeAddress(fn: MachineFunction, { dst, symbol }: MachineInstruction): MachineInstruction[] {
  const { name, kind, addend } = symbol as SymbolUse;
  const low = fn.instruction("s_add_u32", dst, dst, Operand.Literal);
  const high = fn.instruction("s_addc_u32", dst + 1, dst + 1, Operand.Literal);
  // gfx12 fills the counter's top bits with zeros, where an address has its sign.
  const extend = fn.target.generation >= Generation.Gfx12 ? [fn.instruction("s_sext_i32_i16", dst + 1, dst + 1)] : [];
  low.symbol = { name, kind, addend };
  high.symbol = { name, kind: kind === "rel32_lo" ? "rel32_hi" : "gotpcrel32_hi", addend };
  return [fn.instruction("s_getpc_b64", dst), ...extend, low, high];
}
