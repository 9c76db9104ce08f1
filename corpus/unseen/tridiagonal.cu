// A system for each thread, swept forwards and back through global memory.
#include "corpus.h"

__global__ void solve(const float *diagonal, float *factors, float *x, int n, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float factor = 0, value = 0;
    for (int r = 0; r < length; r++) {
        factors[r * n + i] = factor = 1 / (diagonal[r * n + i] - factor);
        x[r * n + i] = value = (1 - value) * factor;
    }
    for (int r = length - 2; r >= 0; r--) x[r * n + i] = value = x[r * n + i] - factors[r * n + i] * value;
}

int main() {
    const int n = 256 * 128, length = 64;
    float *x = device_zeros<float>(n * length);
    solve<<<256, 128>>>(to_device(random_floats(n * length, 1, 3, 4)), device_zeros<float>(n * length), x, n, length);
    print_exact("x", x, n * length);
}
