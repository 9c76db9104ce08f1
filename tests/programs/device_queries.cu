// What a program can learn of the device and of its memory pools, and how it sizes its launches.
#include "corpus.h"

#define VALUE(value) printf("%s = %lld\n", #value, (long long)(value))
#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__)), cudaGetLastError()

__global__ void __maxnreg__(128) hungry(volatile float *values) {
    float held[100];
#pragma unroll
    for (int i = 0; i < 100; i++) held[i] = values[i];
#pragma unroll
    for (int i = 0; i < 100; i++) values[i] = held[99 - i];
}

__global__ void nothing() {}

static void properties() {
    cudaDeviceProp p;
    CUDA(cudaGetDeviceProperties(&p, 0));
    printf("%s, %d.%d\n", p.name, p.major, p.minor);
    VALUE(p.multiProcessorCount), VALUE(p.warpSize), VALUE(p.maxThreadsPerBlock), VALUE(p.maxThreadsDim[2]);
    VALUE(p.maxGridSize[0]), VALUE(p.maxGridSize[2]), VALUE(p.maxThreadsPerMultiProcessor), VALUE(p.maxBlocksPerMultiProcessor);
    VALUE(p.regsPerBlock), VALUE(p.regsPerMultiprocessor), VALUE(p.sharedMemPerBlock), VALUE(p.sharedMemPerBlockOptin);
    VALUE(p.sharedMemPerMultiprocessor), VALUE(p.reservedSharedMemPerBlock), VALUE(p.totalConstMem), VALUE(p.l2CacheSize);
    VALUE(p.memoryBusWidth), VALUE(p.memPitch), VALUE(p.managedMemory), VALUE(p.cooperativeLaunch), VALUE(p.unifiedAddressing);
    VALUE(p.concurrentManagedAccess), VALUE(p.pageableMemoryAccess), VALUE(p.integrated), VALUE(p.canMapHostMemory);
    for (cudaDeviceAttr attribute : {cudaDevAttrClockRate, cudaDevAttrSingleToDoublePrecisionPerfRatio, cudaDevAttrComputeMode}) {
        int value;
        CUDA(cudaDeviceGetAttribute(&value, attribute, 0));
        VALUE(value);
    }
}

static void occupancy() {
    int blocks, threads;
    CUDA(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, nothing));
    VALUE(blocks), VALUE(threads);
    CUDA(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, nothing, 40000, 300));
    VALUE(blocks), VALUE(threads);
    for (cudaFuncCache preference : {cudaFuncCachePreferL1, cudaFuncCachePreferEqual, cudaFuncCachePreferNone}) {
        CUDA(cudaDeviceSetCacheConfig(preference));
        CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 64, 4000));
        VALUE(blocks);
    }
    CUDA(cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
    CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 64, 4000));
    VALUE(blocks);
#ifndef __CUDACC_DEBUG__ // which keeps the array in memory
    hungry<<<1, 1024>>>(device_zeros<float>(100));
    if (cudaGetLastError() != cudaErrorLaunchOutOfResources) printf("1024 threads of 128 registers ran\n");
#endif
}

static void pools() {
    cudaMemPool_t pool;
    cudaMemPoolProps wanted = {};
    wanted.allocType = cudaMemAllocationTypePinned;
    wanted.location.type = cudaMemLocationTypeDevice;
    void *first, *second;
    uint64_t bytes = ~0ull;
    CUDA(cudaMemPoolCreate(&pool, &wanted));
    CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes));
    CUDA(cudaMallocFromPoolAsync(&first, 4096, pool, 0));
    CUDA(cudaMallocFromPoolAsync(&second, 1000, pool, 0));
    CUDA(cudaFreeAsync(first, 0));
    CUDA(cudaStreamSynchronize(0));
    for (cudaMemPoolAttr attribute : {cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReleaseThreshold}) {
        CUDA(cudaMemPoolGetAttribute(pool, attribute, &bytes));
        VALUE(bytes);
    }
    SHOW(cudaFree(second));
    SHOW(cudaMemPoolDestroy(pool));
    CUDA(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaMemPoolDestroy(pool));

    size_t before, after, total;
    CUDA(cudaMemGetInfo(&before, &total));
    CUDA(cudaMalloc(&first, 64 << 20));
    CUDA(cudaMemGetInfo(&after, &total));
    VALUE((before - after) >> 20), VALUE((uintptr_t)first % 256);
}

int main() {
    properties();
    occupancy();
    pools();
}
