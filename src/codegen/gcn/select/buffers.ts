/** Selection of the buffer intrinsics. Descriptors and scalar offsets are uniform by now: see `../waterfall.ts`. */
import { Flag, Op } from "../../../ir/ops.ts";
import { type BufferForm, ResourceShape } from "../../../ir/resource-forms.ts";
import { Kind } from "../../../ir/types.ts";
import { hasSideEffects, type Value } from "../../../ir/value.ts";
import { Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { OperandType, Trait } from "../../../isa/gcn/opcode.ts";
import { Generation } from "../../../target/chips.ts";
import { Level } from "../divergence.ts";
import { Bank, Drain, type MachineInstruction, Memory, type Ref } from "../machine.ts";
import { BUFFER_OFFSETS, scalarOffsetLimit } from "./addressing.ts";
import { vectorAdd } from "./integer.ts";
import { drain } from "./memory-model.ts";
import {
  appendAccess,
  appendAtomic,
  appendLoad,
  channelRegisters,
  hasShortChannels,
  loadedChannels,
  loadResult,
  newAccess,
  storedChannels,
  wordsRead,
} from "./resource-data.ts";
import { type Selector, wordsIn } from "./selector.ts";

/** All operands but the data. The index is `Operand.None` in a raw access, and the offset null when it is all constant. */
interface Place {
  readonly descriptor: Ref;
  readonly index: Ref;
  readonly offset: Ref | null;
  readonly constant: number;
  readonly scalarOffset: Ref;
}

/** The hardware checks the range without wrapping round, so a constant comes out only of a sum that cannot wrap. */
function splitOffset(s: Selector, offset: Value): Pick<Place, "offset" | "constant"> {
  if (offset.op === Op.Const && offset.imm >= 0) return { offset: null, constant: offset.imm };
  const fits = s.is(Op.Add, offset) && (offset.flags & Flag.NoUnsignedWrap) !== 0 && offset.args[1].op === Op.Const;
  if (!fits || offset.args[1].imm >>> 0 >= BUFFER_OFFSETS) return { offset: s.ref(offset), constant: 0 };
  return { offset: s.ref(offset.args[0]), constant: offset.args[1].imm };
}

/** From gfx12 on it cannot be a constant. */
function scalarOffsetOf(s: Selector, offset: Ref): Ref {
  const inline = s.inline(offset, OperandType.B32);
  if (s.fn.target.generation >= Generation.Gfx12) return inline === Operand.Zero ? Operand.Null : s.sgpr(offset);
  return inline === Operand.None ? s.sgpr(offset) : inline;
}

function atomicName({ imm, imm2: bytes }: Value, { operation }: BufferForm): string {
  const halves = (imm & ResourceShape.BrainFloat) !== 0 ? "bf16" : "f16";
  if (operation === "fadd") return (imm & ResourceShape.ElementBits) === 16 ? `pk_add_${halves}` : `add_f${8 * bytes}`;
  return (operation === "sub_clamp_u32" ? "csub" : operation) + (bytes === 8 ? "_x2" : "");
}

function placeOf(s: Selector, { args }: Value, form: BufferForm): Place {
  return {
    ...splitOffset(s, args[form.offset]),
    descriptor: s.sgpr(s.ref(args[form.descriptor])),
    index: form.indexed ? s.ref(args[form.offset - 1]) : Operand.None,
    scalarOffset: scalarOffsetOf(s, s.ref(args[form.offset + 1])),
  };
}

/** An access `further` bytes after the place. */
function accessAt(s: Selector, value: Value, name: string, place: Place, further = 0): MachineInstruction {
  const access = newAccess(s, value, name);
  const constant = place.constant + further;
  access.immediate = constant % BUFFER_OFFSETS;
  let { offset } = place;
  if (constant > access.immediate) {
    const excess = s.constant(constant - access.immediate);
    offset = offset === null ? excess : vectorAdd(s, offset, excess);
  }
  const address = [place.index, offset ?? Operand.None].filter((part) => part !== Operand.None);
  if (address.length > 0) access.src0 = s.vgpr(address.length === 1 ? address[0] : s.fn.join(address));
  access.modifiers |= (place.index === Operand.None ? 0 : Modifier.Idxen) | (offset === null ? 0 : Modifier.Offen);
  access.src2 = place.descriptor;
  access.src3 = place.scalarOffset;
  return access;
}

export function selectBuffer(s: Selector, value: Value, form: BufferForm): Ref {
  const place = placeOf(s, value, form);
  if (form.toLds) return loadToLds(s, value, form, place);
  if (form.formatted) return accessFormatted(s, value, form, place);
  if (form.action === "load") return loadBytes(s, value, place, value.imm2);
  if (form.action === "store") return storeBytes(s, value, place);
  const name = `buffer_atomic_${atomicName(value, form)}`;
  return appendAtomic(s, value, accessAt(s, value, name, place), form.descriptor);
}

function accessFormatted(s: Selector, value: Value, form: BufferForm, place: Place): Ref {
  const short = hasShortChannels(value);
  const hasStatus = value.type.kind === Kind.Struct;
  const wanted = form.action === "store" ? 4 : (32 - Math.clz32(wordsRead(s, value))) * (short ? 2 : 1);
  const channels = Math.max(1, Math.min(value.imm2, wanted));
  const name = `${form.typed ? "t" : ""}buffer_${form.action}_format_${short ? "d16_" : ""}${"xyzw".slice(0, channels)}`;
  const access = accessAt(s, value, name, place);
  if (form.typed) access.selector = s.bitField(value, form.offset + 2, 7);
  if (form.action === "store") {
    access.src1 = s.vgpr(s.fn.join(storedChannels(s, value, channels)));
    appendAccess(s, value, access);
    return Operand.None;
  }
  if (hasStatus) access.modifiers |= Modifier.Tfe;
  const count = channelRegisters(s, value, channels);
  const registers = appendLoad(s, value, access, count);
  return loadResult(s, value, loadedChannels(s, value, registers.slice(0, count)), registers.at(count));
}

/** The offsets and sizes of the instructions that move this many bytes. */
function piecesOf(s: Selector, bytes: number): [offset: number, size: number][] {
  const pieces: [number, number][] = [];
  for (let done = 0; done < bytes; done += pieces[pieces.length - 1][1]) {
    const fits = (size: number): boolean => size <= bytes - done && (size !== 12 || s.features.hasThreeWordAccess);
    pieces.push([done, [16, 12, 8, 4, 2].find(fits) ?? 1]);
  }
  return pieces;
}

function sizeName(bytes: number, action: string): string {
  if (bytes >= 4) return `${action}_dword${bytes === 4 ? "" : `x${bytes / 4}`}`;
  return `${action}_${action === "load" ? "u" : ""}${bytes === 1 ? "byte" : "short"}`;
}

function loadBytes(s: Selector, value: Value, place: Place, bytes: number): Ref {
  const hasStatus = value.type.kind === Kind.Struct;
  const isWhole = hasStatus || hasSideEffects(value);
  const wanted = isWhole ? bytes : Math.min(bytes, 4 * (32 - Math.clz32(wordsRead(s, value))));
  const words: Ref[] = [];
  let status: Ref | undefined;
  for (const [offset, size] of piecesOf(s, wanted)) {
    const load = accessAt(s, value, `buffer_${sizeName(size, "load")}`, place, offset);
    if (hasStatus) load.modifiers |= Modifier.Tfe;
    const loaded = appendLoad(s, value, load, Math.ceil(size / 4));
    const own = hasStatus ? loaded.pop() : undefined;
    status = status === undefined ? own : s.valu("v_or_b32", status, own);
    if (offset % 4 === 0) words.push(...loaded);
    else words.push(s.valu("v_or_b32", words.pop() as Ref, s.valu("v_lshlrev_b32", s.constant(16), loaded[0])));
  }
  return loadResult(s, value, words, status);
}

function storeBytes(s: Selector, value: Value, place: Place): Ref {
  const words = s.wordsOf(value.args[0]);
  for (const [offset, size] of piecesOf(s, value.imm2)) {
    const store = accessAt(s, value, `buffer_${sizeName(size, "store")}`, place, offset);
    const data = s.fn.join(words.slice(offset >> 2, (offset + size + 3) >> 2));
    store.src1 = offset % 4 === 0 ? s.vgpr(data) : s.valu("v_lshrrev_b32", s.constant(16), data);
    appendAccess(s, value, store);
  }
  return Operand.None;
}

function ldsLoadName(s: Selector, value: Value, family: string): string {
  const bytes = s.immediate(value, 2);
  if (![1, 2, 4].includes(bytes)) throw s.unsupported(`a load of ${bytes} bytes to local memory`, value);
  return `${family}_${sizeName(bytes, "load")}`;
}

/** The constant offset is added to both addresses, so nothing else may go into the instruction's. */
function loadToLds(s: Selector, value: Value, form: BufferForm, place: Place): Ref {
  const whole = { ...place, constant: 0, offset: s.ref(value.args[form.offset]) };
  return appendLdsLoad(s, value, accessAt(s, value, ldsLoadName(s, value, "buffer"), whole));
}

export function selectGlobalLoadToLds(s: Selector, value: Value): Ref {
  const load = newAccess(s, value, ldsLoadName(s, value, "global"));
  load.src0 = s.vgpr(s.ref(value.args[0]));
  return appendLdsLoad(s, value, load);
}

function appendLdsLoad(s: Selector, value: Value, load: MachineInstruction): Ref {
  load.immediate = s.immediate(value, value.args.length - 2);
  if (load.immediate >>> 0 >= (load.src2 === Operand.None ? s.features.globalOffsets : BUFFER_OFFSETS))
    throw s.unsupported(`the offset ${load.immediate}`, value);
  if ((load.opcode.traits & Trait.LoadsToLds) === 0 || s.fn.target.generation >= Generation.Gfx11)
    throw s.unsupported("a load to local memory", value);
  load.modifiers |= Modifier.Lds;
  load.memory |= Memory.Local;
  load.ordered = true;
  s.saluInto(Operand.M0, "s_mov_b32", s.ref(value.args[1]));
  s.append(load);
  // No register tells a later read of local memory to wait.
  drain(s, Drain.Loads);
  s.resetM0();
  return Operand.None;
}

/** A constant buffer. The scalar unit reads it, unless lanes want different places or less than a word. */
export function selectScalarBufferLoad(s: Selector, value: Value): Ref {
  const { fn } = s;
  const [descriptor, offset] = value.args;
  const bytes = value.imm;
  const base = s.sgpr(s.ref(descriptor));
  if (s.level(offset) === Level.Divergent || bytes < 4) {
    const place = {
      ...splitOffset(s, offset),
      descriptor: base,
      index: Operand.None,
      scalarOffset: scalarOffsetOf(s, s.constant(0)),
    };
    const loaded = loadBytes(s, value, place, bytes);
    return s.isScalar(value) ? s.sgpr(loaded) : loaded;
  }
  const needed = Math.min(wordsIn(value.type), 32 - Math.clz32(wordsRead(s, value) | 1));
  // Reading too much is harmless: what is out of range reads as zero.
  const size = 1 << (32 - Math.clz32(needed - 1));
  const load = fn.instruction(`s_buffer_${sizeName(4 * size, "load")}`, fn.newRegister(Bank.Scalar, size), base);
  const limit = scalarOffsetLimit(fn.target.generation);
  if (offset.op === Op.Const && offset.imm >>> 0 < limit && offset.imm % 4 === 0) load.immediate = offset.imm;
  else load.src1 = s.sgpr(s.ref(offset));
  load.invariant = true;
  return loadResult(s, value, s.split(s.append(load).dst), undefined);
}
