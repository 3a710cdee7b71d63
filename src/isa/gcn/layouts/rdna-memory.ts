/** The bit fields of vector memory from gfx10 on. gfx12 has three words, and a scope and a hint for its caches. */
import { Generation } from "../../../target/chips.ts";
import { isSampling } from "../image-address.ts";
import { Modifier } from "../instruction.ts";
import {
  bits,
  type Field,
  fixed,
  flag,
  type Layout,
  onlyIf,
  opcodeField,
  opcodeHighBit,
  signed,
  vgpr,
} from "../layout.ts";
import { Format, isAtomic, type Opcode, Trait } from "../opcode.ts";
import { nullCode } from "../quirks.ts";
import { Slot } from "../slots.ts";
import { bufferOperands, layout } from "./memory.ts";

/** Each layout twice, for an atomic's lowest hint bit says that it returns a value. */
function withCachePolicy(layouts: Layout[]): Layout[] {
  const scope = bits(51, 50, Slot.Scope);
  return layouts.flatMap((each) =>
    [false, true].map((atomic) => ({
      ...each,
      fields: [
        ...each.fields,
        scope,
        ...(atomic ? [flag(52, Modifier.Glc), bits(54, 53, Slot.TemporalHint, 1)] : [bits(54, 52, Slot.TemporalHint)]),
      ],
      when: (opcode: Opcode) => isAtomic(opcode) === atomic && (each.when?.(opcode) ?? true),
    })),
  );
}

function gfx11CacheBits(): Field[] {
  return [flag(12, Modifier.Slc), flag(13, Modifier.Dlc), flag(14, Modifier.Glc)];
}

export function buffer(generation: Generation, typed: boolean): Layout[] {
  if (generation >= Generation.Gfx12) {
    const fields = [
      fixed(31, 26, 0x31),
      flag(22, Modifier.Tfe),
      opcodeField(21, 14, typed ? 128 : 0),
      bits(6, 0, Slot.Src3),
      vgpr(39, 32, Slot.Src1, Slot.Dst),
      bits(47, 41, Slot.Src2),
      typed ? bits(61, 55, Slot.Selector) : fixed(61, 55, 1),
      flag(62, Modifier.Offen),
      flag(63, Modifier.Idxen),
      vgpr(71, 64, Slot.Src0),
      bits(94, 72, Slot.Immediate),
    ];
    return withCachePolicy([layout(fields)]);
  }
  const common = [
    fixed(31, 26, typed ? 0x3a : 0x38),
    bits(11, 0, Slot.Immediate),
    ...bufferOperands(),
    bits(63, 56, Slot.Src3),
  ];
  const format = bits(25, 19, Slot.Selector);
  if (generation >= Generation.Gfx11) {
    const flags = [...gfx11CacheBits(), flag(53, Modifier.Tfe), flag(54, Modifier.Offen), flag(55, Modifier.Idxen)];
    return [layout([...common, ...flags, ...(typed ? [opcodeField(18, 15), format] : [opcodeField(25, 18)])])];
  }
  const flags = [
    flag(12, Modifier.Offen),
    flag(13, Modifier.Idxen),
    flag(14, Modifier.Glc),
    flag(15, Modifier.Dlc),
    flag(54, Modifier.Slc),
    flag(55, Modifier.Tfe),
  ];
  const own = typed
    ? [opcodeField(18, 16), opcodeHighBit(53, 3), format]
    : [opcodeField(25, 18), flag(16, Modifier.Lds)];
  return [layout([...common, ...flags, ...own])];
}

function bytesFrom(bit: number, count: number): number[] {
  return Array.from({ length: count }, (_, i) => bit + 8 * i);
}

export function mimg(generation: Generation): Layout[] {
  if (generation >= Generation.Gfx12) return gfx12Image();
  const common = [fixed(31, 26, 0x3c), ...bufferOperands()];
  if (generation >= Generation.Gfx11) {
    const fields = [
      ...common,
      opcodeField(25, 18),
      flag(17, Modifier.D16),
      flag(16, Modifier.A16),
      ...gfx11CacheBits(),
      bits(4, 2, Slot.Selector),
      flag(53, Modifier.Tfe),
      flag(54, Modifier.Lwe),
      bits(62, 58, Slot.Src3, 2),
    ];
    return [0, 1].flatMap((words) => imageOrRays([...fields, fixed(0, 0, words)], bytesFrom(64, 4 * words), 8, 15, 7));
  }
  const fields = [
    ...common,
    flag(25, Modifier.Slc),
    opcodeField(24, 18),
    opcodeHighBit(0, 7),
    flag(17, Modifier.Lwe),
    flag(16, Modifier.Tfe),
    flag(13, Modifier.Glc),
    flag(7, Modifier.Dlc),
    bits(5, 3, Slot.Selector),
    bits(57, 53, Slot.Src3, 2),
    flag(62, Modifier.A16),
    flag(63, Modifier.D16),
  ];
  return [0, 1, 2, 3].flatMap((words) =>
    imageOrRays([...fields, fixed(2, 1, words)], bytesFrom(64, 4 * words), 8, 15, 12),
  );
}

