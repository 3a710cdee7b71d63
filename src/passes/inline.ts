/**
 * Inlines calls to defined functions, all but the recursive and the very large, and drops what is then neither visible nor used.
 *
 * Sizes are added up from the leaves of the call graph, so runaway growth is refused before anything is copied. The
 * copying goes from the visible functions down, since a function that will be dropped then needs no work of its own:
 * the cost is linear in what comes out, however deep the calls go.
 */
import type { Block } from "../ir/block.ts";
import { Builder } from "../ir/builder.ts";
import { sortBlocks } from "../ir/cfg.ts";
import { emptyList } from "../ir/lists.ts";
import { MemoryAccess } from "../ir/memory-access.ts";
import {
  Convention,
  Func,
  Global,
  type GlobalValue,
  isCallable,
  isWantedOutside,
  Linkage,
  type Module,
  ParameterFlag,
} from "../ir/module.ts";
import { Flag, Op } from "../ir/ops.ts";
import { type Type, VOID } from "../ir/types.ts";
import { constantBits, NO_ARGS, type Value } from "../ir/value.ts";
import { AddressSpace } from "../support/address-space.ts";
import { Family } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import { isFlatPointer } from "./address-spaces.ts";
import { buildCallGraph, type CallNode, definedCallee } from "./call-graph.ts";
import { detachedBuilder, expandInBlock, prepend, redirectAll } from "./edit.ts";
import { staticAllocas } from "./frame.ts";
import { symbolsUsedBy } from "./references.ts";

/** The instructions that inlining may add to one function. */
const GROWTH_LIMIT = 2_000_000;

export function inlineCalls(module: Module, target: Target): void {
  // Shaders have no stack to call with.
  const hasStack = module.functions.every((fn) => fn.isKernel || fn.signature.convention === Convention.C);
  const graph = buildCallGraph(module.functions, (callee) => hasStack && canCall(callee, target));
  // A set's iterator also visits what is added on the way.
  const live = new Set<GlobalValue>([...module.functions, ...module.globals].filter(mustBeKept));
  for (const { symbol } of module.aliases) live.add(symbol);
  for (const symbol of live) {
    if (symbol instanceof Global) {
      for (const field of symbol.addresses) live.add(field.symbol);
    } else if (symbol instanceof Func) {
      if (graph.get(symbol)!.inlines) new Inliner(symbol, graph, target).run();
      for (const used of symbolsUsedBy(symbol)) live.add(used);
    }
  }
  module.functions = module.functions.filter((fn) => live.has(fn));
  module.globals = module.globals.filter((global) => live.has(global));
}

/** Without flat instructions only inlining shows where a pointer points. */
function canCall(callee: Func, { family, features }: Target): boolean {
  const { convention, parameters, result } = callee.signature;
  const mayBeFlat = (type: Type): boolean => type.isAggregate || isFlatPointer(type);
  if (family !== Family.Gcn || !isCallable(convention)) return false;
  return features.hasFlat || !(mayBeFlat(result) || parameters.some(({ type }) => mayBeFlat(type)));
}

function mustBeKept(symbol: Func | Global): boolean {
  if (symbol instanceof Func ? symbol.blocks.length === 0 : !symbol.defined) return false;
  if (symbol.linkage === Linkage.AvailableExternally) return false;
  if (!(symbol instanceof Func)) return isWantedOutside(symbol);
  return symbol.isKernel || symbol.linkage === Linkage.External || symbol.linkage === Linkage.Weak;
}

class Inliner {
  /** Collects the callees' variables for the caller's entry block. */
  private readonly entry: Builder;
  /** Calls that only inlining has made direct. They stay: the call graph cannot say whether following them ends. */
  private readonly onceIndirect = new Set<Value>();

  constructor(
    private readonly fn: Func,
    private readonly graph: Map<Func, CallNode>,
    private readonly target: Target,
  ) {
    this.entry = detachedBuilder(fn);
  }

