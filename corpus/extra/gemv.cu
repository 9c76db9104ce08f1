// A matrix times a vector: a warp for each row, then a thread for each column.
#include "corpus.h"

__global__ void by_rows(const float *matrix, const float *x, float *y, int columns) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int c = lane; c < columns; c += 32) sum += matrix[row * columns + c] * x[c];
    for (int offset = 16; offset; offset /= 2) sum += __shfl_xor_sync(0xffffffff, sum, offset);
    if (lane == 0) y[row] = sum;
}

__global__ void by_columns(const float *matrix, const float *x, float *y, int rows, int columns) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int r = 0; r < rows; r++) sum += matrix[r * columns + column] * x[r];
    y[column] = sum;
}

int main() {
    const int rows = 2048, columns = 5120;
    float *matrix = to_device(random_floats(rows * columns, 1)), *x = to_device(random_floats(columns, 2));
    float *y = device_zeros<float>(rows), *z = device_zeros<float>(columns);
    by_rows<<<rows / 8, 256>>>(matrix, x, y, columns);
    by_columns<<<columns / 64, 64>>>(matrix, y, z, rows, columns);
    print_exact("z", z, columns);
}