/** The ray opcodes must have every bit of `dmask`, `r128` and `unorm` set. The numbers are where those lie. */
function imageOrRays(fields: Field[], addresses: number[], dmask: number, r128: number, unorm?: number): Layout[] {
  const isRays = (opcode: Opcode): boolean => (opcode.traits & Trait.Rays) !== 0;
  const image = [
    bits(dmask + 3, dmask, Slot.Dmask),
    flag(r128, Modifier.R128),
    ...(unorm ? [flag(unorm, Modifier.Unorm)] : []),
  ];
  const rays = image.map(({ high, low }) => fixed(high, low, high > low ? 15 : 1));
  return [
    { ...layout([...fields, ...image], (opcode) => !isRays(opcode)), addresses },
    { ...layout([...fields, ...rays], isRays), addresses },
  ];
}

function gfx12Image(): Layout[] {
  const common = [
    opcodeField(21, 14),
    flag(6, Modifier.A16),
    flag(5, Modifier.D16),
    bits(2, 0, Slot.Selector),
    vgpr(39, 32, Slot.Src1, Slot.Dst),
    bits(47, 41, Slot.Src2),
    vgpr(71, 64, Slot.Src0),
  ];
  const [image, rays] = imageOrRays([...common, fixed(31, 26, 0x34), flag(55, Modifier.Tfe)], [72, 80, 88, 56], 22, 4);
  const sampler = [fixed(31, 26, 0x39), flag(3, Modifier.Tfe), flag(40, Modifier.Lwe), bits(61, 55, Slot.Src3)];
  const [sample] = imageOrRays([...common, ...sampler], [72, 80, 88], 22, 4, 13);
  const isPlain = (opcode: Opcode): boolean => !isSampling(opcode) && !(opcode.traits & Trait.Rays);
  return withCachePolicy([{ ...image, when: isPlain }, rays, { ...sample, when: isSampling }]);
}

export function flat(generation: Generation, format: Format): Layout[] {
  const segment = format === Format.Flat ? 0 : format === Format.Scratch ? 1 : 2;
  const gfx12 = generation >= Generation.Gfx12;
  const gfx11 = generation >= Generation.Gfx11;
  const offsetTop = gfx11 ? 12 : 11;
  const common = gfx12
    ? [
        fixed(31, 26, 0x3b),
        fixed(25, 24, segment),
        opcodeField(21, 14),
        vgpr(39, 32, Slot.Dst),
        vgpr(62, 55, Slot.Src1),
        signed(95, 72, Slot.Immediate),
      ]
    : [
        fixed(31, 26, 0x37),
        opcodeField(24, 18),
        ...onlyIf(
          gfx11,
          fixed(17, 16, segment),
          flag(15, Modifier.Slc),
          flag(14, Modifier.Glc),
          flag(13, Modifier.Dlc),
        ),
        ...onlyIf(
          !gfx11,
          flag(17, Modifier.Slc),
          flag(16, Modifier.Glc),
          fixed(15, 14, segment),
          flag(13, Modifier.Lds),
          flag(12, Modifier.Dlc),
        ),
        format === Format.Flat ? bits(offsetTop - 1, 0, Slot.Immediate) : signed(offsetTop, 0, Slot.Immediate),
        vgpr(47, 40, Slot.Src1),
        vgpr(63, 56, Slot.Dst),
      ];
  const address = gfx12 ? vgpr(71, 64, Slot.Src0) : vgpr(39, 32, Slot.Src0);
  const scalar = gfx12 ? bits(6, 0, Slot.Src2) : bits(54, 48, Slot.Src2);
  const noScalar = fixed(scalar.high, scalar.low, nullCode(generation));
  let modes =
    format === Format.Flat
      ? [[address, noScalar]]
      : [
          [address, noScalar],
          [address, scalar],
        ];
  if (format === Format.Scratch && gfx11) {
    const enable = gfx12 ? 49 : 55;
    modes = [noScalar, scalar].flatMap((each) => [
      [each, fixed(enable, enable, 1), address],
      [each, fixed(enable, enable, 0)],
    ]);
  } else if (format === Format.Scratch) {
    modes = [[address, noScalar], [scalar], ...(generation >= Generation.Gfx10_3 ? [[fixed(54, 48, 0x7f)]] : [])];
  }
  const layouts = modes.map((mode) => layout([...common, ...mode]));
  return gfx12 ? withCachePolicy(layouts) : layouts;
}
