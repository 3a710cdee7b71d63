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
  f64FromWords,
  HALF,
  Rounding,
  roundTo,
  SINGLE,
} from "../../../support/float.ts";
import { ROW, type Wave } from "../wave.ts";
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
}

type Reader = (wave: Wave, place: number, spread: number, lane: number, source: number) => number;
type Writer = (wave: Wave, place: number, lane: number, value: number) => void;
type Loop = (wave: Wave, places: Places) => void;

/** Its text is compiled again on its own, so it may name nothing outside itself. */
function makeLoop(readA: Reader, readB: Reader, readC: Reader, compute: Lane, write: Writer): Loop {
  return (wave, { a, aSpread, b, bSpread, c, cSpread, result }) => {
    const { lanes, laneCount, dense } = wave;
    for (let k = 0; k < laneCount; k++) {
      const lane = dense ? k : lanes[k];
      const x = readA(wave, a, aSpread, lane, 0);
      const y = readB(wave, b, bSpread, lane, 1);
      const z = readC(wave, c, cSpread, lane, 2);
      write(wave, result, lane, compute(x, y, z, wave, lane));
    }
  };
}

/** A copy costs about as much as this many lanes in the shared loop. */
const HOT_LANES = 4000;
let copies = 0;

function copyOfMakeLoop(): typeof makeLoop {
  try {
    // The number keeps the engine from recognising the text and sharing what it learnt about an earlier copy.
    // oxlint-disable-next-line typescript/no-implied-eval
    return (new Function(`return ${makeLoop.toString()} // ${copies++}`) as () => typeof makeLoop)();
  } catch (error) {
    // A page's content security policy may forbid it.
    if (error instanceof EvalError) return makeLoop;
    throw error;
  }
}

export class LaneLoop {
  run: Loop;

  /** `saturate` clamps an integer result to its type instead of wrapping it. */
  constructor({ result, sources, lane }: LaneOp, saturate: boolean) {
    const [a, b, c] = [0, 1, 2].map((index) => (index < sources.length ? reader(sources[index]) : () => 0));
    const write = saturate ? saturatingWriter(result) : writer(result);
    const shared = makeLoop(a, b, c, lane, write);
    let lanesRun = 0;
    this.run = (wave, places) => {
      lanesRun += wave.laneCount;
      if (lanesRun > HOT_LANES) this.run = copyOfMakeLoop()(a, b, c, lane, write);
      shared(wave, places);
    };
  }
}

function reader(type: SourceType): Reader {
  switch (type) {
    case "i32":
      return (wave, place, spread, lane) => wave.words[place + (lane & spread)];
    case "u32":
      return (wave, place, spread, lane) => wave.words[place + (lane & spread)] >>> 0;
    case "i24":
      return (wave, place, spread, lane) => (wave.words[place + (lane & spread)] << 8) >> 8;
    case "u24":
      return (wave, place, spread, lane) => wave.words[place + (lane & spread)] & 0xffffff;
    case "i16":
      return (wave, place, spread, lane) => (wave.words[place + (lane & spread)] << 16) >> 16;
    case "u16":
      return (wave, place, spread, lane) => wave.words[place + (lane & spread)] & 0xffff;
    case "bit":
      return (wave, place, _spread, lane) => (wave.words[place + (lane >> 5)] >> lane) & 1;
    case "b64":
      return (wave, place, spread, lane, source) => {
        const at = place + (lane & spread);
        wave.highs[source] = wave.words[at + spread + 1];
        return wave.words[at];
      };
    case "f16":
      return (wave, place, spread, lane, source) =>
        flush(readHalf(wave, place, spread, lane, source), wave.leastInput16);
    case "f16 kept":
      return readHalf;
    case "f32":
      return (wave, place, spread, lane, source) =>
        flush(readSingle(wave, place, spread, lane, source), wave.leastInput32);
    case "f32 flushed":
      return (wave, place, spread, lane) => flush(wave.floats[place + (lane & spread)], SINGLE.minNormal);
    case "f32 kept":
      return readSingle;
    case "f64":
      return (wave, place, spread, lane, source) =>
        flush(readDouble(wave, place, spread, lane, source), wave.leastInput64);
    case "f64 kept":
      return readDouble;
  }
}

/** A magnitude below `least` becomes the zero of its sign. */
export function flush(value: number, least: number): number {
  return Math.abs(value) < least ? (value < 0 ? -0 : value > 0 ? 0 : value) : value;
}

// A number forgets whether its NaN was a signalling one, so each of these notes it in `wave.quietBits`.

function readHalf(wave: Wave, place: number, spread: number, lane: number, source: number): number {
  const bits = wave.words[place + (lane & spread)];
  wave.quietBits[source] = bits & 0x200;
  return f16FromBits(bits);
}

