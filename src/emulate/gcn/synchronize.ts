/** The instructions with which a wave waits: for its own memory operations, or for the rest of its work-group. */
import { type Instruction, Operand } from "../../isa/gcn/instruction.ts";
import { awaitedCounts, outstandingAfter } from "./checks/counters.ts";
import { notEmulated } from "./machine.ts";
import { type Action, type Wave, WaveState } from "./wave.ts";

export function compileWait(instruction: Instruction): Action | undefined {
  const counts = awaitedCounts(instruction);
  if (counts === undefined) return undefined;
  const { opcode, src0 } = instruction;
  if (src0 !== Operand.None && src0 !== Operand.Zero) throw notEmulated(`${opcode.mnemonic} with a register`);
  const outstanding = outstandingAfter(counts);
  return (wave) => (wave.cycle = wave.counters.wait(outstanding, wave.cycle));
}

const WORK_GROUP_BARRIER = -1;

/** `source` is the place of the first operand. */
export function compileBarrier({ opcode, immediate }: Instruction, source: number): Action | undefined {
  const expectWorkGroup = (barrier: number): void => {
    if (barrier !== WORK_GROUP_BARRIER) throw notEmulated(`barrier ${barrier}`);
  };
  switch (opcode.name) {
    case "s_barrier":
      return (wave) => (wave.state = WaveState.AtBarrier);
    case "s_barrier_signal":
    case "s_barrier_signal_isfirst":
      return (wave) => {
        expectWorkGroup(wave.words[source]);
        const isFirst = wave.machine.waves.every((other) => other.barrierSignals <= wave.barrierSignals);
        if (opcode.name.endsWith("isfirst")) wave.words[Operand.Scc] = +isFirst;
        signal(wave);
      };
    case "s_barrier_wait":
      expectWorkGroup((immediate << 16) >> 16);
      return wait;
    default:
      return undefined;
  }
}

function isComplete({ machine, barrierWaits }: Wave): boolean {
  return machine.waves.every((other) => other.barrierSignals >= barrierWaits);
}

function signal(wave: Wave): void {
  const { machine } = wave;
  if (wave.barrierSignals++ > wave.barrierWaits && machine.waves.length > 1) {
    machine.breakRule("the wave signals the barrier again without having waited for it");
  }
  for (const other of machine.waves) {
    if (other.state === WaveState.AtBarrier && isComplete(other)) other.state = WaveState.Running;
  }
}

function wait(wave: Wave): void {
  const { machine } = wave;
  if (++wave.barrierWaits > wave.barrierSignals && machine.waves.length > 1) {
    machine.breakRule("the wave waits for a barrier that it has not signalled");
  }
  if (!isComplete(wave)) wave.state = WaveState.AtBarrier;
}
