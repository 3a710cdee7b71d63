/** NumPy's `.npy` files: a magic string, a header that is a Python dictionary, then the elements. */
import { elementSize, type ElementType, isElementType, viewOf } from "./elements.ts";

const MAGIC = "\x93NUMPY";

export interface NpyArray {
  readonly type: ElementType;
  readonly shape: readonly number[];
  readonly bytes: Uint8Array;
}

/** The array, or what is wrong with the file. */
export function readNpy(file: Uint8Array): NpyArray | string {
  if (file.length < 12 || String.fromCharCode(...file.subarray(0, 6)) !== MAGIC) return "is not a .npy file";
  const headerStart = file[6] === 1 ? 10 : 12;
  const dataStart = headerStart + (file[6] === 1 ? viewOf(file).getUint16(8, true) : viewOf(file).getUint32(8, true));
  const header = new TextDecoder().decode(file.subarray(headerStart, dataStart));
  const description = /'descr': *'([<>|=])([a-z])(\d+)'/.exec(header);
  const dimensions = /'shape': *\(([\d, ]*)\)/.exec(header);
  if (description === null || dimensions === null) return "does not hold an array of plain numbers";
  const [, order, kind, size] = description;
  const type = `${kind === "b" ? "u" : kind}${Number(size) * 8}`;
  if (!isElementType(type)) return `has elements of the unsupported type '${kind}${size}'`;
  if (order === ">") return "is big-endian";
  const shape = (dimensions[1].match(/\d+/g) ?? []).map(Number);
  if (/'fortran_order': *True/.test(header) && shape.length > 1) return "is in Fortran order";
  const length = shape.reduce((product, each) => product * each, elementSize(type));
  if (dataStart + length > file.length) return "is cut short";
  return { type, shape, bytes: file.subarray(dataStart, dataStart + length) };
}

export function writeNpy({ type, shape, bytes }: NpyArray): Uint8Array {
  const size = elementSize(type);
  const dimensions = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const fields = `{'descr': '${size === 1 ? "|" : "<"}${type[0]}${size}', 'fortran_order': False, 'shape': (${dimensions}), }`;
  const dataStart = Math.ceil((fields.length + 11) / 64) * 64;
  const header = `${MAGIC}\x01\0\0\0${fields}`.padEnd(dataStart - 1) + "\n";
  const file = new Uint8Array(dataStart + bytes.length);
  for (let i = 0; i < dataStart; i++) file[i] = header.charCodeAt(i);
  viewOf(file).setUint16(8, dataStart - 10, true);
  file.set(bytes, dataStart);
  return file;
}
