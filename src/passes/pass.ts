/** The pipeline is data: a list of passes, which the driver times, dumps and verifies. */
import { InternalError, SkerryError } from "../support/diagnostics.ts";
import type { Target } from "../target/target.ts";

export interface Pass<Unit> {
  readonly name: string;
  /** `-O0` leaves it out. */
  readonly optional?: boolean;
  readonly run: (unit: Unit, target: Target) => void;
  /** Takes the place of `run` under `verify`, for a pass whose result is checked against its input. */
  readonly runChecked?: (unit: Unit) => void;
}

/** How the driver shows and checks the form that a list of passes works on. */
export interface Form<Unit> {
  readonly print: (unit: Unit) => string;
  /** Throws when an invariant is broken. */
  readonly verify: (unit: Unit) => void;
}

export interface PipelineOptions {
  readonly target: Target;
  readonly optimise: boolean;
  readonly verify?: boolean;
  readonly onDump?: (pass: string, text: string) => void;
  readonly onTime?: (pass: string, milliseconds: number) => void;
}

export function runPasses<Unit>(
  passes: readonly Pass<Unit>[],
  form: Form<Unit>,
  unit: Unit,
  options: PipelineOptions,
): void {
  for (const pass of passes) {
    if (pass.optional === true && !options.optimise) continue;
    runStep(pass.name, options, () => {
      if (options.verify === true && pass.runChecked !== undefined) pass.runChecked(unit);
      else pass.run(unit, options.target);
      options.onDump?.(pass.name, form.print(unit));
      if (options.verify === true) form.verify(unit);
    });
  }
}

/** Times one step, and puts its name on any fault of its own. */
export function runStep<Result>(name: string, options: Pick<PipelineOptions, "onTime">, step: () => Result): Result {
  const start = options.onTime === undefined ? 0 : performance.now();
  try {
    return step();
  } catch (error) {
    throw error instanceof SkerryError || error instanceof InternalError ? error : new InternalError(name, error);
  } finally {
    options.onTime?.(name, performance.now() - start);
  }
}
