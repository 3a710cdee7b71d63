/** What buffer and image instructions share: their cache bits, 16-bit channels, the status word and atomics' results. */
import { Effect } from "../../../ir/intrinsics.ts";
import { Flag } from "../../../ir/ops.ts";
import { ResourceShape } from "../../../ir/resource-forms.ts";
import { Kind, VOID } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { Trait } from "../../../isa/gcn/opcode.ts";
import { Generation } from "../../../target/chips.ts";
import { findWordsRead } from "../guards.ts";
import { Bank, Drain, type MachineInstruction, Memory, type Ref, Role, sizeOf } from "../machine.ts";
import { drain, prepareSystemStore } from "./memory-model.ts";
import { type Selector, wordsIn } from "./selector.ts";

/** The bits of an intrinsic's last operand. From gfx12 on they are three of a temporal hint, then two of a scope. */
const enum Policy {
  Glc = 1,
  Slc = 2,
  Dlc = 4,
}

const SYSTEM_SCOPE = 3;

/** The clamped subtraction has no form without a result. */
function returnsOld(s: Selector, atomic: Value, name: string): boolean {
  return s.isUsed(atomic) || name.endsWith("csub");
}

/** An instruction with its policy applied, and no operands yet. */
export function newAccess(
  s: Selector,
  value: Value,
  name: string,
  policy: number = s.immediate(value, value.args.length - 1),
): MachineInstruction {
  const { traits } = s.require(name, value);
  const access = s.fn.instruction(name);
  const { generation } = s.fn.target;
  const isVolatile = (value.flags & Flag.Volatile) !== 0;
  const loads = (traits & Trait.Loads) !== 0;
  const stores = (traits & Trait.Stores) !== 0;
  // On an atomic the lowest bit asks for the result.
  let bits = loads && stores ? policy & ~Policy.Glc : policy;
  if (loads && stores && returnsOld(s, value, name)) access.modifiers = Modifier.Glc;
  if (generation >= Generation.Gfx12) {
    access.temporalHint = bits & 7;
    access.scope = isVolatile ? SYSTEM_SCOPE : (bits >> 3) & 3;
  } else {
    if (isVolatile && !stores) bits |= Policy.Glc | Policy.Dlc;
    if (isVolatile && !loads && generation >= Generation.Gfx11) bits |= Policy.Dlc;
    if ((bits & Policy.Glc) !== 0) access.modifiers |= Modifier.Glc;
    if ((bits & Policy.Slc) !== 0) access.modifiers |= Modifier.Slc;
    if ((bits & Policy.Dlc) !== 0 && generation >= Generation.Gfx10) access.modifiers |= Modifier.Dlc;
  }
  access.memory = Memory.Global;
  access.ordered = stores || isVolatile || (value.intrinsic.effects & Effect.Ordered) !== 0;
  return access;
}

export function appendAccess(s: Selector, value: Value, access: MachineInstruction): void {
  if (access.scope === SYSTEM_SCOPE && (access.opcode.traits & Trait.Loads) === 0) prepareSystemStore(s);
  s.append(access);
  if ((value.flags & Flag.Volatile) !== 0) drain(s, Drain.VectorMemory);
}

/** VGPRs whose contents do not matter. */
export function undefinedWords(s: Selector, count: number): Ref[] {
  if (count <= 0) return [];
  const definition = s.append(s.fn.pseudo(Role.Undefined));
  definition.dst = s.fn.newRegister(Bank.Vector, count);
  return s.split(definition.dst);
}

export function hasShortChannels(value: Value): boolean {
  return (value.imm & ResourceShape.ElementBits) === 16;
}

/** The registers that this many channels take. */
export function channelRegisters(s: Selector, value: Value, channels: number): number {
  return hasShortChannels(value) && s.features.packedD16 ? (channels + 1) >> 1 : channels;
}

/** The low halves of two words, in one. */
export function packHalves(s: Selector, low: Ref, high: Ref): Ref {
  const [a, b] = [s.constantOf(low), s.constantOf(high)];
  if (a !== null && b !== null) return s.constant((a & 0xffff) | (b << 16));
  return s.valu("v_perm_b32", high, low, s.constant(0x05040100));
}

/** The registers of a store's first channels. Those that its data lacks are zero. */
export function storedChannels(s: Selector, value: Value, channels: number): Ref[] {
  const words = s.wordsOf(value.args[0]);
  const spreads = hasShortChannels(value) && !s.features.packedD16;
  return Array.from({ length: channelRegisters(s, value, channels) }, (_, i) => {
    const word = words.at(spreads ? i >> 1 : i) ?? s.constant(0);
    return spreads && i % 2 === 1 ? s.valu("v_lshrrev_b32", s.constant(16), word) : word;
  });
}

/** The words of a vector, from the registers of its channels. */
export function loadedChannels(s: Selector, value: Value, registers: Ref[]): Ref[] {
  if (!hasShortChannels(value) || s.features.packedD16) return registers;
  return registers.flatMap((low, i) =>
    i % 2 === 1 ? [] : i + 1 < registers.length ? packHalves(s, low, registers[i + 1]) : low,
  );
}

/** A bit for each word of a load's data that something reads. */
export function wordsRead(s: Selector, load: Value): number {
  return (s.wordsRead ??= findWordsRead(s.source))[load.id];
}

/**
 * Appends a load of `count` registers and gives them, followed by the status word if TFE or LWE is set. Such a load may
 * leave registers unwritten, so it is tied to zeros. `spare` more registers are kept clear after them.
 */
export function appendLoad(s: Selector, value: Value, load: MachineInstruction, count: number, spare = 0): Ref[] {
  const { fn } = s;
  const size = count + ((load.modifiers & (Modifier.Tfe | Modifier.Lwe)) !== 0 ? 1 : 0);
  if (size > count) {
    const zeroed = fn.target.switches.get("enable-prt-strict-null") === false ? 1 : size;
    const zeros = Array.from({ length: zeroed }, () => s.copy(Bank.Vector, s.constant(0)));
    load.src1 = fn.join([...undefinedWords(s, size - zeroed), ...zeros, ...undefinedWords(s, spare)]);
    load.tied = 1;
  }
  load.dst = fn.newRegister(Bank.Vector, size + spare);
  appendAccess(s, value, load);
  return s.split(load.dst).slice(0, size);
}

/** A load's result, with zeros for the words that were not loaded. */
export function loadResult(
  s: Selector,
  value: Value,
  words: readonly (Ref | undefined)[],
  status: Ref | undefined,
): Ref {
  const { type } = value;
  const length = wordsIn(type.kind === Kind.Struct ? type.fields[0] : type);
  const data = Array.from({ length }, (_, i) => words[i] ?? s.constant(0));
  return type.kind === Kind.Struct ? s.carryFields(value, [data, [status ?? s.constant(0)]]) : s.carry(value, data);
}

/** The old value comes back in the first registers of the data. */
export function appendAtomic(s: Selector, value: Value, atomic: MachineInstruction, operands: number): Ref {
  atomic.src1 = s.vgpr(s.fn.join(value.args.slice(0, operands).map((arg) => s.ref(arg))));
  if ((atomic.modifiers & Modifier.Glc) !== 0) {
    atomic.dst = s.fn.newRegister(Bank.Vector, sizeOf(atomic.src1));
    atomic.tied = 1;
  }
  appendAccess(s, value, atomic);
  if (atomic.dst === Operand.None || value.type === VOID) return Operand.None;
  return s.carry(value, s.split(atomic.dst).slice(0, wordsIn(value.type)));
}
