// Tiles, coalesced groups and their collectives, and a grid that synchronizes.
#include "corpus.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__global__ void collectives(const uint32_t *in, uint32_t *out) {
    __shared__ alignas(16) uint32_t staged[128];
    cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, staged, in + blockIdx.x * 128, sizeof staged);
    cg::wait(block);
    uint32_t value = staged[127 - block.thread_rank()];
    auto eight = cg::tiled_partition<8>(block);
    auto warp = cg::tiled_partition<32>(block);
    auto pair_of_warps = cg::tiled_partition<64>(block);
    uint32_t result = cg::reduce(eight, value, cg::greater<uint32_t>()) + eight.shfl_xor(value, 5);
    result = result * 31 + cg::inclusive_scan(warp, value);
    result = result * 31 + cg::reduce(pair_of_warps, value, cg::plus<uint32_t>());
    cg::coalesced_group alike = cg::labeled_partition(warp, value % 3);
    result = result * 31 + cg::exclusive_scan(alike, value) + alike.size();
    cg::coalesced_group half = cg::binary_partition(warp, value & 8);
    result = result * 31 + half.shfl(value, 0) + half.ballot(value & 1);
    out[blockIdx.x * 128 + threadIdx.x] = result;
}

__global__ void diffuse(uint32_t *a, uint32_t *b, int steps) {
    cg::grid_group grid = cg::this_grid();
    unsigned i = grid.thread_rank(), n = grid.size();
    for (int step = 0; step < steps; step++) {
        b[i] = a[(i + 257) % n] * 3 + a[(i + n - 1000) % n];
        grid.sync();
        uint32_t *swap = a;
        a = b, b = swap;
    }
}

int main() {
    const int blocks = 24, n = blocks * 128;
    uint32_t *a = to_device(random_ints(n, 1, 1000)), *b = device_zeros<uint32_t>(n);
    collectives<<<blocks, 128>>>(a, b);
    print_exact("collectives", b, n);

    int steps = 6;
    void *arguments[] = {&a, &b, &steps};
    for (int launch = 0; launch < 2; launch++)
        CUDA(cudaLaunchCooperativeKernel((void *)diffuse, blocks, 128, arguments));
    print_exact("diffused", a, n);

    cudaLaunchAttribute cooperative = {cudaLaunchAttributeCooperative};
    cooperative.val.cooperative = 1;
    cudaLaunchConfig_t config = {blocks, 128, 0, 0, &cooperative, 1};
    CUDA(cudaLaunchKernelEx(&config, diffuse, a, b, 2));
    print_exact("again", a, n);
    printf("too large: %s\n", cudaGetErrorName(cudaLaunchCooperativeKernel((void *)diffuse, 100000, 128, arguments)));
}
