// One step of heat diffusion on a grid, by the five-point stencil. The border keeps its temperature.
__kernel void stencil(__global const float *restrict in, __global float *restrict out, int width, int height, float rate) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  int i = y * width + x;
  float heat = in[i];
  if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
    heat += rate * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width] - 4.0f * heat);
  }
  out[i] = heat;
}
