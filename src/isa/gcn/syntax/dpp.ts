/** The names of DPP's controls, which say from which lane each lane reads its first source. */
import type { ModifierSyntax } from "./modifiers.ts";

/** A name, the control for its least argument, and the range of the argument if it has one. */
type Control = readonly [name: string, first: number, least?: number, most?: number];

const CONTROLS: readonly Control[] = [
  ["row_shl", 0x101, 1, 15],
  ["row_shr", 0x111, 1, 15],
  ["row_ror", 0x121, 1, 15],
  ["wave_shl", 0x130, 1, 1],
  ["wave_rol", 0x134, 1, 1],
  ["wave_shr", 0x138, 1, 1],
  ["wave_ror", 0x13c, 1, 1],
  ["row_mirror", 0x140],
  ["row_half_mirror", 0x141],
  ["row_bcast", 0x142, 15, 15],
  ["row_bcast", 0x143, 31, 31],
];
const QUAD_SHIFTS = [0, 2, 4, 6];

export const dppControl: ModifierSyntax = {
  get names() {
    return ["quad_perm", ...CONTROLS.map(([name]) => name)];
  },

  print({ dppControl: value }) {
    if (value < 0x100) return `quad_perm:[${QUAD_SHIFTS.map((shift) => (value >> shift) & 3).join(",")}]`;
    const control = CONTROLS.find(([, first, least = 0, most = 0]) => value >= first && value <= first + most - least);
    if (control === undefined) return `reserved_dpp_control:${value}`;
    const [name, first, least] = control;
    return least === undefined ? name : `${name}:${value - first + least}`;
  },

  read(scanner, instruction, name) {
    if (name === "quad_perm") {
      scanner.expect(":");
      for (const shift of QUAD_SHIFTS) {
        scanner.expect(shift === 0 ? "[" : ",");
        instruction.dppControl |= scanner.integer("a lane", 0, 3) << shift;
      }
      return scanner.expect("]");
    }
    const named = CONTROLS.filter((control) => control[0] === name);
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
