/** The order of an instruction's operands in LLVM's syntax, for the printer and the parser. */
import { accumulator } from "../form.ts";
import { type Instruction, Modifier } from "../instruction.ts";
import type { InstructionSet } from "../instruction-set.ts";
import { Format, Immediate, type Opcode, OperandType, Place, Trait } from "../opcode.ts";
import { namedRegisters } from "../operands.ts";

/** What stands between two commas. The first six equal `Place`. */
export const enum Item {
  Dst,
  Dst2,
  Src0,
  Src1,
  Src2,
  Src3,
  /** The registers that an access loads, stores, or both. */
  Data,
  Immediate,
  /** A register, a number or both. */
  ScalarOffset,
  /** A probe's kind, or a prefetch's length. */
  Immediate2,
  /** A prefetch's offset. */
  Offset,
  Parameter,
  ExportTarget,
}

export function itemsOf(opcode: Opcode): Item[] {
  const used = (...items: Item[]): Item[] =>
    items.filter((item: number) => opcode.types[item] !== OperandType.None && item !== accumulator(opcode));
  const all = used(Item.Dst, Item.Dst2, Item.Src0, Item.Src1, Item.Src2, Item.Src3);
  const data = opcode.types[dataPlace(opcode)] === OperandType.None ? [] : [Item.Data];
  switch (opcode.format) {
    case Format.Smem:
      if (opcode.sources.length === 0) return data;
      if (opcode.immediate === Immediate.Prefetch) return [...used(Item.Src0), Item.Offset, Item.Src1, Item.Immediate2];
      return [...(opcode.immediate === Immediate.Probe ? [Item.Immediate2] : data), Item.Src0, Item.ScalarOffset];
    case Format.Mubuf:
    case Format.Mtbuf:
    case Format.Mimg:
      return [...data, ...used(Item.Src0, Item.Src2, Item.Src3)];
    case Format.Exp:
      return [Item.ExportTarget, ...all];
    case Format.Ds:
      return all;
    case Format.LdsDirect:
      return opcode.immediate === Immediate.None ? all : [Item.Dst, Item.Immediate];
    case Format.Vopc:
      return opcode.traits & Trait.OnlyExec ? all.slice(1) : all;
    case Format.Vopd:
      return all.filter((item) => opcode.types[item] !== OperandType.Mask);
    default:
      if (opcode.immediate === Immediate.None) return all;
      if (opcode.immediate === Immediate.Attribute) {
        return [Item.Dst, opcode.sources.length === 0 ? Item.Parameter : Item.Src1, Item.Immediate, ...used(Item.Src2)];
      }
      const writesHardware = opcode.immediate === Immediate.HardwareRegister && opcode.results.length === 0;
      return writesHardware ? [Item.Immediate, ...all] : [...all, Item.Immediate];
  }
}

/** Where `Item.Data` is kept. An atomic that returns has it at `Dst` too. */
export function dataPlace(opcode: Opcode): Place {
  const stored = opcode.format === Format.Smem ? Place.Src2 : Place.Src1;
  return opcode.types[stored] === OperandType.None ? Place.Dst : stored;
}

/** The size of `Item.Data`, which has room for the status word even where nothing is loaded. */
export function dataRegisters(set: InstructionSet, instruction: Instruction): number {
  const place = dataPlace(instruction.opcode);
  const count = namedRegisters(set, instruction, place);
  if (place === Place.Dst || instruction.opcode.format !== Format.Mimg || instruction.omitsStatus) return count;
  return instruction.modifiers & (Modifier.Tfe | Modifier.Lwe) ? count + 1 : count;
}
