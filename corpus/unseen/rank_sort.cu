// Each thread counts the smaller keys of its block, from shared memory.
#include "corpus.h"

__global__ void sort_blocks(const uint32_t *in, uint32_t *out) {
    __shared__ uint32_t keys[192];
    uint32_t own = keys[threadIdx.x] = in[blockIdx.x * 192 + threadIdx.x] << 8 | threadIdx.x, rank = 0;
    __syncthreads();
    for (int other = 0; other < 192; other++) rank += keys[other] < own;
    out[blockIdx.x * 192 + rank] = own;
}

int main() {
    const int n = 2500 * 192;
    uint32_t *out = device_zeros<uint32_t>(n);
    sort_blocks<<<2500, 192>>>(to_device(random_ints(n, 1, 1 << 20)), out);
    print_exact("out", out, n);
}
