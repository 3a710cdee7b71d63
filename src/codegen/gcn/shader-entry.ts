/**
 * How a shader starts and ends, by LLVM's convention. `inreg` arguments are in SGPRs, followed by the wavefront's scratch
 * offset, and the others in VGPRs. A shader that returns values leaves them in the first registers and runs on into
 * whatever code the driver puts after it.
 */
import { ParameterFlag } from "../../ir/module.ts";
import { VOID } from "../../ir/types.ts";
import { Operand } from "../../isa/gcn/instruction.ts";
import { alignUp } from "../../support/numbers.ts";
import type { ShaderInterface, ShaderStage } from "../../target/program.ts";
import { Abi } from "../../target/target.ts";
import { FRAME_POINTER, RETURN_ADDRESS, STACK_ALIGN, STACK_POINTER } from "./calling-convention.ts";
import { scratchDescriptor } from "./kernel-entry.ts";
import { Bank, type MachineFunction, type MachineInstruction, type Pinned, type Ref, Role } from "./machine.ts";
import { moveConstant, moveWord } from "./moves.ts";
import { scratchFormat, buildScratchDescriptor, loadPalDescriptor } from "./scratch-setup.ts";
import { stackScale } from "./stack-access.ts";

/** The VGPRs that the hardware fills for each bit of `SPI_PS_INPUT_ADDR`. */
const PIXEL_INPUT_WORDS = [2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1];
const PERSPECTIVE_INPUTS = 0x0f;
const BARYCENTRIC_INPUTS = 0x7f;
const POSITION_W = 1 << 11;
/** Where the hardware puts the scratch offset, and PAL its table's address, when it runs two stages as one. */
const MERGED_WAVE_OFFSET = 5;
const MERGED_USER_DATA = 8;

/** The bits of a mask, or as many lanes as a field of an argument says. */
export type Lanes = { readonly words: readonly number[] } | { readonly argument: Ref; readonly shift: number };

export class Shader {
  /** By argument: its words. */
  readonly arguments: Ref[][] = [];
  /** The SGPRs that the driver fills, with Mesa's pointer to its rings. */
  userSgprs = 0;
  /** The first SGPR above all inputs and results. The live mask, a temporary pair and the scratch descriptor start here. */
  firstFree = 0;
  inputsEnabled = 0;
  inputsAddressed = 0;
  /** It starts in whole-quad mode. */
  wholeQuads = false;
  /** What it makes EXEC before anything else. */
  initialExec: Lanes | null = null;
  /** Inputs that must make way for the stack's registers, and results that must go to those: pairs of source and target. */
  readonly movesIn: [number, number][] = [];
  readonly movesOut: [number, number][] = [];
  /** By word: the SGPR where the hardware leaves it. */
  readonly arrivals = new Map<Ref, number>();

  constructor(readonly stage: ShaderStage) {}

  describe(): Partial<ShaderInterface> {
    const { inputsEnabled, inputsAddressed } = this;
    return { inputsEnabled, inputsAddressed };
  }
}

export const LIVE_MASK = "live mask";
export const RING_POINTER = "amdgcn.implicit.buffer.ptr";

/** Lays out the SGPRs. `results` is how many the shader returns. */
export function placeScalarInputs(fn: MachineFunction, shader: Shader, results: number): void {
  const { parameters } = fn.source.signature;
  const ring = fn.inputs.get(RING_POINTER);
  const words = ring === undefined ? [] : [fn.part(ring, 0), fn.part(ring, 1)];
  shader.arguments.forEach((own, i) => (parameters[i].flags & ParameterFlag.InReg) !== 0 && words.push(...own));
  words.forEach((word, register) => shader.arrivals.set(word, register));
  shader.userSgprs = words.length;
  const reserved = fn.hasStackPointer ? FRAME_POINTER + 1 : isMerged(fn, shader) ? MERGED_USER_DATA + 1 : 0;
  shader.firstFree = alignUp(Math.max(words.length + 1, results, reserved), 4);
}

function isMerged(fn: MachineFunction, { stage }: Shader): boolean {
  return fn.target.features.mergesStages && (stage === "hs" || stage === "gs");
}

