/**
 * Calls in return position. LLVM's `tail` promises only that the callee leaves the caller's variables alone; where the
 * call stands is checked here. A function that ends by calling itself becomes a loop, before inlining, so that it needs
 * no stack and may itself be inlined. After inlining, `Flag.Tail` is kept only where nothing but the return follows, so
 * a back end may turn any call that has it into a jump.
 */
import { type Block, removePredecessor } from "../ir/block.ts";
import { Builder } from "../ir/builder.ts";
import { sortBlocks } from "../ir/cfg.ts";
import { emptyList, mapped } from "../ir/lists.ts";
import { type Func, isCallable, type Module, ParameterFlag } from "../ir/module.ts";
import { Flag, Op } from "../ir/ops.ts";
import type { Value } from "../ir/value.ts";
import { definedCallee } from "./call-graph.ts";
import { forEachInstruction, inheritEdges } from "./edit.ts";
import { isFixedAlloca } from "./frame.ts";

/** The most jumps that are followed from a call to the return. */
const MAX_JUMPS = 8;
const EXTENSIONS = ParameterFlag.ZeroExtend | ParameterFlag.SignExtend;

/** The last instruction before the terminator that does anything. */
function lastEffect({ body }: Block): Value | null {
  let at = body.length - 2;
  while (at >= 0 && body[at].op === Op.LifetimeEnd) at--;
  return at < 0 ? null : body[at];
}

/** The `tail` call whose result the function returns, with nothing else to do, when it runs this block. */
function tailCallOf(start: Block): Value | null {
  const call = lastEffect(start);
  if (call === null || call.op !== Op.Call || (call.flags & Flag.Tail) === 0) return null;
  let result = call;
  let block = start;
  for (let jumps = 0; block.terminator.op === Op.Jump && jumps < MAX_JUMPS; jumps++) {
    const next = block.succs[0];
    if (lastEffect(next) !== null) return null;
    const [edge, carried] = [next.preds.indexOf(block), result];
    result = next.phis.find(({ args }) => args[edge] === carried) ?? carried;
    block = next;
  }
  const { op, args } = block.terminator;
  return op === Op.Return && (args.length === 0 || args[0] === result) ? call : null;
}

function definedCallables({ functions }: Module): Func[] {
  return functions.filter((fn) => fn.blocks.length > 0 && isCallable(fn.signature.convention));
}

export function loopTailRecursion(module: Module): void {
  for (const fn of definedCallables(module)) {
    const calls = fn.blocks
      .map(tailCallOf)
      .filter((call): call is Value => call !== null && definedCallee(call) === fn);
    if (calls.length > 0 && canLoop(fn)) makeLoop(fn, calls);
  }
}

/** Each round must need the same stack as the first. */
function canLoop({ signature, blocks }: Func): boolean {
  const grows = (value: Value): boolean =>
    value.op === Op.Alloca && !(value.block === blocks[0] && isFixedAlloca(value));
  return (
    signature.parameters.every(({ flags }) => (flags & ParameterFlag.ByValue) === 0) &&
    !blocks.some(({ body }) => body.some(grows))
  );
}

/** The entry keeps the variables. The rest of it becomes the loop's header, with a phi for each argument. */
function makeLoop(fn: Func, calls: readonly Value[]): void {
  const entry = fn.blocks[0];
  const builder = new Builder(fn, fn.newBlock());
  const header = builder.block;
  for (const value of entry.body) if (!isFixedAlloca(value)) builder.append(value);
  header.succs = entry.succs;
  inheritEdges(header, entry);
  entry.body = entry.body.filter(isFixedAlloca);
  entry.succs = emptyList();

  const phis = fn.arguments.map(({ type }) => builder.phi(type, emptyList()));
  forEachInstruction(fn, (value) => {
    value.args = mapped(value.args, (arg) => (arg.op === Op.Argument ? phis[arg.imm] : arg));
  });
  const repeat = (from: Block, args: readonly Value[]): void => {
    phis.forEach((phi, i) => phi.args.push(args[i]));
    builder.block = from;
    builder.jump(header);
  };
  repeat(entry, fn.arguments);
  for (const call of calls) {
    const block = call.block!;
    for (const succ of block.succs) removePredecessor(succ, block);
    block.succs = emptyList();
    block.body = block.body.filter((value) => value !== call && value !== block.terminator);
    repeat(block, call.args.slice(1));
  }
  sortBlocks(fn);
}

/** The callee's result can stand for the function's own, as it is. */
function returnsAlike({ signature }: Func, call: Value): boolean {
  const owed = signature.resultFlags & EXTENSIONS;
  return (call.signature.resultFlags & owed) === owed;
}

export function confirmTailCalls(module: Module): void {
  for (const fn of definedCallables(module)) {
    for (let b = 0; b < fn.blocks.length; b++) {
      const call = tailCallOf(fn.blocks[b]);
      const kept = call !== null && returnsAlike(fn, call) ? call : null;
      const body = fn.blocks[b].body;
      for (let i = 0; i < body.length; i++) if (body[i] !== kept) body[i].flags &= ~Flag.Tail;
    }
  }
}
