/** What each relocation computes. The loader and the linker differ only in the addresses that they pass. */
import { inputError } from "../support/diagnostics.ts";
import { highWord, setInt64 } from "./bytes.ts";
import { RelocationType } from "./object-file.ts";

export function usesGot(type: RelocationType): boolean {
  return type >= RelocationType.GotPcRel && type <= RelocationType.GotPcRel32Hi;
}

/**
 * Fills in the field at `at`, whose address is `place`. `value` has the addend in it: it is the address of the
 * symbol, of its GOT entry, or for `Relative64` of the image.
 */
export function applyRelocation(view: DataView, at: number, type: RelocationType, value: number, place: number): void {
  switch (type) {
    case RelocationType.None:
      return;
    case RelocationType.Abs32Lo:
      return view.setUint32(at, value >>> 0, true);
    case RelocationType.Abs32Hi:
      return view.setUint32(at, highWord(value), true);
    case RelocationType.Abs32:
      return view.setUint32(at, fitting(value, -(2 ** 31), 2 ** 32), true);
    case RelocationType.Abs64:
    case RelocationType.Relative64:
      return setInt64(view, at, value);
    case RelocationType.Rel64:
      return setInt64(view, at, value - place);
    case RelocationType.Rel32:
    case RelocationType.GotPcRel:
      return view.setInt32(at, fitting(value - place, -(2 ** 31), 2 ** 31), true);
    case RelocationType.Rel32Lo:
    case RelocationType.GotPcRel32Lo:
      return view.setUint32(at, (value - place) >>> 0, true);
    case RelocationType.Rel32Hi:
    case RelocationType.GotPcRel32Hi:
      return view.setUint32(at, highWord(value - place), true);
    case RelocationType.Rel16:
      return view.setInt16(at, fitting((value - place - 4) / 4, -(2 ** 15), 2 ** 15), true);
    default:
      throw inputError(`unknown relocation type ${String(type)}`);
  }
}

function fitting(value: number, low: number, end: number): number {
  if (!Number.isInteger(value) || value < low || value >= end)
    throw inputError(`a relocated value, ${value}, does not fit its field`);
  return value;
}
