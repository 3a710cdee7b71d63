/**
 * Fetches from buffers, and writes to global and scratch memory. A write takes effect at once, but one to scratch or to the atomic
 * return buffer may be read only after a `WAIT_ACK` has covered it.
 */
import { CfOp } from "../../isa/terascale/cf-table.ts";
import { FetchOp } from "../../isa/terascale/fetch-table.ts";
import { RatOp, ShareOp } from "../../isa/terascale/memory-ops.ts";
import {
  type CfInstruction,
  DataFormat,
  type FetchInstruction,
  FetchType,
  NumberFormat,
  Pick,
  pickOf,
  WriteType,
} from "../../isa/terascale/program.ts";
import { Channel } from "../../isa/terascale/source.ts";
import { LaunchFault } from "../../launch/launch.ts";
import { Generation } from "../../target/chips.ts";
import { ARGUMENT_BANK, FetchBuffer, GLOBAL_RAT, WAVES_PER_ENGINE } from "../../target/terascale-abi.ts";
import { combine } from "./lds.ts";
import { AcknowledgedMemory, type BoundBuffer, type Device, LANES, NEVER, Row, rowOf, type Wave } from "./wave.ts";

const ONE_BITS = 0x3f800000;
/** The formats of one to four floats. Each follows the format of as many words, and also moves bits unchanged. */
const FLOAT_FORMATS = [14, 30, 48, 35];

/** Gives a fault of the memory's, which knows no instruction, its place. */
export function placed(wave: Wave, slot: number, access: () => void): void {
  try {
    access();
  } catch (error) {
    const { kernel } = wave.device;
    throw error instanceof LaunchFault && !error.message.startsWith(`${kernel.name}+`)
      ? kernel.fault(slot, error.message)
      : error;
  }
}

/** A register of a fetch or a write, which the loop index may move. */
export function registerAt(wave: Wave, slot: number, gpr: number, relative: number): number {
  const moved = relative === 0 ? gpr : gpr + wave.loopIndexAt(slot);
  if (relative === 0 || moved < wave.device.kernel.declared.gprs) return moved;
  throw wave.device.kernel.fault(slot, `the loop index moves T${gpr} beyond the declared registers`);
}

export function runFetch(wave: Wave, fetch: FetchInstruction, slot: number): void {
  const { kernel } = wave.device;
  if (fetch.op === FetchOp.VTX_FETCH) placed(wave, slot, () => readBuffer(wave, fetch, slot));
  else if (fetch.op === FetchOp.MEM_RD_SCRATCH) readScratch(wave, fetch, slot);
  else throw kernel.fault(slot, `the emulator does not support ${kernel.isa.fetchRow(fetch).names[0]}`);
}

/** The bytes in each element of a format and the number of elements; null for one that needs converting. */
function shapeOf({ dataFormat, numberFormat }: FetchInstruction): readonly [number, number] | null {
  const format: DataFormat = dataFormat;
  if (FLOAT_FORMATS.includes(dataFormat)) return [4, FLOAT_FORMATS.indexOf(dataFormat) + 1];
  if (numberFormat !== (NumberFormat.Integer as number)) return null;
  if (format === DataFormat.Bits8) return [1, 1];
  if (format === DataFormat.Bits8x2) return [1, 2];
  if (format === DataFormat.Bits8x4) return [1, 4];
  if (format === DataFormat.Bits16) return [2, 1];
  if (format === DataFormat.Bits16x2) return [2, 2];
  if (format === DataFormat.Bits16x4) return [2, 4];
  if (format === DataFormat.Bits32) return [4, 1];
  if (format === DataFormat.Bits32x2) return [4, 2];
  if (format === DataFormat.Bits32x3) return [4, 3];
  return format === DataFormat.Bits32x4 ? [4, 4] : null;
}

/** What one channel of an export or of a texture's address takes from a register. */
export function pickedWord(wave: Wave, gpr: number, pick: Pick, lane: number): number {
  return pick <= Pick.W ? wave.words[rowOf(gpr, pick) + lane] : pick === Pick.One ? ONE_BITS : 0;
}

