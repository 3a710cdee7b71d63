/**
 * TeraScale's kernel arguments have addresses of their own, which no value tells apart from global ones. A `byref`
 * argument nonetheless points there from another address space. This follows such pointers forwards, and gives their
 * loads the arguments' space. The arguments cannot be moved to global memory as constants can, so a pointer that cannot
 * be followed is refused. Each sweep is linear, and only a phi of a loop calls for another.
 */
import type { Func } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import { Kind } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { AddressSpace } from "../support/address-space.ts";
import type { Target } from "../target/target.ts";
import { expandAll, forEachInstruction } from "./edit.ts";
import { passesOn } from "./place-constants.ts";

/** It makes a pointer into the arguments whose type does not say so. */
export function disguisesArguments(value: Value): boolean {
  const pointsThere =
    value.op === Op.AddrSpaceCast
      ? value.args[0].type.space === AddressSpace.Parameter
      : value.op === Op.Intrinsic && value.intrinsic.name === "amdgcn.kernarg.segment.ptr";
  return pointsThere && value.type.space !== AddressSpace.Parameter;
}

export function followArgumentPointers(fn: Func, target: Target): void {
  const followed = new Set<Value>();
  const isFollowed = (value: Value): boolean => followed.has(value);
  for (let count = -1; count < followed.size;) {
    count = followed.size;
    forEachInstruction(fn, (value) => {
      if (disguisesArguments(value) || (passesOn(value) && value.args.some(isFollowed))) followed.add(value);
    });
  }
  refuseEscapes(fn, target, followed);
  const pointer = fn.types.pointer(AddressSpace.Parameter);
  expandAll(
    fn,
    ({ op, args }) => op === Op.Load && isFollowed(args[0]),
    (builder, load) => {
      load.args[0] = builder.convert(Op.AddrSpaceCast, load.args[0], pointer);
      load.access.space = AddressSpace.Parameter;
      builder.append(load);
      return null;
    },
  );
}

function refuseEscapes(fn: Func, { chip }: Target, followed: ReadonlySet<Value>): void {
  const refuse = (how: string, at: Value): never => {
    throw fn.error(`a pointer into the kernel's arguments that is ${how} is not supported on ${chip.name}`, at);
  };
  const isOther = (arg: Value): boolean =>
    arg.type.kind === Kind.Pointer && !followed.has(arg) && arg.op !== Op.Undef && arg.op !== Op.Const;
  let integer: Value | null = null;
  let makesPointers = false;
  forEachInstruction(fn, (value) => {
    const { op, args, type } = value;
    // An integer can also come back as a pointer through memory.
    const loadsPointer = op === Op.Load && type.kind === Kind.Pointer && args[0].type.space !== AddressSpace.Parameter;
    makesPointers ||= op === Op.IntToPtr || loadsPointer;
    if (followed.has(value)) {
      if (!disguisesArguments(value) && args.some(isOther)) refuse("mixed with other pointers", value);
    } else if (op !== Op.Load && op !== Op.ICmp && args.some((arg) => followed.has(arg))) {
      if (op !== Op.PtrToInt) refuse("stored or passed on", value);
      integer = value;
    }
  });
  if (integer !== null && makesPointers) refuse("made an integer, and perhaps a pointer again,", integer);
}
