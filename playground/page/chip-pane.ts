/** One chip's column: the picker, the figures and the chart, then the listing, the bundles or the code after a pass. */
import type { Cpu, Diagnostic } from "../../src/api/index.ts";
import type { Input, Inspection } from "../engine/messages.ts";
import { bundleGrid, figuresOf, pressureChart } from "./charts.ts";
import { element, find } from "./dom.ts";
import { Editor } from "./editor.ts";
import { Engine } from "./engine.ts";
import { diagnosticLine } from "./results.ts";

const LISTING = "Listing";
const BUNDLES = "Bundles";

export interface PaneEvents {
  readonly onChip: (cpu: string) => void;
  readonly onDiagnostics: () => void;
  /** The pointer is on what was made for this line of the source; 0 for none. */
  readonly onPoint: (line: number) => void;
}

export class ChipPane {
  readonly root = find<HTMLTemplateElement>("#chip-pane").content.firstElementChild!.cloneNode(true) as HTMLElement;
  diagnostics: readonly Diagnostic[] = [];
  private readonly engine = new Engine();
  private readonly picker = find<HTMLSelectElement>(".chip", this.root);
  private readonly views = find<HTMLSelectElement>(".view", this.root);
  private readonly editor: Editor;
  private input: Input | null = null;
  /** The last one that had code. */
  private shown: Inspection | null = null;

  constructor(
    private readonly cpus: readonly Cpu[],
    private readonly events: PaneEvents,
  ) {
    const onPoint = (line: number): void => this.point(line - 1, false);
    this.editor = new Editor(find(".code", this.root), { label: "Compiled code", onPoint });
    for (const generation of new Set(cpus.map((cpu) => cpu.generation))) {
      const members = cpus.filter((cpu) => cpu.generation === generation);
      // A number is easier to know by its code name. TeraScale's other names are those of other chips.
      const options = members.map(
        ({ name, aliases, family }) =>
          new Option(aliases.length > 0 && family !== "terascale" ? `${name} (${aliases[0]})` : name, name),
      );
      this.picker.append(Object.assign(element("optgroup", "", ...options), { label: generation }));
    }
    this.picker.addEventListener("change", () => events.onChip(this.picker.value));
    this.views.addEventListener("change", () => void (this.input && this.update(this.input)));
  }

  /** What is being compiled no longer counts, since another update is coming. */
  expectUpdate(): void {
    this.input = null;
    this.root.ariaBusy = "true";
  }

  async update(input: Input): Promise<void> {
    this.input = input;
    this.picker.value = input.cpu;
    this.root.ariaBusy = "true";
    const inspection = await this.engine.call("inspect", { ...input, pass: this.views.value });
    if (inspection === null || input !== this.input) return;
    this.root.ariaBusy = "false";
    this.diagnostics = inspection.diagnostics;
    this.events.onDiagnostics();
    find(".problems", this.root).replaceChildren(...inspection.diagnostics.slice(0, 20).map(diagnosticLine));
    this.root.classList.toggle("stale", inspection.listing === null);
    if (inspection.listing !== null) this.show(inspection, inspection.listing);
  }

  private show(inspection: Inspection, listing: string): void {
    const { functions, passes, dump } = (this.shown = inspection);
    const isTeraScale = this.cpus.find(({ name }) => name === this.picker.value)?.family === "terascale";
    const choices = [LISTING, ...(isTeraScale ? [BUNDLES] : [])];
    const view = [...choices, ...passes].includes(this.views.value) ? this.views.value : LISTING;
    this.views.replaceChildren(
      ...choices.map((name) => new Option(name)),
      ...passes.map((pass) => new Option(`After ${pass}`, pass)),
    );
    this.views.value = view;

    const point = (line: number): void => this.point(line, true);
    const summaries = functions.flatMap((fn) => [
      figuresOf(fn, isTeraScale),
      ...(fn.pressure.length > 0 ? [pressureChart(fn.pressure, isTeraScale, point)] : []),
    ]);
    find(".summary", this.root).replaceChildren(...summaries);
    const grids =
      view === BUNDLES
        ? functions.filter((fn) => fn.bundles.length > 0).map((fn) => bundleGrid(fn.bundles, point))
        : [];
    find(".grid", this.root).replaceChildren(...grids);
    find(".grid", this.root).hidden = view !== BUNDLES;
    find(".code", this.root).hidden = view === BUNDLES;
    this.editor.setText(choices.includes(view) ? listing : dump);
  }

  /** `line` is the listing's, from 0. */
  private point(line: number, reveal: boolean): void {
    if (this.views.value !== LISTING && this.views.value !== BUNDLES) return;
    const origin = this.shown?.origins[line] ?? 0;
    this.events.onPoint(origin);
    this.editor.light(origin === 0 ? [line + 1] : this.linesFrom(origin), false);
    if (reveal) this.editor.light([line + 1], true);
  }

  /** Lights what was made for a line of the source. */
  lightFrom(sourceLine: number, reveal: boolean): void {
    if (this.views.value === LISTING) this.editor.light(this.linesFrom(sourceLine), reveal);
    if (this.views.value !== BUNDLES) return;
    const lines = new Set(this.linesFrom(sourceLine));
    for (const cell of this.root.querySelectorAll<HTMLElement>(".filled")) {
      cell.classList.toggle("lit", lines.has(Number(cell.dataset.line) + 1));
    }
  }

  private linesFrom(sourceLine: number): number[] {
    return (
      this.shown?.origins.flatMap((origin, index) => (origin === sourceLine && origin > 0 ? [index + 1] : [])) ?? []
    );
  }
}
