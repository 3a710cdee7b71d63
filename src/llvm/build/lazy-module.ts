/** What either reader gives: a module whose symbols and definitions are made when they are asked for. */
import { type Alias, type Func, type Global, Linkage, type Module } from "../../ir/module.ts";
import type { Types } from "../../ir/types.ts";

export interface LazyModule {
  /** It has the triple and the flags, but no symbols. */
  readonly module: Module;
  /** What a use of a weak or linkonce alias means. The linker sets it, since another module may override the alias. */
  resolveWeakAlias: ((alias: Export) => Export) | null;
  /** All functions and variables. They have no blocks and no bytes until they are loaded. */
  symbols(): (Func | Global)[];
  /** Uses of these within the module already name the symbol itself. */
  aliases(): Export[];
  /** What the module offers to others under this name. */
  find(name: string): Export | null;
  isDefined(symbol: Func | Global): boolean;
  /** Reads a function's body or a variable's initial value, once. */
  load(symbol: Func | Global): void;
}

/** An alias, or a symbol under its own name: then `name` is `symbol` itself. */
export type Export = Alias;

export function isVisibleAlias({ name, symbol }: Export): boolean {
  return name !== symbol && (name.linkage === Linkage.External || name.linkage === Linkage.Weak);
}

/** Gives the types to build with, once the module's own word on the width of pointers is known. */
export type TypesFor = (widePointers: boolean) => Types;

/** Variables such as `llvm.used` speak to LLVM's linker and take no memory. */
export function isLinkerNote(name: string): boolean {
  return /^llvm\.(compiler\.used|used|global\.annotations|embedded\.\w+|cmdline)$/.test(name);
}
