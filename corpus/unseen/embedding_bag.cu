// Summing rows picked at random from a large table.
#include "corpus.h"

__global__ void pool(const float *table, const uint32_t *rows, float *out, int count) {
    float sum = 0;
    for (int k = 0; k < count; k++) sum += table[rows[blockIdx.x * count + k] * 64 + threadIdx.x];
    out[blockIdx.x * 64 + threadIdx.x] = sum;
}

int main() {
    const int entries = 200000, bags = 12000, count = 20;
    float *out = device_zeros<float>(bags * 64);
    pool<<<bags, 64>>>(to_device(random_floats(entries * 64, 1)), to_device(random_ints(bags * count, 2, entries)), out, count);
    print_exact("out", out, bags * 64);
}
