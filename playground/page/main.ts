/** The page: it holds the state, and passes each change of it on to the editors, the chips' panes and the address. */
import type { Cpu } from "../../src/api/index.ts";
import { type Input, type Language, LAUNCH_FILE, SOURCE_FILE } from "../engine/messages.ts";
import { ChipPane } from "./chip-pane.ts";
import { find } from "./dom.ts";
import { Editor } from "./editor.ts";
import { Engine } from "./engine.ts";
import { EXAMPLES } from "./examples.ts";
import { outcomeView } from "./results.ts";
import { fromFragment, type State, toFragment } from "./state.ts";

const TYPING_PAUSE_MILLISECONDS = 150;

class Page {
  private state: State = structuredClone(EXAMPLES[0].state);
  private readonly panes: readonly ChipPane[];
  private readonly source: Editor;
  private readonly launch: Editor;
  private timer = 0;
  private isRunning = false;

  constructor(
    private readonly cpus: readonly Cpu[],
    private readonly runner: Engine,
  ) {
    this.source = new Editor(find("#source"), {
      label: "Source",
      onChange: (source) => this.change({ source }),
      onPoint: (line) => this.light(line, null),
    });
    this.launch = new Editor(find("#launch"), {
      label: "Launch file",
      onChange: (launch) => (this.state.launch = launch),
    });
    this.panes = [0, 1].map((index) => this.makePane(index));
    this.wireControls();
  }

  private makePane(index: number): ChipPane {
    const pane = new ChipPane(this.cpus, {
      onChip: (cpu) => this.change({ cpus: this.state.cpus.with(index, cpu) }),
      onDiagnostics: () => this.markSource(),
      onPoint: (line) => this.light(line, index),
    });
    find("main").append(pane.root);
    return pane;
  }

  private wireControls(): void {
    const examples = find<HTMLSelectElement>("#examples");
    examples.append(...EXAMPLES.map(({ title }) => new Option(title)));
    examples.onchange = () => {
      history.replaceState(null, "", location.pathname);
      this.load(structuredClone(EXAMPLES[examples.selectedIndex].state));
    };
    const [language, optimise, compare] = ["#language", "#optimise", "#compare"].map((id) =>
      find<HTMLInputElement>(id),
    );
    language.onchange = () => this.change({ language: language.value as Language });
    optimise.onchange = () => this.change({ optimise: optimise.checked });
    compare.onchange = () => {
      const [first] = this.state.cpus;
      // The source may suit only its own family.
      const { family, generation } = this.cpus.find(({ name }) => name === first)!;
      const second = this.cpus.findLast((cpu) => cpu.family === family && cpu.generation !== generation)!.name;
      this.change({ cpus: compare.checked ? [first, second] : [first] });
    };
    for (const tab of document.querySelectorAll<HTMLElement>("[role=tab]"))
      tab.onclick = () => this.showTab(tab.dataset.shows!);
    find("#run").onclick = () => void this.run();
    find("#share").onclick = () => void this.share();
    addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      if (key === "Enter" && (ctrlKey || metaKey)) void this.run();
    });
    addEventListener("hashchange", () => void this.open());
  }

  /** Shows what the address holds, or else the first example. */
  async open(): Promise<void> {
    const linked = await fromFragment(location.hash);
    const usable = linked !== null && linked.cpus.every((cpu) => this.cpus.some(({ name }) => name === cpu));
    find<HTMLSelectElement>("#examples").selectedIndex = usable ? -1 : 0;
    this.load(usable ? linked : structuredClone(EXAMPLES[0].state));
    if (!usable && location.hash !== "") say("That link is damaged, so here is an example.");
  }

  private load(state: State): void {
    this.state = state;
    this.source.setText(state.source);
    this.launch.setText(state.launch);
    this.launch.mark([], LAUNCH_FILE);
    find<HTMLSelectElement>("#language").value = state.language;
    find<HTMLInputElement>("#optimise").checked = state.optimise;
    find<HTMLInputElement>("#compare").checked = state.cpus.length > 1;
    this.runner.stop();
    find("#results").replaceChildren();
    this.showTab("source");
    this.source.rewind();
    this.compile();
  }

  private change(changes: Partial<State>): void {
    Object.assign(this.state, changes);
    for (const pane of this.panes) pane.expectUpdate();
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.compile(), "source" in changes ? TYPING_PAUSE_MILLISECONDS : 0);
  }

  private inputs(): Input[] {
    const { source, language, optimise, cpus } = this.state;
    return cpus.map((cpu) => ({ source, language, optimise, cpu }));
  }

  private compile(): void {
    say("");
    this.panes.forEach(({ root }, index) => (root.hidden = index >= this.state.cpus.length));
    this.inputs().forEach((input, index) => void this.panes[index].update(input));
  }

  private markSource(): void {
    const all = this.panes.filter(({ root }) => !root.hidden).flatMap((pane) => pane.diagnostics);
    this.source.mark([...new Map(all.map((each) => [JSON.stringify(each), each])).values()], SOURCE_FILE);
  }

  /** `from` is the pane that the pointer is in, which must not scroll under it; null for the source. */
  private light(line: number, from: number | null): void {
    this.source.light([line], from !== null);
    this.panes.forEach((pane, index) => pane.lightFrom(line, index !== from));
  }

  private showTab(name: string): void {
    for (const tab of document.querySelectorAll<HTMLElement>("[role=tab]")) {
      tab.ariaSelected = String(tab.dataset.shows === name);
      find(`#${tab.dataset.shows}`).hidden = tab.dataset.shows !== name;
    }
  }

  private async run(): Promise<void> {
    if (this.isRunning) return this.runner.stop();
    const [button, results] = [find("#run"), find("#results")];
    this.isRunning = true;
    button.textContent = "Stop";
    results.replaceChildren();
    try {
      for (const input of this.inputs()) {
        const outcome = await this.runner.call("run", { ...input, launch: this.state.launch });
        if (outcome === null) break;
        results.append(outcomeView(input.cpu, outcome));
        this.launch.mark(outcome.diagnostics, LAUNCH_FILE);
        if (outcome.diagnostics.some(({ location }) => location?.file === LAUNCH_FILE)) return this.showTab("launch");
      }
    } finally {
      this.isRunning = false;
      button.textContent = "Run";
    }
  }

  private async share(): Promise<void> {
    history.replaceState(null, "", await toFragment(this.state));
    try {
      await navigator.clipboard.writeText(location.href);
      say("The link is copied.");
    } catch {
      say("The link is in the address bar.");
    }
  }
}

function say(message: string): void {
  find("#status").textContent = message;
}

async function start(): Promise<void> {
  const runner = new Engine();
  await new Page((await runner.call("cpus", null))!, runner).open();
}

addEventListener("unhandledrejection", ({ reason }) => say(String(reason)));
void start();
