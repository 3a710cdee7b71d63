/**
 * Finds in a 64-bit address a uniform base and an unsigned 32-bit offset, which a `global` instruction adds itself. The
 * usual address is `pointer + ((group * size + item) << shift)`, where only `item` differs between lanes and is small:
 * all the rest can be summed in the scalar unit.
 */
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { Encoding } from "../../../isa/gcn/instruction.ts";
import { OperandType } from "../../../isa/gcn/opcode.ts";
import { hasConstant, maximum, shiftAmount } from "../../../passes/fold/known-bits.ts";
import type { Ref } from "../machine.ts";
import { addWide, scalarProduct } from "./integer.ts";
import type { Selector } from "./selector.ts";

const MOST_STEPS = 6;
const SHARING_REACH = 128;

/** The word whose zero extension a value is, or null. */
export function zeroExtended(s: Selector, value: Value): Value | null {
  return s.is(Op.Tuple, value) && value.args[1].op === Op.Const && value.args[1].imm === 0 ? value.args[0] : null;
}

/** Null unless the address has a uniform part, and the rest fits a word. */
export function splitAddress(s: Selector, address: Value): { uniform: Ref; offset: Ref } | null {
  let shift = 0;
  let hasUniformPart = false;
  let rest: Value | null = address;
  for (let steps = 0; rest !== null && steps < MOST_STEPS; steps++) {
    const word = zeroExtended(s, rest);
    if (word !== null) {
      if (!hasUniformPart || maximum(word) * 2 ** shift >= 2 ** 32) return null;
      const offset = shift === 0 ? s.ref(word) : scaledOffset(s, word, shift);
      return { uniform: uniformPart(s, address) as Ref, offset };
    }
    // Sums that were made outside a loop are not made again on every turn.
    if (steps > 0 && s.divergence.loopOf[rest.block?.index ?? 0] !== s.divergence.loopOf[s.current.index]) return null;
    if (rest.op === Op.Shl) shift += shiftAmount(rest);
    else hasUniformPart = true;
    rest = laneOperand(s, rest);
  }
  return null;
}

/** The operand that the scalar unit does not hold, where a value is that plus something uniform, or that scaled. */
function laneOperand(s: Selector, value: Value): Value | null {
  const { op, args } = value;
  if (!s.is(op, value)) return null;
  if (op === Op.Add) return s.isScalar(args[0]) ? args[1] : s.isScalar(args[1]) ? args[0] : null;
  if (op === Op.MadWideU) return s.isScalar(args[0]) && s.isScalar(args[1]) ? args[2] : null;
  return hasConstant(value, Op.Shl) ? args[0] : null;
}

/** Neighbouring accesses share it. */
function scaledOffset(s: Selector, word: Value, shift: number): Ref {
  const amount = s.inline(s.constant(shift), OperandType.B32);
  const index = s.ref(word);
  const { body } = s.block;
  const opcode = s.fn.opcode("v_lshlrev_b32");
  for (let at = body.length - 1; at >= 0 && at >= body.length - SHARING_REACH; at--) {
    const earlier = body[at];
    const isSame = earlier.opcode === opcode && earlier.src0 === amount && earlier.src1 === index;
    if (isSame && earlier.encoding === Encoding.Native && earlier.mode === s.mode) return earlier.dst;
  }
  return s.valu(opcode.name, amount, index);
}

/** What the value would be if its offset were zero; null for zero itself. */
function uniformPart(s: Selector, value: Value): Ref | null {
  const rest = laneOperand(s, value);
  if (rest === null) return null;
  const { op, args } = value;
  const inner = uniformPart(s, rest);
  if (op === Op.Shl && inner === null) return null;
  if (op === Op.Add && inner === null) return s.ref(args[args[0] === rest ? 1 : 0]);
  return s.remember(`uniform part ${value.id}`, () => {
    if (op === Op.Shl) return s.salu("s_lshl_b64", inner as Ref, s.ref(args[1]));
    const term = op === Op.Add ? s.ref(args[args[0] === rest ? 1 : 0]) : scalarProduct(s, value);
    return inner === null ? term : addWide(s, term, inner, true);
  });
}
