/** A program with one of everything that an object can hold, made without the compiler. */
import { packWords } from "../../src/object/bytes.ts";
import { quoteSymbol } from "../../src/support/symbol-name.ts";
import {
  type Fixup,
  KernelInput,
  type Program,
  type ProgramFunction,
  type Resources,
} from "../../src/target/program.ts";
import type { Target } from "../../src/target/target.ts";

export const RESOURCES: Resources = {
  vectorRegisters: 9,
  scalarRegisters: 21,
  usesVcc: true,
  usesFlatScratch: false,
  vectorSpills: 1,
  scalarSpills: 2,
  scratchBytes: 404,
  dynamicStack: false,
  ldsBytes: 1200,
  stackEntries: 0,
  mode: { denormals32: 0, denormals16And64: 3, ieee: true, dx10Clamp: true },
};

/** An `s_add_u32 s0, s0, literal` for each reference, then `s_endpgm`: the same words from gfx6 to gfx9. */
export function sampleFunction(
  name: string,
  references: Omit<Fixup, "offset">[],
  resources = RESOURCES,
): ProgramFunction {
  const operand = ({ symbol, kind, addend }: Omit<Fixup, "offset">) =>
    `${quoteSymbol(symbol)}@${kind.replace("_", "@")}+${addend}`;
  const described = { pointeeAlign: 0, actualAccess: null, baseTypeName: "", typeQualifiers: "", accessQualifier: "" };
  return {
    name,
    binding: "global",
    visibility: "default",
    code: packWords([...references.flatMap(() => [0x8000ff00, 0]), 0xbf810000]),
    fixups: references.map((reference, index) => ({ ...reference, offset: 8 * index + 4 })),
    listing: () => `${references.map((each) => `\ts_add_u32 s0, s0, ${operand(each)}\n`).join("")}\ts_endpgm\n`,
    resources,
    shader: null,
    kernel: {
      inputs:
        KernelInput.PrivateSegmentBuffer |
        KernelInput.KernargPointer |
        KernelInput.WorkGroupIdX |
        KernelInput.ScratchWaveOffset |
        KernelInput.WorkItemIdY,
      arguments: [
        { ...described, name: "y", offset: 0, size: 8, align: 8, addressSpace: 1, typeName: 'it\'s; a // "b"*' },
        { ...described, name: "12", offset: 8, size: 4, align: 4, addressSpace: null, typeName: "größe" },
      ],
      explicitBytes: 12,
      hiddenOffset: 16,
      hiddenBytes: 56,
      maxWorkGroupSize: 256,
      requiredWorkGroupSize: [64, 2, 2],
      workGroupSizeHint: null,
      dynamicLds: false,
      attributes: new Map(),
    },
  };
}

export function sampleProgram(target: Target): Program {
  const symbol = { binding: "global", visibility: "default", fixups: [] } as const;
  const local = { ...symbol, binding: "local" } as const;
  return {
    target,
    functions: [
      sampleFunction("first", [
        { symbol: "table", kind: "rel32_lo", addend: 4 },
        { symbol: "table", kind: "rel32_hi", addend: 12 },
        { symbol: "counter", kind: "gotpcrel32_lo", addend: 4 },
        { symbol: "callee", kind: "rel32_lo", addend: 4 },
      ]),
      { ...sampleFunction("callee", []), binding: "local", kernel: null },
      { ...sampleFunction(target.triple.includes("mesa") ? "second" : "größe 2", []), binding: "weak" },
    ],
    data: [
      { ...local, name: "odd", writable: false, align: 1, size: 3, bytes: Uint8Array.of(7, 8, 9) },
      {
        ...local,
        name: "table",
        writable: false,
        align: 16,
        size: 48,
        bytes: packWords([1, 2, 3, 0, 0, 0, 0, 0, 0, 4, 0, 0]),
      },
      { ...symbol, name: "counter", writable: true, align: 4, size: 4, bytes: null },
      {
        ...symbol,
        name: "pointer",
        writable: true,
        align: 8,
        size: 16,
        bytes: packWords([5, 6, 0, 0]),
        fixups: [{ offset: 8, kind: "abs64", symbol: "table", addend: 8 }],
      },
    ],
    externals: [],
  };
}
