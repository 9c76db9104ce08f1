// Keeping a third of an array, with a ballot and one atomic for each warp.
#include "corpus.h"

__global__ void keep_small(const uint32_t *in, uint32_t *out, uint32_t *count) {
    uint32_t value = in[blockIdx.x * blockDim.x + threadIdx.x], lane = threadIdx.x % 32, first = 0;
    uint32_t keeping = __ballot_sync(0xffffffff, value < 100);
    if (lane == 0) first = atomicAdd(count, __popc(keeping));
    first = __shfl_sync(0xffffffff, first, 0);
    if (value < 100) out[first + __popc(keeping & ((1u << lane) - 1))] = value;
}

int main() {
    const int n = 2048 * 1024;
    uint32_t *count = device_zeros<uint32_t>(1);
    keep_small<<<n / 512, 512>>>(to_device(random_ints(n, 1, 300)), device_zeros<uint32_t>(n), count);
    print_exact("count", count, 1);
}
