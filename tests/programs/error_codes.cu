// What the runtime answers to calls that are wrong, or only nearly so.
#include "corpus.h"

#include <cstring>

__device__ int table[4];
__constant__ char name[10];
__managed__ int shared_count;

__global__ void plain(int *) {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void with_shared(int *out) {
    __shared__ int tile[1024];
    tile[threadIdx.x] = *out;
    __syncthreads();
    *out = tile[*out] + table[0] + name[1] + shared_count;
}

#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__)), cudaGetLastError()
#define SHOW_LAUNCH(...) __VA_ARGS__, printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError()))
#define VALUE(value) printf("  %s = %lld\n", #value, (long long)(value))

static char host[4096];
static char *device, *pinned, *managed;

static void describe(const char *what, const void *pointer) {
    cudaPointerAttributes found;
    CUDA(cudaPointerGetAttributes(&found, pointer));
    printf("%s: type %d, device %d, device pointer %d, host pointer %d\n", what, found.type, found.device,
           found.devicePointer == pointer, found.hostPointer == pointer);
}

static void allocation() {
    void *pointer = host;
    size_t pitch = 1;
    unsigned flags;
    SHOW(cudaMalloc(&pointer, 0)), VALUE(pointer == nullptr);
    SHOW(cudaMalloc(&pointer, 1ull << 50));
    SHOW(cudaMalloc(&pointer, ~0ull));
    SHOW(cudaMalloc((void **)nullptr, 4));
    SHOW(cudaMallocManaged(&pointer, 0));
    SHOW(cudaMallocManaged(&pointer, 4, 0));
    SHOW(cudaMallocHost(&pointer, 0));
    SHOW(cudaHostAlloc(&pointer, 4, 64));
    SHOW(cudaMallocPitch(&pointer, &pitch, 0, 4)), VALUE(pitch);
    SHOW(cudaMallocPitch(&pointer, &pitch, 1, 4)), VALUE(pitch);
    SHOW(cudaFree(pointer));
    SHOW(cudaFree(pointer));
    SHOW(cudaFree(nullptr));
    SHOW(cudaFree(host));
    SHOW(cudaFree(device + 4));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFreeHost(host));
    SHOW(cudaHostGetFlags(&flags, pinned + 1)), VALUE(flags);
    SHOW(cudaHostGetFlags(&flags, host));
    SHOW(cudaHostGetDevicePointer(&pointer, host, 0));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostUnregister(pinned));
    SHOW(cudaHostRegister(pinned, 16, 0));
    SHOW(cudaHostRegister(host, 0, 0));
    SHOW(cudaHostRegister(host, 100, 0));
    SHOW(cudaHostRegister(host + 50, 100, 0));
    describe("registered", host + 1);
    SHOW(cudaHostUnregister(host + 1));
    SHOW(cudaHostUnregister(host));
    describe("host", host), describe("device", device + 1), describe("pinned", pinned), describe("managed", managed);
    describe("managed variable", &shared_count);
}

static void copies() {
    size_t size;
    SHOW(cudaMemcpy(device, host, 1001, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, device + 999, 2, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, pinned, 101, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 4, cudaMemcpyKind(7)));
    SHOW(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(device, device + 8, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, device + 8, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, host, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(host, host + 8, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(pinned, device, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy2D(device, 8, host, 16, 12, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 8, host, 16, 12, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 512, host, 16, 16, 3, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(device, 0, 1001));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaMemset(pinned, 0, 4));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset2D(device, 8, 0, 12, 2));
    SHOW(cudaMemcpyToSymbol(table, host, 17));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 16));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyToSymbol("table", host, 4));
    SHOW(cudaMemcpyToSymbol(shared_count, host, 4));
    SHOW(cudaMemcpyFromSymbol(host, device, 4));
    SHOW(cudaGetSymbolSize(&size, name)), VALUE(size);
}

