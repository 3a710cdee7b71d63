/**
 * RDNA can take an image address from registers that are not adjacent (NSA), which spares the copies that a tuple would
 * need. Selection makes a tuple. Allocation gets its parts as operands of their own, and afterwards they
 * become the instruction's `moreAddresses`, unless they have landed side by side.
 */
import { addressParts, addressWords } from "../../../isa/gcn/image-address.ts";
import { Format, Trait } from "../../../isa/gcn/opcode.ts";
import { Generation } from "../../../target/chips.ts";
import {
  ANY_REGISTER,
  isVirtual,
  type MachineFunction,
  type MachineInstruction,
  Pinned,
  type Ref,
  sizeOf,
} from "../machine.ts";

/** Before gfx12 scattering costs a word, and hints nearly always bring two registers together. */
const FEWEST_PARTS = 3;
/** With more than five parts gfx10.1 is unstable. */
const MOST_ON_GFX10_1 = 5;
const MOST_PARTS = 13;

function forEachImage(fn: MachineFunction, visit: (fn: MachineFunction, access: MachineInstruction) => void): void {
  if (!fn.hasImages || fn.target.generation < Generation.Gfx10) return;
  for (const { body } of fn.blocks) for (const each of body) if (each.opcode.format === Format.Mimg) visit(fn, each);
}

/** gfx12, and a ray on gfx11, have no encoding for a tuple. */
function needsParts({ opcode }: MachineInstruction): boolean {
  return opcode.generation >= (opcode.traits & Trait.Rays ? Generation.Gfx11 : Generation.Gfx12);
}

export function scatterAddresses(fn: MachineFunction): void {
  forEachImage(fn, scatter);
}

function scatter(fn: MachineFunction, access: MachineInstruction): void {
  const { src0: address } = access;
  const sizes = addressParts(access);
  const most = fn.target.generation === Generation.Gfx10 ? MOST_ON_GFX10_1 : MOST_PARTS;
  if (!isVirtual(address) || sizes.length < (needsParts(access) ? 2 : FEWEST_PARTS) || sizes.length > most) return;
  let next = 0;
  const [first, ...others] = sizes.map((size): Ref => {
    const words = Array.from({ length: size }, () => fn.part(address, next++));
    return size === 1 ? words[0] : fn.join(words);
  });
  if (next !== sizeOf(address)) throw new Error(`${access.opcode.name} has an address of the wrong size`);
  access.src0 = first;
  access.addressRegisters = sizeOf(first);
  access.pinned = others.reduce((pinned, part) => pinned.use(part, ANY_REGISTER), new Pinned());
}

export function nameAddresses(fn: MachineFunction): void {
  forEachImage(fn, nameParts);
}

function nameParts(_fn: MachineFunction, access: MachineInstruction): void {
  let next = access.src0;
  const adjacent = addressParts(access)
    .slice(0, -1)
    .map((size) => (next += size));
  const chosen = access.pinned?.useRegisters ?? adjacent;
  if (needsParts(access) || chosen.some((register, part) => register !== adjacent[part])) access.moreAddresses = chosen;
  access.addressRegisters = addressWords(access);
  access.pinned = null;
}
