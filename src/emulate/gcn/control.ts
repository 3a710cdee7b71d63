/** Branches, calls, messages and the hardware registers. */
import { type Instruction, Operand } from "../../isa/gcn/instruction.ts";
import { LaunchFault } from "../../launch/launch.ts";
import { addressOf, highWord, LOCAL_APERTURE, lowWord, PRIVATE_APERTURE } from "../../launch/memory.ts";
import { Generation } from "../../target/chips.ts";
import { lowOnes, signExtend } from "./alu/bits.ts";
import { Queue } from "./checks/counters.ts";
import { DEALLOCATE_MESSAGE } from "./checks/rdna/rules.ts";
import type { RegisterUse } from "./checks/registers.ts";
import { notEmulated } from "./machine.ts";
import { sequence, sourcePlace } from "./sources.ts";
import { compileBarrier, compileWait } from "./synchronize.ts";
import { TAKEN_BRANCH_CYCLES } from "./timing.ts";
import { type Action, Mode, type Wave, WaveState } from "./wave.ts";

const enum HardwareRegister {
  Mode = 1,
  Status = 2,
  HardwareId = 4,
  MemoryBases = 15,
  FlatScratchLow = 20,
  FlatScratchHigh = 21,
  RdnaHardwareId = 23,
  Cycles = 29,
  CyclesHigh = 30,
}

const DEBUG_TRAP = 3;
const INTERRUPT_MESSAGE = 1;
const REAL_TIME_MESSAGE = 131;

export function compileControl(instruction: Instruction, use: RegisterUse): Action | undefined {
  const { opcode, src0 } = instruction;
  const stages: Action[] = [];
  const source = sourcePlace(src0, opcode.sources[0], false, 0, stages);
  const action =
    compileJump(instruction, source) ??
    compileState(instruction, source) ??
    compileWait(instruction) ??
    compileBarrier(instruction, source) ??
    compileFlow(instruction, use);
  return action && sequence([...stages, action]);
}

function compileJump({ opcode, dst, immediate }: Instruction, source: number): Action | undefined {
  const distance = 4 * signExtend(immediate, 16);
  const jump = (wave: Wave, pc: number): void => {
    wave.pc = pc;
    wave.cycle += TAKEN_BRANCH_CYCLES;
  };
  const savePc: Action = ({ words, pc, machine }) => {
    words[dst] = lowWord(machine.program.base + pc);
    words[dst + 1] = highWord(machine.program.base + pc);
  };
  const branchIf =
    (taken: (wave: Wave) => boolean): Action =>
    (wave) => {
      if (taken(wave)) jump(wave, wave.pc + distance);
    };
  switch (opcode.name) {
    case "s_branch":
      return branchIf(() => true);
    case "s_cbranch_scc0":
      return branchIf((wave) => wave.words[Operand.Scc] === 0);
    case "s_cbranch_scc1":
      return branchIf((wave) => wave.words[Operand.Scc] !== 0);
    case "s_cbranch_vccz":
      return branchIf((wave) => wave.isEmpty(Operand.Vcc));
    case "s_cbranch_vccnz":
      return branchIf((wave) => !wave.isEmpty(Operand.Vcc));
    case "s_cbranch_execz":
      return branchIf((wave) => wave.isEmpty(Operand.Exec));
    case "s_cbranch_execnz":
      return branchIf((wave) => !wave.isEmpty(Operand.Exec));
    case "s_getpc_b64":
      return savePc;
    case "s_call_b64":
      return sequence([savePc, branchIf(() => true)]);
    case "s_setpc_b64":
    case "s_swappc_b64":
      return (wave) => {
        const pc = wave.machine.program.pcOf(addressOf(wave.words[source], wave.words[source + 1]));
        if (dst !== Operand.None) savePc(wave);
        jump(wave, pc);
      };
    default:
      return undefined;
  }
}

