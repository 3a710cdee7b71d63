/** The intrinsics that a work-item can run by itself, by name. `lanes.ts` has the rest. */
import { F32, F64, Kind, type Type } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { localId } from "../launch/grid.ts";
import { LaunchFault } from "../launch/launch.ts";
import { LOCAL_APERTURE, PRIVATE_APERTURE } from "../launch/memory.ts";
import { AddressSpace } from "../support/address-space.ts";
import { frexpExponent, frexpMantissa, ldexp } from "../support/float.ts";
import { accessBuffer, loadConstant, makeDescriptor } from "./buffers.ts";
import { type Datum, readBits, truth, unsigned, writeBits } from "./datum.ts";
import { divisionFixup, divisionScales, divisionStep } from "./division.ts";
import { FLOAT_INTRINSICS } from "./float-intrinsics.ts";
import type { FloatUnit } from "./floats.ts";
import { accessImage, fetchTexture, type Quad } from "./images.ts";
import { INTEGER_INTRINSICS } from "./integer-intrinsics.ts";
import { countOnes } from "./integers.ts";
import { SHADER_INTRINSICS } from "./shader-intrinsics.ts";
import type { WorkItem } from "./work-item.ts";

export type Implementation = (item: WorkItem, operands: readonly bigint[], value: Value) => Datum | number;

/** These end in `.x`, `.y` or `.z`. */
const ALONG_AXIS: Readonly<Record<string, ((item: WorkItem, axis: number) => number) | undefined>> = {
  "amdgcn.workitem.id": (item, axis) => localId(item.group, item.index, axis),
  "amdgcn.workgroup.id": (item, axis) => item.group.id[axis],
  "r600.read.tidig": (item, axis) => localId(item.group, item.index, axis),
  "r600.read.tgid": (item, axis) => item.group.id[axis],
  "r600.read.ngroups": (item, axis) => item.machine.dispatch.grid.groups[axis],
  "r600.read.global.size": (item, axis) => item.machine.dispatch.grid.global[axis],
  "r600.read.local.size": (item, axis) => item.machine.dispatch.grid.local[axis],
};

const nothing: Implementation = () => 0;
const clock: Implementation = (item) => item.machine.steps;

const IMPLEMENTATIONS: Readonly<Record<string, Implementation | undefined>> = {
  "amdgcn.kernarg.segment.ptr": (item) => argumentPointer(item, 0),
  "amdgcn.implicitarg.ptr": (item) => argumentPointer(item, item.machine.dispatch.hiddenOffset),
  "r600.implicitarg.ptr": (item) => argumentPointer(item, item.machine.dispatch.hiddenOffset),
  "amdgcn.dispatch.ptr": (item) => item.machine.dispatch.packet.base,
  "amdgcn.queue.ptr": (item) => item.machine.dispatch.queue.base,
  "amdgcn.dispatch.id": () => 0,
  "amdgcn.wavefrontsize": (item) => item.machine.waveSize,
  "amdgcn.groupstaticsize": (item) => item.machine.image.localBytes,
  "amdgcn.mbcnt.lo": (item, operands) => countBelow(item.lane, operands),
  "amdgcn.mbcnt.hi": (item, operands) => countBelow(item.lane - 32, operands),
  "amdgcn.is.shared": (item, [flat]) => truth(item.machine.map.spaceOf(flat) === AddressSpace.Local),
  "amdgcn.is.private": (item, [flat]) => truth(item.machine.map.spaceOf(flat) === AddressSpace.Private),
  "skerry.aperture": (_item, [space]) => (space === BigInt(AddressSpace.Local) ? LOCAL_APERTURE : PRIVATE_APERTURE),

  "amdgcn.class": (item, [a, mask], value) => truth((unitOf(item, value.args[0].type).classOf(a) & Number(mask)) !== 0),
  "amdgcn.frexp.mant": floatFunction((_unit, [x]) => frexpMantissa(x)),
  "amdgcn.frexp.exp": (item, [a], value) => frexpExponent(unitOf(item, value.args[0].type).read(a)),
  "amdgcn.div.fixup": floatFunction(({ format }, [x, y, z]) => divisionFixup(format, x, y, z)),
  "amdgcn.div.fmas": floatFunction(({ format }, [x, y, z], bits) => divisionStep(format, x, y, z, bits[3] !== 0n)),
  "amdgcn.div.scale": (item, [a, b, wantsNumerator], value) => {
    const unit = unitOf(item, value.type.fields[0]);
    const pair = [unit.read(a), unit.read(b)];
    if (pair.includes(0)) return [unit.write(NaN), 0n];
    const scales = divisionScales(unit.format, pair[0], pair[1]);
    const wanted = wantsNumerator === 0n ? 1 : 0;
    return [unit.write(ldexp(pair[wanted], scales[wanted])), truth(scales[0] !== scales[1])];
  },

  "amdgcn.make.buffer.rsrc": (_item, operands) => makeDescriptor(operands),
  "amdgcn.s.buffer.load": loadConstant,

  stacksave: (item) => item.stack.size,
  stackrestore: (item, [saved]) => (item.stack.size = Math.min(item.stack.size, Number(saved))),
  va_start: (item, [list], value) => {
    const types = item.routine.fn.types;
    const [from, to] = [types.pointer(AddressSpace.Private), types.pointer(AddressSpace.Flat)];
    return setList(item, value, list, item.machine.map.cast(BigInt(item.variadicBase), from, to));
  },
  va_copy: (item, [list, original], value) => {
    const bytes = item.routine.fn.types.pointer(AddressSpace.Flat).size;
    const { view, at } = item.locate(value.args[1].type.space, original, bytes, 1, false);
    return setList(item, value, list, readBits(view, at, bytes));
  },
  va_end: nothing,

  trap: () => {
    throw new LaunchFault("the kernel traps");
  },
  debugtrap: nothing,
  "amdgcn.s.sendmsg": nothing,
  "amdgcn.s.sendmsghalt": nothing,
  "amdgcn.s.sleep": nothing,
  "amdgcn.s.waitcnt": nothing,
  "amdgcn.s.nop": nothing,
  "amdgcn.s.setprio": nothing,
  "amdgcn.s.incperflevel": nothing,
  "amdgcn.s.decperflevel": nothing,
  "amdgcn.s.ttracedata": nothing,
  "amdgcn.s.dcache.inv": nothing,
  "amdgcn.s.dcache.inv.vol": nothing,
  "amdgcn.s.dcache.wb": nothing,
  "amdgcn.s.dcache.wb.vol": nothing,
  "amdgcn.buffer.wbinvl1": nothing,
  "amdgcn.buffer.wbinvl1.sc": nothing,
  "amdgcn.buffer.wbinvl1.vol": nothing,
  "amdgcn.s.memtime": clock,
  "amdgcn.s.memrealtime": clock,
  readcyclecounter: clock,
  readsteadycounter: clock,
  "amdgcn.sched.barrier": nothing,
  "amdgcn.sched.group.barrier": nothing,
};

