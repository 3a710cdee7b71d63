/** The target's intrinsics, but for exports: ids and sizes, barriers, textures and the other operations of shaders. */
import { Op } from "../../../ir/ops.ts";
import type { Value } from "../../../ir/value.ts";
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { ratWrite } from "../../../isa/terascale/build.ts";
import { CfOp } from "../../../isa/terascale/cf-table.ts";
import { FetchOp } from "../../../isa/terascale/fetch-table.ts";
import { RatOp } from "../../../isa/terascale/memory-ops.ts";
import { CfInstruction, FetchInstruction } from "../../../isa/terascale/program.ts";
import { Generation } from "../../../target/chips.ts";
import { ARGUMENT_BANK, GROUP_ID_GPR, LOCAL_ID_GPR } from "../../../target/terascale-abi.ts";
import { CHANNELS, Kind, Trait } from "../machine.ts";
import { constantWord, type Operand, ZERO } from "../operand.ts";
import type { MemorySelector } from "./memory.ts";
import { type Selector } from "./selector.ts";

/** In this order, three words each, they start the argument buffer. */
const GRID_SIZES = ["r600.read.ngroups", "r600.read.global.size", "r600.read.local.size"];
const OFFSET_BITS = 5;

const TEXTURE_OPS: Readonly<Record<string, FetchOp | undefined>> = {
  "r600.tex": FetchOp.TEX_SAMPLE,
  "r600.texc": FetchOp.TEX_SAMPLE_C,
  "r600.txl": FetchOp.TEX_SAMPLE_L,
  "r600.txlc": FetchOp.TEX_SAMPLE_C_L,
  "r600.txb": FetchOp.TEX_SAMPLE_LB,
  "r600.txbc": FetchOp.TEX_SAMPLE_C_LB,
  "r600.txf": FetchOp.TEX_LD,
  "r600.txq": FetchOp.TEX_GET_TEXTURE_RESINFO,
  "r600.ddx": FetchOp.TEX_GET_GRADIENTS_H,
  "r600.ddy": FetchOp.TEX_GET_GRADIENTS_V,
};

export function selectIntrinsic(s: Selector, memory: MemorySelector, call: Value): void {
  const { name } = call.intrinsic;
  const texture = TEXTURE_OPS[name];
  if (texture !== undefined) return selectTexture(s, call, texture);
  if (/\.[xyz]$/.test(name)) return s.define(call, readGrid(s, call, name.slice(0, -2), "xyz".indexOf(name.at(-1)!)));
  switch (name) {
    case "amdgcn.kernarg.segment.ptr":
      return s.define(call, ZERO);
    case "r600.group.barrier":
      requireEvergreen(s, call);
      memory.fence();
      s.effect(Kind.Barrier, AluOp.GROUP_BARRIER).traits = Trait.Ordered;
      return;
    case "r600.recipsqrt.clamped":
      checkOperands(s, call, 1, 32);
      return s.define(call, s.alu1(AluOp.RECIPSQRT_CLAMPED, s.float(call.args[0])));
    case "r600.kill":
      checkOperands(s, call, 1);
      s.fn.kills = true;
      s.effect(Kind.Kill, AluOp.KILLGT, ZERO, s.float(call.args[0])).traits = Trait.Ordered;
      return;
    case "r600.dot4": {
      checkOperands(s, call, 2, 32);
      const [a, b] = [floatsOf(s, call, 0), floatsOf(s, call, 1)];
      const sources = a.flatMap((word, i) => [word, b[i]]);
      const sum = s.newVariable();
      s.add(s.fn.newLongNode(Kind.Wide, AluOp.DOT4, [sum], sources));
      return s.define(call, sum);
    }
    case "r600.cube": {
      checkOperands(s, call, 1, 128);
      const [x, y, z] = floatsOf(s, call, 0);
      return s.defineWords(call, s.wide(AluOp.CUBE, 0, CHANNELS, [z, y, z, x, x, z, y, z]));
    }
    case "r600.store.stream.output":
      return selectStreamOutput(s, call);
    case "r600.rat.store.typed": {
      checkOperands(s, call, 3);
      requireEvergreen(s, call);
      const cf = ratWrite(CfOp.MEM_RAT, RatOp.STORE_TYPED, 0, 0, 15);
      cf.resource = fieldOf(s, call, 2, 16);
      return memory.write(cf, s.gather(vectorOf(s, call, 0)).concat(s.gather(vectorOf(s, call, 1))));
    }
    default:
      throw s.refuse(`llvm.${name}`, call);
  }
}

