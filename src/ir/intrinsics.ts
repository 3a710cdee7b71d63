/** The intrinsics that have no `Op` of their own, with what the shared passes need to know of each. */

export const enum Effect {
  None = 0,
  ReadsMemory = 1 << 0,
  WritesMemory = 1 << 1,
  /** Must stay, and stay in order with its like, though it writes no memory that a load could see. */
  Ordered = 1 << 2,
  /** Depends on which lanes run it together, so it cannot move to another block. */
  Convergent = 1 << 3,
  /** Differs between lanes, even when its operands do not. */
  Divergent = 1 << 4,
  /** The same in all lanes, even when its operands are not. */
  Uniform = 1 << 5,
}

export interface Intrinsic {
  /** Without `llvm.` and without type suffixes. */
  readonly name: string;
  /** A set of `Effect`. */
  readonly effects: number;
  /** What the call's metadata operand names. */
  readonly symbol?: string;
}

/** Names with the same effects share a row. `{a,b}` stands for each alternative. */
const ROWS: readonly (readonly [number, string])[] = [
  [Effect.Divergent, "amdgcn.workitem.id.{x,y,z} r600.read.tidig.{x,y,z} amdgcn.mbcnt.{lo,hi}"],
  [
    Effect.None,
    "amdgcn.workgroup.id.{x,y,z} amdgcn.{dispatch,queue,implicitarg,kernarg.segment}.ptr amdgcn.dispatch.id",
  ],
  [Effect.None, "r600.read.{tgid,ngroups,global.size,local.size}.{x,y,z} r600.implicitarg.ptr"],
  [Effect.None, "amdgcn.div.{scale,fmas,fixup} amdgcn.frexp.{mant,exp} amdgcn.class"],
  [Effect.Ordered | Effect.Convergent, "amdgcn.s.barrier amdgcn.wave.barrier"],
  [Effect.Ordered | Effect.Convergent | Effect.ReadsMemory | Effect.WritesMemory, "r600.group.barrier"],
  [Effect.Ordered, "trap debugtrap amdgcn.s.sendmsg amdgcn.s.sendmsghalt"],
  [Effect.Convergent | Effect.Uniform, "amdgcn.readfirstlane amdgcn.readlane amdgcn.ballot"],
  // The upper word of the flat addresses of local (3) or private (5) memory, which lowering uses for casts.
  [Effect.None, "skerry.aperture"],
  // GCN's back end makes these for itself: see its `quad-mode.ts`, `waterfall.ts` and `whole-wave.ts`.
  [Effect.Ordered | Effect.Convergent | Effect.Uniform, "skerry.{retire,keep,abandon}"],
  [Effect.Convergent | Effect.Uniform, "skerry.{any,first}.lane"],
  [Effect.Convergent | Effect.Divergent, "skerry.widen skerry.live.quads"],
  [Effect.Convergent, "skerry.narrow"],
];

const READS = Effect.ReadsMemory;
const UPDATES = Effect.ReadsMemory | Effect.WritesMemory;
const DIMENSION = "(1d|2d|3d|cube|1darray|2darray|2dmsaa|2darraymsaa)";
const BUFFER = "(raw|struct)(.ptr)?.t?buffer";
const SAMPLE = "image.(sample|gather4)(.c)?";

/**
 * The rarer intrinsics and the large families, as regular expressions in which a dot is a dot. They are tried only for a
 * name that `ROWS` lacks. The key is what the names start with.
 */
