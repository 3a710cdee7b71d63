/**
 * Prints the IR. As read, it comes out as LLVM's text, which the reader takes back. Lowered, it has a shorter form of its
 * own, since there an operand's type says little.
 */
import type { Block } from "./block.ts";
import { type MemoryAccess, Ordering, Scope } from "./memory-access.ts";
import {
  type Func,
  type Global,
  type GlobalValue,
  Linkage,
  type Module,
  type Parameter,
  type Signature,
} from "./module.ts";
import { ATOMIC_OP_NAMES, opName, opSpelling } from "./op-names.ts";
import { Flag, isLeaf, Op } from "./ops.ts";
import { Kind, type Type } from "./types.ts";
import { constantBits, type InlineAssembly, type Value } from "./value.ts";

// Each list is in the order of its enum's values or bits. A dash is spelt with nothing.
const FLAGS = "nuw nsw exact disjoint nneg inbounds - nnan ninf nsz arcp contract afn reassoc";
const PARAMETER_FLAGS = "inreg zeroext signext noalias readonly writeonly byval byref sret";
const INT_PREDICATES = "- ult eq ule ugt ne uge - - slt eq sle sgt ne sge";
const FLOAT_PREDICATES = "false olt oeq ole ogt one oge ord uno ult ueq ule ugt une uge true";
const ORDERINGS = "- unordered monotonic acquire release acq_rel seq_cst";
const SCOPES = "singlethread wavefront workgroup agent -";
const LINKAGES = "- internal weak linkonce available_externally";
const CONVENTIONS = "- amdgpu_kernel amdgpu_vs amdgpu_ps amdgpu_cs amdgpu_gs amdgpu_hs amdgpu_es amdgpu_ls amdgpu_gfx";

function pick(list: string, index: number): string {
  const word = list.split(" ")[index] ?? `?${index}`;
  return word === "-" ? "" : word;
}

function pickBits(list: string, bits: number): string[] {
  return list.split(" ").filter((word, bit) => word !== "-" && (bits >> bit) & 1);
}

/** Joins the parts that are there. */
function words(...parts: (string | false)[]): string {
  return parts.filter(Boolean).join(" ");
}

function escape(bytes: Uint8Array): string {
  const plain = (byte: number): boolean => byte >= 32 && byte < 127 && byte !== 34 && byte !== 92;
  return Array.from(bytes, (byte) => (plain(byte) ? String.fromCharCode(byte) : `\\${hex(BigInt(byte), 2)}`)).join("");
}

function quote(text: string): string {
  return `"${escape(new TextEncoder().encode(text))}"`;
}

function hex(bits: bigint, digits: number): string {
  return bits.toString(16).toUpperCase().padStart(digits, "0");
}

function symbolName(symbol: GlobalValue): string {
  return `@${/^[-\w$.]+$/.test(symbol.name) ? symbol.name : quote(symbol.name)}`;
}

function pointerType(space: number): string {
  return space === 0 ? "ptr" : `ptr addrspace(${space})`;
}

function address(symbol: GlobalValue, offset: number): string {
  const name = symbolName(symbol);
  return offset === 0 ? name : `getelementptr (i8, ${pointerType(symbol.space)} ${name}, i64 ${offset})`;
}

function floatConstant(type: Type, bits: bigint): string {
  if (type.kind === Kind.Half || type.kind === Kind.BFloat)
    return `0x${type.kind === Kind.Half ? "H" : "R"}${hex(bits, 4)}`;
  if (type.kind === Kind.Quad) return `0xL${hex(BigInt.asUintN(64, bits), 16)}${hex(bits >> 64n, 16)}`;
  const view = new DataView(new ArrayBuffer(8));
  if (type.kind === Kind.Double) {
    view.setBigUint64(0, bits);
  } else {
    view.setUint32(0, Number(bits));
    const number = view.getFloat32(0);
    // A trip through a number would quiet a signalling NaN.
    if (Number.isNaN(number))
      view.setBigUint64(0, ((bits >> 31n) << 63n) | (0x7ffn << 52n) | ((bits & 0x7fffffn) << 29n));
    else view.setFloat64(0, number);
  }
  const decimal = String(view.getFloat64(0));
  if (bits !== 0n && decimal === "0") return "-0.0";
  if (/^-?\d{1,9}$/.test(decimal)) return `${decimal}.0`;
  return /^[-\d.]{1,12}$/.test(decimal) && decimal.includes(".") ? decimal : `0x${hex(view.getBigUint64(0), 16)}`;
}

