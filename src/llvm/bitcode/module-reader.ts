/**
 * Reads the bitcode of LLVM 14 to 22. Opening a module keeps the records of its symbols, types and constants, and notes
 * where each body lies; everything is made from those when it is asked for. So a library costs little more than what is
 * taken from it.
 */
import { Func, Global, type GlobalValue, isOverridable, Linkage, Module, type Parameter } from "../../ir/module.ts";
import type { Value } from "../../ir/value.ts";
import { inputError, SourceText } from "../../support/diagnostics.ts";
import { MAX_FILE_BYTES, tooLarge } from "../../support/limits.ts";
import { NO_ATTRIBUTES, parameter } from "../build/calls.ts";
import { hasWidePointers, numberedConvention } from "../build/conventions.ts";
import type { FunctionBuilder } from "../build/function-builder.ts";
import { initialiserBuilder, resolveAlias, setInitialValue, setLayout } from "../build/initialiser.ts";
import { type IntrinsicCall, isIntrinsicName, resolveIntrinsic } from "../build/intrinsic-calls.ts";
import { type Export, isLinkerNote, type LazyModule, type TypesFor } from "../build/lazy-module.ts";
import { TypeMaker } from "../build/type-maker.ts";
import { AttributeTable } from "./attribute-table.ts";
import { type BitRecord, Bitstream, decodeName, Entry } from "./bitstream.ts";
import { BodyReader, readRecords, type Tables } from "./body-reader.ts";
import { alignment, BlockId, COMMON_LINKAGE, linkage } from "./codes.ts";
import { MAGIC, unwrap } from "./magic.ts";
import { MetadataTable } from "./metadata-table.ts";
import { TypeTable } from "./type-table.ts";
import { ValueTable } from "./value-table.ts";

const enum Code {
  Version = 1,
  Triple = 2,
  DataLayout = 3,
  Assembly = 4,
  Variable = 7,
  Function = 8,
  Alias = 14,
  IndirectFunction = 18,
}

/** The operands of a symbol's record. */
const enum Field {
  NameOffset = 0,
  NameLength = 1,
  Type = 2,
  Linkage = 5,
  VariableBits = 3,
  InitialValue = 4,
  VariableAlignment = 6,
  VariableVisibility = 8,
  ThreadLocal = 9,
  ExternallyInitialised = 11,
}

const enum FunctionField {
  Convention = 3,
  IsDeclaration = 4,
  Attributes = 6,
  Visibility = 9,
  Prologue = 12,
  Prefix = 15,
}

const enum AliasField {
  Space = 3,
  Target = 4,
  Visibility = 6,
}

const BLOCK_HEADER_BITS = 64;
const VISIBILITIES = ["default", "hidden", "protected", "default"] as const;

/** What one pass over the file collects. */
class Outline {
  version = -1;
  triple = "";
  dataLayout = "";
  names: Uint8Array | null = null;
  readonly symbols: BitRecord[] = [];
  /** Where each body's block starts, in the order of the functions that have one. */
  readonly bodies: number[] = [];
  readonly metadata: MetadataTable;
  private readonly blocks = new Map<BlockId, BitRecord[]>();

  constructor(private readonly stream: Bitstream) {
    this.metadata = new MetadataTable(stream);
    if (stream.fixed(32) !== MAGIC) throw stream.malformed("the wrapper holds something else");
    while (this.names === null && stream.bitsLeft > BLOCK_HEADER_BITS) {
      if (stream.next() !== Entry.Block) throw stream.malformed("a record is in no block");
      if (stream.blockId === BlockId.Module) this.readModule();
      else if (stream.blockId === BlockId.Strings) this.names = readRecords(stream)[0]?.blob ?? null;
      else stream.skip();
    }
    if (this.version < 0) throw inputError(`${stream.file}: the bitcode is cut short, or holds no module`);
    if (this.version !== 2) throw inputError(`${stream.file}: bitcode from before LLVM 5 is not supported`);
    if (this.names === null && this.symbols.length > 0) throw inputError(`${stream.file}: the bitcode is cut short`);
  }

