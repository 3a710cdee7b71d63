// Bitonic sort, in place, of each block of twice as many keys as a work-group has work-items.
__kernel void sort(__global int *keys, __local int *block) {
  uint id = get_local_id(0), pairs = get_local_size(0);
  keys += 2 * pairs * get_group_id(0);
  block[id] = keys[id];
  block[id + pairs] = keys[id + pairs];
  for (uint run = 1; run <= pairs; run *= 2) {
    bool descending = (id & run) != 0;
    for (uint stride = run; stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint low = 2 * id - (id & (stride - 1));
      int a = block[low], b = block[low + stride];
      if ((a > b) != descending) {
        block[low] = b;
        block[low + stride] = a;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  keys[id] = block[id];
  keys[id + pairs] = block[id + pairs];
}
