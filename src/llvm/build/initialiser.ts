/** Lays a global's initial value out as bytes and address fields, evaluating the constant expressions in it. */
import { isSegment } from "../../ir/memory-access.ts";
import { Func, type Global, type GlobalValue, Convention } from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { Kind, type Type, type Types, VOID } from "../../ir/types.ts";
import { constantBits, type Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";
import { inputError, NO_POSITION, type SkerryError, type SourceText } from "../../support/diagnostics.ts";
import { MAX_ALIGNMENT, MAX_NESTING, MAX_OBJECT_BYTES, tooDeep, tooLarge } from "../limits.ts";
import { FunctionBuilder } from "./function-builder.ts";
import type { Export } from "./lazy-module.ts";

/** A number, or an address plus a number. */
interface Evaluated {
  readonly symbol: GlobalValue | null;
  readonly bits: bigint;
  /** The width of the address, of which a narrower value holds only a part. */
  readonly addressBits: number;
}

/** The value of an alias or of a symbol that was not yet known where it was named; null for a real symbol. */
export type StandIns = (symbol: GlobalValue) => Value | null;

/** Constants belong to a function, so those outside any are built in one that is thrown away. */
export function initialiserBuilder(types: Types, source: SourceText | null): FunctionBuilder {
  const signature = { convention: Convention.C, result: VOID, resultFlags: 0, parameters: [], variadic: false };
  const scratch = new Func("<initial values>", signature, types);
  scratch.source = source;
  return new FunctionBuilder(scratch, true);
}

export function symbolError(symbol: GlobalValue, message: string): SkerryError {
  const file = symbol.position === NO_POSITION && symbol.source !== null ? `${symbol.source.file}: ` : "";
  return inputError(`${file}@${symbol.name}: ${message}`, symbol.source, symbol.position);
}

export function setLayout(global: Global, type: Type, align: number): void {
  if (type.size > MAX_OBJECT_BYTES)
    throw symbolError(global, tooLarge("a variable", type.size, MAX_OBJECT_BYTES, "bytes"));

  if ((align & (align - 1)) !== 0) throw symbolError(global, `an alignment of ${align} is no power of two`);
  global.size = type.size | 0;
  global.align = align === 0 ? type.align : Math.min(align, MAX_ALIGNMENT) | 0;
}

export function setInitialValue(global: Global, value: Value, standIns: StandIns): void {
  global.initialised = value.op !== Op.Undef;
  write(global, value, 0, standIns);
}

export function resolveAlias(name: GlobalValue, value: Value, standIns: StandIns): Export {
  const { symbol, bits } = evaluate(value, name, standIns);
  if (symbol === null) throw symbolError(name, "an alias must name a function or a variable");
  return { name, symbol: symbol as Func | Global, offset: offsetOf(name, bits, value.type, 32) };
}

/** The signed number that is added to an address. `limit` is the width that the later stages keep exactly. */
function offsetOf(owner: GlobalValue, bits: bigint, type: Type, limit: number): number {
  const offset = BigInt.asIntN(type.bits, bits);
  if (offset !== BigInt.asIntN(limit, offset))
    throw symbolError(owner, `an offset of ${offset} from an address is not supported: the limit is ${limit} bits`);
  return Number(offset);
}

function write(global: Global, value: Value, offset: number, standIns: StandIns): void {
  const type = value.type;
  if (value.op === Op.Undef || value.op === Op.Zero) return;
  if (value.op === Op.Const && type.bits <= 64) {
    if ((value.imm | value.imm2) === 0) return;
    const bytes = (global.bytes ??= new Uint8Array(global.size));
    for (let i = type.storeSize - 1; i >= 0; i--) bytes[offset + i] = (i < 4 ? value.imm : value.imm2) >> (8 * (i & 3));
  } else if (value.op === Op.Aggregate && (type.kind !== Kind.Vector || type.element.bits % 8 === 0)) {
    const stride = type.kind === Kind.Vector ? type.element.bits / 8 : type.element.size;
    for (let i = 0; i < value.args.length; i++) {
      write(global, value.args[i], offset + (type.kind === Kind.Struct ? type.offsets[i] : i * stride), standIns);
    }
  } else {
    const { symbol, bits } = evaluate(value, global, standIns);
    if (symbol !== null) {
      global.addresses.push({ offset, bytes: type.storeSize, symbol, addend: offsetOf(global, bits, type, 53) });
    } else if (bits !== 0n) {
      const bytes = (global.bytes ??= new Uint8Array(global.size));
      for (let i = 0; i < type.storeSize; i++) bytes[offset + i] = Number((bits >> BigInt(8 * i)) & 0xffn);
    }
  }
}

/** Addresses in these spaces are the same numbers. */
function isWideSpace(space: AddressSpace): boolean {
  return space === AddressSpace.Flat || space === AddressSpace.Global || space === AddressSpace.Constant;
}

/** Works out a constant that `owner` is defined by. */
function evaluate(value: Value, owner: GlobalValue, standIns: StandIns, depth = 0): Evaluated {
  if (depth > MAX_NESTING) throw symbolError(owner, tooDeep("constants or aliases"));
  const operands = value.args.map((each) => evaluate(each, owner, standIns, depth + 1));
  const result = (symbol: GlobalValue | null, bits: bigint): Evaluated => ({
    symbol,
    bits: BigInt.asUintN(value.type.bits, bits),
    addressBits: operands.find((each) => each.symbol !== null)?.addressBits ?? value.type.bits,
  });
  const [a, b] = operands;
  const scalar = value.type.kind < Kind.Vector;
  switch (value.op) {
    case Op.Const:
      return result(null, constantBits(value));
    case Op.Undef:
    case Op.Zero:
      return result(null, 0n);
    case Op.Address: {
      const meaning = standIns(value.symbol);
      if (meaning === null) return result(value.symbol, BigInt(value.imm));
      const target = evaluate(meaning, owner, standIns, depth + 1);
      return result(target.symbol, target.bits + BigInt(value.imm));
    }
    case Op.Aggregate: {
      if (value.type.kind !== Kind.Vector || operands.some((each) => each.symbol !== null)) break;
      const width = BigInt(value.type.element.bits);
      const packed = operands.reduceRight((bits, each) => (bits << width) | each.bits, 0n);
      return result(null, packed);
    }
    case Op.Bitcast:
      return a;
    case Op.Trunc:
    case Op.ZExt:
    case Op.PtrToInt:
    case Op.IntToPtr: {
      const from = value.args[0].type.bits;
      if (scalar && (a.symbol === null || value.type.bits <= from)) return result(a.symbol, a.bits);
      // Widening cannot bring back what was cut from an address, and a negative offset stays negative.
      if (scalar && from >= a.addressBits) return result(a.symbol, BigInt.asIntN(from, a.bits));
      break;
    }
    case Op.AddrSpaceCast: {
      const [from, to] = [value.operandType.space, value.type.space];
      if (scalar && isWideSpace(from) && isWideSpace(to)) return a;
      if (scalar && isWideSpace(from) && a.symbol === null && a.bits === 0n)
        return result(null, isSegment(to) ? -1n : 0n);
      break;
    }
    case Op.Add:
    case Op.PtrAdd:
      if (scalar && (a.symbol === null || b.symbol === null)) return result(a.symbol ?? b.symbol, a.bits + b.bits);
      break;
    case Op.Sub:
      if (scalar && b.symbol === null) return result(a.symbol, a.bits - b.bits);
      if (scalar && a.symbol === b.symbol) return result(null, a.bits - b.bits);
      break;
  }
  throw symbolError(owner, "this constant expression is not supported: it is no number and no address plus a number");
}
