// libcu++'s atomics, at every width and scope, with a ticket lock and a semaphore between blocks.
#include "corpus.h"

#include <cuda/atomic>
#include <cuda/semaphore>

using cuda::std::memory_order_acquire, cuda::std::memory_order_relaxed, cuda::std::memory_order_release;
template <class T> using Atomic = cuda::atomic<T, cuda::thread_scope_device>;

struct Totals {
    Atomic<uint64_t> wide;
    Atomic<double> real;
    Atomic<int> least, next_ticket, serving;
    Atomic<float> most;
    Atomic<uint16_t> narrow;
    Atomic<uint8_t> bytes[2];
    uint32_t under_lock, under_semaphore, from_blocks;
};

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);

__global__ void count(Totals *totals, const uint32_t *in) {
    __shared__ uint32_t mask;
    uint32_t value = in[blockIdx.x * blockDim.x + threadIdx.x];
    if (threadIdx.x == 0) mask = 0;
    __syncthreads();
    cuda::atomic_ref<uint32_t, cuda::thread_scope_block>(mask).fetch_xor(value * 2654435761u);
    totals->wide.fetch_add(uint64_t(value) << 28, memory_order_relaxed);
    totals->real.fetch_add(value * 0.25);
    totals->least.fetch_min(int(value) - 500);
    totals->most.fetch_max(value * 0.5f);
    if (threadIdx.x % 16 == 0) {
        totals->narrow.fetch_sub(value);
        totals->bytes[value & 1]++;
    }
    if (threadIdx.x % 24 == 0) {
        int ticket = totals->next_ticket.fetch_add(1, memory_order_relaxed);
        while (totals->serving.load(memory_order_acquire) != ticket) continue;
        totals->under_lock += value;
        totals->serving.store(ticket + 1, memory_order_release);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        semaphore.acquire();
        totals->under_semaphore += mask;
        semaphore.release();
        cuda::atomic_ref<uint32_t, cuda::thread_scope_system> shared(totals->from_blocks);
        for (uint32_t seen = 0; !shared.compare_exchange_weak(seen, seen + blockIdx.x * blockIdx.x);) continue;
    }
}

int main() {
    Totals *totals = device_zeros<Totals>(1);
    count<<<6, 64>>>(totals, to_device(random_ints(6 * 64, 1, 1000)));
    print_exact("totals", (const uint32_t *)totals, sizeof *totals / 4);
}
