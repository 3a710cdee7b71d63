/**
 * Turns variables into SSA values, after Cytron and others: a phi goes on the iterated dominance frontier of a
 * variable's stores, and one walk of the dominator tree renames. Two cheap tests stand in for liveness and keep deep nests
 * linear: a variable needs no phi if no block reads what another wrote, and none outside the region of a store that
 * dominates all its other uses. Some phis may still come out dead or trivial.
 *
 * A variable is an `Alloca` that is in no block and has the type of its contents; only `Load` and `Store` use it.
 */
import type { Block } from "../ir/block.ts";
import { Builder } from "../ir/builder.ts";
import { Dominators } from "../ir/cfg.ts";
import type { Func } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import { resolve, type Value } from "../ir/value.ts";
import { redirectAll } from "./edit.ts";

/** Each block must follow its dominators. */
export function buildSsa(fn: Func, variables: readonly Value[]): void {
  variables.forEach((variable, number) => (variable.imm = number));
  const dominators = new Dominators(fn);
  rename(fn, variables, dominators.parent, placePhis(fn, variables, dominators));
  redirectAll(fn);
}

/** The number of the variable that an instruction reads or writes, or -1. */
function variableOf({ op, args }: Value): number {
  return (op === Op.Load || op === Op.Store) && args[0].op === Op.Alloca && args[0].block === null ? args[0].imm : -1;
}

function dominanceFrontiers(fn: Func, parent: Int32Array): number[][] {
  const frontiers = fn.blocks.map((): number[] => []);
  for (const { index, preds } of fn.blocks) {
    for (const pred of preds) {
      for (let at = pred.index; at !== parent[index] && frontiers[at].at(-1) !== index; at = parent[at]) {
        frontiers[at].push(index);
      }
    }
  }
  return frontiers;
}

/** Gives the new phis of each block. Until renaming is over, a phi's `imm` is its variable's number. */
function placePhis(fn: Func, variables: readonly Value[], dominators: Dominators): Value[][] {
  const frontiers = dominanceFrontiers(fn, dominators.parent);
  const storedIn = variables.map((): number[] => []);
  const crossesBlocks = new Uint8Array(variables.length);
  const scope = new Int32Array(variables.length).fill(-1);
  for (const { index, body } of fn.blocks) {
    for (let i = 0; i < body.length; i++) {
      const number = variableOf(body[i]);
      if (number < 0 || storedIn[number].at(-1) === index) continue;
      if (scope[number] < 0) scope[number] = body[i].op === Op.Store ? index : 0;
      else if (!dominators.dominates(scope[number], index)) scope[number] = 0;
      if (body[i].op === Op.Store) storedIn[number].push(index);
      else crossesBlocks[number] = 1;
    }
  }

  const phis = fn.blocks.map((): Value[] => []);
  const lastPlaced = new Int32Array(fn.blocks.length).fill(-1);
  const builder = new Builder(fn, fn.blocks[0]);
  storedIn.forEach((pending, number) => {
    while (crossesBlocks[number] === 1 && pending.length > 0) {
      for (const join of frontiers[pending.pop()!]) {
        if (lastPlaced[join] === number || join === scope[number] || !dominators.dominates(scope[number], join))
          continue;
        lastPlaced[join] = number;
        pending.push(join);
        builder.block = fn.blocks[join];
        const type = variables[number].type;
        const phi = builder.phi(type, new Array<Value>(builder.block.preds.length).fill(fn.undef(type)));
        phi.imm = number;
        phis[join].push(phi);
      }
    }
  });
  return phis;
}

function rename(fn: Func, variables: readonly Value[], parent: Int32Array, phis: Value[][]): void {
  const children = fn.blocks.map((): Block[] => []);
  for (let i = 1; i < fn.blocks.length; i++) children[parent[i]].push(fn.blocks[i]);
  const current = variables.map((variable) => fn.undef(variable.type));
  const overwrittenNumbers: number[] = [];
  const overwrittenValues: Value[] = [];
  const assign = (number: number, value: Value): void => {
    overwrittenNumbers.push(number);
    overwrittenValues.push(current[number]);
    current[number] = value;
  };
  /** How many assignments were in force at the end of each block. */
  const heightAfter = new Int32Array(fn.blocks.length);

  const pending = [fn.blocks[0]];
  for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
    while (overwrittenNumbers.length > heightAfter[parent[block.index]]) {
      current[overwrittenNumbers.pop()!] = overwrittenValues.pop()!;
    }
    for (const phi of phis[block.index]) assign(phi.imm, phi);
    block.body = block.body.filter((value) => {
      const number = variableOf(value);
      if (number < 0) return true;
      if (value.op === Op.Store) assign(number, resolve(value.args[1]));
      else value.replacement = current[number];
      return false;
    });
    heightAfter[block.index] = overwrittenNumbers.length;
    for (const succ of block.succs) {
      const edge = succ.preds.indexOf(block);
      for (const phi of phis[succ.index]) phi.args[edge] = current[phi.imm];
    }
    for (const child of children[block.index]) pending.push(child);
  }
  for (const each of phis) for (const phi of each) phi.imm = 0;
}
