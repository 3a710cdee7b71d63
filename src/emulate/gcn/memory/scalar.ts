/** SMRD and SMEM instructions. They move aligned words, and on gfx12 also load bytes and halves. */
import { type Instruction, Operand } from "../../../isa/gcn/instruction.ts";
import { Trait } from "../../../isa/gcn/opcode.ts";
import { addressOf, highWord, lowWord } from "../../../launch/memory.ts";
import type { Target } from "../../../target/target.ts";
import { Queue } from "../checks/counters.ts";
import type { RegisterUse } from "../checks/registers.ts";
import { notEmulated } from "../machine.ts";
import { type Action, ROW, STAGED_OPERAND, vgprPlace, type Wave } from "../wave.ts";
import { accessAdjacent, addresses, checkAlignment, locate, NOWHERE } from "./access.ts";
import { namedTransfer } from "./transfer.ts";

/** Given the address and how many bytes from it are in the descriptor's range. */
type Access = (wave: Wave, address: number, room: number) => void;

export function compileScalarMemory(instruction: Instruction, use: RegisterUse, target: Target): Action {
  const { opcode, dst, src0: base, src1: offsetRegister, immediate } = instruction;
  if (opcode.name.startsWith("s_scratch_")) throw notEmulated(opcode.mnemonic);
  if (opcode.name.endsWith("time")) {
    return (wave) => {
      wave.words[dst] = lowWord(wave.cycle);
      wave.words[dst + 1] = highWord(wave.cycle);
      wave.counters.issue(Queue.Scalar, use.writes, wave.cycle);
    };
  }
  // What is left without these traits controls the caches, of which there are none.
  if ((opcode.traits & (Trait.Loads | Trait.Stores)) === 0) return () => {};
  const align = opcode.name.endsWith("byte") ? 1 : opcode.name.endsWith("short") ? 2 : 4;
  const isWordLoad = align === 4 && (opcode.traits & Trait.Stores) === 0;
  const access = isWordLoad ? loading(dst, use.writes.length) : inOneLane(instruction, use, target);
  const throughDescriptor = opcode.name.startsWith("s_buffer_");
  return (wave) => {
    const { words } = wave;
    const offset = (offsetRegister === Operand.None ? 0 : words[offsetRegister] >>> 0) + immediate;
    const address = addressOf(words[base], throughDescriptor ? words[base + 1] & 0xffff : words[base + 1]) + offset;
    const stride = (words[base + 1] >> 16) & 0x3fff;
    const room = throughDescriptor ? (words[base + 2] >>> 0) * Math.max(stride, 1) - offset : Infinity;
    checkAlignment(wave, address, align);
    access(wave, address - (address & (align - 1)), room);
    wave.counters.issue(Queue.Scalar, use.writes, wave.cycle);
  };
}

function loading(dst: number, count: number): Access {
  return (wave, address, room) => {
    const inRange = Math.max(0, Math.min(count, Math.ceil(room / 4)));
    const region = inRange > 0 ? locate(wave, address, 4 * inRange, false) : null;
    const first = region === null ? 0 : (address - region.base) >> 2;
    for (let i = 0; i < count; i++) wave.words[dst + i] = region !== null && i < inRange ? region.words[first + i] : 0;
  };
}

/** A store, an atomic or a narrow load is done as a vector one with a single lane, whose registers are the staging rows. */
function inOneLane(instruction: Instruction, { stored, writes }: RegisterUse, target: Target): Access {
  const transfer = namedTransfer(instruction, STAGED_OPERAND, STAGED_OPERAND, target);
  if (transfer === undefined) throw notEmulated(instruction.opcode.mnemonic);
  const staged = vgprPlace(STAGED_OPERAND);
  return (wave, address, room) => {
    stored.forEach((register, index) => (wave.words[staged + index * ROW] = wave.words[register]));
    wave.listLanes(1, 0);
    addresses[0] = room >= transfer.bytes ? address : NOWHERE;
    accessAdjacent(wave, transfer, 0, 1);
    writes.forEach((register, index) => (wave.words[register] = wave.words[staged + index * ROW]));
  };
}
