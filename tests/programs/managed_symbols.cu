// Managed, pinned and registered memory, and variables with initialisers that point to others.
#include "corpus.h"

struct Node {
    int value;
    Node *next;
};

__managed__ int total = 5;
__managed__ float history[4] = {1.5f, 2.5f};
__constant__ int weights[8] = {1, 2, 3, 4, 5, 6, 7, 8};
__constant__ struct { char tag; double scale; short shifts[3]; } settings = {'x', 0.25, {1, -2, 3}};
__device__ int table[16] = {9, 8, 7};
__device__ int *cursor = &table[2];
__device__ const char *words[] = {"warp", "block", "grid"};
__device__ unsigned long long visits;

__global__ void walk(const Node *node) {
    for (int i = 0; node; node = node->next, i++) total += node->value * weights[i % 8];
    history[2] = history[0] * settings.scale + settings.shifts[1] + settings.tag;
}

__global__ void spell(int *pinned, int *registered) {
    static __device__ int calls = 100;
    int i = threadIdx.x;
    pinned[i] = words[i % 3][i % 4] + *cursor + registered[i] + calls;
    registered[i] = table[i % 16];
    atomicAdd(&visits, 1ull << i);
    __syncthreads();
    if (i == 0) cursor++, calls++;
}

int main() {
    printf("before any launch: %d %g\n", total, history[1]);
    Node *nodes;
    CUDA(cudaMallocManaged(&nodes, 20 * sizeof *nodes));
    for (int i = 0; i < 20; i++) nodes[i] = {i * i, i < 19 ? &nodes[i + 1] : nullptr};
    int heavier = 50;
    CUDA(cudaMemcpyToSymbol(weights, &heavier, sizeof heavier, 3 * sizeof(int)));
    total += 10;
    walk<<<1, 1>>>(nodes);
    CUDA(cudaDeviceSynchronize());
    printf("total %d history %g\n", total, history[2]);

    int *pinned, *mapped, *address;
    std::vector<int> own(32, 1000);
    size_t size;
    CUDA(cudaMallocHost(&pinned, 32 * sizeof(int)));
    CUDA(cudaHostRegister(own.data(), 32 * sizeof(int), cudaHostRegisterMapped));
    CUDA(cudaHostGetDevicePointer(&mapped, own.data(), 0));
    CUDA(cudaGetSymbolAddress((void **)&address, table));
    CUDA(cudaGetSymbolSize(&size, table));
    CUDA(cudaMemset(address + 3, 1, size - 3 * sizeof(int)));
    for (int round = 0; round < 2; round++) {
        spell<<<1, 32>>>(pinned, mapped);
        CUDA(cudaDeviceSynchronize());
        printf("pinned %d %d %d registered %d %d\n", pinned[0], pinned[5], pinned[31], own[1], own[20]);
    }
    unsigned long long seen;
    CUDA(cudaMemcpyFromSymbol(&seen, visits, sizeof seen));
    printf("table of %zu bytes, visits %llx\n", size, seen);
    CUDA(cudaHostUnregister(own.data()));
    CUDA(cudaFreeHost(pinned));
    CUDA(cudaFree(nodes));

    CUDA(cudaDeviceReset());
    int weight;
    CUDA(cudaMemcpyFromSymbol(&weight, weights, sizeof weight, 3 * sizeof(int)));
    printf("after a reset the weight is %d\n", weight);
}
