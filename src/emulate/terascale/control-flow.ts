/**
 * Runs a wavefront's control-flow program: the lanes' states, and the stack that saves them (sections 3.6 and 3.7 of
 * the Evergreen manual). The manual says in places that `JUMP` and `ELSE` pop first; they pop only when they jump, as
 * its table 3.7 has it for `JUMP` and as every compiler's code needs.
 */
import { CfKind, CfOp } from "../../isa/terascale/cf-table.ts";
import { FetchKind } from "../../isa/terascale/fetch-table.ts";
import type { CfInstruction } from "../../isa/terascale/program.ts";
import { Generation } from "../../target/chips.ts";
import { AluClause } from "./alu.ts";
import { runExport, writeStream } from "./exports.ts";
import type { Kernel } from "./kernel.ts";
import { accessScratch, runFetch, writeRat } from "./memory.ts";
import { runTextureFetch } from "./textures.ts";
import { Cycles } from "./timing.ts";
import { type Frame, FrameKind, LaneState, type Wave } from "./wave.ts";

export const enum Stop {
  Finished,
  Barrier,
  /** It went round a loop, which may be waiting for another wavefront. */
  Yielded,
}

/** The one loop constant that Mesa's driver sets for a kernel: it counts this far, from 0 in steps of 1. */
const LOOP_ROUNDS = 4095;
/** Far beyond any declared size: it ends a runaway program when the rules are only warnings. */
const MAX_FRAMES = 4096;
const CONDITION_FALSE = 1;

export class Sequencer {
  private readonly clauses: (AluClause | undefined)[] = [];

  constructor(private readonly kernel: Kernel) {}

  run(wave: Wave): Stop {
    for (;;) {
      const at = wave.address;
      const instruction = this.kernel.program[at]!;
      if (wave.nextGroup < 0) {
        wave.device.clock.issued++;
        wave.tracer?.control(at);
      }
      if (instruction.groups !== null) {
        if (!this.runAlu(wave, instruction, at)) return Stop.Barrier;
        wave.address++;
      } else {
        wave.address++;
        if (instruction.wholeQuadMode + instruction.validPixelMode === 0) this.step(wave, instruction, at);
        else this.stepInPixelMode(wave, instruction, at);
      }
      if (instruction.endOfProgram === 1 || instruction.op === CfOp.END) {
        if (wave.stack.length > 0) this.kernel.violate(at, "the program ends with entries left on the stack");
        return Stop.Finished;
      }
      if (wave.address <= at) return Stop.Yielded;
    }
  }

  private runAlu(wave: Wave, { op, wholeQuadMode }: CfInstruction, at: number): boolean {
    const choosesLanes = wholeQuadMode === 1 || op === CfOp.ALU_VALID_PIXEL_MODE;
    if (wave.nextGroup < 0) {
      if (op === CfOp.ALU_REACTIVATE_BEFORE)
        throw this.kernel.fault(at, "the emulator does not support ALU_REACTIVATE_BEFORE");
      if (op === CfOp.ALU_PUSH_BEFORE) {
        this.push(wave, at, FrameKind.Push);
        this.checkPushErrata(wave, at);
      }
      if (choosesLanes) wave.chooseLanes(wholeQuadMode === 1, op === CfOp.ALU_VALID_PIXEL_MODE);
      if (wave.activeCount > 0) wave.device.clock.waiting += Cycles.Clause;
    }
    if (wave.activeCount > 0) {
      const clause = (this.clauses[at] ??= new AluClause(this.kernel, at));
      if (!clause.run(wave)) return false;
      if (clause.changesLanes) this.takeNextStates(wave, op);
    }
    if (choosesLanes) wave.findActive();
    if (op === CfOp.ALU_POP_AFTER) this.pop(wave, at, 1);
    else if (op === CfOp.ALU_POP2_AFTER) this.pop(wave, at, 2);
    else if (op === CfOp.ALU_ELSE_AFTER) this.invert(wave, at);
    return true;
  }

