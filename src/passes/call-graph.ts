/** Who calls whom, which functions are recursive, and how large each would be with its callees inlined. */
import { Func } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import type { Value } from "../ir/value.ts";
import { stronglyConnectedComponents } from "./components.ts";

/** The function whose body could stand for a call: it is named directly, defined, and called as it is declared. */
export function definedCallee(call: Value): Func | null {
  const address = call.args[0];
  const callee = address.data;
  if (address.op !== Op.Address || address.imm !== 0 || !(callee instanceof Func)) return null;
  const { parameters, result, variadic } = callee.signature;
  if (callee.blocks.length === 0 || variadic || result !== call.type) return null;
  if (parameters.length !== call.args.length - 1) return null;
  return parameters.every((parameter, i) => parameter.type === call.args[i + 1].type) ? callee : null;
}

export interface CallNode {
  /** Calls to it stay calls: it is recursive, or too large to copy. */
  readonly stays: boolean;
  /** It calls something that can be inlined. */
  readonly inlines: boolean;
  readonly ownSize: number;
  /** Its instructions once every call that can be inlined is. */
  readonly inlinedSize: number;
}

/** Where calls are possible, a function is not inlined if its copies beyond the first would have more instructions. */
const COPY_LIMIT = 3000;

/** `canCall` says whether the target can make a real call to a function. */
export function buildCallGraph(functions: readonly Func[], canCall: (callee: Func) => boolean): Map<Func, CallNode> {
  const numbers = new Map(functions.map((fn, index) => [fn, index]));
  const ownSizes = new Int32Array(functions.length);
  const sites = new Int32Array(functions.length);
  const callees = functions.map((fn, index) => {
    const called: number[] = [];
    for (let b = 0; b < fn.blocks.length; b++) {
      const { phis, body } = fn.blocks[b];
      ownSizes[index] += phis.length + body.length;
      for (let i = 0; i < body.length; i++) {
        const callee = body[i].op === Op.Call ? definedCallee(body[i]) : null;
        if (callee !== null) called.push(numbers.get(callee)!);
      }
    }
    for (const callee of called) sites[callee]++;
    return called;
  });

  const graph = new Map<Func, CallNode>();
  for (const component of stronglyConnectedComponents(callees)) {
    const recursive = component.length > 1 || callees[component[0]].includes(component[0]);
    for (const index of component) {
      let added = 0;
      for (const callee of callees[index]) {
        const node = graph.get(functions[callee]);
        if (node !== undefined && !node.stays) added += node.inlinedSize;
      }
      const ownSize = ownSizes[index];
      const fn = functions[index];
      const large = (ownSize + added) * (sites[index] - 1) > COPY_LIMIT && !fn.attributes.has("alwaysinline");
      graph.set(fn, {
        stays: recursive || (large && canCall(fn)),
        inlines: added > 0,
        ownSize,
        inlinedSize: ownSize + added,
      });
    }
  }
  return graph;
}
