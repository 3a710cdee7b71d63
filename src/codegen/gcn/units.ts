/** Which unit runs an instruction. */
import { Format, isVectorMemory as accessesVectorMemory, type Opcode } from "../../isa/gcn/opcode.ts";
import { remembered } from "../../support/remembered.ts";
import type { MachineInstruction } from "./machine.ts";

const transcendentals = new Map<Opcode, boolean>();

export function isScalarAlu({ opcode }: MachineInstruction): boolean {
  return opcode.format <= Format.Sopk;
}

export function isVectorMemory({ opcode }: MachineInstruction): boolean {
  return accessesVectorMemory(opcode);
}

export function isTranscendental({ opcode }: MachineInstruction): boolean {
  return opcode.format === Format.Vop1 && remembered(transcendentals, opcode, hasTranscendentalName);
}

function hasTranscendentalName({ name }: Opcode): boolean {
  return /^v_(exp|log|rcp|rsq|sqrt|sin|cos)_/.test(name);
}