  private takeNextStates(wave: Wave, op: CfOp): void {
    const { active, states, nextStates } = wave;
    const leaves = op === CfOp.ALU_BREAK ? LaneState.Broken : op === CfOp.ALU_CONTINUE ? LaneState.Continued : null;
    let changed = false;
    for (let turn = 0; turn < wave.activeCount; turn++) {
      const lane = active[turn];
      const next: LaneState = nextStates[lane];
      if (next === LaneState.Active || states[lane] !== (LaneState.Active as number)) continue;
      states[lane] = leaves ?? next;
      changed = true;
    }
    if (changed) wave.findActive();
  }

  /** Section 3.6.2: the modes last for one instruction, unless it is a branch. */
  private stepInPixelMode(wave: Wave, instruction: CfInstruction, at: number): void {
    const { kind, names } = this.kernel.isa.cfRow(instruction);
    if (kind !== CfKind.Branch) {
      wave.chooseLanes(instruction.wholeQuadMode === 1, instruction.validPixelMode === 1);
      this.step(wave, instruction, at);
    } else if (instruction.wholeQuadMode === 1) {
      throw this.kernel.fault(at, `the emulator does not support whole quad mode on ${names[0]}`);
    } else {
      const popsFirst = instruction.op === CfOp.POP;
      if (popsFirst) this.step(wave, instruction, at);
      // They must stay off to the end of any loop, which could otherwise wait for them.
      for (let lane = 0; lane < wave.states.length; lane++)
        if (wave.valid[lane] === 0) wave.states[lane] = LaneState.Broken;
      wave.findActive();
      if (!popsFirst) this.step(wave, instruction, at);
    }
    wave.findActive();
  }

  private runFetches(wave: Wave, { fetches, address, count }: CfInstruction): void {
    wave.textureStateSet = 0;
    fetches?.forEach((fetch, index) => {
      const run = this.kernel.isa.fetchRow(fetch).kind === FetchKind.Texture ? runTextureFetch : runFetch;
      if (fetch.wholeQuad === 0) return run(wave, fetch, address + 2 * index);
      const clauseLanes = wave.active.slice(0, wave.activeCount);
      wave.chooseLanes(true, false);
      run(wave, fetch, address + 2 * index);
      wave.active.set(clauseLanes);
      wave.activeCount = clauseLanes.length;
    });
    const { clock } = wave.device;
    clock.issued += count + 1;
    clock.accesses += count + 1;
    clock.waiting += Cycles.Clause + Cycles.Memory;
  }

