// Blelloch's exclusive prefix sum, over each block of twice as many elements as a work-group has work-items.
__kernel void scan(__global const uint *in, __global uint *out, __local uint *tree) {
  uint id = get_local_id(0), size = 2 * get_local_size(0);
  size_t first = 2 * get_global_id(0);
  tree[2 * id] = in[first];
  tree[2 * id + 1] = in[first + 1];

  uint stride = 1;
  for (uint active = size / 2; active > 0; active /= 2, stride *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < active) tree[stride * (2 * id + 2) - 1] += tree[stride * (2 * id + 1) - 1];
  }
  if (id == 0) tree[size - 1] = 0;
  for (uint active = 1; active < size; active *= 2) {
    stride /= 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < active) {
      uint left = stride * (2 * id + 1) - 1, right = left + stride;
      uint carried = tree[left];
      tree[left] = tree[right];
      tree[right] += carried;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[first] = tree[2 * id];
  out[first + 1] = tree[2 * id + 1];
}
