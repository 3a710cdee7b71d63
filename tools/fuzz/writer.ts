/**
 * Writes a random program as LLVM IR text. Variables become SSA values: a read in a block that has not set the variable
 * makes a phi, and at the end phis that merge one value are removed, along with whatever nothing uses.
 */
import { ARENA_ALIGN, INPUT_SPACE } from "./memory.ts";
import type { Expression, Helper, Program, Resource, Statement, Variable } from "./program.ts";
import { suffix, type ValueType } from "./types.ts";
import { writeVertexShader } from "./vertex.ts";

export interface Dialect {
  /** `host` has no address spaces. For it and for `vertex`, the kernel is a function that is also given its two ids. */
  readonly kind: "amdgcn" | "r600" | "vertex" | "host";
  readonly triple: string;
  readonly cpu: string;
  readonly features: string;
  readonly waveSize: number;
  /** More attributes for the kernel. */
  readonly attributes: string;
}

interface Line {
  /** Empty for an instruction without a result. */
  readonly name: string;
  readonly text: string;
  readonly needed: boolean;
}

interface Phi {
  readonly name: string;
  readonly variable: Variable;
  readonly label: Label;
  incoming: string[];
}

export class Label {
  readonly preds: Label[] = [];
  readonly lines: Line[] = [];
  readonly current = new Map<Variable, string>();

  constructor(readonly name: string) {}
}

const NAME = /%v\d+/g;

/** A helper's `sret` parameter. */
export const RESULT = "%result";
/** Stands for a helper's `byval` copy of an arena. */
export const BLOCK: Resource = { type: (out) => out.pointer(5), make: () => "%block" };
/** Stands for the resources that a call within a cycle passes on, which are not known until all of it is written. */
const PASSED_ON = ", ...";

interface WrittenHelper {
  readonly text: string;
  /** A function of the same type that only returns a parameter. */
  readonly standIn: string;
  readonly resources: readonly Resource[];
}

class ModuleWriter {
  /** Declarations and globals. */
  readonly header = new Set<string>();
  readonly helpers = new Map<Helper, WrittenHelper>();
  /** The helpers that are called through a pointer. */
  readonly pointedAt = new Set<Helper>();

  constructor(
    readonly program: Program,
    readonly dialect: Dialect,
  ) {}
}

export function writeProgram(program: Program, dialect: Dialect): string {
  const module = new ModuleWriter(program, dialect);
  const out = new FunctionWriter(module, null);
  const body = out.finish(program.body);
  const host = dialect.kind === "host";
  const parameters = [
    `${out.pointer(INPUT_SPACE)} ${program.seed % 2 === 0 ? "noalias readonly " : ""}%input`,
    `${out.pointer(1)} %output`,
    `${out.pointer(1)} %work`,
    ...program.scalars.map((_, index) => `i32 %scalar${index}`),
    ...(out.isCalled ? ["i32 %item", "i32 %group"] : []),
  ];
  const treatment = (bits: number): string => (program.flushed.includes(bits) ? "preserve-sign" : "ieee");
  const mode = ` "denormal-fp-math"="${treatment(64)}" "denormal-fp-math-f32"="${treatment(32)}"`;
  const common = host ? "nounwind" : `"target-cpu"="${dialect.cpu}" "target-features"="${dialect.features}"${mode}`;
  const sections = [
    host ? "" : `target triple = "${dialect.triple}"`,
    [...module.header].join("\n"),
    ...[...module.helpers.values()].map(({ text }) => text),
    ...[...module.pointedAt].map((helper) => module.helpers.get(helper)!.standIn),
    `define ${out.isCalled ? "internal" : "amdgpu_kernel"} void @fuzz(${parameters.join(", ")}) #0 {\n${body}}`,
    dialect.kind === "vertex" ? writeVertexShader(program, body.includes("%work")) : "",
    `attributes #0 = { "amdgpu-flat-work-group-size"="1,${program.seed % 3 === 0 ? program.groupSize : 256}" ${common} ${dialect.attributes}}`,
    module.helpers.size === 0 ? "" : `attributes #1 = { convergent ${common} }`,
  ];
  return `${sections.filter((section) => section !== "").join("\n\n")}\n`;
}