/** Where the body keeps an input or a result that belongs in this SGPR: elsewhere, if the stack needs it. */
export function standIn(fn: MachineFunction, shader: Shader, register: number): number {
  if (!fn.hasStackPointer) return register;
  if (register < 4) return shader.firstFree + 4 + register;
  return register >= RETURN_ADDRESS && register <= FRAME_POINTER
    ? shader.firstFree + 8 + register - RETURN_ADDRESS
    : register;
}

/** The hardware hangs unless some barycentrics are on, and perspective ones if W is. */
function lacksBarycentrics(inputs: number): boolean {
  return (inputs & ((inputs & POSITION_W) !== 0 ? PERSPECTIVE_INPUTS : BARYCENTRIC_INPUTS)) === 0;
}

/** Pins each input that the code still uses to its register. A pixel shader's unused inputs are turned off and take none. */
export function bindShaderInputs(fn: MachineFunction, shader: Shader): void {
  const entry = fn.blocks[0].body[0].pinned as Pinned;
  const used = new Set(entry.defs);
  const { parameters } = fn.source.signature;
  const inputs = shader.arguments.filter((_, i) => (parameters[i].flags & ParameterFlag.InReg) === 0);
  const switched = shader.stage === "ps" ? PIXEL_INPUT_WORDS.length : 0;
  let next = Operand.Vgpr0;
  let given = -1;
  if (shader.stage === "ps") {
    let enabled = 0;
    inputs.slice(0, switched).forEach((words, bit) => (enabled |= Number(words.some((word) => used.has(word))) << bit));
    given = enabled | (Number(fn.source.attributes.get("InitialPSInputAddr")) & 0xffff);
    // Forced barycentrics take two registers, whatever the first argument is.
    const addressed = (shader.inputsAddressed = lacksBarycentrics(given) ? given | 1 : given);
    if (addressed !== given) next += PIXEL_INPUT_WORDS[0];
    shader.inputsEnabled = lacksBarycentrics(enabled) ? enabled | (addressed & -addressed) : enabled;
    fn.vectorRegisters = PIXEL_INPUT_WORDS.reduce((sum, words, bit) => sum + words * ((addressed >> bit) & 1), 0);
  }
  const registers = new Map<Ref, number>();
  inputs.forEach((words, bit) => {
    if (bit >= switched || ((given >> bit) & 1) !== 0) for (const word of words) registers.set(word, next++);
  });
  fn.vectorRegisters = Math.max(fn.vectorRegisters, next - Operand.Vgpr0);
  fn.scalarRegisters = shader.userSgprs;

  entry.defs.forEach((ref, i) => {
    const arrival = shader.arrivals.get(fn.part(ref, 0));
    entry.defRegisters[i] =
      arrival === undefined ? (registers.get(ref) ?? shader.firstFree) : standIn(fn, shader, arrival);
  });
  for (const register of shader.arrivals.values()) {
    if (standIn(fn, shader, register) !== register) shader.movesIn.push([register, standIn(fn, shader, register)]);
  }
  // Nothing tells a shader where its scratch memory lies among flat addresses.
  fn.usesFlatScratch = false;
}

/** Adds the code that runs before the allocated body, and after it. */
export function addShaderFrame(fn: MachineFunction, shader: Shader): void {
  const move = ([from, to]: [number, number]): MachineInstruction => moveWord(fn, Bank.Scalar, to, from);
  // The scratch offset is there only if some scratch memory is asked for.
  if (fn.hasStackPointer) fn.scratchBytes = alignUp(Math.max(fn.scratchBytes, 1), STACK_ALIGN);
  const prologue = [...setExec(fn, shader), ...shader.movesIn.map(move), ...setUpScratch(fn, shader)];
  if (fn.hasStackPointer) prologue.push(moveConstant(fn, Bank.Scalar, STACK_POINTER, fn.scratchBytes * stackScale(fn)));
  for (const { dst } of prologue)
    if (dst < Operand.Vcc) fn.scalarRegisters = Math.max(fn.scalarRegisters, (dst | 1) + 1);
  fn.spareSgprs = alignUp(fn.scalarRegisters, 2);
  fn.blocks[0].body.unshift(...prologue);
  fn.blocks[fn.blocks.length - 1].body.push(...shader.movesOut.map(move));
}

