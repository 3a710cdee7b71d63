/** Reads the blocks and instructions of functions, in one pass, into a `FunctionBuilder`. */
import type { Block } from "../../ir/block.ts";
import { emptyList } from "../../ir/lists.ts";
import { type MemoryAccess, Ordering, Scope } from "../../ir/memory-access.ts";
import type { Func } from "../../ir/module.ts";
import { ATOMIC_OP_NAMES } from "../../ir/op-names.ts";
import { type AtomicOp, isTerminator, Op } from "../../ir/ops.ts";
import { Kind, type Type, VOID } from "../../ir/types.ts";
import { type InlineAssembly, NO_ARGS, type Value } from "../../ir/value.ts";
import { callAssembly, callFunction, CallSite } from "../build/calls.ts";
import { setScope } from "../build/conventions.ts";
import { finishFunction } from "../build/finish-function.ts";
import { accuracyFlags, FunctionBuilder } from "../build/function-builder.ts";
import { type IntrinsicCall, isIntrinsicName, resolveIntrinsic } from "../build/intrinsic-calls.ts";
import { type FunctionType, METADATA } from "../build/type-maker.ts";
import { readConvention, readFunctionAttribute, readValueAttributes } from "./attributes.ts";
import type { Lexer } from "./lexer.ts";
import type { Metadata } from "./metadata.ts";
import type { OperandReader } from "./operand-reader.ts";
import { Attachment, Token } from "./tokens.ts";
import type { TypeReader } from "./type-reader.ts";

const UNSUPPORTED_INSTRUCTIONS = /^(invoke|resume|landingpad|indirectbr|callbr|catch\w+|cleanup\w+)$/;

/** The key of a parameter or a result that has no name, and so takes the next number. */
export const UNNAMED = -1;

export class BodyReader {
  private builder: FunctionBuilder;
  /** By key; see `Token.Label`. */
  private readonly blocks = emptyList<Block | null>();
  /** The keys of the function's blocks, and where each was first named. */
  private readonly blockKeys: number[] = [];
  private readonly blockOffsets: number[] = [];
  private nextNumber = 0;
  private readonly site = new CallSite();
  /** Lists are gathered here and copied, since an array that grows takes room for 17. */
  private readonly values = emptyList<Value>();
  private readonly from: number[] = [];
  /** By the id of a global's name; null for one that is no intrinsic. */
  private readonly intrinsics = new Map<number, IntrinsicCall | null>();
  /** The flags that each `!fpmath` node gives. */
  private readonly accuracies = new Map<number, number>();

  constructor(
    private readonly lexer: Lexer,
    private readonly types: TypeReader,
    private readonly operands: OperandReader,
    private readonly metadata: Metadata,
  ) {
    this.builder = operands.builder;
  }

  /** `offset` is that of the opening brace. */
  read(fn: Func, parameterKeys: readonly number[], offset: number): void {
    const { lexer, operands } = this;
    const builder = (this.builder = new FunctionBuilder(fn));
    operands.enter(builder);
    for (let i = 0; i < this.blockKeys.length; i++) this.blocks[this.blockKeys[i]] = null;
    this.blockKeys.length = this.blockOffsets.length = this.nextNumber = 0;
    builder.position = fn.position;
    for (let i = 0; i < parameterKeys.length; i++) {
      builder.requireParameter(fn.signature.parameters[i]);
      operands.define(this.number(parameterKeys[i]), fn.arguments[i]);
    }
    lexer.seek(offset + 1);
    this.nameBlock(this.label(), builder.block);
    for (;;) {
      this.statements();
      while (lexer.at(Token.Ignored)) lexer.skipLine();
      if (lexer.at(Token.RightBrace)) break;
      const start = lexer.start;
      const key = this.label();
      builder.block = this.blockNamed(key);
      if (builder.block.body.length > 0)
        throw lexer.error(`the label %${lexer.localName(key)} is defined twice`, start);
    }
    this.requireAllLabels();
    operands.requireAllDefined();
    finishFunction(builder, (value) => operands.nameOf(value));
  }

  private requireAllLabels(): void {
    for (let i = 0; i < this.blockKeys.length; i++) {
      const key = this.blockKeys[i];
      if (this.blocks[key]!.body.length > 0) continue;
      throw this.lexer.error(`the label %${this.lexer.localName(key)} is not defined`, this.blockOffsets[i]);
    }
  }

  /** Keeps count of the numbered values, and numbers one that has no name. */
  private number(key: number): number {
    if (key === UNNAMED) return this.nextNumber++ << 1;
    if ((key & 1) === 0) this.nextNumber = (key >> 1) + 1;
    return key;
  }

