/**
 * Readies GCN's buffer and image intrinsics for lowering: checks their operands, and notes the types that lowering
 * would lose. Making a descriptor becomes arithmetic.
 */
import type { Builder } from "../../ir/builder.ts";
import type { Func } from "../../ir/module.ts";
import { Flag, Op } from "../../ir/ops.ts";
import { type ResourceForm, resourceForm, ResourceShape } from "../../ir/resource-forms.ts";
import { I32, I64, Kind, type Type, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { expandAll, forEachInstruction, fromInteger, resize, shiftBy, toInteger } from "../edit.ts";

const MAKE_DESCRIPTOR = "amdgcn.make.buffer.rsrc";
const SCALAR_LOAD = "amdgcn.s.buffer.load";

export function isResourceIntrinsic({ intrinsic }: Value): boolean {
  return intrinsic.name === MAKE_DESCRIPTOR || intrinsic.name === SCALAR_LOAD || resourceForm(intrinsic) !== null;
}

export function describeResources(fn: Func): void {
  expandAll(fn, (value) => value.op === Op.Intrinsic && value.intrinsic.name === MAKE_DESCRIPTOR, makeDescriptor);
  forEachInstruction(fn, (value) => {
    if (value.op !== Op.Intrinsic) return;
    const form = resourceForm(value.intrinsic);
    if (value.intrinsic.name === SCALAR_LOAD) describeScalarLoad(fn, value);
    if (form !== null) describe(fn, value, form);
  });
}

function mistyped(fn: Func, value: Value): Error {
  const { intrinsic, type, args } = value;
  const types = args.map((arg) => arg.type.toString()).join(", ");
  return fn.error(`llvm.${intrinsic.name} is not supported with the type ${type.toString()} (${types})`, value);
}

/** The base's 48 bits, the stride, the number of records and the flags. */
function makeDescriptor(b: Builder, value: Value): Value {
  const { fn } = b;
  const [base, ...fields] = value.args;
  const fits = fields.length === 3 && fields.every(({ type }) => type.kind === Kind.Int) && value.type.bits === 128;
  if (!fits || base.type.kind !== Kind.Pointer) throw mistyped(fn, value);
  const wide = fn.types.int(128);
  const address = b.binary(Op.And, resize(b, toInteger(b, base), I64), fn.constant(I64, -1, 0xffff));
  const placed = [fields[0], resize(b, fields[1], I32), fields[2]].map((field, i) =>
    shiftBy(b, Op.Shl, resize(b, field, wide), [48, 64, 96][i]),
  );
  return fromInteger(
    b,
    placed.reduce((all, field) => b.binary(Op.Or, all, field), resize(b, address, wide)),
    value.type,
  );
}

function describeScalarLoad(fn: Func, value: Value): void {
  const { args, type } = value;
  const fits = args.map((arg) => arg.type.bits).join() === "128,32,32" && type.bits >= 8 && type.bits <= 512;
  if (!fits || type.isAggregate) throw mistyped(fn, value);
  value.imm = type.storeSize;
}

function describe(fn: Func, value: Value, form: ResourceForm): void {
  const { args, type } = value;
  if (args.length !== form.operands) throw mistyped(fn, value);
  const hasStatus = type.kind === Kind.Struct && type.length === 2 && type.fields[1] === I32 && form.action === "load";
  const data =
    form.action !== "load"
      ? args[0].type
      : hasStatus
        ? type.fields[0]
        : value.intrinsic.name.endsWith(".nortn")
          ? I32
          : type;
  if (!operandsFit(value, form) || !dataFits(data, value, form)) throw mistyped(fn, value);
  value.imm = Math.min(data.element.bits, ResourceShape.ElementBits);
  value.imm2 = form.kind === "buffer" && !form.formatted ? data.storeSize : data.length;
  if (form.kind === "image" && args[form.coordinates].type.bits === 16) value.imm |= ResourceShape.ShortCoordinates;
  if (form.kind === "image" && args[form.gradients].type.bits === 16) value.imm |= ResourceShape.ShortGradients;
  if (data.element.kind === Kind.BFloat) value.imm |= ResourceShape.BrainFloat;
  // The top bit of the policy is for the compiler alone.
  if (args[args.length - 1].imm < 0) value.flags |= Flag.Volatile;
}

function operandsFit({ args }: Value, form: ResourceForm): boolean {
  const bits = args.map(({ type }) => type.bits);
  if (form.kind === "buffer")
    return bits[form.descriptor] === 128 && bits.slice(form.descriptor + 1).every((n) => n === 32);
  const alike = (from: number, to: number): boolean => bits.slice(from, to).every((n) => n === bits[from]);
  return (
    bits[form.descriptor] === 256 &&
    (!form.sampled || bits[form.descriptor + 1] === 128) &&
    bits.slice(form.address, form.descriptor).every((n) => n === 16 || n === 32) &&
    alike(form.gradients, form.coordinates) &&
    alike(form.coordinates, form.descriptor)
  );
}

function dataFits(data: Type, { type, args }: Value, form: ResourceForm): boolean {
  if (form.kind === "buffer" && form.toLds) return type === VOID;
  if (data.isAggregate || data.bits < 8 || (form.action === "store" && type !== VOID)) return false;
  if (form.action === "atomic") {
    const compared = form.kind === "buffer" ? form.descriptor === 2 : form.address === 2;
    return (
      (data.bits === 32 || data.bits === 64) && (type === data || type === VOID) && (!compared || args[1].type === data)
    );
  }
  if (form.kind === "buffer" && !form.formatted) return data.bits % 8 === 0 && data.bits <= 1024;
  return data.length <= 4 && (data.element.bits === 16 || data.element.bits === 32);
}
