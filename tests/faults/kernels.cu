// Kernels with one bug each, and correct twins. Arguments name the kernels to run; `--list` prints
// each with the compute-sanitizer tool that judges it. The record holds this file's line numbers.
#include <cassert>
#include <cstdio>
#include <cstring>
#include <cuda_pipeline_primitives.h>

struct Memory {
    int *out;   // 256 zeros
    int *fresh; // 256 words; the host has written the first 100
    char *odd;  // 13 bytes
    int *freed, *null;
    int zero; // hidden from the compiler
};

// Each runs as 3 blocks of 32 x 2 threads, and goes wrong only in the last block.
#define KERNEL(name) extern "C" __global__ void name(Memory m)
#define ME (threadIdx.y * 32 + threadIdx.x)
#define IS(thread) (blockIdx.x == 2 && ME == (thread))

// clang-format off
KERNEL(store_past_end) {
    if (IS(37)) m.out[256] = 1;
}
KERNEL(load_one_byte_past_end) {
    if (IS(5)) m.out[0] = m.odd[13];
}
KERNEL(load_last_byte) {
    if (IS(5)) m.out[0] = m.odd[12];
}
KERNEL(word_across_end) {
    if (IS(63)) m.out[0] = ((int *)m.odd)[3];
}
KERNEL(atomic_before_start) {
    if (IS(33)) atomicAdd(m.out - 1, 2);
}
KERNEL(misaligned_load) {
    if (IS(9)) m.out[0] = *(int *)(m.odd + 2);
}
KERNEL(misaligned_shared_store) {
    __shared__ int words[64];
    words[ME] = ME;
    if (IS(40)) *(int *)((char *)words + 1 + m.zero) = 7;
    __syncthreads();
    m.out[ME] = words[63 - ME];
}
KERNEL(shared_past_end) {
    __shared__ int words[64];
    words[ME + (IS(63) ? 1 : m.zero)] = ME;
    __syncthreads();
    m.out[ME] = words[ME % 32];
}
KERNEL(null_store) {
    if (IS(12)) *m.null = 1;
}
KERNEL(use_after_free) {
    if (IS(50)) m.out[0] = m.freed[4];
}
KERNEL(heap_past_end) {
    if (IS(3)) ((volatile char *)malloc(24))[24] = 1;
}
__device__ __noinline__ int descend(int depth) {
    volatile int frame[16];
    frame[depth % 16] = depth;
    return depth ? descend(depth - 1) + frame[depth % 16] : 0;
}
KERNEL(stack_overflow) {
    m.out[ME] = descend(IS(20) ? 1000 : 2);
}
KERNEL(failed_assert) {
    assert(!IS(41));
}
KERNEL(trap) {
    if (IS(18)) __trap();
}

KERNEL(unwritten_global) {
    m.out[ME] = m.fresh[IS(44) ? 100 : ME];
}
KERNEL(written_global) {
    if (blockIdx.x == 2) m.fresh[100 + ME] = ME;
    __syncthreads();
    if (blockIdx.x == 2) m.out[ME] = m.fresh[163 - ME];
}
KERNEL(partly_written_word) {
    if (IS(7)) *(volatile char *)&m.fresh[200] = 1;
    __syncthreads();
    if (IS(39)) m.out[0] = m.fresh[200];
}
KERNEL(unwritten_counter) {
    if (IS(2)) m.out[0] = atomicAdd(&m.fresh[255], 1);
}
KERNEL(unwritten_sum) {
    if (IS(2)) atomicAdd(&m.fresh[255], 1);
}
KERNEL(exchanged_then_read) {
    if (IS(2)) atomicExch(&m.fresh[255], 1);
    __syncthreads();
    if (IS(34)) m.out[0] = m.fresh[255];
}
KERNEL(unwritten_shared) {
    __shared__ int words[64];
    if (!IS(10)) words[ME] = ME;
    __syncthreads();
    m.out[ME] = words[63 - ME];
}
KERNEL(unwritten_shared_counter) {
    __shared__ int words[64];
    if (!IS(10)) words[ME] = ME;
    __syncthreads();
    m.out[ME] = atomicAdd(&words[63 - ME], 3);
}

// The compiler cannot tell where `words` points, so it keeps every access.
#define SHARED_WORDS                   \
    __shared__ int storage[64];        \
    int *words = storage + m.zero;     \
    words[ME] = 0;                     \
    __syncthreads()
#define FENCE asm volatile("" ::: "memory")

