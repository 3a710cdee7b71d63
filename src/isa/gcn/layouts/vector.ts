/** The bit fields of the vector ALU's formats, and of the VOP3, SDWA and DPP encodings that the short ones share. */
import { Generation } from "../../../target/chips.ts";
import { Encoding, Modifier } from "../instruction.ts";
import { bits, type Field, fixed, flag, inverted, type Layout, onlyIf, opcodeField, vgpr } from "../layout.ts";
import { Immediate, type Opcode, Trait } from "../opcode.ts";
import { Slot } from "../slots.ts";

/** Values of `src0` that announce a second word. */
const SDWA = 0xf9;
const DPP = 0xfa;
const DPP8 = 0xe9;
const DPP8_FETCHING_INACTIVE = 0xea;

function isGfx8Or9(generation: Generation): boolean {
  return generation === Generation.Gfx8 || generation === Generation.Gfx9;
}

export function vop1(generation: Generation): Layout[] {
  const common = [fixed(31, 25, 0x3f), vgpr(24, 17, Slot.Dst), opcodeField(16, 9)];
  return [
    short(common),
    ...long(generation, Encoding.Vop3, isGfx8Or9(generation) ? 320 : 384),
    sdwa(generation, [...common, ...sdwaResult(generation)]),
    ...dpp(generation, common),
  ];
}

export function vop2(generation: Generation): Layout[] {
  const common = [fixed(31, 31, 0), opcodeField(30, 25), vgpr(24, 17, Slot.Dst)];
  const second = vgpr(16, 9, Slot.Src1, Slot.Src2);
  return [
    short([...common, second]),
    ...long(generation, Encoding.Vop3, 256),
    sdwa(generation, [...common, ...sdwaResult(generation), ...sdwaSecondSource(generation)]),
    ...dpp(generation, [...common, second]),
  ];
}

export function vopc(generation: Generation): Layout[] {
  const common = [fixed(31, 25, 0x3e), opcodeField(24, 17)];
  const selecting = [...common, ...sdwaSecondSource(generation)];
  const results =
    generation < Generation.Gfx9
      ? [[flag(45, Modifier.Clamp)]]
      : [[fixed(47, 47, 0)], [fixed(47, 47, 1), bits(46, 40, Slot.Dst)]];
  return [
    short([...common, vgpr(16, 9, Slot.Src1)]),
    ...long(generation, Encoding.Vop3, 0),
    ...results.map((result) => sdwa(generation, [...selecting, ...result])),
    ...dpp(generation, [...common, vgpr(16, 9, Slot.Src1)]),
  ];
}

export function vop3(generation: Generation): Layout[] {
  return long(generation, Encoding.Native, 0);
}

export function vintrp(generation: Generation): Layout[] {
  const fields = [
    fixed(31, 26, isGfx8Or9(generation) ? 0x35 : 0x32),
    vgpr(25, 18, Slot.Dst),
    opcodeField(17, 16),
    bits(15, 8, Slot.Immediate),
    vgpr(7, 0, Slot.Src1, Slot.Immediate2),
  ];
  return [
    { encoding: Encoding.Native, fields },
    ...long(generation, Encoding.Vop3, generation < Generation.Gfx10 ? 624 : 512),
  ];
}

export function vop3p(generation: Generation): Layout[] {
  const common = [
    fixed(31, 23, generation < Generation.Gfx10 ? 0x1a7 : 0x198),
    opcodeField(22, 16),
    flag(15, Modifier.Clamp),
    bits(14, 14, Slot.OpSelHi, 2),
    bits(13, 11, Slot.OpSel),
    vgpr(7, 0, Slot.Dst),
    ...laterSources(),
    bits(60, 59, Slot.OpSelHi),
    bits(63, 61, Slot.Neg),
  ];
  const isMixed = (opcode: Opcode): boolean => (opcode.traits & Trait.Mixed) !== 0;
  return [
    ...withFirstSource(generation, Encoding.Native, [...common, bits(10, 8, Slot.NegHi)], (opcode) => !isMixed(opcode)),
    ...withFirstSource(generation, Encoding.Native, [...common, bits(10, 8, Slot.Abs)], isMixed),
  ];
}

function short(fields: Field[]): Layout {
  return { encoding: Encoding.Native, fields: [...fields, bits(8, 0, Slot.Src0)], literal: true };
}

function laterSources(): Field[] {
  return [bits(49, 41, Slot.Src1), bits(58, 50, Slot.Src2)];
}

/** A 64-bit encoding as it stands, and from gfx11 on with its first source in a DPP word. */
function withFirstSource(
  generation: Generation,
  encoding: Encoding,
  fields: Field[],
  when: (opcode: Opcode) => boolean,
): Layout[] {
  const plain = {
    encoding,
    fields: [...fields, bits(40, 32, Slot.Src0)],
    literal: generation >= Generation.Gfx10,
    when,
  };
  if (generation < Generation.Gfx11) return [plain];
  const dpp16 = { encoding: Encoding.Vop3Dpp, fields: [...fields, ...dppWord(generation, 32)] };
  return [plain, ...[dpp16, ...dpp8(Encoding.Vop3Dpp8, fields, 32)].map((layout) => ({ ...layout, when }))];
}

