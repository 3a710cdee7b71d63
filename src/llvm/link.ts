/**
 * Makes one module of several. Everything in the inputs is kept, but for definitions that another overrides. From the
 * libraries comes only what is reached, by a work list over the addresses in each definition that is loaded; it becomes
 * internal, so that it can be inlined and dropped. The cost is linear in what is kept.
 */
import { ConstructorEntry, Func, Global, type GlobalValue, Linkage, Module } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import { Types } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { symbolError } from "./build/initialiser.ts";
import { type Export, isVisibleAlias, type LazyModule } from "./build/lazy-module.ts";
import { MAX_NESTING, tooDeep } from "./limits.ts";
import { openModule, readModule, type ReadOptions } from "./read.ts";

export interface Input {
  /** The name that diagnostics give. */
  readonly file: string;
  /** Text or bitcode. */
  readonly content: string | Uint8Array;
}

export interface LinkOptions extends Omit<ReadOptions, "file"> {
  /** Searched in order, for each symbol that no input defines. */
  readonly libraries?: readonly Input[];
}

/** The triple and the width of pointers are the first input's. */
export function linkModules(inputs: readonly Input[], options: LinkOptions = {}): Module {
  const { libraries = [], widePointers, legacyIr } = options;
  if (inputs.length === 1 && libraries.length === 0)
    return readModule(inputs[0].content, { ...options, file: inputs[0].file });
  let types: Types | undefined;
  const typesFor = (wide: boolean): Types => (types ??= new Types(widePointers ?? wide));
  const opened = inputs.map(({ file, content }) => openModule(content, { file, legacyIr }, typesFor));
  const linker = new Linker(
    new Module(typesFor(true)),
    libraries.map(({ file, content }) => openModule(content, { file }, typesFor)),
  );
  return linker.link(opened);
}

interface Definition extends Export {
  readonly from: LazyModule;
}

/** Which of two definitions of a name wins. */
function strength(symbol: GlobalValue): number {
  const { linkage } = symbol;
  if (linkage === Linkage.External) return Infinity;
  if (isCommon(symbol)) return 3 + symbol.size;
  return linkage === Linkage.Weak ? 2 : linkage === Linkage.LinkOnce ? 1 : 0;
}

function isCommon(symbol: GlobalValue | undefined): symbol is Global {
  return symbol instanceof Global && symbol.common;
}

/** The tables of constructors and destructors, which are joined end to end. */
function isList(symbol: GlobalValue): symbol is Global {
  return symbol instanceof Global && /^llvm\.global_[cd]tors$/.test(symbol.name);
}

class Linker {
  /** What each name that is not internal stands for; a declaration where nothing defines it. */
  private readonly byName = new Map<string, Definition>();
  private readonly kept = new Set<Func | Global>();
  private readonly unloaded: Definition[] = [];

  constructor(
    private readonly module: Module,
    private readonly libraries: readonly LazyModule[],
  ) {}

  link(inputs: readonly LazyModule[]): Module {
    const { module } = this;
    const symbols = inputs.flatMap((from) =>
      from.symbols().map((symbol) => ({ name: symbol, symbol, offset: 0, from })),
    );
    for (const each of symbols) if (each.from.isDefined(each.symbol) && !isList(each.symbol)) this.offer(each);
    for (const from of inputs) {
      for (const alias of from.aliases()) this.offer({ ...alias, from });
      module.triple ||= from.module.triple;
      module.pipeline ??= from.module.pipeline;
      module.printfFormats = [...new Set([...module.printfFormats, ...from.module.printfFormats])];
      for (const [name, value] of from.module.flags) if (!module.flags.has(name)) module.flags.set(name, value);
    }
    for (const from of [...inputs, ...this.libraries])
      from.resolveWeakAlias = (alias) => this.follow({ ...alias, from });
    for (const each of symbols) if (isList(each.symbol) || this.wins(each.symbol)) this.keep(each);
    module.aliases = [...this.byName.values()].filter(isVisibleAlias).map(({ name, symbol, offset, from }) => {
      const target = this.resolve(symbol, from);
      return { name, symbol: target.symbol, offset: offset + target.offset };
    });
    for (let i = 0; i < this.unloaded.length; i++) this.load(this.unloaded[i]);
    for (const { symbol, from } of this.unloaded) {
      if (this.libraries.includes(from) && from.isDefined(symbol)) adopt(symbol);
      if (symbol instanceof Func) module.functions.push(symbol);
      else this.addGlobal(symbol);
    }
    this.renameClashes();
    return module;
  }

  private offer(definition: Definition): void {
    const { name } = definition;
    if (name.linkage === Linkage.Internal) return;
    const rival = this.byName.get(name.name)?.name;
    if (rival?.linkage === Linkage.External && name.linkage === Linkage.External) {
      throw symbolError(name, `it is already defined in ${rival.source?.file}`);
    }
    if (isCommon(name) && isCommon(rival)) name.align = rival.align = Math.max(name.align, rival.align);
    if (rival === undefined || strength(name) > strength(rival)) this.byName.set(name.name, definition);
  }

