// Stockham's radix-2 fast Fourier transform, in place, of each block of N complex numbers.
#define N 128

__kernel __attribute__((reqd_work_group_size(N / 2, 1, 1)))
void fft(__global float2 *signal) {
  __local float2 exchange[N];
  uint id = get_local_id(0);
  signal += N * get_group_id(0);
  float2 a = signal[id], b = signal[id + N / 2];
  for (uint span = 1; span < N; span *= 2) {
    uint k = id & (span - 1);
    float angle = -M_PI_F * k / span;
    float c = native_cos(angle), s = native_sin(angle);
    float2 turned = (float2)(c * b.x - s * b.y, c * b.y + s * b.x);
    exchange[2 * id - k] = a + turned;
    exchange[2 * id - k + span] = a - turned;
    barrier(CLK_LOCAL_MEM_FENCE);
    a = exchange[id];
    b = exchange[id + N / 2];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  signal[id] = a;
  signal[id + N / 2] = b;
}
