/**
 * The checks on what may follow what: wait states, clauses under XNACK, and the VCCZ bit. RDNA's own are in `rdna`.
 *
 * A wave's clock counts wait states. An instruction stamps the registers that it befalls with the time, and one that a
 * rule applies to compares the stamps of its registers. Which stamps is worked out once, in `hazardPlan`.
 */
import { type Instruction, Operand } from "../../../isa/gcn/instruction.ts";
import { Format, isVectorMemory } from "../../../isa/gcn/opcode.ts";
import { Generation, isRdna } from "../../../target/chips.ts";
import type { Target } from "../../../target/target.ts";
import type { Machine } from "../machine.ts";
import type { Wave } from "../wave.ts";
import { Queue } from "./counters.ts";
import { Cause, causeOf, type HazardRules } from "./hazard-rules.ts";
import { Facts } from "./rdna/facts.ts";
import { makeWatchers } from "./rdna/rules.ts";
import type { Watcher } from "./rdna/watcher.ts";
import { nameOf, OPERAND_CODES, type RegisterUse } from "./registers.ts";

const enum Clause {
  None,
  Scalar,
  Vector,
  /** A vector clause of which only the last `NEAR` instructions are held against the next. */
  NearVector,
}

/**
 * The manual gives the clause rule for scalar memory. For vector memory the evidence is LLVM, which looks back this
 * far and no further. Code that asks for XNACK is held to the whole clause; code that only allows it, to this much.
 */
const NEAR = 5;

const enum VcczEffect {
  None,
  Renews,
  Spoils,
  Reads,
}

export interface HazardPlan {
  /** Pairs: a stamp's index, and how many wait states must have passed since it was made. */
  readonly needs: readonly number[];
  /** The registers that it stamps, and the index of its cause's first stamp. */
  readonly befallen: readonly number[];
  readonly firstStamp: number;
  /** How many wait states the instruction is worth. */
  readonly length: number;
  readonly clause: Clause;
  readonly vccz: VcczEffect;
  /** Null on GCN. */
  readonly facts: Facts | null;
}

export function hazardPlan(instruction: Instruction, use: RegisterUse, rules: HazardRules, target: Target): HazardPlan {
  const { opcode, immediate } = instruction;
  const needs: number[] = [];
  for (const { cause, waitStates, registers } of rules(opcode)) {
    for (const register of registers(instruction, use)) needs.push(cause * OPERAND_CODES + register, waitStates);
  }
  const [cause, befallen] = causeOf(instruction, use);
  const replays = target.xnack === "on" || target.xnack === "any";
  const vector = isRdna(target.generation) ? Clause.None : target.xnack === "on" ? Clause.Vector : Clause.NearVector;
  const clause = opcode.format === Format.Smem ? Clause.Scalar : isVectorMemory(opcode) ? vector : Clause.None;
  return {
    needs,
    befallen,
    firstStamp: cause * OPERAND_CODES,
    length: opcode.name === "s_nop" ? (immediate & (target.generation >= Generation.Gfx8 ? 15 : 7)) + 1 : 1,
    clause: replays ? clause : Clause.None,
    vccz: vcczEffect(instruction, use, target),
    facts: isRdna(target.generation) ? new Facts(instruction, use, target) : null,
  };
}

/** Two errata of GCN that LLVM records: writing half of VCC leaves VCCZ as it was, and before gfx8 a scalar load corrupts it. */
function vcczEffect({ opcode }: Instruction, { writes }: RegisterUse, target: Target): VcczEffect {
  if (isRdna(target.generation)) return VcczEffect.None;
  if (opcode.format === Format.Sopp && opcode.name.startsWith("s_cbranch_vcc")) return VcczEffect.Reads;
  if (opcode.format === Format.Smem && target.generation < Generation.Gfx8) return VcczEffect.Spoils;
  const halves = +writes.includes(Operand.Vcc) + +writes.includes(Operand.Vcc + 1);
  return halves === 0
    ? VcczEffect.None
    : halves * 32 < target.features.waveSize
      ? VcczEffect.Spoils
      : VcczEffect.Renews;
}

/** Longer than any rule waits. */
const LONG_AGO = 16;

export class Hazards {
  private clock = 0;
  private readonly stamps = new Float64Array(Cause.Count * OPERAND_CODES);
  private vcczIsStale = false;