function constant(value: Value): string {
  const { type } = value;
  const bits = constantBits(value);
  if (type.isFloat) return floatConstant(type, bits);
  if (type.kind === Kind.Pointer)
    return bits === 0n ? "null" : `inttoptr (i${type.bits} ${bits} to ${type.toString()})`;
  return type.bits === 1 ? String(bits === 1n) : String(BigInt.asIntN(type.bits, bits));
}

function bracketed(type: Type, members: string): string {
  if (type.kind === Kind.Vector) return `<${members}>`;
  if (type.kind === Kind.Array) return `[${members}]`;
  return type.packed ? `<{ ${members} }>` : `{ ${members} }`;
}

function parameterText({ type, flags, align, pointee }: Parameter): string {
  const attributes = pickBits(PARAMETER_FLAGS, flags).map((word) =>
    /^(by|sret)/.test(word) && pointee !== null ? `${word}(${pointee.toString()})` : word,
  );
  return words(type.toString(), ...attributes, align > 0 && `align ${align}`);
}

function resultText({ convention, result, resultFlags }: Signature): string {
  return words(pick(CONVENTIONS, convention), ...pickBits(PARAMETER_FLAGS, resultFlags), result.toString());
}

function atomicity(access: MemoryAccess): string {
  if (access.ordering === Ordering.NotAtomic) return "";
  const name = [pick(SCOPES, access.scope), access.oneAddressSpace && "one-as"].filter(Boolean).join("-");
  return words(
    (access.scope !== Scope.System || access.oneAddressSpace) && `syncscope("${name}")`,
    pick(ORDERINGS, access.ordering),
  );
}

function predicate(value: Value): string {
  if (value.op === Op.ICmp) return pick(INT_PREDICATES, value.imm);
  return value.op === Op.FCmp ? pick(FLOAT_PREDICATES, value.imm) : "";
}

function hasAccess(value: Value): boolean {
  return value.op >= Op.Load && value.op <= Op.Fence;
}

function attachments(value: Value): string {
  const ulps = value.flags & Flag.Within2AndHalfUlp ? "2.5" : value.flags & Flag.Within2Ulp ? "2.0" : "1.0";
  return [
    value.flags & Flag.Within1Ulp ? `, !fpmath !{float ${ulps}}` : "",
    hasAccess(value) && value.access.invariant ? ", !invariant.load !{}" : "",
    hasAccess(value) && value.access.nonTemporal ? ", !nontemporal !{i32 1}" : "",
    hasAccess(value) && value.access.onDevice ? ", !amdgpu.no.remote.memory !{}" : "",
  ].join("");
}

function label(block: Block | undefined): string {
  return `%b${block?.index ?? "?"}`;
}

function tuple(items: readonly (string | number)[]): string {
  return `!{${items.map((item) => (typeof item === "string" ? `!${quote(item)}` : `i32 ${item}`)).join(", ")}}`;
}

class FunctionPrinter {
  /** By id, where values are numbered afresh. */
  private readonly numbers = new Map<number, number>();

  constructor(
    private readonly fn: Func,
    renumber: boolean,
  ) {
    if (!renumber) return;
    const results = fn.blocks
      .flatMap((block) => [...block.phis, ...block.body])
      .filter((each) => each.type.kind !== Kind.Void);
    for (const value of [...fn.arguments, ...results]) this.numbers.set(value.id, this.numbers.size);
  }

  function(): string {
    const { fn } = this;
    const defined = fn.blocks.length > 0;
    const parameters = fn.signature.parameters.map((each, i) =>
      words(parameterText(each), defined && this.operand(fn.arguments[i])),
    );
    if (fn.signature.variadic) parameters.push("...");
    const header = words(
      defined ? "define" : "declare",
      defined ? pick(LINKAGES, fn.linkage) : fn.linkage === Linkage.Weak && "extern_weak",
      fn.visibility !== "default" && fn.visibility,
      resultText(fn.signature),
      `${symbolName(fn)}(${parameters.join(", ")})`,
      ...Array.from(fn.attributes, ([key, value]) => (value === "" ? quote(key) : `${quote(key)}=${quote(value)}`)),
      ...Array.from(fn.metadata, ([name, items]) => `!${name} ${tuple(items)}`),
    );
    return defined ? `${header} {\n${fn.blocks.map((block) => this.block(block)).join("")}}\n` : `${header}\n`;
  }

  line(value: Value): string {
    const text =
      this.fn.lowered && value.op !== Op.Phi && value.op < Op.Jump ? this.lowered(value) : this.instruction(value);
    return `${value.type.kind === Kind.Void ? "" : `${this.operand(value)} = `}${text}${attachments(value)}`;
  }

