/**
 * The types that the intrinsics of `ir/intrinsics.ts` take and give, so that no later pass meets a call of another
 * shape. Buffer and image intrinsics are checked where their operands are described, in `passes/expand/resources.ts`.
 */
import { Kind, type Type } from "../../ir/types.ts";
import type { CallSite } from "./calls.ts";

/**
 * The result and the operands, then the names, less `amdgcn.` and a last `.x`, `.y` or `.z`. A type is spelt as in an
 * intrinsic's suffix, or is a word of `CLASSES`; `a|b` is either; `=` repeats the result, and `^` the operand before.
 */
// prettier-ignore
export const SIGNATURES: readonly (readonly [types: string, names: string])[] = [
  ["i32", "workitem.id workgroup.id groupstaticsize wavefrontsize lds.kernel.id wave.id pops.exiting.wave.id"],
  ["i32", "r600.read.tidig r600.read.tgid r600.read.ngroups r600.read.global.size r600.read.local.size"],
  ["p4|p0", "dispatch.ptr queue.ptr implicitarg.ptr kernarg.segment.ptr implicit.buffer.ptr"],
  ["p7|p4", "r600.implicitarg.ptr"],
  ["void", "s.barrier wave.barrier r600.group.barrier trap debugtrap endpgm unreachable"],
  ["void", "s.dcache.inv s.dcache.inv.vol s.dcache.wb s.dcache.wb.vol buffer.wbinvl1 buffer.wbinvl1.sc buffer.wbinvl1.vol"],
  ["i64", "dispatch.id s.getpc s.memtime s.memrealtime readcyclecounter readsteadycounter"],

  ["pair f32|f64 ^ i1", "div.scale"],
  ["f32|f64 = = = i1", "div.fmas"],
  ["float = = =", "div.fixup fmed3"],
  ["float =", "frexp.mant"],
  ["i16|i32 float", "frexp.exp"],
  ["i1 float i32", "class"],
  ["f32|f64 =", "rsq.clamp"],
  ["f32|f64 = i32", "trig.preop"],
  ["f32 f32", "log.clamp rcp.legacy rsq.legacy r600.recipsqrt.clamped"],
  ["f32 f32 f32", "fmul.legacy"],
  ["f32 f32 f32 f32", "cubeid cubema cubesc cubetc fma.legacy interp.inreg.p10 interp.inreg.p2"],
  ["v2f16 f32 f32", "cvt.pkrtz"],
  ["v2i16 f32 f32", "cvt.pknorm.i16 cvt.pknorm.u16"],
  ["v2i16 i32 i32", "cvt.pk.i16 cvt.pk.u16"],
  ["i32 f32 i32 i32", "cvt.pk.u8.f32"],
  ["i32 i32", "sffbh s.getreg"],
  ["i32 i32 i32", "mbcnt.lo mbcnt.hi ds.permute ds.bpermute ds.swizzle"],
  ["i32 i32 i32 i32", "alignbyte perm lerp sad.u8 sad.hi.u8 sad.u16 msad.u8"],
  ["i64 i64 i32 i64", "qsad.pk.u16.u8 mqsad.pk.u16.u8"],
  ["v4i32 i64 i32 v4i32", "mqsad.u32.u8"],
  ["i64 i32", "s.bitreplicate"],
  ["mask =", "s.quadmask s.wqm"],

  ["i32 v2i16 v2i16 i32 i1", "sdot2 udot2"],
  ["i32 i32 i32 i32 i1", "sdot4 udot4 sdot8 udot8"],
  ["i32 i1 i32 i1 i32 i32 i1", "sudot4 sudot8"],
  ["f32 v2f16 v2f16 f32 i1", "fdot2"],
  ["f16 v2f16 v2f16 f16", "fdot2.f16.f16"],
  ["bf16|i16 v2bf16|v2i16 ^ =", "fdot2.bf16.bf16"],
  ["f32 v2bf16|v2i16 ^ f32 i1", "fdot2.f32.bf16"],
  ["f32 i32 i32 f32", "dot4.f32.fp8.fp8 dot4.f32.fp8.bf8 dot4.f32.bf8.fp8 dot4.f32.bf8.bf8"],
  ["f32 i32", "cvt.off.f32.i4"],
  ["f32 i32 i32", "cvt.f32.fp8 cvt.f32.bf8"],
  ["v2f32 i32 i1", "cvt.pk.f32.fp8 cvt.pk.f32.bf8"],
  ["i32 f32 f32 i32 i1", "cvt.pk.fp8.f32 cvt.pk.bf8.f32"],
  ["i32 f32 i32 i32 i32", "cvt.sr.fp8.f32 cvt.sr.bf8.f32"],
  ["any p1", "global.load.tr.b64 global.load.tr.b128"],
  ["i64 p1 i64", "global.atomic.ordered.add.b64"],
  ["mask i32 i32", "ds.add.gs.reg.rtn ds.sub.gs.reg.rtn"],
  ["void", "s.wait.event.export.ready"],
  ["void i32", "s.barrier.signal s.sleep.var"],
  ["void i16", "s.barrier.wait s.wait.loadcnt s.wait.storecnt s.wait.samplecnt s.wait.bvhcnt s.wait.expcnt"],
  ["void i16", "s.wait.dscnt s.wait.kmcnt"],
  ["any any ^ =", "wmma.f32"],
  ["any any ^ = i1", "wmma.f16 wmma.bf16"],
  ["any i1 any i1 any = i1", "wmma.i32"],
  ["any any any = i1|i8|i16|i32", "swmmac.f32 swmmac.f16 swmmac.bf16"],
  ["any i1 any i1 any = i1|i8|i16|i32 i1", "swmmac.i32"],

  ["mask i1", "ballot"],
  ["i1 mask", "inverse.ballot"],
  ["mask i1|i8|i16|i32|i64 ^ i32", "icmp"],
  ["mask float ^ i32", "fcmp"],
  ["any =", "readfirstlane permlane64 wqm softwqm wwm strict.wwm strict.wqm"],
  ["any = =", "set.inactive"],
  ["any = i32", "readlane mov.dpp8"],
  ["any = i32 =", "writelane"],
  ["mask = i32", "wave.reduce.min wave.reduce.max wave.reduce.umin wave.reduce.umax wave.reduce.add wave.reduce.sub"],
  ["mask = i32", "wave.reduce.and wave.reduce.or wave.reduce.xor"],
  ["any = i32 i32 i32 i1", "mov.dpp"],
  ["any = = i32 i32 i32 i1", "update.dpp"],
  ["any = = i32 i32 i1 i1", "permlane16 permlanex16"],
  ["i32 i32 i32 i32 i1 i1", "permlane16.var permlanex16.var"],

  ["i1 p0", "is.shared is.private"],
  ["i32 p2|p3 i1", "ds.append ds.consume"],
  ["i32 p2 i32 i32 i32 i1 i32 i1 i1", "ds.ordered.add ds.ordered.swap"],
  ["void p1 p3 i32 i32 i32", "global.load.lds"],
  ["p5", "stacksave"],
  ["void p5", "stackrestore"],
  ["void pointer", "va_start va_end"],
  ["void pointer pointer", "va_copy"],

  ["void i16", "s.nop s.setprio s.ttracedata.imm"],
  ["void i32", "s.sleep s.sethalt s.waitcnt s.incperflevel s.decperflevel s.ttracedata sched.barrier"],
  ["void i32", "ds.gws.sema.v ds.gws.sema.p ds.gws.sema.release.all"],
  ["void i32 i32", "s.sendmsg s.sendmsghalt s.setreg init.exec.from.input ds.gws.init ds.gws.barrier ds.gws.sema.br"],
  ["void i32 i32 i32", "sched.group.barrier"],
  ["mask i32", "s.sendmsg.rtn"],

  ["void i64", "init.exec"],
  ["void i1", "kill wqm.demote"],
  ["i1", "live.mask ps.live"],
  ["i1 i1", "wqm.vote"],
  ["void i32 i32 i32|f32 ^ ^ ^ i1 i1", "exp"],
  ["void i32 i32 i32|f32 ^ ^ ^ i1 i32", "exp.row"],
  ["void i32 i32 v2i16|v2f16|v2bf16 ^ i1 i1", "exp.compr"],
  ["f32 i32 i32 i32 i32", "interp.mov"],
  ["f32 f32 i32 i32 i32", "interp.p1"],
  ["f32 f32 f32 i32 i32 i32", "interp.p2"],
  ["f32 f32 i32 i32 i1 i32", "interp.p1.f16"],
  ["f16 f32 f32 i32 i32 i1 i32", "interp.p2.f16"],
  ["f32 f32 f32 f32 i1", "interp.inreg.p10.f16 interp.p10.rtz.f16"],
  ["f16 f32 f32 f32 i1", "interp.inreg.p2.f16 interp.p2.rtz.f16"],
  ["f32 i32 i32 i32", "lds.param.load"],
  ["i32|f32 i32", "lds.direct.load"],
  ["v4i32 mask f32 v3f32 v3f32|v3f16 ^ v4i32", "image.bvh.intersect.ray"],

  ["v4f32 v4f32", "r600.cube"],
  ["f32 v4f32 v4f32", "r600.dot4"],
  ["void f32", "r600.kill"],
  ["v4f32 v4f32 i32 i32 i32 i32 i32 i32 i32 i32 i32", "r600.tex r600.texc r600.txb r600.txbc r600.txl r600.txlc"],
  ["v4f32 v4f32 i32 i32 i32 i32 i32 i32 i32 i32 i32", "r600.ddx r600.ddy"],
  ["v4i32|v4f32 v4i32|v4f32 i32 i32 i32 i32 i32 i32 i32 i32 i32", "r600.txf r600.txq"],
  ["void v4f32 i32 i32", "r600.store.swizzle"],
  ["void v4f32 i32 i32 i32", "r600.store.stream.output"],
  ["void v4i32 v4i32 i32", "r600.rat.store.typed"],
];

