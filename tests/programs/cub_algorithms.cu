// CUB's device-wide, block-wide and warp-wide algorithms.
#include "corpus.h"

#include <cub/cub.cuh>

// CUB asks for its scratch space with a null pointer, then runs.
template <class Call> void with_scratch(Call call) {
    size_t bytes = 0;
    CUDA(call(nullptr, bytes));
    void *scratch = device_zeros<char>(bytes + 1);
    CUDA(call(scratch, bytes));
    CUDA(cudaFree(scratch));
}

struct IsOdd {
    __device__ bool operator()(uint32_t value) const { return value & 1; }
};

__global__ void sort_and_scan(const uint32_t *in, uint32_t *out) {
    using Load = cub::BlockLoad<uint32_t, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Sort = cub::BlockRadixSort<uint32_t, 128, 4>;
    using Scan = cub::BlockScan<uint32_t, 128>;
    using Warp = cub::WarpReduce<uint32_t, 8>;
    __shared__ union {
        Load::TempStorage load;
        Sort::TempStorage sort;
        Scan::TempStorage scan;
    } storage;
    __shared__ Warp::TempStorage groups[16];
    uint32_t items[4];
    Load(storage.load).Load(in + blockIdx.x * 512, items);
    __syncthreads();
    Sort(storage.sort).SortDescending(items, 0, 20);
    __syncthreads();
    Scan(storage.scan).ExclusiveSum(items, items);
    uint32_t sum = Warp(groups[threadIdx.x / 8]).Sum(items[0]);
    if (threadIdx.x % 8 == 0) items[3] ^= sum;
    cub::StoreDirectStriped<128>(threadIdx.x, out + blockIdx.x * 512, items);
}

int main() {
    const int n = 20000;
    uint32_t *keys = to_device(random_ints(n, 1, 1 << 20)), *values = to_device(random_ints(n, 2, 1000));
    uint32_t *out = device_zeros<uint32_t>(n), *other = device_zeros<uint32_t>(n);
    int *counts = device_zeros<int>(64);

    with_scratch([&](void *s, size_t &b) { return cub::DeviceReduce::Sum(s, b, values, out, n); });
    print_exact("sum", out, 1);
    with_scratch([&](void *s, size_t &b) { return cub::DeviceScan::InclusiveSum(s, b, values, out, n); });
    print_exact("scan", out, n);
    with_scratch([&](void *s, size_t &b) { return cub::DeviceRadixSort::SortPairs(s, b, keys, out, values, other, n); });
    print_exact("sorted keys", out, n);
    print_exact("sorted values", other, n);
    with_scratch([&](void *s, size_t &b) { return cub::DeviceSelect::If(s, b, keys, out, counts, n, IsOdd()); });
    print_exact("selected", out, to_host(counts, 1)[0]);
    with_scratch([&](void *s, size_t &b) { return cub::DeviceHistogram::HistogramEven(s, b, values, counts, 51, 0u, 1000u, n); });
    print_exact("histogram", counts, 50);
    sort_and_scan<<<4, 128>>>(keys, out);
    print_exact("block", out, 2048);
}