  private clause = Clause.None;
  private clauseStart = 0;
  /** The time of the clause's last instruction that writes a register. */
  private lastClauseWrite = 0;
  /** A register that the clause both reads and writes, and the time of the earlier of the two. */
  private overlap: number = Operand.None;
  private overlapSince = 0;
  /** By register, when a clause last read it, and then when one last wrote it. */
  private readonly clauseUses = new Float64Array(2 * OPERAND_CODES);

  private watchers: readonly Watcher[] = [];

  reset(target: Target, isShader: boolean): void {
    this.watchers = makeWatchers(target, isShader);
    this.clock += LONG_AGO;
    this.clause = Clause.None;
    this.vcczIsStale = false;
  }

  check(wave: Wave, plan: HazardPlan, use: RegisterUse): void {
    const { needs, befallen, facts } = plan;
    if (facts !== null) {
      if (facts.fault !== null) wave.machine.breakRule(facts.fault);
      for (let i = 0; i < this.watchers.length; i++) this.watchers[i](facts, wave.machine);
    }
    for (let i = 0; i < needs.length; i += 2) {
      const passed = this.clock - this.stamps[needs[i]];
      if (passed < needs[i + 1]) reportWait(wave.machine, needs[i], needs[i + 1], passed);
    }
    if (plan.clause === Clause.None) this.clause = Clause.None;
    else this.extendClause(wave.machine, plan.clause, use);
    if (plan.vccz !== VcczEffect.None) this.trackVccz(wave, plan.vccz);
    this.clock += plan.length;
    for (let i = 0; i < befallen.length; i++) this.stamps[plan.firstStamp + befallen[i]] = this.clock;
  }

  /**
   * With XNACK a run of memory instructions of one kind may be replayed from its start, so none may overwrite what any
   * of them reads. The first that returns data is replayed before it has written anything.
   */
  private extendClause(machine: Machine, clause: Clause, { reads, writes }: RegisterUse): void {
    const { clock, clauseUses: uses } = this;
    if (clause !== this.clause) this.clauseStart = clock;
    this.clause = clause;
    for (let i = 0; i < reads.length; i++) {
      uses[reads[i]] = clock;
      this.noteOverlap(reads[i], uses[OPERAND_CODES + reads[i]]);
    }
    for (let i = 0; i < writes.length; i++) {
      uses[OPERAND_CODES + writes[i]] = clock;
      this.noteOverlap(writes[i], uses[writes[i]]);
    }
    const start = clause === Clause.NearVector ? Math.max(this.clauseStart, clock - NEAR) : this.clauseStart;
    if (this.lastClauseWrite >= start && this.overlapSince >= start) {
      const name = nameOf(machine, this.overlap);
      machine.breakRule(`this clause of memory instructions reads and writes ${name}, so XNACK cannot replay it`);
    }
    if (writes.length > 0) this.lastClauseWrite = clock;
  }

  private noteOverlap(register: number, since: number): void {
    if (since <= this.overlapSince) return;
    this.overlap = register;
    this.overlapSince = since;
  }

  private trackVccz({ machine, counters }: Wave, effect: VcczEffect): void {
    if (effect === VcczEffect.Reads) {
      if (!this.vcczIsStale) return;
      machine.breakRule("vccz is stale: write all of vcc after a write of one half, or a scalar load before gfx8");
    } else {
      const loadPending = machine.target.generation < Generation.Gfx8 && (counters.busy & (1 << Queue.Scalar)) !== 0;
      this.vcczIsStale = effect === VcczEffect.Spoils || loadPending;
    }
  }
}

function reportWait(machine: Machine, stamp: number, needed: number, passed: number): void {
  const cause: Cause = Math.floor(stamp / OPERAND_CODES);
  const register = stamp % OPERAND_CODES;
  const name = cause === Cause.SetRegister ? `hardware register ${register}` : nameOf(machine, register);
  const event = ["a vector instruction writes", "a scalar instruction writes", "s_setreg writes", "a wide store reads"];
  const states = `${needed} wait state${needed === 1 ? "" : "s"}`;
  machine.breakRule(`this needs ${states} after ${event[cause]} ${name}, but has ${passed}`);
}
