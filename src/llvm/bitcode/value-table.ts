/**
 * Values by number: the module's symbols and constants, and while a function is read its arguments, constants and
 * results. A constant stays a record, and is built in whichever function uses it, at each use, as it is from text.
 */
import { Op } from "../../ir/ops.ts";
import { I32, Kind, type Type } from "../../ir/types.ts";
import { constantBits, type InlineAssembly, type Value } from "../../ir/value.ts";
import { f32FromBits } from "../../support/float.ts";
import { elementAddress } from "../build/element-address.ts";
import type { FunctionBuilder } from "../build/function-builder.ts";
import { MAX_CONSTANT_PARTS, MAX_NESTING, tooDeep, tooLarge } from "../limits.ts";
import type { BitRecord, Bitstream } from "./bitstream.ts";
import { addressFlags, binary, cast, compare } from "./codes.ts";
import type { TypeTable } from "./type-table.ts";

const enum Code {
  SetType = 1,
  Null = 2,
  Undef = 3,
  Integer = 4,
  WideInteger = 5,
  Float = 6,
  Aggregate = 7,
  String = 8,
  TerminatedString = 9,
  Binary = 10,
  Cast = 11,
  OldAddress = 12,
  Select = 13,
  ExtractElement = 14,
  InsertElement = 15,
  Shuffle = 16,
  Compare = 17,
  ResizingShuffle = 19,
  OldInBoundsAddress = 20,
  BlockAddress = 21,
  Data = 22,
  OldRangedAddress = 24,
  Negate = 25,
  Poison = 26,
  LocalEquivalent = 27,
  UntypedAssembly = 28,
  Assembly = 30,
  RangedAddress = 31,
  Address = 32,
}

interface Constant {
  /** -1 until the block sets a type: i32. */
  readonly type: number;
  readonly record: BitRecord;
}

/** Builds the address of the symbol with this number. */
export type SymbolAddress = (builder: FunctionBuilder, id: number) => Value;

export class ValueTable {
  /** By number: a constant's record, or null. */
  readonly constants: (Constant | null)[] = [];
  private depth = 0;
  private parts = 0;

  constructor(
    private readonly stream: Bitstream,
    private readonly types: TypeTable,
    private readonly symbolCount: number,
    private readonly symbolAddress: SymbolAddress,
  ) {
    for (let i = 0; i < symbolCount; i++) this.constants.push(null);
  }

  /** Numbers the constants of a block. */
  add(records: readonly BitRecord[]): void {
    let type = -1;
    for (const record of records) {
      if (record.code === Code.SetType) type = record.get(0);
      else this.constants.push({ type, record });
    }
  }

  /** What a constant in metadata means there; null for all but an integer or a float. */
  plainNumber(builder: FunctionBuilder, id: number): number | null {
    const code = this.constants[id]?.record.code;
    if (code !== Code.Null && code !== Code.Integer && code !== Code.Float) return null;
    const value = this.build(builder, id);
    if (value.type.kind === Kind.Float) return f32FromBits(value.imm);
    if (value.type.kind !== Kind.Int) return null;
    return value.type.bits === 1 ? value.imm : Number(BigInt.asIntN(value.type.bits, constantBits(value)));
  }

  /** Null when the value is something else. */
  assembly(id: number): InlineAssembly | null {
    const record = this.constants[id]?.record;
    if (record === undefined || (record.code !== Code.Assembly && record.code !== Code.UntypedAssembly)) return null;
    const first = record.code === Code.Assembly ? 1 : 0;
    const second = first + 2 + record.get(first + 1);
    const sideEffects = (record.get(first) & 1) !== 0;
    return { text: record.text(first + 2, second), constraints: record.text(second + 1), sideEffects };
  }

  /** Builds a symbol's address or a constant. */
  build(builder: FunctionBuilder, id: number): Value {
    if (this.depth === 0) this.parts = 0;
    // Constants may share parts, so a few records can stand for any number.
    if (++this.parts > MAX_CONSTANT_PARTS)
      throw builder.error(tooLarge("a constant", this.parts, MAX_CONSTANT_PARTS, "parts"));
    if (++this.depth > MAX_NESTING) throw builder.error(tooDeep("constants or aliases"));
    const block = builder.block;
    builder.block = builder.prologue;
    const value = id >>> 0 < this.symbolCount ? this.symbolAddress(builder, id) : this.constant(builder, id);
    builder.block = block;
    this.depth--;
    return value;
  }

  private constant(builder: FunctionBuilder, id: number): Value {
    const constant = this.constants[id] ?? null;
    if (constant === null) throw this.stream.malformed(`there is no constant ${id}`);
    const type = constant.type < 0 ? I32 : this.types.get(constant.type);
    const value = this.literal(builder, type, constant.record) ?? this.expression(builder, type, constant.record);
    builder.requireType("this constant", value, type);
    return value;
  }

