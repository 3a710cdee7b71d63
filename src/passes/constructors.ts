/**
 * Turns `llvm.global_ctors` and `llvm.global_dtors` into what llc makes of them. Each function's address goes into
 * `.init_array` or `.fini_array`, with the priority in the section's name. The kernels `amdgcn.device.init` and
 * `amdgcn.device.fini`, which a runtime starts on one work-item, call all that lies between the bounds that the linker
 * gives those sections. They are weak, so one pair serves all the objects that are linked together.
 */
import { Builder } from "../ir/builder.ts";
import { ConstructorEntry, Convention, Func, Global, Linkage, type Module, type Signature } from "../ir/module.ts";
import { IntPredicate, Op } from "../ir/ops.ts";
import { VOID } from "../ir/types.ts";
import { AddressSpace } from "../support/address-space.ts";
import { inputError } from "../support/diagnostics.ts";
import { Family } from "../target/chips.ts";
import type { Target } from "../target/target.ts";
import { offsetPointer } from "./edit.ts";

type Phase = "init" | "fini";

const ADDRESS_BYTES = 8;
const DEFAULT_PRIORITY = 65535;

export function lowerConstructors(module: Module, target: Target): void {
  for (const phase of ["init", "fini"] as const) {
    const index = module.globals.findIndex(({ name }) => name === `llvm.global_${phase === "init" ? "c" : "d"}tors`);
    if (index < 0) continue;
    const [list] = module.globals.splice(index, 1);
    if (list.addresses.length === 0) continue;
    if (target.family === Family.TeraScale) {
      throw inputError(`@${list.name} is not supported on TeraScale, which has no calls`, list.source, list.position);
    }
    module.globals.push(...arraysOf(list, phase));
    const name = `amdgcn.device.${phase}`;
    if (!module.functions.some((fn) => fn.name === name)) module.functions.push(walker(module, name, phase));
  }
}

/** A variable for each priority. */
function arraysOf(list: Global, phase: Phase): Global[] {
  if (list.size % ConstructorEntry.Bytes !== 0) {
    throw inputError(`@${list.name} must be an array of { i32, ptr, ptr }`, list.source, list.position);
  }
  const view = list.bytes && new DataView(list.bytes.buffer, list.bytes.byteOffset, list.bytes.length);
  const arrays = new Map<number, Global>();
  for (const field of list.addresses) {
    if (field.offset % ConstructorEntry.Bytes !== ConstructorEntry.FunctionOffset) continue;
    const priority = Math.min(
      view?.getUint32(field.offset - ConstructorEntry.FunctionOffset, true) ?? 0,
      DEFAULT_PRIORITY,
    );
    let array = arrays.get(priority);
    if (array === undefined) {
      arrays.set(priority, (array = new Global(`__${phase}_array.${priority}`, AddressSpace.Global)));
      array.section = priority === DEFAULT_PRIORITY ? `.${phase}_array` : `.${phase}_array.${priority}`;
      array.linkage = Linkage.Internal;
      array.defined = true;
      array.align = ADDRESS_BYTES;
    }
    array.addresses.push({ ...field, offset: array.size });
    array.size += ADDRESS_BYTES;
  }
  return [...arrays.values()];
}

function takingNothing(convention: Convention): Signature {
  return { convention, result: VOID, resultFlags: 0, parameters: [], variadic: false };
}

function boundOf(module: Module, name: string): Global {
  let bound = module.globals.find((each) => each.name === name);
  if (bound === undefined) module.globals.push((bound = new Global(name, AddressSpace.Global)));
  return bound;
}

/** Constructors run first to last, and destructors last to first. This module's own entries keep the array from being empty. */
function walker(module: Module, name: string, phase: Phase): Func {
  const { types } = module;
  const fn = new Func(name, takingNothing(Convention.Kernel), types);
  fn.linkage = Linkage.Weak;
  fn.attributes = new Map([
    [`device-${phase}`, ""],
    ["amdgpu-flat-work-group-size", "1,1"],
  ]);
  const [start, end] = ["start", "end"].map((side) => fn.address(boundOf(module, `__${phase}_array_${side}`)));
  const forward = phase === "init";
  const [entry, loop, exit] = [fn.newBlock(), fn.newBlock(), fn.newBlock()];
  const builder = new Builder(fn, entry);
  builder.jump(loop);

  builder.block = loop;
  const at = builder.phi(start.type, [forward ? start : end]);
  const next = offsetPointer(builder, at, forward ? ADDRESS_BYTES : -ADDRESS_BYTES);
  const callee = builder.load(types.pointer(AddressSpace.Flat), forward ? at : next, ADDRESS_BYTES);
  builder.emit(Op.Call, VOID, [callee], 0, 0, takingNothing(Convention.C));
  builder.branch(builder.icmp(IntPredicate.Eq, next, forward ? end : start), exit, loop);
  at.args.push(next);

  builder.block = exit;
  builder.emit(Op.Return, VOID, []);
  return fn;
}
