// Uses everything that a cubin wires up by relocation or by a table.
extern "C" __device__ int printf(const char *, ...);

__device__ int table[4] = {10, 20, 30, 40};
__constant__ int weights[3] = {2, 3, 5};
__device__ int *third = &table[2];
struct __attribute__((packed)) Unaligned {
    char tag;
    int *weight;
};
__device__ Unaligned unaligned = {1, &weights[2]};

__device__ __noinline__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ int twice(int x)
{
    return 2 * x;
}

__device__ int (*functions[2])(int) = {twice, fibonacci};

__device__ __noinline__ void choose(unsigned *out, int n)
{
    switch (n) {
    case 0: *out = table[1]; break;
    case 1: *out = *third; break;
    case 2: *out = weights[*out]; break;
    case 3: *out = *unaligned.weight; break;
    case 4: *out = functions[*out](21); break;
    case 5: *out = functions[*out](10); break;
    case 6: printf("lane %d\n", n); break;
    }
}

extern "C" __global__ void __launch_bounds__(96) linked(unsigned *words)
{
    __shared__ unsigned copy[12];
    copy[threadIdx.x] = words[threadIdx.x];
    __syncthreads();
    choose(&copy[threadIdx.x], threadIdx.x);
    words[threadIdx.x] = copy[threadIdx.x];
}

extern "C" __global__ void shaped(char first, double second, short third)
{
    table[first] = second + third;
}
