/** Lists a TeraScale program for the disassembler, which puts in the labels. */
import { teraScaleIsa } from "../../isa/terascale/isa.ts";
import { listProgram } from "../../isa/terascale/print.ts";
import { SLOT_BYTES } from "../../isa/terascale/program.ts";
import { RelocationType } from "../../object/object-file.ts";
import type { Target } from "../../target/target.ts";
import type { SectionView, Statement } from "../family.ts";
import { chipLacks } from "./groups.ts";

export function disassembleTeraScale(
  target: Target,
  view: SectionView,
  start: number,
  end: number,
  isFunction: boolean,
): Statement[] {
  const references = view.referencesWithin(start, end);
  const onlyLiterals = references.every(
    ({ type, offset }) => type === RelocationType.Abs32 && (offset - start) % 4 === 0,
  );
  // Addresses count from the start of a function or of the section, so no program can start elsewhere.
  if (!onlyLiterals || (!isFunction && start > 0)) return view.data(start, end);
  const symbols = new Map(
    references.map(({ offset, name, remainder }) => [
      offset - start,
      remainder === 0 ? name : `${name}${remainder > 0 ? "+" : ""}${remainder}`,
    ]),
  );
  const slotsEnd = end - ((end - start) % SLOT_BYTES);
  const isa = teraScaleIsa(target.generation);
  const items = listProgram(isa, view.bytes.subarray(start, slotsEnd), symbols, (each) => chipLacks(isa, target, each));
  const statements = items.map(({ slot, slots, address, print }): Statement => ({
    offset: start + SLOT_BYTES * slot,
    size: SLOT_BYTES * slots,
    target: address === null ? undefined : start + SLOT_BYTES * address,
    print,
  }));
  return [...statements, ...view.data(slotsEnd, end)];
}
