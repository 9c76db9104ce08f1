// Look-ups by linear probing in a table that fits in L2.
#include "corpus.h"

__global__ void find(const uint32_t *table, const uint32_t *keys, uint32_t *probes, uint32_t mask) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t key = keys[i], at = key * 0x9e3779b1u >> 8, count = 0;
    for (uint32_t held; (held = table[(at + count) & mask]) % 4 && held != key;) count++;
    probes[i] = count;
}

int main() {
    const int size = 1 << 20, n = 3500 * 256;
    uint32_t *probes = device_zeros<uint32_t>(n);
    find<<<3500, 256>>>(to_device(random_ints(size, 1, UINT32_MAX)), to_device(random_ints(n, 2, UINT32_MAX)), probes, size - 1);
    print_exact("probes", probes, n);
}