// prettier-ignore
const FAMILIES: Readonly<Record<string, readonly (readonly [number, string])[]>> = {
  "amdgcn.": [
    [Effect.None, "alignbyte|perm|lerp|sffbh|sad.(u8|hi.u8|u16)|msad.u8|m?qsad.pk.u16.u8|mqsad.u32.u8"],
    [Effect.None, "cube(id|ma|sc|tc)|cvt.(pkrtz|pk(norm)?.[iu]16|pk.u8.f32)|fmed3|trig.preop"],
    [Effect.None, "(fmul|fma|rcp|rsq).legacy|(rsq|log).clamp|[su]dot[248]|sudot[48]|fdot2(.f16.f16|.bf16.bf16|.f32.bf16)?"],
    [Effect.None, "is.(shared|private)|groupstaticsize|wavefrontsize|lds.kernel.id|wave.id|reloc.constant|implicit.buffer.ptr"],
    [Effect.None, "make.buffer.rsrc|s.buffer.load|s.getpc|image.getresinfo." + DIMENSION],
    [Effect.Divergent, "interp.(mov|p[12](.f16)?|inreg.(p10|p2)(.f16)?)|interp.(p10|p2).rtz.f16|lds.param.load|ps.live"],
    [Effect.Convergent | Effect.Uniform, "[if]cmp|wave.reduce.(u?min|u?max|add|sub|and|or|xor)"],
    [Effect.Convergent | Effect.Divergent, "writelane|ds.(b?permute|swizzle)|(mov|update).dpp|mov.dpp8|inverse.ballot"],
    [Effect.Convergent | Effect.Divergent, "permlane(x?16(.var)?|64)|set.inactive|wqm.vote"],
    [Effect.Convergent | Effect.Divergent, "(wmma|swmmac).(f32|f16|bf16|i32).16x16x(16|32|64).(f16|bf16|iu[48]|[fb][pf]8.[fb][pf]8)(.tied)?"],
    [Effect.None, "dot4.f32.(fp8|bf8).(fp8|bf8)|cvt.(pk.)?f32.(fp8|bf8)|cvt.(pk|sr).(fp8|bf8).f32|cvt.off.f32.i4"],
    [Effect.Ordered | Effect.Convergent, "s.barrier.(signal|wait)"],
    [Effect.Ordered | UPDATES, "s.wait.((load|store|sample|bvh|exp|ds|km)cnt|event.export.ready)|s.sleep.var"],
    [READS | Effect.Convergent | Effect.Divergent, "global.load.tr.b(64|128)"],
    [UPDATES | Effect.Ordered | Effect.Divergent, "ds.(add|sub).gs.reg.rtn|global.atomic.ordered.add.b64"],
    [Effect.Convergent | Effect.Uniform, "s.(bitreplicate|quadmask|wqm)"],
    [Effect.Ordered, "s.(ttracedata.imm|sendmsg.rtn)"],
    [Effect.Convergent, "(soft)?wqm|wwm|strict.(wwm|wqm)"],
    [Effect.Ordered | Effect.Convergent | Effect.Divergent, "live.mask|lds.direct.load"],
    [Effect.Ordered | Effect.Convergent, "kill|wqm.demote|init.exec(.from.input)?|endpgm|unreachable"],
    [Effect.Ordered, "exp(.compr|.row)?|s.(nop|sleep|sethalt|setprio|(in|de)cperflevel|ttracedata|setreg)|sched(.group)?.barrier"],
    [Effect.Ordered | Effect.Uniform, "pops.exiting.wave.id|s.(memtime|memrealtime|getreg)"],
    [Effect.Ordered | UPDATES, "s.waitcnt|s.dcache.(inv|wb)(.vol)?|buffer.wbinvl1(.sc|.vol)?"],
    [READS, BUFFER + ".load(.format)?"],
    [READS | Effect.Ordered, "(raw|struct)(.ptr)?.atomic.buffer.load"],
    [READS, `image.(load(.mip)?|msaa.load(.x)?).${DIMENSION}|image.bvh.intersect.ray`],
    [READS, SAMPLE + "(.lz?|.c?d(.cl)?)(.o)?." + DIMENSION],
    // A sample with no result only warms the cache.
    [READS | Effect.Ordered, `${SAMPLE}(.lz?|.c?d(.cl)?)(.o)?.${DIMENSION}.nortn`],
    [READS | Effect.Ordered | Effect.Convergent, `${SAMPLE}(.b)?(.cl)?(.o)?.${DIMENSION}.nortn`],
    // These take derivatives, from the lanes beside them.
    [READS | Effect.Convergent | Effect.Divergent, `(${SAMPLE}(.b)?(.cl)?(.o)?|image.getlod).${DIMENSION}`],
    [Effect.WritesMemory, `${BUFFER}.store(.format)?|image.store(.mip)?.${DIMENSION}`],
    [UPDATES, `(${BUFFER}|global).load.lds`],
    [UPDATES | Effect.Divergent, `${BUFFER}.atomic.([a-z]+|(cond.sub|sub.clamp).u32)`],
    [UPDATES | Effect.Divergent, `image.atomic.([a-z]+(.flt)?|pk.add.b?f16).${DIMENSION}`],
    [UPDATES | Effect.Ordered | Effect.Convergent | Effect.Uniform, "ds.(append|consume)"],
    [UPDATES | Effect.Ordered | Effect.Convergent | Effect.Divergent, "ds.ordered.(add|swap)"],
    [UPDATES | Effect.Ordered | Effect.Convergent, "ds.gws.(init|barrier|sema.(v|p|br|release.all))"],
  ],
  "r600.": [
    [Effect.None, "cube|dot4|recipsqrt.clamped"],
    [READS, "tx(f|q|lc?)"],
    [READS | Effect.Convergent | Effect.Divergent, "texc?|txbc?|dd[xy]"],
    [Effect.Ordered, "kill|store.(swizzle|stream.output)"],
    [Effect.WritesMemory, "rat.store.typed"],
  ],
  "": [
    [Effect.Ordered | Effect.Uniform, "read(cycle|steady)counter"],
    [UPDATES | Effect.Ordered, "stack(save|restore)|va_(start|end|copy)"],
  ],
};

function findInFamilies(name: string): Intrinsic | undefined {
  const start = name.slice(0, name.indexOf(".") + 1);
  const rest = name.slice(start.length);
  const row = FAMILIES[start]?.find(([, pattern]) => new RegExp(`^(${pattern.replaceAll(".", "\\.")})$`).test(rest));
  return row && { name, effects: row[0] };
}

function listCommon(): Map<string, Intrinsic> {
  const table = new Map<string, Intrinsic>();
  for (const [effects, patterns] of ROWS) {
    const pending = patterns.split(" ");
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      const open = name.indexOf("{");
      const close = name.indexOf("}");
      if (open < 0) table.set(name, { name, effects });
      else
        for (const each of name.slice(open + 1, close).split(","))
          pending.push(name.slice(0, open) + each + name.slice(close + 1));
    }
  }
  return table;
}

let common: Map<string, Intrinsic> | undefined;
const foundInFamilies = /* @__PURE__ */ new Map<string, Intrinsic>();

/** Does not search the families, which takes milliseconds the first time. */
export function findCommonIntrinsic(name: string): Intrinsic | undefined {
  return (common ??= listCommon()).get(name);
}

export function findIntrinsic(name: string): Intrinsic | undefined {
  const known = findCommonIntrinsic(name) ?? foundInFamilies.get(name);
  if (known !== undefined) return known;
  const found = findInFamilies(name);
  if (found !== undefined) foundInFamilies.set(name, found);
  return found;
}

/** For a name that the compiler itself supplies. */
export function intrinsic(name: string): Intrinsic {
  const found = findIntrinsic(name);
  if (found === undefined) throw new Error(`no intrinsic is named ${name}`);
  return found;
}
