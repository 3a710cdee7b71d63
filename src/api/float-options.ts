/** Floating-point settings that come from outside the IR, written into the IR so that the passes need not know of them. */
import type { Func, Module } from "../ir/module.ts";
import { Flag, Op } from "../ir/ops.ts";
import { expandAll, forEachInstruction } from "../passes/edit.ts";

export interface FloatOptions {
  /** Function attributes, for the functions that lack them. */
  readonly attributes: ReadonlyMap<string, string>;
  /** A set of `Flag` for all arithmetic. */
  readonly permissions: number;
  /** No multiply and add may be fused, whatever the IR allows. `fma` stays. */
  readonly forbidFusion: boolean;
}

/** The features by which LLVM chose the denormal mode before it had the attributes. */
export function denormalAttributes(switches: ReadonlyMap<string, boolean>): Map<string, string> {
  const attributes = new Map<string, string>();
  const single = switches.get("fp32-denormals");
  const wider = switches.get("fp64-fp16-denormals") ?? switches.get("fp64-denormals");
  if (wider !== undefined) attributes.set("denormal-fp-math", wider ? "ieee" : "preserve-sign");
  if (single !== undefined || wider === false) {
    attributes.set("denormal-fp-math-f32", single === false ? "preserve-sign" : "ieee");
  }
  return attributes;
}

export function addDefaultAttributes({ functions }: Module, attributes: ReadonlyMap<string, string>): void {
  if (attributes.size > 0) for (const fn of functions) fn.attributes = new Map([...attributes, ...fn.attributes]);
}

export function applyFloatOptions(module: Module, { attributes, permissions, forbidFusion }: FloatOptions): void {
  addDefaultAttributes(module, attributes);
  if (permissions === 0 && !forbidFusion) return;
  for (const fn of module.functions) {
    fn.readBody();
    if (permissions !== 0)
      forEachInstruction(fn, (value) => void (value.flags |= isArithmetic(value.op) ? permissions : 0));
    if (forbidFusion && fn.blocks.length > 0) separateMultiplyAdds(fn);
  }
}

function isArithmetic(op: Op): boolean {
  return (op >= Op.FAdd && op <= Op.MaxNum) || op === Op.FCmp;
}

function separateMultiplyAdds(fn: Func): void {
  expandAll(
    fn,
    (value) => value.op === Op.FMulAdd,
    (builder, value) => builder.binary(Op.FAdd, builder.binary(Op.FMul, value.args[0], value.args[1]), value.args[2]),
  );
  forEachInstruction(fn, (value) => void (value.flags &= ~Flag.Contract));
}
