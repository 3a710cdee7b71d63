/**
 * Builds the action of a vector ALU instruction around its lane loop.
 *
 * Whatever an encoding does to a source (a DPP shuffle, an SDWA or op_sel selection, abs and neg) is a stage that leaves
 * the changed words in a staging row, and a result that fills only part of its register is merged in from one. So the
 * loops see plain operands, and a plain instruction pays for none of this.
 */
import { Encoding, type Instruction, Modifier, Operand, SdwaSelect, SdwaUnused } from "../../../isa/gcn/instruction.ts";
import { Format, type Opcode, OperandType, Trait } from "../../../isa/gcn/opcode.ts";
import { is16Bit, isInlineConstant } from "../../../isa/gcn/operands.ts";
import { f16FromBits, f32ToBits } from "../../../support/float.ts";
import { remembered } from "../../../support/remembered.ts";
import { Generation } from "../../../target/chips.ts";
import type { Target } from "../../../target/target.ts";
import { notEmulated } from "../machine.ts";
import { compileInterpolation, compileQuadInterpolation } from "../shader/interpolate.ts";
import { changed, inSequence, sequence, sourcePlace, stagingPlace } from "../sources.ts";
import { type Action, Area, ROW, STAGED_OPERAND, vgprPlace } from "../wave.ts";
import { approximateOps } from "./approximate.ts";
import { lowOnes } from "./bits.ts";
import { comparison } from "./compare.ts";
import { compileIrregular, compilePermute, shuffleLanes } from "./cross-lane.ts";
import { floatOps } from "./float.ts";
import { dotProduct, integerOps } from "./integer.ts";
import { LaneLoop, Places, withOutputModifiers, withRounding } from "./lane-loop.ts";
import { type LaneOp, type LaneOps, ternary } from "./lane-op.ts";
import { compileMatrix } from "./matrix.ts";

/** One chip's lane functions, and the loops made of them so far. */
export class VectorOps {
  private readonly tables: LaneOps[];
  private readonly found = new Map<string, LaneOp | null>();
  /** By opcode, then by what else shapes the loop. */
  private readonly loops = new Map<Opcode, LaneLoop[]>();

  constructor(target: Target) {
    this.tables = [integerOps(), floatOps(target), approximateOps(target)];
  }

  /**
   * A packed instruction is its 16-bit namesake twice, and a dual or a scalar one its namesake. A relative move has had
   * its registers chosen.
   */
  find(name: string): LaneOp | undefined {
    return remembered(this.found, name, this.search) ?? undefined;
  }

  private readonly search = (name: string): LaneOp | null => {
    const plain = name.startsWith("v_movrel") ? "v_mov_b32" : name.replace(/^(v_pk|v_dual|v_s|s)_/, "v_");
    return this.tables.find((table) => plain in table)?.[plain] ?? comparison(plain) ?? null;
  };

  loop({ opcode, modifiers, omod }: Instruction, op: LaneOp, variant = 0): LaneLoop {
    const clamps = (modifiers & Modifier.Clamp) !== 0;
    if (clamps && op.result === "b64") throw notEmulated(`${opcode.mnemonic} with clamp`);
    const loops = remembered(this.loops, opcode, () => []);
    return (loops[(variant << 3) | (omod << 1) | +clamps] ??= new LaneLoop(
      withOutputModifiers(withRounding(op), clamps, omod),
      clamps && opcode.generation >= Generation.Gfx8,
    ));
  }
}

type Compiler = (instruction: Instruction, ops: VectorOps, target: Target) => Action | undefined;

const compilers = new Map<Opcode, Compiler>();

export function compileVector(instruction: Instruction, ops: VectorOps, target: Target): Action {
  const { opcode, partner } = instruction;
  if (partner !== null) return compileDual(instruction, partner, ops, target);
  const action = remembered(compilers, opcode, compilerOf)(instruction, ops, target);
  if (action === undefined) throw notEmulated(opcode.mnemonic);
  return action;
}

function compilerOf({ name, format }: Opcode): Compiler {
  if (format === Format.Vinterp) return compileQuadInterpolation;
  if (name.startsWith("v_interp_")) return compileInterpolation;
  if (name.startsWith("v_permlane")) return compilePermute;
  if (/^v_s?wmma/.test(name)) return (instruction, _, target) => compileMatrix(instruction, target);
  if (/^v_dot._i32_iu/.test(name)) return compileMixedSignDot;
  if (name.startsWith("v_s_")) return compileScalarFloat;
  const compile = name.startsWith("v_pk_") ? compilePacked : compilePlain;
  return (instruction, ops, target) => {
    const op = ops.find(name);
    return op === undefined ? compileIrregular(instruction) : compile(instruction, op, ops, target);
  };
}

