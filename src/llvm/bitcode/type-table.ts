/** A module's types by number. Each is made when first used, so one that is unsupported matters only if something has it. */
import { BF16, F128, F16, F32, F64, type Type, VOID } from "../../ir/types.ts";
import { inputError } from "../../support/diagnostics.ts";
import { type FunctionType, METADATA, type TypeMaker, UNSIZED } from "../build/type-maker.ts";
import { MAX_NESTING, tooDeep } from "../limits.ts";
import type { BitRecord, Bitstream } from "./bitstream.ts";

const enum Code {
  Count = 1,
  Void = 2,
  Float = 3,
  Double = 4,
  Label = 5,
  Opaque = 6,
  Integer = 7,
  TypedPointer = 8,
  Half = 10,
  Array = 11,
  Vector = 12,
  Quad = 14,
  Metadata = 16,
  Struct = 18,
  Name = 19,
  NamedStruct = 20,
  Function = 21,
  Token = 22,
  BFloat = 23,
  Pointer = 25,
}

export class TypeTable {
  private readonly records: BitRecord[] = [];
  private readonly made: (Type | null)[] = [];
  private readonly functions = new Map<number, FunctionType>();

  constructor(
    private readonly stream: Bitstream,
    readonly maker: TypeMaker,
    records: readonly BitRecord[],
  ) {
    for (const record of records) {
      if (record.code === Code.Count || record.code === Code.Name) continue;
      this.records.push(record);
      this.made.push(null);
    }
  }

  get(id: number, depth = 0): Type {
    const record = this.record(id);
    return (this.made[id] ??= this.make(record, depth));
  }

  function(id: number): FunctionType {
    let type = this.functions.get(id);
    if (type === undefined) {
      const record = this.record(id);
      if (record.code !== Code.Function) throw this.stream.malformed("a function's type is of another kind");
      const parameters = record.low.slice(2).map((each) => this.get(each));
      this.functions.set(id, (type = { result: this.get(record.get(1)), parameters, variadic: record.get(0) !== 0 }));
    }
    return type;
  }

  private record(id: number): BitRecord {
    if (!(id >= 0 && id < this.records.length)) throw this.stream.malformed(`there is no type ${id}`);
    return this.records[id];
  }

  private make(record: BitRecord, depth: number): Type {
    const { maker } = this;
    if (depth > MAX_NESTING) throw inputError(`${this.stream.file}: ${tooDeep("types")}`);
    switch (record.code) {
      case Code.Void:
        return VOID;
      case Code.Half:
        return F16;
      case Code.BFloat:
        return BF16;
      case Code.Float:
        return F32;
      case Code.Double:
        return F64;
      case Code.Quad:
        return F128;
      case Code.Metadata:
        return METADATA;
      case Code.Label:
      case Code.Opaque:
      case Code.Function:
        return UNSIZED;
      case Code.Integer:
        return maker.int(record.wide(0));
      case Code.Pointer:
        return maker.pointer(record.wide(0));
      case Code.TypedPointer:
        return maker.pointer(record.wide(1));
      case Code.Array:
        return maker.array(this.get(record.get(1), depth + 1), record.wide(0));
      case Code.Vector:
        if (record.get(2) !== 0) throw inputError(`${this.stream.file}: scalable vectors are not supported`);
        return maker.vector(this.get(record.get(1), depth + 1), record.wide(0));
      case Code.Struct:
      case Code.NamedStruct: {
        const fields = record.low.slice(1).map((each) => this.get(each, depth + 1));
        return maker.struct(fields, record.get(0) !== 0);
      }
      default: {
        const name = record.code === Code.Token ? "'token'" : `with the code ${record.code}`;
        throw inputError(`${this.stream.file}: the type ${name} is not supported`);
      }
    }
  }
}
