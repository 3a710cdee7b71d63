/** A module's attribute lists by number, decoded when first used. A list names groups, each for one place of a signature. */
import { ParameterFlag } from "../../ir/module.ts";
import type { Type } from "../../ir/types.ts";
import { NO_ATTRIBUTES, type ValueAttributes } from "../build/calls.ts";
import { MAX_ALIGNMENT } from "../limits.ts";
import type { BitRecord } from "./bitstream.ts";
import type { TypeTable } from "./type-table.ts";

export interface AttributeList {
  readonly function: ReadonlyMap<string, string>;
  /** The result's at 0, then the parameters'. */
  readonly places: ReadonlyMap<number, ValueAttributes>;
}

const enum Form {
  Plain = 0,
  Number = 1,
  Key = 3,
  KeyAndValue = 4,
  NoType = 5,
  Type = 6,
  Range = 7,
  Ranges = 8,
}

const FUNCTION_PLACE = -1;
const ALIGN = 1;

// prettier-ignore
const PARAMETER_FLAGS: Readonly<Record<number, ParameterFlag | undefined>> = {
  3: ParameterFlag.ByValue, 5: ParameterFlag.InReg, 9: ParameterFlag.NoAlias, 20: ParameterFlag.ReadOnly,
  21: ParameterFlag.ReadOnly, 24: ParameterFlag.SignExtend, 29: ParameterFlag.StructReturn,
  34: ParameterFlag.ZeroExtend, 52: ParameterFlag.WriteOnly, 69: ParameterFlag.ByReference,
};

// prettier-ignore
const FUNCTION_ATTRIBUTES: Readonly<Record<number, string | undefined>> = {
  2: "alwaysinline", 4: "inlinehint", 6: "minsize", 7: "naked", 12: "noduplicate", 14: "noinline", 17: "noreturn",
  19: "optsize", 25: "alignstack", 36: "cold", 37: "optnone", 43: "convergent", 48: "norecurse", 54: "strictfp",
};

export class AttributeTable {
  private readonly groups = new Map<number, BitRecord>();
  private readonly decoded = new Map<number, AttributeList>();

  constructor(
    private readonly types: TypeTable,
    private readonly lists: readonly BitRecord[],
    groups: readonly BitRecord[],
  ) {
    for (const group of groups) this.groups.set(group.get(0), group);
  }

  /** Lists count from 1, and 0 is the empty one. */
  get(id: number): AttributeList {
    let list = this.decoded.get(id);
    if (list !== undefined) return list;
    const ofFunction = new Map<string, string>();
    const places = new Map<number, ValueAttributes>();
    for (const groupId of this.lists[id - 1]?.low ?? []) {
      const group = this.groups.get(groupId);
      if (group === undefined) continue;
      const place = group.get(1);
      const before = places.get(place) ?? NO_ATTRIBUTES;
      places.set(place, this.decode(group, before, place === FUNCTION_PLACE ? ofFunction : null));
    }
    this.decoded.set(id, (list = { function: ofFunction, places }));
    return list;
  }

  private decode(group: BitRecord, before: ValueAttributes, named: Map<string, string> | null): ValueAttributes {
    let { flags, align } = before;
    let pointee: Type | null = before.pointee;
    let at = 2;
    const string = (): string => {
      const start = at;
      while (group.get(at++) !== 0);
      return group.text(start, at - 1);
    };
    // Bounds beyond 64 bits follow the counts of their words.
    const skipRange = (bits: number): void => {
      at += bits <= 64 ? 2 : 1 + (group.get(at) >>> 0) + (group.upper(at) >>> 0);
    };
    while (at < group.length) {
      const form: Form = group.get(at++);
      if (form === Form.Key || form === Form.KeyAndValue) {
        const key = string();
        const value = form === Form.KeyAndValue ? string() : "";
        named?.set(key, value);
        continue;
      }
      const kind = group.get(at++);
      const value =
        form === Form.Number || form === Form.Type || form === Form.Range || form === Form.Ranges
          ? group.wide(at++)
          : 0;
      if (form === Form.Range) skipRange(value);
      if (form === Form.Ranges) {
        const bits = group.get(at++);
        for (let left = value; left > 0 && at < group.length; left--) skipRange(bits);
      }
      const flag = PARAMETER_FLAGS[kind] ?? 0;
      const name = FUNCTION_ATTRIBUTES[kind];
      flags |= flag;
      if (kind === ALIGN) align = Math.min(value, MAX_ALIGNMENT) | 0;
      if (form === Form.Type && flag !== 0) pointee = this.types.get(value);
      if (name !== undefined) named?.set(name, form === Form.Number ? String(value) : "");
    }
    return { flags, align, pointee };
  }
}
