/** The bit fields of the scalar formats. */
import { Generation } from "../../../target/chips.ts";
import { Encoding, Modifier } from "../instruction.ts";
import { bits, type Field, fixed, flag, type Layout, opcodeField, signed } from "../layout.ts";
import { Immediate, type Opcode } from "../opcode.ts";
import { nullCode } from "../quirks.ts";
import { Slot } from "../slots.ts";

function alu(fields: Field[], when?: (opcode: Opcode) => boolean): Layout {
  return { encoding: Encoding.Native, fields, literal: true, when };
}

export function sop1(): Layout[] {
  return [
    alu([fixed(31, 23, 0x17d), bits(22, 16, Slot.Dst), opcodeField(15, 8), bits(7, 0, [Slot.Src0, Slot.Immediate])]),
  ];
}

export function sop2(): Layout[] {
  const sources = [bits(15, 8, [Slot.Src1, Slot.Src2]), bits(7, 0, Slot.Src0)];
  return [alu([fixed(31, 30, 2), opcodeField(29, 23), bits(22, 16, Slot.Dst), ...sources])];
}

export function sopc(): Layout[] {
  const second = bits(15, 8, [Slot.Src1, Slot.Immediate]);
  return [alu([fixed(31, 23, 0x17e), opcodeField(22, 16), second, bits(7, 0, Slot.Src0)])];
}

function withConstant(fields: Field[]): Layout[] {
  const isSigned = ({ immediate }: Opcode): boolean => immediate === Immediate.Signed || immediate === Immediate.Branch;
  return [
    alu([...fields, signed(15, 0, Slot.Immediate)], isSigned),
    alu([...fields, bits(15, 0, Slot.Immediate)], (opcode) => !isSigned(opcode)),
  ];
}

export function sopk(): Layout[] {
  return withConstant([fixed(31, 28, 0xb), opcodeField(27, 23), bits(22, 16, [Slot.Dst, Slot.Src0])]);
}

export function sopp(): Layout[] {
  return withConstant([fixed(31, 23, 0x17f), opcodeField(22, 16)]);
}

function hasAddress(opcode: Opcode): boolean {
  return opcode.sources.length > 0;
}

function rdnaSmem(generation: Generation): Layout[] {
  const late = generation >= Generation.Gfx11;
  const control =
    generation < Generation.Gfx12
      ? [opcodeField(25, 18), flag(late ? 14 : 16, Modifier.Glc), flag(late ? 13 : 14, Modifier.Dlc)]
      : [opcodeField(20, 13), bits(22, 21, Slot.Scope), bits(24, 23, Slot.TemporalHint)];
  const common = [
    fixed(31, 26, 0x3d),
    ...control,
    bits(12, 6, [Slot.Src2, Slot.Dst, Slot.Immediate2]),
    bits(5, 0, Slot.Src0, 1),
  ];
  const addressed = [...common, signed(generation < Generation.Gfx12 ? 52 : 55, 32, Slot.Immediate)];
  const encoding = Encoding.Native;
  return [
    { encoding, fields: [...common, fixed(63, 32, 0)], when: (opcode) => !hasAddress(opcode) },
    { encoding, fields: [...addressed, fixed(63, 57, nullCode(generation))], when: hasAddress },
    { encoding, fields: [...addressed, bits(63, 57, Slot.Src1)], when: hasAddress },
  ];
}

export function smem(generation: Generation): Layout[] {
  if (generation >= Generation.Gfx10) return rdnaSmem(generation);
  const common =
    generation < Generation.Gfx8
      ? [fixed(31, 27, 0x18), opcodeField(26, 22), bits(21, 15, Slot.Dst), bits(14, 9, Slot.Src0, 1)]
      : [
          fixed(31, 26, 0x30),
          opcodeField(25, 18),
          flag(16, Modifier.Glc),
          bits(12, 6, [Slot.Src2, Slot.Dst, Slot.Immediate2]),
          bits(5, 0, Slot.Src0, 1),
        ];
  const encoding = Encoding.Native;
  const addressed = (...offset: Field[]): Layout => ({ encoding, fields: [...common, ...offset], when: hasAddress });
  const bare: Layout = {
    encoding,
    fields: generation < Generation.Gfx8 ? common : [...common, fixed(63, 32, 0)],
    when: (opcode) => !hasAddress(opcode),
  };
  if (generation < Generation.Gfx8) {
    // Offsets count words here, and gfx7 can put one in a second word.
    const short = [
      addressed(fixed(8, 8, 1), bits(7, 0, Slot.Immediate, 2)),
      addressed(fixed(8, 7, 0), bits(6, 0, Slot.Src1)),
    ];
    const long = addressed(fixed(8, 0, 0xff), bits(63, 32, Slot.Immediate, 2));
    return generation === Generation.Gfx6 ? [bare, ...short] : [bare, ...short, long];
  }
  const register = addressed(fixed(17, 17, 0), fixed(14, 14, 0), bits(38, 32, Slot.Src1));
  if (generation === Generation.Gfx8) {
    return [bare, addressed(fixed(17, 17, 1), bits(51, 32, Slot.Immediate)), register];
  }
  const offset = signed(52, 32, Slot.Immediate);
  const both = [fixed(17, 17, 1), fixed(14, 14, 1), bits(63, 57, Slot.Src1)];
  return [
    bare,
    addressed(fixed(17, 17, 1), fixed(14, 14, 0), offset),
    register,
    addressed(...both, offset),
    { ...addressed(...both, fixed(52, 32, 0)), implies: Modifier.ZeroOffset },
  ];
}
