/**
 * The local data share, which ALU operations reach, one in each group. One operation can read or write a second word a
 * little further on, which saves a group and an address. So a plain read of a word may join an earlier one, and an
 * earlier write may join a later one, if nothing else has touched the LDS in a way that matters in between.
 */
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { ShareOp } from "../../../isa/terascale/memory-ops.ts";
import { Kind, LDS_OFFSET_SHIFT, type MachineBlock, type Node, Trait } from "../machine.ts";
import { NO_OPERAND } from "../operand.ts";
import { atomicOps, RETURNING } from "./atomics.ts";
import type { Selector } from "./selector.ts";
import { splitAddress, type SplitAddress } from "./words.ts";

/** In words. */
const MAX_DISTANCE = 63;
/** A read waits for a partner only for so many variables, since the partner's word then lives as long. */
const PATIENCE = 48;

interface Unpaired extends SplitAddress {
  readonly node: Node;
  readonly block: MachineBlock;
  readonly variableCount: number;
}

export class LdsSelector {
  /** Either reads, or one write. */
  private readonly unpaired: Unpaired[] = [];

  constructor(private readonly s: Selector) {}

  /** No later access may pair with an earlier one. */
  fence(): void {
    while (this.unpaired.length > 0) this.unpaired.pop();
  }

  select(access: Value): void {
    const { s, unpaired } = this;
    const { bytes, isPlain } = access.access;
    if (bytes !== 4 || !isPlain || (access.op !== Op.Load && access.op !== Op.Store)) {
      this.fence();
      return void this.emit(access);
    }
    const op = access.op === Op.Load ? ShareOp.READ_RET : ShareOp.WRITE;
    if (unpaired.length > 0 && (unpaired[0].node.detail !== (op as number) || unpaired[0].block !== s.block))
      this.fence();
    while (unpaired.length > 0 && unpaired[0].variableCount + PATIENCE < s.fn.variableCount) unpaired.shift();
    const { base, offset } = splitAddress(access.args[0]);
    for (let i = 0; i < unpaired.length; i++) {
      const words = (offset - unpaired[i].offset) >> 2;
      if (unpaired[i].base !== base || words < 1 || words > MAX_DISTANCE || unpaired[i].offset + 4 * words !== offset)
        continue;
      return this.pair(unpaired.splice(i, 1)[0].node, access, words);
    }
    if (op === ShareOp.WRITE) this.fence();
    unpaired.push({ base, offset, node: this.emit(access), block: s.block, variableCount: s.fn.variableCount });
  }

  private pair(first: Node, second: Value, words: number): void {
    const { s } = this;
    const { fn } = s;
    const address = fn.operands[first.sources];
    s.block.remove(first);
    if (second.op === Op.Store) {
      const node = fn.newNode(
        Kind.Lds,
        AluOp.LDS_IDX_OP,
        NO_OPERAND,
        address,
        fn.operands[first.sources + 1],
        s.use(second.args[1]),
      );
      s.add(node).detail = ShareOp.WRITE_REL | (words << LDS_OFFSET_SHIFT);
      return;
    }
    const result = s.newVariable();
    const node = fn.newLongNode(Kind.Lds, AluOp.LDS_IDX_OP, [fn.operands[first.results], result], [address]);
    node.detail = ShareOp.READ_REL_RET | (words << LDS_OFFSET_SHIFT);
    node.origin = first.origin;
    s.block.insert(node, first.next);
    s.define(second, result);
  }

  private emit(access: Value): Node {
    const { s } = this;
    const { args } = access;
    const returns = access.op === Op.Load || s.usesOf(access) > 0;
    const result = returns ? s.newVariable() : NO_OPERAND;
    const first = args.length > 1 ? s.use(args[1]) : NO_OPERAND;
    const second = args.length > 2 ? s.use(args[2]) : NO_OPERAND;
    const node = s.add(s.fn.newNode(Kind.Lds, AluOp.LDS_IDX_OP, result, s.use(args[0]), first, second));
    node.detail = operationOf(access, returns);
    node.traits = access.access.isPlain ? 0 : Trait.Ordered;
    if (returns) s.define(access, result);
    return node;
  }
}

function operationOf(access: Value, returns: boolean): ShareOp {
  const { bytes, signExtend } = access.access;
  if (access.op === Op.Store)
    return bytes === 4 ? ShareOp.WRITE : bytes === 2 ? ShareOp.SHORT_WRITE : ShareOp.BYTE_WRITE;
  if (access.op !== Op.Load) return atomicOps(access)[0] + (returns ? RETURNING : 0);
  if (bytes === 4) return ShareOp.READ_RET;
  if (bytes === 2) return signExtend ? ShareOp.SHORT_READ_RET : ShareOp.USHORT_READ_RET;
  return signExtend ? ShareOp.BYTE_READ_RET : ShareOp.UBYTE_READ_RET;
}