  records(id: BlockId): readonly BitRecord[] {
    return this.blocks.get(id) ?? [];
  }

  private readModule(): void {
    const { stream } = this;
    if (this.version >= 0) throw inputError(`${stream.file}: bitcode with several modules is not supported`);
    stream.enter();
    for (let entry = stream.next(); entry !== Entry.End; entry = stream.next()) {
      if (entry === Entry.Block) this.block(stream.blockId);
      else this.record(stream.record);
    }
  }

  private record(record: BitRecord): void {
    const code: Code = record.code;
    if (code === Code.Variable || code === Code.Function || code === Code.Alias) this.symbols.push(record.copy());
    else if (code === Code.Version) this.version = record.get(0);
    else if (code === Code.Triple) this.triple = record.text();
    else if (code === Code.DataLayout) this.dataLayout = record.text();
    else if (code === Code.IndirectFunction) throw inputError(`${this.stream.file}: ifunc is not supported`);
    else if (code === Code.Assembly && record.length > 0) {
      throw inputError(`${this.stream.file}: assembly at the level of the module is not supported`);
    }
  }

  private block(id: BlockId): void {
    switch (id) {
      case BlockId.Metadata:
      case BlockId.MetadataKinds:
        return this.metadata.read();
      case BlockId.AttributeLists:
      case BlockId.AttributeGroups:
      case BlockId.Constants:
      case BlockId.Types:
      case BlockId.SyncScopes:
        this.blocks.set(id, this.records(id).concat(readRecords(this.stream)));
        return;
      default:
        if (id === BlockId.Function) this.bodies.push(this.stream.position);
        return this.stream.skip();
    }
  }
}

export function openBitcode(bytes: Uint8Array, file: string, typesFor: TypesFor): LazyModule {
  return new BitcodeModule(bytes, file, typesFor);
}

class BitcodeModule implements LazyModule, Tables {
  readonly module: Module;
  resolveWeakAlias: LazyModule["resolveWeakAlias"] = null;
  readonly stream: Bitstream;
  readonly types: TypeTable;
  readonly attributes: AttributeTable;
  readonly values: ValueTable;
  readonly metadata: MetadataTable;
  readonly scopes: readonly string[];
  readonly stackSpace: number;
  /** It has no text, but names the file. */
  private readonly source: SourceText;
  private readonly constants: FunctionBuilder;
  /** These three are indexed by the symbols' numbers. A body's position is 0 where there is none. */
  private readonly records: readonly BitRecord[];
  private readonly names: string[] = [];
  private readonly bodies: number[] = [];
  private readonly made = new Map<number, Func | Global>();
  private readonly intrinsics = new Map<number, IntrinsicCall | null>();
  /** How to read each definition that is still unread. */
  private readonly unread = new Map<GlobalValue, () => void>();
  private numbers: Map<string, number> | null = null;