  private literal(builder: FunctionBuilder, type: Type, record: BitRecord): Value | null {
    const { fn } = builder;
    const element = type.element;
    switch (record.code) {
      case Code.Null:
        return builder.zero(type);
      case Code.Undef:
      case Code.Poison:
        return builder.undef(type);
      case Code.Integer:
      case Code.WideInteger:
      case Code.Float: {
        if (type.isAggregate || type.kind === Kind.Void) throw this.stream.malformed("a number has the wrong type");
        const scalar = number(builder, element, record);
        return type.kind === Kind.Vector ? builder.splat(type, scalar) : scalar;
      }
      case Code.Aggregate:
        return builder.aggregate(
          type,
          record.low.map((each) => this.build(builder, each)),
        );
      case Code.String:
      case Code.TerminatedString:
      case Code.Data: {
        if (element.kind >= Kind.Vector || element.kind === Kind.Void)
          throw this.stream.malformed("data has the wrong type");
        const members = record.low.map((low, i) => fn.constant(element, low, record.upper(i)));
        if (record.code === Code.TerminatedString) members.push(fn.constant(element, 0));
        this.parts += members.length;
        return builder.aggregate(type, members);
      }
      default:
        return null;
    }
  }

  private expression(builder: FunctionBuilder, type: Type, record: BitRecord): Value {
    const at = (index: number): Value => this.build(builder, record.get(index));
    switch (record.code) {
      case Code.Binary:
        return binary(builder, record.get(0), at(1), at(2), record.get(3));
      case Code.Cast:
        return cast(builder, record.get(0), at(2), type, 0);
      case Code.Negate:
        return builder.llvmUnary(Op.FNeg, at(1), 0);
      case Code.Compare:
        return compare(builder, record.get(3), at(1), at(2), 0);
      case Code.Select:
        return builder.llvmSelect(at(0), at(1), at(2), 0);
      case Code.ExtractElement:
        return builder.llvmExtractElement(at(1), at(3));
      case Code.InsertElement:
        return builder.llvmInsertElement(at(0), at(1), at(3));
      case Code.Shuffle:
        return builder.llvmShuffle(at(0), at(1), at(2));
      case Code.ResizingShuffle:
        return builder.llvmShuffle(at(1), at(2), at(3));
      case Code.LocalEquivalent:
        return at(1);
      case Code.OldAddress:
      case Code.OldInBoundsAddress:
        return this.address(builder, record, 1, record.code === Code.OldInBoundsAddress ? 1 : 0);
      case Code.OldRangedAddress:
        return this.address(builder, record, 2, record.get(1) & 1);
      case Code.Address:
        return this.address(builder, record, 2, record.get(1));
      case Code.RangedAddress:
        return this.address(builder, record, 5, record.get(1));
      default: {
        const name = record.code === Code.BlockAddress ? "blockaddress" : `the constant with the code ${record.code}`;
        throw builder.error(`${name} is not supported`);
      }
    }
  }

  /** From `first` on, the record has a type and a value for each operand. */
  private address(builder: FunctionBuilder, record: BitRecord, first: number, flags: number): Value {
    const base = this.build(builder, record.get(first + 1));
    const indices: Value[] = [];
    for (let at = first + 3; at < record.length; at += 2) indices.push(this.build(builder, record.get(at)));
    return elementAddress(builder, this.types.get(record.get(0)), base, indices, addressFlags(flags));
  }
}

/** An integer has its sign in its lowest bit, where a negative zero means the least number. */
function signed(rotated: bigint): bigint {
  return rotated === 1n ? -(1n << 63n) : rotated & 1n ? -(rotated >> 1n) : rotated >> 1n;
}

function number(builder: FunctionBuilder, type: Type, record: BitRecord): Value {
  const low = record.get(0);
  if (record.code === Code.Float && type.bits <= 64) return builder.fn.constant(type, low, record.upper(0));
  if (record.code === Code.Integer) {
    if (record.high === null && low !== 1) return builder.fn.constant(type, low & 1 ? -(low >>> 1) : low >>> 1);
    return builder.fn.bigConstant(type, signed(record.big(0)));
  }
  let bits = 0n;
  for (let i = Math.min(record.length, Math.ceil(type.bits / 64)) - 1; i >= 0; i--) {
    bits = (bits << 64n) | BigInt.asUintN(64, record.code === Code.Float ? record.big(i) : signed(record.big(i)));
  }
  return builder.fn.bigConstant(type, bits);
}
