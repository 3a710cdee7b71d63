/**
 * OpenCL C that goes in front of a program, in place of the functions of libclc 22 that disagree with an ABI. libclc
 * takes the hidden arguments to be Mesa's on every triple, and on `mesa3d` reads sizes from a prefix of the arguments
 * that only `amdgcn--` and `r600--` have.
 */
import { Family } from "../target/chips.ts";
import { Abi, type Target } from "../target/target.ts";

/** They leave no symbol behind, so several programs can be linked. */
const INLINE = "static __attribute__((overloadable, always_inline, unused))";

/** The dispatch packet has the dimension count in its second half-word, then the group's size, then the grid's. */
const SIZES = `
${INLINE} uint get_work_dim(void) { return ((__constant ushort *)__builtin_amdgcn_dispatch_ptr())[1] & 3; }
${INLINE} size_t get_local_size(uint axis) {
  return axis > 2 ? 1 : ((__constant ushort *)__builtin_amdgcn_dispatch_ptr() + 2)[axis];
}
${INLINE} size_t get_global_size(uint axis) {
  return axis > 2 ? 1 : ((__constant uint *)__builtin_amdgcn_dispatch_ptr() + 3)[axis];
}
${INLINE} size_t get_num_groups(uint axis) { return ((uint)get_global_size(axis) - 1) / (uint)get_local_size(axis) + 1; }
${INLINE} size_t get_global_id(uint axis) {
  return get_global_offset(axis) + get_local_size(axis) * get_group_id(axis) + get_local_id(axis);
}
`;

/**
 * libclc's copies have the wrong group size built in on `mesa3d`, and on `amdhsa` an `event_t` that is not OpenCL 1.2's.
 * Only the global side has a stride.
 */
const COPIES = `
${INLINE} size_t __skerry_step(const __local void *side, size_t stride) { return 1; }
${INLINE} size_t __skerry_step(const __global void *side, size_t stride) { return stride; }
#define async_work_group_strided_copy(to, from, count, stride, event) ({ \\
  __auto_type __to = (to); \\
  __auto_type __from = (from); \\
  size_t __count = (count), __stride = (stride); \\
  size_t __i = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0); \\
  for (; __i < __count; __i += get_local_size(0) * get_local_size(1) * get_local_size(2)) \\
    __to[__i * __skerry_step(__to, __stride)] = __from[__i * __skerry_step(__from, __stride)]; \\
  (event_t)(event); })
#define async_work_group_copy(to, from, count, event) async_work_group_strided_copy(to, from, count, 1, event)
`;

/** libclc's build for `amdhsa` has this only for generic pointers, which OpenCL 1.2 lacks. */
const WAIT = `
#ifndef __opencl_c_generic_address_space
${INLINE} void wait_group_events(int count, __private event_t *events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
#endif
`;

export function openclPrelude({ family, abi, codeObjectVersion }: Target): string {
  if (family === Family.TeraScale || abi === Abi.None) return "";
  const [type, first] = abi === Abi.Mesa ? ["uint", 1] : ["ulong", codeObjectVersion >= 5 ? 5 : 0];
  const offset = `${INLINE} size_t get_global_offset(uint axis) {
  return axis > 2 ? 0 : ((__constant ${type} *)__builtin_amdgcn_implicitarg_ptr() + ${first})[axis];
}`;
  return offset + SIZES + COPIES + (abi === Abi.Hsa ? WAIT : "");
}
