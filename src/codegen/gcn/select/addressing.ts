/** Addressing modes: how much of an address's arithmetic each kind of memory instruction can do itself. */
import { Flag, Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { OperandType } from "../../../isa/gcn/opcode.ts";
import { AddressSpace } from "../../../support/address-space.ts";
import { Generation } from "../../../target/chips.ts";
import { Abi } from "../../../target/target.ts";
import { scratchDescriptor } from "../kernel-entry.ts";
import { Bank, type Ref } from "../machine.ts";
import { STACK_OFFSETS } from "../stack-access.ts";
import { isRealigned } from "./frame.ts";
import type { Selector } from "./selector.ts";
import { splitAddress, zeroExtended } from "./split-address.ts";

/** The operands of a memory instruction, but for its data. */
export class Address {
  /** The first source: an address or an offset in VGPRs, or a scalar load's base. */
  base: Ref = Operand.None;
  /** A buffer descriptor, or the scalar base of a `global` instruction. */
  resource: Ref = Operand.None;
  scalarOffset: Ref = Operand.None;
  offset = 0;
  modifiers = 0;

  /** `family` is how its opcodes' names begin. */
  constructor(readonly family: "s" | "ds" | "flat" | "global" | "scratch" | "buffer") {}
}

export const BUFFER_OFFSETS = 4096;
/** The last word of a descriptor for untyped access: any valid data format will do. */
const RAW_BUFFER_FORMAT = 0xf000;

/** The constant that an address is, or has added to it, if that lies in the range; otherwise 0. */
function constantPart(s: Selector, address: Value, least: number, limit: number): number {
  const addend = s.is(Op.Add, address) ? address.args[1] : address;
  if (addend.op !== Op.Const || (addend.type.bits === 64 && (addend === address || addend.imm2 !== addend.imm >> 31)))
    return 0;
  return addend.imm >= least && addend.imm < limit ? addend.imm : 0;
}

/** The rest of the address; null when the constant is all of it. */
function variablePart(address: Value, offset: number): Value | null {
  return offset === 0 ? address : address.op === Op.Add ? address.args[0] : null;
}

function isKnownNonNegative(value: Value | null): boolean {
  return value === null || value.knownZero < 0;
}

/** A 64-bit address. A 32-bit constant pointer gets the upper word that the function names. */
function wideAddress(s: Selector, address: Value): Ref {
  if (address.type.bits === 64) return s.ref(address);
  return s.pair(s.ref(address), s.constant(Number(s.source.attributes.get("amdgpu-32bit-address-high-bits") ?? 0)));
}

/** The constant offsets that a scalar load takes are below this. */
export function scalarOffsetLimit(generation: Generation): number {
  return generation === Generation.Gfx6 ? 1024 : generation === Generation.Gfx7 ? 2 ** 31 : 2 ** 20;
}

/** `span` bytes after the address must be within reach too. */
export function scalarAddress(s: Selector, address: Value, span: number): Address {
  const result = new Address("s");
  const wide = address.type.bits === 64;
  // The low two bits of the base and of the offset are dropped separately.
  const added = wide ? constantPart(s, address, 0, 2 ** 31) : 0;
  const offset = added % 4 === 0 ? added : 0;
  let base = variablePart(address, offset) as Value;
  if (offset + span < scalarOffsetLimit(s.fn.target.generation)) result.offset = offset;
  else if (span === 0) result.scalarOffset = s.sgpr(s.constant(offset));
  else base = address;
  if (wide && offset === 0 && span === 0 && s.is(Op.Add, base)) {
    for (let side = 0; side < 2 && result.scalarOffset === Operand.None; side++) {
      const index = zeroExtended(s, base.args[side]);
      if (index === null || (index.knownZero & 3) !== 3) continue;
      result.scalarOffset = s.sgpr(s.ref(index));
      base = base.args[1 - side];
    }
  }
  result.base = s.sgpr(wideAddress(s, base));
  return result;
}

/** For local memory; `limit` bounds the offset. */
export function localAddress(s: Selector, address: Value, limit: number, granule: number): Address {
  const result = new Address("ds");
  const offset = constantPart(s, address, 0, limit);
  // gfx6 checks the base against the bounds before it adds the offset.
  const safe = s.fn.target.generation > Generation.Gfx6 || isKnownNonNegative(variablePart(address, offset));
  result.offset = safe && offset % granule === 0 ? offset : 0;
  const base = variablePart(address, result.offset);
  result.base = s.vgpr(base === null ? s.constant(0) : s.ref(base));
  return result;
}

function privateAddress(s: Selector, address: Value): Address {
  const result = new Address("buffer");
  s.fn.usesScratch = true;
  result.resource = scratchDescriptor(s.fn);
  const addend = s.is(Op.Add, address) ? address.args[1] : address;
  const inFrame = addend.op === Op.FrameAddress && !isRealigned(s);
  const offset = inFrame ? s.fn.variablesOffset + addend.imm : addend.op === Op.Const ? addend.imm : -1;
  const base = addend === address ? null : address.args[0];
  // Before gfx9 the index alone is checked against the buffer's range.
  const safe = s.fn.target.generation >= Generation.Gfx9 || isKnownNonNegative(base);
  if (offset >= 0 && (base === null || (safe && offset < BUFFER_OFFSETS))) {
    result.scalarOffset = inFrame ? s.fn.frameRegister : Operand.Zero;
    result.offset = offset % BUFFER_OFFSETS;
    if (base !== null || offset !== result.offset)
      result.base = s.vgpr(base === null ? s.constant(offset - result.offset) : s.ref(base));
  } else {
    result.scalarOffset = Operand.Zero;
    result.base = s.vgpr(s.ref(address));
  }
  if (result.base !== Operand.None) result.modifiers = Modifier.Offen;
  return result;
}

/** It never has both a scalar and a vector part, since gfx11 mis-swizzles a carry between their low bits. */
function scratchAddress(s: Selector, address: Value): Address {
  const result = new Address("scratch");
  s.fn.usesScratch = true;
  if (address.op === Op.FrameAddress && !isRealigned(s) && s.fn.variablesOffset + address.imm < STACK_OFFSETS) {
    result.offset = s.fn.variablesOffset + address.imm;
    if (s.fn.frameRegister !== Operand.Zero) result.resource = s.fn.frameRegister;
    return result;
  }
  // Before gfx12 the base is unsigned.
  const offset = address.op === Op.Add ? constantPart(s, address, 0, STACK_OFFSETS) : 0;
  if (s.features.hasSplitCounters || isKnownNonNegative(variablePart(address, offset))) result.offset = offset;
  const base = variablePart(address, result.offset) as Value;
  if (s.isScalar(base)) result.resource = s.sgpr(s.ref(base));
  else result.base = s.vgpr(s.ref(base));
  return result;
}

function flatAddress(s: Selector, address: Value, generic: boolean): Address {
  const result = new Address("flat");
  s.fn.usesFlatScratch ||= generic;
  // The base alone decides which memory is meant, so it must point into the same object.
  if ((address.flags & Flag.InBounds) !== 0) result.offset = constantPart(s, address, 0, s.features.flatOffsets);
  result.base = s.vgpr(wideAddress(s, variablePart(address, result.offset) as Value));
  return result;
}

function globalAddress(s: Selector, address: Value): Address {
  const result = new Address("global");
  const limit = s.features.globalOffsets;
  const wide = address.type.bits === 64;
  if (wide && s.isScalar(address)) {
    const offset = constantPart(s, address, -limit, 2 ** 31);
    result.offset = offset < 0 ? offset : offset % limit;
    result.resource = s.sgpr(s.ref(variablePart(address, offset) as Value));
    result.base = s.vgpr(s.constant(offset - result.offset));
    return result;
  }
  result.offset = wide ? constantPart(s, address, -limit, limit) : 0;
  const base = variablePart(address, result.offset) as Value;
  const parts = wide ? splitAddress(s, base) : null;
  if (parts !== null) result.resource = s.sgpr(parts.uniform);
  result.base = s.vgpr(parts === null ? wideAddress(s, base) : parts.offset);
  return result;
}

/** It was made by arithmetic on indices, so what it is added to is no mere difference of addresses. */
function isIndex(s: Selector, value: Value): boolean {
  if (s.is(Op.Shl, value)) return true;
  if (s.is(Op.MadWideU, value) || s.is(Op.MadWideS, value)) return value.args[2].op === Op.Const;
  if (!s.is(Op.Tuple, value)) return false;
  const { op } = value.args[1];
  return (
    op === Op.Const || op === Op.AShr || op === Op.LShr || op === Op.BfeS || (op >= Op.MulHiU && op <= Op.MulHiS24)
  );
}

/** A descriptor has only 48 bits for its base, so nothing but a pointer may go there. */
function rawDescriptor(s: Selector, base: Ref, records: number): Ref {
  const { fn } = s;
  return s.remember(`buffer ${fn.word(base, 0)} ${fn.word(base, 1)} ${records}`, () => {
    const rest = [s.copy(Bank.Scalar, s.constant(records)), s.copy(Bank.Scalar, s.constant(RAW_BUFFER_FORMAT))];
    const pointer = s.mapWords(base, (word) => s.copy(Bank.Scalar, word));
    return fn.join([pointer, ...rest]);
  });
}

function bufferAddress(s: Selector, address: Value): Address {
  const result = new Address("buffer");
  const offset = address.type.bits === 64 ? constantPart(s, address, 0, 2 ** 31) : 0;
  const base = variablePart(address, offset) as Value;
  result.offset = offset & (BUFFER_OFFSETS - 1);
  const rest = s.constant(offset - result.offset);
  result.scalarOffset = offset === result.offset ? s.inline(rest, OperandType.B32) : s.sgpr(rest);
  if (s.isScalar(base)) {
    result.resource = rawDescriptor(s, wideAddress(s, base), -1);
    return result;
  }
  result.modifiers = Modifier.Addr64;
  const isIndexed = base.type.bits === 64 && s.is(Op.Add, base) && (base.flags & Flag.PointerFirst) !== 0;
  if (isIndexed && s.isScalar(base.args[0]) && isIndex(s, base.args[1])) {
    result.resource = rawDescriptor(s, s.ref(base.args[0]), 0);
    result.base = s.vgpr(s.ref(base.args[1]));
    return result;
  }
  result.resource = rawDescriptor(s, s.pair(s.constant(0), s.constant(0)), 0);
  result.base = s.vgpr(wideAddress(s, base));
  return result;
}

/** For every memory but the local one. */
export function vectorAddress(s: Selector, access: Value): Address {
  const { features } = s;
  const address = access.args[0];
  switch (access.access.space) {
    case AddressSpace.Private:
      return features.hasArchitectedScratch ? scratchAddress(s, address) : privateAddress(s, address);
    case AddressSpace.Flat:
      if (!features.hasFlat) throw s.unsupported("access through a generic pointer", access);
      return flatAddress(s, address, true);
    case AddressSpace.Global:
    case AddressSpace.Constant:
    case AddressSpace.Constant32:
      if (features.hasGlobal) return globalAddress(s, address);
      // HSA's memory needs descriptor bits that only its runtime knows.
      if (features.hasAddr64 && (!features.hasFlat || s.fn.target.abi !== Abi.Hsa)) return bufferAddress(s, address);
      return flatAddress(s, address, false);
    default:
      throw s.unsupported(`address space ${access.access.space}`, access);
  }
}