  run(): void {
    const fn = this.fn;
    const { ownSize, inlinedSize } = this.graph.get(fn)!;
    if (inlinedSize - ownSize > GROWTH_LIMIT) {
      throw fn.error(`inlining would add more than ${GROWTH_LIMIT} instructions to @${fn.name}`);
    }
    const wanted = (value: Value): boolean => value.op === Op.Call && this.canInline(value);
    const inline = (builder: Builder, call: Value): Value | null => this.inline(builder, call);
    let replaced = false;
    // The copied blocks join the end of the list, so their own calls are met in turn.
    for (let i = 0; i < fn.blocks.length; i++) if (expandInBlock(fn, fn.blocks[i], wanted, inline)) replaced = true;
    prepend(fn.blocks[0], this.entry.block.body);
    if (replaced) redirectAll(fn);
    sortBlocks(fn);
  }

  private canInline(call: Value): boolean {
    const callee = definedCallee(call);
    return callee !== null && !this.graph.get(callee)!.stays && !this.onceIndirect.has(call);
  }

  private inline(builder: Builder, call: Value): Value | null {
    const callee = definedCallee(call)!;
    const actuals = callee.arguments.map((_, index) => this.pass(builder, callee, call, index));
    const copier = new BodyCopier(this.fn, callee, call, this.onceIndirect);
    const blocks = copier.copy(actuals);
    const variables = copier.allocas === 0 ? NO_ARGS : staticAllocas(blocks);
    const unscoped = this.hoistVariables(blocks, variables);
    const stack = copier.allocas > variables.length ? this.saveStack(builder, call) : null;

    for (const variable of unscoped) builder.emit(Op.LifetimeStart, VOID, [variable]);
    builder.jump(blocks[0]);
    const after = this.fn.newBlock();
    const results = emptyList<Value>();
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i];
      if (block.terminator.op !== Op.Return) continue;
      results.push(...block.body.pop()!.args);
      builder.block = block;
      builder.jump(after);
    }
    builder.block = after;
    for (const variable of unscoped) builder.emit(Op.LifetimeEnd, VOID, [variable]);
    if (stack !== null) builder.intrinsic("stackrestore", VOID, [stack]);
    if (call.type === VOID) return null;
    return results.length > 1 ? builder.phi(call.type, results) : (results[0] ?? this.fn.undef(call.type));
  }

  /** What the callee sees for an argument: for `byval`, a copy of its own. */
  private pass(builder: Builder, callee: Func, call: Value, index: number): Value {
    const actual = call.args[index + 1];
    const { flags, pointee, align } = callee.signature.parameters[index];
    if ((flags & ParameterFlag.ByValue) === 0 || pointee === null) return actual;
    const fn = this.fn;
    const copy = this.entry.emit(Op.Alloca, fn.types.pointer(AddressSpace.Private), [fn.i32(1)], 0, pointee.size);
    copy.imm2 = Math.max(align, pointee.align);
    builder.emit(Op.MemCopy, VOID, [copy, actual, fn.i32(pointee.size)], 0, copy.imm2).imm2 = align || pointee.align;
    return copy.type === actual.type ? copy : builder.convert(Op.AddrSpaceCast, copy, actual.type);
  }

  /**
   * A return frees what the callee took from the stack as it ran, and so must the end of its copy. After a `musttail`
   * call the caller's own return does that, and TeraScale's stack never grows.
   */
  private saveStack(builder: Builder, call: Value): Value | null {
    if ((call.flags & Flag.MustTail) !== 0 || this.target.family !== Family.Gcn) return null;
    return builder.intrinsic("stacksave", this.fn.types.pointer(AddressSpace.Private), NO_ARGS);
  }

  /** Moves the callee's static variables to the caller's entry, and gives those that have no lifetime markers. */
  private hoistVariables(blocks: Block[], allocas: readonly Value[]): Set<Value> {
    const variables = new Set(allocas);
    if (variables.size === 0) return variables;
    for (const block of new Set(allocas.map((alloca) => alloca.block!)))
      block.body = block.body.filter((value) => !variables.has(value));
    for (const variable of variables) this.entry.append(variable);
    for (let b = 0; b < blocks.length; b++) {
      const body = blocks[b].body;
      for (let i = 0; i < body.length; i++) if (body[i].op === Op.LifetimeStart) variables.delete(body[i].args[0]);
    }
    return variables;
  }
}