/** Both halves read before either writes, so at worst the first's result waits in a staging row. */
function compileDual(first: Instruction, second: Instruction, ops: VectorOps, target: Target): Action {
  const halves = inSequence(first, second);
  if (halves !== null) return sequence(halves.map((half) => compileVector(half, ops, target)));
  return sequence([
    compileVector(changed(first, { dst: STAGED_OPERAND, partner: null }), ops, target),
    compileVector(second, ops, target),
    mergeInto(first.dst, SdwaSelect.Dword, SdwaUnused.Pad),
  ]);
}

/** Its `neg` bits say which sources are signed. */
function compileMixedSignDot(instruction: Instruction, ops: VectorOps): Action {
  const { opcode, neg, dst } = instruction;
  const op = ternary("i32", dotProduct(Number(opcode.name.at(-1)), (neg & 1) !== 0, (neg & 2) !== 0));
  const stages: Action[] = [(wave) => wave.listActiveLanes()];
  const places = placesOf(
    [0, 1, 2].map((index) => new Source(instruction, index, stages)),
    vgprPlace(dst),
  );
  const loop = ops.loop(instruction, op, neg);
  return sequence([...stages, (wave) => loop.run(wave, places)]);
}

/** Float arithmetic on scalar registers is the vector instruction in one lane, whatever EXEC holds. */
export function compileScalarFloat(instruction: Instruction, ops: VectorOps): Action | undefined {
  const { opcode, dst, abs, neg } = instruction;
  const op = /_f(16|32)/.test(opcode.name) ? ops.find(opcode.name.replace("_hi_", "_")) : undefined;
  if (op === undefined) return undefined;
  const stages: Action[] = [(wave) => wave.listLanes(1, 0)];
  const sources = op.sources.map((_, index) => new Source(instruction, index, stages));
  if (opcode.name.includes("_hi_")) sources[0].select(SdwaSelect.Word1, false);
  for (const source of sources) source.changeSign(source.has(abs), source.has(neg));
  const places = placesOf(sources, Area.StagedResult);
  const loop = ops.loop(instruction, op);
  stages.push((wave) => {
    loop.run(wave, places);
    if (op.result === "bit") wave.words[Operand.Scc] = wave.flagsLow;
    else wave.words[dst] = wave.words[Area.StagedResult];
  });
  return sequence(stages);
}

/** A source on its way to the lane loop. Each change appends a stage, and moves it to its staging rows. */
class Source {
  place: number;
  readonly spread: number;
  readonly type: OperandType;
  readonly isInline: boolean;

  constructor(
    instruction: Instruction,
    readonly index: number,
    private readonly stages: Action[],
  ) {
    const { opcode, dst, src0, src1, src2, opSelHi } = instruction;
    // `v_cvt_pkaccum_u8_f32` reads its destination without naming it.
    const operand = index === 0 ? src0 : index === 1 ? src1 : src2 === Operand.None ? dst : src2;
    const isMixedSingle = (opcode.traits & Trait.Mixed) !== 0 && !this.has(opSelHi);
    this.type = isMixedSingle ? OperandType.F32 : (opcode.sources[index] ?? OperandType.B32);
    this.place = sourcePlace(
      operand,
      this.type,
      operand === Operand.Literal && opcode.name.includes("_i64"),
      index,
      stages,
    );
    this.isInline = isInlineConstant(operand);
    this.spread = operand >= Operand.Vgpr0 ? ROW - 1 : 0;
  }

  /** Its bit of a modifier. */
  has(bits: number): boolean {
    return ((bits >> this.index) & 1) !== 0;
  }

  select(select: SdwaSelect, signed: boolean): void {
    if (select === SdwaSelect.Dword) return;
    const { start, width } = fieldOf(select);
    this.change(32 - start - width, 32 - width, signed ? -1 : lowOnes(width), 0);
  }

  shuffle(instruction: Instruction): void {
    const { encoding } = instruction;
    if (this.index !== 0 || encoding < Encoding.Dpp || encoding > Encoding.Vop3Dpp8) return;
    this.stages.push(shuffleLanes(instruction, this.place, stagingPlace(0)));
    this.place = stagingPlace(0);
  }

