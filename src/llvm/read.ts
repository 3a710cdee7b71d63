/** Reads a module of LLVM IR, as text or as bitcode, into skerry's IR. */
import { Func, Linkage, type Module } from "../ir/module.ts";
import { Types } from "../ir/types.ts";
import { inputError, SourceText } from "../support/diagnostics.ts";
import { decodeText } from "../support/text.ts";
import { isBitcode } from "./bitcode/magic.ts";
import { openBitcode } from "./bitcode/module-reader.ts";
import { hasWidePointers } from "./build/conventions.ts";
import { isVisibleAlias, type LazyModule, type TypesFor } from "./build/lazy-module.ts";
import { isLegacyText, targetString } from "./text/dialect.ts";
import { TextModule } from "./text/module-reader.ts";

export interface ReadOptions {
  /** The name that diagnostics give. */
  readonly file: string;
  /** GCN's data layout, not TeraScale's. By default what the module's triple or data layout says, or else true. */
  readonly widePointers?: boolean;
  /** Whether the text has the address spaces and the implicit kernels of 2013 to 2015. By default it is guessed. */
  readonly legacyIr?: boolean;
  /** Leaves unread the bodies of the kernels that nothing else depends on: see `Func.deferBody`. */
  readonly deferKernels?: boolean;
}

export function readModule(input: string | Uint8Array, options: ReadOptions): Module {
  const lazy = openModule(input, options, (wide) => new Types(options.widePointers ?? wide));
  const text = options.deferKernels === true && lazy instanceof TextModule ? lazy : null;
  const deferred: Func[] = [];
  for (const symbol of lazy.symbols()) {
    if (symbol instanceof Func) lazy.module.functions.push(symbol);
    else lazy.module.globals.push(symbol);
    if (symbol instanceof Func && isCompiledKernel(symbol) && text?.namesNoSymbol(symbol) === true)
      deferred.push(symbol);
    else lazy.load(symbol);
  }
  for (const kernel of deferred) {
    if (text?.isNamed(kernel) === true) lazy.load(kernel);
    else kernel.deferBody(() => lazy.load(kernel));
  }
  lazy.module.aliases = lazy.aliases().filter(isVisibleAlias);
  return lazy.module;
}

function isCompiledKernel({ isKernel, linkage }: Func): boolean {
  return isKernel && linkage !== Linkage.AvailableExternally;
}

/** Reads a module's symbols, and leaves their definitions for later. */
export function openModule(input: string | Uint8Array, options: ReadOptions, typesFor: TypesFor): LazyModule {
  if (startsWith(input, "\x7fELF")) throw inputError(`${options.file} is an ELF object, not LLVM IR`);
  if (typeof input !== "string" && isBitcode(input)) return openBitcode(input, options.file, typesFor);
  if (startsWith(input, "BC")) throw inputError(`${options.file}: bitcode must be given as bytes, not decoded as text`);
  const text = decodeText(input);
  const types = typesFor(hasWidePointers(targetString(text, "triple"), targetString(text, "datalayout")));
  return new TextModule(new SourceText(options.file, text), types, options.legacyIr ?? isLegacyText(text));
}

function startsWith(input: string | Uint8Array, magic: string): boolean {
  return typeof input === "string"
    ? input.startsWith(magic)
    : String.fromCharCode(...input.subarray(0, magic.length)) === magic;
}
