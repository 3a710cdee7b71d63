/**
 * Turns branches into branches and exec masks, as the divergence analysis has planned.
 *
 * A block where lanes are parked has a mask that gathers them, and a gate in front of it that loads EXEC from that
 * mask and moves on to the next waiting block when it is empty. So no block's body runs with EXEC empty. Where all the
 * lanes that leave a block's *owner* (its parent in the block order) must come to it, the owner's EXEC is the mask,
 * and nothing need be gathered.
 */
import type { Block } from "../../../ir/block.ts";
import { appended, emptyList } from "../../../ir/lists.ts";
import { loopContains } from "../../../ir/loops.ts";
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import { int32Table } from "../../../support/tables.ts";
import { Level, NOBODY_WAITS } from "../divergence.ts";
import { Bank, Condition, link, MachineBlock, NO_WORD, Phi, type Ref, Role, sizeOf } from "../machine.ts";
import { conditionToScc, freeOpposite } from "./conditions.ts";
import { type Selector, wordsIn } from "./selector.ts";

const enum Gathering {
  /** Lanes arrive in EXEC. */
  None,
  /** Each edge adds its lanes to the mask. */
  ByEdge,
  /** The mask is the owner's EXEC. */
  Saved,
  /** The block only ends the program, which needs no lanes. */
  Needless,
}

class Destination {
  gathering = Gathering.None;
  mask: Ref = Operand.None;
  readonly body = new MachineBlock();
  /** Where the wavefront enters: the gate, or else the body. */
  entrance = this.body;
  /** The blocks with parked lanes that this one owns. */
  owned = emptyList<Block>();
  /** Each IR phi's registers. */
  readonly phis: Ref[] = [];
  /** For each successor, this block's place among its predecessors. */
  readonly places = [0, 0];
}

/** The lanes that take an edge: those of `mask`, or the others. `Operand.None` stands for all active lanes. */
interface Lanes {
  readonly mask: Ref;
  readonly sense: boolean;
}

const ALL_LANES: Lanes = { mask: Operand.None, sense: true };

export class ControlFlow {
  private readonly destinations = emptyList<Destination>();

  constructor(private readonly s: Selector) {
    const { blocks } = s.source;
    while (this.destinations.length < blocks.length) this.destinations.push(new Destination());
    for (let index = 0; index < blocks.length; index++) {
      const block = blocks[index];
      const { preds } = block;
      for (let place = 0; place < preds.length; place++)
        this.of(preds[place]).places[preds[place].succs[0] === block ? 0 : 1] = place;
      if (block.phis.length > 0) this.makePhis(block);
    }
    this.planGathering();
  }

  enter(block: Block): void {
    const { s } = this;
    const { gathering, mask, body, entrance, phis } = this.of(block);
    s.current = block;
    if (entrance !== body) {
      s.startBlock(entrance);
      if (gathering !== Gathering.Needless) s.maskOp("s_mov_b64", mask, Operand.None, Operand.Exec);
      const next = s.divergence.nextWaiting[block.index];
      if (gathering === Gathering.ByEdge && next !== NOBODY_WAITS)
        this.branchIf(Condition.ExecZero, this.destinations[next].entrance);
      link(Bank.Scalar, entrance, body);
    }
    s.startBlock(body);
    for (let i = 0; i < phis.length; i++) {
      const phi = block.phis[i];
      s.define(phi, phis[i]);
      if (s.divergence.escapes[phi.id] === 1) s.keepForLanes(phi);
    }
  }

  /** For a block that ends in a jump or a branch. */
  leave(block: Block): void {
    if (this.s.divergence.branchDiverges(block)) return this.leaveDivergently(block);
    const { s } = this;
    const saved = this.prepareOwned(block, false);
    if (saved !== Operand.None) s.maskOp("s_mov_b64", Operand.Exec, Operand.None, saved);
    if (block.succs.length === 1) return this.jump(block, 0);

    const operands = [this.phiOperands(block, 0, false), this.phiOperands(block, 1, false)];
    const from = s.block;
    from.condition = conditionToScc(s, block.terminator.args[0]) ? Condition.Scc1 : Condition.Scc0;
    for (let side = 0; side < 2; side++) {
      const to = this.of(block.succs[side]);
      const direct = block.succs[side].preds.length === 1 && to.gathering === Gathering.None && to.phis.length === 0;
      const next = direct ? to.body : new MachineBlock();
      link(Bank.Scalar, from, next);
      link(Bank.Vector, from, next);
      if (direct) continue;
      s.startBlock(next);
      this.jump(block, side, operands[side]);
    }
  }

  private of(block: Block): Destination {
    return this.destinations[block.index];
  }

  /** A parked block's conditions are gathered like its lanes, and are no phis. */
  private isGathered(phi: Value): boolean {
    return phi.type.bits === 1 && this.s.divergence.parked[(phi.block as Block).index] === 1;
  }

