// y = A x, for a sparse matrix in compressed rows. Each work-item takes a row, so their loops end at different times.
__kernel void spmv(__global const int *rowStarts, __global const int *columns, __global const float *values,
                   __global const float *x, __global float *y, int rows) {
  int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0.0f;
  for (int i = rowStarts[row]; i < rowStarts[row + 1]; i++) sum += values[i] * x[columns[i]];
  y[row] = sum;
}
