/**
 * Values that cross a boundary: arguments, results, and the operands of intrinsics and inline assembly. Each is
 * carried as one condition, word or tuple. A vector is packed as in memory, and an array or a struct is the words of
 * its members in turn; but a call's struct result stays a struct of carriers. Between functions the words are those
 * of the calling convention instead (`abi-words.ts`).
 */
import { Op } from "../../ir/ops.ts";
import { I32, Kind, type Type, VOID } from "../../ir/types.ts";
import { NO_ARGS, type Value } from "../../ir/value.ts";
import { setKnownBits, zerosAbove } from "../fold/known-bits.ts";
import { abiType, fromAbi, toAbi } from "./abi-words.ts";
import { BitQueue } from "./bit-queue.ts";
import type { Expander } from "./expander.ts";
import { isScalar, type Parts, scalarCount } from "./parts.ts";
import { registerType, wordCount } from "./widths.ts";

function membersOf(type: Type): Type[] {
  return Array.from({ length: type.length }, (_, i) => type.member(i));
}

function carrierWords(type: Type): number {
  return type.isAggregate
    ? membersOf(type).reduce((sum, member) => sum + carrierWords(member), 0)
    : wordCount(type.bits);
}

function carrierType(b: Expander, type: Type): Type {
  if (type === VOID) return type;
  if (isScalar(type)) return type.kind === Kind.BFloat ? I32 : registerType(b, type);
  return b.wordsType(Math.max(carrierWords(type), 1));
}

function packWords(b: Expander, type: Type, scalars: readonly Value[]): Value[] {
  let first = 0;
  if (type.isAggregate) {
    return membersOf(type).flatMap((member) =>
      packWords(b, member, scalars.slice(first, (first += scalarCount(member)))),
    );
  }
  const queue = new BitQueue(b);
  queue.pushAll(scalars, type.element.bits);
  return queue.takeWords(type.bits);
}

function pack(b: Expander, parts: Parts, value: Value): Value {
  if (isScalar(value.type)) return parts.scalar(value);
  const words = packWords(b, value.type, parts.list(value));
  return words.length === 0 ? b.fn.undef(I32) : b.join(words);
}

function unpackWords(b: Expander, type: Type, words: Value[]): Value[] {
  let first = 0;
  if (type.isAggregate) {
    return membersOf(type).flatMap((member) =>
      unpackWords(b, member, words.slice(first, (first += carrierWords(member)))),
    );
  }
  const queue = new BitQueue(b);
  queue.pushAll(words, 32);
  return queue.takeScalars(type);
}

function unpack(b: Expander, type: Type, carrier: Value): Value[] {
  return isScalar(type) ? [carrier] : unpackWords(b, type, b.split(carrier));
}

/** With the builder at the top of the entry block. */
export function lowerArguments(b: Expander, parts: Parts): void {
  for (let index = 0; index < b.fn.arguments.length; index++) {
    const argument = b.fn.arguments[index];
    const type = b.fn.isKernel ? carrierType(b, argument.type) : abiType(b, argument.type);
    const carrier = b.fn.newValue(Op.Argument, type, NO_ARGS);
    carrier.imm = index;
    b.fn.arguments[index] = carrier;
    // A kernel's arguments have become loads.
    if (!b.fn.isKernel) parts.setList(argument, fromAbi(b, argument.type, carrier));
    else if (isScalar(argument.type)) parts.setScalar(argument, carrier);
  }
}

export function lowerReturn(b: Expander, parts: Parts, value: Value): void {
  if (value.args.length > 0) {
    const result = value.args[0];
    value.args = [toAbi(b, result.type, parts.list(result), b.fn.signature.resultFlags)];
  }
  b.append(value);
}

/** For `Call`, `Intrinsic`, `InlineAsm` and `Alloca`. */
export function lowerCall(b: Expander, parts: Parts, call: Value): void {
  const isCall = call.op === Op.Call;
  const args = call.args.slice();
  for (let i = 0; i < args.length; i++) {
    const passed = isCall && i > 0;
    const flags = passed ? (call.signature.parameters[i - 1]?.flags ?? 0) : 0;
    args[i] = passed ? toAbi(b, args[i].type, parts.list(args[i]), flags) : pack(b, parts, args[i]);
  }
  const typeOf = isCall ? abiType : carrierType;
  const receive = isCall ? fromAbi : unpack;
  const fields = call.type.kind === Kind.Struct ? call.type.fields : null;
  const type = fields === null ? typeOf(b, call.type) : b.fn.types.struct(fields.map((field) => typeOf(b, field)));
  const lowered = b.emit(call.op, type, args, call.flags, call.imm, call.data);
  lowered.imm2 = call.imm2;
  if (call.op === Op.Intrinsic && type === I32) {
    const bound = greatestResult(b, call.intrinsic.name);
    if (bound === 0) return parts.setScalar(call, b.i32(0));
    setKnownBits(lowered, zerosAbove(bound), 1);
  }
  if (fields !== null) {
    const scalars = fields.flatMap((field, i) => receive(b, field, b.extractValue(lowered, i)));
    parts.setList(call, scalars);
  } else if (type !== VOID) parts.setList(call, receive(b, call.type, lowered));
}

const MAX_GROUP_SIZE = 1024;

/** The work-group's size bounds the numbers of its work-items. */
function greatestResult({ fn }: Expander, name: string): number {
  const isSize = name.startsWith("r600.read.local.size.");
  if (!isSize && !name.startsWith("amdgcn.workitem.id.") && !name.startsWith("r600.read.tidig.")) return Infinity;
  const required = fn.metadata.get("reqd_work_group_size")?.["xyz".indexOf(name[name.length - 1])];
  const allowed = fn.attributes.get("amdgpu-flat-work-group-size") ?? "";
  const size = Number(required ?? (allowed.includes(",") ? allowed.slice(allowed.indexOf(",") + 1) : 0));
  return (size >= 1 ? size : MAX_GROUP_SIZE) - (isSize ? 0 : 1);
}
