/**
 * Turns a `LaneOp` into a loop over the active lanes.
 *
 * There is one loop, `makeLoop`, composed with a reader for each source, the lane function and a writer. While all
 * opcodes share it, each of those is a real call. Once an opcode has run often it gets its own copy, compiled from the
 * loop's text: the engine then sees one target at each call and inlines them all, which is several times faster.
 */
import {
  DOUBLE,
  f16FromBits,
  f16ToBits,
  f32ToBits,
  f64FromWords,
  HALF,
  Rounding,
  roundTo,
  SINGLE,
} from "../../../support/float.ts";
import { compileText } from "../../compile-text.ts";
import { Mode, ROW, type Wave } from "../wave.ts";
import { clamp } from "./bits.ts";
import type { Lane, LaneOp, ResultType, SourceType } from "./lane-op.ts";

/**
 * Where the operands are in `wave.words`. A lane's word is at the place plus `lane & spread`: the spread is 0 for a
 * scalar and `ROW - 1` for a row. Either way the next word of a tuple is `spread + 1` further on.
 */
export class Places {
  a = 0;
  aSpread = 0;
  b = 0;
  bSpread = 0;
  c = 0;
  cSpread = 0;
  result = 0;

  setSource(index: number, place: number, spread: number): void {
    if (index === 0) {
      this.a = place;
      this.aSpread = spread;
    } else if (index === 1) {
      this.b = place;
      this.bSpread = spread;
    } else {
      this.c = place;
      this.cSpread = spread;
    }
  }
}

/** The wave's arrays, in an object that never leaves the loop: the engine keeps them in registers, not reloading them. */
interface File {
  readonly wave: Wave;
  readonly words: Int32Array;
  readonly floats: Float32Array;
}

/** Reads the source whose word is at `at`; the next word of its tuple is `stride` further on. */
type Reader = (file: File, at: number, stride: number, lane: number, source: number) => number;
/** Returns the lane's flag, 0 or 1. */
type Writer = (file: File, at: number, value: number) => number;
type Loop = (wave: Wave, places: Places) => void;

/** Its text is compiled again on its own, so it may name nothing outside itself. `| 0` spares overflow checks. */
function makeLoop(readA: Reader, readB: Reader, readC: Reader, compute: Lane, write: Writer): Loop {
  return (wave, { a, aSpread, b, bSpread, c, cSpread, result }) => {
    const { words, floats, lanes, laneCount } = wave;
    const file = { wave, words, floats };
    let low = 0;
    let high = 0;
    for (let k = 0; k < laneCount; k++) {
      const lane = lanes[k];
      const x = readA(file, (a + (lane & aSpread)) | 0, (aSpread + 1) | 0, lane, 0);
      const y = readB(file, (b + (lane & bSpread)) | 0, (bSpread + 1) | 0, lane, 1);
      const z = readC(file, (c + (lane & cSpread)) | 0, (cSpread + 1) | 0, lane, 2);
      const flag = write(file, (result + lane) | 0, compute(x, y, z, wave, lane)) << lane;
      if (lane < 32) low |= flag;
      else high |= flag;
    }
    wave.flagsLow = low;
    wave.flagsHigh = high;
  };
}

/** A copy costs about as much as this many lanes in the shared loop. */
const HOT_LANES = 4000;

export class LaneLoop {
  run: Loop;

  /** `saturate` clamps an integer result to its type instead of wrapping it. */
  constructor({ result, sources, lane, carries }: LaneOp, saturate: boolean) {
    const [a, b, c] = [0, 1, 2].map((index) => (index < sources.length ? reader(sources[index]) : () => 0));
    const plain = saturate ? saturating(writer(result), result) : writer(result);
    const write: Writer = carries ? (file, at, value) => plain(file, at, value) | file.wave.carry : plain;
    const shared = makeLoop(a, b, c, lane, write);
    let lanesRun = 0;
    this.run = (wave, places) => {
      lanesRun += wave.laneCount;
      if (lanesRun > HOT_LANES) {
        this.run = compileText<typeof makeLoop>(makeLoop.toString())?.(a, b, c, lane, write) ?? shared;
      }
      shared(wave, places);
    };
  }
}

// The engine inlines only so much, so the readers and writers of common types call little themselves.

function reader(type: SourceType): Reader {
  switch (type) {
    case "i32":
      return (file, at) => file.words[at];
    case "u32":
      return (file, at) => file.words[at] >>> 0;
    case "i24":
      return (file, at) => (file.words[at] << 8) >> 8;
    case "u24":
      return (file, at) => file.words[at] & 0xffffff;
    case "i16":
      return (file, at) => (file.words[at] << 16) >> 16;
    case "u16":
      return (file, at) => file.words[at] & 0xffff;
    case "bit":
      return (file, at, _stride, lane) => (file.words[(at + (lane >> 5)) | 0] >> lane) & 1;
    case "b64":
      return readPair;
    case "f16":
      return (file, at, stride, lane, source) =>
        flush(readHalf(file, at, stride, lane, source), file.wave.leastInput16);
    case "f16 kept":
      return readHalf;
    case "f32":
      return (file, at, _stride, _lane, source) => {
        const value = file.floats[at];
        return Math.abs(value) >= file.wave.leastInput32 || value === 0
          ? value
          : Math.fround(unusualSingle(file.wave, at, source));
      };
    case "f32 flushed":
      return (file, at) => flush(file.floats[at], LEAST_SINGLE);
    case "f32 kept":
      return (file, at, _stride, _lane, source) =>
        Number.isNaN(file.floats[at]) ? unusualSingle(file.wave, at, source) : file.floats[at];
    case "f64":
      return (file, at, stride, lane, source) =>
        flush(readDouble(file, at, stride, lane, source), file.wave.leastInput64);
    case "f64 kept":
      return readDouble;
  }
}

