/** The bit fields of the data share and of exports, and those of vector memory until gfx9. */
import { Generation } from "../../../target/chips.ts";
import { Encoding, Modifier } from "../instruction.ts";
import { bits, type Field, fixed, flag, type Layout, onlyIf, opcodeField, signed, vgpr } from "../layout.ts";
import { type Opcode, Trait } from "../opcode.ts";
import { Slot } from "../slots.ts";

/** In the place of a scalar address: there is none. */
const OFF = 0x7f;

export function layout(fields: Field[], when?: (opcode: Opcode) => boolean): Layout {
  return { encoding: Encoding.Native, fields, when };
}

export function ds(generation: Generation): Layout[] {
  const gds = generation === Generation.Gfx8 || generation === Generation.Gfx9 ? 16 : 17;
  const common = [
    fixed(31, 26, 0x36),
    opcodeField(gds + 8, gds + 1),
    ...onlyIf(generation < Generation.Gfx12, flag(gds, Modifier.Gds)),
    vgpr(39, 32, Slot.Src0),
    vgpr(47, 40, Slot.Src1),
    vgpr(55, 48, Slot.Src2),
    vgpr(63, 56, Slot.Dst),
  ];
  const isPair = (opcode: Opcode): boolean => (opcode.traits & Trait.TwoOffsets) !== 0;
  return [
    layout([...common, bits(15, 0, Slot.Immediate)], (opcode) => !isPair(opcode)),
    layout([...common, bits(7, 0, Slot.Immediate), bits(15, 8, Slot.Immediate2)], isPair),
  ];
}

export function ldsDirect(generation: Generation): Layout[] {
  const fields = [
    fixed(31, 24, 0xce),
    ...onlyIf(generation >= Generation.Gfx12, flag(23, Modifier.IgnoresVmSources)),
    opcodeField(21, 20),
    bits(19, 16, Slot.Immediate2),
    bits(15, 8, Slot.Immediate),
    vgpr(7, 0, Slot.Dst),
  ];
  return generation < Generation.Gfx11 ? [] : [layout(fields)];
}

export function bufferOperands(): Field[] {
  return [vgpr(39, 32, Slot.Src0), vgpr(47, 40, Slot.Src1, Slot.Dst), bits(52, 48, Slot.Src2, 2)];
}

function buffer(generation: Generation): Field[] {
  return [
    bits(11, 0, Slot.Immediate),
    flag(12, Modifier.Offen),
    flag(13, Modifier.Idxen),
    flag(14, Modifier.Glc),
    ...onlyIf(generation < Generation.Gfx8, flag(15, Modifier.Addr64)),
    ...bufferOperands(),
    flag(55, Modifier.Tfe),
    bits(63, 56, Slot.Src3),
  ];
}

export function mubuf(generation: Generation): Layout[] {
  const slc = flag(generation < Generation.Gfx8 ? 54 : 17, Modifier.Slc);
  return [layout([fixed(31, 26, 0x38), opcodeField(24, 18), flag(16, Modifier.Lds), slc, ...buffer(generation)])];
}

export function mtbuf(generation: Generation): Layout[] {
  const code = opcodeField(18, generation < Generation.Gfx8 ? 16 : 15);
  return [
    layout([fixed(31, 26, 0x3a), bits(25, 19, Slot.Selector), code, flag(54, Modifier.Slc), ...buffer(generation)]),
  ];
}

export function mimg(generation: Generation): Layout[] {
  return [
    layout([
      fixed(31, 26, 0x3c),
      flag(25, Modifier.Slc),
      opcodeField(24, 18),
      flag(17, Modifier.Lwe),
      flag(16, Modifier.Tfe),
      flag(15, generation < Generation.Gfx9 ? Modifier.R128 : Modifier.A16),
      flag(14, Modifier.Da),
      flag(13, Modifier.Glc),
      flag(12, Modifier.Unorm),
      bits(11, 8, Slot.Dmask),
      ...bufferOperands(),
      bits(57, 53, Slot.Src3, 2),
      ...onlyIf(generation >= Generation.Gfx8, flag(63, Modifier.D16)),
    ]),
  ];
}

function flatSegment(segment: number): Field[] {
  return [
    fixed(31, 26, 0x37),
    opcodeField(24, 18),
    flag(17, Modifier.Slc),
    flag(16, Modifier.Glc),
    fixed(15, 14, segment),
    vgpr(47, 40, Slot.Src1),
    vgpr(63, 56, Slot.Dst),
  ];
}

export function flat(generation: Generation): Layout[] {
  const offset = onlyIf(generation >= Generation.Gfx9, bits(11, 0, Slot.Immediate));
  return [layout([...flatSegment(0), ...offset, vgpr(39, 32, Slot.Src0)])];
}

export function global(): Layout[] {
  const common = [...flatSegment(2), flag(13, Modifier.Lds), signed(12, 0, Slot.Immediate), vgpr(39, 32, Slot.Src0)];
  return [layout([...common, fixed(54, 48, OFF)]), layout([...common, bits(54, 48, Slot.Src2)])];
}

export function scratch(): Layout[] {
  const common = [...flatSegment(1), flag(13, Modifier.Lds), signed(12, 0, Slot.Immediate)];
  return [
    layout([...common, fixed(54, 48, OFF), vgpr(39, 32, Slot.Src0)]),
    layout([...common, bits(54, 48, Slot.Src2)]),
  ];
}

export function exp(generation: Generation): Layout[] {
  return [
    layout([
      fixed(31, 26, generation === Generation.Gfx8 || generation === Generation.Gfx9 ? 0x31 : 0x3e),
      ...(generation < Generation.Gfx11
        ? [flag(12, Modifier.ValidMask), flag(10, Modifier.Compressed)]
        : [flag(13, Modifier.RowEnable)]),
      flag(11, Modifier.Done),
      bits(9, 4, Slot.Selector),
      bits(3, 0, Slot.Dmask),
      vgpr(39, 32, Slot.Src0),
      vgpr(47, 40, Slot.Src1),
      vgpr(55, 48, Slot.Src2),
      vgpr(63, 56, Slot.Src3),
    ]),
  ];
}