  private makePhis(block: Block): void {
    const { fn, divergence } = this.s;
    const { phis, body } = this.of(block);
    for (const phi of block.phis) {
      const isMask = phi.type.bits === 1;
      const bank = isMask || divergence.levels[phi.id] === Level.Scalar ? Bank.Scalar : Bank.Vector;
      const ref = fn.newRegister(bank, isMask ? fn.maskSize : wordsIn(phi.type));
      phis.push(ref);
      if (!this.isGathered(phi))
        for (let i = 0; i < sizeOf(ref); i++) body.flow(bank).phis.push(new Phi(fn.word(ref, i)));
    }
  }

  private planGathering(): void {
    const { source, divergence, dominators } = this.s;
    const { blocks } = source;
    const owners = int32Table(blocks.length);
    for (let i = 1; i < blocks.length; i++) {
      owners[i] = dominators.parent[i];
      for (let loop = divergence.loopOf[owners[i]]; loop !== null && !loopContains(loop, i); loop = loop.parent)
        owners[i] = loop.header - 1;
    }
    // The furthest target of a block's own edges, and of the edges of all that it owns.
    const ownReach = int32Table(blocks.length);
    const reach = int32Table(blocks.length);
    for (let i = 0; i < blocks.length; i++) {
      const { succs } = blocks[i];
      if (succs.length > 0) ownReach[i] = reach[i] = Math.max(succs[0].index, succs[succs.length - 1].index);
    }
    for (let i = blocks.length - 1; i > 0; i--) reach[owners[i]] = Math.max(reach[owners[i]], reach[i]);

    for (let i = 1; i < blocks.length; i++) {
      const reachOfElders = ownReach[owners[i]];
      ownReach[owners[i]] = Math.max(reachOfElders, reach[i]);
      if (divergence.parked[i] === 0) continue;
      const destination = this.destinations[i];
      destination.entrance = new MachineBlock();
      if (
        !this.s.fn.isCallable &&
        blocks[i].terminator.args.length === 0 &&
        blocks[i].body.length === 1 &&
        blocks[i].terminator.op === Op.Return &&
        blocks[i].phis.length === 0
      ) {
        destination.gathering = Gathering.Needless;
        continue;
      }
      destination.gathering = reachOfElders <= i ? Gathering.Saved : Gathering.ByEdge;
      destination.mask = this.s.newMask();
      const owner = this.destinations[owners[i]];
      owner.owned = appended(owner.owned, blocks[i]);
    }
  }

  /** Empties the masks that start here. Gives the mask that is to be this block's EXEC, if there is one. */
  private prepareOwned(block: Block, diverges: boolean): Ref {
    const { s } = this;
    let saved: Ref = Operand.None;
    const all = this.of(block).owned;
    for (let at = 0; at < all.length; at++) {
      const owned = all[at];
      const { gathering, mask, phis } = this.of(owned);
      if (gathering === Gathering.Saved) saved = mask;
      if (diverges && block.succs.includes(owned)) continue;
      if (gathering === Gathering.ByEdge) s.maskOp("s_mov_b64", s.constantMask(false), Operand.None, mask);
      for (let i = 0; i < phis.length; i++) {
        if (owned.phis[i].type.bits === 1) s.maskOp("s_mov_b64", s.constantMask(false), Operand.None, phis[i]);
      }
    }
    return saved;
  }

  /** What each phi gets along an edge. With `inRegisters`, a constant is loaded now, while all lanes are active. */
  private phiOperands(block: Block, side: number, inRegisters: boolean): Ref[] {
    const { s } = this;
    const succ = block.succs[side];
    const place = this.of(block).places[side];
    const operands = this.of(succ).phis.slice();
    for (let i = 0; i < operands.length; i++) {
      const { args, type } = succ.phis[i];
      const bank = s.fn.bankOf(operands[i]);
      operands[i] = args[place].op === Op.Undef ? Operand.None : s.ref(args[place]);
      if (operands[i] === Operand.None || type.bits === 1) continue;
      const takesConstants = !(inRegisters && bank === Bank.Vector);
      operands[i] =
        sizeOf(operands[i]) === 1
          ? this.fitted(operands[i], bank, takesConstants)
          : this.fittedWords(operands[i], bank, takesConstants);
    }
    return operands;
  }

  private fitted(word: Ref, bank: Bank, takesConstants: boolean): Ref {
    const own = this.s.fn.bankOf(word);
    return own === bank || (own === Bank.Constant && takesConstants) ? word : this.s.copy(bank, word);
  }

  private fittedWords(ref: Ref, bank: Bank, takesConstants: boolean): Ref {
    return this.s.mapWords(ref, (word) => this.fitted(word, bank, takesConstants));
  }

  private jump(block: Block, side: number, operands: Ref[] = this.phiOperands(block, side, false)): void {
    const succ = block.succs[side];
    this.gather(succ, operands, ALL_LANES, false);
    this.takeEdge(succ, operands, ALL_LANES);
    const next = Math.min(succ.index, this.s.divergence.nextWaiting[block.index]);
    link(Bank.Scalar, this.s.block, this.destinations[next].entrance);
  }

