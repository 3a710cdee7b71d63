/** The size of an image address on RDNA, where the opcode, `dim` and `a16` decide it, and the parts it can come in. */
import { Generation } from "../../target/chips.ts";
import { type Instruction, Modifier } from "./instruction.ts";
import { type Opcode, OperandType, Place, Trait } from "./opcode.ts";

/** By `dim`. */
export const DIMENSIONS = ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
const COORDINATES = [1, 2, 3, 3, 2, 3, 3, 4];
/** The directions in which a sample has derivatives. */
const AXES = [1, 2, 3, 2, 1, 2, 2, 2];
const LARGEST_ODD_TUPLE = 12;

/** gfx12 has one format for the opcodes that go through the sampler, and one for the rest. */
export function isSampling(opcode: Opcode): boolean {
  return opcode.types[Place.Src3] !== OperandType.None || opcode.name === "image_msaa_load";
}

/** The node, the extent, the origin, and the direction with its inverse. */
function rayParts({ opcode, modifiers }: Instruction): number[] {
  if (opcode.types[Place.Dst] === OperandType.B320) return [2, 2, 3, 3, opcode.name.includes("dual") ? 2 : 1];
  return [opcode.name.includes("64") ? 2 : 1, 1, 3, ...(modifiers & Modifier.A16 ? [3] : [3, 3])];
}

/** The parts of an opcode's name say what its address holds. */
export function addressWords(instruction: Instruction): number {
  const { opcode, selector, modifiers } = instruction;
  if (opcode.traits & Trait.Rays) return rayParts(instruction).reduce((sum, size) => sum + size);
  const parts = opcode.name.split("_");
  const count = (...names: string[]): number => parts.filter((part) => names.includes(part)).length;
  const position = count("resinfo") > 0 ? 1 : COORDINATES[selector & 7] + count("l", "cl", "mip");
  const derivative = count("g16") > 0 ? (AXES[selector & 7] + 1) >> 1 : AXES[selector & 7];
  return (
    count("o", "b", "c") +
    2 * derivative * count("d", "cd") +
    (modifiers & Modifier.A16 ? (position + 1) >> 1 : position)
  );
}

/** The registers that name an address which is one tuple. */
export function addressTupleSize(instruction: Instruction): number {
  const words = addressWords(instruction);
  return words > LARGEST_ODD_TUPLE ? 16 : words;
}

/** The registers in each part of an address that is not one tuple. Where fields run out, the last has all the rest. */
export function addressParts(instruction: Instruction): number[] {
  const { opcode } = instruction;
  const words = addressWords(instruction);
  if (opcode.generation < Generation.Gfx11) return new Array<number>(words).fill(1);
  if (opcode.traits & Trait.Rays) return rayParts(instruction);
  const parts = Math.min(words, opcode.generation >= Generation.Gfx12 && isSampling(opcode) ? 4 : 5);
  return [...new Array<number>(parts - 1).fill(1), words - parts + 1];
}