function readGrid(s: Selector, call: Value, name: string, axis: number): Operand {
  const size = GRID_SIZES.indexOf(name);
  if (size >= 0) return constantWord(ARGUMENT_BANK, 3 * size + axis);
  if (name === "r600.read.tidig" || name === "amdgcn.workitem.id") return s.input(LOCAL_ID_GPR, axis);
  if (name === "r600.read.tgid" || name === "amdgcn.workgroup.id") return s.input(GROUP_ID_GPR, axis);
  throw s.refuse(`llvm.${call.intrinsic.name}`, call);
}

function requireEvergreen(s: Selector, call: Value): void {
  if (s.fn.target.generation < Generation.Evergreen) throw s.refuse(`llvm.${call.intrinsic.name}`, call);
}

export function checkOperands(s: Selector, call: Value, count: number, resultBits: number = 0): void {
  if (call.args.length === count && call.type.bits === resultBits) return;
  throw s.fn.source.error(`llvm.${call.intrinsic.name} is called with the wrong signature`, call);
}

export function vectorOf(s: Selector, call: Value, index: number): Operand[] {
  if (call.args[index].type.bits === 32 * CHANNELS) return s.wordsOf(call.args[index]);
  throw s.fn.source.error(`operand ${index + 1} of llvm.${call.intrinsic.name} must be a vector of four words`, call);
}

function floatsOf(s: Selector, call: Value, index: number): Operand[] {
  const words = vectorOf(s, call, index);
  const vector = call.args[index];
  return vector.op === Op.Tuple ? vector.args.map((element) => s.float(element)) : words;
}

/** An operand that goes into a field of the instruction. */
export function fieldOf(s: Selector, call: Value, index: number, limit: number, least: number = 0): number {
  const { op, imm } = call.args[index];
  if (op === Op.Const && imm >= least && imm < limit) return imm;
  const range = `a constant from ${least} to ${limit - 1}`;
  throw s.fn.source.error(`operand ${index + 1} of llvm.${call.intrinsic.name} must be ${range}`, call);
}

function selectTexture(s: Selector, call: Value, op: FetchOp): void {
  checkOperands(s, call, 10, 128);
  const fetch = new FetchInstruction(op);
  const offset = (index: number): number => fieldOf(s, call, index, 1 << OFFSET_BITS, -16) & ((1 << OFFSET_BITS) - 1);
  [fetch.offsetX, fetch.offsetY, fetch.offsetZ] = [offset(1), offset(2), offset(3)];
  fetch.resource = fieldOf(s, call, 4, 256);
  fetch.sampler = fieldOf(s, call, 5, 32);
  for (let i = 0; i < CHANNELS; i++) fetch.coordinateTypes |= fieldOf(s, call, 6 + i, 2) << i;
  const sources = s.gatherSwizzled(vectorOf(s, call, 0));
  const results = s.newPack(CHANNELS);
  s.add(s.fn.newFetch(fetch, results, sources, 0));
  s.defineWords(call, results);
}

function selectStreamOutput(s: Selector, call: Value): void {
  checkOperands(s, call, 4);
  const first = s.fn.target.generation < Generation.Evergreen ? CfOp.MEM_STREAM0 : CfOp.MEM_STREAM0_BUF0;
  const cf = new CfInstruction(first + fieldOf(s, call, 2, 4));
  cf.arrayBase = fieldOf(s, call, 1, 1 << 13);
  cf.arraySize = 0xfff;
  cf.channelMask = fieldOf(s, call, 3, 16);
  s.add(s.fn.newControl(cf, s.gather(vectorOf(s, call, 0)), Trait.Ordered));
}