  private label(): number {
    return this.number(this.lexer.at(Token.Label) ? this.lexer.take() : UNNAMED);
  }

  private nameBlock(key: number, block: Block): Block {
    while (this.blocks.length <= key) this.blocks.push(null);
    this.blockKeys.push(key);
    this.blockOffsets.push(this.lexer.start);
    return (this.blocks[key] = block);
  }

  private blockNamed(key: number): Block {
    return (key < this.blocks.length ? this.blocks[key] : null) ?? this.nameBlock(key, this.builder.fn.newBlock());
  }

  private blockOperand(): Block {
    if (!this.lexer.at(Token.Local)) throw this.lexer.expected("a label");
    const block = this.blockNamed(this.lexer.value);
    this.lexer.next();
    return block;
  }

  private target(): Block {
    this.lexer.expect(Token.LabelType, "'label'");
    return this.blockOperand();
  }

  /** Reads the instructions of one block. */
  private statements(): void {
    const { lexer, builder } = this;
    for (let ended = false; !ended;) {
      if (lexer.token === Token.DebugRecord) this.skipDebugRecords();
      builder.position = lexer.start;
      const key = lexer.token === Token.Local ? lexer.assignee() : UNNAMED;
      ended = lexer.token === Token.Instruction && isTerminator(lexer.value);
      const value = this.instruction();
      if (lexer.token === Token.Comma) this.attachments(value);
      if (value !== null && value.type !== VOID) this.operands.define(this.number(key), value);
      else if (key !== UNNAMED) throw builder.error("this instruction has no result to name");
    }
  }

  private skipDebugRecords(): void {
    const lexer = this.lexer;
    while (lexer.accept(Token.DebugRecord)) if (lexer.at(Token.LeftParen)) lexer.skipGroup();
  }

  private instruction(): Value | null {
    const { lexer, builder, operands } = this;
    const kind = lexer.token;
    if (kind === Token.Tail) {
      const flags = lexer.take();
      if (!lexer.at(Token.Instruction) || lexer.value !== Op.Call) throw lexer.expected("'call'");
      lexer.next();
      return this.call(flags | operands.flags());
    }
    if (kind < Token.Binary) {
      if (lexer.spelling !== "va_arg") throw this.noInstruction();
      lexer.next();
      const list = operands.typed();
      lexer.comma();
      return builder.llvmVaArg(list, this.types.read());
    }
    const op: Op = lexer.take();
    const flags = operands.flags();
    if (kind === Token.Binary || kind === Token.Compare) {
      const predicate = kind === Token.Compare ? operands.predicate(op) : 0;
      const a = operands.typed();
      lexer.comma();
      const b = operands.value(a.type);
      return kind === Token.Binary
        ? builder.llvmBinary(op, a, b, flags)
        : builder.llvmCompare(op, predicate, a, b, flags);
    }
    if (kind === Token.Cast) return operands.cast(op, flags);
    if (kind === Token.Unary) return builder.llvmUnary(op, operands.typed(), flags);
    switch (op) {
      case Op.PtrAdd:
        return operands.elementAddress(flags);
      case Op.Call:
        return this.call(flags);
      case Op.Load:
      case Op.Store:
        return this.loadOrStore(op);
      case Op.Phi:
        return this.phi(flags);
      case Op.Alloca:
        return this.alloca();
      case Op.AtomicRmw:
        return this.atomicRmw();
      case Op.CmpXchg:
        return this.cmpXchg();
      case Op.Fence: {
        const fence = builder.llvmFence();
        this.ordering(fence.access);
        return fence;
      }
      default:
        if (!isTerminator(op)) return operands.operation(op, flags);
        this.terminator(op);
        return null;
    }
  }

  private noInstruction(): Error {
    const lexer = this.lexer;
    if (lexer.at(Token.RightBrace) || lexer.at(Token.Label))
      return lexer.error("the block before this has no terminator");
    if (!UNSUPPORTED_INSTRUCTIONS.test(lexer.spelling)) return lexer.expected("an instruction");
    return lexer.error(`the instruction '${lexer.spelling}' is not supported`);
  }

  private terminator(op: Op): void {
    const { lexer, builder, operands } = this;
    if (op === Op.Unreachable) {
      builder.emit(op, VOID, NO_ARGS);
    } else if (op === Op.Return) {
      const type = this.types.read();
      builder.llvmReturn(type === VOID ? null : operands.value(type));
    } else if (op === Op.Branch && lexer.at(Token.LabelType)) {
      builder.jump(this.target());
    } else {
      const value = operands.typed();
      lexer.comma();
      const first = this.target();
      if (op === Op.Switch) return this.cases(value, first);
      lexer.comma();
      builder.llvmBranch(value, first, this.target());
    }
  }