export function deliver(wave: Wave, gpr: number, picks: number, lane: number, values: ArrayLike<number>): void {
  for (let channel = 0; channel < 4; channel++) {
    const pick = pickOf(picks, channel);
    if (pick === Pick.Masked) continue;
    wave.words[rowOf(gpr, channel) + lane] = pick <= Pick.W ? values[pick] : pick === Pick.One ? ONE_BITS : 0;
  }
}

/** One word of a constant buffer, as the cache or the constant file gives it. */
export function readConstant({ device }: Wave, slot: number, bank: number, word: number): number {
  const buffer = device.constants[bank];
  if (buffer === undefined) throw device.kernel.fault(slot, `nothing is bound to constant buffer ${bank}`);
  if (4 * word < buffer.size) return buffer.view.getInt32(4 * word, true);
  device.kernel.violate(slot, `constant ${word >> 2} is beyond ${buffer.name}`);
  return 0;
}

function bufferBoundTo({ shader, constants, text }: Device, buffer: FetchBuffer): BoundBuffer | null {
  if (shader !== null) return constants[buffer] ?? null;
  return buffer === FetchBuffer.Text
    ? text
    : buffer === FetchBuffer.Arguments
      ? (constants[ARGUMENT_BANK] ?? null)
      : null;
}

function readBuffer(wave: Wave, fetch: FetchInstruction, slot: number): void {
  const { device } = wave;
  const { kernel } = device;
  const shape = shapeOf(fetch);
  if (fetch.ldsRequest === 1) throw kernel.fault(slot, "the emulator does not support fetches into the LDS");
  const special = fetch.useConstFields | fetch.endianSwap | fetch.noStride | fetch.resourceIndexMode | fetch.structured;
  if (shape === null || special !== 0 || fetch.fetchType !== (FetchType.NoIndexOffset as number)) {
    throw kernel.fault(slot, "the emulator supports only fetches of whole integers and floats, with no index offset");
  }
  const [width, count] = shape;
  const buffer: FetchBuffer | null = device.shader === null ? fetch.resource : null;
  const bound = bufferBoundTo(device, fetch.resource);
  if (bound === null && buffer !== FetchBuffer.Global && (buffer !== FetchBuffer.AtomicReturn || width * count !== 4)) {
    throw kernel.fault(slot, `nothing that suits this fetch is bound to fetch buffer ${fetch.resource}`);
  }
  const from = rowOf(registerAt(wave, slot, fetch.srcGpr, fetch.srcRelative), fetch.srcSwizzle);
  const to = registerAt(wave, slot, fetch.dstGpr, fetch.dstRelative);
  if (buffer === FetchBuffer.AtomicReturn) readAtomicResults(wave, slot, from, fetch.offset >> 2);
  else readElements(wave, fetch, slot, bound, from, width, count);
  const { words, active, activeCount } = wave;
  const one = FLOAT_FORMATS.includes(fetch.dataFormat) ? ONE_BITS : 1;
  for (let channel = 0; channel < 4; channel++) {
    const pick = pickOf(fetch.dstSwizzle, channel);
    if (pick === Pick.Masked) continue;
    const row = rowOf(to, channel);
    const read = Row.Results + pick * LANES;
    const absent = pick === Pick.One ? ONE_BITS : pick === Pick.W ? one : 0;
    const isRead = (pick as number) < count;
    for (let turn = 0; turn < activeCount; turn++)
      words[row + active[turn]] = isRead ? words[read + active[turn]] : absent;
  }
}