function readSingle(wave: Wave, place: number, spread: number, lane: number, source: number): number {
  const at = place + (lane & spread);
  const value = wave.floats[at];
  if (Number.isNaN(value)) wave.quietBits[source] = wave.words[at] & 0x400000;
  return value;
}

function readDouble(wave: Wave, place: number, spread: number, lane: number, source: number): number {
  const at = place + (lane & spread);
  const high = wave.words[at + spread + 1];
  wave.quietBits[source] = high & 0x80000;
  return f64FromWords(wave.words[at], high);
}

export function roundSingle(value: number, wave: Wave): number {
  return wave.rounding32 === Rounding.NearestEven ? Math.fround(value) : roundTo(SINGLE, value, wave.rounding32);
}

function writer(type: ResultType): Writer {
  switch (type) {
    case "i32":
    case "u32":
      return (wave, place, lane, value) => void (wave.words[place + lane] = value);
    case "i16":
    case "u16":
      return (wave, place, lane, value) => void (wave.words[place + lane] = value & 0xffff);
    case "bit":
      return (wave, _place, lane, value) => wave.flag(lane, value !== 0);
    case "carry":
      return (wave, place, lane, value) => {
        wave.words[place + lane] = value;
        wave.flag(lane, value >>> 0 !== value);
      };
    case "b64":
      return (wave, place, lane, value) => {
        wave.words[place + lane] = value;
        wave.words[place + ROW + lane] = wave.high;
      };
    case "f16":
      return (wave, place, lane, value) => writeHalf(wave, place + lane, value, wave.leastResult16);
    case "f16 kept":
      return (wave, place, lane, value) => writeHalf(wave, place + lane, value, 0);
    case "f32":
      return (wave, place, lane, value) => writeSingle(wave, place + lane, value, wave.leastResult32);
    case "f32 flushed":
      return (wave, place, lane, value) => writeSingle(wave, place + lane, value, SINGLE.minNormal);
    case "f32 kept":
      return (wave, place, lane, value) => writeSingle(wave, place + lane, value, 0);
    case "f64":
      return (wave, place, lane, value) => writeDouble(wave, place + lane, flush(value, wave.leastResult64));
    case "f64 kept":
      return (wave, place, lane, value) => writeDouble(wave, place + lane, value);
  }
}

function saturatingWriter(type: ResultType): Writer {
  const write = writer(type);
  if (type === "carry") {
    return (wave, place, lane, value) => {
      write(wave, place, lane, value);
      wave.words[place + lane] = clamp(value, 0, 0xffffffff);
    };
  }
  if (type !== "i16" && type !== "u16" && type !== "i32" && type !== "u32") return write;
  const values = 2 ** Number(type.slice(1));
  const least = type[0] === "i" ? -values / 2 : 0;
  return (wave, place, lane, value) => write(wave, place, lane, clamp(value, least, least + values - 1));
}

function writeHalf(wave: Wave, at: number, value: number, least: number): void {
  const limited = wave.limitsHalves && Number.isFinite(value) ? clamp(value, -HALF.max, HALF.max) : value;
  wave.words[at] = f16ToBits(flush(roundTo(HALF, limited, wave.rounding64), least));
}

// Which NaN arithmetic gives differs between hosts, and between an engine's tiers. One pattern keeps runs repeatable.

function writeSingle(wave: Wave, at: number, value: number, least: number): void {
  if (Number.isNaN(value)) wave.words[at] = 0x7fc00000;
  else wave.floats[at] = flush(roundSingle(value, wave), least);
}

const double = new Float64Array(1);
const doubleWords = new Int32Array(double.buffer);

function writeDouble(wave: Wave, at: number, value: number): void {
  double[0] = value;
  const isNumber = !Number.isNaN(value);
  wave.words[at] = isNumber ? doubleWords[0] : 0;
  wave.words[at + ROW] = isNumber ? doubleWords[1] : 0x7ff80000;
}

/** `op` with VOP3's output modifiers, which apply to float results only. */
export function withOutputModifiers(op: LaneOp, clamps: boolean, omod: number): LaneOp {
  if (op.result[0] !== "f" || (!clamps && omod === 0)) return op;
  const factor = [1, 2, 4, 0.5][omod];
  const format = op.result.startsWith("f16") ? HALF : op.result.startsWith("f32") ? SINGLE : DOUBLE;
  const lane: Lane = (a, b, c, wave, index) => {
    let value = op.lane(a, b, c, wave, index);
    // The multiplier is ignored in IEEE mode and where denormal results are kept. It makes every zero positive.
    if (omod !== 0 && !wave.ieee && (format === SINGLE ? wave.leastResult32 : wave.leastResult64) > 0) {
      value = flush(value * factor, format.minNormal) + 0;
    }
    if (!clamps) return value;
    return Number.isNaN(value) && wave.dx10Clamp ? 0 : clamp(value, 0, 1) + 0;
  };
  return { ...op, lane };
}
