/**
 * TeraScale keeps constants beside the code, at addresses that no value tells apart from global ones, so a load must be
 * able to trace its pointer to them. This moves to global memory each constant whose address is stored, made an integer
 * or mixed with other pointers. Pointers that flow into each other form classes, by union-find, and a class is spoilt by
 * any member that comes from elsewhere or goes elsewhere. It runs once, after inlining.
 */
import { Global, type GlobalValue, type Module } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import { Kind } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { Family } from "../target/chips.ts";
import type { Target } from "../target/target.ts";

export function isInText(symbol: GlobalValue): symbol is Global {
  return symbol instanceof Global && symbol.constant && symbol.defined;
}

export function placeConstants(module: Module, target: Target): void {
  if (target.family !== Family.TeraScale || !module.globals.some(isInText)) return;
  const parents = new Map<Value | GlobalValue | null, Value | GlobalValue | null>();
  const find = (member: Value | GlobalValue | null): Value | GlobalValue | null => {
    let root = member;
    while (parents.has(root)) root = parents.get(root)!;
    for (let at = member; at !== root;) {
      const next = parents.get(at)!;
      parents.set(at, root);
      at = next;
    }
    return root;
  };
  // Null stands for the spoilt class, and is always its root.
  const join = (a: Value | GlobalValue | null, b: Value | GlobalValue | null): void => {
    const [first, second] = [find(a), find(b)];
    if (first !== second) parents.set(first ?? second, first === null ? null : second);
  };
  const memberOf = (pointer: Value): Value | GlobalValue | null => {
    if (pointer.op === Op.Address) return isInText(pointer.symbol) ? pointer.symbol : null;
    return passesOn(pointer) ? pointer : null;
  };
  const spoilMembers = (aggregate: Value): void => {
    for (const member of aggregate.args) {
      if (member.op === Op.Address) join(memberOf(member), null);
      else spoilMembers(member);
    }
  };
  const visit = (value: Value): void => {
    for (let i = 0; i < value.args.length; i++) {
      const arg = value.args[i];
      if (arg.op === Op.Aggregate) spoilMembers(arg);
      if (arg.type.kind !== Kind.Pointer || arg.op === Op.Undef || reads(value, i)) continue;
      if (value.op === Op.ICmp && value.args[1].op === Op.Const) continue;
      join(memberOf(arg), passesOn(value) || value.op === Op.ICmp ? value : null);
    }
  };
  for (const { addresses } of module.globals) for (const { symbol } of addresses) join(symbol, null);
  for (const { blocks } of module.functions) {
    for (const { phis, body } of blocks) {
      phis.forEach(visit);
      body.forEach(visit);
    }
  }
  for (const global of module.globals) if (find(global) === null) global.constant = false;
}

/** Its result points where one of its operands does. */
export function passesOn({ op, type }: Value): boolean {
  const moves = op === Op.PtrAdd || op === Op.Phi || op === Op.Select || op === Op.AddrSpaceCast || op === Op.Freeze;
  return moves && type.kind === Kind.Pointer;
}

function reads({ op }: Value, operand: number): boolean {
  return op === Op.Load || ((op === Op.MemCopy || op === Op.MemMove) && operand === 1);
}
