// Transposes through local memory, so that reads and writes both run along rows. The spare column spreads the banks.
#define TILE 16

__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void transpose(__global const ushort *in, __global ushort *out, uint width, uint height) {
  __local ushort tile[TILE][TILE + 1];
  uint x = get_local_id(0), y = get_local_id(1);
  uint left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  if (left + x < width && top + y < height) tile[y][x] = in[(top + y) * width + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (top + x < height && left + y < width) out[(left + y) * height + top + x] = tile[x][y];
}
