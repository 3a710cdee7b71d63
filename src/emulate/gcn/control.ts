/** Branches, calls, waits, barriers and the hardware registers. */
import { type Instruction, Operand } from "../../isa/gcn/instruction.ts";
import { unpackWaitcnt, waitcntMaxima } from "../../isa/gcn/waitcnt.ts";
import { LaunchFault } from "../../launch/launch.ts";
import { addressOf, highWord, LOCAL_APERTURE, lowWord, PRIVATE_APERTURE } from "../../launch/memory.ts";
import { Generation } from "../../target/chips.ts";
import { lowOnes, signExtend } from "./alu/bits.ts";
import { outstandingAfter } from "./checks/counters.ts";
import { notEmulated } from "./machine.ts";
import { sequence, sourcePlace } from "./sources.ts";
import { TAKEN_BRANCH_CYCLES } from "./timing.ts";
import { type Action, Mode, type Wave, WaveState } from "./wave.ts";

const enum HardwareRegister {
  Mode = 1,
  Status = 2,
  HardwareId = 4,
  MemoryBases = 15,
}

const DEBUG_TRAP = 3;
const INTERRUPT_MESSAGE = 1;

export function compileControl(instruction: Instruction): Action | undefined {
  const { opcode, src0 } = instruction;
  const stages: Action[] = [];
  const source = sourcePlace(src0, opcode.sources[0], false, 0, stages);
  const action = compileJump(instruction, source) ?? compileState(instruction, source) ?? compileFlow(instruction);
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
      if (register !== HardwareRegister.Mode) throw notEmulated(`writing hardware register ${register}`);
      return (wave) => {
        wave.setMode((wave.mode & ~field) | ((wave.words[source] << start) & field));
        if (wave.mode & Mode.SkipVectors) throw notEmulated("VSKIP");
      };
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

function readHardwareRegister(wave: Wave, register: HardwareRegister): number {
  if (register === HardwareRegister.Mode) return wave.mode;
  if (register === HardwareRegister.Status) {
    const valid = 1 << 16;
    return wave.words[Operand.Scc] | (+wave.isEmpty(Operand.Exec) << 9) | (+wave.isEmpty(Operand.Vcc) << 10) | valid;
  }
  // A work-group's waves go round the four SIMDs of one compute unit.
  if (register === HardwareRegister.HardwareId) return (wave.index >> 2) | ((wave.index & 3) << 4);
  if (register === HardwareRegister.MemoryBases && wave.machine.target.generation >= Generation.Gfx9) {
    return LOCAL_APERTURE | (PRIVATE_APERTURE >>> 16);
  }
  throw notEmulated(`reading hardware register ${register}`);
}

function compileFlow({ opcode, immediate }: Instruction): Action | undefined {
  const nothing: Action = () => {};
  switch (opcode.name) {
    case "s_waitcnt": {
      const { generation } = opcode;
      const outstanding = outstandingAfter(unpackWaitcnt(generation, immediate), waitcntMaxima(generation));
      return (wave) => (wave.cycle = wave.counters.wait(outstanding, wave.cycle));
    }
    case "s_barrier":
      return (wave) => (wave.state = WaveState.AtBarrier);
    case "s_sleep":
      return (wave) => (wave.state = WaveState.Yielding);
    case "s_endpgm":
      return (wave) => (wave.state = WaveState.Ended);
    case "s_trap":
      if (immediate === DEBUG_TRAP) return nothing;
      return () => {
        throw new LaunchFault("the kernel trapped");
      };
    case "s_sendmsg":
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
      return nothing;
    default:
      return undefined;
  }
}
