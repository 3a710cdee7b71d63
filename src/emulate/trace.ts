/** How a trace shows instructions and registers, for every family. */

export interface TraceOptions {
  /** Counted from 0 within each launch, in the order in which wavefronts start. */
  readonly wave: number;
  readonly print: (line: string) => void;
}

const SHOWN_LANES = 8;
const PLACE_WIDTH = 20;

export function instructionLine(place: string, text: string): string {
  return `${place.padEnd(PLACE_WIDTH)} ${text}`;
}

/** A register that the instruction above has changed. */
export function changeLine(register: string, value: string): string {
  return instructionLine("", `    ${register} = ${value}`);
}

export function wordText(word: number, isFloat: boolean): string {
  if (isFloat) return String(Number(new Float32Array(Int32Array.of(word).buffer)[0].toPrecision(7)));
  return Math.abs(word) < 0x10000 ? String(word) : `0x${(word >>> 0).toString(16).padStart(8, "0")}`;
}

/** One value if the lanes agree, or else those of the first few. */
export function lanesText(row: Int32Array, lanes: readonly number[], isFloat: boolean): string {
  if (lanes.every((lane) => row[lane] === row[lanes[0]])) return wordText(row[lanes[0]], isFloat);
  const shown = lanes.slice(0, SHOWN_LANES).map((lane, index) => {
    const follows = lane === (index === 0 ? 0 : lanes[index - 1] + 1);
    return `${follows ? "" : `${lane}:`}${wordText(row[lane], isFloat)}`;
  });
  return `[${shown.join(" ")}${lanes.length > SHOWN_LANES ? " ..." : ""}]`;
}
