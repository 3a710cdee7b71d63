/** Metadata by number. Only strings, numbers and tuples are kept; debug information just uses up its numbers. */
import { type BitRecord, Bitstream, decodeName } from "./bitstream.ts";

const enum Code {
  String = 1,
  Value = 2,
  Tuple = 3,
  Name = 4,
  DistinctTuple = 5,
  Kind = 6,
  NamedTuple = 10,
  Strings = 35,
  GlobalAttachment = 36,
  IndexOffset = 38,
  Index = 39,
}

/** A string's bytes, the number of a value, the numbers of a tuple's members, or null. */
type Node = Uint8Array | number | number[] | null;

export class MetadataTable {
  readonly nodes: Node[] = [];
  /** The names of attachments, by number. */
  readonly kinds = new Map<number, string>();
  /** The members of `!llvm.module.flags`. */
  flags: readonly number[] = [];
  /** The tuple in `!amdgpu.pal.metadata`, in either form. */
  pipeline = -1;
  /** The members of `!llvm.printf.fmts`. */
  printfFormats: readonly number[] = [];

  constructor(private readonly stream: Bitstream) {}

  /** Reads the block that the stream has found. */
  read(): void {
    const { stream, nodes } = this;
    let name = "";
    stream.enter();
    for (let record = stream.nextRecord(); record !== null; record = stream.nextRecord()) {
      const code: Code = record.code;
      if (code === Code.Strings) this.addStrings(record);
      else if (code === Code.Kind) this.kinds.set(record.get(0), record.text(1));
      else if (code === Code.Name) name = record.text();
      else if (code === Code.NamedTuple && name.startsWith("amdgpu.pal.metadata")) this.pipeline = record.get(0);
      else if (code === Code.NamedTuple && name === "llvm.printf.fmts") this.printfFormats = record.copy().low;
      else if (code === Code.NamedTuple) this.flags = name === "llvm.module.flags" ? record.copy().low : this.flags;
      else if (code === Code.Value) nodes.push(record.get(1));
      else if (code === Code.String) nodes.push(Uint8Array.from(record.copy().low));
      else if (code === Code.Tuple || code === Code.DistinctTuple)
        nodes.push(record.copy().low.map((each) => each - 1));
      else if (code !== Code.GlobalAttachment && code !== Code.IndexOffset && code !== Code.Index) nodes.push(null);
    }
  }

  /** A tuple's strings and numbers, with null for other members; null when the node is no tuple. */
  items(id: number, numberOf: (value: number) => number | null): (string | number | null)[] | null {
    const tuple = this.nodes[id];
    if (!Array.isArray(tuple)) return null;
    return tuple.map((member) => {
      const node = this.nodes[member];
      return typeof node === "number" ? numberOf(node) : node instanceof Uint8Array ? decodeName(node) : null;
    });
  }

  /** The bytes of the string that a tuple begins with, which need not be text; otherwise undefined. */
  bytes(id: number): Uint8Array | undefined {
    const tuple = this.nodes[id];
    const first = Array.isArray(tuple) ? this.nodes[tuple[0]] : null;
    return first instanceof Uint8Array ? first : undefined;
  }

  /** The blob has the strings' lengths, and from an offset their bytes. */
  private addStrings(record: BitRecord): void {
    let start = record.get(1);
    const lengths = new Bitstream(record.blob.subarray(0, start), this.stream.file);
    for (let left = record.get(0); left > 0; left--) {
      this.nodes.push(record.blob.subarray(start, (start += lengths.variable(6))));
    }
  }
}