/** `quad` is for the intrinsics that take derivatives. */
export function callIntrinsic(item: WorkItem, value: Value, operands: readonly Datum[], quad?: Quad): Datum {
  const name = value.intrinsic.name;
  const bits = operands as readonly bigint[];
  const result =
    (IMPLEMENTATIONS[name] ?? FLOAT_INTRINSICS[name] ?? SHADER_INTRINSICS[name])?.(item, bits, value) ??
    INTEGER_INTRINSICS[name]?.(bits) ??
    textureIntrinsic(name)?.(item, value, bits, quad ?? (() => bits)) ??
    accessBuffer(item, value, bits) ??
    ALONG_AXIS[name.slice(0, -2)]?.(item, "xyz".indexOf(name.slice(-1)));
  if (result === undefined) throw new LaunchFault(`the interpreter cannot run llvm.${name}`);
  if (typeof result === "object") return result;
  return item.routine.evaluator.finish(value, unsigned(value.type.bits, BigInt(result)));
}

export function textureIntrinsic(name: string): typeof accessImage | undefined {
  return name.startsWith("amdgcn.image.") ? accessImage : /^r600\.(te?x|dd)/.test(name) ? fetchTexture : undefined;
}

/** `mbcnt`: the bits of a mask that are set below a place, added to a start. */
export function countBelow(place: number, [mask, start]: readonly bigint[]): bigint {
  return unsigned(32, start + countOnes(unsigned(Math.max(place, 0), mask)));
}

function argumentPointer(item: WorkItem, offset: number): bigint {
  const space = item.routine.fn.types.widePointers ? AddressSpace.Constant : AddressSpace.Parameter;
  return item.machine.map.argumentPointer(space, offset);
}

/** A `va_list` is a flat pointer to the next argument. */
function setList(item: WorkItem, value: Value, list: bigint, next: bigint): number {
  const bytes = item.routine.fn.types.pointer(AddressSpace.Flat).size;
  const { view, at } = item.locate(value.args[0].type.space, list, bytes, 1, true);
  writeBits(view, at, bytes, next);
  return 0;
}

/** In lowered code an integer or a tuple may stand for the float of its width. */
function unitOf(item: WorkItem, type: Type): FloatUnit {
  const standsIn = type.kind === Kind.Int || type.kind === Kind.Vector;
  return item.routine.evaluator.floats.of(standsIn ? (type.bits === 64 ? F64 : F32) : type);
}

/** For an intrinsic whose float operands have the type of its result. */
function floatFunction(
  compute: (unit: FloatUnit, values: number[], bits: readonly bigint[]) => number,
): Implementation {
  return (item, operands, value) => {
    const unit = unitOf(item, value.type);
    return unit.write(
      compute(
        unit,
        operands.map((bits) => unit.read(bits)),
        operands,
      ),
    );
  };
}
