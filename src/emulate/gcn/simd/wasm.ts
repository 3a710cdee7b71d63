/** As much of WebAssembly as it takes to make and run one function of 128-bit vectors. The numbers are its specification's. */

export const enum Wasm {
  Loop = 0x03,
  If = 0x04,
  End = 0x0b,
  BranchIf = 0x0d,
  Get = 0x20,
  Set = 0x21,
  Tee = 0x22,
  Load64 = 0x29,
  Store64 = 0x37,
  Store64Low = 0x3e,
  /** As the type of a block. */
  Nothing = 0x40,
  Const32 = 0x41,
  Const64 = 0x42,
  Less64 = 0x54,
  Add32 = 0x6a,
  And32 = 0x71,
  Add64 = 0x7c,
  Or64 = 0x84,
  ShiftLeft64 = 0x86,
  ShiftRight64 = 0x88,
  Narrow = 0xa7,
  Widen = 0xad,
  Vector = 0xfd,
}

/** What follows `Wasm.Vector`. The lanes are four integers, unless the name says floats, or two doubles or longs. */
export const enum Simd {
  Load = 0x00,
  LoadInAll = 0x09,
  Store = 0x0b,
  Const = 0x0c,
  Shuffle = 0x0d,
  Splat = 0x11,
  Extract = 0x1b,
  Equal = 0x37,
  LessSigned = 0x39,
  LessUnsigned = 0x3a,
  FloatEqual = 0x41,
  FloatUnequal = 0x42,
  FloatLess = 0x43,
  DoubleLess = 0x49,
  Not = 0x4d,
  And = 0x4e,
  AndNot = 0x4f,
  Or = 0x50,
  Xor = 0x51,
  Select = 0x52,
  FloatsOfDoubles = 0x5e,
  DoublesOfFloats = 0x5f,
  FloatCeil = 0x67,
  FloatFloor = 0x68,
  FloatTrunc = 0x69,
  FloatNearest = 0x6a,
  SignBits = 0xa4,
  ShiftLeft = 0xab,
  ShiftRightSigned = 0xac,
  ShiftRight = 0xad,
  Add = 0xae,
  Subtract = 0xb1,
  Multiply = 0xb5,
  MinSigned = 0xb6,
  MinUnsigned = 0xb7,
  MaxSigned = 0xb8,
  MaxUnsigned = 0xb9,
  LongAdd = 0xce,
  /** Of the first two lanes; the next opcode is for the other two. */
  LongProductSigned = 0xdc,
  LongProductUnsigned = 0xde,
  FloatAdd = 0xe4,
  FloatSubtract = 0xe5,
  FloatMultiply = 0xe6,
  FloatMin = 0xe8,
  FloatMax = 0xe9,
  DoubleAdd = 0xf0,
  DoubleSubtract = 0xf1,
  DoubleMultiply = 0xf2,
  SignedOfFloat = 0xf8,
  UnsignedOfFloat = 0xf9,
  FloatOfSigned = 0xfa,
  FloatOfUnsigned = 0xfb,
}

export const enum LocalType {
  Vector = 0x7b,
  Long = 0x7e,
  Word = 0x7f,
}

/** A number that is not negative, seven bits to a byte. */
export function varying(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varying(value >> 7)];
}

interface Memory {
  readonly buffer: ArrayBuffer;
}

/** The host's `WebAssembly`, which the language's own library does not declare. */
interface Host {
  readonly Memory: new (limits: { initial: number; maximum: number }) => Memory;
  readonly Module: new (bytes: Uint8Array) => object;
  readonly Instance: new (module: object, imports: object) => { exports: { f: (argument: number) => void } };
}

const PAGE_BYTES = 65536;

/** A memory, and functions that work in it. */
export class WasmUnit {
  private constructor(
    private readonly host: Host,
    readonly memory: Memory,
  ) {}

  /** Null where the host has no vectors, no address space to spare, or a policy against compiling. */
  static create(bytes: number): WasmUnit | null {
    const host = (globalThis as unknown as { WebAssembly: Host }).WebAssembly;
    const pages = Math.ceil(bytes / PAGE_BYTES);
    try {
      const unit = new WasmUnit(host, new host.Memory({ initial: pages, maximum: pages }));
      unit.compile([[1, LocalType.Vector]], []);
      return unit;
    } catch {
      return null;
    }
  }

  /** The function takes one word, its local 0, and gives nothing. `locals` are counts and types. */
  compile(locals: readonly (readonly [number, LocalType])[], code: readonly number[]): (argument: number) => void {
    const sized = (bytes: number[]): number[] => varying(bytes.length).concat(bytes);
    const section = (id: number, entry: number[]): number[] => [id].concat(sized([1].concat(entry)));
    const [m, f] = [0x6d, 0x66];
    const declarations = [locals.length, ...locals.flatMap(([count, type]) => [...varying(count), type])];
    const module = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0].concat(
      section(1, [0x60, 1, LocalType.Word, 0]), // The function's type.
      section(2, [1, m, 1, m, 2, 0, 0]), // The import `m.m`, a memory.
      section(3, [0]),
      section(7, [1, f, 0, 0]), // The export `f`.
      section(10, sized(declarations.concat(code, Wasm.End))),
    );
    return new this.host.Instance(new this.host.Module(new Uint8Array(module)), { m: { m: this.memory } }).exports.f;
  }
}
