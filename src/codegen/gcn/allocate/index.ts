/**
 * Register allocation: the same walk for each bank, scalar first, since what it spills takes VGPRs. Spilling is part
 * of the walk, and the result needs no repair of SSA form, because operands are overwritten with their registers.
 */
import { emptyList, truncate } from "../../../ir/lists.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import { alignUp } from "../../../support/numbers.ts";
import { Abi } from "../../../target/target.ts";
import { addressableSgprs } from "../../../target/occupancy.ts";
import { FRAME_POINTER, isPreserved, RETURN_ADDRESS, STACK_POINTER } from "../calling-convention.ts";
import { addFunctionFrame, registersToSave } from "../function-frame.ts";
import { bindKernelInputs, scratchDescriptor } from "../kernel-entry.ts";
import { canSetAside, limitsOf, mostVgprs } from "../limits.ts";
import { highestPressure } from "../liveness.ts";
import {
  Bank,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  numberInstructions,
  Role,
} from "../machine.ts";
import { kernelPrologue } from "../scratch-setup.ts";
import { addShaderFrame, bindShaderInputs } from "../shader-entry.ts";
import { type EdgeBlocks, insertEdgeBlocks, reconcileEdges } from "./edges.ts";
import { Hints } from "./hints.ts";
import { NextUse } from "./next-use.ts";
import { BLOCKED, codeOf, RegisterFile } from "./register-file.ts";
import { insertStores, lowerSpills, Slots } from "./spills.ts";
import { Walk } from "./walk.ts";

/** Copies of an instruction's operands, and gaps that alignment leaves, may take this many registers beyond the pressure. */
const HEADROOM = 24;
/** The top SGPRs stay free for long branches and large spill offsets. */
const KEPT_SGPRS = 2;
/** What a copy from memory to memory needs, when it is part of a cycle. */
const SPARES = 2;
const FEWEST_VGPRS = 12;

interface Plan {
  readonly pressure: number;
  readonly limit: number;
  readonly blocked: readonly number[];
}

/** The highest registers that are not set aside already, in ascending order. */
function sparesBelow(limit: number, blocked: readonly number[]): number[] {
  const all = Array.from({ length: limit }, (_, register) => register);
  return all.filter((register) => !blocked.includes(register)).slice(-SPARES);
}

function allocateBank(
  fn: MachineFunction,
  bank: Bank,
  { pressure, limit, blocked }: Plan,
  hints: Hints,
  edgeBlocks: EdgeBlocks,
): Walk {
  const demand = pressure + blocked.length;
  const spares = demand > limit ? sparesBelow(limit, blocked) : [];
  const wanted = bank === Bank.Scalar ? limit : Math.max(demand, fn.vectorRegisters);
  const file = new RegisterFile(bank, fn.wordCount, spares.at(0) ?? limit, wanted);
  for (const register of blocked) file.assign(BLOCKED, register);
  const walk = new Walk(fn, file, hints, demand + HEADROOM > limit || fn.hasClobbers ? new NextUse(fn, bank) : null);
  walk.run();
  if (walk.assigner.spilled.includes(1)) insertStores(fn, bank, walk.assigner.spilled, walk.assigner.resultRegisters);
  reconcileEdges(walk, spares, edgeBlocks);
  if (spares.length > 0) file.used = Math.max(file.used, limit);
  return walk;
}

/** The SGPRs that hold one thing throughout. */
function fixedScalars(fn: MachineFunction): number[] {
  const descriptor =
    fn.usesScratch && !fn.target.features.hasArchitectedScratch
      ? [0, 1, 2, 3].map((k) => scratchDescriptor(fn) + k)
      : [];
  const stack =
    fn.isCallable || fn.hasStackPointer ? [RETURN_ADDRESS, RETURN_ADDRESS + 1, STACK_POINTER, FRAME_POINTER] : [];
  return [...descriptor, ...stack];
}

/** Inline assembly may push VGPRs out though few are live. */
function clobbersMany(fn: MachineFunction): boolean {
  const isCrowded = ({ pinned }: MachineInstruction): boolean =>
    pinned !== null && pinned.clobbers.length > HEADROOM / 2;
  return fn.hasClobbers && fn.blocks.some(({ body }) => body.some(isCrowded));
}

/** The pair above the limit is kept free, so in a callable function it must be one that no caller minds losing. */
function scalarLimitOf(fn: MachineFunction, allowed: number): number {
  let limit = (allowed - KEPT_SGPRS) & ~1;
  while (fn.isCallable && isPreserved(fn.source.signature.convention, limit, fn.target.features)) limit -= 2;
  return limit;
}

/** The VGPRs that may hold spilled SGPRs, beyond `limit` only if there are not `count` below it. */
function possibleHolders(fn: MachineFunction, limit: number, count: number): number[] {
  const all = Array.from({ length: mostVgprs(fn) }, (_, register) => codeOf(Bank.Vector, register));
  return all
    .filter((code) => canSetAside(fn, code) && !fn.wholeWaveRegisters.includes(code))
    .filter((code, i) => code < codeOf(Bank.Vector, limit) || i < count);
}

