// Atomics spread at random over a megabyte of counters.
#include "corpus.h"

__global__ void count(const uint2 *edges, uint32_t *degrees) {
    uint2 edge = edges[blockIdx.x * blockDim.x + threadIdx.x];
    atomicAdd(&degrees[edge.x], 1);
    atomicAdd(&degrees[edge.y], 1);
}

int main() {
    const int vertices = 250000, edges = 4000 * 256;
    uint32_t *degrees = device_zeros<uint32_t>(vertices);
    count<<<4000, 256>>>((uint2 *)to_device(random_ints(2 * edges, 1, vertices)), degrees);
    print_exact("degrees", degrees, vertices);
}
