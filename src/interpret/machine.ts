/** What all the work-items of one launch share. */
import type { Func } from "../ir/module.ts";
import { Op } from "../ir/ops.ts";
import { Kind } from "../ir/types.ts";
import { constantBits, type Value } from "../ir/value.ts";
import { LaunchFault } from "../launch/launch.ts";
import type { Dispatch } from "../launch/run.ts";
import { AddressSpace } from "../support/address-space.ts";
import { type Datum, fillDatum, joinElements, unsigned } from "./datum.ts";
import { type EvaluationOptions, Evaluator } from "./evaluate.ts";
import { findQuadWork } from "./helpers.ts";
import type { Image } from "./image.ts";
import { BlockOrder } from "./progress.ts";
import { type MemoryMap, widenShortPointer } from "./spaces.ts";

export interface InterpretOptions extends EvaluationOptions {
  /** The instructions that one launch may run, over all its work-items. By default 100 million. */
  readonly maxSteps?: number;
  /** By default 64. */
  readonly waveSize?: number;
  /** Faults when an access is less aligned than it says, or a lowered value's known bits are wrong. */
  readonly checkClaims?: boolean;
  /** These two stand in for the module's own. */
  readonly triple?: string;
  readonly codeObjectVersion?: number;
}

export class Machine {
  steps = 0;
  readonly maxSteps: number;
  readonly waveSize: number;
  private readonly routines = new Map<Func, Routine>();

  constructor(
    readonly image: Image,
    /** Null for a shader. */
    private readonly kernelDispatch: Dispatch | null,
    readonly map: MemoryMap,
    readonly options: InterpretOptions,
  ) {
    this.maxSteps = options.maxSteps ?? 100_000_000;
    this.waveSize = options.waveSize ?? 64;
  }

  get dispatch(): Dispatch {
    if (this.kernelDispatch === null) throw new LaunchFault("a shader has no dispatch and no kernel arguments");
    return this.kernelDispatch;
  }

  routine(fn: Func): Routine {
    let routine = this.routines.get(fn);
    if (routine === undefined) this.routines.set(fn, (routine = new Routine(fn, this)));
    return routine;
  }
}

/** A function, with what is worked out once for all its calls. */
export class Routine {
  readonly evaluator: Evaluator;
  readonly order: BlockOrder;
  private quadWork: Uint8Array | null = null;
  private readonly constants: (Datum | undefined)[];

  constructor(
    readonly fn: Func,
    private readonly machine: Machine,
  ) {
    this.evaluator = new Evaluator(fn, machine.options, (pointer, from, to) =>
      from.space === AddressSpace.Constant32 && to.bits === 64
        ? widenShortPointer(fn, pointer)
        : machine.map.cast(pointer, from, to),
    );
    this.order = new BlockOrder(fn);
    this.constants = new Array<Datum | undefined>(fn.valueCount);
  }

  isRunByHelpers(value: Value): boolean {
    return (this.quadWork ??= findQuadWork(this.fn))[value.id] === 1;
  }

  /** Of any leaf but an argument or a frame address. */
  constant(leaf: Value): Datum {
    return (this.constants[leaf.id] ??= this.makeConstant(leaf));
  }

  private makeConstant(leaf: Value): Datum {
    const type = leaf.type;
    switch (leaf.op) {
      case Op.Const:
        return constantBits(leaf);
      case Op.Undef:
        return fillDatum(type, (member) => this.evaluator.garbage(leaf, member.bits));
      case Op.Zero:
        return fillDatum(type, () => 0n);
      case Op.Address:
        return unsigned(type.bits, BigInt(this.machine.image.addressOf(leaf.symbol) + leaf.imm));
      default:
        if (type.kind !== Kind.Vector) return leaf.args.map((member) => this.constant(member));
        return joinElements(type.length, type.element.bits, (index) => this.constant(leaf.args[index]) as bigint);
    }
  }
}
