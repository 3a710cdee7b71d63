/** Which sizes and alignments one load or store may have in lowered code. */
import { AddressSpace } from "../../support/address-space.ts";
import { Family, Generation } from "../../target/chips.ts";
import { Abi, type Target } from "../../target/target.ts";

/** Only the HSA runtime turns on the mode in which vector memory takes any address. */
function takesUnaligned(target: Target, space: AddressSpace): boolean {
  const global = space === AddressSpace.Global || space === AddressSpace.Constant || space === AddressSpace.Flat;
  return global && target.abi === Abi.Hsa && target.features.hasFlat;
}

function widestAccess(target: Target, space: AddressSpace): number {
  if (space === AddressSpace.Private) return 4;
  if (space !== AddressSpace.Local && space !== AddressSpace.Region) return 16;
  return target.family === Family.Gcn ? 8 : 4;
}

export function isLegalAccess(target: Target, space: AddressSpace, bytes: number, align: number): boolean {
  if (bytes > widestAccess(target, space)) return false;
  if (bytes === 12 ? !target.features.hasThreeWordAccess : (bytes & (bytes - 1)) !== 0) return false;
  // In WGP mode gfx10.1 goes wrong on a flat access to LDS that is not aligned to its size.
  if (space === AddressSpace.Flat && target.wgpMode && target.generation === Generation.Gfx10 && bytes > 4)
    return align >= bytes;
  return align >= Math.min(bytes, 4) || takesUnaligned(target, space);
}

/** The size of the first piece of an access of any size. */
export function largestAccess(target: Target, space: AddressSpace, bytes: number, align: number): number {
  let size = bytes >= 4 ? Math.min(bytes & ~3, 16) : Math.min(bytes, 2);
  while (!isLegalAccess(target, space, size, align)) size = size > 4 ? size - 4 : size >> 1;
  return size;
}
