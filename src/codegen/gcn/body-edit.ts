/** Adds and removes instructions during one forward walk over a block. A body that is left alone is not copied. */
import { emptyList } from "../../ir/lists.ts";
import type { MachineInstruction } from "./machine.ts";

export class BodyEdit {
  private body = emptyList<MachineInstruction>();
  private edited: MachineInstruction[] | null = null;
  /** The instructions before this place have been dealt with. */
  private done = 0;

  begin(body: MachineInstruction[]): void {
    this.body = body;
    this.edited = null;
    this.done = 0;
  }

  /** `at` is a place in the old body, and may not fall from one call to the next. */
  insertBefore(at: number, instruction: MachineInstruction): void {
    this.keepUpTo(at).push(instruction);
  }

  remove(at: number): void {
    this.keepUpTo(at);
    this.done = at + 1;
  }

  /** Gives the new body. */
  finish(): MachineInstruction[] {
    return this.edited === null ? this.body : this.keepUpTo(this.body.length);
  }

  private keepUpTo(end: number): MachineInstruction[] {
    const { body } = this;
    const edited = (this.edited ??= emptyList());
    let at = this.done;
    while (at < end) edited.push(body[at++]);
    this.done = at;
    return edited;
  }
}
