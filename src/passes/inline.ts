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
import { MemoryAccess } from "../ir/memory-access.ts";
import {
  Convention,
  Func,
  Global,
  type GlobalValue,
  isCallable,
  Linkage,
  type Module,
  ParameterFlag,
} from "../ir/module.ts";
import { Flag, Op } from "../ir/ops.ts";
import { type Type, VOID } from "../ir/types.ts";
import { constantBits, type Value } from "../ir/value.ts";
import { AddressSpace } from "../support/address-space.ts";
import { Family } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import { isFlatPointer } from "./address-spaces.ts";
import { buildCallGraph, type CallNode, definedCallee } from "./call-graph.ts";
import { detachedBuilder, expandInBlock, forEachInstruction, prepend, redirectAll } from "./edit.ts";
import { symbolsUsedBy } from "./references.ts";

/** The instructions that inlining may add to one function. */
const GROWTH_LIMIT = 2_000_000;

export function inlineCalls(module: Module, target: Target): void {
  const graph = buildCallGraph(module.functions, (callee) => canCall(module, callee, target));
  // A set's iterator also visits what is added on the way.
  const live = new Set<GlobalValue>([...module.functions, ...module.globals].filter(mustBeKept));
  for (const { symbol } of module.aliases) live.add(symbol);
  for (const symbol of live) {
    if (symbol instanceof Global) {
      for (const field of symbol.addresses) live.add(field.symbol);
    } else if (symbol instanceof Func) {
      if (graph.get(symbol)!.inlines) new Inliner(symbol, graph).run();
      for (const used of symbolsUsedBy(symbol)) live.add(used);
    }
  }
  module.functions = module.functions.filter((fn) => live.has(fn));
  module.globals = module.globals.filter((global) => live.has(global));
}

/** Shaders have no stack to call with, and without flat instructions only inlining shows where a pointer points. */
function canCall(module: Module, callee: Func, { family, features }: Target): boolean {
  const { convention, parameters, result } = callee.signature;
  const mayBeFlat = (type: Type): boolean => type.isAggregate || isFlatPointer(type);
  if (family !== Family.Gcn || !isCallable(convention)) return false;
  if (!features.hasFlat && (mayBeFlat(result) || parameters.some(({ type }) => mayBeFlat(type)))) return false;
  return module.functions.every((fn) => fn.isKernel || fn.signature.convention === Convention.C);
}

function mustBeKept(symbol: Func | Global): boolean {
  if (symbol instanceof Func ? symbol.blocks.length === 0 : !symbol.defined) return false;
  if (symbol.linkage === Linkage.AvailableExternally) return false;
  if (symbol instanceof Func ? symbol.isKernel : symbol.section !== null) return true;
  return symbol.linkage === Linkage.External || symbol.linkage === Linkage.Weak;
}

class Inliner {
  /** Collects the callees' variables for the caller's entry block. */
  private readonly entry: Builder;
  /** Calls that only inlining has made direct. They stay: the call graph cannot say whether following them ends. */
  private readonly onceIndirect = new Set<Value>();

  constructor(
    private readonly fn: Func,
    private readonly graph: Map<Func, CallNode>,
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
    // The copied blocks join the end of the list, so their own calls are met in turn.
    for (let i = 0; i < fn.blocks.length; i++) expandInBlock(fn, fn.blocks[i], wanted, inline);
    prepend(fn.blocks[0], this.entry.block.body);
    redirectAll(fn);
    sortBlocks(fn);
  }

  private canInline(call: Value): boolean {
    const callee = definedCallee(call);
    return callee !== null && !this.graph.get(callee)!.stays && !this.onceIndirect.has(call);
  }

  private inline(builder: Builder, call: Value): Value | null {
    const callee = definedCallee(call)!;
    const copies = new Array<Value | null>(callee.valueCount).fill(null);
    for (const argument of callee.arguments) copies[argument.id] = this.pass(builder, callee, call, argument.imm);
    const blocks = this.copyBody(callee, call, copies);
    const unscoped = this.hoistVariables(blocks);

    for (const variable of unscoped) builder.emit(Op.LifetimeStart, VOID, [variable]);
    builder.jump(blocks[0]);
    const after = this.fn.newBlock();
    const results: Value[] = [];
    for (const block of blocks) {
      if (block.terminator.op !== Op.Return) continue;
      results.push(...block.body.pop()!.args);
      builder.block = block;
      builder.jump(after);
    }
    builder.block = after;
    for (const variable of unscoped) builder.emit(Op.LifetimeEnd, VOID, [variable]);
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

  /** Instructions are copied first and given their operands second, as an operand may be defined further on. */
  private copyBody(callee: Func, call: Value, copies: (Value | null)[]): Block[] {
    const fn = this.fn;
    const blocks = callee.blocks.map(() => fn.newBlock());
    const copyInstruction = (value: Value): Value => {
      const copy = fn.newValue(
        value.op,
        value.type,
        value.args,
        callee.source === fn.source ? value.position : call.position,
      );
      copy.block = blocks[value.block!.index];
      // A call is a tail call of the caller only as far as the call that is inlined was one.
      copy.flags = value.flags & (call.flags | ~(Flag.Tail | Flag.MustTail));
      copy.imm = value.imm;
      copy.imm2 = value.imm2;
      copy.data =
        value.data instanceof MemoryAccess ? value.data.resized(value.data.bytes, value.data.align) : value.data;
      if (value.op === Op.Call && value.args[0].op !== Op.Address) this.onceIndirect.add(copy);
      return (copies[value.id] = copy);
    };
    const copyBlock = (block: Block): Block => blocks[block.index];
    for (const original of callee.blocks) {
      const block = copyBlock(original);
      block.phis = original.phis.map(copyInstruction);
      block.body = original.body.map(copyInstruction);
      block.preds = original.preds.map(copyBlock);
      block.succs = original.succs.map(copyBlock);
    }
    const copyOperand = (value: Value): Value => (copies[value.id] ??= copyLeaf(fn, value, copyOperand));
    forEachInstruction(callee, (value) => {
      copies[value.id]!.args = value.args.map(copyOperand);
    });
    return blocks;
  }

  /** Moves the callee's fixed-size variables to the caller's entry, and gives those that have no lifetime markers. */
  private hoistVariables(blocks: Block[]): Set<Value> {
    const isVariable = (value: Value): boolean => value.op === Op.Alloca && value.args[0].op === Op.Const;
    const variables = new Set(blocks[0].body.filter(isVariable));
    if (variables.size === 0) return variables;
    blocks[0].body = blocks[0].body.filter((value) => !isVariable(value));
    for (const variable of variables) this.entry.append(variable);
    for (const { body } of blocks) {
      for (let i = 0; i < body.length; i++) if (body[i].op === Op.LifetimeStart) variables.delete(body[i].args[0]);
    }
    return variables;
  }
}

function copyLeaf(fn: Func, leaf: Value, copyMember: (member: Value) => Value): Value {
  if (leaf.op === Op.Undef) return fn.undef(leaf.type);
  if (leaf.op === Op.Const) {
    return leaf.type.bits <= 32 ? fn.constant(leaf.type, leaf.imm) : fn.bigConstant(leaf.type, constantBits(leaf));
  }
  const copy = fn.newValue(leaf.op, leaf.type, leaf.args.map(copyMember));
  copy.imm = leaf.imm;
  copy.data = leaf.data;
  return copy;
}
