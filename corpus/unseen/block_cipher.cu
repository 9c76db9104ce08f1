// Rounds of shifts, additions and exclusive ors on two words.
#include "corpus.h"

__global__ void encipher(uint2 *data, uint4 key, int rounds) {
    uint2 &block = data[blockIdx.x * blockDim.x + threadIdx.x];
    uint32_t a = block.x, b = block.y, sum = 0;
    for (int round = 0; round < rounds; round++) {
        sum += 0x9e3779b9;
        a += ((b << 4) + key.x) ^ (b + sum) ^ ((b >> 5) + key.y);
        b += ((a << 4) + key.z) ^ (a + sum) ^ ((a >> 5) + key.w);
    }
    block = make_uint2(a, b);
}

int main() {
    const int n = 3000 * 256;
    uint32_t *data = to_device(random_ints(2 * n, 1, UINT32_MAX));
    encipher<<<3000, 256>>>((uint2 *)data, make_uint4(1, 22, 333, 4444), 32);
    print_exact("data", data, 2 * n);
}
