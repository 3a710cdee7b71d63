/**
 * Reads LLVM's text in two passes. The first takes in everything outside function bodies, and passes over those by
 * counting braces. So when a body is read, every symbol, attribute group and metadata node that it names is known.
 */
import {
  Convention,
  Func,
  Global,
  type GlobalValue,
  isOverridable,
  Linkage,
  Module,
  type Parameter,
  type Signature,
} from "../../ir/module.ts";
import { Op } from "../../ir/ops.ts";
import { Kind, type Type, type Types, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { AddressSpace } from "../../support/address-space.ts";
import type { SourceText } from "../../support/diagnostics.ts";
import { parameter } from "../build/calls.ts";
import type { FunctionBuilder } from "../build/function-builder.ts";
import { initialiserBuilder, resolveAlias, setInitialValue, setLayout } from "../build/initialiser.ts";
import { isIntrinsicName } from "../build/intrinsic-calls.ts";
import { type Export, isLinkerNote, type LazyModule } from "../build/lazy-module.ts";
import { readAlignment, readConvention, readFunctionAttribute, readValueAttributes } from "./attributes.ts";
import { BodyReader, UNNAMED } from "./body-reader.ts";
import { Lexer } from "./lexer.ts";
import { Metadata, type NodeReference } from "./metadata.ts";
import { OperandReader } from "./operand-reader.ts";
import { COMMON, DECLARED_ONLY, Token } from "./tokens.ts";
import { TypeReader } from "./type-reader.ts";

/** What comes before a symbol's type. */
interface Prefix {
  readonly position: number;
  linkage: Linkage;
  declaredOnly: boolean;
  common: boolean;
  /** The host may change it before a launch, so it is no constant even if it says so. */
  externallyInitialised: boolean;
  visibility: GlobalValue["visibility"];
}

/** A function as the first pass sees it. Attribute groups, which come later, can still change its convention. */
interface Header {
  readonly id: number;
  readonly prefix: Prefix;
  readonly signature: Signature;
  readonly parameterKeys: readonly number[];
  readonly attributes: Map<string, string>;
  readonly groups: number[];
  readonly attachments: Map<string, NodeReference>;
  /** The offset of the opening brace, or -1, and of what follows the closing one. */
  body: number;
  bodyEnd: number;
}

/** What the attribute `ShaderType` meant before there were conventions for it. */
const SHADER_TYPES: readonly Convention[] = [
  Convention.Pixel,
  Convention.Vertex,
  Convention.Geometry,
  Convention.Kernel,
];

export class TextModule implements LazyModule {
  readonly module: Module;
  resolveWeakAlias: LazyModule["resolveWeakAlias"] = null;
  private readonly listed: (Func | Global)[] = [];
  private readonly lexer: Lexer;
  private readonly types: TypeReader;
  private readonly metadata: Metadata;
  private readonly operands: OperandReader;
  private readonly bodies: BodyReader;
  private readonly constants: FunctionBuilder;
  /** By the id of the name. */
  private readonly byName = new Map<number, Func | Global>();
  private readonly headers: Header[] = [];
  private readonly groups = new Map<number, Map<string, string>>();
  private readonly unreadBodies = new Map<Func, Header>();
  private readonly unreadValues = new Map<Global, Value>();
  /** Symbols that an initial value names, with the id of the name. They stand in until all are known. */
  private readonly mentions = new Map<GlobalValue, number>();
  private readonly aliasValues = new Map<GlobalValue, Value>();
  private readonly aliasTargets = new Map<GlobalValue, Export>();
  /** The ids of the names that all that has been read so far uses. */
  private readonly named = new Set<number>();
  private hasSymbolLikeIntrinsic = false;
  private pipeline: NodeReference | null = null;
  private flags: NodeReference | null = null;
  private printfFormats: NodeReference | null = null;
  private readonly standIns = (symbol: GlobalValue): Value | null => this.meaningOf(symbol);

  constructor(source: SourceText, types: Types, legacy: boolean) {
    this.module = new Module(types);
    const lexer = (this.lexer = new Lexer(source));
    this.types = new TypeReader(lexer, types, legacy);
    this.metadata = new Metadata(lexer, this.types);
    this.constants = initialiserBuilder(types, source);
    this.operands = new OperandReader(
      lexer,
      this.types,
      (builder, id, type) => this.addressOf(builder, id, type),
      this.constants,
    );
    this.bodies = new BodyReader(lexer, this.types, this.operands, this.metadata);

    for (lexer.next(); !lexer.at(Token.End);) this.entity();
    for (const header of this.headers) this.makeFunction(header);
    for (const [name, value] of this.aliasValues) this.aliasTargets.set(name, resolveAlias(name, value, this.standIns));
    this.readFlags();
  }

  symbols(): (Func | Global)[] {
    return this.listed;
  }

  aliases(): Export[] {
    return [...this.aliasTargets.values()];
  }

  find(name: string): Export | null {
    const symbol = this.byName.get(this.lexer.globals.intern(name));
    if (symbol === undefined || symbol.linkage === Linkage.Internal) return null;
    return this.aliasTargets.get(symbol) ?? (this.isDefined(symbol) ? { name: symbol, symbol, offset: 0 } : null);
  }

  isDefined(symbol: Func | Global): boolean {
    return symbol instanceof Global ? symbol.defined : symbol.blocks.length > 0 || this.unreadBodies.has(symbol);
  }

  /** Whether an unread body certainly names nothing but intrinsics. */
  namesNoSymbol(fn: Func): boolean {
    const header = this.unreadBodies.get(fn);
    if (header === undefined || this.hasSymbolLikeIntrinsic) return false;
    return !/@(?!llvm\.)/.test(this.lexer.source.text.slice(header.body, header.bodyEnd));
  }

  /** Whether anything that has been read names it. */
  isNamed(fn: Func): boolean {
    return this.named.has(this.lexer.globals.intern(fn.name));
  }

  load(symbol: Func | Global): void {
    if (symbol instanceof Global) {
      const value = this.unreadValues.get(symbol);
      this.unreadValues.delete(symbol);
      if (value !== undefined) setInitialValue(symbol, value, this.standIns);
      return;
    }
    const header = this.unreadBodies.get(symbol);
    if (header === undefined) return;
    this.unreadBodies.delete(symbol);
    header.attachments.forEach((node, name) => {
      const items = this.metadata.items(node);
      if (items?.every((item) => typeof item === "string" || typeof item === "number"))
        symbol.metadata.set(name, items);
    });
    this.bodies.read(symbol, header.parameterKeys, header.body);
  }

  private entity(): void {
    const lexer = this.lexer;
    switch (lexer.token) {
      case Token.Define:
      case Token.Declare:
        return this.function();
      case Token.Global:
        return this.variableOrAlias();
      case Token.MetadataId:
        return this.metadata.define(lexer.assignee());
      case Token.MetadataName: {
        const name = lexer.spelling;
        lexer.assignee();
        const node = this.metadata.reference();
        if (name === "!llvm.module.flags") this.flags = node;
        if (name === "!llvm.printf.fmts") this.printfFormats = node;
        if (name.startsWith("!amdgpu.pal.metadata")) this.pipeline = node;
        return;
      }
      case Token.Local: {
        const key = lexer.assignee();
        lexer.expect(Token.Type, "'type'");
        this.types.define(key);
        return;
      }
      case Token.Attributes:
        return this.attributeGroup();
      case Token.Target: {
        lexer.next();
        const field = lexer.spelling;
        lexer.assignee();
        const text = lexer.string();
        if (field === "triple") this.module.triple = text;
        return;
      }
      case Token.ModuleAsm:
        throw lexer.error("assembly at the level of the module is not supported");
      case Token.Ignored:
      case Token.Comdat:
      case Token.Summary:
        return lexer.skipLine();
      default:
        throw lexer.expected("a definition or a declaration of LLVM IR");
    }
  }

  private attributeGroup(): void {
    const lexer = this.lexer;
    lexer.next();
    if (!lexer.at(Token.AttributeGroup)) throw lexer.expected("the number of an attribute group");
    const id = lexer.assignee();
    const group = this.groups.get(id) ?? new Map<string, string>();
    this.groups.set(id, group);
    lexer.expect(Token.LeftBrace, "'{'");
    while (readFunctionAttribute(lexer, group));
    lexer.expect(Token.RightBrace, "an attribute or '}'");
  }

  private prefix(position: number): Prefix {
    const lexer = this.lexer;
    const prefix: Prefix = {
      position,
      linkage: Linkage.External,
      declaredOnly: false,
      common: false,
      externallyInitialised: false,
      visibility: "default",
    };
    for (;;) {
      if (lexer.at(Token.Linkage)) {
        prefix.linkage = lexer.value & ~(DECLARED_ONLY | COMMON);
        prefix.common = (lexer.value & COMMON) !== 0;
        prefix.declaredOnly = (lexer.take() & DECLARED_ONLY) !== 0;
      } else if (lexer.at(Token.Word)) {
        const word = lexer.spelling;
        if (word === "thread_local" || word === "ifunc") throw lexer.error(`${word} is not supported`);
        if (/cc\d*$|^\w+_(kernel|device)$/.test(word))
          throw lexer.error(`the calling convention ${word} is not supported`);
        prefix.externallyInitialised ||= word === "externally_initialized";
        if (word === "hidden" || word === "protected") prefix.visibility = word;
        lexer.next();
        if (lexer.at(Token.LeftParen)) lexer.skipGroup();
      } else {
        return prefix;
      }
    }
  }

  private register(id: number, symbol: Func | Global, prefix: Prefix): void {
    symbol.linkage = prefix.linkage;
    symbol.visibility = prefix.visibility;
    symbol.source = this.lexer.source;
    symbol.position = prefix.position;
    if (this.byName.has(id)) throw this.lexer.error(`@${symbol.name} is defined twice`, prefix.position);
    this.byName.set(id, symbol);
    this.hasSymbolLikeIntrinsic ||= isIntrinsicName(symbol.name);
  }

  private variableOrAlias(): void {
    const { lexer, types } = this;
    const position = (this.constants.position = lexer.start);
    const id = lexer.assignee();
    const prefix = this.prefix(position);
    const space = types.addressSpace();
    const changes = this.prefix(position).externallyInitialised || prefix.externallyInitialised;
    const global = new Global(lexer.globals.texts[id], space === 0 ? AddressSpace.Flat : types.maker.space(space));
    this.register(id, global, prefix);
    if (lexer.accept(Token.Alias)) return this.alias(global);
    global.constant = lexer.expect(Token.Variable, "'global' or 'constant'") === 1 && !changes;
    global.defined = !prefix.declaredOnly;
    global.common = prefix.common;
    const type = types.read();
    setLayout(global, type, 0);
    if (global.defined) this.unreadValues.set(global, this.operands.value(type));
    setLayout(global, type, this.trailer());
    if (!isLinkerNote(global.name)) this.listed.push(global);
  }

  /** Passes what follows a variable, and gives its alignment or 0. */
  private trailer(): number {
    const lexer = this.lexer;
    let align = 0;
    while (lexer.accept(Token.Comma)) {
      if (lexer.accept(Token.Align)) {
        align = readAlignment(lexer);
      } else if (lexer.accept(Token.MetadataName)) {
        this.metadata.skip();
      } else {
        lexer.expect(Token.Word, "an attribute");
        if (lexer.at(Token.LeftParen)) lexer.skipGroup();
        else lexer.accept(Token.String);
      }
    }
    while (lexer.accept(Token.AttributeGroup) || (!lexer.startsLine && readFunctionAttribute(lexer, null)));
    return align;
  }

  private alias(name: Global): void {
    const { lexer, operands } = this;
    lexer.accept(Token.Linkage);
    const first = this.types.read();
    const value = !lexer.accept(Token.Comma)
      ? operands.value(first)
      : lexer.token >= Token.Binary
        ? operands.callee()
        : operands.typed();
    name.space = value.type.space;
    this.aliasValues.set(name, value);
    this.trailer();
  }

  private function(): void {
    const { lexer, types } = this;
    const position = lexer.start;
    const defined = lexer.at(Token.Define);
    for (lexer.next(); lexer.accept(Token.MetadataName);) this.metadata.skip();
    const prefix = this.prefix(position);
    const convention = readConvention(lexer);
    const resultFlags = readValueAttributes(lexer, types).flags;
    const result = types.read();
    const id = lexer.expect(Token.Global, "the function's name");
    if (!lexer.at(Token.LeftParen)) throw lexer.expected("'('");
    const intrinsic = !defined && isIntrinsicName(lexer.globals.texts[id]);
    const parameters: Parameter[] = [];
    const parameterKeys: number[] = [];
    if (intrinsic) lexer.skipGroup();
    const variadic = !intrinsic && this.parameters(parameters, parameterKeys);
    const signature = { convention, result, resultFlags, parameters, variadic };
    const header: Header = {
      id,
      prefix,
      signature,
      parameterKeys,
      attributes: new Map(),
      groups: [],
      attachments: new Map(),
      body: -1,
      bodyEnd: -1,
    };
    this.functionTrailer(header, defined);
    if (defined) {
      if (!lexer.at(Token.LeftBrace)) throw lexer.expected("'{'");
      header.body = lexer.start;
      lexer.skipBody();
      header.bodyEnd = lexer.start;
    }
    if (!intrinsic) this.headers.push(header);
  }

  /** Says whether more may follow them. */
  private parameters(parameters: Parameter[], keys: number[]): boolean {
    const { lexer, types } = this;
    let variadic = false;
    lexer.next();
    for (let more = !lexer.at(Token.RightParen); more; more = lexer.accept(Token.Comma)) {
      if ((variadic = lexer.accept(Token.Ellipsis))) break;
      const type = types.read();
      const attributes = readValueAttributes(lexer, types);
      const key = lexer.at(Token.Local) ? lexer.take() : UNNAMED;
      keys.push(key);
      parameters.push(parameter(type, key !== UNNAMED && key & 1 ? lexer.localName(key) : "", attributes));
    }
    lexer.expect(Token.RightParen, "',' or ')'");
    return variadic;
  }

  private functionTrailer(header: Header, defined: boolean): void {
    const lexer = this.lexer;
    for (;;) {
      if (lexer.at(Token.AttributeGroup)) {
        header.groups.push(lexer.take());
      } else if (lexer.at(Token.AddrSpace)) {
        this.types.addressSpace();
      } else if (defined && lexer.at(Token.MetadataName)) {
        const name = lexer.spelling.slice(1);
        lexer.next();
        header.attachments.set(name, this.metadata.reference());
      } else if (lexer.at(Token.Word) && /^(personality|prefix|prologue)$/.test(lexer.spelling)) {
        if (lexer.spelling !== "personality") throw lexer.error(`${lexer.spelling} data is not supported`);
        lexer.next();
        this.operands.typed();
      } else if (!readFunctionAttribute(lexer, header.attributes)) {
        return;
      }
    }
  }

  private makeFunction(header: Header): void {
    const body = header.body;
    const attributes = this.attributesOf(header);
    let signature = header.signature;
    if (this.types.maker.legacy && body >= 0 && signature.convention === Convention.C) {
      const shader = SHADER_TYPES[Number(attributes.get("ShaderType"))] as Convention | undefined;
      signature = {
        ...signature,
        convention: shader ?? (signature.result === VOID ? Convention.Kernel : Convention.C),
      };
    }
    const fn = new Func(this.lexer.globals.texts[header.id], signature, this.module.types);
    fn.attributes = attributes;
    this.register(header.id, fn, header.prefix);
    this.listed.push(fn);
    if (body >= 0) this.unreadBodies.set(fn, header);
  }

  /** Most functions have one group and nothing else, and share its map. */
  private attributesOf({ attributes, groups }: Header): ReadonlyMap<string, string> {
    if (attributes.size === 0 && groups.length === 1) return this.groups.get(groups[0]) ?? attributes;
    for (const id of groups) this.groups.get(id)?.forEach((value, key) => attributes.set(key, value));
    return attributes;
  }

  private readFlags(): void {
    const [pipeline] = (this.pipeline && this.metadata.items(this.pipeline)) ?? [];
    if (typeof pipeline === "object" && pipeline !== null) {
      this.module.pipeline = this.metadata.bytes(pipeline) ?? this.metadata.items(pipeline)?.map(Number);
    }
    for (const node of (this.printfFormats && this.metadata.items(this.printfFormats)) ?? []) {
      const [format] = (typeof node === "object" && node !== null && this.metadata.items(node)) || [];
      if (typeof format === "string") this.module.printfFormats.push(format);
    }
    for (const node of (this.flags && this.metadata.items(this.flags)) ?? []) {
      const [, name, value] = (typeof node === "object" && node !== null && this.metadata.items(node)) || [];
      if (typeof name === "string" && typeof value === "number") this.module.flags.set(name, value);
    }
  }

  private symbolNamed(id: number, offset: number): GlobalValue {
    const symbol = this.byName.get(id);
    if (symbol === undefined) throw this.lexer.error(`@${this.lexer.globals.texts[id]} is not declared`, offset);
    return symbol;
  }

  private aliasNamed(name: GlobalValue): Export | undefined {
    const alias = this.aliasTargets.get(name);
    return alias !== undefined && isOverridable(name.linkage) ? (this.resolveWeakAlias?.(alias) ?? alias) : alias;
  }

  private meaningOf(symbol: GlobalValue): Value | null {
    const id = this.mentions.get(symbol);
    if (id !== undefined) return this.constants.fn.address(this.symbolNamed(id, symbol.position));
    const alias = this.aliasNamed(symbol);
    return alias === undefined
      ? (this.aliasValues.get(symbol) ?? null)
      : this.constants.fn.address(alias.symbol, alias.offset);
  }

  private addressOf(builder: FunctionBuilder, id: number, type: Type | null): Value {
    const lexer = this.lexer;
    this.named.add(id);
    if (builder === this.constants) {
      const mention = new Global(lexer.globals.texts[id], type?.kind === Kind.Pointer ? type.space : AddressSpace.Flat);
      mention.position = lexer.start;
      this.mentions.set(mention, id);
      return builder.fn.address(mention);
    }
    const named = this.symbolNamed(id, lexer.start);
    const alias = this.aliasNamed(named);
    const address = builder.fn.address(alias?.symbol ?? named, alias?.offset ?? 0);
    // The old address space 0 was that of functions as well as of the stack.
    const converts =
      type?.kind === Kind.Pointer && (alias !== undefined || this.types.maker.legacy) && type !== address.type;
    if (!converts) return address;
    const block = builder.block;
    builder.block = builder.prologue;
    const converted = builder.convert(Op.AddrSpaceCast, address, type);
    builder.block = block;
    return converted;
  }
}
