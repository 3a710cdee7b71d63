/**
 * Gives the variables of work-group memory (LDS) constant addresses. Each kernel or shader lays out only those that it uses, the
 * most aligned first so that little padding is needed. Variables that a called function uses must be at one address for
 * all its callers, so they come first in every kernel that makes a call. Dynamic LDS starts where the rest ends.
 */
import { type Func, Global, type GlobalValue, isCallable, type Module } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import { AddressSpace } from "../support/address-space.ts";
import { inputError } from "../support/diagnostics.ts";
import { alignUp } from "../support/numbers.ts";
import type { Target } from "../target/target.ts";
import { findAddresses, symbolsUsedBy } from "./references.ts";

/** The addresses that one function sees. */
interface Layout {
  readonly fn: Func;
  readonly addresses: Map<GlobalValue, number>;
  readonly dynamic: Global[];
  end: number;
}

export function layOutLocalMemory(module: Module, target: Target): void {
  if (!module.globals.some(isLocalVariable) && !module.functions.some((fn) => statedBytes(fn) > 0)) return;
  refuseInitialValues(module);
  const defined = module.functions.filter((fn) => fn.blocks.length > 0);
  const callees = defined.filter((fn) => !isEntry(fn));
  const shared = [...new Set(callees.flatMap(variablesOf))];

  // Even a kernel that names nothing may call through a pointer.
  if (shared.length > 0) for (const fn of defined) fn.readBody();
  const sharing: Layout[] = [];
  for (const fn of defined) {
    const shares = shared.length > 0 && (!isEntry(fn) || makesCalls(fn));
    const layout: Layout = { fn, addresses: new Map(), dynamic: [], end: 0 };
    if (shares) place(layout, shared);
    if (isEntry(fn)) place(layout, variablesOf(fn));
    layout.end = Math.max(layout.end, statedBytes(fn));
    if (shares && shared.some(isDynamic)) sharing.push(layout);
    else finish([layout], target);
  }
  finish(sharing, target);
  module.globals = module.globals.filter((global) => !isLocalVariable(global));
}

function isEntry(fn: Func): boolean {
  return !isCallable(fn.signature.convention);
}

/** The least that an entry point must be given, for code that reaches LDS by number. */
function statedBytes(fn: Func): number {
  const stated = fn.attributes.get("amdgpu-lds-size");
  return stated === undefined || !isEntry(fn) ? 0 : Math.max(0, parseInt(stated) || 0);
}

function isLocalVariable(symbol: GlobalValue): symbol is Global {
  return symbol instanceof Global && symbol.space === AddressSpace.Local;
}

function isDynamic(variable: Global): boolean {
  return variable.size === 0;
}

function variablesOf(fn: Func): Global[] {
  return [...symbolsUsedBy(fn)].filter(isLocalVariable);
}

function makesCalls(fn: Func): boolean {
  return fn.blocks.some((block) => block.body.some((value) => value.op === Op.Call));
}

function refuseInitialValues(module: Module): void {
  for (const global of module.globals) {
    const refuse = (cause: string): never => {
      throw inputError(`@${global.name} ${cause}`, global.source, global.position);
    };
    if (isLocalVariable(global) && global.initialised) refuse("is in local memory, which cannot have an initializer");
    if (global.addresses.some((field) => isLocalVariable(field.symbol))) {
      refuse("is initialised with an address in local memory, which differs from kernel to kernel");
    }
  }
}

function place(layout: Layout, variables: Global[]): void {
  for (const variable of variables.toSorted((a, b) => b.align - a.align)) {
    if (isDynamic(variable)) {
      layout.dynamic.push(variable);
    } else if (!layout.addresses.has(variable)) {
      const address = alignUp(layout.end, variable.align);
      layout.addresses.set(variable, address);
      layout.end = address + variable.size;
    }
  }
}

/** Starts dynamic LDS at one address in all of `layouts`, and puts the addresses into the code. */
function finish(layouts: Layout[], target: Target): void {
  const align = layouts.flatMap((layout) => layout.dynamic).reduce((most, each) => Math.max(most, each.align), 1);
  const end = alignUp(
    layouts.reduce((most, layout) => Math.max(most, layout.end), 0),
    align,
  );
  const limit = target.features.maxLdsBytes;
  for (const { fn, addresses, dynamic } of layouts) {
    if (addresses.size + dynamic.length + statedBytes(fn) === 0) continue;
    if (end > limit) {
      throw fn.error(`@${fn.name} needs ${end} bytes of local memory (LDS), and ${target.chip.name} has ${limit}`);
    }
    fn.ldsBytes = end;
    for (const { operands, index } of findAddresses(fn)) {
      const { symbol, type, imm: offset } = operands[index];
      if (isLocalVariable(symbol)) operands[index] = fn.constant(type, (addresses.get(symbol) ?? end) + offset);
    }
  }
}