export class FunctionWriter {
  /** The loops around what is being written, by the statement's own key. */
  readonly loops = new Map<object, { readonly latch: Label; readonly exit: Label }>();
  private readonly prologue = new Label("");
  private readonly entry = new Label("entry");
  private readonly labels = [this.entry];
  private readonly phis: Phi[] = [];
  private label = this.entry;
  private names = 0;

  constructor(
    private readonly module: ModuleWriter,
    private readonly helper: Helper | null,
    /** The members of a cycle share these. */
    private readonly resources = new Map<Resource, string>(),
  ) {}

  get program(): Program {
    return this.module.program;
  }

  get dialect(): Dialect["kind"] {
    return this.module.dialect.kind;
  }

  get waveSize(): number {
    return this.module.dialect.waveSize;
  }

  get isCalled(): boolean {
    return this.dialect === "host" || this.dialect === "vertex";
  }

  /** The address space that stands for an arena's in this dialect. */
  actualSpace(space: number): number {
    if (this.dialect === "host") return 0;
    if (this.dialect === "vertex") return space === 1 ? 5 : space;
    return space === INPUT_SPACE ? 1 : space;
  }

  /** What follows `ptr`, `alloca` or a global's name. */
  addressSpace(space: number): string {
    return this.actualSpace(space) === 0 ? "" : `addrspace(${this.actualSpace(space)})`;
  }

  pointer(space: number): string {
    return `ptr ${this.addressSpace(space)}`.trim();
  }

  declare(line: string): void {
    this.module.header.add(line);
  }

  /** An instruction that is dropped if nothing uses it, unless it is `needed`. */
  value(text: string, needed = false): string {
    const name = `%v${this.names++}`;
    this.label.lines.push({ name, text, needed });
    return name;
  }

  effect(text: string): void {
    this.label.lines.push({ name: "", text, needed: true });
  }

  binary(operation: string, type: ValueType, a: string, b: string): string {
    return this.value(`${operation} ${type.text} ${a}, ${b}`);
  }

  convert(operation: string, from: ValueType, a: string, to: ValueType): string {
    return from.text === to.text ? a : this.value(`${operation} ${from.text} ${a} to ${to.text}`);
  }

  select(type: ValueType, condition: string, a: string, b: string): string {
    const conditionType = type.lanes === 0 ? "i1" : `<${type.lanes} x i1>`;
    return this.value(`select ${conditionType} ${condition}, ${type.text} ${a}, ${type.text} ${b}`);
  }

  /** An `i32` that is less than `limit`, made from any other. */
  below(word: string, limit: number): string {
    if (!word.startsWith("%") || limit === 1) return String((Number(word) >>> 0) % limit);
    return this.value((limit & (limit - 1)) === 0 ? `and i32 ${word}, ${limit - 1}` : `urem i32 ${word}, ${limit}`);
  }

  /** Declares and calls an intrinsic. An operand is a type and a value. */
  intrinsic(name: string, result: string, operands: readonly (readonly [string, string])[]): string {
    this.declare(`declare ${result} @llvm.${name}(${operands.map(([type]) => type).join(", ")})`);
    const call = `call ${result} @llvm.${name}(${operands.map((operand) => operand.join(" ")).join(", ")})`;
    if (result !== "void") return this.value(call);
    this.effect(call);
    return "";
  }

  /** An intrinsic whose operands all have the type of its result. */
  overloaded(name: string, type: ValueType, operands: readonly string[]): string {
    return this.intrinsic(
      `${name}.${suffix(type)}`,
      type.text,
      operands.map((operand) => [type.text, operand]),
    );
  }

  use(resource: Resource): string {
    if (resource === BLOCK) return resource.make(this);
    let name = this.resources.get(resource);
    if (name !== undefined) return name;
    const label = this.label;
    this.label = this.prologue;
    name = this.helper === null ? resource.make(this) : `%resource${this.resources.size}`;
    this.label = label;
    this.resources.set(resource, name);
    return name;
  }