KERNEL(read_after_write) {
    SHARED_WORDS;
    if (IS(3)) words[0] = 1;
    FENCE;
    if (IS(35)) m.out[0] = words[0];
}
KERNEL(read_after_barrier) {
    SHARED_WORDS;
    if (IS(3)) words[0] = 1;
    __syncthreads();
    if (IS(35)) m.out[0] = words[0];
}
KERNEL(write_after_read) {
    SHARED_WORDS;
    if (blockIdx.x == 2) m.out[ME] = words[ME == 4 || ME == 60 ? 60 : ME];
    FENCE;
    if (IS(60)) words[60] = 1;
}
KERNEL(two_writers) {
    SHARED_WORDS;
    if (IS(1) || IS(62)) ((volatile int *)words)[5] = ME;
}
KERNEL(two_writers_in_a_warp) {
    SHARED_WORDS;
    if (IS(1) || IS(2)) ((volatile int *)words)[5] = ME;
}
KERNEL(writers_of_one_value) {
    SHARED_WORDS;
    if (IS(1) || IS(2) || IS(62)) ((volatile int *)words)[5] = 9;
}
KERNEL(writers_of_neighbouring_bytes) {
    SHARED_WORDS;
    if (IS(1) || IS(34)) ((volatile char *)words)[ME % 4] = ME;
}
KERNEL(race_in_a_warp) {
    SHARED_WORDS;
    if (IS(8)) ((volatile int *)words)[0] = 1;
    if (IS(9)) m.out[0] = ((volatile int *)words)[0];
}
KERNEL(ordered_by_warp_barrier) {
    SHARED_WORDS;
    if (IS(8)) words[0] = 1;
    __syncwarp();
    if (IS(9)) m.out[0] = words[0];
}
KERNEL(warp_barrier_of_another_half) {
    SHARED_WORDS;
    if (IS(8)) words[0] = 1;
    __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
    if (IS(24)) m.out[0] = words[0];
}
KERNEL(warp_barrier_between_warps) {
    SHARED_WORDS;
    if (IS(8)) words[0] = 1;
    __syncwarp();
    if (IS(40)) m.out[0] = words[0];
}
KERNEL(shuffle_between) {
    SHARED_WORDS;
    if (IS(8)) ((volatile int *)words)[0] = 1;
    m.out[ME] = __shfl_xor_sync(~0u, ME, 1);
    if (IS(9)) m.out[0] = ((volatile int *)words)[0];
}
KERNEL(atomics_only) {
    SHARED_WORDS;
    m.out[ME] = atomicAdd(&words[ME % 2], ME);
}
KERNEL(float_atomics_only) {
    SHARED_WORDS;
    m.out[ME] = atomicAdd((float *)&words[ME % 2], ME);
}
KERNEL(atomic_and_load) {
    SHARED_WORDS;
    if (IS(6)) m.out[1] = atomicAdd(&words[0], 5);
    FENCE;
    if (IS(38)) m.out[0] = words[0];
}
KERNEL(atomic_and_store) {
    SHARED_WORDS;
    if (IS(6)) m.out[1] = atomicAdd(&words[0], 5);
    FENCE;
    if (IS(38)) words[0] = 77;
}
KERNEL(guarded_by_a_lock) {
    SHARED_WORDS;
    if (IS(6) || IS(38)) {
        while (atomicCAS(&words[1], 0, 1)) continue;
        __threadfence_block();
        words[0] += ME;
        __threadfence_block();
        atomicExch(&words[1], 0);
    }
}
KERNEL(writer_has_exited) {
    SHARED_WORDS;
    if (IS(35)) words[0] = 1;
    if (ME >= 32) return;
    __syncthreads();
    if (IS(3)) m.out[0] = words[0];
}
KERNEL(ordered_by_named_barrier) {
    SHARED_WORDS;
    if (IS(3)) words[0] = 1;
    if (ME < 32) asm volatile("bar.arrive 1, 64;" ::: "memory");
    else asm volatile("bar.sync 1, 64;" ::: "memory");
    if (IS(35)) m.out[0] = words[0];
}
KERNEL(write_after_arriving) {
    SHARED_WORDS;
    if (ME < 32) asm volatile("bar.arrive 1, 64;" ::: "memory");
    else asm volatile("bar.sync 1, 64;" ::: "memory");
    if (IS(3)) words[0] = 1;
    FENCE;
    if (IS(35)) m.out[0] = words[0];
}
KERNEL(separate_named_barriers) {
    SHARED_WORDS;
    if (IS(3)) words[0] = 1;
    asm volatile("bar.sync %0, 32;" :: "r"(1 + threadIdx.y) : "memory");
    if (IS(35)) m.out[0] = words[0];
}

#define MBARRIER                                                                \
    __shared__ long long object;                                                \
    unsigned mbarrier = __cvta_generic_to_shared(&object);                      \
    if (ME == 0) asm volatile("mbarrier.init.shared.b64 [%0], 64;" :: "r"(mbarrier) : "memory")
#define ARRIVE asm volatile("mbarrier.arrive.shared.b64 _, [%0];" :: "r"(mbarrier) : "memory")
#define AWAIT                                                                   \
    asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0;" \
                 "@!p bra again; }" :: "r"(mbarrier) : "memory")

