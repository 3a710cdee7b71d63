/**
 * A kernel that calls a function once in each work-item. Each work-item has a record in one buffer: the arguments, the
 * memory behind each pointer, and room for the result. Local and private memory is copied from there and back.
 */
import { Convention, type Func, type Parameter, ParameterFlag } from "../../src/ir/module.ts";
import { Kind, type Type, VOID } from "../../src/ir/types.ts";
import { AddressSpace } from "../../src/support/address-space.ts";
import { alignUp } from "../../src/support/numbers.ts";

export interface WrapperShape {
  readonly lanes: number;
  /** The memory behind a pointer into global memory; local and private memory gets at most `ON_CHIP_BYTES`. */
  readonly pointeeBytes: number;
}

export interface Field {
  readonly offset: number;
  /** Null for the memory behind a pointer. */
  readonly type: Type | null;
  readonly bytes: number;
}

export interface Wrapper {
  readonly kernel: string;
  /** Needs the function's definition or `declarationOf` it. */
  readonly text: string;
  readonly lanes: number;
  readonly recordBytes: number;
  readonly inputs: readonly Field[];
}

const ON_CHIP_BYTES = 256;
const FIELD_ALIGN = 128;
const GLOBAL = "ptr addrspace(1)";
const GCN_BARRIER = [
  'fence syncscope("workgroup") release',
  "call void @llvm.amdgcn.s.barrier()",
  'fence syncscope("workgroup") acquire',
];
const COPIED = [AddressSpace.Local, AddressSpace.Private];

function quoted(name: string): string {
  return `@"${name.replace(/["\\]/g, (letter) => `\\${letter.charCodeAt(0).toString(16)}`)}"`;
}

function attributesOf(flags: number): string {
  return (
    (flags & ParameterFlag.InReg ? "inreg " : "") +
    (flags & ParameterFlag.ZeroExtend ? "zeroext " : "") +
    (flags & ParameterFlag.SignExtend ? "signext " : "")
  );
}

function parameterText({ type, flags, pointee, align }: Parameter): string {
  const how = flags & ParameterFlag.ByValue ? "byval" : flags & ParameterFlag.ByReference ? "byref" : "sret";
  const memory = pointee === null ? "" : `${how}(${pointee.toString()}) ${align > 0 ? `align ${align} ` : ""}`;
  return `${type.toString()} ${attributesOf(flags)}${memory}`;
}

function resultText({ signature }: Func): string {
  const convention = signature.convention === Convention.Gfx ? "amdgpu_gfx " : "";
  return `${convention}${attributesOf(signature.resultFlags)}${signature.result.toString()}`;
}

export function declarationOf(fn: Func): string {
  return `declare ${resultText(fn)} ${quoted(fn.name)}(${fn.signature.parameters.map(parameterText).join(", ")})\n`;
}

/** Some chips return a half as a single, which need not keep a NaN's bits. So every such NaN is stored as the same one. */
function storeResult(result: Type, pointer: string): string[] {
  const type = result.toString();
  const store = (value: string): string => `store ${type} ${value}, ${GLOBAL} ${pointer}, align 16`;
  if (result.isAggregate || !result.element.isFloat || result.element.bits !== 16) return [store("%result")];
  const nan = `${result.element.toString()} 0x7FF8000000000000`;
  const isVector = result.kind === Kind.Vector;
  return [
    `%isNaN = fcmp uno ${type} %result, %result`,
    `%plain = select ${isVector ? `<${result.length} x i1>` : "i1"} %isNaN, ${isVector ? `${type} splat (${nan})` : nan}, ${type} %result`,
    store("%plain"),
  ];
}

