/**
 * Bytes and halves of words. An SDWA instruction reads one in place of a whole source, which saves extracting it, and
 * `v_perm_b32` gathers any four bytes of two words, which saves masking and shifting them.
 */
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { Encoding, hasLiteral, Operand, SdwaSelect } from "../../../isa/gcn/instruction.ts";
import { Format, OperandType, Trait } from "../../../isa/gcn/opcode.ts";
import { Generation } from "../../../target/chips.ts";
import type { MachineInstruction, Ref } from "../machine.ts";
import type { Selector } from "./selector.ts";

/** The part of its first operand that a value is the extension of; `Dword` if it is none. */
export function partOf({ op, args, type }: Value): SdwaSelect {
  if (op !== Op.And && op !== Op.LShr && op !== Op.AShr && op !== Op.BfeU && op !== Op.BfeS) return SdwaSelect.Dword;
  if (args[1].op !== Op.Const || type.bits !== 32) return SdwaSelect.Dword;
  const constant = args[1].imm;
  if (op === Op.And)
    return constant === 0xff ? SdwaSelect.Byte0 : constant === 0xffff ? SdwaSelect.Word0 : SdwaSelect.Dword;
  if (args.length === 2)
    return constant === 24 ? SdwaSelect.Byte3 : constant === 16 ? SdwaSelect.Word1 : SdwaSelect.Dword;
  const width = args[2].op === Op.Const ? args[2].imm : 0;
  if (width === 8 && (constant & ~24) === 0) return SdwaSelect.Byte0 + (constant >> 3);
  return width === 16 && constant === 0 ? SdwaSelect.Word0 : SdwaSelect.Dword;
}

/** Lets the instruction that has just given `result` for `value` do its operands' extractions itself. */
export function absorbExtractions(s: Selector, value: Value, result: Ref): void {
  for (let i = 0; i < value.args.length && i < 2; i++) {
    const operand = value.args[i];
    const part = partOf(operand);
    if (part === SdwaSelect.Dword || !s.absorbs(operand.op, operand)) continue;
    const instruction = s.block.body.at(-1);
    const whole = s.ref(operand.args[0]);
    if (instruction?.dst !== result || !s.isVector(whole) || !takesSdwa(s, instruction, value)) continue;
    const extracted = s.ref(operand);
    const index = instruction.src0 === extracted ? 0 : instruction.src1 === extracted ? 1 : -1;
    if (index < 0 || (index === 0 ? instruction.src0Select : instruction.src1Select) !== SdwaSelect.Dword) continue;
    const type = instruction.opcode.sources[index];
    if (type !== OperandType.B32 && !(type === OperandType.F16 && part === SdwaSelect.Word1)) continue;

    instruction.encoding = Encoding.Sdwa;
    instruction.setSource(index, whole);
    if (index === 0) instruction.src0Select = part;
    else instruction.src1Select = part;
    if (type === OperandType.B32 && (operand.op === Op.AShr || operand.op === Op.BfeS)) instruction.sext |= 1 << index;
    if (instruction.dst2 !== Operand.None) instruction.dst2 = Operand.Vcc;
  }
}

function takesSdwa(s: Selector, instruction: MachineInstruction, value: Value): boolean {
  const { opcode, src0, src1, src2, dst2 } = instruction;
  if ((opcode.traits & Trait.HasSdwa) === 0 || src2 !== Operand.None || hasLiteral(instruction)) return false;
  // The carry can go only to VCC, which will do where nobody wants it.
  if (dst2 !== Operand.None && value.op !== Op.Add && value.op !== Op.Sub) return false;
  if (s.fn.target.generation > Generation.Gfx8) return true;
  return opcode.format !== Format.Vopc && s.isVector(src0) && (src1 === Operand.None || s.isVector(src1));
}

/** What a byte of `v_perm_b32`'s selector says for zero. 0 to 3 are its second source's bytes, and 4 to 7 its first's. */
const ZERO_BYTE = 0x0c;
const MOST_STEPS = 8;

function isZeroByte(value: Value, byte: number): boolean {
  return byte < 0 || byte > 3 || ((value.knownZero >> (8 * byte)) & 0xff) === 0xff;
}

/** One byte of a result, followed back through the instructions that only move it. */
class ByteTrace {
  steps = 0;

  constructor(
    public value: Value,
    public byte: number,
  ) {}

  /** False where the trail ends. The byte is not known to be zero. */
  stepBack(entersJoins: boolean): boolean {
    const { op, args } = this.value;
    if (op === Op.Or) {
      const side = isZeroByte(args[1], this.byte) ? 0 : isZeroByte(args[0], this.byte) ? 1 : -1;
      return entersJoins && side >= 0 && this.moveTo(args[side], this.byte);
    }
    if (args.length < 2 || args[1].op !== Op.Const) return false;
    const constant = args[1].imm;
    if (op === Op.And) return ((constant >> (8 * this.byte)) & 0xff) === 0xff && this.moveTo(args[0], this.byte);
    if ((constant & ~24) !== 0) return false;
    if (op === Op.Shl) return this.moveTo(args[0], this.byte - (constant >> 3));
    const inField = op === Op.BfeU && args[2].op === Op.Const && 8 * this.byte + 8 <= (args[2].imm & 31);
    return (op === Op.LShr || op === Op.AShr || inField) && this.moveTo(args[0], this.byte + (constant >> 3));
  }

  private moveTo(value: Value, byte: number): boolean {
    if (byte < 0 || byte > 3) return false;
    this.value = value;
    this.byte = byte;
    this.steps++;
    return true;
  }
}

/** An `Or` of different bytes as one instruction, where that saves at least two others; otherwise null. */
export function selectPermutation(s: Selector, or: Value): Ref | null {
  const [a, b] = or.args;
  if ((a.knownZero | b.knownZero) !== -1 || b.op === Op.Const || !s.features.has16BitOps) return null;
  for (let byte = 0; byte < 4; byte++) if (!isZeroByte(a, byte) && !isZeroByte(b, byte)) return null;
  return permute(s, or, true) ?? permute(s, or, false);
}

function permute(s: Selector, or: Value, entersJoins: boolean): Ref | null {
  const sources: Value[] = [];
  const saved = [0, 0];
  let selector = 0;
  for (let byte = 0; byte < 4; byte++) {
    const side = isZeroByte(or.args[0], byte) ? 1 : 0;
    const trace = new ByteTrace(or.args[side], byte);
    if (isZeroByte(trace.value, byte)) {
      selector |= ZERO_BYTE << (8 * byte);
      continue;
    }
    while (trace.steps < MOST_STEPS && s.absorbsVector(trace.value) && trace.stepBack(entersJoins));
    if (!sources.includes(trace.value) && sources.push(trace.value) > 2) return null;
    selector |= (4 * sources.indexOf(trace.value) + trace.byte) << (8 * byte);
    saved[side] = Math.max(saved[side], trace.steps);
  }
  if (saved[0] + saved[1] < 2) return null;
  s.markFused(or);
  return s.valu("v_perm_b32", s.ref(sources[sources.length - 1]), s.ref(sources[0]), s.constant(selector));
}
