/** All that the printer and the parser need for one opcode in one encoding, worked out once. */
import type { Encoding } from "../instruction.ts";
import type { Opcode } from "../opcode.ts";
import { type Item, itemsOf } from "./items.ts";
import { type ModifierSyntax, modifiersOf } from "./modifiers.ts";

export interface Syntax {
  readonly items: readonly Item[];
  readonly modifiers: readonly ModifierSyntax[];
}

/** By `Encoding`. */
export const SUFFIXES = ["_e32", "_e64", "_sdwa", "_dpp", "_dpp", "_e64_dpp", "_e64_dpp", ""];

let known: WeakMap<Opcode, Syntax[]> | undefined;

export function syntaxOf(opcode: Opcode, encoding: Encoding): Syntax {
  let byEncoding = (known ??= new WeakMap<Opcode, Syntax[]>()).get(opcode);
  if (byEncoding === undefined) known.set(opcode, (byEncoding = []));
  return (byEncoding[encoding] ??= { items: itemsOf(opcode), modifiers: modifiersOf(opcode, encoding) });
}
