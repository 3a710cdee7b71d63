/** Selection of the intrinsics that only gfx11 or gfx12 has, and that need more than a row of the table. */
import type { Value } from "../../../ir/value.ts";
import { Modifier, Operand } from "../../../isa/gcn/instruction.ts";
import { registersOfType } from "../../../isa/gcn/operands.ts";
import { Generation } from "../../../target/chips.ts";
import { Bank, Memory, type Ref } from "../machine.ts";
import { awaitBarrier, finishGds, signalBarrier } from "./memory-model.ts";
import { newAccess } from "./resource-data.ts";
import { type Selector, wordsIn } from "./selector.ts";

/** gfx12 waits for the event only when asked to; gfx11 does unless told not to. */
const EXPORT_READY = 2;
/** For `v_perm_b32`: each byte of the second source in its own place. The first source's are numbered from 4. */
const OWN_BYTES = 0x03020100;

/** Null when it is no such intrinsic. */
export function selectRdnaIntrinsic(s: Selector, value: Value): Ref | null {
  const short = value.intrinsic.name.slice("amdgcn.".length);
  const name = short.replaceAll(".", "_");
  if (/^cvt\..*[fb][pf]8/.test(short)) return convertEightBits(s, value, `v_${name}`);
  switch (short) {
    case "s.barrier.signal":
    case "s.barrier.wait":
      s.require(name, value);
      if (s.bitField(value, 0, 16) !== 0xffff) throw s.unsupported("a barrier but the work-group's", value);
      if (short.endsWith("signal")) signalBarrier(s);
      else awaitBarrier(s);
      return Operand.None;
    case "s.wait.event.export.ready":
      s.effect(s.require("s_wait_event", value).name).immediate =
        s.fn.target.generation >= Generation.Gfx12 ? EXPORT_READY : 0;
      return Operand.None;
    case "s.sleep.var":
      return s.effect(s.require(name, value).name, Operand.None, s.sgpr(s.ref(value.args[0]))).dst;
    case "global.load.tr.b64":
    case "global.load.tr.b128":
    case "global.atomic.ordered.add.b64":
      return accessGlobal(s, value, name);
    case "ds.add.gs.reg.rtn":
    case "ds.sub.gs.reg.rtn":
      return countStreamOutput(s, value, name);
    default:
      return null;
  }
}

/** The last operand picks a byte of the register, or a half of it for a pair of values. */
function convertEightBits(s: Selector, value: Value, name: string): Ref {
  const { args } = value;
  s.require(name, value);
  const bytes = name.startsWith("v_cvt_pk_") ? 2 : 1;
  const start = bytes * s.immediate(value, args.length - 1);
  if (start >>> 0 > 3) throw s.source.error(`llvm.${value.intrinsic.name} must select a byte from 0 to 3`, value);
  if (args.length === 2) {
    const word = s.ref(args[0]);
    return s.valu(name, start === 0 ? s.vgpr(word) : s.valu("v_lshrrev_b32", s.constant(8 * start), word));
  }
  const converted = s.valu(name, s.vgpr(s.ref(args[0])), s.vgpr(s.ref(args[1])));
  const field = (bytes === 1 ? 0xff : 0xffff) << (8 * start);
  const choice = (OWN_BYTES & ~field) | ((0x0504 << (8 * start)) & field);
  return s.valu("v_perm_b32", converted, s.ref(args[2]), s.constant(choice));
}

function accessGlobal(s: Selector, value: Value, name: string): Ref {
  const { fn } = s;
  const access = newAccess(s, value, name, 0);
  const words = registersOfType(fn.set, access.opcode.results[0]);
  if (words !== wordsIn(value.type)) {
    throw s.unsupported(`llvm.${value.intrinsic.name} on this type, with ${s.features.waveSize} lanes,`, value);
  }
  access.src0 = s.vgpr(s.ref(value.args[0]));
  if (value.args.length > 1) {
    access.src1 = s.vgpr(s.ref(value.args[1]));
    // The ordered addition has no form without a result.
    access.modifiers |= Modifier.Glc;
  }
  access.dst = fn.newRegister(Bank.Vector, words);
  return s.append(access).dst;
}

/** gfx11 keeps the counters of stream output in registers beside GDS. The old value comes as 64 bits. */
function countStreamOutput(s: Selector, value: Value, name: string): Ref {
  s.require(name, value);
  const amount = s.vgpr(s.ref(value.args[0]));
  const count = s.effect(name, s.fn.newRegister(Bank.Vector, 2), Operand.None, amount);
  count.immediate = s.bitField(value, 1, 16);
  count.modifiers = Modifier.Gds;
  count.memory = Memory.All;
  finishGds(s);
  return s.carry(value, s.split(count.dst).slice(0, wordsIn(value.type)));
}
