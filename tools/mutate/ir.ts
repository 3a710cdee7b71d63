/** What mutations know of LLVM IR: its words by kind, and a call of each intrinsic. */
import { SIGNATURES } from "../../src/llvm/build/intrinsic-signatures.ts";
import type { Random } from "../../src/support/random.ts";
import { synonyms, type Vocabulary } from "./text.ts";

const INTEGERS = "i1 i8 i16 i32 i64 i3 i24 i33 i65 i128".split(" ");
const FLOATS = "half bfloat float double fp128".split(" ");
const OTHER_TYPES = [
  "ptr",
  "ptr addrspace(3)",
  "ptr addrspace(7)",
  "{}",
  "[0 x i8]",
  "void",
  "label",
  "metadata",
  "token",
];
const NAMES = [
  "@v0",
  "@exec",
  "@max",
  "@__proto__",
  '@"1f"',
  '@"."',
  '@".Lx"',
  '@"a\\0Ab"',
  '@"größe"',
  "@k.kd",
  '@""',
  "@0",
];

const intrinsics = (names: string): string => names.replace(/\S+/g, "@llvm.$&");

const synonym = synonyms([
  "add sub mul udiv sdiv urem srem shl lshr ashr and or xor",
  "fadd fsub fmul fdiv frem",
  "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast addrspacecast",
  "ult ule ugt uge slt sge eq ne olt oeq une ord uno",
  "poison undef zeroinitializer null true false",
  "monotonic unordered acquire release acq_rel seq_cst",
  '"workgroup" "agent" "wavefront" "singlethread" "one-as"',
  "amdgpu_kernel amdgpu_ps amdgpu_vs amdgpu_cs amdgpu_gs amdgpu_hs amdgpu_gfx fastcc ccc spir_kernel",
  "internal private weak linkonce_odr available_externally appending common external extern_weak",
  "global constant",
  "inreg signext zeroext noalias readonly",
  "byval byref sret",
  "tail musttail notail",
  "noinline alwaysinline optnone naked convergent",
  "nsw nuw exact disjoint",
  "contract fast afn nnan arcp",
  "volatile atomic",
  intrinsics(`smax.i32 umin uadd.sat ssub.sat ushl.sat sshl.sat ucmp scmp abs ctlz cttz expect ptrmask uadd.with.overflow
    amdgcn.mul.u24 amdgcn.readlane amdgcn.set.inactive amdgcn.wave.reduce.umax ldexp powi objectsize vector.extract`),
  intrinsics("fma.f32 fmuladd fshl amdgcn.fmed3 amdgcn.div.fixup amdgcn.fmad.ftz smul.fix udiv.fix.sat amdgcn.ubfe"),
  intrinsics(`floor.f32 fabs sqrt round rint exp exp10 log sin canonicalize amdgcn.rcp amdgcn.fract amdgcn.readfirstlane ctpop
    bswap bitreverse lround frexp sincos vector.reverse vector.reduce.fmax fptosi.sat arithmetic.fence amdgcn.wwm`),
  intrinsics("memcpy.p1.p5.i32 memmove memset memcpy.inline masked.store masked.scatter masked.load"),
  intrinsics("lifetime.start.p5 lifetime.end stackrestore va_start va_end assume"),
  intrinsics("amdgcn.image.sample.lz.1d amdgcn.image.sample.1d amdgcn.image.gather4.lz.1d amdgcn.image.getlod.1d"),
  intrinsics("amdgcn.raw.buffer.store amdgcn.raw.buffer.store.format amdgcn.raw.buffer.atomic.fadd"),
  intrinsics("amdgcn.struct.buffer.atomic.add amdgcn.struct.buffer.atomic.fmax amdgcn.raw.buffer.atomic.cmpswap"),
]);

function otherType(random: Random, token: string): string {
  const scalar = random.pick(random.chance(0.85) === INTEGERS.includes(token) ? INTEGERS : FLOATS);
  const kind = random.below(20);
  if (kind < 13) return scalar;
  if (kind < 17) return `<${random.pick([1, 2, 3, 5, 8])} x ${scalar}>`;
  return kind < 18 ? random.pick([`[2 x ${scalar}]`, `{ i8, ${scalar} }`]) : random.pick(OTHER_TYPES);
}

/** `lines` are those of all the seeds. */
export function irVocabulary(lines: readonly string[]): Vocabulary {
  return {
    token: /(addrspace\(\d+\)|[%@]?"[^"\n]*"|[%@!#]?-?[\w.]+|\S)/,
    substitute(random, token) {
      if (INTEGERS.includes(token) || FLOATS.includes(token)) return otherType(random, token);
      if (token.startsWith("addrspace(")) return `addrspace(${random.below(random.chance(0.9) ? 10 : 30)})`;
      if (/^[%\d]/.test(token) && random.chance(0.15)) return random.pick(["poison", "zeroinitializer", "0", "%n"]);
      return synonym(random, token) ?? (token[0] === "@" && random.chance(0.5) ? random.pick(NAMES) : null);
    },
    line: (random) => random.pick(lines),
  };
}

const EXAMPLES: Readonly<Record<string, string | undefined>> = {
  any: "i32|f32|i64|i16|i1|v2f16|v3i8|p1|v8f32|v16f16|v4i32",
  pointer: "p4|p5|p0|p7",
  mask: "i32|i64",
  float: "f16|f32|f64",
  pair: "{ float, i1 }",
};

function typeText(spelling: string): string {
  const named: Record<string, string> = { bf16: "bfloat", f16: "half", f32: "float", f64: "double" };
  return spelling
    .replace(/^v(\d+)(.*)/, "<$1 x $2>")
    .replace(/^p(\d)/, "ptr addrspace($1)")
    .replace(/b?f\d\d/, (name) => named[name]);
}

/** A kernel or a shader that calls one intrinsic with the right types. An operand is a constant or an argument. */
export function intrinsicCall(random: Random): string {
  const [signature, names] = random.pick(SIGNATURES);
  const types: string[] = [];
  for (const word of signature.split(" ")) {
    const repeated = word === "=" ? types[0] : word === "^" ? types.at(-1) : undefined;
    types.push(repeated ?? typeText(random.pick((EXAMPLES[word] ?? word).split("|"))));
  }
  const [result, ...operands] = types;
  const name = random
    .pick(names.split(" "))
    .replace(/^(?!r600|va_|stack|read.*counter|\w*trap$)/, "amdgcn.")
    .replace(/(work\w+\.id|r600\.read.*)$/, "$&.y")
    .replace(/wmma\.(\w+)/, (whole, type) => `${whole}.16x16x16.${type === "i32" ? "iu8" : "f16"}`)
    .replace(/swmmac\.(\w+)/, (whole, type) => `${whole}.16x16x32.${type === "i32" ? "iu8" : "f16"}`);
  const args = operands.map(
    (type, i) => `${type} ${/^i\d+$/.test(type) && random.chance(0.8) ? random.below(2) : `%a${i}`}`,
  );
  const parameters = operands.map((type, i) => `, ${type} %a${i}`).join("");
  const call = `call ${result} @llvm.${name}(${args.join(", ")})`;
  const body = result === "void" ? call : `%r = ${call}\n  store ${result} %r, ptr addrspace(1) %out`;
  const convention = random.pick(["amdgpu_kernel", "amdgpu_kernel", "amdgpu_ps", "amdgpu_cs", "ccc"]);
  return `define ${convention} void @k(ptr addrspace(1) inreg %out${parameters}) {\n  ${body}\n  ret void\n}\n`;
}
