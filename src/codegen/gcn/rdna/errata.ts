/**
 * RDNA interlocks what GCN left to `s_nop`, but each generation has dependencies that it misses. These last until some
 * event, however far off, so a forward data-flow pass tracks them. A loop is swept again while its back edge brings
 * something new.
 */
import { Operand } from "../../../isa/gcn/instruction.ts";
import { int32Table } from "../../../support/tables.ts";
import { Generation } from "../../../target/chips.ts";
import type { Target } from "../../../target/target.ts";
import { BodyEdit } from "../body-edit.ts";
import { type MachineFunction, type MachineInstruction, Role } from "../machine.ts";
import { DependencyState, STATE_WORDS, Tracked } from "./dependency-state.ts";
import {
  Cure,
  firstGenerationRule,
  fourthGenerationRule,
  neighbourRule,
  Seen,
  thirdGenerationRule,
  wideThirdGenerationRule,
} from "./errata-rules.ts";

type Rule = (state: DependencyState, instruction: MachineInstruction) => number;

function ruleFor({ generation, features }: Target): Rule | null {
  if (generation >= Generation.Gfx12) return fourthGenerationRule;
  if (generation >= Generation.Gfx11) return features.waveSize === 64 ? wideThirdGenerationRule : thirdGenerationRule;
  return generation === Generation.Gfx10 ? firstGenerationRule : null;
}

export function avoidErrata(fn: MachineFunction): void {
  const rule = ruleFor(fn.target);
  if (rule === null) return;
  const { blocks } = fn;
  const state = new DependencyState(fn.set);
  const entries = int32Table(blocks.length * STATE_WORDS);
  if (fn.isCallable) assumeAnyCaller(state, fn.target.generation);
  state.mergeInto(entries, 0);
  const edit = new BodyEdit();
  const bodies = blocks.map(({ body }) => body);
  for (let index = 0; index < blocks.length; index++) {
    const { body, scalar } = blocks[index];
    state.load(entries, index * STATE_WORDS);
    edit.begin(body);
    for (let at = 0; at < body.length; at++) {
      const instruction = body[at];
      const needed = rule(state, instruction) | neighbourRule(state, instruction);
      if (needed === 0 || instruction.role === Role.Verbatim) continue;
      for (const cure of cures(fn, needed, instruction.src0)) edit.insertBefore(at, cure);
    }
    bodies[index] = edit.finish();
    const branches = scalar.succs.length !== 1 || scalar.succs[0].index !== index + 1;
    if (branches) state.flags |= (state.flags & (Seen.Lds | Seen.Memory)) << 2;
    const current = index;
    for (const succ of scalar.succs) {
      const isNews = state.mergeInto(entries, succ.index * STATE_WORDS);
      if (isNews && succ.index <= current) index = Math.min(index, succ.index - 1);
    }
  }
  for (let index = 0; index < blocks.length; index++) blocks[index].body = bodies[index];
}

/** Its vector unit may have read any SGPR, and its stores may still be reading VGPRs. */
function assumeAnyCaller(state: DependencyState, generation: Generation): void {
  if (generation < Generation.Gfx11) return;
  state.addEverything(generation >= Generation.Gfx12 ? Tracked.A : Tracked.B);
  state.flags = Seen.Sending;
}

/** `vgpr` is one that may be copied to itself. */
function cures(fn: MachineFunction, needed: number, vgpr: number): MachineInstruction[] {
  const code: MachineInstruction[] = [];
  if ((needed & Cure.RealValu) !== 0) code.push(fn.instruction("v_mov_b32", vgpr, vgpr));
  if ((needed & Cure.Fields) !== 0) code.push(dependencyWait(fn, needed));
  if ((needed & Cure.AnySalu) !== 0) code.push(fn.instruction("s_mov_b32", Operand.Null, Operand.Zero));
  if ((needed & Cure.Stores) !== 0) code.push(fn.instruction("s_waitcnt_vscnt", Operand.None, Operand.Null));
  if ((needed & Cure.AnyValu) !== 0) code.push(fn.instruction("v_nop"));
  if (needed === Cure.AnyInstruction) code.push(fn.instruction("s_nop"));
  return code;
}

function dependencyWait(fn: MachineFunction, fields: number): MachineInstruction {
  const wait = fn.instruction("s_waitcnt_depctr");
  wait.immediate = ~fields & Cure.Fields;
  return wait;
}

/** For code that is added after this pass: what makes an SGPR safe to write, whatever came before. */
export function beforeScalarWrite(fn: MachineFunction): MachineInstruction[] {
  return ruleFor(fn.target) === firstGenerationRule ? [dependencyWait(fn, Cure.MemoryReads)] : [];
}

/** Likewise, what makes a scalar write safe to read. */
export function afterScalarWrite(fn: MachineFunction): MachineInstruction[] {
  const rule = ruleFor(fn.target);
  return rule === wideThirdGenerationRule || rule === fourthGenerationRule ? [dependencyWait(fn, Cure.SaluWrites)] : [];
}