  constructor(bytes: Uint8Array, file: string, typesFor: TypesFor) {
    if (bytes.length > MAX_FILE_BYTES)
      throw inputError(`${file}: ${tooLarge("bitcode", bytes.length, MAX_FILE_BYTES, "bytes")}`);
    const stream = (this.stream = new Bitstream(unwrap(bytes), file));
    const outline = new Outline(stream);
    const types = typesFor(hasWidePointers(outline.triple, outline.dataLayout));
    const maker = new TypeMaker(types, false, (message) => inputError(`${file}: ${message}`));
    this.module = new Module(types);
    this.module.triple = outline.triple;
    this.source = new SourceText(file, "");
    this.constants = initialiserBuilder(types, this.source);
    this.records = outline.symbols;
    this.metadata = outline.metadata;
    this.types = new TypeTable(stream, maker, outline.records(BlockId.Types));
    this.attributes = new AttributeTable(
      this.types,
      outline.records(BlockId.AttributeLists),
      outline.records(BlockId.AttributeGroups),
    );
    this.values = new ValueTable(stream, this.types, this.records.length, (builder, id) => this.address(builder, id));
    this.values.add(outline.records(BlockId.Constants));
    const scopes = outline.records(BlockId.SyncScopes).map((record) => record.text());
    this.scopes = scopes.length > 0 ? scopes : ["singlethread", ""];
    this.stackSpace = Number(/(?:^|-)A(\d+)/.exec(outline.dataLayout)?.[1] ?? 0) | 0;
    this.index(outline);
    const { pipeline } = this.metadata;
    if (pipeline >= 0)
      this.module.pipeline = this.metadata.bytes(pipeline) ?? this.metadataItems(pipeline)?.map(Number);
    for (const node of this.metadata.printfFormats) {
      const [format] = this.metadataItems(node) ?? [];
      if (typeof format === "string") this.module.printfFormats.push(format);
    }
    for (const node of this.metadata.flags) {
      const [, name, value] = this.metadataItems(node) ?? [];
      if (typeof name === "string" && typeof value === "number") this.module.flags.set(name, value);
    }
  }

  symbols(): (Func | Global)[] {
    const ids = this.names.map((_, id) => id).filter((id) => this.records[id].code !== Code.Alias);
    return ids.filter((id) => !this.isNote(id)).map((id) => this.symbol(id));
  }

  aliases(): Export[] {
    return this.records.flatMap((record, id) => (record.code === Code.Alias ? [this.alias(id)] : []));
  }

  find(name: string): Export | null {
    if (this.numbers === null) {
      this.numbers = new Map();
      for (let id = 0; id < this.names.length; id++) this.numbers.set(this.names[id], id);
    }
    const id = this.numbers.get(name);
    if (id === undefined || linkage(this.records[id].get(Field.Linkage)) === Linkage.Internal) return null;
    if (this.records[id].code === Code.Alias) return this.alias(id);
    const symbol = this.symbol(id);
    return this.isDefined(symbol) ? { name: symbol, symbol, offset: 0 } : null;
  }

  isDefined(symbol: Func | Global): boolean {
    return symbol instanceof Global ? symbol.defined : symbol.blocks.length > 0 || this.unread.has(symbol);
  }

  load(symbol: Func | Global): void {
    const read = this.unread.get(symbol);
    this.unread.delete(symbol);
    read?.();
  }

  intrinsic(id: number): IntrinsicCall | null {
    if (id >>> 0 >= this.names.length) return null;
    let call = this.intrinsics.get(id);
    if (call === undefined) {
      const name = this.names[id];
      this.intrinsics.set(id, (call = isIntrinsicName(name) ? resolveIntrinsic(name) : null));
    }
    return call;
  }

  metadataItems(id: number): (string | number | null)[] | null {
    return this.metadata.items(id, (value) => this.values.plainNumber(this.constants, value));
  }

  /** Names the symbols, and pairs the functions with their bodies. */
  private index(outline: Outline): void {
    const bytes = outline.names ?? new Uint8Array(0);
    // Where every character is one byte, names can be cut from one string.
    const text = decodeName(bytes);
    let unnamed = 0;
    let bodies = 0;
    for (const record of this.records) {
      const start = record.get(Field.NameOffset) >>> 0;
      const end = start + (record.get(Field.NameLength) >>> 0);
      if (end > bytes.length) throw this.stream.malformed("a name lies outside the table of strings");
      const name = text.length === bytes.length ? text.slice(start, end) : decodeName(bytes.subarray(start, end));
      this.names.push(name === "" ? String(unnamed++) : name);
      const defined = record.code === Code.Function && record.get(FunctionField.IsDeclaration) === 0;
      if (defined && bodies === outline.bodies.length) throw this.stream.malformed(`@${name} lacks its body`);
      this.bodies.push(defined ? outline.bodies[bodies++] : 0);
    }
  }