  operand(value: Value): string {
    if (value.op === Op.Const) return constant(value);
    if (value.op === Op.Address) return address(value.symbol, value.imm);
    if (value.op === Op.FrameAddress) return `frame(${value.imm})`;
    if (value.op === Op.Aggregate) return bracketed(value.type, this.list(value.args));
    if (value.op === Op.Undef || value.op === Op.Zero) return opSpelling(value.op);
    return `%v${this.numbers.get(value.id) ?? value.id}`;
  }

  private block(block: Block): string {
    const from = block.preds.length > 0 ? ` ; from ${block.preds.map(label).join(", ")}` : "";
    return `b${block.index}:${from}\n${[...block.phis, ...block.body].map((value) => `  ${this.line(value)}\n`).join("")}`;
  }

  private typed(value: Value): string {
    return `${value.type.toString()} ${this.operand(value)}`;
  }

  private list(values: readonly Value[]): string {
    return values.map((value) => this.typed(value)).join(", ");
  }

  private lowered(value: Value): string {
    const { op, data } = value;
    const access = hasAccess(value) ? value.access : null;
    const details = access && [
      `space ${access.space}, ${access.bytes} bytes, align ${access.align}`,
      access.volatile && "volatile",
      access.signExtend && "signed",
      atomicity(access),
    ];
    return words(
      op === Op.Intrinsic ? value.intrinsic.name : opName(op),
      ...pickBits(FLAGS, value.flags),
      predicate(value),
      op === Op.AtomicRmw && pick(ATOMIC_OP_NAMES, value.imm),
      op === Op.InlineAsm && quote((data as InlineAssembly).text),
      op >= Op.ICmp && op <= Op.AddrSpaceCast && `${value.operandType.toString()} to`,
      value.type.kind !== Kind.Void && value.type.toString(),
      value.args.map((each) => this.operand(each)).join(", "),
      [Op.Word, Op.ExtractValue, Op.IsFpClass, Op.Alloca].includes(op) && `[${value.imm}]`,
      details !== null && `[${details.filter(Boolean).join(", ")}]`,
    );
  }

  private instruction(value: Value): string {
    const { op, args } = value;
    if (opSpelling(op).startsWith("@")) return this.intrinsic(value);
    if (hasAccess(value)) return this.memory(value);
    if (op >= Op.Jump) return this.terminator(value);
    const type = value.type.toString();
    const head = words(
      op === Op.InlineAsm ? "call" : opSpelling(op),
      ...pickBits(FLAGS, value.flags),
      predicate(value),
    );
    if (op >= Op.Trunc && op <= Op.AddrSpaceCast) return `${head} ${this.list(args)} to ${type}`;
    if (op <= Op.FCmp && args.length === 2) return `${head} ${this.typed(args[0])}, ${this.operand(args[1])}`;
    switch (op) {
      case Op.PtrAdd:
        return `${head} i8, ${this.list(args)}`;
      case Op.Shuffle: {
        const mask = value.indices.map((index) => `i32 ${index < 0 ? "poison" : index}`);
        return `${head} ${this.list(args)}, <${mask.length} x i32> <${mask.join(", ")}>`;
      }
      case Op.ExtractValue:
      case Op.InsertValue:
        return `${head} ${this.list(args)}, ${value.imm}`;
      case Op.Phi:
        return `${head} ${type} ${args.map((each, i) => `[ ${this.operand(each)}, ${label(value.block?.preds[i])} ]`).join(", ")}`;
      case Op.Alloca:
        return `${head} [${value.imm} x i8], ${this.list(args)}, align ${value.imm2}, addrspace(${value.type.space})`;
      case Op.Call:
        return words(
          (value.flags & Flag.Tail) !== 0 && (value.flags & Flag.MustTail ? "musttail" : "tail"),
          head,
          this.call(value),
        );
      case Op.InlineAsm: {
        const { text, constraints, sideEffects } = value.data as InlineAssembly;
        return words(
          head,
          type,
          "asm",
          sideEffects && "sideeffect",
          `${quote(text)}, ${quote(constraints)}(${this.list(args)})`,
        );
      }
      default:
        return `${head} ${this.list(args)}`;
    }
  }

  private call({ signature, args }: Value): string {
    const { parameters, variadic } = signature;
    const passed = args
      .slice(1)
      .map((each, i) =>
        i < parameters.length ? `${parameterText(parameters[i])} ${this.operand(each)}` : this.typed(each),
      );
    const declared = variadic && `(${[...parameters.map((each) => each.type.toString()), "..."].join(", ")})`;
    return words(resultText(signature), declared, `${this.operand(args[0])}(${passed.join(", ")})`);
  }

