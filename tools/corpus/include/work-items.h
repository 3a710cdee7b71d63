/* libclc 22 looks for some of a launch's sizes where the amdgcn runtimes do not put them. These definitions are seen
 * first, and read each size from the place that LLVM's AMDGPU guide gives. */

#define SKERRY_REPLACES __attribute__((always_inline, overloadable))

#ifdef SKERRY_AMDHSA

struct skerry_hidden_arguments {
  uint block_count[3];
  ushort group_size[3], remainder[3];
  ulong reserved[2];
  ulong global_offset[3];
  ushort grid_dimensions;
};
#define SKERRY_HIDDEN ((__constant struct skerry_hidden_arguments *)__builtin_amdgcn_implicitarg_ptr())

SKERRY_REPLACES uint get_work_dim(void) { return SKERRY_HIDDEN->grid_dimensions; }
SKERRY_REPLACES size_t get_global_offset(uint axis) { return axis > 2 ? 0 : SKERRY_HIDDEN->global_offset[axis]; }

#else

struct skerry_dispatch_packet {
  ushort header, setup;
  ushort group_size[3], reserved;
  uint grid_size[3];
};
#define SKERRY_PACKET ((__constant struct skerry_dispatch_packet *)__builtin_amdgcn_dispatch_ptr())

SKERRY_REPLACES size_t get_local_size(uint axis) { return axis > 2 ? 1 : SKERRY_PACKET->group_size[axis]; }
SKERRY_REPLACES size_t get_num_groups(uint axis) {
  return axis > 2 ? 1 : SKERRY_PACKET->grid_size[axis] / SKERRY_PACKET->group_size[axis];
}

#endif

/* libclc's has its own copies of the functions above inlined. */
SKERRY_REPLACES size_t get_global_id(uint axis) {
  return get_global_offset(axis) + get_local_size(axis) * get_group_id(axis) + get_local_id(axis);
}
