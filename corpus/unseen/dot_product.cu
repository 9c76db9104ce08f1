// Two streams reduced to one number, with vector loads and integer atomics.
#include "corpus.h"

__global__ void dot(const uint2 *a, const uint2 *b, uint32_t *total, int n) {
    uint32_t sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += a[i].x * b[i].x + a[i].y * b[i].y;
    sum = __reduce_add_sync(0xffffffff, sum);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

int main() {
    const int n = 4500000;
    uint32_t *total = device_zeros<uint32_t>(1);
    dot<<<792, 256>>>((uint2 *)to_device(random_ints(2 * n, 1, 99)), (uint2 *)to_device(random_ints(2 * n, 2, 99)), total, n);
    print_exact("total", total, 1);
}
