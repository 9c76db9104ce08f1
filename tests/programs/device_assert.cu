// A failed assert: the launch succeeds, the error comes on synchronizing, and it stays.
#include "corpus.h"

#include <cassert>

__global__ void check(const int *values) {
    if (threadIdx.x == 0) printf("checking\n");
    __syncthreads();
    assert(values[threadIdx.x] == 0);
}

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

int main() {
    int *values = device_zeros<int>(64), host = 1;
    check<<<1, 64>>>(values);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMemcpy(values + 37, &host, sizeof host, cudaMemcpyHostToDevice));
    check<<<1, 64>>>(values);
    SHOW(cudaGetLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaMemcpy(&host, values, sizeof host, cudaMemcpyDeviceToHost));
    SHOW(cudaMalloc(&values, 4));
    SHOW(cudaGetDeviceCount(&host));
    SHOW(cudaDeviceGetAttribute(&host, cudaDevAttrWarpSize, 0));
    SHOW(cudaGetLastError());
    check<<<1, 64>>>(values);
    SHOW(cudaGetLastError());
}
