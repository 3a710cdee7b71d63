/**
 * Register allocation: the same walk for each bank, scalar first, since what it spills takes VGPRs. Spilling is part
 * of the walk, and the result needs no repair of SSA form, because operands are overwritten with their registers.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { alignUp } from "../../../ir/types.ts";
import { bindKernelInputs, kernelPrologue, scratchDescriptor } from "../kernel-entry.ts";
import { limitsOf } from "../limits.ts";
import { Bank, type MachineFunction, numberInstructions, Role } from "../machine.ts";
import { type EdgeBlocks, reconcileEdges } from "./edges.ts";
import { Hints } from "./hints.ts";
import { Liveness } from "./liveness.ts";
import { NextUse } from "./next-use.ts";
import { BLOCKED, RegisterFile } from "./register-file.ts";
import { insertStores, lowerSpills, Slots } from "./spills.ts";
import { Walk } from "./walk.ts";

/** Copies of an instruction's operands, and gaps that alignment leaves, may take this many registers beyond the pressure. */
const HEADROOM = 24;
/** The top SGPRs stay free for long branches and large spill offsets. */
const KEPT_SGPRS = 2;
/** What a copy from memory to memory needs, when it is part of a cycle. */
const SPARES = 2;

interface Plan {
  readonly liveness: Liveness;
  readonly limit: number;
  readonly blocked: readonly number[];
}

function allocateBank(fn: MachineFunction, bank: Bank, { liveness, limit, blocked }: Plan, hints: Hints, edgeBlocks: EdgeBlocks): Walk {
  const demand = liveness.maxPressure + blocked.length;
  const spares = demand > limit ? [limit - 2, limit - 1] : [];
  const wanted = bank === Bank.Scalar ? limit : Math.max(demand, fn.vectorRegisters);
  const file = new RegisterFile(bank, fn.wordCount, limit - (demand > limit ? SPARES : 0), wanted);
  for (const register of blocked) file.assign(BLOCKED, register);
  const walk = new Walk(fn, file, liveness, hints, demand + HEADROOM > limit ? new NextUse(fn, bank) : null);
  walk.run();
  if (walk.assigner.spilled.includes(1)) insertStores(fn, bank, walk.assigner.spilled);
  reconcileEdges(walk, spares, edgeBlocks);
  if (spares.length > 0) file.used = limit;
  return walk;
}

export function allocateRegisters(fn: MachineFunction): void {
  numberInstructions(fn);
  const scalarLife = new Liveness(fn, Bank.Scalar);
  const vectorLife = new Liveness(fn, Bank.Vector);
  const hints = new Hints(fn, [scalarLife, vectorLife]);
  const { waveSize } = fn.target.features;

  fn.usesFlatScratch &&= fn.scratchBytes > 0;
  const limits = limitsOf(fn);
  const scalarLimit = (limits.sgprs - KEPT_SGPRS) & ~1;
  const mayHoldScalars = Math.ceil((4 * scalarLife.maxPressure) / waveSize);
  fn.usesScratch ||= fn.scratchBytes > 0 || vectorLife.maxPressure + mayHoldScalars + HEADROOM > limits.vgprs;
  bindKernelInputs(fn);

  const edgeBlocks: EdgeBlocks = new Map();
  const blocked = fn.usesScratch ? [0, 1, 2, 3].map((k) => scratchDescriptor(fn) + k) : [];
  const scalar = allocateBank(fn, Bank.Scalar, { liveness: scalarLife, limit: scalarLimit, blocked }, hints, edgeBlocks);
  const scalarSlots = new Slots(fn, Bank.Scalar, scalar.assigner.spilled, hints);
  const holders = Math.ceil(scalarSlots.count / waveSize);
  if (limits.vgprs - holders < 12) throw fn.source.error(`@${fn.source.name} has more live scalar values than its VGPRs can hold`);
  const vector = allocateBank(fn, Bank.Vector, { liveness: vectorLife, limit: limits.vgprs - holders, blocked: [] }, hints, edgeBlocks);
  const vectorSlots = new Slots(fn, Bank.Vector, vector.assigner.spilled, hints);
  if (vectorSlots.count > 0 && !fn.usesScratch) throw new Error("a spill to scratch was not foreseen");
  if (edgeBlocks.size > 0) fn.setBlocks(fn.blocks.flatMap((block) => [block, ...(edgeBlocks.get(block) ?? [])]));

  const laneRegisters = Math.max(fn.vectorRegisters, vector.file.used);
  fn.vectorRegisters = laneRegisters + holders;
  fn.scalarRegisters = Math.max(fn.scalarRegisters, scalar.file.used);
  fn.spareSgprs = vectorSlots.count > 0 ? scalarLimit : alignUp(fn.scalarRegisters, 2);
  fn.usesVcc ||= scalar.file.usesVcc;
  fn.scalarSpills = scalarSlots.slotOf.size;
  fn.vectorSpills = vectorSlots.slotOf.size;
  const frameOffset = alignUp(fn.scratchBytes, 4);
  if (vectorSlots.count > 0) fn.scratchBytes = frameOffset + 4 * vectorSlots.count;
  if (holders + vectorSlots.count > 0) {
    lowerSpills(fn, { scalar: scalarSlots, vector: vectorSlots, laneRegisters, frameOffset, offsetRegister: Operand.Sgpr0 + scalarLimit });
  }
  for (const block of fn.blocks) block.body = block.body.filter(({ role }) => role !== Role.Entry && role !== Role.Edge);
  fn.blocks[0].body.unshift(...kernelPrologue(fn));
}
