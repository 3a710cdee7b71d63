/** The usual load or store in LDS: up to four whole words for each lane, all aligned and in range. */
import type { Wave } from "../wave.ts";

/** One word of each lane's access: the row of its register, and how many bytes it lies beyond the lane's address. */
export interface WordMove {
  readonly row: number;
  readonly offset: number;
}

export class WordAccess {
  /** Padded to four by repeating the last. */
  private readonly rows: number[];
  private readonly distances: number[];
  private readonly count: number;
  private readonly reach: number;

  /** `address` is the row of the addresses, each of which must be a multiple of `align`, itself one of four. */
  constructor(
    private readonly address: number,
    private readonly align: number,
    private readonly stores: boolean,
    moves: readonly WordMove[],
  ) {
    const padded = [0, 1, 2, 3].map((i) => moves[Math.min(i, moves.length - 1)]);
    this.rows = padded.map(({ row }) => row);
    this.distances = padded.map(({ offset }) => offset >> 2);
    this.count = moves.length;
    this.reach = 4 + Math.max(...moves.map(({ offset }) => offset));
  }

  /** Returns false, having done nothing, unless every active lane stays below `limit`. */
  perform(wave: Wave, limit: number): boolean {
    const { words, lanes, laneCount } = wave;
    const { address } = this;
    const last = (limit - this.reach) | 0;
    const first = words[address + lanes[0]];
    let signs = 0;
    let differences = 0;
    for (let k = 0; k < laneCount; k++) {
      const base = words[(address + lanes[k]) | 0];
      signs |= base | (last - base);
      differences |= base ^ first;
    }
    if (signs < 0 || ((first | differences) & (this.align - 1)) !== 0) return false;
    if (this.stores) this.store(wave);
    else if (differences === 0 && laneCount === wave.machine.waveSize) this.broadcast(wave, first >> 2);
    else this.load(wave);
    return true;
  }

  private broadcast({ words, laneCount, machine }: Wave, at: number): void {
    const { rows, distances } = this;
    for (let i = 0; i < this.count; i++) words.fill(machine.lds.words[at + distances[i]], rows[i], rows[i] + laneCount);
  }

  private load({ words, lanes, laneCount, machine }: Wave): void {
    const { address, count, rows, distances } = this;
    const lds = machine.lds.words;
    for (let k = 0; k < laneCount; k++) {
      const lane = lanes[k];
      const at = words[(address + lane) | 0] >> 2;
      words[(rows[0] + lane) | 0] = lds[(at + distances[0]) | 0];
      if (count === 1) continue;
      words[(rows[1] + lane) | 0] = lds[(at + distances[1]) | 0];
      if (count === 2) continue;
      words[(rows[2] + lane) | 0] = lds[(at + distances[2]) | 0];
      words[(rows[3] + lane) | 0] = lds[(at + distances[3]) | 0];
    }
  }

  private store({ words, lanes, laneCount, machine }: Wave): void {
    const { address, count, rows, distances } = this;
    const lds = machine.lds.words;
    for (let k = 0; k < laneCount; k++) {
      const lane = lanes[k];
      const at = words[(address + lane) | 0] >> 2;
      lds[(at + distances[0]) | 0] = words[(rows[0] + lane) | 0];
      if (count === 1) continue;
      lds[(at + distances[1]) | 0] = words[(rows[1] + lane) | 0];
      if (count === 2) continue;
      lds[(at + distances[2]) | 0] = words[(rows[2] + lane) | 0];
      lds[(at + distances[3]) | 0] = words[(rows[3] + lane) | 0];
    }
  }
}
