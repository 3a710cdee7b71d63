/**
 * A shader's exports. The hardware waits for a last export of each type that the stage has, marked as done, so that one
 * must exist and must not be jumped over. Exports are therefore made at the end; one under a condition only leaves its
 * words in variables.
 */
import { Convention } from "../../../ir/module.ts";
import type { Value } from "../../../ir/value.ts";
import { CfOp } from "../../../isa/terascale/cf-table.ts";
import { CfInstruction, ExportType } from "../../../isa/terascale/program.ts";
import { CHANNELS, Kind, type MachineBlock, NONE, Role, Trait } from "../machine.ts";
import { type Operand, UNDEFINED, type Variable } from "../operand.ts";
import { checkOperands, fieldOf, vectorOf } from "./intrinsics.ts";
import { type Selector } from "./selector.ts";

const FIRST_POSITION = 60;
const ARRAY_BASE_BITS = 13;

interface Destination {
  readonly type: ExportType;
  readonly base: number;
  words: Operand[];
  /** Once an export under a condition has been met. */
  joins: Variable[] | null;
}

export class Exports {
  private readonly destinations: Destination[] = [];

  constructor(private readonly s: Selector) {}

  /** `outside` is null under no condition, and otherwise the last block that was. */
  select(call: Value, outside: MachineBlock | null): void {
    const s = this.s;
    checkOperands(s, call, 3);
    const words = vectorOf(s, call, 0);
    const base = fieldOf(s, call, 1, 1 << ARRAY_BASE_BITS);
    const destination = this.destinationOf(fieldOf(s, call, 2, ExportType.Parameter + 1), base);
    if (outside !== null) destination.joins ??= this.makeJoins(destination, outside);
    if (destination.joins === null) destination.words = words;
    else destination.joins.forEach((join, i) => s.copy(join, words[i]));
  }

  private destinationOf(type: ExportType, base: number): Destination {
    let found = this.destinations.find((each) => each.type === type && each.base === base);
    if (found === undefined) {
      found = { type, base, words: new Array<Operand>(CHANNELS).fill(UNDEFINED), joins: null };
      this.destinations.push(found);
    }
    return found;
  }

  /** They start with what was exported before. */
  private makeJoins(destination: Destination, block: MachineBlock): Variable[] {
    const { fn } = this.s;
    const predicate = block.last?.kind === Kind.Predicate ? block.last : null;
    const joins = destination.words.map((word) => {
      const join = fn.newVariable(NONE, Role.Join);
      block.insert(fn.newCopy(join, word), predicate);
      return join;
    });
    destination.words = joins;
    return joins;
  }

  finish(): void {
    const { s, destinations } = this;
    const require = (type: ExportType, base: number): void => {
      if (!destinations.some((each) => each.type === type)) this.destinationOf(type, base);
    };
    const { convention } = s.fn.source.signature;
    if (convention === Convention.Pixel) require(ExportType.Pixel, 0);
    if (convention === Convention.Vertex) {
      require(ExportType.Position, FIRST_POSITION);
      require(ExportType.Parameter, 0);
    }
    const sources = destinations.map(({ words }) => s.gatherSwizzled(words));
    destinations.forEach(({ type, base }, i) => {
      const isLast = destinations.findLastIndex((each) => each.type === type) === i;
      const cf = new CfInstruction(isLast ? CfOp.EXPORT_DONE : CfOp.EXPORT);
      cf.type = type;
      cf.arrayBase = base;
      cf.elementSize = CHANNELS - 1;
      s.add(s.fn.newControl(cf, sources[i], Trait.Ordered));
    });
  }
}
