/**
 * Chooses channels. The registers that a program needs are those of its fullest channel, so a variable goes to the
 * emptiest that it can. The counts are of what is live at the place that bundling has reached in the nodes' first order.
 */
import { int32Table } from "../../support/tables.ts";
import { CHANNELS, FRAME_CHANNEL, type MachineFunction, NONE } from "./machine.ts";
import type { Variable } from "./operand.ts";

export const ALL_CHANNELS = 15;
/** A value that lives for more nodes than this waits for a channel within `IMBALANCE` of the emptiest. */
const SHORT_LIFE = 24;
const IMBALANCE = 1;

export class ChannelLoads {
  private readonly loads = [0, 0, 0, 0];
  /** By time and channel: the variables that end there. */
  private readonly endings: Int32Array;
  /** By variable: when it ends; 0 once it is counted. */
  private readonly ends: Int32Array;
  private now = 0;

  constructor(private readonly fn: MachineFunction) {
    this.loads[FRAME_CHANNEL] = fn.frameRegisters;
    this.endings = int32Table(CHANNELS * (fn.blocks[fn.blocks.length - 1].end + 2));
    this.ends = fn.lastReads!;
  }

  advanceTo(time: number): void {
    const { loads, endings } = this;
    for (; this.now < time; this.now++) {
      const at = CHANNELS * (this.now + 1);
      loads[0] -= endings[at];
      loads[1] -= endings[at + 1];
      loads[2] -= endings[at + 2];
      loads[3] -= endings[at + 3];
    }
  }

  /** What bundling itself adds lives too briefly to count. */
  private lifeOf(variable: Variable): number {
    return variable < this.ends.length ? this.ends[variable] - this.now : 0;
  }

  /** A bit for each channel that the variable may be given. */
  choicesFor(variable: Variable): number {
    const { fn, loads } = this;
    if (fn.channels[variable] !== NONE) return 1 << fn.channels[variable];
    let choices = fn.packIds[variable] === 0 ? ALL_CHANNELS : ALL_CHANNELS & ~fn.channelsInPackOf(variable);
    if (this.lifeOf(variable) <= SHORT_LIFE) return choices;
    const limit = loads[this.emptiest(choices)] + IMBALANCE;
    for (let channel = 0; channel < CHANNELS; channel++) if (loads[channel] > limit) choices &= ~(1 << channel);
    return choices;
  }

  /** X comes last among equals, since every store needs it twice. */
  emptiest(choices: number): number {
    const { loads } = this;
    let best = 31 - Math.clz32(choices);
    for (let channel = best - 1; channel >= 0; channel--) {
      if (((choices >> channel) & 1) === 1 && loads[channel] < loads[best]) best = channel;
    }
    return best;
  }

  /** Gives the variable a channel if it has none, and counts it there. */
  settle(variable: Variable): void {
    const { channels } = this.fn;
    if (channels[variable] === NONE) channels[variable] = this.emptiest(this.choicesFor(variable));
    if (this.lifeOf(variable) <= 0) return;
    this.loads[channels[variable]]++;
    this.endings[CHANNELS * this.ends[variable] + channels[variable]]++;
    this.ends[variable] = 0;
  }
}
