// Monte Carlo: a shift-register generator, conversions and a divergent exit.
#include "corpus.h"

__global__ void walk(const uint32_t *seeds, uint32_t *lengths, int most) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
    uint32_t state = seeds[i] | 1;
    float x = 0, y = 0;
    for (; steps < most && x * x + y * y < 16; steps++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        x += (state & 0xffff) * (1.0f / 65536) - 0.5f;
        y += (state >> 16) * (1.0f / 65536) - 0.5f;
    }
    lengths[i] = steps;
}

int main() {
    const int n = 700 * 96;
    uint32_t *lengths = device_zeros<uint32_t>(n);
    walk<<<700, 96>>>(to_device(random_ints(n, 1, UINT32_MAX)), lengths, 250);
    print_exact("lengths", lengths, n);
}
