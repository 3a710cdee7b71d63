// The pull of gravity on each body from all the others. A body is its position and, in w, its mass.
__kernel void nbody(__global const float4 *bodies, __global float4 *pulls, __local float4 *tile, float softening) {
  uint id = get_local_id(0), size = get_local_size(0), count = get_global_size(0);
  float3 position = bodies[get_global_id(0)].xyz, pull = 0.0f;
  for (uint start = 0; start < count; start += size) {
    tile[id] = bodies[start + id];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < size; i++) {
      float3 offset = tile[i].xyz - position;
      float inverse = native_rsqrt(dot(offset, offset) + softening);
      pull += offset * (tile[i].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  pulls[get_global_id(0)] = (float4)(pull, 0.0f);
}
