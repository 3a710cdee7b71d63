/**
 * What a function's nodes read, before anything is spilled, moved or merged. Copies are seen through, so a source is one
 * of three values: an operand that is no variable, the result of a node in the same block, or what a variable held when
 * the block began, which goes by the variable's id.
 */
import { AluOp } from "../../../isa/terascale/alu-op.ts";
import { SourceBit } from "../../../isa/terascale/source.ts";
import { CHANNELS, Kind, type MachineFunction, type Node, NONE, Role } from "../machine.ts";
import { UNDEFINED } from "../operand.ts";

export interface Meaning {
  readonly block: number;
  /** `UNDEFINED` where any value will do. */
  readonly sources: readonly number[];
  /** The value of its first result. Those of the others follow. */
  readonly result: number;
}

export function isCopy({ fields }: MachineFunction, { kind, op, sources }: Node): boolean {
  return kind === Kind.Alu && op === AluOp.MOV && (fields[sources] & (SourceBit.Negate | SourceBit.Absolute)) === 0;
}

export class Meanings {
  /** Of every node that computes something, or has an effect. */
  readonly ofNode = new Map<Node, Meaning>();
  /** By variable: the register and channel in which the function finds it. */
  readonly inputs = new Map<number, number>();
  /** By block: the values that it leaves in the variables that it writes. */
  readonly atEnd: Map<number, number>[];
  /** By value, from `firstResult` on: the variable that first had it. */
  private readonly variables: number[] = [];
  private readonly firstResult: number;

  constructor(fn: MachineFunction) {
    this.firstResult = fn.variableCount;
    this.atEnd = fn.blocks.map((block) => {
      const written = new Map<number, number>();
      for (const node of block.nodes()) {
        const sources = fn.sourcesOf(node).map((operand) => written.get(operand) ?? operand);
        const results = fn.resultsOf(node);
        if (isCopy(fn, node)) {
          written.set(results[0], sources[0]);
        } else if (node.kind === Kind.Define) {
          const register = fn.packOf(results[0])?.register ?? NONE;
          if (register === NONE || fn.roles[results[0]] !== (Role.Plain as number)) written.set(results[0], UNDEFINED);
          else this.inputs.set(results[0], CHANNELS * register + fn.channels[results[0]]);
        } else if (node.kind !== Kind.Fence) {
          this.ofNode.set(node, { block: block.index, sources, result: this.firstResult + this.variables.length });
          for (const variable of results) written.set(variable, this.firstResult + this.variables.push(variable) - 1);
        }
      }
      return written;
    });
  }

  name(value: number): string {
    return value < 0 ? "a constant" : `%${value < this.firstResult ? value : this.variables[value - this.firstResult]}`;
  }
}
