/** What either reader gives: a module whose definitions are read when they are asked for. */
import type { Func, Global, GlobalValue, Module } from "../../ir/module.ts";
import type { Types } from "../../ir/types.ts";

export interface LazyModule {
  /** Its functions have no blocks and its variables no bytes until they are loaded. */
  readonly module: Module;
  /** Further names for addresses. Uses within the module already name the symbol itself. */
  readonly aliases: readonly Alias[];
  isDefined(symbol: Func | Global): boolean;
  /** Reads a function's body or a variable's initial value, once. */
  load(symbol: Func | Global): void;
}

export interface Alias {
  /** Carries the name, the linkage and the visibility. */
  readonly name: GlobalValue;
  readonly symbol: GlobalValue;
  readonly offset: number;
}

/** Gives the types to build with, once the module's own word on the width of pointers is known. */
export type TypesFor = (widePointers: boolean) => Types;

/** Variables such as `llvm.used` speak to LLVM's linker and take no memory. */
export function isLinkerNote(name: string): boolean {
  return /^llvm\.(compiler\.used|used|global\.annotations|embedded\.\w+|cmdline)$/.test(name);
}
