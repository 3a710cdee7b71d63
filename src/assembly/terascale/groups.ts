/** Gathers ALU instructions into groups, gives them their literals and bank swizzles, and refuses illegal ones. */
import { AluOp } from "../../isa/terascale/alu-op.ts";
import { AluFlag } from "../../isa/terascale/alu-table.ts";
import { encodeGroup, literalSlots } from "../../isa/terascale/encode.ts";
import { assignSlots, checkGroup, describeFault, emptySlots, GroupFault } from "../../isa/terascale/group-rules.ts";
import type { TeraScaleIsa } from "../../isa/terascale/isa.ts";
import type { AluStatement, Literal } from "../../isa/terascale/parse-alu.ts";
import { AluGroup, type AluInstruction, MAX_LITERALS } from "../../isa/terascale/program.ts";
import { literal, Select } from "../../isa/terascale/source.ts";
import type { Target } from "../../target/target.ts";

export interface AssembledGroup {
  /** The instructions, without literals. */
  readonly words: Int32Array;
  /** The values that its operands spell out, which are to follow it. */
  readonly literals: readonly Literal[];
  /** Otherwise, the slots of literals that the next lines must give. */
  readonly awaitedSlots: number;
}

/** Only some chips of a generation have doubles and the fused multiply-add. */
export function chipLacks(isa: TeraScaleIsa, { features }: Target, instruction: AluInstruction): boolean {
  const { flags, op } = isa.aluRow(instruction.op);
  return ((flags & AluFlag.Double) !== 0 && !features.hasF64) || (op === AluOp.FMA && !features.hasFma32);
}

export function assembleGroup(
  isa: TeraScaleIsa,
  statements: readonly AluStatement[],
  fail: (message: string) => never,
): AssembledGroup {
  const instructions = statements.map((statement) => statement.instruction);
  const literals: Literal[] = [];
  let named = false;
  for (const statement of statements) {
    for (let index = 0; index < 3; index++) {
      const value = statement.literals[index];
      if (value === undefined) {
        named ||= (statement.instruction.source(index) & 511) === (Select.Literal as number);
        continue;
      }
      if (!literals.includes(value)) literals.push(value);
      if (literals.length > MAX_LITERALS) fail(`illegal group: ${describeFault(GroupFault.TooManyLiterals)}`);
      addToSource(statement.instruction, index, literal(literals.indexOf(value)));
    }
  }
  if (named && literals.length > 0) fail("a group cannot both spell out values and name its literals");

  if (!statements.some((statement) => statement.unchecked)) {
    const slots = emptySlots();
    let fault = assignSlots(isa, instructions, slots);
    const fixed = statements.reduce(
      (mask, each) => (each.swizzleGiven ? mask | (1 << slots.indexOf(each.instruction)) : mask),
      0,
    );
    fault ||= checkGroup(isa, slots, fixed);
    if (fault !== GroupFault.None) fail(`illegal group: ${describeFault(fault)}`);
  }
  const slotCount = literalSlots(instructions);
  const words = new Int32Array(2 * (instructions.length + slotCount));
  encodeGroup(isa, new AluGroup(instructions, new Array<number>(2 * slotCount).fill(0)), words, 0);
  return {
    words: words.subarray(0, 2 * instructions.length),
    literals,
    awaitedSlots: literals.length > 0 ? 0 : slotCount,
  };
}

function addToSource(instruction: AluInstruction, index: number, bits: number): void {
  if (index === 0) instruction.src0 |= bits;
  else if (index === 1) instruction.src1 |= bits;
  else instruction.src2 |= bits;
}