/** Into the rows from `Row.Results` on. `bound` is null for global memory. */
function readElements(
  wave: Wave,
  fetch: FetchInstruction,
  slot: number,
  bound: BoundBuffer | null,
  from: number,
  width: number,
  count: number,
): void {
  const { words, active, activeCount } = wave;
  const { memory, kernel, shader } = wave.device;
  // A shader's fetch buffers are its constant buffers, in elements of 16 bytes.
  const stride = shader === null ? 1 : 16;
  const bytes = width * count;
  const unused = fetch.signed === 1 ? 32 - 8 * width : 0;
  // Where the lane before read.
  let view = bound?.view;
  let base = 0;
  let end = bound?.size ?? 0;
  for (let turn = 0; turn < activeCount; turn++) {
    const lane = active[turn];
    // The sum does not wrap, so a negative address cannot be mended by the offset.
    const address = (words[from + lane] >>> 0) * stride + fetch.offset;
    if (address < base || address + bytes > end) {
      // A fetch aligned to its whole size may be a narrower one widened, and cannot reach another page.
      const needed = address % bytes === 0 ? 1 : bytes;
      if (bound === null) ({ view, base, end } = memory.readable(address, needed));
      else if (address + needed > end) throw kernel.fault(slot, `offset ${address} is beyond ${bound.name}`);
    }
    for (let element = 0, at = (address - base) | 0; element < count; element++, at += width) {
      const raw = width === 4 ? view!.getInt32(at, true) : width === 2 ? view!.getUint16(at, true) : view!.getUint8(at);
      words[Row.Results + element * LANES + lane] = (raw << unused) >> unused;
    }
  }
}

function readAtomicResults(wave: Wave, slot: number, from: number, offset: number): void {
  const { words } = wave;
  const returns = atomicReturnsOf(wave.device);
  for (const lane of wave.active.subarray(0, wave.activeCount)) {
    words[Row.Results + lane] = readAcknowledged(
      wave,
      slot,
      returns,
      (words[from + lane] >>> 0) + offset,
      "an atomic's result",
    );
  }
}

function atomicReturnsOf(device: Device): AcknowledgedMemory {
  if (device.atomicReturns === null) {
    device.atomicReturns = new AcknowledgedMemory(WAVES_PER_ENGINE * LANES);
    device.atomicReturns.readyAt.fill(NEVER);
  }
  return device.atomicReturns;
}

function readAcknowledged(wave: Wave, slot: number, memory: AcknowledgedMemory, word: number, what: string): number {
  const { kernel } = wave.device;
  if (word >= memory.words.length) throw kernel.fault(slot, `${what} is read from beyond its buffer`);
  if (memory.readyAt[word] > wave.acknowledgementsReceived)
    kernel.violate(slot, `${what} is read before WAIT_ACK covers its write`);
  return memory.words[word];
}

/** The acknowledgement that will cover a write. */
function acknowledgementOf(wave: Wave, { type, mark }: CfInstruction): number {
  const { isEarly, target } = wave.device.kernel;
  // R600 keeps its memory instructions in order, and R700 has no MARK bit.
  if (target.generation === Generation.R600) return 0;
  const own = (type & WriteType.Acknowledged) !== 0 ? ++wave.acknowledgementsAsked : wave.acknowledgementsAsked + 1;
  return (isEarly ? (type & WriteType.Acknowledged) !== 0 : mark === 1) ? own : NEVER;
}

/** Section 7.1. The place in the wave's scratch memory of a lane's element. `indexRow` is -1 without an index. */
function scratchPlace(
  wave: Wave,
  slot: number,
  access: CfInstruction | FetchInstruction,
  indexRow: number,
  step: number,
  lane: number,
): number {
  const { kernel } = wave.device;
  if (access.elementSize !== 3) throw kernel.fault(slot, "an element of scratch memory must be four words");
  const index = indexRow < 0 ? 0 : Math.max(0, Math.min(wave.words[indexRow + lane], access.arraySize));
  const element = access.arrayBase + index + step;
  const { scratchWords } = kernel.declared;
  if (4 * element + 4 > scratchWords) {
    throw kernel.fault(slot, `scratch element ${element} is beyond the ${4 * scratchWords} declared bytes`);
  }
  return lane * scratchWords + 4 * element;
}

