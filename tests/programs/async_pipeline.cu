// libcu++'s pipeline and barrier, which stage tiles in shared memory while others are used.
#include "corpus.h"

#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>

const int threads = 64, tiles = 6;

__global__ void by_thread(const uint32_t *in, uint32_t *out) {
    __shared__ uint32_t staged[2][threads];
    auto pipe = cuda::make_pipeline();
    uint32_t sum = 0;
    for (int tile = 0; tile <= tiles; tile++) {
        pipe.producer_acquire();
        if (tile < tiles) cuda::memcpy_async(&staged[tile % 2][threadIdx.x], in + tile * threads + threadIdx.x, sizeof *in, pipe);
        pipe.producer_commit();
        if (tile == 0) continue;
        pipe.consumer_wait();
        __syncthreads();
        sum = sum * 5 + staged[(tile - 1) % 2][(threadIdx.x + tile) % threads];
        __syncthreads();
        pipe.consumer_release();
    }
    out[threadIdx.x] = sum;
}

__global__ void by_barrier(const uint32_t *in, uint32_t *out) {
    __shared__ uint32_t staged[threads];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (threadIdx.x == 0) init(&barrier, threads);
    __syncthreads();
    uint32_t sum = 0;
    for (int tile = 0; tile < tiles; tile++) {
        cuda::memcpy_async(&staged[threadIdx.x], in + tile * threads + threadIdx.x, sizeof *in, barrier);
        barrier.arrive_and_wait();
        uint32_t value = staged[threads - 1 - threadIdx.x];
        auto token = barrier.arrive();
        sum = sum * 7 + value;
        barrier.wait(std::move(token));
    }
    out[threadIdx.x] = sum;
}

int main() {
    uint32_t *in = to_device(random_ints(tiles * threads, 1, 1000)), *out = device_zeros<uint32_t>(threads);
    by_thread<<<1, threads>>>(in, out);
    print_exact("pipeline", out, threads);
    by_barrier<<<1, threads>>>(in, out);
    print_exact("barrier", out, threads);
}
