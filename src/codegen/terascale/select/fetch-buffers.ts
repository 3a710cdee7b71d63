/** Which fetch buffer a load goes to: constants beside the code and the arguments have addresses of their own. */
import type { Func } from "../../../ir/module.ts";
import { isPure, Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { isInText } from "../../../passes/place-constants.ts";
import { FetchBuffer } from "../../../target/terascale-abi.ts";
import { isArgumentPointer } from "./words.ts";

/** By value id, in lowered code: the `FetchBuffer` that the value is an address in, if it is one. */
export function findFetchBuffers(fn: Func): Uint8Array {
  const buffers = new Uint8Array(fn.valueCount).fill(FetchBuffer.Global);
  const visit = (value: Value): boolean => {
    if (value.op === Op.Intrinsic && isArgumentPointer(value)) buffers[value.id] = FetchBuffer.Arguments;
    const inherits = (isPure(value.op) || value.op === Op.Phi) && value.type.bits > 1;
    const before = buffers[value.id];
    for (let i = 0; i < value.args.length; i++) {
      const arg = value.args[i];
      if (arg.op === Op.Address && isInText(arg.symbol)) buffers[arg.id] = FetchBuffer.Text;
      if (inherits && buffers[arg.id] > buffers[value.id]) buffers[value.id] = buffers[arg.id];
    }
    return buffers[value.id] !== before;
  };
  // Only a phi can be reached by what comes after it.
  for (let changed = true; changed;) {
    changed = false;
    for (const { phis, body } of fn.blocks) {
      for (let i = 0; i < phis.length; i++) visit(phis[i]);
      for (let i = 0; i < body.length; i++) visit(body[i]);
    }
    for (const { phis } of fn.blocks) for (let i = 0; i < phis.length; i++) changed = visit(phis[i]) || changed;
  }
  return buffers;
}