/** `argument` is the register of the argument that it names, if any, and `count` a spare SGPR. */
export function loadExec(fn: MachineFunction, lanes: Lanes, argument: Ref, count: Ref): MachineInstruction[] {
  if ("words" in lanes)
    return lanes.words.slice(0, fn.maskSize).map((word, i) => moveConstant(fn, Bank.Scalar, Operand.Exec + i, word));
  const field = fn.instruction("s_bfe_u32", count, argument, Operand.Literal);
  field.literal = (7 << 16) | (lanes.shift & 31);
  return [
    field,
    fn.instruction(fn.maskOpcode("s_bfm_b64"), Operand.Exec, count, Operand.Zero),
    // The width of a field counts modulo the wavefront's size.
    fn.instruction("s_cmp_eq_u32", Operand.None, count, Operand.Zero + fn.target.features.waveSize),
    fn.instruction(fn.maskOpcode("s_cselect_b64"), Operand.Exec, Operand.MinusOne, Operand.Exec),
  ];
}

/** It comes first, so that helper lanes take part even in the spills of inputs. */
function setExec(fn: MachineFunction, shader: Shader): MachineInstruction[] {
  const { initialExec: initial, firstFree } = shader;
  const mask = (name: string, dst: number, source: number): MachineInstruction =>
    fn.instruction(fn.maskOpcode(name), dst, source);
  const argument = initial !== null && "argument" in initial ? shader.arrivals.get(initial.argument) : undefined;
  const code = initial === null ? [] : loadExec(fn, initial, argument ?? Operand.None, firstFree + 2);
  if (fn.inputs.has(LIVE_MASK)) code.push(mask("s_mov_b64", firstFree, Operand.Exec));
  if (shader.wholeQuads) code.push(mask("s_wqm_b64", Operand.Exec, Operand.Exec));
  return code;
}

function setUpScratch(fn: MachineFunction, shader: Shader): MachineInstruction[] {
  if (fn.scratchBytes === 0 || fn.target.features.hasArchitectedScratch) return [];
  const { abi } = fn.target;
  const merged = isMerged(fn, shader);
  const descriptor = scratchDescriptor(fn);
  const waveOffset = shader.firstFree + 2;
  const code = [moveWord(fn, Bank.Scalar, waveOffset, merged ? MERGED_WAVE_OFFSET : shader.userSgprs)];
  if (abi === Abi.Pal) {
    code.push(...loadPalDescriptor(fn, descriptor, merged ? MERGED_USER_DATA : 0, shader.stage === "cs" ? 16 : 0));
  } else if (abi === Abi.Mesa) {
    // A compute shader is given the address itself, and the others a pointer to it.
    code.push(fn.instruction(shader.stage === "cs" ? "s_mov_b64" : "s_load_dwordx2", descriptor, Operand.Sgpr0));
    code.push(moveConstant(fn, Bank.Scalar, descriptor + 2, -1));
    code.push(moveConstant(fn, Bank.Scalar, descriptor + 3, scratchFormat(fn.target)));
  } else {
    code.push(...buildScratchDescriptor(fn, descriptor));
  }
  code.push(fn.instruction("s_add_u32", descriptor, descriptor, waveOffset));
  code.push(fn.instruction("s_addc_u32", descriptor + 1, descriptor + 1, Operand.Zero));
  return code;
}

/** A shader that returns values runs on into code that is out of sight. The pass sees a return in that code's place. */
export function withNextPart(fn: MachineFunction, pass: (fn: MachineFunction) => void): void {
  if (fn.shader === null || fn.source.signature.result === VOID) return pass(fn);
  const last = fn.blocks[fn.blocks.length - 1];
  last.body.push(Object.assign(fn.instruction("s_setpc_b64"), { role: Role.Return }));
  pass(fn);
  last.body.pop();
}
