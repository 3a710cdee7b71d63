/** GCN's part of the assembler: instructions, with their branch targets and literals, and what LLVM predefines. */
import { encode, MAX_INSTRUCTION_WORDS } from "../../isa/gcn/encode.ts";
import { type Instruction, Operand, operandAt } from "../../isa/gcn/instruction.ts";
import { type InstructionSet, instructionSet } from "../../isa/gcn/instruction-set.ts";
import { PLACES, Trait } from "../../isa/gcn/opcode.ts";
import { registerCount } from "../../isa/gcn/operands.ts";
import { parseInstruction, type Unresolved } from "../../isa/gcn/parse.ts";
import { defaultKernelCode } from "../../object/kernel-code.ts";
import { RelocationType } from "../../object/object-file.ts";
import type { Expression, ExpressionScanner } from "../../support/expression.ts";
import { StatementError } from "../../support/scanner.ts";
import { reservedSgprs } from "../../target/occupancy.ts";
import type { FamilyAssembler, Output } from "../family.ts";
import { exactly } from "../relocations.ts";
import { GCN_DIRECTIVES } from "./directives.ts";

const S_NOP = 0xbf800000;
const NEXT_FREE_VGPR = ".amdgcn.next_free_vgpr";
const NEXT_FREE_SGPR = ".amdgcn.next_free_sgpr";

export class GcnAssembler implements FamilyAssembler {
  readonly padding = S_NOP;
  private readonly set: InstructionSet;
  private readonly words = new Int32Array(MAX_INSTRUCTION_WORDS);

  constructor(private readonly output: Output) {
    this.set = instructionSet(output.target);
    predefine(output);
  }

  instruction(scanner: ExpressionScanner): void {
    const { output, words } = this;
    const { instruction, unresolved } = parseInstruction(this.set, scanner);
    const start = output.section.size;
    output.section.putWords(words, encode(this.set, instruction, words, 0));
    this.countRegisters(instruction);
    if (unresolved === null) return;
    if (instruction.opcode.traits & Trait.Branch) this.branch(start, unresolved);
    else
      output.fixup(output.section.size - 4, 4, unresolved.expression, unresolved.at, isRelative(unresolved.expression));
  }

  directive(name: string, scanner: ExpressionScanner): boolean {
    GCN_DIRECTIVES[name]?.(this.output, scanner);
    return name in GCN_DIRECTIVES;
  }

  private branch(offset: number, { expression, at }: Unresolved): void {
    const { output } = this;
    const { section } = output;
    output.later(() => {
      const { symbol, minus, specifier, addend } = output.symbols.evaluate(expression, at);
      if (minus !== null || specifier !== "") throw new StatementError("expected a label", at);
      if (symbol !== null && symbol.section !== section.index) {
        if (!symbol.isDefined && symbol.binding === null)
          throw new StatementError(`'${symbol.name}' is not defined`, at);
        section.setInteger(offset, 2, -1n);
        return output.linkage.relocate(
          { section, offset, width: 2, relative: true, at },
          RelocationType.Rel16,
          symbol,
          exactly(addend, "addend", at),
        );
      }
      const words = symbol === null ? Number(addend) : (symbol.offset + Number(addend) - offset - 4) / 4;
      if (!Number.isInteger(words)) throw new StatementError("the branch's target is not on a word boundary", at);
      if (words < -0x8000 || words > 0x7fff) throw new StatementError(`a branch cannot reach ${words} words`, at);
      section.setInteger(offset, 2, BigInt(words));
    });
  }

  /** Keeps the two `next_free` symbols above every register named since they were last set. */
  private countRegisters(instruction: Instruction): void {
    const { symbols } = this.output;
    for (let place = 0; place < PLACES; place++) {
      const code = operandAt(instruction, place);
      const isVgpr = code >= Operand.Vgpr0;
      if (code === Operand.None || (!isVgpr && code >= this.set.scalars.sgprs)) continue;
      const name = isVgpr ? NEXT_FREE_VGPR : NEXT_FREE_SGPR;
      const end = (code & 255) + registerCount(this.set, instruction, place);
      const { definition } = symbols.named(name);
      if (definition?.kind !== "number" || definition.value < end) symbols.predefine(name, end);
    }
  }
}

/** As in LLVM, a symbol in a literal is a distance from the literal, unless something is subtracted. */
function isRelative(expression: Expression): boolean {
  const parts = [expression];
  // The loop also visits what it adds.
  for (const part of parts) {
    if (part.kind === "operation" && part.operator !== "-") for (const operand of part.operands) parts.push(operand);
  }
  return parts.some(({ kind }) => kind === "symbol");
}

function predefine({ symbols, target }: Output): void {
  const code = defaultKernelCode(target);
  const version = [code.amd_machine_version_major, code.amd_machine_version_minor, code.amd_machine_version_stepping];
  ["number", "minor", "stepping"].forEach((part, i) => symbols.predefine(`.amdgcn.gfx_generation_${part}`, version[i]));
  ["major", "minor", "stepping"].forEach((part, i) => symbols.predefine(`.option.machine_version_${part}`, version[i]));
  symbols.predefine(NEXT_FREE_VGPR, 0);
  symbols.predefine(NEXT_FREE_SGPR, 0);

  // What llc writes in register counts that depend on a function further down.
  const largest = (values: readonly bigint[]): bigint => values.reduce((a, b) => (a > b ? a : b));
  symbols.functions
    .set("max", { arity: null, apply: largest })
    .set("or", { arity: null, apply: (values) => values.reduce((a, b) => a | b) })
    .set("totalnumvgprs", { arity: 2, apply: largest })
    .set("alignto", { arity: 2, apply: ([value, unit]) => (unit > 0n ? ((value + unit - 1n) / unit) * unit : value) })
    .set("extrasgprs", {
      arity: 3,
      apply: ([vcc, flatScratch, xnack]) =>
        BigInt(reservedSgprs({ ...target, xnack: xnack === 0n ? "off" : "on" }, vcc !== 0n, flatScratch !== 0n)),
    });
}