  /** A private variable of this function. */
  allocate(type: string, align = ""): string {
    const name = `%v${this.names++}`;
    const text = [`alloca ${type}`, align, this.addressSpace(5)].filter((part) => part !== "").join(", ");
    this.prologue.lines.push({ name, text, needed: false });
    return name;
  }

  loadPrivate(type: ValueType, place: string, align: number): string {
    return this.value(`load ${type.text}, ${this.pointer(5)} ${place}, align ${align}`);
  }

  storePrivate(type: ValueType, value: string, place: string, align: number): void {
    this.effect(`store ${type.text} ${value}, ${this.pointer(5)} ${place}, align ${align}`);
  }

  get(variable: Variable, label: Label = this.label): string {
    if (this.helper?.byValue.includes(variable) === true)
      return this.loadPrivate(variable.type, `%${variable.name}`, this.helper.align);
    let name = label.current.get(variable);
    if (name !== undefined) return name;
    if (label === this.entry)
      return this.helper?.parameters.includes(variable) === true ? `%${variable.name}` : "zeroinitializer";
    name = `%v${this.names++}`;
    label.current.set(variable, name);
    this.phis.push({ name, variable, label, incoming: [] });
    return name;
  }

  set(variable: Variable, name: string): void {
    if (this.helper?.byValue.includes(variable) === true)
      this.storePrivate(variable.type, name, `%${variable.name}`, this.helper.align);
    else this.label.current.set(variable, name);
  }

  evaluate(expression: Expression): string {
    return expression.emit(
      this,
      expression.operands.map((operand) => this.evaluate(operand)),
    );
  }

  run(body: readonly Statement[]): void {
    for (const each of body)
      each.emit(
        this,
        each.operands.map((operand) => this.evaluate(operand)),
      );
  }

  newLabel(): Label {
    return new Label(`b${this.names++}`);
  }

  begin(label: Label): void {
    this.labels.push(label);
    this.label = label;
  }

  terminate(text: string, targets: readonly Label[]): void {
    this.effect(text);
    for (const target of targets) target.preds.push(this.label);
  }

  jump(to: Label): void {
    this.terminate(`br label %${to.name}`, [to]);
  }

  branch(condition: string, whenTrue: Label, whenFalse: Label): void {
    this.terminate(`br i1 ${condition}, label %${whenTrue.name}, label %${whenFalse.name}`, [whenTrue, whenFalse]);
  }

  leave(): void {
    if (this.helper === null) return this.effect("ret void");
    const { result, returnsInMemory, align } = this.helper;
    if (!returnsInMemory) return this.effect(`ret ${result.type.text} ${this.get(result)}`);
    this.storePrivate(result.type, this.get(result), RESULT, align);
    this.effect("ret void");
  }

  /**
   * `operands` are in the order of `parametersOf`. With a condition, the call is through a pointer, to the helper or
   * else to its stand-in.
   */
  call(helper: Helper, operands: readonly string[], isTail: boolean, condition?: string): string {
    let passed = this.parametersOf(helper)
      .map(([type], index) => `${type} ${operands[index]}`)
      .join(", ");
    if (this.helper?.cycle.includes(helper) === true) passed += PASSED_ON;
    else {
      if (!this.module.helpers.has(helper)) this.writeHelpers(helper.cycle.length === 0 ? [helper] : helper.cycle);
      for (const resource of this.module.helpers.get(helper)!.resources)
        passed += `, ${resource.type(this)} ${this.use(resource)}`;
    }
    let callee = `@${helper.name}`;
    if (condition !== undefined) {
      this.module.pointedAt.add(helper);
      callee = this.value(`select i1 ${condition}, ptr ${callee}, ptr ${callee}.idle`);
    }
    const call = `${isTail ? "tail " : ""}call ${returnTypeOf(helper)} ${callee}(${passed})`;
    if (!helper.returnsInMemory) return this.value(call, true);
    this.effect(call);
    return "";
  }

