/** Instruction selection: one sweep over lowered IR, in block order, that fills a machine function. */
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { Operand } from "../../../isa/gcn/instruction.ts";
import { scalarFloatName } from "../scalar-forms.ts";
import { LaneMode, type MachineFunction, Pinned, type Ref, Role } from "../machine.ts";
import { selectCall, selectEntry, selectReturn } from "./calls.ts";
import { selectCondition, selectSelect } from "./conditions.ts";
import { ControlFlow } from "./control-flow.ts";
import { selectConversion, selectFloat, selectScalarFloat } from "./float.ts";
import { selectDynamicAlloca } from "./frame.ts";
import { selectInlineAssembly } from "./inline-assembly.ts";
import { selectInteger } from "./integer.ts";
import { selectIntrinsic } from "./intrinsics.ts";
import { selectAtomic, selectFence, selectLoad, selectStore } from "./memory.ts";
import { planPacking } from "./packed.ts";
import { Selector } from "./selector.ts";
import { absorbExtractions } from "./sub-words.ts";

export function select(fn: MachineFunction): void {
  const s = new Selector(fn);
  const flow = new ControlFlow(s);
  const entry = fn.pseudo(Role.Entry);
  entry.ordered = true;
  const { blocks } = fn.source;
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    flow.enter(block);
    if (block.index === 0) {
      s.append(entry);
      s.resetM0();
      selectEntry(s);
    }
    selectBody(s, block.body);
    s.position = block.terminator.position;
    if (block.terminator.op === Op.Return) selectReturn(s, block.terminator);
    else flow.leave(block);
  }
  const inputs = (entry.pinned = new Pinned());
  for (const ref of fn.inputs.values()) inputs.define(ref, fn.inputRegisters.get(ref) ?? Operand.None);
}

/** All but the terminator. */
function selectBody(s: Selector, body: readonly Value[]): void {
  const { laneModes } = s.fn;
  const { escapes } = s.divergence;
  const packer = planPacking(s, body);
  for (let i = 0; i < body.length - 1; i++) {
    const value = body[i];
    s.position = value.position;
    if (laneModes !== null) s.setMode(laneModes.get(value) ?? LaneMode.Active);
    s.define(value, packer?.resultFor(value) ?? selectValue(s, value));
    packer?.follow(value);
    if (laneModes !== null) s.setMode(LaneMode.Active);
    if (escapes[value.id] === 1) s.keepForLanes(value);
  }
}

function selectValue(s: Selector, value: Value): Ref {
  const { op, args } = value;
  switch (op) {
    case Op.Tuple:
      return s.carry(value, s.refsOf(args));
    case Op.Word:
      return s.wordOf(args[0], value.imm);
    case Op.ExtractValue:
      return s.carry(value, s.field(args[0], value.imm));
    case Op.Load:
      return selectLoad(s, value);
    case Op.Store:
      selectStore(s, value);
      return Operand.None;
    case Op.AtomicRmw:
    case Op.CmpXchg:
      return selectAtomic(s, value);
    case Op.Fence:
      selectFence(s, value);
      return Operand.None;
    case Op.Intrinsic:
      return selectIntrinsic(s, value);
    case Op.Call:
      return selectCall(s, value);
    case Op.InlineAsm:
      return selectInlineAssembly(s, value);
    case Op.Alloca:
      return selectDynamicAlloca(s, value);
  }
  const result = selectArithmetic(s, value);
  if (s.features.hasSdwa) absorbExtractions(s, value, result);
  return result;
}

function selectArithmetic(s: Selector, value: Value): Ref {
  const { op } = value;
  if (value.type.bits === 1) return selectCondition(s, value);
  if (op === Op.Select) return selectSelect(s, value);
  const scalarFloat = s.features.hasScalarFloats && s.isScalar(value) ? scalarFloatName(value) : null;
  if (scalarFloat !== null) return selectScalarFloat(s, value, scalarFloat);
  if (op >= Op.FpTrunc && op <= Op.UIToFp) return selectConversion(s, value);
  return op >= Op.FAdd && op <= Op.CosTurns ? selectFloat(s, value) : selectInteger(s, value);
}
