/** A worker that does one thing at a time. Work that has become stale and takes long is ended with its worker. */
import type { Services } from "../engine/messages.ts";

/** A new worker must load and warm up again, so short work is left to finish. */
const PATIENCE_MILLISECONDS = 2000;

export class Engine {
  private worker: Worker | null = null;
  private running: Promise<unknown> | null = null;
  private abandon: (() => void) | null = null;
  private latest = 0;

  /** Gives null when a later call or `stop` has taken its place. */
  async call<Name extends keyof Services>(
    name: Name,
    request: Parameters<Services[Name]>[0],
  ): Promise<ReturnType<Services[Name]> | null> {
    const turn = ++this.latest;
    if (this.running !== null) {
      const timer = setTimeout(() => this.end(), PATIENCE_MILLISECONDS);
      await this.running;
      clearTimeout(timer);
    }
    if (turn !== this.latest) return null;
    const worker = (this.worker ??= new Worker("worker.js"));
    const answer = new Promise<ReturnType<Services[Name]> | null>((resolve, reject) => {
      this.abandon = () => resolve(null);
      worker.onmessage = ({ data }: MessageEvent<ReturnType<Services[Name]>>) => resolve(data);
      worker.onerror = ({ message }) => {
        reject(new Error(message || "the worker could not be loaded"));
        this.end();
      };
    });
    const idle = (): null => (this.running = null);
    this.running = answer.then(idle, idle);
    worker.postMessage([name, request]);
    const result = await answer;
    return turn === this.latest ? result : null;
  }

  stop(): void {
    this.latest++;
    if (this.running !== null) this.end();
  }

  private end(): void {
    this.worker?.terminate();
    this.worker = null;
    this.abandon?.();
  }
}
