/**
 * Which values differ between lanes, and where lanes wait for each other. The two depend on each other, so one sweep
 * finds both.
 *
 * A wavefront visits blocks in their fixed order. Lanes that want a block further on than the next one with waiting
 * lanes are *parked* there. This is partial linearisation (Moll and Hack, PLDI 2018) with masks in place of
 * predicates: it takes any reducible graph as it is, and leaves uniform branches alone. Lanes meet only where some
 * were parked, so those blocks' phis are the divergent joins.
 *
 * A loop is swept again only when something that its start depends on has changed.
 */
import type { Block } from "../../ir/block.ts";
import { Effect } from "../../ir/intrinsics.ts";
import { filledList } from "../../ir/lists.ts";
import { findLoops, type Loop, loopContains } from "../../ir/loops.ts";
import { type Func, ParameterFlag } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import type { Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";
import { byteTable, int32Table } from "../../support/tables.ts";
import type { Target } from "../../target/target.ts";
import { hasScalarForm, isReadBack, isScalarLoad } from "./scalar-forms.ts";

export const enum Level {
  /** The same in every lane, and kept in SGPRs. A uniform condition is always this. */
  Scalar,
  /** The same in every lane, but only the vector unit can compute it. */
  Uniform,
  Divergent,
}

export const NOBODY_WAITS = 0x7fffffff;

export class Divergence {
  readonly loopOf: readonly (Loop | null)[];
  /** By value. */
  readonly levels: Uint8Array;
  /** By value: it is used after a loop that lanes leave at different times, so each lane needs its own copy. */
  readonly escapes: Uint8Array;
  /** By block: lanes may be parked there. */
  readonly parked: Uint8Array;
  /** By block: the first later block where lanes may be waiting while this one runs. */
  readonly nextWaiting: Int32Array;

  /** By a loop's header: the exits where lanes wait while others go round. */
  private readonly waitingExits: (number[] | null)[];
  /** By a loop's header: it needs another sweep. */
  private readonly stale: Uint8Array;
  /** In descending order. */
  private readonly waiting: number[] = [NOBODY_WAITS];

  constructor(
    fn: Func,
    private readonly target: Target,
  ) {
    this.loopOf = findLoops(fn);
    this.waitingExits = filledList(fn.blocks.length, null);
    this.levels = byteTable(fn.valueCount);
    this.escapes = byteTable(fn.valueCount);
    this.parked = byteTable(fn.blocks.length);
    this.nextWaiting = int32Table(fn.blocks.length);
    this.stale = byteTable(fn.blocks.length);
    fn.arguments.forEach((argument, i) => {
      const uniform = (fn.signature.parameters[i].flags & (ParameterFlag.InReg | ParameterFlag.ByValue)) !== 0;
      this.levels[argument.id] = uniform ? Level.Scalar : Level.Divergent;
    });
    for (let index = 0; index < fn.blocks.length; index++) {
      this.visit(fn.blocks[index]);
      const loop = this.loopOf[index];
      if (loop === null || loop.latch !== index) continue;
      if (this.raisePhis(fn.blocks[loop.header]) || this.stale[loop.header] === 1) index = loop.header - 1;
    }
  }

  /** Between `from` and `to`, lanes may have left a loop at different times. */
  leavesDivergentLoop(from: number, to: number): boolean {
    for (let loop = this.loopOf[from]; loop !== null && !loopContains(loop, to); loop = loop.parent) {
      if (this.waitingExits[loop.header] !== null) return true;
    }
    return false;
  }

  levelAt(value: Value, block: Block): Level {
    const home = value.block;
    if (home === null || home === block || !this.leavesDivergentLoop(home.index, block.index))
      return this.levels[value.id];
    this.escapes[value.id] = 1;
    return Level.Divergent;
  }

  branchDiverges(block: Block): boolean {
    return block.succs.length === 2 && this.levelAt(block.terminator.args[0], block) === Level.Divergent;
  }

  private visit(block: Block): void {
    const { waiting } = this;
    while (waiting[waiting.length - 1] <= block.index) waiting.pop();
    this.stale[block.index] = 0;
    const exits = this.waitingExits[block.index];
    if (exits !== null) for (let i = 0; i < exits.length; i++) this.park(exits[i]);
    const next = (this.nextWaiting[block.index] = waiting[waiting.length - 1]);

    this.raisePhis(block);
    const { body, succs } = block;
    for (let i = 0; i < body.length; i++) this.levels[body[i].id] = this.levelOf(body[i], block);

    const diverges = this.branchDiverges(block);
    const last = diverges ? Math.max(block.succs[0].index, block.succs[1].index) : -1;
    for (let side = 0; side < succs.length; side++) {
      const to = succs[side].index;
      if (to <= block.index) continue;
      if (to >= next || to === last) this.park(to);
      for (let loop = this.loopOf[block.index]; loop !== null && loop.latch < to; loop = loop.parent) {
        if (diverges || next <= loop.latch) this.waitAtExit(loop, to);
      }
    }
  }

  private park(block: number): void {
    const { waiting } = this;
    let at = waiting.length;
    while (waiting[at - 1] < block) at--;
    if (waiting[at - 1] !== block) waiting.splice(at, 0, block);
    this.parked[block] = 1;
  }

  private waitAtExit(loop: Loop, exit: number): void {
    const exits = (this.waitingExits[loop.header] ??= []);
    if (exits.includes(exit)) return;
    exits.push(exit);
    this.stale[loop.header] = 1;
  }

  /** Whether any rose. */
  private raisePhis(block: Block): boolean {
    let rose = false;
    for (let at = 0; at < block.phis.length; at++) {
      const phi = block.phis[at];
      let level = this.parked[block.index] === 1 ? Level.Divergent : Level.Scalar;
      for (let i = 0; i < phi.args.length; i++) level = Math.max(level, this.levelAt(phi.args[i], block.preds[i]));
      if (level <= this.levels[phi.id]) continue;
      this.levels[phi.id] = level;
      rose = true;
    }
    return rose;
  }

  private levelOf(value: Value, block: Block): Level {
    let level = Level.Scalar;
    const { args } = value;
    for (let i = 0; i < args.length; i++) {
      const arg = args[i];
      const own = arg.block === block ? this.levels[arg.id] : this.levelAt(arg, block);
      if (own > level) level = own;
    }
    switch (value.op) {
      case Op.Load:
        if (value.access.space === AddressSpace.Private || value.access.space === AddressSpace.Flat)
          return Level.Divergent;
        if (level === Level.Divergent) return level;
        return isScalarLoad(value) ? Level.Scalar : Level.Uniform;
      case Op.Alloca:
        return Level.Scalar;
      case Op.AtomicRmw:
      case Op.CmpXchg:
      case Op.Call:
      case Op.InlineAsm:
        return Level.Divergent;
      case Op.Intrinsic:
        if ((value.intrinsic.effects & Effect.Divergent) !== 0) return Level.Divergent;
        if ((value.intrinsic.effects & Effect.Uniform) !== 0) return Level.Scalar;
    }
    if (level === Level.Divergent) return level;
    if (value.type.bits === 1 || isReadBack(value, this.target)) return Level.Scalar;
    return hasScalarForm(value, this.target) ? level : Level.Uniform;
  }
}