  private step(wave: Wave, instruction: CfInstruction, at: number): void {
    const { kernel } = this;
    const { op, address, popCount, condition } = instruction;
    if (condition !== 0) {
      if (op === CfOp.JUMP && condition === CONDITION_FALSE) return this.jump(wave, instruction, at);
      throw kernel.fault(at, "the emulator supports no condition but ACTIVE, and FALSE on a JUMP");
    }
    if (op >= CfOp.EXPORT && wave.activeCount > 0) wave.device.clock.accesses++;
    switch (op) {
      case CfOp.NOP:
      case CfOp.END:
      case CfOp.ALU_EXTENDED:
        return;
      case CfOp.TEX:
      case CfOp.VTX:
      case CfOp.VTX_TC:
      case CfOp.GDS:
        return wave.activeCount === 0 ? undefined : this.runFetches(wave, instruction);
      case CfOp.EXPORT:
      case CfOp.EXPORT_DONE:
        return runExport(wave, instruction, at);
      case CfOp.KILL:
        for (let turn = 0; turn < wave.activeCount; turn++) wave.valid[wave.active[turn]] = 0;
        return;
      case CfOp.CALL_FS:
        this.push(wave, at, FrameKind.Call);
        wave.device.shader?.loadInputs(wave, 1);
        wave.stack.pop();
        return;
      case CfOp.MEM_RAT:
      case CfOp.MEM_RAT_CACHELESS:
        return writeRat(wave, instruction, at);
      case CfOp.MEM_SCRATCH:
        return accessScratch(wave, instruction, at);
      case CfOp.WAIT_ACK:
        if (wave.acknowledgementsReceived >= wave.acknowledgementsAsked - address) return;
        wave.acknowledgementsReceived = wave.acknowledgementsAsked - address;
        wave.device.clock.waiting += Cycles.Memory;
        return;
      case CfOp.PUSH:
        // Mesa and llc push by a PUSH that names the next instruction, and pop afterwards whether or not a lane was active.
        if (wave.activeCount === 0 && address !== at + 1) return this.jump(wave, instruction, at);
        return this.push(wave, at, FrameKind.Push);
      case CfOp.POP:
        return this.pop(wave, at, popCount);
      case CfOp.ELSE:
        this.invert(wave, at);
        return wave.activeCount === 0 ? this.jump(wave, instruction, at) : undefined;
      case CfOp.JUMP:
        return wave.activeCount === 0 ? this.jump(wave, instruction, at) : undefined;
      case CfOp.LOOP_START:
      case CfOp.LOOP_START_NO_AL:
      case CfOp.LOOP_START_DX10:
        return wave.activeCount === 0 ? this.jump(wave, instruction, at) : this.enterLoop(wave, instruction, at);
      case CfOp.LOOP_BREAK:
      case CfOp.LOOP_CONTINUE:
        return this.leaveRound(wave, instruction, at);
      case CfOp.LOOP_END:
        return this.endRound(wave, instruction, at);
      case CfOp.CALL:
        if (wave.activeCount === 0) return;
        this.push(wave, at, FrameKind.Call, at + 1);
        wave.address = address;
        return;
      case CfOp.RETURN:
        wave.address = this.top(wave, at, FrameKind.Call, "RETURN").saved;
        wave.stack.pop();
        return;
      default:
        if (op >= CfOp.MEM_STREAM0 && op <= CfOp.MEM_STREAM0_BUF3) return writeStream(wave, instruction, at);
        throw kernel.fault(at, `the emulator does not support ${kernel.isa.cfRow(instruction).names[0]}`);
    }
  }

  private jump(wave: Wave, { address, popCount }: CfInstruction, at: number): void {
    this.pop(wave, at, popCount);
    wave.address = address;
  }

  private top(wave: Wave, at: number, kind: FrameKind, name: string): Frame {
    const frame = wave.stack.at(-1);
    if (frame?.kind === kind) return frame;
    const found = frame === undefined ? "is empty" : `has ${["a push", "a loop", "a call"][frame.kind]} on top`;
    throw this.kernel.fault(at, `${name} finds that the stack ${found}`);
  }

  private push(
    wave: Wave,
    at: number,
    kind: FrameKind,
    saved: number = 0,
    rounds: number = Infinity,
    step: number = 0,
  ): void {
    const { kernel } = this;
    const below = wave.stack.at(-1);
    const pushes = (below?.pushes ?? 0) + (kind === FrameKind.Push ? 1 : 0);
    const loops = (below?.loops ?? 0) + (kind === FrameKind.Loop ? 1 : 0);
    wave.stack.push({ kind, states: wave.saveStates(), saved, rounds, step, pushes, loops });
    if (wave.stack.length > MAX_FRAMES) throw kernel.fault(at, "the stack grows without end");
    // Section 3.6.5. A push also reserves room for the current masks: as much as Mesa has found to be needed.
    const reserved = pushes === 0 ? 0 : kernel.target.generation === Generation.Evergreen ? 1 : 2;
    const needed = Math.ceil((this.depthOf(wave) + reserved) / 4);
    if (needed > kernel.declared.stackEntries) {
      kernel.violate(at, `the stack needs ${needed} entries, and ${kernel.declared.stackEntries} are declared`);
    }
  }

  private get subentriesInEntry(): number {
    return this.kernel.target.features.waveSize <= 32 ? 8 : 4;
  }

