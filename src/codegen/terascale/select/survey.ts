/**
 * What selection must know of a value before it reaches the value's users: how many there are, and for an address,
 * which fetch buffer it is in. Constants beside the code have addresses of their own.
 */
import type { Func } from "../../../ir/module.ts";
import { isPure, Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { isInText } from "../../../passes/place-constants.ts";
import { byteTable, int32Table } from "../../../support/tables.ts";
import { FetchBuffer } from "../../../target/terascale-abi.ts";

export class Survey {
  /** By value id. */
  readonly uses: Int32Array;
  /** Zero for what is in global memory, or is no address. */
  private readonly buffers: Uint8Array;

  constructor({ blocks, valueCount }: Func) {
    this.uses = int32Table(valueCount);
    this.buffers = byteTable(valueCount);
    // Only a phi can be reached by what comes after it, and that seldom calls for a second sweep.
    for (let isStale = true; isStale;) {
      for (let b = 0; b < blocks.length; b++) {
        this.visit(blocks[b].phis);
        this.visit(blocks[b].body);
      }
      isStale = blocks.some(({ phis }) => this.isBehind(phis));
      if (isStale) this.uses.fill(0);
    }
  }

  bufferOf(address: Value): FetchBuffer {
    return this.buffers[address.id] === 0 ? FetchBuffer.Global : this.buffers[address.id];
  }

  private visit(values: readonly Value[]): void {
    const { uses, buffers } = this;
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      const { args } = value;
      let buffer = 0;
      for (let a = 0; a < args.length; a++) {
        const arg = args[a];
        uses[arg.id]++;
        if (arg.op === Op.Address && isInText(arg.symbol)) buffers[arg.id] = FetchBuffer.Text;
        if (buffers[arg.id] > buffer) buffer = buffers[arg.id];
      }
      if (buffer !== 0 && (isPure(value.op) || value.op === Op.Phi) && value.type.bits > 1) buffers[value.id] = buffer;
    }
  }

  private isBehind(phis: readonly Value[]): boolean {
    const { buffers } = this;
    for (let i = 0; i < phis.length; i++) {
      const { args, id, type } = phis[i];
      for (let a = 0; a < args.length; a++) if (buffers[args[a].id] > buffers[id] && type.bits > 1) return true;
    }
    return false;
  }
}
