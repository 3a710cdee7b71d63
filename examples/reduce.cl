// One sum for each work-group: the work-items stride over the input, then add their sums in a tree.
__kernel void reduce(__global const int *in, __global int *sums, __local int *partial, uint count) {
  uint id = get_local_id(0);
  int sum = 0;
  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) sum += in[i];
  partial[id] = sum;
  for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step) partial[id] += partial[id + step];
  }
  if (id == 0) sums[get_group_id(0)] = partial[0];
}