static void streams_and_events() {
    cudaStream_t stream;
    cudaEvent_t never, untimed, timed;
    int least, greatest, priority;
    float time;
    SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest)), VALUE(least), VALUE(greatest);
    SHOW(cudaStreamCreateWithFlags(&stream, 4));
    SHOW(cudaStreamCreateWithPriority(&stream, 0, -100));
    SHOW(cudaStreamGetPriority(stream, &priority)), VALUE(priority);
    SHOW(cudaStreamDestroy(nullptr));
    SHOW(cudaEventCreateWithFlags(&never, cudaEventInterprocess));
    CUDA(cudaEventCreate(&never));
    CUDA(cudaEventCreate(&timed));
    CUDA(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    CUDA(cudaEventRecord(timed));
    CUDA(cudaEventRecord(untimed));
    CUDA(cudaDeviceSynchronize());
    SHOW(cudaEventQuery(never));
    SHOW(cudaEventSynchronize(never));
    SHOW(cudaStreamWaitEvent(stream, never));
    SHOW(cudaEventElapsedTime(&time, timed, never));
    SHOW(cudaEventElapsedTime(&time, timed, untimed));
    SHOW(cudaEventElapsedTime(nullptr, timed, timed));
    SHOW(cudaEventRecord(nullptr));
}

static void kernels() {
    cudaFuncAttributes found;
    int blocks;
    size_t bytes;
    SHOW(cudaFuncGetAttributes(&found, with_shared));
    VALUE(found.sharedSizeBytes), VALUE(found.constSizeBytes), VALUE(found.maxThreadsPerBlock), VALUE(found.ptxVersion);
    VALUE(found.binaryVersion), VALUE(found.maxDynamicSharedSizeBytes), VALUE(found.preferredShmemCarveout);
    SHOW(cudaFuncGetAttributes(&found, bounded)), VALUE(found.maxThreadsPerBlock);
    SHOW(cudaFuncGetAttributes(&found, (void *)copies));
    SHOW(cudaFuncGetAttributes(&found, (void *)nullptr));
    SHOW(cudaLaunchKernel((void *)copies, 1, 1, nullptr));
    SHOW_LAUNCH(bounded<<<1, 129>>>());
    SHOW_LAUNCH(plain<<<1, 0>>>(nullptr));
    SHOW_LAUNCH(plain<<<1, dim3(32, 32, 2)>>>(nullptr));
    SHOW_LAUNCH(with_shared<<<1, 1, 45057>>>(nullptr));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 256, 0)), VALUE(blocks);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, plain, 2048, 0)), VALUE(blocks);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, plain, 0, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, plain, 96, 40000)), VALUE(blocks);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, plain, 96, 100000)), VALUE(blocks);
    SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, plain, 8, 128)), VALUE(bytes);
    SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, with_shared, 1, 128)), VALUE(bytes);
    SHOW(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 228353));
    SHOW(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 228352));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, with_shared, 96, 100000)), VALUE(blocks);
    SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
    SHOW_LAUNCH(plain<<<1, 1, 101>>>(nullptr));
    SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    SHOW(cudaFuncSetCacheConfig(plain, cudaFuncCachePreferShared));
    SHOW(cudaOccupancyMaxPotentialBlockSize(&blocks, &found.numRegs, bounded)), VALUE(blocks), VALUE(found.numRegs);
}

static void the_device() {
    int value;
    unsigned flags;
    size_t limit;
    SHOW(cudaSetDevice(99));
    SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
    SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
    SHOW(cudaDeviceCanAccessPeer(&value, 0, 0)), VALUE(value);
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaGetDeviceFlags(&flags)), VALUE(flags);
    for (int which = 0; which < 7; which++) limit = 0, SHOW(cudaDeviceGetLimit(&limit, cudaLimit(which))), VALUE(limit);
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 2001));
    SHOW(cudaDeviceGetLimit(&limit, cudaLimitStackSize)), VALUE(limit);
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
    printf("%s, %s\n", cudaGetErrorString(cudaErrorLaunchOutOfResources), cudaGetErrorName(cudaError_t(12345)));
    cudaSetDevice(99);
    CUDA(cudaDeviceSynchronize());
    printf("%d", cudaPeekAtLastError()), printf(" %d", cudaGetLastError()), printf(" %d\n", cudaGetLastError());
}

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    CUDA(cudaMalloc(&device, 1000));
    CUDA(cudaMallocHost(&pinned, 100));
    CUDA(cudaMallocManaged(&managed, 100));
    the_device();
    copies();
    streams_and_events();
    kernels();
    allocation();
}
