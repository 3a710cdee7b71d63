/** Builds calls of functions and of inline assembly. */
import { Convention, Func, type Parameter, ParameterFlag, type Signature } from "../../ir/module.ts";
import { Flag, Op } from "../../ir/ops.ts";
import { I32, I8, Kind, type Type, VOID } from "../../ir/types.ts";
import { type InlineAssembly, NO_ARGS, type Value } from "../../ir/value.ts";
import type { FunctionBuilder } from "./function-builder.ts";

/** The attributes of a parameter, an argument or a result. */
export interface ValueAttributes {
  /** A set of `ParameterFlag`. */
  readonly flags: number;
  readonly align: number;
  readonly pointee: Type | null;
}

export const NO_ATTRIBUTES: ValueAttributes = { flags: 0, align: 0, pointee: null };

/** Everything that a call says but its callee. */
export class CallSite {
  convention: Convention = Convention.C;
  result: Type = VOID;
  resultFlags = 0;
  /** A set of `Flag`. */
  flags = 0;
  /** Those that are metadata are left out. */
  args = NO_ARGS;
  /** Reads the members of the last of those, for an intrinsic that names something. */
  metadata: () => readonly unknown[] | null = () => null;
  /** For each of `args`; later entries are stale. */
  readonly attributes: ValueAttributes[] = [];
  /** How many parameters a variadic callee declares; otherwise -1. */
  fixedCount = -1;
}

/** The attributes that change how a value is passed. */
const PASSING = ParameterFlag.InReg | ParameterFlag.ZeroExtend | ParameterFlag.SignExtend | ParameterFlag.WithPointee;

export function parameter(type: Type, name: string, attributes: ValueAttributes): Parameter {
  return { type, name, flags: attributes.flags, align: attributes.align, pointee: attributes.pointee };
}

export function callFunction(builder: FunctionBuilder, callee: Value, site: CallSite): Value {
  if (callee.type.kind !== Kind.Pointer) throw builder.wrongType("a call", "a pointer", callee.type);
  if (site.result !== VOID) builder.requireValueType(site.result);
  for (let i = site.fixedCount; i >= 0 && i < site.args.length; i++) {
    site.args[i] = extraArgument(builder, site.args[i], site.attributes[i]);
  }
  const declared = callee.op === Op.Address && callee.symbol instanceof Func ? callee.symbol.signature : null;
  const signature = declared !== null && agrees(declared, site) ? declared : signatureAt(site);
  for (const each of signature.parameters) builder.requireParameter(each);
  return builder.emit(Op.Call, site.result, [callee].concat(site.args), site.flags, 0, signature);
}

/** An argument beyond a variadic function's parameters has no attributes in the IR, so what is passed in memory is loaded here. */
function extraArgument(builder: FunctionBuilder, value: Value, { flags, align, pointee }: ValueAttributes): Value {
  if ((flags & (ParameterFlag.ByValue | ParameterFlag.ByReference)) === 0 || pointee === null) return value;
  const element = pointee.size % 4 === 0 ? I32 : I8;
  const type = builder.fn.types.array(element, (pointee.size / element.size) | 0);
  return builder.emit(Op.Load, type, [value], 0, 0, builder.access(value, type, align || pointee.align));
}

export function callAssembly(builder: FunctionBuilder, assembly: InlineAssembly, site: CallSite): Value {
  if (site.result !== VOID) builder.requireValueType(site.result);
  return builder.emit(Op.InlineAsm, site.result, site.args, site.flags & ~(Flag.Tail | Flag.MustTail), 0, assembly);
}

function agrees(declared: Signature, site: CallSite): boolean {
  const { parameters } = declared;
  const count = declared.variadic ? site.fixedCount : site.args.length;
  if (declared.result !== site.result || parameters.length !== count || count > site.args.length) return false;
  for (let i = 0; i < count; i++) {
    if (parameters[i].type !== site.args[i].type) return false;
    if ((site.attributes[i].flags & PASSING & ~parameters[i].flags) !== 0) return false;
  }
  return true;
}

function signatureAt(site: CallSite): Signature {
  const variadic = site.fixedCount >= 0;
  const fixed = variadic ? site.args.slice(0, site.fixedCount) : site.args;
  const parameters = fixed.map((each, i) => parameter(each.type, "", site.attributes[i]));
  return { convention: site.convention, result: site.result, resultFlags: site.resultFlags, parameters, variadic };
}