  private leaveDivergently(block: Block): void {
    const { s } = this;
    const near = block.succs[0].index < block.succs[1].index ? 0 : 1;
    const nearBlock = block.succs[near];
    const farBlock = block.succs[1 - near];
    const nearOperands = this.phiOperands(block, near, this.of(nearBlock).gathering !== Gathering.None);
    const farOperands = this.phiOperands(block, 1 - near, true);
    const condition = block.terminator.args[0];
    const opposite = near === 1 ? freeOpposite(s, condition) : null;
    const lanes: Lanes = { mask: s.sgpr(opposite ?? s.ref(condition)), sense: near === 0 || opposite !== null };
    const others: Lanes = { mask: lanes.mask, sense: !lanes.sense };
    const saved = this.prepareOwned(block, true);
    const { owned } = this.of(block);
    const next = Math.min(farBlock.index, s.divergence.nextWaiting[block.index]);

    this.gather(farBlock, farOperands, others, owned.includes(farBlock));
    this.takeEdge(farBlock, farOperands, others);
    if (this.of(nearBlock).gathering !== Gathering.None) {
      if (saved !== Operand.None) s.maskOp("s_mov_b64", Operand.Exec, Operand.None, saved);
      this.gather(nearBlock, nearOperands, lanes, owned.includes(nearBlock));
      this.takeEdge(nearBlock, nearOperands, lanes);
      return link(Bank.Scalar, s.block, this.destinations[Math.min(next, nearBlock.index)].entrance);
    }
    if (saved !== Operand.None && lanes.sense) {
      s.saluInto(saved, s.fn.maskOpcode("s_and_saveexec_b64"), lanes.mask).ordered = true;
    } else {
      if (saved !== Operand.None) s.maskOp("s_mov_b64", Operand.Exec, Operand.None, saved);
      this.restrict(Operand.Exec, lanes, Operand.Exec);
    }
    this.takeEdge(nearBlock, nearOperands, ALL_LANES);
    this.branchIf(Condition.ExecZero, this.destinations[next].entrance);
    link(Bank.Scalar, s.block, this.of(nearBlock).body);
  }

  private branchIf(condition: Condition, to: MachineBlock): void {
    this.s.block.condition = condition;
    link(Bank.Scalar, this.s.block, to);
  }

  private restrict(mask: Ref, lanes: Lanes, dst: Ref = this.s.newMask()): Ref {
    return this.s.maskOp(lanes.sense ? "s_and_b64" : "s_andn2_b64", mask, lanes.mask, dst);
  }

  /** Adds an edge's lanes to its target's masks. The `first` edge finds them unset. */
  private gather(to: Block, operands: readonly Ref[], lanes: Lanes, first: boolean): void {
    const { s } = this;
    const { gathering, mask, phis } = this.of(to);
    if (gathering === Gathering.None) return;
    let active: Ref = lanes.mask === Operand.None ? Operand.Exec : Operand.None;
    if (gathering === Gathering.ByEdge) {
      if (active === Operand.None) active = this.restrict(Operand.Exec, lanes, first ? mask : s.newMask());
      if (!first) s.maskOp("s_or_b64", mask, active, mask);
    }
    for (let i = 0; i < phis.length; i++) {
      if (to.phis[i].type.bits !== 1) continue;
      const constant = operands[i] === Operand.None ? 0 : s.constantOf(operands[i]);
      if (constant === 0) {
        if (first) s.maskOp("s_mov_b64", s.constantMask(false), Operand.None, phis[i]);
        continue;
      }
      if (active === Operand.None) active = this.restrict(Operand.Exec, lanes);
      if (first) s.maskOp("s_and_b64", operands[i], active, phis[i]);
      else
        s.maskOp("s_or_b64", phis[i], constant === null ? s.maskOp("s_and_b64", operands[i], active) : active, phis[i]);
    }
  }

  /** Records the lanes' own edge, with its phi operands and the place for its copies. */
  private takeEdge(to: Block, operands: readonly Ref[], lanes: Lanes): void {
    const { s } = this;
    const { body, phis } = this.of(to);
    link(Bank.Vector, s.block, body);
    for (let i = 0, scalars = 0, vectors = 0; i < phis.length; i++) {
      if (this.isGathered(to.phis[i])) continue;
      const isScalar = s.fn.bankOf(phis[i]) === Bank.Scalar;
      for (let word = 0; word < sizeOf(phis[i]); word++) {
        const taker = isScalar ? body.scalar.phis[scalars++] : body.vector.phis[vectors++];
        taker.operands = appended(
          taker.operands,
          operands[i] === Operand.None ? NO_WORD : s.fn.word(operands[i], word),
        );
      }
    }
    if (to.preds.length === 1 && to.phis.length === 0) return;
    const edge = s.append(s.fn.pseudo(Role.Edge));
    edge.target = body;
    edge.ordered = true;
    if (lanes.mask === Operand.None) return;
    edge.src0 = lanes.mask;
    edge.neg = lanes.sense ? 0 : 1;
    edge.dst = s.newMask();
    edge.earlyClobber = true;
  }
}
