// Producer and consumer warps that meet at named barriers, and barriers that count and vote.
#include "corpus.h"

const int rounds = 12;

__device__ void arrive(int barrier, int threads) { asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "r"(threads) : "memory"); }
__device__ void meet(int barrier, int threads) { asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory"); }

// Warp 0 fills two buffers in turn; warps 1 and 2 empty them. Warp 3 has left.
__global__ void pipeline(const uint32_t *in, uint32_t *out) {
    enum { FULL = 1, EMPTY = 3, CONSUMERS = 5, MEMBERS = 96 };
    __shared__ uint32_t buffers[2][32], sums[64];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    if (warp == 3) return;
    uint32_t sum = 0;
    for (int round = 0; round < rounds; round++) {
        int turn = round % 2;
        if (warp == 0) {
            if (round >= 2) meet(EMPTY + turn, MEMBERS);
            buffers[turn][lane] = in[(blockIdx.x * rounds + round) * 32 + lane];
            arrive(FULL + turn, MEMBERS);
        } else {
            meet(FULL + turn, MEMBERS);
            sum = sum * 3 + buffers[turn][(lane + warp * round) % 32];
            if (round < rounds - 2) arrive(EMPTY + turn, MEMBERS);
        }
    }
    if (warp == 0) return;
    sums[threadIdx.x - 32] = sum;
    meet(CONSUMERS, 64);
    out[blockIdx.x * 64 + threadIdx.x - 32] = sums[95 - threadIdx.x];
}

__global__ void votes(const uint32_t *in, uint32_t *out) {
    uint32_t value = in[threadIdx.x], in_half;
    asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 300; bar.red.popc.u32 %0, %2, 64, p; }"
                 : "=r"(in_half) : "r"(value), "r"(1 + threadIdx.x / 64));
    uint32_t odd = __syncthreads_count(value & 1), all = __syncthreads_and(value < 1000), any = __syncthreads_or(value > 990);
    out[threadIdx.x] = in_half << 16 | odd << 2 | !!all << 1 | !!any;
}

int main() {
    uint32_t *in = to_device(random_ints(3 * rounds * 32, 1, 1000)), *out = device_zeros<uint32_t>(3 * 64);
    pipeline<<<3, 128>>>(in, out);
    print_exact("pipeline", out, 3 * 64);
    votes<<<1, 128>>>(in, out);
    print_exact("votes", out, 128);
}
