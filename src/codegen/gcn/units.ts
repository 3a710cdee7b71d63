/** Which unit runs an instruction. */
import { Format } from "../../isa/gcn/opcode.ts";
import type { MachineInstruction } from "./machine.ts";

const TRANSCENDENTAL = /^v_(s_)?(exp|log|rcp|rsq|sqrt|sin|cos)_/;

export function isScalarAlu({ opcode }: MachineInstruction): boolean {
  return opcode.format <= Format.Sopk;
}

export function isVectorMemory({ opcode }: MachineInstruction): boolean {
  return opcode.format >= Format.Mubuf && opcode.format <= Format.Scratch;
}

export function isTranscendental({ opcode }: MachineInstruction): boolean {
  return opcode.format === Format.Vop1 && TRANSCENDENTAL.test(opcode.name);
}