export const LEAST_SINGLE = 2 ** -126;

/** A magnitude below `least` becomes the zero of its sign. */
export function flush(value: number, least: number): number {
  return Math.abs(value) < least ? value / Infinity : value;
}

function readPair(file: File, at: number, stride: number, _lane: number, source: number): number {
  const high = file.words[(at + stride) | 0];
  if (source === 0) file.wave.highA = high;
  else if (source === 1) file.wave.highB = high;
  else file.wave.highC = high;
  return file.words[at];
}

// A number forgets whether its NaN was a signalling one, so each of these notes it in `wave.quietBits`.

function readHalf(file: File, at: number, _stride: number, _lane: number, source: number): number {
  file.wave.quietBits[source] = file.words[at] & 0x200;
  return f16FromBits(file.words[at]);
}

/** For a NaN, or a denormal that is to be flushed. */
function unusualSingle(wave: Wave, at: number, source: number): number {
  wave.quietBits[source] = wave.words[at] & 0x400000;
  return wave.floats[at] / Infinity;
}

function readDouble(file: File, at: number, stride: number, _lane: number, source: number): number {
  const high = file.words[at + stride];
  file.wave.quietBits[source] = high & 0x80000;
  return f64FromWords(file.words[at], high);
}

export function roundSingle(value: number, wave: Wave): number {
  return wave.rounding32 === Rounding.NearestEven ? Math.fround(value) : roundTo(SINGLE, value, wave.rounding32);
}

function writer(type: ResultType): Writer {
  switch (type) {
    case "i32":
    case "u32":
      return writeWord;
    case "i16":
    case "u16":
      return (file, at, value) => writeWord(file, at, value & 0xffff);
    case "bit":
      return (_file, _at, value) => value;
    case "b64":
      return (file, at, value) => writeWord(file, at, value) | writeWord(file, (at + ROW) | 0, file.wave.high);
    case "f16":
      return (file, at, value) => writeHalf(file, at, value, file.wave.leastResult16);
    case "f16 kept":
      return (file, at, value) => writeHalf(file, at, value, 0);
    case "f32":
      return (file, at, value) => writeSingle(file, at, value, file.wave.leastResult32);
    case "f32 flushed":
      return (file, at, value) => writeSingle(file, at, value, LEAST_SINGLE);
    case "f32 kept":
      return (file, at, value) => writeSingle(file, at, value, 0);
    case "f64":
      return (file, at, value) => writeDouble(file, at, flush(value, file.wave.leastResult64));
    case "f64 kept":
      return writeDouble;
  }
}

function saturating(write: Writer, type: ResultType): Writer {
  if (type !== "i16" && type !== "u16" && type !== "i32" && type !== "u32") return write;
  const values = 2 ** Number(type.slice(1));
  const least = type[0] === "i" ? -values / 2 : 0;
  return (file, at, value) => write(file, at, clamp(value, least, least + values - 1));
}

function writeWord(file: File, at: number, value: number): number {
  file.words[at] = value;
  return 0;
}

function writeHalf(file: File, at: number, value: number, least: number): number {
  const limited = file.wave.limitsHalves && Number.isFinite(value) ? clamp(value, -HALF.max, HALF.max) : value;
  return writeWord(file, at, f16ToBits(flush(roundTo(HALF, limited, file.wave.rounding64), least)));
}

// Which NaN arithmetic gives differs between hosts, and between an engine's tiers. One pattern keeps runs repeatable.

function writeSingle(file: File, at: number, value: number, least: number): number {
  const isUsual = (Math.abs(value) >= least || value === 0) && file.wave.rounding32 === Rounding.NearestEven;
  if (!isUsual) return writeWord(file, at, f32ToBits(flush(roundSingle(value, file.wave), least)));
  file.floats[at] = value;
  return 0;
}

const double = new Float64Array(1);
const doubleWords = new Int32Array(double.buffer);

function writeDouble(file: File, at: number, value: number): number {
  double[0] = value;
  const isNumber = !Number.isNaN(value);
  file.words[at + ROW] = isNumber ? doubleWords[1] : 0x7ff80000;
  return writeWord(file, at, isNumber ? doubleWords[0] : 0);
}

/** `op` with one function for all rounding modes. */
export function withRounding(op: LaneOp): LaneOp {
  const { lane: nearest, directed } = op;
  if (directed === undefined) return op;
  const lane: Lane = (a, b, c, wave, index) =>
    (wave.mode & Mode.Rounding) === 0 ? nearest(a, b, c, wave, index) : directed(a, b, c, wave, index);
  return { ...op, lane };
}

/** `op` with VOP3's output modifiers, which apply to float results only. */
export function withOutputModifiers(op: LaneOp, clamps: boolean, omod: number): LaneOp {
  if (op.result[0] !== "f" || (!clamps && omod === 0)) return op;
  const factor = [1, 2, 4, 0.5][omod];
  const format = op.result.startsWith("f16") ? HALF : op.result.startsWith("f32") ? SINGLE : DOUBLE;
  const lane: Lane = (a, b, c, wave, index) => {
    let value = op.lane(a, b, c, wave, index);
    // Before gfx12 the multiplier is ignored in IEEE mode and where denormal results are kept.
    // It makes every zero positive.
    const flushes = (format === SINGLE ? wave.leastResult32 : wave.leastResult64) > 0;
    if (omod !== 0 && ((flushes && !wave.ieee) || !wave.machine.target.features.hasIeeeMode)) {
      value = flush(value * factor, format.minNormal) + 0;
    }
    if (!clamps) return value;
    return Number.isNaN(value) && wave.dx10Clamp ? 0 : clamp(value, 0, 1) + 0;
  };
  return { ...op, lane };
}
