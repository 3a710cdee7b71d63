/** Compiles or assembles for one chip, and gathers all that the page shows of the code. */
import { assemble } from "../../src/api/assemble.ts";
import { backEndFor } from "../../src/api/back-ends.ts";
import { type BackEnd, buildProgram } from "../../src/api/build-program.ts";
import { chooseTarget } from "../../src/api/choose-target.ts";
import { readSource } from "../../src/api/compile.ts";
import { disassemble } from "../../src/api/disassemble.ts";
import type { CompiledFunction } from "../../src/codegen/shared/compiled-function.ts";
import { KERNEL_CODE_SIZE } from "../../src/object/kernel-code.ts";
import { SectionFlag, SymbolType } from "../../src/object/object-file.ts";
import type { FunctionReport } from "../../src/object/program/report.ts";
import { readElf } from "../../src/object/read-elf.ts";
import { type Diagnostic, SourceText } from "../../src/support/diagnostics.ts";
import { Family } from "../../src/target/chips.ts";
import { targetOfElf } from "../../src/target/elf-identity.ts";
import type { Target } from "../../src/target/target.ts";
import { diagnosticsOf } from "./failure.ts";
import { analyseGcn } from "./gcn.ts";
import { type Input, type InspectedFunction, type Inspection, SOURCE_FILE } from "./messages.ts";
import { analyseTeraScale } from "./terascale.ts";

/** Printing the code after every pass costs several times as much as compiling it. */
const MOST_CHARACTERS_FOR_DUMPS = 300_000;

interface Listed {
  readonly name: string;
  readonly code: Uint8Array;
  readonly text: string;
  readonly origins: readonly number[];
  readonly report: FunctionReport | null;
}

/** A pass that runs again on the same function is told apart by a number. */
class Dumps {
  readonly names = new Set<string>();
  text = "";
  private readonly runs = new Map<string, number>();

  constructor(private readonly wanted: string) {}

  readonly add = (pass: string, text: string): void => {
    const run = (this.runs.get(pass) ?? 0) + 1;
    this.runs.set(pass, run);
    const name = run === 1 ? pass : `${pass} (${run})`;
    this.names.add(name);
    if (name === this.wanted) this.text += `${text.trimEnd()}\n\n`;
  };

  endFunction(): void {
    this.runs.clear();
  }
}

export function inspect(input: Input & { readonly pass: string }): Inspection {
  const dumps = new Dumps(input.pass);
  const diagnostics: Diagnostic[] = [];
  const start = performance.now();
  let code: Pick<Inspection, "listing" | "origins" | "functions"> = { listing: null, origins: [], functions: [] };
  try {
    code = join(
      ...(input.language === "ir" ? compileInput(input, dumps, diagnostics) : assembleInput(input, diagnostics)),
    );
  } catch (error) {
    diagnostics.push(...diagnosticsOf(error));
  }
  return { ...code, diagnostics, passes: [...dumps.names], dump: dumps.text, milliseconds: performance.now() - start };
}

function compileInput({ source, cpu, optimise }: Input, dumps: Dumps, warnings: Diagnostic[]): [Target, Listed[]] {
  const module = readSource(source, { cpu, file: SOURCE_FILE });
  const target = chooseTarget(module, { cpu }, warnings);
  const machines: CompiledFunction[] = [];
  const backEnd: BackEnd = (fn, options) => {
    machines.push(backEndFor(target)(fn, options));
    dumps.endFunction();
    return machines[machines.length - 1];
  };
  const onDump = source.length <= MOST_CHARACTERS_FOR_DUMPS ? dumps.add : undefined;
  const { reports } = buildProgram(module, backEnd, { target, optimise, onDump }, true);
  const text = new SourceText(SOURCE_FILE, source);
  const listed = machines.map((machine, index) => ({
    name: reports[index].name,
    code: machine.code,
    text: machine.listing(false),
    origins: machine.origins().map((position) => (position < 0 ? 0 : text.locate(position).line)),
    report: reports[index],
  }));
  return [target, listed];
}

/** Each symbol in the code starts a function, and so does the start of a section. */
function assembleInput({ source, cpu }: Input, warnings: Diagnostic[]): [Target, Listed[]] {
  const made = assemble(source, { cpu, file: SOURCE_FILE });
  warnings.push(...made.warnings);
  const object = readElf(made.bytes);
  const listed = object.sections.flatMap(({ name, flags, bytes }, index) => {
    if ((flags & SectionFlag.Execute) === 0 || bytes.length === 0) return [];
    const starts = object.symbols
      .filter(
        ({ section, type }) => section === index && (type === SymbolType.Function || type === SymbolType.HsaKernel),
      )
      .sort((a, b) => a.value - b.value);
    const spans = starts.length > 0 ? starts : [{ name, value: 0, size: 0, type: SymbolType.Function }];
    return spans.map(({ name, value, size, type }, place): Listed => {
      const end = size > 0 ? value + size : spans.at(place + 1)?.value;
      const code = bytes.slice(value + (type === SymbolType.HsaKernel ? KERNEL_CODE_SIZE : 0), end);
      const text = disassemble(code, { cpu, raw: true }).text.replace(/^\t\.text\n/, "");
      return { name, code, text, origins: [], report: null };
    });
  });
  return [targetOfElf(object), withSourceLines(listed, source)];
}

/** Pairs the statements of the source and of the listing in their order, if nothing has repeated or left out any. */
function withSourceLines(listed: Listed[], source: string): Listed[] {
  const isStatement = (line: string): boolean => /^\s*([\w.$]+:\s*)?(?![\w.$]+\s*[:=])[\w-]/.test(line);
  const code = source.replace(/\.amdgpu_metadata[^]*?\.end_amdgpu_metadata/, (block) => block.replace(/.+/g, ""));
  const written = code.split("\n").flatMap((line, index) => (isStatement(line) ? [index + 1] : []));
  const count = listed.flatMap(({ text }) => text.split("\n")).filter(isStatement).length;
  if (count !== written.length || /^\s*\.(macro|rept|irpc?|if\w*)\b/m.test(code)) return listed;
  let next = 0;
  const originOf = (line: string): number => (isStatement(line) ? written[next++] : 0);
  return listed.map((each) => ({ ...each, origins: each.text.split("\n").map(originOf) }));
}

function join(target: Target, listed: readonly Listed[]): Pick<Inspection, "listing" | "origins" | "functions"> {
  const lines: string[] = [];
  const origins: number[] = [];
  const functions = listed.map(({ name, code, text, report, origins: own }): InspectedFunction => {
    const body = text.trimEnd().split("\n");
    const first = lines.push(`${name}:`);
    origins.push(0);
    for (const [index, line] of [...body, ""].entries()) {
      lines.push(line);
      origins.push(own[index] ?? 0);
    }
    const analyse = target.family === Family.Gcn ? analyseGcn : analyseTeraScale;
    return { name, codeBytes: code.length, report, ...analyse(target, code, body, first) };
  });
  return { listing: lines.join("\n"), origins, functions };
}