  /** In subentries. The stack is not empty. */
  private depthOf({ stack }: Wave): number {
    return stack.length + stack[stack.length - 1].loops * (this.subentriesInEntry - 1);
  }

  /** The first is from the note that opens chapter 4; the second is known to Mesa and LLVM. */
  private checkPushErrata(wave: Wave, at: number): void {
    const { features, generation, chip } = this.kernel.target;
    if (features.aluPushBug && this.depthOf(wave) % this.subentriesInEntry === 0) {
      this.kernel.violate(at, `on ${chip.name}, an ALU_PUSH_BEFORE that fills a stack entry saves the wrong mask`);
    }
    if (generation === Generation.Cayman && wave.stack.at(-1)!.loops > 1) {
      this.kernel.violate(at, `on ${chip.name}, ALU_PUSH_BEFORE is unreliable in nested loops`);
    }
  }

  private pop(wave: Wave, at: number, count: number): void {
    for (let popped = 0; popped < count; popped++) {
      const { states } = this.top(wave, at, FrameKind.Push, "a pop");
      wave.stack.pop();
      // A lane that has left the round stays out.
      const now = wave.states;
      for (let lane = 0; lane < states.length; lane++) {
        if (now[lane] < (LaneState.Continued as number)) now[lane] = states[lane];
      }
    }
    if (count > 0) wave.findActive();
  }

  private invert(wave: Wave, at: number): void {
    const { states } = this.top(wave, at, FrameKind.Push, "ELSE");
    for (let lane = 0; lane < states.length; lane++) {
      const before: LaneState = states[lane];
      const now: LaneState = wave.states[lane];
      if (before !== LaneState.Active || now >= LaneState.Continued) continue;
      wave.states[lane] = now === LaneState.Active ? LaneState.Branched : LaneState.Active;
    }
    wave.findActive();
  }

  private enterLoop(wave: Wave, { op, constant }: CfInstruction, at: number): void {
    const counted = op !== CfOp.LOOP_START_DX10;
    if (counted && constant !== 0) throw this.kernel.fault(at, `nothing is bound to loop constant ${constant}`);
    this.push(
      wave,
      at,
      FrameKind.Loop,
      wave.loopIndex,
      counted ? LOOP_ROUNDS : Infinity,
      op === CfOp.LOOP_START ? 1 : 0,
    );
    if (op === CfOp.LOOP_START) wave.loopIndex = 0;
    for (let lane = 0; lane < wave.states.length; lane++) {
      if (wave.states[lane] !== (LaneState.Active as number)) wave.states[lane] = LaneState.Broken;
    }
  }

  private leaveRound(wave: Wave, { op, address }: CfInstruction, at: number): void {
    const loop = wave.stack.findLastIndex((frame) => frame.kind === FrameKind.Loop);
    if (loop < 0) throw this.kernel.fault(at, "there is no loop to leave");
    const state = op === CfOp.LOOP_BREAK ? LaneState.Broken : LaneState.Continued;
    for (let turn = 0; turn < wave.activeCount; turn++) wave.states[wave.active[turn]] = state;
    wave.activeCount = 0;
    if (wave.states.includes(LaneState.Branched)) return;
    wave.stack.length = loop + 1;
    wave.address = address;
  }

  private endRound(wave: Wave, { address }: CfInstruction, at: number): void {
    const frame = this.top(wave, at, FrameKind.Loop, "END_LOOP");
    const { states } = wave;
    if (wave.activeCount < states.length) {
      for (let lane = 0; lane < states.length; lane++)
        if (states[lane] !== (LaneState.Broken as number)) states[lane] = LaneState.Active;
      wave.findActive();
    }
    if (wave.activeCount > 0 && --frame.rounds > 0) {
      wave.loopIndex += frame.step;
      wave.address = address;
      return;
    }
    wave.stack.pop();
    wave.states.set(frame.states);
    wave.loopIndex = frame.saved;
    wave.findActive();
  }
}