  private wins(symbol: GlobalValue): boolean {
    return symbol.linkage === Linkage.Internal || this.byName.get(symbol.name)?.name === symbol;
  }

  private keep(definition: Definition): void {
    if (this.kept.has(definition.symbol)) return;
    this.kept.add(definition.symbol);
    this.unloaded.push(definition);
  }

  /** What `symbol` means in the linked module, which keeps it. */
  private resolve(symbol: Func | Global, from: LazyModule): Definition {
    return this.follow({ name: symbol, symbol, offset: 0, from });
  }

  /** What a module's own symbol or alias means in the linked module, which keeps it. */
  private follow(own: Definition, depth = 0): Definition {
    const { name, symbol } = own;
    if (depth > MAX_NESTING) throw symbolError(name, tooDeep("aliases"));
    let definition = own;
    if (name.linkage !== Linkage.Internal) {
      definition = this.byName.get(name.name) ?? this.search(name.name) ?? own;
      this.byName.set(name.name, definition);
    }
    const found = definition.symbol;
    if (found.space !== symbol.space || found instanceof Func !== symbol instanceof Func) {
      throw symbolError(name, `${found.source?.file} has it as another kind of symbol, or in another address space`);
    }
    if (definition.name !== found) {
      // What the alias names may have been overridden in its turn.
      const target = this.follow({ name: found, symbol: found, offset: 0, from: definition.from }, depth + 1);
      return { ...target, offset: target.offset + definition.offset };
    }
    // One declaration must not promise less than another needs.
    if (found instanceof Global && symbol instanceof Global && !found.defined) {
      found.constant &&= symbol.constant;
      found.align = Math.max(found.align, symbol.align);
    }
    this.keep(definition);
    return definition;
  }

  private search(name: string): Definition | undefined {
    for (const from of this.libraries) {
      const found = from.find(name);
      if (found !== null) return { ...found, from };
    }
    return undefined;
  }

  private load({ symbol, from }: Definition): void {
    from.load(symbol);
    if (symbol instanceof Global) {
      if (isList(symbol)) this.dropOverriddenEntries(symbol);
      symbol.addresses = symbol.addresses.map((field) => {
        const target = this.resolve(field.symbol as Func | Global, from);
        return { ...field, symbol: target.symbol, addend: field.addend + target.offset };
      });
      return;
    }
    const seen = new Uint8Array(symbol.valueCount);
    const redirect = (user: Value): void => {
      for (const value of user.args) {
        if ((value.op !== Op.Address && value.op !== Op.Aggregate) || seen[value.id] === 1) continue;
        seen[value.id] = 1;
        if (value.op === Op.Aggregate) {
          redirect(value);
        } else {
          const target = this.resolve(value.symbol as Func | Global, from);
          value.data = target.symbol;
          value.imm += target.offset;
        }
      }
    };
    for (const block of symbol.blocks) {
      block.phis.forEach(redirect);
      block.body.forEach(redirect);
    }
  }

  /** A constructor or destructor runs only if its own module's copy of its data is the one that is kept. */
  private dropOverriddenEntries(list: Global): void {
    const entryOf = (offset: number): number => Math.floor(offset / ConstructorEntry.Bytes);
    const lost = list.addresses.filter(
      ({ offset, symbol }) => offset % ConstructorEntry.Bytes === ConstructorEntry.DataOffset && !this.wins(symbol),
    );
    const dropped = new Set(lost.map(({ offset }) => entryOf(offset)));
    list.addresses = list.addresses.filter(({ offset }) => !dropped.has(entryOf(offset)));
  }

  private addGlobal(global: Global): void {
    const list = isList(global) ? this.module.globals.find((each) => each.name === global.name) : undefined;
    if (list === undefined) return void this.module.globals.push(global);
    const bytes = new Uint8Array(list.size + global.size);
    bytes.set(list.bytes ?? []);
    bytes.set(global.bytes ?? [], list.size);
    for (const field of global.addresses) list.addresses.push({ ...field, offset: list.size + field.offset });
    list.bytes = bytes;
    list.size = bytes.length;
  }

  private renameClashes(): void {
    const all: GlobalValue[] = [...this.module.globals, ...this.module.functions];
    const taken = new Set(all.filter((symbol) => symbol.linkage !== Linkage.Internal).map((symbol) => symbol.name));
    for (const { name } of this.module.aliases) taken.add(name.name);
    let suffix = 0;
    for (const symbol of all) {
      if (symbol.linkage !== Linkage.Internal) continue;
      for (const base = symbol.name; taken.has(symbol.name);) symbol.name = `${base}.${++suffix}`;
      taken.add(symbol.name);
    }
  }
}

/** A library is built once for many chips, so what it says of its own does not count. */
function adopt(symbol: Func | Global): void {
  symbol.linkage = Linkage.Internal;
  symbol.visibility = "default";
  if (symbol instanceof Func)
    symbol.attributes = new Map([...symbol.attributes].filter(([key]) => !key.startsWith("target-")));
}