function compileState({ opcode, dst, immediate }: Instruction, source: number): Action | undefined {
  const register: HardwareRegister = immediate & 63;
  const start = (immediate >> 6) & 31;
  const field = lowOnes(((immediate >> 11) & 31) + 1) << start;
  const setM0 = ({ words }: Wave, mask: number, bits: number): void => {
    words[Operand.M0] = (words[Operand.M0] & ~mask) | (bits & mask);
  };
  switch (opcode.name) {
    case "s_getreg_b32":
      return (wave) => (wave.words[dst] = (readHardwareRegister(wave, register) & field) >>> start);
    case "s_setreg_b32":
    case "s_setreg_imm32_b32":
      if (isFlatScratch(register) && opcode.generation >= Generation.Gfx10 && opcode.generation < Generation.Gfx11) {
        const word = register - HardwareRegister.FlatScratchLow;
        return ({ flatScratch, words }) =>
          (flatScratch[word] = (flatScratch[word] & ~field) | ((words[source] << start) & field));
      }
      if (register !== HardwareRegister.Mode) throw notEmulated(`writing hardware register ${register}`);
      return (wave) => {
        wave.setMode((wave.mode & ~field) | ((wave.words[source] << start) & field));
        if (wave.mode & Mode.SkipVectors) throw notEmulated("VSKIP");
      };
    case "s_round_mode":
      return (wave) => wave.setMode((wave.mode & ~Mode.Rounding) | (immediate & 15));
    case "s_denorm_mode":
      return (wave) => wave.setMode((wave.mode & ~Mode.Denormals) | ((immediate & 15) << 4));
    case "s_set_gpr_idx_on":
      return (wave) => {
        setM0(wave, 0xf0ff, (immediate << 12) | (wave.words[source] & 0xff));
        wave.setMode(wave.mode | Mode.Indexing);
      };
    case "s_set_gpr_idx_off":
      return (wave) => wave.setMode(wave.mode & ~Mode.Indexing);
    case "s_set_gpr_idx_idx":
      return (wave) => setM0(wave, 0xff, wave.words[source]);
    case "s_set_gpr_idx_mode":
      return (wave) => setM0(wave, 0xf000, immediate << 12);
    default:
      return undefined;
  }
}

function isFlatScratch(register: HardwareRegister): boolean {
  return register === HardwareRegister.FlatScratchLow || register === HardwareRegister.FlatScratchHigh;
}

function readHardwareRegister(wave: Wave, register: HardwareRegister): number {
  const { generation } = wave.machine.target;
  if (generation >= Generation.Gfx10) {
    if (isFlatScratch(register)) return wave.flatScratch[register - HardwareRegister.FlatScratchLow];
    if (register === HardwareRegister.RdnaHardwareId) return (wave.index >> 2) | ((wave.index & 3) << 8);
    if (register === HardwareRegister.Cycles)
      return lowWord(wave.cycle) & (generation < Generation.Gfx12 ? 0xfffff : -1);
    if (register === HardwareRegister.CyclesHigh && generation >= Generation.Gfx12) return highWord(wave.cycle);
  }
  if (register === HardwareRegister.Mode) return wave.mode;
  if (register === HardwareRegister.Status) {
    const valid = 1 << 16;
    return wave.words[Operand.Scc] | (+wave.isEmpty(Operand.Exec) << 9) | (+wave.isEmpty(Operand.Vcc) << 10) | valid;
  }
  // A work-group's waves go round the four SIMDs of one compute unit.
  if (register === HardwareRegister.HardwareId && generation < Generation.Gfx10)
    return (wave.index >> 2) | ((wave.index & 3) << 4);
  if (register === HardwareRegister.MemoryBases && generation >= Generation.Gfx9) {
    return LOCAL_APERTURE | (PRIVATE_APERTURE >>> 16);
  }
  throw notEmulated(`reading hardware register ${register}`);
}

function compileFlow({ opcode, dst, immediate }: Instruction, { writes }: RegisterUse): Action | undefined {
  const nothing: Action = () => {};
  switch (opcode.name) {
    case "s_sleep":
    case "s_sleep_var":
      return (wave) => (wave.state = WaveState.Yielding);
    case "s_endpgm":
      return (wave) => (wave.state = WaveState.Ended);
    case "s_trap":
      if (immediate === DEBUG_TRAP) return nothing;
      return () => {
        throw new LaunchFault("the kernel trapped");
      };
    case "s_code_end":
      return () => {
        throw new LaunchFault("the wave has run into the padding after the code");
      };
    case "s_sendmsg_rtn_b32":
    case "s_sendmsg_rtn_b64":
      if (immediate !== REAL_TIME_MESSAGE) return undefined;
      return ({ words, counters, cycle }) => {
        words[dst] = lowWord(cycle);
        if (writes.length > 1) words[dst + 1] = highWord(cycle);
        counters.issue(Queue.Scalar, writes, cycle);
      };
    case "s_sendmsg":
      if (immediate === DEALLOCATE_MESSAGE && opcode.generation >= Generation.Gfx11) return nothing;
      return (immediate & 15) === INTERRUPT_MESSAGE ? nothing : undefined;
    // No debugger is attached, so its branches are never taken.
    case "s_cbranch_cdbgsys":
    case "s_cbranch_cdbguser":
    case "s_cbranch_cdbgsys_or_user":
    case "s_cbranch_cdbgsys_and_user":
    case "s_nop":
    case "s_wakeup":
    case "s_setprio":
    case "s_icache_inv":
    case "s_incperflevel":
    case "s_decperflevel":
    case "s_ttracedata":
    case "s_ttracedata_imm":
    case "s_version":
    case "s_inst_prefetch":
    case "s_wait_event":
    case "s_delay_alu":
    case "s_clause":
    case "s_waitcnt_depctr":
      return nothing;
    default:
      return undefined;
  }
}
