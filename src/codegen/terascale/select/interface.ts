/**
 * Arguments and results in registers. A shader finds argument i in register i. Every call is inlined, so nothing calls
 * a function that is left over, but it is compiled all the same: its arguments follow the two registers of ids, and its
 * result is left from register 0 on.
 */
import { isCallable } from "../../../ir/module.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { FIRST_CLAUSE_TEMPORARY, GROUP_ID_GPR } from "../../../target/terascale-abi.ts";
import { CHANNELS, Kind, type Pack } from "../machine.ts";
import { type Operand } from "../operand.ts";
import type { Selector } from "./selector.ts";

export function receiveArguments(s: Selector): void {
  const { source } = s.fn;
  if (source.isKernel) return;
  let next = isCallable(source.signature.convention) ? GROUP_ID_GPR + 1 : 0;
  for (const argument of source.arguments) {
    const count = Math.ceil(argument.type.bits / 32);
    const first = next;
    next += Math.ceil(count / CHANNELS);
    if (next > FIRST_CLAUSE_TEMPORARY) throw source.error(`the arguments of @${source.name} do not fit in registers`);
    const words = Array.from({ length: count }, (_, i) => s.input(first + (i >> 2), i & 3));
    if (count > 0) s.defineWords(argument, words);
  }
}

export function returnResult(s: Selector, end: Value): void {
  if (end.args.length === 0) return;
  let words = end.args.flatMap((result) => s.wordsOf(result));
  if (words.length === 0) return;
  const { source } = s.fn;
  if (words.length > CHANNELS * FIRST_CLAUSE_TEMPORARY) {
    throw source.error(`the result of @${source.name} does not fit in registers`, end);
  }
  // The first attempt hopes that the arguments are out of the way by now. Later ones first move what they still hold.
  if (!s.mayUseInPlace) {
    words = words.map((word) => s.alu1(AluOp.MOV, word));
    s.effect(Kind.Keep, AluOp.NOP);
    words = words.map((word) => s.alu1(AluOp.MOV, word));
  }
  const packs: Pack[] = [];
  const kept = words.map((word, i): Operand => s.carry(word, i & 3, (packs[i >> 2] ??= s.fn.newPack(i >> 2))));
  s.add(s.fn.newLongNode(Kind.Keep, AluOp.NOP, [], kept));
}
