/**
 * Loads, stores and atomics. Global memory is read by vertex fetches at byte addresses and written through a random
 * access target at word addresses. The LDS is reached by ALU operations, and constants by operands where they can be.
 */
import { Ordering } from "../../../ir/memory-access.ts";
import { Convention } from "../../../ir/module.ts";
import { AtomicOp, Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { ratWrite, vertexRead } from "../../../isa/terascale/build.ts";
import { CfOp } from "../../../isa/terascale/cf-table.ts";
import { RatOp } from "../../../isa/terascale/memory-ops.ts";
import type { CfInstruction } from "../../../isa/terascale/program.ts";
import { Channel, Select } from "../../../isa/terascale/source.ts";
import { AddressSpace } from "../../../support/address-space.ts";
import { Generation } from "../../../target/chips.ts";
import { ARGUMENT_BANK, FetchBuffer, WAVES_PER_ENGINE } from "../../../target/terascale-abi.ts";
import { CHANNELS, Kind, type MachineBlock, Trait } from "../machine.ts";
import { BANK_WORD_BITS, constantWord, inline, type Operand, UNDEFINED, ZERO } from "../operand.ts";
import { atomicOps, RETURNING } from "./atomics.ts";
import { selectPrivate } from "./frame.ts";
import { LdsSelector } from "./lds.ts";
import { type Selector } from "./selector.ts";
import { chooseWord, extractBytes, isNonNegative, positionBytes, splitAddress } from "./words.ts";

const CONSTANT_BUFFERS = 16;
const MAX_FETCH_OFFSET = 0xffff;
const LANES_IN_WAVE = 64;

export class MemorySelector {
  private readonly lds: LdsSelector;
  /** The base of the last global write, and the index of its word. */
  private lastBase: { readonly value: Value; readonly block: MachineBlock; readonly index: Operand } | null = null;

  constructor(private readonly s: Selector) {
    this.lds = new LdsSelector(s);
  }

  /** The LDS works in order, so there is only global memory to wait for. */
  fence(): void {
    this.lds.fence();
    this.s.effect(Kind.Fence, AluOp.NOP).traits = Trait.Global | Trait.Ordered;
  }

  select(value: Value): void {
    const s = this.s;
    if (value.op === Op.Fence) return this.fence();
    const { space } = value.access;
    // An atomic orders the LDS too.
    if (!value.access.isPlain) this.lds.fence();
    if (space === AddressSpace.Private) return selectPrivate(s, value);
    if (space === AddressSpace.Region || space >= AddressSpace.Buffer + CONSTANT_BUFFERS) {
      throw s.refuse(`address space ${space}`, value);
    }
    if (value.op === Op.Load && space !== AddressSpace.Local) return this.load(value);
    if (space >= AddressSpace.Parameter) throw s.refuse(`a write to the constants of address space ${space}`, value);
    if (s.fn.target.generation < Generation.Evergreen) {
      const what = value.op === Op.Store ? "a global store" : "a global atomic operation";
      throw s.refuse(space === AddressSpace.Local ? "local memory" : what, value);
    }
    if (value.op !== Op.Load && value.access.ordering >= Ordering.Release) this.fence();
    if (space === AddressSpace.Local) this.lds.select(value);
    else if (value.op === Op.Store || (value.op === Op.AtomicRmw && this.isPlainExchange(value))) this.store(value);
    else this.updateGlobal(value);
  }

  private isPlainExchange(atomic: Value): boolean {
    return atomic.imm === (AtomicOp.Exchange as number) && this.s.usesOf(atomic) === 0;
  }

  private load(load: Value): void {
    const s = this.s;
    const { space, bytes, invariant, isPlain, signExtend } = load.access;
    const address = load.args[0];
    const { base, offset } = splitAddress(address);
    const buffer: FetchBuffer = space === AddressSpace.Parameter ? FetchBuffer.Arguments : s.survey.bufferOf(address);
    const inBank = space >= AddressSpace.Buffer;
    if (
      (inBank || buffer === FetchBuffer.Arguments) &&
      base === null &&
      offset >>> 2 <= (1 << BANK_WORD_BITS) - bytes / 4
    ) {
      const bank = inBank ? space - AddressSpace.Buffer : ARGUMENT_BANK;
      const words: Operand[] = [];
      for (let at = 0; at < bytes; at += 4) words.push(constantWord(bank, (offset + at) >> 2));
      return this.finishLoad(load, words);
    }
    if (inBank) return this.loadFromBank(load, space - AddressSpace.Buffer);

    // The fetch's sum does not wrap, and only in global memory is a base never below zero.
    const fits = offset >= 0 && offset <= MAX_FETCH_OFFSET;
    const folds = fits && (base === null || buffer === FetchBuffer.Global || isNonNegative(base));
    const from = !folds ? s.use(address) : base === null ? ZERO : s.use(base);
    const isFixed = buffer !== FetchBuffer.Global || space === AddressSpace.Constant || invariant;
    const traits = !isPlain ? Trait.Global | Trait.Ordered : isFixed ? Trait.Invariant : Trait.Global;
    s.defineWords(load, this.fetch(buffer, from, folds ? offset : 0, bytes, traits, signExtend));
  }

  private finishLoad(load: Value, words: Operand[]): void {
    this.s.defineWords(load, load.access.bytes < 4 ? [extractBytes(this.s, load, words[0])] : words);
  }

  /** A constant buffer is fetched by the index of a 16-byte element. */
  private loadFromBank(load: Value, bank: number): void {
    const s = this.s;
    const { bytes, align } = load.access;
    const address = load.args[0];
    const element = (at: Operand): Operand[] =>
      this.fetch(bank, s.withImmediate(AluOp.LSHR_INT, at, 4), 0, 16, Trait.Invariant);
    const count = Math.ceil(bytes / 4);
    const { base, offset } = splitAddress(address);
    const first = align >= 16 ? 0 : base !== null && (base.knownZero & 15) === 15 ? (offset >> 2) & 3 : CHANNELS;
    if (first + count <= CHANNELS) return this.finishLoad(load, element(s.use(address)).slice(first, first + count));
    const words: Operand[] = [];
    for (let i = 0; i < count; i++) {
      const at = i === 0 ? s.use(address) : s.withImmediate(AluOp.ADD_INT, s.use(address), 4 * i);
      words.push(chooseWord(s, at, element(at)));
    }
    this.finishLoad(load, words);
  }

  private fetch(
    buffer: number,
    address: Operand,
    offset: number,
    bytes: number,
    traits: number,
    signed = false,
  ): Operand[] {
    const s = this.s;
    const fetch = vertexRead(s.fn.isa, bytes, 0, 0, buffer);
    fetch.offset = offset;
    fetch.signed = signed && bytes < 4 ? 1 : 0;
    if (bytes !== 4) {
      const results = s.newPack(Math.ceil(bytes / 4));
      s.add(s.fn.newFetch(fetch, results, [address > 0 ? address : s.carry(address)], traits));
      return results;
    }
    // A fetch of one word that does not overwrite its address can hang the chip.
    const word = [s.carry(address)];
    s.add(s.fn.newFetch(fetch, word, word, traits));
    const loaded = s.newVariable();
    s.copy(loaded, word[0]);
    return [loaded];
  }

  private store(store: Value): void {
    const s = this.s;
    if (store.access.bytes < 4) {
      const [value, mask] = positionBytes(s, store);
      return this.writeRat(store, CfOp.MEM_RAT, RatOp.MSKOR, [value, UNDEFINED, UNDEFINED, mask]);
    }
    const op = s.fn.isa.rat[RatOp.STORE_RAW] === null ? RatOp.STORE_DWORD : RatOp.STORE_RAW;
    const words: Operand[] = [];
    for (let i = 0; 4 * i < store.access.bytes; i++) words.push(s.word(store.args[1], i));
    this.writeRat(store, CfOp.MEM_RAT_CACHELESS, op, words);
  }

  private writeRat(access: Value, op: CfOp, ratOp: RatOp, words: readonly Operand[]): void {
    const s = this.s;
    const index = this.wordIndex(access.args[0]);
    const sources = s.gather(words);
    sources.push(s.carry(index, Channel.X));
    this.write(ratWrite(op, ratOp, 0, 0, (1 << words.length) - 1), sources);
  }

  /** A pixel that is not covered, or has been killed, is still active, and must not write. */
  write(cf: CfInstruction, sources: readonly Operand[]): void {
    cf.validPixelMode = this.isPixelShader ? 1 : 0;
    this.s.add(this.s.fn.newControl(cf, sources, Trait.Global | Trait.Ordered));
  }

  private get isPixelShader(): boolean {
    return this.s.fn.source.signature.convention === Convention.Pixel;
  }

  /** As for a fetch, a base is never below zero, so a constant can be added after the shift that neighbours share. */
  private wordIndex(address: Value): Operand {
    const s = this.s;
    if (address.op === Op.Const) return s.immediate(address.imm >>> 2);
    const { base, offset } = splitAddress(address);
    if (base === null || (offset & ~(MAX_FETCH_OFFSET - 3)) !== 0)
      return s.withImmediate(AluOp.LSHR_INT, s.use(address), 2);
    if (offset === 0 || this.lastBase?.value !== base || this.lastBase.block !== s.block) {
      this.lastBase = { value: base, block: s.block, index: s.withImmediate(AluOp.LSHR_INT, s.use(base), 2) };
    }
    return offset === 0 ? this.lastBase.index : s.withImmediate(AluOp.ADD_INT, this.lastBase.index, offset >> 2);
  }

  private updateGlobal(atomic: Value): void {
    const s = this.s;
    const returns = s.usesOf(atomic) > 0;
    // The pixels that do not write would get no result, and a loop on it might never end.
    if (returns && this.isPixelShader) throw s.refuse("a global atomic operation's result in a pixel shader", atomic);
    const slot = returns ? this.returnSlot() : UNDEFINED;
    const words = [s.use(atomic.args[atomic.args.length - 1]), slot, UNDEFINED, UNDEFINED];
    const compared = s.fn.target.generation === Generation.Cayman ? Channel.Z : Channel.W;
    if (atomic.op === Op.CmpXchg) words[compared] = s.use(atomic.args[1]);
    this.writeRat(atomic, CfOp.MEM_RAT, atomicOps(atomic)[1] + (returns ? RETURNING : 0), words);
    if (returns) s.defineWords(atomic, this.fetch(FetchBuffer.AtomicReturn, slot, 0, 4, Trait.Global | Trait.Ordered));
  }

  /** The lane's word of the atomic return buffer. */
  private returnSlot(): Operand {
    const s = this.s;
    const counts = s.wide(AluOp.MBCNT_32LO_ACCUM_PREV_INT, Channel.X, 2, [s.immediate(-1), s.immediate(-1)]);
    const wave = s.alu3(
      AluOp.MULADD_UINT24,
      inline(Select.EngineId),
      s.immediate(WAVES_PER_ENGINE),
      inline(Select.HardwareWaveId),
    );
    return s.alu3(AluOp.MULADD_UINT24, wave, s.immediate(LANES_IN_WAVE), counts[0]);
  }
}