  private isNote(id: number): boolean {
    const name = this.names[id];
    return this.records[id].code === Code.Function
      ? isIntrinsicName(name) && this.bodies[id] === 0
      : isLinkerNote(name);
  }

  private address(builder: FunctionBuilder, id: number): Value {
    const record = this.records[id];
    if (record.code === Code.Alias) {
      if (this.resolveWeakAlias === null || !isOverridable(linkage(record.get(Field.Linkage))))
        return this.values.build(builder, record.get(AliasField.Target));
      const { symbol, offset } = this.resolveWeakAlias(this.alias(id));
      return builder.fn.address(symbol, offset);
    }
    if (this.isNote(id)) throw builder.error(`@${this.names[id]} has no address`);
    return builder.fn.address(this.symbol(id));
  }

  private alias(id: number): Export {
    const record = this.records[id];
    const name = this.describe(new Global(this.names[id], record.get(AliasField.Space)), record, AliasField.Visibility);
    return resolveAlias(name, this.values.build(this.constants, record.get(AliasField.Target)), () => null);
  }

  private symbol(id: number): Func | Global {
    let symbol = this.made.get(id);
    if (symbol === undefined) {
      this.made.set(id, (symbol = this.records[id].code === Code.Function ? this.function(id) : this.variable(id)));
    }
    return symbol;
  }

  private describe<Made extends GlobalValue>(symbol: Made, record: BitRecord, visibility: number): Made {
    symbol.linkage = linkage(record.get(Field.Linkage));
    symbol.visibility = VISIBILITIES[record.get(visibility) & 3];
    symbol.source = this.source;
    return symbol;
  }

  private variable(id: number): Global {
    const record = this.records[id];
    if (record.get(Field.ThreadLocal) !== 0) throw inputError(`${this.source.file}: thread_local is not supported`);
    // Bit 0 says that it is constant, and the address space starts at bit 2.
    const bits = record.get(Field.VariableBits);
    const global = new Global(this.names[id], this.types.maker.space(bits >>> 2));
    this.describe(global, record, Field.VariableVisibility);
    const type = this.types.get(record.get(Field.Type));
    setLayout(global, type, alignment(record.get(Field.VariableAlignment)));
    global.constant = (bits & 1) !== 0 && record.get(Field.ExternallyInitialised) === 0;
    global.common = record.get(Field.Linkage) === COMMON_LINKAGE;
    global.defined = record.get(Field.InitialValue) !== 0;
    if (!global.defined) return global;
    this.unread.set(global, () => {
      const value = this.values.build(this.constants, record.get(Field.InitialValue) - 1);
      this.constants.requireType(`@${global.name}`, value, type);
      setInitialValue(global, value, () => null);
    });
    return global;
  }

  private function(id: number): Func {
    const record = this.records[id];
    const name = this.names[id];
    const number = record.get(FunctionField.Convention);
    const convention = numberedConvention(number);
    if (convention === undefined)
      throw inputError(`${this.source.file}: @${name}: the calling convention ${number} is not supported`);
    const data = record.get(FunctionField.Prefix) ? "prefix" : record.get(FunctionField.Prologue) ? "prologue" : null;
    if (data !== null) throw inputError(`${this.source.file}: @${name}: ${data} data is not supported`);
    const { result, parameters: types, variadic } = this.types.function(record.get(Field.Type));
    const attributes = this.attributes.get(record.get(FunctionField.Attributes));
    const parameters: Parameter[] = types.map((type, i) =>
      parameter(type, "", attributes.places.get(i + 1) ?? NO_ATTRIBUTES),
    );
    const resultFlags = attributes.places.get(0)?.flags ?? 0;
    const fn = new Func(name, { convention, result, resultFlags, parameters, variadic }, this.module.types);
    fn.attributes = attributes.function;
    if (this.bodies[id] !== 0) this.unread.set(fn, () => new BodyReader(this, fn, parameters).read(this.bodies[id]));
    return this.describe(fn, record, FunctionField.Visibility);
  }
}
