/** Buffer loads and stores that convert between a stored format and one value of 32 or 16 bits for each component. */
import type { Instruction } from "../../../isa/gcn/instruction.ts";
import { Format } from "../../../isa/gcn/opcode.ts";
import { unifiedFormats } from "../../../isa/gcn/syntax/buffer-format.ts";
import { f16FromBits, f16ToBits, f32FromBits, f32ToBits, roundEven } from "../../../support/float.ts";
import { Generation } from "../../../target/chips.ts";
import type { Target } from "../../../target/target.ts";
import { clamp, lowOnes, signExtend } from "../alu/bits.ts";
import { notEmulated } from "../machine.ts";
import { ROW, vgprPlace } from "../wave.ts";
import type { Move, Transfer } from "./transfer.ts";

/** By data format, the bits of each component from the lowest up. */
const COMPONENT_BITS: readonly (readonly number[] | undefined)[] = [
  [32, 32, 32, 32], // No format: every access is out of range.
  [8],
  [16],
  [8, 8],
  [32],
  [16, 16],
  [11, 11, 10],
  [10, 11, 11],
  [2, 10, 10, 10],
  [10, 10, 10, 2],
  [8, 8, 8, 8],
  [32, 32],
  [16, 16, 16, 16],
  [32, 32, 32],
  [32, 32, 32, 32],
];

const enum NumberFormat {
  Unorm,
  Snorm,
  Uscaled,
  Sscaled,
  Uint,
  Sint,
  Float = 7,
}

/** The format in a descriptor's last word, numbered as in an MTBUF instruction. */
export function formatField(flags: number, generation: Generation): number {
  if (generation < Generation.Gfx10) return ((flags >> 15) & 15) | ((flags >> 8) & 0x70);
  return (flags >> 12) & (generation < Generation.Gfx11 ? 127 : 63);
}

/** Channel selects, three bits each: 0 and 1 are those constants, and 4 to 7 the components. */
const IDENTITY_SELECTS = 0o7654;

/** `flags` is the descriptor's last word. An MTBUF instruction has its own format. */
export function formatTransfer(instruction: Instruction, dst: number, flags: number, target: Target): Transfer {
  const { name, mnemonic, format } = instruction.opcode;
  const typed = format === Format.Mtbuf;
  const { generation } = instruction.opcode;
  const number = typed ? instruction.selector : formatField(flags, generation);
  const pair = generation < Generation.Gfx10 ? number : (unifiedFormats(generation).at(number) ?? 15);
  const dataFormat = pair & 15;
  const kind: NumberFormat = pair >> 4;
  const selects = typed ? IDENTITY_SELECTS : flags;
  const widths = COMPONENT_BITS[dataFormat];
  if (widths === undefined || (kind > NumberFormat.Sint && (kind !== NumberFormat.Float || widths[0] < 11))) {
    throw notEmulated(`${mnemonic} with data format ${dataFormat} and number format ${kind}`);
  }
  const channels = name.length - name.lastIndexOf("_") - 1;
  const starts = widths.map((_, index) => widths.slice(0, index).reduce((sum, width) => sum + width, 0));
  const bytes = (starts.at(-1)! + widths.at(-1)!) / 8;
  const one = kind === NumberFormat.Uint || kind === NumberFormat.Sint ? 1 : f32ToBits(1);
  const halves = name.includes("_d16_");
  const packed = halves && target.features.packedD16;
  const rowOf = (first: number, channel: number): number => vgprPlace(first) + (packed ? channel >> 1 : channel) * ROW;
  const shiftOf = (channel: number): number => (name.includes("_hi_") || (packed && channel & 1) ? 16 : 0);

  const moveIn: Move = ({ words, lanes }, view, offsets, from, to) => {
    for (let channel = 0; channel < channels; channel++) {
      const row = rowOf(dst, channel);
      const shift = shiftOf(channel);
      const kept = packed ? ~(0xffff << shift) : 0;
      const select = (selects >> (3 * channel)) & 7;
      const width = select < 4 ? undefined : widths.at(select - 4);
      for (let k = from; k < to; k++) {
        const at = row + lanes[k];
        let word = select === 1 || select === 7 ? one : 0;
        if (width !== undefined) word = expand(readBits(view, offsets[k], starts[select - 4], width), width, kind);
        words[at] = halves ? (words[at] & kept) | (toHalf(word, kind) << shift) : word;
      }
    }
  };
  const moveOut: Move = ({ words, lanes }, view, offsets, from, to) => {
    for (let k = from; k < to; k++) {
      widths.forEach((width, channel) => {
        const word = channel < channels ? words[rowOf(instruction.src1, channel) + lanes[k]] : 0;
        const value = halves ? fromHalf((word >>> shiftOf(channel)) & 0xffff, kind) : word;
        writeBits(view, offsets[k], starts[channel], width, narrow(value, width, kind));
      });
    }
  };
  return name.includes("_load_") ? { kind: "load", bytes, move: moveIn } : { kind: "store", bytes, move: moveOut };
}