/** Where the chip has calls, this one goes through a pointer in memory, so that it cannot be inlined. */
export function wrap(fn: Func, { lanes, pointeeBytes }: WrapperShape): Wrapper {
  const hasCalls = fn.types.widePointers;
  const kernel = `call.${fn.name}`;
  const inputs: Field[] = [];
  const [outside, before, after]: string[][] = [[], [], []];
  let recordBytes = 0;
  const field = (type: Type | null, bytes: number, record = "%record"): string => {
    const name = `%at${recordBytes}`;
    before.push(`${name} = getelementptr i8, ${GLOBAL} ${record}, i32 ${recordBytes}`);
    inputs.push({ offset: recordBytes, type, bytes });
    recordBytes += alignUp(Math.max(bytes, 1), FIELD_ALIGN);
    return name;
  };

  const pass = (parameter: Parameter, index: number): string => {
    const { type, flags, pointee } = parameter;
    const name = `%arg${index}`;
    const isUniform = (flags & ParameterFlag.InReg) !== 0;
    const record = isUniform ? "%records" : "%record";
    if (type.kind !== Kind.Pointer || type.space > AddressSpace.Private || type.space === AddressSpace.Region) {
      before.push(`${name} = load ${type.toString()}, ${GLOBAL} ${field(type, type.size, record)}, align 16`);
    } else if (COPIED.includes(type.space)) {
      const bytes = Math.max(Math.min(pointeeBytes, ON_CHIP_BYTES), alignUp(pointee?.size ?? 0, FIELD_ALIGN));
      const [at, here] = [field(null, bytes, record), `${type.toString()} align 16 ${name}`];
      if (type.space === AddressSpace.Private) {
        before.unshift(
          `${name} = alloca [${bytes} x i8], align ${Math.max(parameter.align, FIELD_ALIGN)}, addrspace(5)`,
        );
      } else {
        const array = quoted(`${kernel}.local${index}`);
        outside.push(`${array} = internal addrspace(3) global [${lanes * bytes} x i8] poison, align ${FIELD_ALIGN}`);
        before.push(`${name} = getelementptr [${bytes} x i8], ptr addrspace(3) ${array}, i32 ${isUniform ? 0 : "%id"}`);
      }
      before.push(
        `call void @llvm.memcpy.p${type.space}.p1.i32(${here}, ${GLOBAL} align 16 ${at}, i32 ${bytes}, i1 false)`,
      );
      after.push(
        `call void @llvm.memcpy.p1.p${type.space}.i32(${GLOBAL} align 16 ${at}, ${here}, i32 ${bytes}, i1 false)`,
      );
    } else {
      const at = field(null, Math.max(pointeeBytes, pointee?.size ?? 0), record);
      before.push(
        `${name} = ${type.space === AddressSpace.Global ? "bitcast" : "addrspacecast"} ${GLOBAL} ${at} to ${type.toString()}`,
      );
    }
    return parameterText(parameter) + name;
  };

  const args = fn.signature.parameters.map(pass).join(", ");
  const { result } = fn.signature;
  if (hasCalls) {
    const holder = quoted(`${kernel}.target`);
    outside.push(`${holder} = addrspace(1) global ptr ${quoted(fn.name)}`);
    before.push(`%target = load ptr, ${GLOBAL} ${holder}`);
  }
  const call = `call ${resultText(fn)} ${hasCalls ? "%target" : quoted(fn.name)}(${args})`;
  if (result !== VOID) after.push(...storeResult(result, field(null, result.size)));
  // A function that takes local memory may work for the whole group, and reach into the other work-items' records.
  const isCollective = fn.signature.parameters.some(({ type }) => type.space === AddressSpace.Local);
  const barrier = !isCollective ? [] : hasCalls ? GCN_BARRIER : ["call void @llvm.r600.group.barrier()"];
  const body = [
    `%id = call i32 @llvm.${hasCalls ? "amdgcn.workitem.id" : "r600.read.tidig"}.x()`,
    `%record = getelementptr [${recordBytes} x i8], ${GLOBAL} %records, i32 %id`,
    ...before,
    ...barrier,
    result === VOID ? call : `%result = ${call}`,
    ...barrier,
    ...after,
    "ret void",
  ];
  // The kernel sets the float mode for the function too.
  const modes = [...fn.attributes].filter(([key]) => /^(denormal-fp-math|amdgpu-ieee|amdgpu-dx10-clamp)/.test(key));
  const attributes = modes.map(([key, value]) => `"${key}"="${value}" `).join("");
  const head = `define amdgpu_kernel void ${quoted(kernel)}(${GLOBAL} %records) ${attributes}{`;
  return { kernel, text: `${[...outside, head, ...body, "}"].join("\n")}\n`, lanes, recordBytes, inputs };
}