function readScratch(wave: Wave, fetch: FetchInstruction, slot: number): void {
  const { kernel } = wave.device;
  const [width, count] = shapeOf(fetch) ?? [0, 0];
  if (width !== 4 || count !== 4 || fetch.endianSwap !== 0)
    throw kernel.fault(slot, "the emulator reads scratch only as four integers");
  if (fetch.uncached === 0) kernel.violate(slot, "a read of what this kernel wrote must be uncached");
  const indexRow =
    fetch.indexed === 0 ? -1 : rowOf(registerAt(wave, slot, fetch.srcGpr, fetch.srcRelative), fetch.srcSwizzle);
  const to = registerAt(wave, slot, fetch.dstGpr, fetch.dstRelative);
  const values = new Int32Array(4);
  for (let turn = 0; turn < wave.activeCount; turn++) {
    const lane = wave.active[turn];
    const first = scratchPlace(wave, slot, fetch, indexRow, fetch.burst, lane) - 4 * fetch.burst;
    for (let step = 0; step <= fetch.burst; step++) {
      for (let channel = 0; channel < 4; channel++) {
        const pick = pickOf(fetch.dstSwizzle, channel);
        if (pick <= Pick.W)
          values[pick] = readAcknowledged(wave, slot, wave.scratch, first + 4 * step + pick, "scratch memory");
      }
      deliver(wave, to + step, fetch.dstSwizzle, lane, values);
    }
  }
}

/** A write; or on R600, where later chips ask for an acknowledgement, a read of whole registers. */
export function accessScratch(wave: Wave, write: CfInstruction, slot: number): void {
  const reads = wave.device.kernel.target.generation === Generation.R600 && (write.type & WriteType.Acknowledged) !== 0;
  const readyAt = acknowledgementOf(wave, write);
  const indexRow = (write.type & WriteType.Indexed) === 0 ? -1 : rowOf(write.indexGpr, Channel.X);
  const from = registerAt(wave, slot, write.gpr, write.gprRelative);
  for (let turn = 0; turn < wave.activeCount; turn++) {
    const lane = wave.active[turn];
    for (let step = 0; step <= write.burst; step++) {
      const place = scratchPlace(wave, slot, write, indexRow, step, lane);
      for (let channel = 0; channel < 4; channel++) {
        if (reads) wave.words[rowOf(from + step, channel) + lane] = wave.scratch.words[place + channel];
        if (reads || ((write.channelMask >> channel) & 1) === 0) continue;
        wave.scratch.words[place + channel] = wave.words[rowOf(from + step, channel) + lane];
        wave.scratch.readyAt[place + channel] = readyAt;
      }
    }
  }
}

/** What sets an atomic that returns the old value apart from its twin that does not. */
const RETURNS = 32;

/** The data share's operation that does the same; null if there is none. `op` is one that returns nothing. */
function atomicOf(op: RatOp): ShareOp | null {
  switch (op) {
    case RatOp.STORE_TYPED:
    case RatOp.STORE_RAW:
      return ShareOp.WRITE;
    case RatOp.CMPXCHG_INT:
      return ShareOp.CMP_STORE;
    case RatOp.CMPXCHG_FLT:
      return ShareOp.CMP_STORE_SPF;
    case RatOp.ADD:
      return ShareOp.ADD;
    case RatOp.SUB:
      return ShareOp.SUB;
    case RatOp.RSUB:
      return ShareOp.RSUB;
    case RatOp.MIN_INT:
      return ShareOp.MIN_INT;
    case RatOp.MIN_UINT:
      return ShareOp.MIN_UINT;
    case RatOp.MAX_INT:
      return ShareOp.MAX_INT;
    case RatOp.MAX_UINT:
      return ShareOp.MAX_UINT;
    case RatOp.AND:
      return ShareOp.AND;
    case RatOp.OR:
      return ShareOp.OR;
    case RatOp.XOR:
      return ShareOp.XOR;
    case RatOp.MSKOR:
      return ShareOp.MSKOR;
    case RatOp.INC_UINT:
      return ShareOp.INC;
    case RatOp.DEC_UINT:
      return ShareOp.DEC;
    default:
      return null;
  }
}