// No component crosses a word, and those that are not whole bytes share one word.

function readBits(view: DataView, at: number, start: number, width: number): number {
  if (width === 8) return view.getUint8(at + start / 8);
  if (width === 16) return view.getUint16(at + start / 8, true);
  return (view.getInt32(at + (start >> 5) * 4, true) >>> start) & lowOnes(width);
}

function writeBits(view: DataView, at: number, start: number, width: number, value: number): void {
  if (width === 8) view.setInt8(at + start / 8, value);
  else if (width === 16) view.setInt16(at + start / 8, value, true);
  else {
    const word = at + (start >> 5) * 4;
    const mask = lowOnes(width) << start;
    view.setInt32(word, (view.getInt32(word, true) & ~mask) | ((value << start) & mask), true);
  }
}

function isSigned(kind: NumberFormat): boolean {
  return kind === NumberFormat.Snorm || kind === NumberFormat.Sscaled || kind === NumberFormat.Sint;
}

function toHalf(word: number, kind: NumberFormat): number {
  return kind === NumberFormat.Uint || kind === NumberFormat.Sint ? word & 0xffff : f16ToBits(f32FromBits(word));
}

function fromHalf(half: number, kind: NumberFormat): number {
  if (kind === NumberFormat.Sint) return signExtend(half, 16);
  return kind === NumberFormat.Uint ? half : f32ToBits(f16FromBits(half));
}

/** The floats of 10 and 11 bits are halves without the sign and the low bits. */
function expand(bits: number, width: number, kind: NumberFormat): number {
  if (kind === NumberFormat.Float) return width === 32 ? bits : f32ToBits(f16FromBits(bits << Math.max(15 - width, 0)));
  const value = isSigned(kind) ? signExtend(bits, width) : bits >>> 0;
  if (kind >= NumberFormat.Uint) return value;
  const most = 2 ** (isSigned(kind) ? width - 1 : width) - 1;
  return f32ToBits(kind >= NumberFormat.Uscaled ? value : Math.max(value / most, -1));
}

function narrow(word: number, width: number, kind: NumberFormat): number {
  if (kind === NumberFormat.Float && width < 16) return f16ToBits(Math.max(f32FromBits(word), 0)) >> (15 - width);
  if (kind === NumberFormat.Float) return width === 32 ? word : f16ToBits(f32FromBits(word));
  const most = 2 ** (isSigned(kind) ? width - 1 : width) - 1;
  const least = isSigned(kind) ? -most - 1 : 0;
  if (kind >= NumberFormat.Uint) return clamp(isSigned(kind) ? word : word >>> 0, least, most);
  if (kind >= NumberFormat.Uscaled) return clamp(Math.trunc(f32FromBits(word)), least, most);
  return roundEven(clamp(f32FromBits(word), isSigned(kind) ? -1 : 0, 1) * most);
}