  /** The text of the function's blocks. */
  finish(body: readonly Statement[]): string {
    this.run(body);
    this.leave();
    this.entry.lines.unshift(...this.prologue.lines);
    // Reading a predecessor's value may add phis, which this loop then reaches too.
    for (const phi of this.phis) phi.incoming = phi.label.preds.map((pred) => this.get(phi.variable, pred));
    const resolve = removeTrivialPhis(this.phis);
    for (const { name, variable, label, incoming } of this.phis) {
      const edges = incoming.map((value, index) => `[ ${value}, %${label.preds[index].name} ]`);
      if (resolve(name) === name)
        label.lines.unshift({ name, text: `phi ${variable.type.text} ${edges.join(", ")}`, needed: false });
    }
    const blocks = this.labels.map((label) =>
      label.lines.map((line) => ({ ...line, text: line.text.replace(NAME, resolve) })),
    );
    const live = findLive(blocks.flat());
    const print = ({ name, text }: Line): string => `  ${name === "" ? "" : `${name} = `}${text}\n`;
    return blocks
      .map(
        (lines, index) =>
          `${this.labels[index].name}:\n${lines
            .filter((line) => live.has(line))
            .map(print)
            .join("")}`,
      )
      .join("");
  }

  /** The type, with its attributes, and the name of each parameter but the resources. */
  private parametersOf({ parameters, byValue, result, returnsInMemory, align, blockBytes }: Helper): string[][] {
    const pointer = (attribute: string, type: string, alignment = align): string =>
      `${this.pointer(5)} ${attribute}(${type}) align ${alignment}`;
    return [
      ...(returnsInMemory ? [[pointer("sret", result.type.text), RESULT]] : []),
      ...parameters.map((each) => [
        byValue.includes(each) ? pointer("byval", each.type.text) : each.type.text,
        `%${each.name}`,
      ]),
      ...(blockBytes === 0 ? [] : [[pointer("byval", `[${blockBytes} x i8]`, ARENA_ALIGN), this.use(BLOCK)]]),
    ];
  }

  /** One helper, or a whole cycle. */
  private writeHelpers(helpers: readonly Helper[]): void {
    const resources = new Map<Resource, string>();
    const write = (helper: Helper, body: readonly Statement[]): string =>
      new FunctionWriter(this.module, helper, resources).finish(body);
    const bodies = helpers.map((helper) => write(helper, helper.body));
    const more = [...resources].map(([resource, name]) => `, ${resource.type(this)} ${name}`).join("");
    helpers.forEach((helper, index) => {
      const parameters = this.parametersOf(helper).map((parameter) => parameter.join(" "));
      const head = (name: string): string =>
        `define internal ${returnTypeOf(helper)} @${name}(${parameters.join(", ")}${more})`;
      this.module.helpers.set(helper, {
        text: `${head(helper.name)} ${helper.attribute}#1 {\n${bodies[index].replaceAll(PASSED_ON, more)}}`,
        standIn: `${head(`${helper.name}.idle`)} #1 {\n${write(helper, [])}}`,
        resources: [...resources.keys()],
      });
    });
  }
}

function returnTypeOf({ result, returnsInMemory }: Helper): string {
  return returnsInMemory ? "void" : result.type.text;
}

/** Gives what each name stands for. */
function removeTrivialPhis(phis: readonly Phi[]): (name: string) => string {
  const replacements = new Map<string, string>();
  const resolve = (name: string): string => {
    while (replacements.has(name)) name = replacements.get(name)!;
    return name;
  };
  for (let before = -1; before !== replacements.size;) {
    before = replacements.size;
    for (const { name, incoming } of phis) {
      const others = new Set(incoming.map(resolve).filter((value) => value !== name));
      if (others.size === 1 && !replacements.has(name)) replacements.set(name, [...others][0]);
    }
  }
  return resolve;
}

function findLive(lines: readonly Line[]): Set<Line> {
  const byName = new Map(lines.map((line) => [line.name, line]));
  const live = new Set(lines.filter((line) => line.needed));
  for (const line of live) for (const name of line.text.match(NAME) ?? []) live.add(byName.get(name)!);
  return live;
}
