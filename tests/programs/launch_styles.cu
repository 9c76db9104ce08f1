// The many ways to launch: inside another launch's arguments, by handle, with attributes, with large
// and oddly aligned parameters, and from a destructor at exit.
#include "corpus.h"

struct Large {
    int values[2000];
};
struct alignas(32) Aligned {
    char tag;
    double scale;
};

static __global__ void add(int *total, int amount) { atomicAdd(total, amount); }
__global__ void mixed(char a, int *total, short b, Aligned c, bool d, float3 e, uchar2 f) {
    *total += a + b + c.tag * c.scale + d + e.z + f.y;
}
__global__ void sum(const __grid_constant__ Large large, int *total) { atomicAdd(total, large.values[threadIdx.x * 31]); }
__global__ void copy_and_change(Large large, int *total) {
    large.values[threadIdx.x] += 3;
    atomicAdd(total, large.values[threadIdx.x / 2]);
}
__global__ void dependent(int *total) {
    cudaGridDependencySynchronize();
    *total *= 2;
    cudaTriggerProgrammaticLaunchCompletion();
}
template <class... Terms> __global__ void fold(int *total, Terms... terms) { *total += (terms + ...); }
extern "C" __global__ void dynamic(int *total) {
    extern __shared__ int scratch[];
    unsigned bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    scratch[bytes / 4 - 1 - threadIdx.x] = threadIdx.x;
    __syncthreads();
    atomicAdd(total, scratch[bytes / 4 - 32 + threadIdx.x] + bytes);
}

static int *total;
static void show(const char *what) { printf("%s: %d\n", what, to_host(total, 1)[0]); }

static int launch_and_return(int amount) {
    add<<<2, 3>>>(total, amount);
    return amount + 1;
}

struct Farewell {
    ~Farewell() {
        add<<<1, 1>>>(total, 1);
        show("at exit");
    }
};

int main() {
    total = device_zeros<int>(1);
    static Farewell farewell;
    add<<<1, 7>>>(total, launch_and_return(10));
    show("nested");
    mixed<<<1, 1>>>(-3, total, 1000, {4, 2.5}, true, {1, 2, 300}, {1, 200});
    fold<<<1, 1>>>(total, 'a', 2.0, 3ll, short(4));
    show("mixed");
    static Large large;
    for (int i = 0; i < 2000; i++) large.values[i] = i * i % 97;
    sum<<<1, 64>>>(large, total);
    copy_and_change<<<1, 8>>>(large, total);
    show("large");

    cudaKernel_t handle;
    const char *name;
    size_t offset, size;
    int amount = 5;
    void *arguments[] = {&total, &amount};
    CUDA(cudaGetKernel(&handle, add));
    CUDA(cudaLaunchKernel((void *)handle, dim3(2, 2, 2), 1, arguments));
    CUDA(cudaFuncGetName(&name, (void *)mixed));
    CUDA(cudaFuncGetParamInfo((void *)mixed, 2, &offset, &size));
    printf("%s has %zu bytes at %zu\n", name, size, offset);

    cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {1, 1, 0, 0, &early, 1};
    CUDA(cudaLaunchKernelEx(&config, dependent, total));
    show("by handle, then dependent");
    CUDA(cudaFuncSetAttribute(dynamic, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 << 10));
    dynamic<<<2, 32, 227 << 10>>>(total);
    show("all of shared memory");
}
