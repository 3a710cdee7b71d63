/** What buffer and image instructions share: their cache bits, 16-bit channels, the status word and atomics' results. */
import { Flag } from "../../../ir/ops.ts";
import { ResourceShape } from "../../../ir/resource-forms.ts";
import { Kind, VOID } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { Trait } from "../../../isa/gcn/opcode.ts";
import { findWordsRead } from "../guards.ts";
import { Bank, Drain, type MachineInstruction, Memory, type Ref, Role, sizeOf } from "../machine.ts";
import { drain } from "./memory-model.ts";
import { type Selector, wordsIn } from "./selector.ts";

/** The bits of an intrinsic's last operand. */
const enum Policy {
  Glc = 1,
  Slc = 2,
}

/** An instruction with its policy applied, and no operands yet. */
export function newAccess(s: Selector, value: Value, name: string): MachineInstruction {
  const { traits } = s.require(name, value);
  const access = s.fn.instruction(name);
  const policy = s.immediate(value, value.args.length - 1);
  const isVolatile = (value.flags & Flag.Volatile) !== 0;
  const loads = (traits & Trait.Loads) !== 0;
  const stores = (traits & Trait.Stores) !== 0;
  // On an atomic the bit asks for the result.
  if (loads && stores ? s.isUsed(value) : (policy & Policy.Glc) !== 0 || (isVolatile && loads))
    access.modifiers = Modifier.Glc;
  if ((policy & Policy.Slc) !== 0) access.modifiers |= Modifier.Slc;
  access.memory = Memory.Global;
  access.ordered = stores || isVolatile;
  return access;
}

export function appendAccess(s: Selector, value: Value, access: MachineInstruction): void {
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
  if (s.isUsed(value)) {
    atomic.dst = s.fn.newRegister(Bank.Vector, sizeOf(atomic.src1));
    atomic.tied = 1;
  }
  appendAccess(s, value, atomic);
  if (atomic.dst === Operand.None || value.type === VOID) return Operand.None;
  return s.carry(value, s.split(atomic.dst).slice(0, wordsIn(value.type)));
}