export function writeRat(wave: Wave, write: CfInstruction, slot: number): void {
  const { kernel } = wave.device;
  const op: RatOp = write.ratOp;
  const name = kernel.isa.rat[op]?.[0];
  if (write.resource !== GLOBAL_RAT) throw kernel.fault(slot, `nothing is bound to RAT ${write.resource}`);
  if ((write.type & WriteType.Indexed) === 0 || (write.burst | write.elementSize | write.resourceIndexMode) !== 0) {
    throw kernel.fault(slot, "the emulator supports only indexed RAT writes of one register, by word address");
  }
  const cacheless = write.op === CfOp.MEM_RAT_CACHELESS;
  const stores = op === RatOp.STORE_DWORD || op === RatOp.STORE_RAW;
  if (cacheless && !stores) kernel.violate(slot, `${name} needs the cache: MEM_RAT, not MEM_RAT_CACHELESS`);
  if (!cacheless && write.channelMask !== (stores ? 1 : 15)) kernel.violate(slot, `${name} has the wrong channel mask`);
  const data = registerAt(wave, slot, write.gpr, write.gprRelative);
  const readyAt = acknowledgementOf(wave, write);
  const atomic = atomicOf(op & ~RETURNS);
  if (stores) placed(wave, slot, () => storeWords(wave, write, data));
  else if (atomic !== null) placed(wave, slot, () => applyAtomic(wave, write, atomic, data, readyAt));
  else throw kernel.fault(slot, `the emulator does not support ${name}`);
}

function byteAddress(wave: Wave, write: CfInstruction, lane: number): number {
  return 4 * (wave.words[rowOf(write.indexGpr, Channel.X) + lane] >>> 0);
}

function storeWords(wave: Wave, write: CfInstruction, data: number): void {
  for (let turn = 0; turn < wave.activeCount; turn++) {
    const lane = wave.active[turn];
    const address = byteAddress(wave, write, lane);
    for (let channel = 0; channel < 4; channel++) {
      if (((write.channelMask >> channel) & 1) === 0) continue;
      wave.device.memory.store32(address + 4 * channel, wave.words[rowOf(data, channel) + lane]);
    }
  }
}

function applyAtomic(wave: Wave, write: CfInstruction, op: ShareOp, data: number, readyAt: number): void {
  const { device, words } = wave;
  const compares = op === ShareOp.CMP_STORE || op === ShareOp.CMP_STORE_SPF;
  // Both manuals name Z in one place and W in another; this is what Mesa does.
  const other = compares && device.kernel.target.generation === Generation.Cayman ? Channel.Z : Channel.W;
  for (let turn = 0; turn < wave.activeCount; turn++) {
    const lane = wave.active[turn];
    const address = byteAddress(wave, write, lane);
    const value = words[rowOf(data, Channel.X) + lane];
    const extra = words[rowOf(data, other) + lane];
    // A masked write needs only the bytes that it changes to lie in the buffer.
    const bytes = op === ShareOp.MSKOR ? 4 - (Math.clz32(value | extra | 1) >> 3) : 4;
    const region = device.memory.writable(address, bytes);
    const at = (address - region.base) >> 2;
    const old = region.words[at];
    region.words[at] = compares || op === ShareOp.MSKOR ? combine(op, old, extra, value) : combine(op, old, value, 0);
    if ((write.ratOp & RETURNS) === 0) continue;
    // A slot beyond the buffer drops the result, which llc relies on by leaving Y undefined.
    const returns = atomicReturnsOf(device);
    const slot = words[rowOf(data, Channel.Y) + lane] >>> 0;
    if (slot >= returns.words.length) continue;
    returns.words[slot] = old;
    returns.readyAt[slot] = readyAt;
  }
}
