/** Selection of loads, stores, atomics and fences. */
import { type MemoryAccess, Ordering } from "../../../ir/memory-access.ts";
import { AtomicOp, Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { Modifier, Operand, SdwaSelect } from "../../../isa/gcn/instruction.ts";
import { AddressSpace } from "../../../support/address-space.ts";
import { Bank, type MachineInstruction, Memory, type Ref, sizeOf } from "../machine.ts";
import { type Address, localAddress, scalarAddress, vectorAddress } from "./addressing.ts";
import { pairWithEarlier } from "./local-pairs.ts";
import {
  acquire,
  drain,
  finishVolatile,
  isShared,
  prepareSystemStore,
  release,
  setCachePolicy,
} from "./memory-model.ts";
import type { Selector } from "./selector.ts";
import { partOf } from "./sub-words.ts";

const WORD_SUFFIXES = ["", "dword", "dwordx2", "dwordx3", "dwordx4"];
const DS_OFFSETS = 65536;
/** Each offset of a two-address DS instruction counts words, in eight bits. */
const DS_PAIR_OFFSETS = 255 * 4;

function memoryOf(access: MemoryAccess): Memory {
  if (isShared(access)) return Memory.Local;
  if (access.space === AddressSpace.Constant || access.space === AddressSpace.Constant32) return Memory.None;
  return access.space === AddressSpace.Flat
    ? Memory.All
    : access.space === AddressSpace.Private
      ? Memory.Private
      : Memory.Global;
}

function emitAccess(
  s: Selector,
  name: string,
  address: Address,
  access: MemoryAccess,
  data: Ref,
  resultWords: number,
): MachineInstruction {
  const instruction = s.fn.instruction(name, Operand.None, address.base, data);
  if (resultWords > 0) instruction.dst = s.fn.newRegister(Bank.Vector, resultWords);
  instruction.src2 = address.resource;
  instruction.src3 = address.scalarOffset;
  instruction.immediate = address.offset;
  instruction.modifiers = address.modifiers;
  instruction.memory = memoryOf(access);
  instruction.invariant = access.isPlain && access.invariant;
  instruction.ordered = !access.isPlain || data !== Operand.None;
  return s.append(instruction);
}

export function selectFence(s: Selector, fence: Value): void {
  release(s, fence.access);
  acquire(s, fence.access);
}

function selectScalarLoad(s: Selector, load: Value): Ref {
  const words = load.access.bytes / 4;
  const address = scalarAddress(s, load.args[0], words === 3 ? 8 : 0);
  const piece = (size: number, offset: number): Ref => {
    const dst = s.fn.newRegister(Bank.Scalar, size);
    const instruction = s.append(s.fn.instruction(scalarLoadName(size), dst, address.base, address.scalarOffset));
    instruction.immediate = address.offset + offset;
    instruction.memory = memoryOf(load.access);
    instruction.invariant = true;
    instruction.ordered = load.access.volatile;
    return dst;
  };
  return words === 3 ? s.fn.join([piece(2, 0), piece(1, 8)]) : piece(words, 0);
}

export function scalarLoadName(words: number): string {
  return words === 1
    ? "s_load_dword"
    : words === 2
      ? "s_load_dwordx2"
      : words === 4
        ? "s_load_dwordx4"
        : `s_load_dwordx${words}`;
}

/** Eight bytes that are aligned only to four go as two words. */
function isWordPair({ bytes, align }: MemoryAccess): boolean {
  return bytes === 8 && align < 8;
}

function sharedAddress(s: Selector, value: Value): Address {
  if (!isWordPair(value.access)) return localAddress(s, value.args[0], DS_OFFSETS, 1);
  return localAddress(s, value.args[0], DS_PAIR_OFFSETS, 4);
}

function setPairOffsets(instruction: MachineInstruction): void {
  instruction.immediate /= 4;
  instruction.immediate2 = instruction.immediate + 1;
}

export function selectLoad(s: Selector, load: Value): Ref {
  if (s.isScalar(load)) return selectScalarLoad(s, load);
  const { access } = load;
  const { bytes, signExtend } = access;
  const shared = isShared(access);
  const address = shared ? sharedAddress(s, load) : vectorAddress(s, load);
  let name: string;
  if (!shared)
    name = `${address.family}_load_${bytes >= 4 ? WORD_SUFFIXES[bytes / 4] : (signExtend ? "s" : "u") + (bytes === 1 ? "byte" : "short")}`;
  else name = isWordPair(access) ? "ds_read2_b32" : `ds_read_${bytes >= 4 ? "b" : signExtend ? "i" : "u"}${8 * bytes}`;

  if (access.ordering === Ordering.SequentiallyConsistent) release(s, access);
  const instruction = emitAccess(s, name, address, access, Operand.None, Math.ceil(bytes / 4));
  setCachePolicy(s, instruction, access, "load");
  const loaded = instruction.dst;
  if (shared && isWordPair(access)) setPairOffsets(instruction);
  else if (shared && access.isPlain && bytes >= 4) pairWithEarlier(s, instruction);
  finishVolatile(s, access);
  acquire(s, access);
  return loaded;
}

/** Its low `bytes` are those of another word's high half. */
function isHighHalf(s: Selector, value: Value, bytes: number): boolean {
  if (!s.absorbsVector(value)) return false;
  const part = partOf(value);
  return part === SdwaSelect.Word1 || (part === SdwaSelect.Byte2 && bytes === 1);
}

export function selectStore(s: Selector, store: Value): void {
  const { access } = store;
  const { bytes } = access;
  const shared = isShared(access);
  const address = shared ? sharedAddress(s, store) : vectorAddress(s, store);
  const stored = store.args[1];
  const fromHighHalf = bytes < 4 && s.features.hasPackedOps && isHighHalf(s, stored, bytes);
  const data = s.vgpr(s.ref(fromHighHalf ? stored.args[0] : stored));
  release(s, access);
  if (access.volatile && !shared && access.ordering < Ordering.Monotonic) prepareSystemStore(s);
  if (shared && isWordPair(access)) {
    const instruction = emitAccess(s, "ds_write2_b32", address, access, s.fn.part(data, 0), 0);
    instruction.src2 = s.fn.part(data, 1);
    return setPairOffsets(instruction);
  }
  const name = shared
    ? `ds_write_b${8 * bytes}`
    : `${address.family}_store_${bytes >= 4 ? WORD_SUFFIXES[bytes / 4] : bytes === 1 ? "byte" : "short"}`;
  const instruction = emitAccess(s, fromHighHalf ? `${name}_d16_hi` : name, address, access, data, 0);
  setCachePolicy(s, instruction, access, "store");
  if (shared && bytes >= 4) {
    // No instruction records that it is volatile, so an empty wait keeps later stores from pairing with it.
    if (access.isPlain) pairWithEarlier(s, instruction);
    else drain(s, 0);
  }
  finishVolatile(s, access);
}

/** Its name in global memory, then in local memory its name and the letter of its type. */
function atomicNames(atomic: Value): readonly [string, string, string] | null {
  if (atomic.op === Op.CmpXchg) return ["cmpswap", "cmpst", "b"];
  // prettier-ignore
  switch (atomic.imm as AtomicOp) {
    case AtomicOp.Exchange:      return ["swap", "wrxchg", "b"];
    case AtomicOp.Add:           return ["add", "add", "u"];
    case AtomicOp.Sub:           return ["sub", "sub", "u"];
    case AtomicOp.And:           return ["and", "and", "b"];
    case AtomicOp.Or:            return ["or", "or", "b"];
    case AtomicOp.Xor:           return ["xor", "xor", "b"];
    case AtomicOp.SMax:          return ["smax", "max", "i"];
    case AtomicOp.SMin:          return ["smin", "min", "i"];
    case AtomicOp.UMax:          return ["umax", "max", "u"];
    case AtomicOp.UMin:          return ["umin", "min", "u"];
    case AtomicOp.IncrementWrap: return ["inc", "inc", "u"];
    case AtomicOp.DecrementWrap: return ["dec", "dec", "u"];
    case AtomicOp.FAdd:          return ["add_f32", "add", "f"];
    case AtomicOp.FMin:          return ["fmin", "min", "f"];
    case AtomicOp.FMax:          return ["fmax", "max", "f"];
    default:                     return null;
  }
}

export function selectAtomic(s: Selector, atomic: Value): Ref {
  const { access, args } = atomic;
  const names = atomicNames(atomic);
  if (names === null || access.space === AddressSpace.Private)
    throw new Error("an atomic that needs expanding was left");
  const words = access.bytes / 4;
  const compares = atomic.op === Op.CmpXchg;
  let instruction: MachineInstruction;
  if (isShared(access)) {
    const returns = s.isUsed(atomic) || names[1] === "wrxchg";
    const address = localAddress(s, args[0], DS_OFFSETS, 1);
    // From gfx11 on the new value comes first, as it always has in global memory.
    const exchanged = compares && s.fn.set.find("ds_cmpst_b32") === undefined;
    const first = s.vgpr(s.ref(args[exchanged ? 2 : 1]));
    const second = compares ? s.vgpr(s.ref(args[exchanged ? 1 : 2])) : Operand.None;
    release(s, access);
    instruction = emitAccess(
      s,
      `ds_${exchanged ? "cmpstore" : names[1]}${returns ? "_rtn" : ""}_${names[2]}${32 * words}`,
      address,
      access,
      first,
      returns ? words : 0,
    );
    instruction.src2 = second;
  } else {
    const address = vectorAddress(s, atomic);
    const data = s.vgpr(compares ? s.pair(s.ref(args[2]), s.ref(args[1])) : s.ref(args[1]));
    // A buffer atomic returns its result in the registers of its data.
    const inPlace = address.family === "buffer";
    const resultWords = !s.isUsed(atomic) ? 0 : inPlace ? sizeOf(data) : words;
    release(s, access);
    instruction = emitAccess(
      s,
      `${address.family}_atomic_${names[0]}${words === 2 ? "_x2" : ""}`,
      address,
      access,
      data,
      resultWords,
    );
    setCachePolicy(s, instruction, access, "atomic");
    if (resultWords > 0) instruction.modifiers |= Modifier.Glc;
    if (resultWords > 0 && inPlace) instruction.tied = 1;
  }
  acquire(s, access);
  const { dst } = instruction;
  if (dst === Operand.None || sizeOf(dst) === words) return dst;
  return words === 1 ? s.fn.part(dst, 0) : s.pair(s.fn.part(dst, 0), s.fn.part(dst, 1));
}
