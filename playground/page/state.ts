/** What a link carries: JSON, deflated and in base64url, after the `#`, which a browser sends to no server. */
import type { Language } from "../engine/messages.ts";

export interface State {
  source: string;
  language: Language;
  launch: string;
  /** One or two. */
  cpus: string[];
  optimise: boolean;
}

const PREFIX = "#1.";
const MAX_BYTES = 16 << 20;

export async function toFragment(state: State): Promise<string> {
  const packed = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream("deflate-raw"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Null for a link that is cut short, too large or of another form. */
export async function fromFragment(fragment: string): Promise<State | null> {
  if (!fragment.startsWith(PREFIX)) return null;
  try {
    const base64 = fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
    const { source, language, launch, cpus, optimise } = (await new Response(
      unpacked.pipeThrough(limit()),
    ).json()) as State;
    const texts = [source, launch, ...cpus];
    if (!Array.isArray(cpus) || cpus.length < 1 || texts.some((text) => typeof text !== "string")) return null;
    return {
      source,
      launch,
      language: language === "assembly" ? language : "ir",
      cpus: cpus.slice(0, 2),
      optimise: Boolean(optimise),
    };
  } catch {
    return null;
  }
}

function limit(): TransformStream<Uint8Array, Uint8Array> {
  let total = 0;
  return new TransformStream({
    transform(chunk, controller): void {
      if ((total += chunk.length) > MAX_BYTES) throw new Error("the link holds too much");
      controller.enqueue(chunk);
    },
  });
}