  changeSign(abs: boolean, neg: boolean): void {
    if (!abs && !neg) return;
    const sign = is16Bit(this.type) || this.type === OperandType.PackedF16 ? 0x8000 : 1 << 31;
    const from = this.place;
    if (this.type === OperandType.F64) this.change(0, 0, -1, 0);
    const word = this.type === OperandType.F64 ? this.spread + 1 : 0;
    this.change(0, 0, abs ? ~sign : -1, neg ? sign : 0, from, word);
  }

  /** For the rare changes that are more than shifts and masks. */
  map(convert: (word: number) => number): void {
    const { place: from, spread } = this;
    const to = (this.place = stagingPlace(this.index));
    this.stages.push(({ words, lanes, laneCount }) => {
      const count = spread === 0 ? 1 : laneCount;
      for (let k = 0; k < count; k++) words[to + (lanes[k] & spread)] = convert(words[from + (lanes[k] & spread)]);
    });
  }

  private change(up: number, down: number, keep: number, flip: number, first = this.place, word = 0): void {
    const { spread } = this;
    const from = first + word;
    const to = (this.place = stagingPlace(this.index)) + word;
    this.stages.push(({ words, lanes, laneCount }) => {
      const count = spread === 0 ? 1 : laneCount;
      for (let k = 0; k < count; k++) {
        const lane = lanes[k] & spread;
        words[to + lane] = (((words[from + lane] << up) >> down) & keep) ^ flip;
      }
    });
  }
}

function fieldOf(select: SdwaSelect): { start: number; width: number } {
  if (select === SdwaSelect.Dword) return { start: 0, width: 32 };
  if (select < SdwaSelect.Word0) return { start: 8 * select, width: 8 };
  return { start: 16 * (select - SdwaSelect.Word0), width: 16 };
}

function placesOf(sources: readonly Source[], result: number): Places {
  const places = new Places();
  sources.forEach(({ place, spread }, index) => places.setSource(index, place, spread));
  places.result = result;
  return places;
}

function plainSource(instruction: Instruction, index: number, stages: Action[]): Source {
  const { opcode, encoding, opSel, opSelHi, neg, negHi, abs } = instruction;
  const source = new Source(instruction, index, stages);
  const isAddend = index === 2 && (opcode.traits & Trait.Accumulates) !== 0;
  source.shuffle(instruction);
  if (encoding === Encoding.Sdwa && index < 2) {
    source.select(index === 0 ? instruction.src0Select : instruction.src1Select, source.has(instruction.sext));
  } else if (opcode.traits & Trait.SelectsByte) source.select(((opSel & 1) << 1) | ((opSel >> 1) & 1), false);
  else if (opSel !== 0 && (is16Bit(source.type) || opcode.name.startsWith("v_cvt_pk_f32_"))) {
    if (isAddend ? opSel & 8 : source.has(opSel)) source.select(SdwaSelect.Word1, false);
  }

  const { type } = source;
  const isPacked = type === OperandType.PackedF16 || type === OperandType.PackedB16 || type === OperandType.PackedBf16;
  if (isPacked && opcode.format !== Format.Vop3p) {
    // A dot product that cannot choose halves: an inline constant is in both, and the modifiers apply to both.
    const kept = source.has(abs) ? 0x7fff7fff : -1;
    const signs = source.has(neg) ? 0x80008000 : 0;
    source.map((word) => ((source.isInline ? (word & 0xffff) | (word << 16) : word) & kept) ^ signs);
  } else if (isPacked) {
    // A dot product, whose halves are chosen and negated as a packed instruction's are.
    const [low, high] = [source.has(opSel) ? 16 : 0, source.has(opSelHi) ? 16 : 0];
    const signs = (source.has(neg) ? 0x8000 : 0) | (source.has(negHi) ? 1 << 31 : 0);
    source.map((word) => (((word >>> low) & 0xffff) | ((word >>> high) << 16)) ^ signs);
  } else if (opcode.traits & Trait.Mixed) {
    source.changeSign(source.has(abs | negHi), source.has(neg));
    if (source.type === OperandType.F16) source.map((word) => f32ToBits(f16FromBits(word)));
  } else source.changeSign(source.has(abs), source.has(neg));
  return source;
}

