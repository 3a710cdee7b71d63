/** Loads a module for one launch: every variable and function gets an address, and variables their initial bytes. */
import { Func, Global, type GlobalValue, type Module } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import type { Value } from "../ir/value.ts";
import { LaunchFault } from "../launch/launch.ts";
import type { Host } from "../launch/run.ts";
import { AddressSpace } from "../support/address-space.ts";
import { alignUp } from "../support/numbers.ts";
import { writeBits } from "./datum.ts";

export class Image {
  /** The local memory of the kernel's variables: those that a pass has placed, then those that still have names. */
  readonly localBytes: number;
  private readonly addresses = new Map<GlobalValue, number>();
  private readonly functions = new Map<number, Func>();

  /** Everything lies `displacement` bytes further on than it need, which only a program that looks at addresses sees. */
  constructor(
    module: Module,
    kernel: Func,
    localVariables: readonly Global[],
    host: Host,
    readonly displacement: number,
  ) {
    this.localBytes = this.placeLocalVariables(kernel.ldsBytes + displacement, localVariables);
    if (displacement > 0) host.memory.allocate("a gap", displacement);
    const code = host.memory.allocate("the code", displacement + 4 * module.functions.length, { readOnly: true });
    module.functions.forEach((fn, index) => {
      this.addresses.set(fn, code.base + displacement + 4 * index);
      this.functions.set(code.base + displacement + 4 * index, fn);
    });
    const variables = module.globals.filter((global) => global.defined && global.space !== AddressSpace.Local);
    const regions = variables.map((global) => {
      // Padded, since a load of its last byte may be widened to the word.
      const start = alignUp(displacement, global.align);
      const size = start + alignUp(global.size, 4);
      const region = host.memory.allocate(`@${global.name}`, size, { readOnly: global.constant });
      if (global.bytes !== null) region.bytes.set(global.bytes, start);
      this.addresses.set(global, region.base + start);
      host.defineGlobal(global.name, region.base + start, global.size);
      return region;
    });
    variables.forEach((global, index) => {
      for (const { offset, bytes, symbol, addend } of global.addresses) {
        const at = this.addressOf(global) - regions[index].base + offset;
        writeBits(regions[index].view, at, bytes, BigInt((this.addresses.get(symbol) ?? 0) + addend));
      }
    });
  }

  addressOf(symbol: GlobalValue): number {
    const address = this.addresses.get(symbol);
    if (address === undefined) throw new LaunchFault(`@${symbol.name} is not defined`);
    return address;
  }

  functionAt(address: bigint): Func {
    const fn = this.functions.get(Number(address));
    if (fn === undefined) throw new LaunchFault(`a call to 0x${address.toString(16)}, where there is no function`);
    if (fn.blocks.length === 0) throw new LaunchFault(`@${fn.name} is not defined`);
    return fn;
  }

  /** Arrays of no size all start where the launch's dynamic local memory does. */
  private placeLocalVariables(start: number, variables: readonly Global[]): number {
    let end = start;
    for (const variable of variables.filter(({ size }) => size > 0)) {
      end = alignUp(end, variable.align) + variable.size;
      this.addresses.set(variable, end - variable.size);
    }
    const dynamic = variables.filter(({ size }) => size === 0);
    for (const variable of dynamic) end = alignUp(end, variable.align);
    for (const variable of dynamic) this.addresses.set(variable, end);
    return end;
  }
}

/** The local variables that the kernel names, or anything that it can reach. */
export function findLocalVariables(kernel: Func): Global[] {
  const reached = new Set<GlobalValue>([kernel]);
  const visit = (operand: Value): void => {
    if (operand.op === Op.Address) reached.add(operand.symbol);
    else if (operand.op === Op.Aggregate) operand.args.forEach(visit);
  };
  for (const symbol of reached) {
    if (symbol instanceof Global) for (const field of symbol.addresses) reached.add(field.symbol);
    if (!(symbol instanceof Func)) continue;
    for (const block of symbol.blocks) for (const value of [...block.phis, ...block.body]) value.args.forEach(visit);
  }
  return [...reached].filter(
    (symbol): symbol is Global => symbol instanceof Global && symbol.space === AddressSpace.Local,
  );
}
