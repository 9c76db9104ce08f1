// A checksum by table look-up, with random bank conflicts.
#include "corpus.h"

__global__ void checksum(const uint32_t *table, const uint32_t *words, uint32_t *sums, int n, int length) {
    __shared__ uint32_t near[256];
    near[threadIdx.x] = table[threadIdx.x];
    __syncthreads();
    int i = blockIdx.x * 256 + threadIdx.x;
    uint32_t sum = ~0u;
    for (int w = 0; w < length; w++) {
        sum ^= words[w * n + i];
        for (int byte = 0; byte < 4; byte++) sum = near[sum & 255] ^ sum >> 8;
    }
    sums[i] = sum;
}

int main() {
    const int n = 660 * 256, length = 32;
    uint32_t *sums = device_zeros<uint32_t>(n);
    checksum<<<660, 256>>>(to_device(random_ints(256, 1, UINT32_MAX)), to_device(random_ints(n * length, 2, UINT32_MAX)), sums, n, length);
    print_exact("sums", sums, n);
}