function compilePlain(instruction: Instruction, op: LaneOp, ops: VectorOps, target: Target): Action {
  const { opcode, dst, dst2 } = instruction;
  const stages: Action[] = [];
  const sources = op.sources.map((_, index) => plainSource(instruction, index, stages));
  const merge = op.result === "bit" ? null : mergeOf(instruction, target);
  const places = placesOf(sources, merge === null ? vgprPlace(dst) : Area.StagedResult);
  const loop = ops.loop(instruction, op);
  const mask = op.result === "bit" ? dst : dst2;
  if (stages.length === 0 && merge === null && mask === Operand.None) {
    return (wave) => {
      wave.listActiveLanes();
      loop.run(wave, places);
    };
  }
  const writesExec = (opcode.traits & Trait.WritesExec) !== 0;
  const maskWords = target.features.waveSize / 32;
  return (wave) => {
    const { words } = wave;
    wave.listActiveLanes();
    for (let i = 0; i < stages.length; i++) stages[i](wave);
    loop.run(wave, places);
    merge?.(wave);
    if (mask === Operand.None) return;
    for (let i = 0; i < maskWords; i++) {
      words[mask + i] = i === 0 ? wave.flagsLow : wave.flagsHigh;
      if (writesExec) words[Operand.Exec + i] = words[mask + i];
    }
  };
}

/** Null when the result fills its register. A 16-bit result does, with zeros, before gfx9 and in gfx9's older opcodes. */
function mergeOf(instruction: Instruction, target: Target): Action | null {
  const { opcode, encoding, dst, dstSelect, dstUnused, opSel } = instruction;
  if (encoding === Encoding.Sdwa) return dstSelect === SdwaSelect.Dword ? null : mergeInto(dst, dstSelect, dstUnused);
  if (!is16Bit(opcode.results[0]) || target.generation < Generation.Gfx9) return null;
  // gfx9 builds `v_mac_f16` and its kin on its new `v_mad_f16`.
  const isNew = (opcode.traits & (Trait.SelectsHalves | Trait.Mixed)) !== 0 || /^v_ma(c|dak|dmk)_/.test(opcode.name);
  if (!isNew && target.generation === Generation.Gfx9) return null;
  const isHigh = opcode.traits & Trait.Mixed ? opcode.name.includes("mixhi") : (opSel & 8) !== 0;
  return mergeInto(dst, isHigh ? SdwaSelect.Word1 : SdwaSelect.Word0, SdwaUnused.Preserve);
}

function mergeInto(dst: number, select: SdwaSelect, unused: SdwaUnused): Action {
  const { start, width } = fieldOf(select);
  const field = lowOnes(width) << start;
  const taken = unused === SdwaUnused.SignExtend ? -1 : field;
  const kept = unused === SdwaUnused.Preserve ? ~field : 0;
  const place = vgprPlace(dst);
  return ({ words, lanes, laneCount }) => {
    for (let k = 0; k < laneCount; k++) {
      const extended = (words[Area.StagedResult + lanes[k]] << (32 - width)) >> (32 - width);
      words[place + lanes[k]] = (words[place + lanes[k]] & kept) | ((extended << start) & taken);
    }
  };
}

function compilePacked(instruction: Instruction, op: LaneOp, ops: VectorOps): Action {
  const { opcode } = instruction;
  const loop = ops.loop(instruction, op);
  const stages: Action[] = [(wave) => wave.listActiveLanes()];
  const addHalf = (selects: number, negates: number, result: number): void => {
    const sources = op.sources.map((_, index) => {
      const source = new Source(instruction, index, stages);
      source.shuffle(instruction);
      // `v_pk_fmac_f16` cannot choose halves, and from gfx11 on has an inline constant in both.
      const isDoubled = source.isInline && opcode.format === Format.Vop2 && opcode.generation >= Generation.Gfx11;
      if (source.has(selects) && !isDoubled) source.select(SdwaSelect.Word1, false);
      source.changeSign(false, source.type === OperandType.PackedF16 && source.has(negates));
      return source;
    });
    const places = placesOf(sources, result);
    stages.push((wave) => loop.run(wave, places));
  };
  addHalf(instruction.opSel, instruction.neg, Area.StagedResult);
  addHalf(instruction.opSelHi, instruction.negHi, Area.StagedResult + ROW);
  const place = vgprPlace(instruction.dst);
  stages.push(({ words, lanes, laneCount }) => {
    for (let k = 0; k < laneCount; k++) {
      const low = Area.StagedResult + lanes[k];
      words[place + lanes[k]] = words[low] | (words[low + ROW] << 16);
    }
  });
  return sequence(stages);
}