  private cases(value: Value, otherwise: Block): void {
    const lexer = this.lexer;
    const cases = emptyList<Value>();
    const targets = emptyList<Block>();
    lexer.expect(Token.LeftBracket, "'['");
    while (!lexer.accept(Token.RightBracket)) {
      cases.push(this.operands.typed());
      lexer.comma();
      targets.push(this.target());
    }
    this.builder.llvmSwitch(value, otherwise, cases, targets);
  }

  private phi(flags: number): Value {
    const lexer = this.lexer;
    const type = this.types.read();
    const { values, from } = this;
    let count = 0;
    for (let more = lexer.at(Token.LeftBracket); more; more = lexer.acceptOperandComma()) {
      lexer.expect(Token.LeftBracket, "'['");
      values[count] = this.operands.value(type);
      lexer.comma();
      from[count++] = this.blockOperand().index;
      lexer.expect(Token.RightBracket, "']'");
    }
    return this.builder.llvmPhi(type, values.slice(0, count), from.slice(0, count), flags);
  }

  private alloca(): Value {
    const { lexer, types } = this;
    const type = types.read();
    let count = this.builder.fn.i32(1);
    let align = 0;
    let space = 0;
    while (lexer.acceptOperandComma()) {
      if (lexer.accept(Token.Align)) align = lexer.unsigned("an alignment");
      else if (lexer.at(Token.AddrSpace)) space = types.addressSpace();
      else count = this.operands.typed();
    }
    return this.builder.llvmAlloca(type, count, align, types.maker.space(space));
  }

  private loadOrStore(op: Op): Value {
    const { lexer, builder, operands } = this;
    const atomic = lexer.accept(Token.Atomic);
    const volatile = lexer.accept(Token.Volatile);
    let type = this.types.read();
    const stored = op === Op.Store ? operands.value(type) : null;
    let pointer: Value;
    if (stored !== null || lexer.at(Token.Comma)) {
      lexer.comma();
      pointer = operands.typed();
    } else {
      // Until 2015 a load named only its pointer's type.
      const pointee = this.types.pointee;
      pointer = operands.value(type);
      type = pointee;
    }
    const access = builder.access(pointer, type, 0);
    access.volatile = volatile;
    if (atomic) this.ordering(access);
    this.alignment(access, type);
    return stored === null
      ? builder.emit(op, type, [pointer], 0, 0, access)
      : builder.emit(op, VOID, [pointer, stored], 0, 0, access);
  }

  private atomicRmw(): Value {
    const { lexer, builder, operands } = this;
    const volatile = lexer.accept(Token.Volatile);
    const index = ATOMIC_OP_NAMES.split(" ").indexOf(lexer.spelling);
    if (index < 0) throw lexer.expected("an atomic operation");
    lexer.next();
    const pointer = operands.typed();
    lexer.comma();
    const value = operands.typed();
    const access = builder.access(pointer, value.type, 0);
    access.volatile = volatile;
    this.ordering(access);
    this.alignment(access, value.type);
    return builder.llvmAtomicRmw(index as AtomicOp, pointer, value, access);
  }

  private cmpXchg(): Value {
    const { lexer, builder, operands } = this;
    // A weak exchange may fail for no reason, but need not.
    lexer.accept(Token.Linkage);
    const volatile = lexer.accept(Token.Volatile);
    const pointer = operands.typed();
    lexer.comma();
    const expected = operands.typed();
    lexer.comma();
    const value = operands.typed();
    const access = builder.access(pointer, value.type, 0);
    access.volatile = volatile;
    this.ordering(access);
    const onFailure: Ordering = lexer.at(Token.Ordering) ? lexer.take() : Ordering.NotAtomic;
    this.alignment(access, value.type);
    const pair = builder.llvmCmpXchg(pointer, expected, value, access, onFailure);
    // With one ordering it is the instruction of 2013, which gave only the old value.
    return onFailure === Ordering.NotAtomic ? builder.extractValue(pair, 0) : pair;
  }

  private ordering(access: MemoryAccess): void {
    const lexer = this.lexer;
    if (lexer.at(Token.SyncScope)) {
      if (lexer.take() === 1) {
        access.scope = Scope.SingleThread;
      } else {
        lexer.expect(Token.LeftParen, "'('");
        const name = lexer.string();
        if (!setScope(access, name)) throw this.builder.error(`the synchronisation scope "${name}" is not supported`);
        lexer.expect(Token.RightParen, "')'");
      }
    }
    access.ordering = lexer.expect(Token.Ordering, "a memory order");
  }

