/** A function needs the registers of everything that it may call, and the stack of its deepest chain of calls. */
import { registerLimits } from "../target/occupancy.ts";
import type { Resources } from "../target/program.ts";
import type { Target } from "../target/target.ts";

export interface Caller {
  readonly name: string;
  resources: Resources;
  /** Null stands for an indirect call. */
  readonly callees: ReadonlySet<string | null>;
  readonly isCallable: boolean;
}

/** What a function of another object is taken to need: all that LLVM gives one that knows nothing of its callers. */
function foreignNeeds(target: Target): Partial<Resources> {
  const { vgprs, sgprs } = registerLimits(target, 1024, new Map(), true);
  return { vectorRegisters: vgprs, scalarRegisters: sgprs };
}

function merge(own: Resources, callee: Partial<Resources>): Resources {
  return {
    ...own,
    vectorRegisters: Math.max(own.vectorRegisters, callee.vectorRegisters ?? 0),
    scalarRegisters: Math.max(own.scalarRegisters, callee.scalarRegisters ?? 0),
    usesVcc: own.usesVcc || callee.usesVcc === true,
    dynamicStack: own.dynamicStack || callee.dynamicStack === true,
  };
}

export function includeCallees(functions: readonly Caller[], target: Target): void {
  if (functions.every(({ callees }) => callees.size === 0)) return;
  const byName = new Map<string | null, Caller>(functions.map((fn) => [fn.name, fn]));
  const callers = new Map<Caller, Caller[]>(functions.map((fn) => [fn, []]));
  const unsettled = new Map<Caller, number>();
  for (const fn of functions) {
    const known = [...fn.callees].flatMap((name) => byName.get(name) ?? []);
    for (const callee of known) callers.get(callee)?.push(fn);
    unsettled.set(fn, known.length + (known.length < fn.callees.size ? Infinity : 0));
  }

  // From the leaves up. What is left over is recursive, or reaches code that cannot be named.
  const deepest = new Map<Caller, number>();
  const settled = functions.filter((fn) => unsettled.get(fn) === 0);
  for (const callee of settled) {
    unsettled.delete(callee);
    callee.resources = {
      ...callee.resources,
      scratchBytes: callee.resources.scratchBytes + (deepest.get(callee) ?? 0),
    };
    for (const fn of callers.get(callee) ?? []) {
      fn.resources = merge(fn.resources, callee.resources);
      deepest.set(fn, Math.max(deepest.get(fn) ?? 0, callee.resources.scratchBytes));
      unsettled.set(fn, (unsettled.get(fn) as number) - 1);
      if (unsettled.get(fn) === 0) settled.push(fn);
    }
  }
  if (unsettled.size === 0) return;

  const callable = functions.filter((fn) => fn.isCallable).map((fn) => fn.resources);
  // A pointer too may lead to another object.
  const leaves = functions.some(({ callees }) => [...callees].some((name) => !byName.has(name)));
  const anyone = [
    ...callable,
    leaves ? foreignNeeds(target) : {},
    { dynamicStack: true, usesVcc: true },
  ].reduce<Resources>(merge, callable[0] ?? functions[0].resources);
  const largestFrame = Math.max(0, ...callable.map(({ scratchBytes }) => scratchBytes));
  for (const [fn, chain] of deepestChains(new Set(unsettled.keys()), byName)) {
    const scratchBytes = Math.max(chain, fn.resources.scratchBytes + largestFrame);
    fn.resources = { ...merge(fn.resources, anyone), scratchBytes };
  }
}

/**
 * The stack that each of `open` needs for its direct calls, as far as the first that closes a cycle: a runtime's allowance
 * for a stack of unknown depth need not cover that. The sizes of all other functions include their callees already.
 */
function deepestChains(open: ReadonlySet<Caller>, byName: ReadonlyMap<string | null, Caller>): Map<Caller, number> {
  const chains = new Map<Caller, number>();
  const entered = new Set<Caller>();
  const depthOf = (fn: Caller): number => (open.has(fn) ? (chains.get(fn) ?? 0) : fn.resources.scratchBytes);
  // Entry points come off first, so that a cycle is cut where they come into it.
  const stack = [...open].sort((a, b) => Number(b.isCallable) - Number(a.isCallable));
  while (stack.length > 0) {
    const fn = stack[stack.length - 1];
    const callees = [...fn.callees].flatMap((name) => byName.get(name) ?? []);
    if (!entered.has(fn)) {
      entered.add(fn);
      for (const callee of callees) if (open.has(callee) && !entered.has(callee)) stack.push(callee);
      continue;
    }
    stack.pop();
    const deepest = callees.reduce((most, callee) => Math.max(most, depthOf(callee)), 0);
    if (!chains.has(fn)) chains.set(fn, fn.resources.scratchBytes + deepest);
  }
  return chains;
}
