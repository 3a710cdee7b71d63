// The strength of edges in an 8-bit grey image. Beyond its border the image repeats its last pixel.
static int pixel(__global const uchar *image, int x, int y, int width, int height) {
  return image[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

__kernel void sobel(__global const uchar *restrict in, __global uchar *restrict out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  int across = 0, down = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      int grey = pixel(in, x + dx, y + dy, width, height);
      across += grey * dx * (dy == 0 ? 2 : 1);
      down += grey * dy * (dx == 0 ? 2 : 1);
    }
  }
  out[y * width + x] = convert_uchar_sat(abs(across) + abs(down));
}
