/**
 * What atomics, fences and volatile accesses need around them, by the memory model of LLVM's AMDGPU guide. Wavefronts
 * that share their nearest cache see each other's accesses in order: a work-group does, but for RDNA's WGP mode, where it
 * spans two. Any wider scope must wait for, bypass or invalidate the caches that it does not share.
 */
import { acquires, type MemoryAccess, Ordering, releases, Scope } from "../../../ir/memory-access.ts";
import { Convention } from "../../../ir/module.ts";
import { Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { AddressSpace } from "../../../support/address-space.ts";
import { Generation } from "../../../target/chips.ts";
import { Abi } from "../../../target/target.ts";
import { Drain, type MachineInstruction, Memory, Role } from "../machine.ts";
import type { Selector } from "./selector.ts";

export function isShared({ space }: MemoryAccess): boolean {
  return space === AddressSpace.Local;
}

/** Waits until the memory operations before it are done. `counters` is a set of `Drain`. */
export function drain(s: Selector, counters: number): void {
  const wait = s.append(s.fn.pseudo(Role.Wait));
  wait.drain = counters;
  wait.ordered = true;
  wait.memory = Memory.All;
}

/** Some in the scope have another nearest cache. */
function spansCaches(s: Selector, scope: Scope): boolean {
  return scope > Scope.WorkGroup || (scope === Scope.WorkGroup && s.fn.target.wgpMode);
}

/** The counters of what others in the scope might otherwise see out of order. */
function countersFor(s: Selector, access: MemoryAccess): number {
  if (access.scope < Scope.WorkGroup) return 0;
  // On RDNA even one cache takes loads and stores out of order.
  const unordered = spansCaches(s, access.scope) || s.features.hasStoreCounter;
  const global = unordered && !(access.oneAddressSpace && isShared(access));
  return (global ? Drain.VectorMemory : 0) | (access.oneAddressSpace ? 0 : Drain.Lds);
}

/** gfx12's two bits of scope: compute unit, shader engine, device, system. */
function scopeField(s: Selector, scope: Scope): number {
  return scope === Scope.System ? 3 : scope === Scope.Agent ? 2 : spansCaches(s, scope) ? 1 : 0;
}

function cacheControl(s: Selector, name: string): MachineInstruction {
  const instruction = s.effect(name);
  instruction.memory = Memory.All;
  return instruction;
}

export function release(s: Selector, access: MemoryAccess): void {
  if (!releases(access.ordering)) return;
  if (s.features.hasSplitCounters && access.scope === Scope.System && !(access.oneAddressSpace && isShared(access))) {
    cacheControl(s, "global_wb").scope = scopeField(s, Scope.System);
  }
  drain(s, countersFor(s, access));
}

export function acquire(s: Selector, access: MemoryAccess): void {
  if (!acquires(access.ordering)) return;
  const { generation, abi } = s.fn.target;
  drain(s, countersFor(s, access));
  if (!spansCaches(s, access.scope) || (isShared(access) && (access.oneAddressSpace || generation < Generation.Gfx10)))
    return;
  if (generation >= Generation.Gfx12) {
    cacheControl(s, "global_inv").scope = scopeField(s, access.scope);
    drain(s, Drain.Loads);
  } else if (generation >= Generation.Gfx10) {
    if (access.scope > Scope.WorkGroup) cacheControl(s, "buffer_gl1_inv");
    cacheControl(s, "buffer_gl0_inv");
  } else {
    const onlyVolatile = abi !== Abi.Mesa && abi !== Abi.Pal && generation > Generation.Gfx6;
    cacheControl(s, onlyVolatile ? "buffer_wbinvl1_vol" : "buffer_wbinvl1");
  }
}

/** Says which caches a load, a store or an atomic must pass by. */
export function setCachePolicy(
  s: Selector,
  instruction: MachineInstruction,
  access: MemoryAccess,
  kind: "load" | "store" | "atomic",
): void {
  if (isShared(access)) return;
  const { generation } = s.fn.target;
  const scope =
    access.ordering >= Ordering.Monotonic ? access.scope : access.volatile ? Scope.System : Scope.SingleThread;
  const streams = access.nonTemporal && access.isPlain;
  if (generation >= Generation.Gfx12) {
    instruction.scope = scopeField(s, scope);
    if (streams) instruction.temporalHint = 1;
    return;
  }
  const second = generation >= Generation.Gfx10 && generation < Generation.Gfx11 && scope > Scope.WorkGroup;
  if (kind === "load" && spansCaches(s, scope)) instruction.modifiers |= Modifier.Glc | (second ? Modifier.Dlc : 0);
  if (streams)
    instruction.modifiers |= Modifier.Slc | (kind === "store" || generation < Generation.Gfx10 ? Modifier.Glc : 0);
  // From gfx11 on this bit keeps data out of the last-level cache.
  if (generation >= Generation.Gfx11 && kind !== "atomic" && (streams || access.volatile))
    instruction.modifiers |= Modifier.Dlc;
}

/** On gfx12 a store of system scope that is not atomic must not start while the wavefront has other accesses under way. */
export function prepareSystemStore(s: Selector): void {
  if (s.features.hasSplitCounters) drain(s, Drain.Everything & ~Drain.Lds);
}

/** A volatile access is complete before the next begins. */
export function finishVolatile(s: Selector, access: MemoryAccess): void {
  if (access.volatile && !isShared(access)) drain(s, Drain.VectorMemory);
}

/** A work-group of one wavefront has nobody to wait for. */
export function selectBarrier(s: Selector): void {
  drain(s, Drain.Everything);
  if (s.source.signature.convention === Convention.Kernel && s.fn.maxWorkGroupSize <= s.features.waveSize) return;
  if (s.fn.set.find("s_barrier_signal") === undefined) return void cacheControl(s, "s_barrier");
  signalBarrier(s);
  awaitBarrier(s);
}

// gfx12 has a barrier in two steps. The work-group's own has the number -1.

export function signalBarrier(s: Selector): void {
  cacheControl(s, "s_barrier_signal").src0 = Operand.MinusOne;
}

export function awaitBarrier(s: Selector): void {
  cacheControl(s, "s_barrier_wait").immediate = 0xffff;
}

/** As llc has it: an instruction that only GDS can run is waited for at once, and the program may not end on that wait. */
export function finishGds(s: Selector): void {
  drain(s, Drain.Everything);
  s.effect("s_nop");
}