KERNEL(ordered_by_mbarrier) {
    MBARRIER;
    SHARED_WORDS;
    if (IS(3)) words[0] = 1;
    ARRIVE;
    AWAIT;
    if (IS(35)) m.out[0] = words[0];
}
KERNEL(mbarrier_not_awaited) {
    MBARRIER;
    SHARED_WORDS;
    if (IS(3)) words[0] = 1;
    ARRIVE;
    if (IS(35)) m.out[0] = words[0];
    AWAIT;
}
KERNEL(copy_awaited) {
    SHARED_WORDS;
    __pipeline_memcpy_async(&words[ME], &m.fresh[ME], 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    m.out[ME] = words[63 - ME];
}
KERNEL(copy_not_awaited) {
    SHARED_WORDS;
    if (IS(3)) __pipeline_memcpy_async(&words[0], &m.fresh[ME], 4);
    __pipeline_commit();
    __syncthreads();
    if (IS(35)) m.out[0] = words[0];
    __pipeline_wait_prior(0);
}

KERNEL(barrier_in_half_a_warp) {
    if (blockIdx.x < 2 || ME < 48) __syncthreads();
    m.out[ME] = 1;
}
KERNEL(barrier_in_one_warp) {
    if (blockIdx.x < 2 || ME < 32) __syncthreads();
    m.out[ME] = 1;
}
KERNEL(warps_at_different_barriers) {
    if (blockIdx.x < 2 || ME < 32) m.out[ME] = __syncthreads_count(ME % 2);
    else m.out[ME + 64] = __syncthreads_count(ME % 3) * m.out[200];
}
KERNEL(absent_from_own_mask) {
    if (ME < 16 || IS(16)) __syncwarp(0xffff + m.zero);
    m.out[ME] = 1;
}

#define CASE(tool, name) {#tool, #name, name},
static const struct {
    const char *tool, *name;
    void (*kernel)(Memory);
} cases[] = {
    CASE(memcheck, store_past_end)
    CASE(memcheck, load_one_byte_past_end)
    CASE(memcheck, load_last_byte)
    CASE(memcheck, word_across_end)
    CASE(memcheck, atomic_before_start)
    CASE(memcheck, misaligned_load)
    CASE(memcheck, misaligned_shared_store)
    CASE(memcheck, shared_past_end)
    CASE(memcheck, null_store)
    CASE(memcheck, use_after_free)
    CASE(memcheck, heap_past_end)
    CASE(memcheck, stack_overflow)
    CASE(memcheck, failed_assert)
    CASE(memcheck, trap)
    CASE(initcheck, unwritten_global)
    CASE(initcheck, written_global)
    CASE(initcheck, partly_written_word)
    CASE(initcheck, unwritten_counter)
    CASE(initcheck, unwritten_sum)
    CASE(initcheck, exchanged_then_read)
    CASE(initcheck, unwritten_shared)
    CASE(initcheck, unwritten_shared_counter)
    CASE(racecheck, read_after_write)
    CASE(racecheck, read_after_barrier)
    CASE(racecheck, write_after_read)
    CASE(racecheck, two_writers)
    CASE(racecheck, two_writers_in_a_warp)
    CASE(racecheck, writers_of_one_value)
    CASE(racecheck, writers_of_neighbouring_bytes)
    CASE(racecheck, race_in_a_warp)
    CASE(racecheck, ordered_by_warp_barrier)
    CASE(racecheck, warp_barrier_of_another_half)
    CASE(racecheck, warp_barrier_between_warps)
    CASE(racecheck, shuffle_between)
    CASE(racecheck, atomics_only)
    CASE(racecheck, float_atomics_only)
    CASE(racecheck, atomic_and_load)
    CASE(racecheck, atomic_and_store)
    CASE(racecheck, guarded_by_a_lock)
    CASE(racecheck, writer_has_exited)
    CASE(racecheck, ordered_by_named_barrier)
    CASE(racecheck, write_after_arriving)
    CASE(racecheck, separate_named_barriers)
    CASE(racecheck, ordered_by_mbarrier)
    CASE(racecheck, mbarrier_not_awaited)
    CASE(racecheck, copy_awaited)
    CASE(racecheck, copy_not_awaited)
    CASE(synccheck, barrier_in_half_a_warp)
    CASE(synccheck, barrier_in_one_warp)
    CASE(synccheck, warps_at_different_barriers)
    CASE(synccheck, absent_from_own_mask)
};
// clang-format on

static cudaError_t run(void (*kernel)(Memory))
{
    Memory m = {};
    cudaMalloc(&m.out, 256 * sizeof(int));
    cudaMalloc(&m.fresh, 256 * sizeof(int));
    cudaMalloc(&m.odd, 13);
    cudaMalloc(&m.freed, 64);
    cudaMemset(m.out, 0, 256 * sizeof(int));
    cudaMemset(m.fresh, 1, 100 * sizeof(int));
    cudaMemset(m.odd, 1, 13);
    cudaFree(m.freed);
    kernel<<<3, dim3(32, 2)>>>(m);
    return cudaDeviceSynchronize();
}

int main(int count, char **words)
{
    for (int i = 1; i < count; i++)
        for (const auto &entry : cases)
            if (strcmp(words[i], "--list") == 0)
                printf("%s %s\n", entry.tool, entry.name);
            else if (strcmp(words[i], entry.name) == 0)
                printf("%s: %s\n", entry.name, cudaGetErrorName(run(entry.kernel)));
}