const CLASSES: Readonly<Record<string, ((type: Type, site: CallSite) => boolean) | undefined>> = {
  any: (type) => type.kind !== Kind.Void && !type.isAggregate,
  pointer: (type) => type.kind === Kind.Pointer,
  mask: (type) => type.kind === Kind.Int && (type.bits === 32 || type.bits === 64),
  float: (type) => type.kind === Kind.Half || type.kind === Kind.Float || type.kind === Kind.Double,
  /** The first operand's type, and a flag. */
  pair: ({ fields }, { args }) => fields.length === 2 && fields[0] === args[0].type && spell(fields[1]) === "i1",
};

function spell(type: Type): string {
  if (type.kind === Kind.Vector) return `v${type.length}${spell(type.element)}`;
  if (type.kind === Kind.Pointer) return `p${type.space}`;
  if (type.kind === Kind.Int) return `i${type.bits}`;
  if (type.isFloat) return type.kind === Kind.BFloat ? "bf16" : `f${type.bits}`;
  return type.kind === Kind.Void ? "void" : "aggregate";
}

/** A test for the calls of one intrinsic. Most have the types of the call before, which costs a comparison each. */
export function signatureTest(name: string): (site: CallSite) => boolean {
  // The compiler makes these for itself.
  if (name.startsWith("skerry.")) return () => false;
  const short = name.replace(/^amdgcn\.|\.[xyz]$|\.16x16x.*/g, "");
  const words = SIGNATURES.find(([, names]) => ` ${names} `.includes(` ${short} `))?.[0].split(" ");
  if (words === undefined) return () => true;
  const passed: Type[] = [];
  return (site) => {
    const { result, args } = site;
    if (args.length !== words.length - 1) return false;
    if (result === passed[0] && args.every((arg, i) => arg.type === passed[i + 1])) return true;
    const types = [result, ...args.map((arg) => arg.type)];
    const fits = words.every((word, i) => {
      if (word === "=" || word === "^") return types[i] === types[word === "=" ? 0 : i - 1];
      return CLASSES[word]?.(types[i], site) ?? word.split("|").includes(spell(types[i]));
    });
    if (fits) passed.splice(0, passed.length, ...types);
    return fits;
  };
}