  private alignment(access: MemoryAccess, type: Type): void {
    const lexer = this.lexer;
    if (!lexer.acceptOperandComma()) return;
    lexer.expect(Token.Align, "'align'");
    access.align = this.builder.alignment(lexer.unsigned("an alignment"), type);
  }

  private call(flags: number): Value | null {
    const { lexer, builder, types, site } = this;
    site.flags = flags;
    site.convention = readConvention(lexer);
    site.resultFlags = readValueAttributes(lexer, types).flags;
    types.addressSpace();
    types.functionType = null;
    const type = types.read();
    const declared = types.functionType as FunctionType | null;
    // A pointer to a function is the callee's type in the old syntax, and the result's in the new.
    const whole = declared !== null && (type.kind === Kind.Void || types.maker.legacy);
    site.result = whole ? declared.result : type;
    site.fixedCount = whole && declared.variadic ? declared.parameters.length : -1;

    if (lexer.accept(Token.Asm)) {
      const assembly = this.assembly();
      this.arguments();
      return callAssembly(builder, assembly, site);
    }
    const intrinsic = lexer.at(Token.Global) ? this.intrinsic(lexer.value) : null;
    if (intrinsic !== null) {
      lexer.next();
      this.arguments();
      return intrinsic(builder, site);
    }
    const callee = this.operands.callee();
    this.arguments();
    return callFunction(builder, callee, site);
  }

  private intrinsic(id: number): IntrinsicCall | null {
    let call = this.intrinsics.get(id);
    if (call === undefined) {
      const name = this.lexer.globals.texts[id];
      const { legacy, types } = this.types.maker;
      this.intrinsics.set(
        id,
        (call = isIntrinsicName(name) ? resolveIntrinsic(name, legacy && types.widePointers) : null),
      );
    }
    return call;
  }

  private assembly(): InlineAssembly {
    const lexer = this.lexer;
    let sideEffects = false;
    for (; lexer.at(Token.Word); lexer.next()) sideEffects ||= lexer.spelling === "sideeffect";
    const text = lexer.string();
    lexer.comma();
    return { text, constraints: lexer.string(), sideEffects };
  }

  /** Reads a call's arguments into `site`, and passes the attributes and operand bundles after them. */
  private arguments(): void {
    const { lexer, types, site } = this;
    let count = 0;
    lexer.expect(Token.LeftParen, "'('");
    for (let more = !lexer.at(Token.RightParen); more; more = lexer.accept(Token.Comma)) {
      const type = types.read();
      if (type === METADATA) {
        this.skipMetadataArgument();
      } else {
        site.attributes[count] = readValueAttributes(lexer, types);
        this.values[count++] = this.operands.value(type);
      }
    }
    lexer.expect(Token.RightParen, "',' or ')'");
    site.args = this.values.slice(0, count);
    while (
      lexer.accept(Token.AttributeGroup) ||
      (lexer.token !== Token.Local && !lexer.startsLine && readFunctionAttribute(lexer, null))
    );
    if (lexer.at(Token.LeftBracket)) lexer.skipGroup();
  }

  private skipMetadataArgument(): void {
    const lexer = this.lexer;
    if (lexer.at(Token.MetadataId) || lexer.at(Token.MetadataName) || lexer.at(Token.Bang)) {
      const node = this.metadata.reference();
      this.site.metadata = () => this.metadata.items(node);
      return;
    }
    const type = this.types.read();
    if (!lexer.accept(Token.Local)) this.operands.value(type);
  }

  private attachments(value: Value | null): void {
    const lexer = this.lexer;
    while (lexer.accept(Token.Comma)) {
      const kind: Attachment = lexer.expect(Token.MetadataName, "metadata");
      if (kind === Attachment.FpMath && value?.position === this.builder.position) {
        value.flags |= this.accuracy();
        continue;
      }
      this.metadata.skip();
      if (kind === Attachment.OnDevice && value?.op === Op.AtomicRmw) value.access.onDevice = true;
      if (value?.op !== Op.Load && value?.op !== Op.Store) continue;
      if (kind === Attachment.InvariantLoad) value.access.invariant = value.op === Op.Load;
      else if (kind === Attachment.NonTemporal) value.access.nonTemporal = true;
    }
  }

  private accuracy(): number {
    const node = this.metadata.reference();
    let flags = this.accuracies.get(node.id);
    if (flags === undefined) {
      const ulps = this.metadata.items(node)?.[0];
      flags = typeof ulps === "number" ? accuracyFlags(ulps) : 0;
      if (node.id >= 0) this.accuracies.set(node.id, flags);
    }
    return flags;
  }
}