/** VOP3, where the format's opcodes are numbered from `base`. */
function long(generation: Generation, encoding: Encoding, base: number): Layout[] {
  const early = generation < Generation.Gfx8;
  const common = [
    fixed(31, 26, generation < Generation.Gfx10 ? 0x34 : 0x35),
    opcodeField(25, early ? 17 : 16, base),
    vgpr(7, 0, Slot.Dst),
    bits(60, 59, Slot.Omod),
    bits(63, 61, Slot.Neg),
  ];
  const oneResult = [
    ...common,
    flag(early ? 11 : 15, Modifier.Clamp),
    ...onlyIf(generation >= Generation.Gfx9, bits(14, 11, Slot.OpSel)),
    bits(10, 8, Slot.Abs),
  ];
  const twoResults = [...common, ...onlyIf(!early, flag(15, Modifier.Clamp)), bits(14, 8, Slot.Dst2)];
  const attribute = [
    bits(37, 32, Slot.Immediate, 2),
    bits(39, 38, Slot.Immediate),
    flag(40, Modifier.High),
    bits(49, 41, [Slot.Src1, Slot.Immediate2]),
    bits(58, 50, Slot.Src2),
  ];
  const interpolates = (opcode: Opcode): boolean => opcode.immediate === Immediate.Attribute;
  const carries = (opcode: Opcode): boolean => opcode.results.length === 2;
  return [
    ...withFirstSource(
      generation,
      encoding,
      [...oneResult, ...laterSources()],
      (opcode) => !carries(opcode) && !interpolates(opcode),
    ),
    ...withFirstSource(generation, encoding, [...twoResults, ...laterSources()], carries),
    { encoding, fields: [...oneResult, ...attribute], when: interpolates },
  ];
}

function sdwa(generation: Generation, fields: Field[]): Layout {
  const source =
    generation < Generation.Gfx9 ? [vgpr(39, 32, Slot.Src0)] : [bits(39, 32, Slot.Src0), inverted(55, Slot.Src0, 8)];
  const modifiers = [
    bits(50, 48, Slot.Src0Select),
    bits(51, 51, Slot.Sext),
    bits(52, 52, Slot.Neg),
    bits(53, 53, Slot.Abs),
  ];
  return { encoding: Encoding.Sdwa, fields: [...fields, fixed(8, 0, SDWA), ...source, ...modifiers] };
}

function sdwaSecondSource(generation: Generation): Field[] {
  return [
    ...(generation < Generation.Gfx9 ? [vgpr(16, 9, Slot.Src1)] : [bits(16, 9, Slot.Src1), inverted(63, Slot.Src1, 8)]),
    bits(58, 56, Slot.Src1Select),
    bits(59, 59, Slot.Sext, 1),
    bits(60, 60, Slot.Neg, 1),
    bits(61, 61, Slot.Abs, 1),
  ];
}

function sdwaResult(generation: Generation): Field[] {
  return [
    bits(42, 40, Slot.DstSelect),
    bits(44, 43, Slot.DstUnused),
    flag(45, Modifier.Clamp),
    ...onlyIf(generation >= Generation.Gfx9, bits(47, 46, Slot.Omod)),
  ];
}

/** The mark at bit `at`, where the first source would be, and the word after that one. */
function dppWord(generation: Generation, at: number): Field[] {
  return [
    fixed(at + 8, at, DPP),
    vgpr(at + 39, at + 32, Slot.Src0),
    bits(at + 48, at + 40, Slot.DppControl),
    ...onlyIf(generation >= Generation.Gfx10, flag(at + 50, Modifier.FetchInactive)),
    flag(at + 51, Modifier.BoundControl),
    bits(at + 59, at + 56, Slot.BankMask),
    bits(at + 63, at + 60, Slot.RowMask),
  ];
}

function dpp8(encoding: Encoding, fields: Field[], at: number): Layout[] {
  const common = [...fields, vgpr(at + 39, at + 32, Slot.Src0), bits(at + 63, at + 40, Slot.DppControl)];
  return [
    { encoding, fields: [...common, fixed(at + 8, at, DPP8)] },
    { encoding, fields: [...common, fixed(at + 8, at, DPP8_FETCHING_INACTIVE)], implies: Modifier.FetchInactive },
  ];
}

function dpp(generation: Generation, fields: Field[]): Layout[] {
  const signs = [bits(52, 52, Slot.Neg), bits(53, 53, Slot.Abs), bits(54, 54, Slot.Neg, 1), bits(55, 55, Slot.Abs, 1)];
  const dpp16 = { encoding: Encoding.Dpp, fields: [...fields, ...dppWord(generation, 0), ...signs] };
  return generation < Generation.Gfx10 ? [dpp16] : [dpp16, ...dpp8(Encoding.Dpp8, fields, 0)];
}

/** The two instructions' fields do not overlap. The partner's result is odd if the first one's is even, and back. */
export function vopd(generation: Generation): Layout[] {
  if (generation < Generation.Gfx11) return [];
  const first = [
    fixed(31, 26, 0x32),
    opcodeField(25, 22),
    vgpr(16, 9, Slot.Src1, Slot.Src2),
    bits(8, 0, Slot.Src0),
    vgpr(63, 56, Slot.Dst),
  ];
  const second = [
    opcodeField(21, 17),
    bits(40, 32, Slot.Src0),
    vgpr(48, 41, Slot.Src1, Slot.Src2),
    { ...vgpr(55, 49, Slot.Dst), argument: 1 },
  ];
  return [
    { encoding: Encoding.Native, fields: first, literal: true },
    { encoding: Encoding.Partner, fields: second, literal: true },
  ];
}

export function vinterp(generation: Generation): Layout[] {
  const fields = [
    fixed(31, 24, 0xcd),
    opcodeField(22, 16),
    flag(15, Modifier.Clamp),
    bits(14, 11, Slot.OpSel),
    bits(10, 8, Slot.Immediate2),
    vgpr(7, 0, Slot.Dst),
    bits(40, 32, Slot.Src0),
    ...laterSources(),
    bits(63, 61, Slot.Neg),
  ];
  return generation < Generation.Gfx11 ? [] : [{ encoding: Encoding.Native, fields }];
}
