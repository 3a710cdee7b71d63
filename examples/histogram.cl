// Counts the values of bytes. Each work-group counts in local memory, and then adds its counts to the total.
#define BINS 256

__kernel void histogram(__global const uchar4 *in, __global uint *total, uint count) {
  __local uint bins[BINS];
  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) bins[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
    uchar4 bytes = in[i];
    atomic_inc(&bins[bytes.x]);
    atomic_inc(&bins[bytes.y]);
    atomic_inc(&bins[bytes.z]);
    atomic_inc(&bins[bytes.w]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) {
    if (bins[bin] != 0) atomic_add(&total[bin], bins[bin]);
  }
}