/** Copies a callee's blocks to the end of its caller's, for one call. */
class BodyCopier {
  /** How many it has copied. */
  allocas = 0;
  /** By the id of the original. */
  private readonly copies: (Value | null)[];
  private readonly blocks = emptyList<Block>();

  constructor(
    private readonly fn: Func,
    private readonly callee: Func,
    private readonly call: Value,
    private readonly onceIndirect: Set<Value>,
  ) {
    this.copies = new Array<Value | null>(callee.valueCount).fill(null);
  }

  /** Instructions are copied first and given their operands second, as an operand may be defined further on. */
  copy(actuals: readonly Value[]): Block[] {
    const { blocks, callee } = this;
    for (let i = 0; i < actuals.length; i++) this.copies[callee.arguments[i].id] = actuals[i];
    while (blocks.length < callee.blocks.length) blocks.push(this.fn.newBlock());
    for (let b = 0; b < blocks.length; b++) {
      const original = callee.blocks[b];
      blocks[b].phis = this.copyInstructions(original.phis, blocks[b]);
      blocks[b].body = this.copyInstructions(original.body, blocks[b]);
      blocks[b].preds = this.copyEdges(original.preds);
      blocks[b].succs = this.copyEdges(original.succs);
    }
    for (let b = 0; b < blocks.length; b++) {
      this.giveOperands(blocks[b].phis);
      this.giveOperands(blocks[b].body);
    }
    return blocks;
  }

  private copyEdges(originals: readonly Block[]): Block[] {
    const blocks = originals.slice();
    for (let i = 0; i < blocks.length; i++) blocks[i] = this.blocks[blocks[i].index];
    return blocks;
  }

  private copyInstructions(originals: readonly Value[], block: Block): Value[] {
    const { fn, call } = this;
    const values = originals.slice();
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      const data = value.data;
      const position = this.callee.source === fn.source ? value.position : call.position;
      const copy = (values[i] = this.copies[value.id] = fn.newValue(value.op, value.type, value.args, position));
      copy.block = block;
      // A call is a tail call of the caller only as far as the call that is inlined was one.
      copy.flags = value.flags & (call.flags | ~(Flag.Tail | Flag.MustTail));
      copy.imm = value.imm;
      copy.imm2 = value.imm2;
      copy.data = data instanceof MemoryAccess ? data.resized(data.bytes, data.align) : data;
      if (value.op === Op.Alloca) this.allocas++;
      if (value.op === Op.Call && value.args[0].op !== Op.Address) this.onceIndirect.add(copy);
    }
    return values;
  }

  private giveOperands(values: readonly Value[]): void {
    for (let i = 0; i < values.length; i++) values[i].args = this.copyOperands(values[i].args);
  }

  private copyOperands(originals: readonly Value[]): Value[] {
    const args = originals.slice();
    for (let i = 0; i < args.length; i++) args[i] = this.copies[args[i].id] ??= this.copyLeaf(args[i]);
    return args;
  }

  private copyLeaf(leaf: Value): Value {
    const { op, type } = leaf;
    if (op === Op.Undef) return this.fn.undef(type);
    if (op === Op.Const) {
      return type.bits <= 64
        ? this.fn.constant(type, leaf.imm, leaf.imm2)
        : this.fn.bigConstant(type, constantBits(leaf));
    }
    const copy = this.fn.newValue(op, type, this.copyOperands(leaf.args));
    copy.imm = leaf.imm;
    copy.data = leaf.data;
    return copy;
  }
}