  private intrinsic(value: Value): string {
    const { op, imm } = value;
    let name = op === Op.Intrinsic ? value.intrinsic.name : opSpelling(op).slice(1);
    const args = value.args.map((each) => this.typed(each));
    if (op === Op.Reduce) name += `.${opName(imm).replace(/^(min|max)(num|(imum))$/, "f$1$3")}`;
    if (op === Op.IsFpClass) args.push(`i32 ${imm}`);
    if (op >= Op.Abs && op <= Op.Cttz) args.push(`i1 ${(value.flags & Flag.PoisonEdge) !== 0}`);
    if (op >= Op.MemCopy && op <= Op.MemSet) {
      [imm, value.imm2].slice(0, op === Op.MemSet ? 1 : 2).forEach((align, i) => {
        args[i] = `${value.args[i].type.toString()} align ${align} ${this.operand(value.args[i])}`;
      });
      args.push(`i1 ${(value.flags & Flag.Volatile) !== 0}`);
    }
    return words("call", ...pickBits(FLAGS, value.flags), value.type.toString(), `@llvm.${name}(${args.join(", ")})`);
  }

  private memory(value: Value): string {
    const { op, args, access } = value;
    const text = words(
      opSpelling(op),
      op <= Op.Store && access.ordering !== Ordering.NotAtomic && "atomic",
      access.volatile && "volatile",
      op === Op.Load && `${value.type.toString()},`,
      op === Op.AtomicRmw && pick(ATOMIC_OP_NAMES, value.imm),
      this.list(op === Op.Store ? args.toReversed() : args),
      atomicity(access),
      op === Op.CmpXchg && "monotonic",
    );
    return op === Op.Fence ? text : `${text}, align ${access.align}`;
  }

  private terminator(value: Value): string {
    const { op, args } = value;
    const targets = (value.block?.succs ?? []).map((succ) => `label ${label(succ)}`);
    if (op === Op.Return) return `ret ${this.list(args) || "void"}`;
    if (op !== Op.Switch)
      return words(opSpelling(op), [...args.map((each) => this.typed(each)), ...targets].join(", "));
    const cases = value.indices.map((index, i) => `${this.typed(args[i + 1])}, ${targets[index]}`);
    return `switch ${this.typed(args[0])}, ${targets[0]} [ ${cases.join(" ")} ]`;
  }
}

export interface PrintOptions {
  /** Numbers the values in order, not by their ids, so that equal functions print alike. */
  readonly renumber?: boolean;
}

export function printFunction(fn: Func, options: PrintOptions = {}): string {
  return new FunctionPrinter(fn, options.renumber ?? false).function();
}

/** One instruction, or one leaf. */
export function printValue(fn: Func, value: Value): string {
  const printer = new FunctionPrinter(fn, false);
  return isLeaf(value.op) ? printer.operand(value) : printer.line(value);
}

/** The type and the value: bytes, or a packed struct of bytes and addresses. */
function initialValue(global: Global): string {
  const run = (from: number, to: number): [string, string] => [
    `[${to - from} x i8]`,
    global.bytes === null ? "zeroinitializer" : `c"${escape(global.bytes.subarray(from, to))}"`,
  ];
  if (!global.initialised) return words(`[${global.size} x i8]`, global.defined && "undef");
  if (global.addresses.length === 0) return run(0, global.size).join(" ");
  const parts: [string, string][] = [];
  let end = 0;
  for (const { offset, bytes, symbol, addend } of global.addresses) {
    const pointer = `${pointerType(symbol.space)} ${address(symbol, addend)}`;
    parts.push(run(end, offset), [`i${8 * bytes}`, `ptrtoint (${pointer} to i${8 * bytes})`]);
    end = offset + bytes;
  }
  parts.push(run(end, global.size));
  return `<{ ${parts.map(([type]) => type).join(", ")} }> <{ ${parts.map((part) => part.join(" ")).join(", ")} }>`;
}

function printGlobal(global: Global): string {
  return words(
    `${symbolName(global)} =`,
    global.defined ? pick(LINKAGES, global.linkage) : global.linkage === Linkage.Weak ? "extern_weak" : "external",
    global.visibility !== "default" && global.visibility,
    global.space !== 0 && `addrspace(${global.space})`,
    global.constant ? "constant" : "global",
    `${initialValue(global)}, align ${global.align}\n`,
  );
}

export function printModule(module: Module, options: PrintOptions = {}): string {
  const flags = Array.from(module.flags, ([name, value]) => tuple([1, name, value]));
  const sections = [
    module.triple && `target triple = ${quote(module.triple)}\n`,
    module.globals.map(printGlobal).join(""),
    ...module.functions.map((fn) => printFunction(fn, options)),
    flags.length > 0 && `!llvm.module.flags = !{${flags.join(", ")}}\n`,
  ];
  return sections.filter(Boolean).join("\n");
}
