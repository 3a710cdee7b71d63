/**
 * Runs an operation over a wavefront's lanes. All operations start with one shared loop, in which each lane costs a real
 * call. One that has run often gets its own copy, compiled from the loop's text: the engine then sees one target at that
 * call and inlines it, which is several times faster. The copies last as long as the process.
 */
import { compileText } from "../compile-text.ts";

export type LaneFunction = (a: number, b: number, c: number, lane: number) => number;

/**
 * Where an instruction's operands are among a wave's words. A lane's word is at the place plus `lane & spread`: the
 * spread is 0 for what all lanes share, and 63 for a row.
 */
export interface Places {
  readonly a: number;
  readonly aSpread: number;
  readonly b: number;
  readonly bSpread: number;
  readonly c: number;
  readonly cSpread: number;
  readonly result: number;
  /** The magnitudes below which float sources and results become zero. */
  readonly flush: { readonly singleIn: number; readonly singleOut: number };
}

type Loop = (words: Int32Array, floats: Float32Array, lanes: Uint8Array, count: number, places: Places) => void;

/** Its text is compiled again on its own, so it may name nothing outside itself. `| 0` spares overflow checks. */
function makeLoop(compute: LaneFunction, takesFloats: boolean, givesFloat: boolean): Loop {
  const sources = compute.length;
  return (words, floats, lanes, count, { a, aSpread, b, bSpread, c, cSpread, result, flush }) => {
    const { singleIn, singleOut } = flush;
    for (let turn = 0; turn < count; turn++) {
      const lane = lanes[turn];
      let value: number;
      if (takesFloats) {
        const x = floats[(a + (lane & aSpread)) | 0];
        const y = sources > 1 ? floats[(b + (lane & bSpread)) | 0] : 0;
        const z = sources > 2 ? floats[(c + (lane & cSpread)) | 0] : 0;
        value = compute(
          Math.abs(x) < singleIn ? x / Infinity : x,
          sources > 1 && Math.abs(y) < singleIn ? y / Infinity : y,
          sources > 2 && Math.abs(z) < singleIn ? z / Infinity : z,
          lane,
        );
      } else {
        value = compute(
          words[(a + (lane & aSpread)) | 0],
          sources > 1 ? words[(b + (lane & bSpread)) | 0] : 0,
          sources > 2 ? words[(c + (lane & cSpread)) | 0] : 0,
          lane,
        );
      }
      const to = (result + lane) | 0;
      if (!givesFloat) words[to] = value;
      else if (Math.abs(Math.fround(value)) >= singleOut) floats[to] = value;
      // Which NaN arithmetic gives differs between hosts. One pattern keeps runs repeatable.
      else if (Number.isNaN(value)) words[to] = 0x7fc00000;
      else floats[to] = value / Infinity;
    }
  };
}

/** A copy costs about as much as this many lanes in the shared loop. */
const HOT_LANES = 4000;
let operationsMade = 0;

/** An operation within one slot. */
export class Operation {
  readonly id = operationsMade++;
  run: Loop;

  constructor(
    /** It is given as many sources as it has parameters. */
    readonly compute: LaneFunction,
    /** The sources come as floats, not as signed words. */
    readonly takesFloats: boolean,
    readonly givesFloat: boolean,
    /** If not 0, `c` is the result of the slot this much further on. */
    readonly neighbour: number,
  ) {
    const shared = makeLoop(compute, takesFloats, givesFloat);
    let lanesRun = 0;
    this.run = (words, floats, lanes, count, places) => {
      lanesRun += count;
      if (lanesRun > HOT_LANES) {
        this.run = compileText<typeof makeLoop>(makeLoop.toString())?.(compute, takesFloats, givesFloat) ?? shared;
      }
      shared(words, floats, lanes, count, places);
    };
  }

  /** The same kind of operation, with another function. */
  with(compute: LaneFunction): Operation {
    return new Operation(compute, this.takesFloats, this.givesFloat, this.neighbour);
  }
}
