/** Data that moves between lanes, and the few other vector instructions that are no function of one lane's sources. */
import { Encoding, type Instruction, Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { OperandType } from "../../../isa/gcn/opcode.ts";
import { LaunchFault } from "../../../launch/launch.ts";
import { Generation } from "../../../target/chips.ts";
import { notEmulated } from "../machine.ts";
import { sequence, sourcePlace } from "../sources.ts";
import { type Action, Area, ROW, vgprPlace } from "../wave.ts";
import { funnel } from "./bits.ts";
import { sumDifferences } from "./integer.ts";

export function compileIrregular({ opcode, dst, src0, src1, src2, opSel }: Instruction): Action | undefined {
  const stages: Action[] = [];
  const a = sourcePlace(src0, opcode.sources[0] ?? OperandType.B32, false, 0, stages);
  const b = sourcePlace(src1, OperandType.B32, false, 1, stages);
  const aSpread = src0 >= Operand.Vgpr0 ? ROW - 1 : 0;
  const bSpread = src1 >= Operand.Vgpr0 ? ROW - 1 : 0;
  const row = vgprPlace(dst);
  const actions: Record<string, Action | undefined> = {
    v_nop: () => {},
    v_clrexcp: () => {},
    v_pipeflush: () => {},
    v_readlane_b32: ({ words, machine }) => (words[dst] = words[a + (words[b] & (machine.waveSize - 1) & aSpread)]),
    v_writelane_b32: ({ words, machine }) => (words[row + (words[b] & (machine.waveSize - 1))] = words[a]),
    v_readfirstlane_b32: (wave) => {
      wave.listActiveLanes();
      wave.words[dst] = wave.words[a + (wave.laneCount === 0 ? 0 : wave.lanes[0] & aSpread)];
    },
    v_swap_b32: (wave) => {
      wave.listActiveLanes();
      const { words } = wave;
      for (const lane of wave.lanes.subarray(0, wave.laneCount)) {
        [words[row + lane], words[a + lane]] = [words[a + lane], words[row + lane]];
      }
    },
    v_swap_b16: (wave) => {
      wave.listActiveLanes();
      const halves = new Uint16Array(wave.words.buffer, wave.words.byteOffset);
      for (const lane of wave.lanes.subarray(0, wave.laneCount)) {
        const [x, y] = [2 * (row + lane) + (opSel >> 3), 2 * (a + lane) + (opSel & 1)];
        [halves[x], halves[y]] = [halves[y], halves[x]];
      }
    },
    v_mqsad_u32_u8: (wave) => {
      wave.listActiveLanes();
      const { words } = wave;
      for (const lane of wave.lanes.subarray(0, wave.laneCount)) {
        const low = a + (lane & aSpread);
        for (let i = 0; i < 4; i++) {
          const window = funnel(words[low + aSpread + 1], words[low], 8 * i);
          const sum = sumDifferences(window, words[b + (lane & bSpread)], 8, true);
          words[row + i * ROW + lane] = words[vgprPlace(src2 + i) + lane] + sum;
        }
      }
    },
  };
  const action = actions[opcode.name];
  return action && sequence([...stages, action]);
}

/** The `v_permlane` instructions. Those of sixteen lanes have four bits for each lane in two scalars, or in a VGPR. */
export function compilePermute({ opcode, dst, src0, src1, src2, opSel }: Instruction): Action {
  const stages: Action[] = [];
  const low = sourcePlace(src1, OperandType.B32, false, 1, stages);
  const high = sourcePlace(src2, OperandType.B32, false, 2, stages);
  const swapsHalves = opcode.name === "v_permlane64_b32";
  const crossing = opcode.name.startsWith("v_permlanex") ? 16 : 0;
  const fetchesInactive = swapsHalves || (opSel & 1) !== 0;
  const readsZero = (opSel & 2) !== 0;
  const [from, to] = [vgprPlace(src0), vgprPlace(dst)];
  stages.push((wave) => {
    if (swapsHalves && wave.machine.waveSize === 32) return;
    wave.listActiveLanes();
    const { words, lanes, laneCount } = wave;
    words.copyWithin(Area.StagedResult, from, from + ROW);
    for (let k = 0; k < laneCount; k++) {
      const lane = lanes[k];
      const select = src1 >= Operand.Vgpr0 ? words[low + lane] : words[lane & 8 ? high : low] >> (4 * (lane & 7));
      const other = swapsHalves ? lane ^ 32 : ((lane & ~15) ^ crossing) | (select & 15);
      if (fetchesInactive || wave.isActive(other)) words[to + lane] = words[Area.StagedResult + other];
      else if (readsZero) words[to + lane] = 0;
    }
  });
  return sequence(stages);
}

const NO_LANE = -1;

/** The lane that `lane` reads under a DPP control. A row is sixteen lanes. */
function dppSource(control: number, lane: number, isRdna: boolean): number {
  const rowStart = lane & ~15;
  const inRow = (position: number): number => (position >= 0 && position < 16 ? rowStart + position : NO_LANE);
  const count = control & 15;
  if (control <= 0xff) return (lane & ~3) | ((control >> (2 * (lane & 3))) & 3);
  if (control > 0x100 && control <= 0x10f) return inRow((lane & 15) + count);
  if (control > 0x110 && control <= 0x11f) return inRow((lane & 15) - count);
  if (control > 0x120 && control <= 0x12f) return inRow((lane - count) & 15);
  if (isRdna && control >= 0x150 && control <= 0x15f) return inRow(count);
  if (isRdna && control >= 0x160 && control <= 0x16f) return lane ^ count;
  if (isRdna && control !== 0x140 && control !== 0x141) {
    throw new LaunchFault(`RDNA has no DPP control 0x${control.toString(16)}`);
  }
  switch (control) {
    case 0x130: // wave_shl
      return lane < 63 ? lane + 1 : NO_LANE;
    case 0x134: // wave_rol
      return (lane + 1) & 63;
    case 0x138: // wave_shr
      return lane > 0 ? lane - 1 : NO_LANE;
    case 0x13c: // wave_ror
      return (lane - 1) & 63;
    case 0x140: // row_mirror
      return lane ^ 15;
    case 0x141: // row_half_mirror
      return lane ^ 7;
    case 0x142: // row_bcast:15
      return lane >= 16 ? rowStart - 1 : NO_LANE;
    case 0x143: // row_bcast:31
      return lane >= 32 ? 31 : NO_LANE;
    default:
      throw notEmulated(`DPP control 0x${control.toString(16)}`);
  }
}

/**
 * DPP's stage: shuffles the row at `from` into `to`, and narrows the wave's list of lanes to those that are written. A
 * lane whose source is missing or inactive reads zero under `bound_ctrl`, and otherwise is not written. DPP8
 * always reads zero.
 */
export function shuffleLanes(
  { opcode, encoding, dppControl, rowMask, bankMask, modifiers }: Instruction,
  from: number,
  to: number,
): Action {
  const isDpp8 = encoding === Encoding.Dpp8 || encoding === Encoding.Vop3Dpp8;
  const sources = Int32Array.from({ length: ROW }, (_, lane) =>
    isDpp8
      ? (lane & ~7) | ((dppControl >> (3 * (lane & 7))) & 7)
      : dppSource(dppControl, lane, opcode.generation >= Generation.Gfx10),
  );
  const readsZero = isDpp8 || (modifiers & Modifier.BoundControl) !== 0;
  const fetchesInactive = (modifiers & Modifier.FetchInactive) !== 0;
  return (wave) => {
    const { words, lanes, laneCount } = wave;
    let low = 0;
    let high = 0;
    for (let k = 0; k < laneCount; k++) {
      const lane = lanes[k];
      if (((rowMask >> (lane >> 4)) & (bankMask >> ((lane >> 2) & 3)) & 1) === 0) continue;
      const isValid = sources[lane] !== NO_LANE && (fetchesInactive || wave.isActive(sources[lane]));
      if (!isValid && !readsZero) continue;
      words[to + lane] = isValid ? words[from + sources[lane]] : 0;
      if (lane < 32) low |= 1 << lane;
      else high |= 1 << lane;
    }
    wave.listLanes(low, high);
  };
}
