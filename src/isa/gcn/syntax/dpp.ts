/** The names of DPP's controls, which say from which lane each lane reads its first source. */
import type { ExpressionScanner } from "../../../support/expression.ts";
import { Generation } from "../../../target/chips.ts";
import type { ModifierSyntax } from "./modifiers.ts";

/** A name, the control for its least argument, and the range of the argument if it has one. */
type Control = readonly [name: string, first: number, least?: number, most?: number];

const ROW_CONTROLS: readonly Control[] = [
  ["row_shl", 0x101, 1, 15],
  ["row_shr", 0x111, 1, 15],
  ["row_ror", 0x121, 1, 15],
  ["row_mirror", 0x140],
  ["row_half_mirror", 0x141],
];
const GCN_CONTROLS: readonly Control[] = [
  ["wave_shl", 0x130, 1, 1],
  ["wave_rol", 0x134, 1, 1],
  ["wave_shr", 0x138, 1, 1],
  ["wave_ror", 0x13c, 1, 1],
  ["row_bcast", 0x142, 15, 15],
  ["row_bcast", 0x143, 31, 31],
];
const RDNA_CONTROLS: readonly Control[] = [
  ["row_share", 0x150, 0, 15],
  ["row_xmask", 0x160, 0, 15],
];

function controlsOf(generation: Generation): Control[] {
  return [...ROW_CONTROLS, ...(generation < Generation.Gfx10 ? GCN_CONTROLS : RDNA_CONTROLS)];
}

/** `[a,b,...]`, packed with `width` bits for each lane. */
function printLanes(value: number, width: number): string {
  const lanes = Array.from({ length: 1 << width }, (_, lane) => (value >> (width * lane)) & ((1 << width) - 1));
  return `[${lanes.join(",")}]`;
}

function readLanes(scanner: ExpressionScanner, width: number): number {
  let value = 0;
  scanner.expect(":");
  for (let lane = 0; lane < 1 << width; lane++) {
    scanner.expect(lane === 0 ? "[" : ",");
    value |= scanner.integer("a lane", 0, (1 << width) - 1) << (width * lane);
  }
  scanner.expect("]");
  return value;
}

export const dpp8Control: ModifierSyntax = {
  names: ["dpp8"],
  print: ({ dppControl: value }) => `dpp8:${printLanes(value, 3)}`,
  read(scanner, instruction) {
    instruction.dppControl = readLanes(scanner, 3);
  },
};

function findControl(generation: Generation, value: number): Control | undefined {
  return controlsOf(generation).find(
    ([, first, least = 0, most = 0]) => value >= first && value <= first + most - least,
  );
}

export function hasDppControl(generation: Generation, value: number): boolean {
  return value < 0x100 || findControl(generation, value) !== undefined;
}

export const dppControl: ModifierSyntax = {
  // prettier-ignore
  names: [
    "quad_perm", "row_shl", "row_shr", "row_ror", "row_mirror", "row_half_mirror", "row_bcast", "row_share", "row_xmask",
    "wave_shl", "wave_rol", "wave_shr", "wave_ror",
  ],

  print({ dppControl: value, opcode }) {
    if (value < 0x100) return `quad_perm:${printLanes(value, 2)}`;
    const control = findControl(opcode.generation, value);
    if (control === undefined) return `reserved_dpp_control:${value}`;
    const [name, first, least] = control;
    return least === undefined ? name : `${name}:${value - first + least}`;
  },

  read(scanner, instruction, name) {
    if (name === "quad_perm") {
      instruction.dppControl = readLanes(scanner, 2);
      return;
    }
    const named = controlsOf(instruction.opcode.generation).filter((control) => control[0] === name);
    if (named.length === 0) scanner.fail(`this chip has no ${name}`, scanner.at - name.length);
    const takesArgument = named[0].length > 2;
    if (takesArgument) scanner.expect(":");
    const start = scanner.start();
    const argument = takesArgument ? Number(scanner.absolute()) : 0;
    const [, first, base = 0] =
      named.find(([, , least = 0, most = 0]) => argument >= least && argument <= most) ??
      scanner.fail(`${name} cannot be ${argument}`, start);
    instruction.dppControl = first + argument - base;
  },
};