/** With those that inline assembly clobbers beyond the limit, where the register file does not follow it. */
function writtenRegisters({ fn, file }: Walk): number[] {
  const first = codeOf(file.bank, Math.max(file.used, file.limit));
  const end = file.bank === Bank.Scalar ? addressableSgprs(fn.target) : Infinity;
  return Array.from({ length: file.used }, (_, register) => register)
    .filter((register) => file.occupant[register] !== BLOCKED || register >= file.limit)
    .map((register) => codeOf(file.bank, register))
    .concat([...fn.namedByAssembly].filter((code) => code >= first && code < end));
}

/** Removes what only told allocation something. */
function dropMarkers({ body, scalar, vector }: MachineBlock): void {
  let kept = 0;
  for (let at = 0; at < body.length; at++) {
    const { role } = body[at];
    if (role !== Role.Entry && role !== Role.Edge && role !== Role.Undefined) body[kept++] = body[at];
  }
  truncate(body, kept);
  scalar.phis = vector.phis = emptyList();
}

/** `check` is called once the spills are instructions, while the markers and the phis are still there. */
export function allocateRegisters(fn: MachineFunction, check?: () => void): void {
  numberInstructions(fn);
  const scalarPressure = highestPressure(fn, Bank.Scalar);
  const vectorPressure = highestPressure(fn, Bank.Vector);
  const hints = new Hints(fn);
  const { waveSize } = fn.target.features;

  const hasStack = fn.isCallable || fn.hasStackPointer || fn.scratchBytes > 0;
  // No driver of the bare ABI passes what sets it up.
  fn.usesFlatScratch &&= hasStack && fn.target.abi !== Abi.None;
  const limits = limitsOf(fn);
  const mayHoldScalars = Math.ceil((4 * scalarPressure) / waveSize);
  fn.usesScratch ||=
    hasStack ||
    clobbersMany(fn) ||
    vectorPressure + mayHoldScalars + fn.wholeWaveRegisters.length + HEADROOM > limits.vgprs;
  if (fn.shader !== null) bindShaderInputs(fn, fn.shader);
  else if (!fn.isCallable) bindKernelInputs(fn);

  const edgeBlocks: EdgeBlocks = new Map();
  const scalarLimit = scalarLimitOf(fn, limits.sgprs);
  const scalar = allocateBank(
    fn,
    Bank.Scalar,
    { pressure: scalarPressure, limit: scalarLimit, blocked: fixedScalars(fn) },
    hints,
    edgeBlocks,
  );
  const scalarSlots = new Slots(fn, Bank.Scalar, scalar.assigner.spilled, hints);
  const savedScalars = fn.isCallable ? registersToSave(fn, Bank.Scalar, writtenRegisters(scalar)) : [];

  const holderCount = Math.ceil((scalarSlots.count + savedScalars.length) / waveSize);
  const candidates = holderCount === 0 ? [] : possibleHolders(fn, limits.vgprs, holderCount);
  const vectorLimit = Math.min(
    limits.vgprs,
    holderCount === 0 ? Infinity : (candidates.at(-holderCount) ?? 0) - Operand.Vgpr0,
  );
  if (vectorLimit < FEWEST_VGPRS)
    throw fn.source.error(`@${fn.source.name} has more live scalar values than its VGPRs can hold`);
  const vector = allocateBank(
    fn,
    Bank.Vector,
    {
      pressure: vectorPressure,
      limit: vectorLimit,
      blocked: fn.wholeWaveRegisters.map((code) => code - Operand.Vgpr0),
    },
    hints,
    edgeBlocks,
  );
  const vectorSlots = new Slots(fn, Bank.Vector, vector.assigner.spilled, hints);
  if (vectorSlots.count > 0 && !fn.usesScratch) throw new Error("a spill to scratch was not foreseen");
  if (edgeBlocks.size > 0) insertEdgeBlocks(fn, edgeBlocks);

  fn.vectorRegisters = Math.max(fn.vectorRegisters, vector.file.used);
  // Whole-wave values may lie above the limit.
  const firstUnused = codeOf(Bank.Vector, Math.min(fn.vectorRegisters, vectorLimit));
  const holders = candidates.filter((code) => code >= firstUnused).slice(0, holderCount);
  for (const code of holders) fn.vectorRegisters = Math.max(fn.vectorRegisters, code - Operand.Vgpr0 + 1);
  fn.scalarRegisters = Math.max(fn.scalarRegisters, scalar.file.used);
  fn.spareSgprs = fn.isCallable ? scalarLimit : alignUp(fn.scalarRegisters, 2);
  fn.usesVcc ||= scalar.file.usesVcc;
  fn.scalarSpills = scalarSlots.slotOf.size;
  fn.vectorSpills = vectorSlots.slotOf.size;
  const frameOffset = alignUp(fn.scratchBytes, 4);
  if (vectorSlots.count > 0) fn.scratchBytes = frameOffset + 4 * vectorSlots.count;
  if (scalarSlots.count + vectorSlots.count > 0)
    lowerSpills(fn, { scalar: scalarSlots, vector: vectorSlots, holders, frameOffset });
  check?.();

  fn.blocks.forEach(dropMarkers);
  if (fn.shader !== null) return addShaderFrame(fn, fn.shader);
  if (!fn.isCallable) return void fn.blocks[0].body.unshift(...kernelPrologue(fn));
  const vectors = registersToSave(fn, Bank.Vector, writtenRegisters(vector));
  addFunctionFrame(fn, {
    scalars: savedScalars,
    vectors,
    holders: [...holders, ...fn.wholeWaveRegisters],
    firstLane: scalarSlots.count,
  });
}
