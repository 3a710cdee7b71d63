/** Code with no container, for drivers that upload bytes and read nothing else. */
import { inputError } from "../../support/diagnostics.ts";
import { Family } from "../../target/chips.ts";
import { isEntryPoint, type Program } from "../../target/program.ts";
import { Abi } from "../../target/target.ts";
import { concatBytes, packWords } from "../bytes.ts";
import { loadObject } from "../load.ts";
import { reportFunction } from "./report.ts";
import { programToObject } from "./to-object.ts";

/** The functions, entry points first and each at its alignment, then the constants. Nothing in it needs a loader. */
export function programToRaw({ target, functions, data, externals }: Program): Uint8Array {
  const variable = data.find((each) => each.writable);
  if (variable !== undefined) throw inputError(`bare code cannot hold the variable '${variable.name}'`);
  const defined = new Set([...functions, ...data].map((each) => each.name));
  for (const { kind, symbol } of [...functions, ...data].flatMap((each) => each.fixups)) {
    // TeraScale's addresses count from the start of the code.
    const relative = kind === "rel32_lo" || kind === "rel32_hi" || target.family === Family.TeraScale;
    if (!defined.has(symbol)) throw inputError(`bare code cannot refer to the undefined symbol '${symbol}'`);
    if (!relative) throw inputError(`bare code cannot hold the address of '${symbol}', which only a loader knows`);
  }
  const object = programToObject({
    // With no ABI there are neither headers in the code nor descriptors among the constants.
    target: { ...target, abi: Abi.None },
    functions: functions.toSorted((a, b) => Number(isEntryPoint(b)) - Number(isEntryPoint(a))),
    data,
    externals,
  });
  return loadObject(object, 0).bytes;
}

/** Three words, the SGPR count, the VGPR count and `SPI_PS_INPUT_ADDR`, then the bare code. */
export function programToGallium(program: Program): Uint8Array {
  if (program.target.family !== Family.Gcn) throw inputError("the gallium form is for GCN chips only");
  const entries = program.functions.filter(isEntryPoint);
  if (entries.length !== 1) throw inputError(`the gallium form holds one entry point, but there are ${entries.length}`);
  const { scalarRegisters, vectorRegisters, config } = reportFunction(entries[0], program.target);
  const header = packWords([scalarRegisters, vectorRegisters, config.SPI_PS_INPUT_ADDR ?? 0]);
  return concatBytes([header, programToRaw(program)]);
}
