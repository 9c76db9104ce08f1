// A small dense network in packed half precision, with weights in shared memory.
#include "corpus.h"

#include <cuda_fp16.h>

constexpr int WIDTH = 8, THREADS = WIDTH * WIDTH;

__global__ void layers(const float *weights, const float *in, float *out, int depth) {
    __shared__ __half2 near[WIDTH * WIDTH];
    near[threadIdx.x] = __float2half2_rn(weights[threadIdx.x]);
    __syncthreads();
    int i = blockIdx.x * THREADS + threadIdx.x;
    __half2 values[WIDTH], zero = __float2half2_rn(0);
    for (int v = 0; v < WIDTH; v++) values[v] = __floats2half2_rn(in[i] + v, in[i] - v);
    for (int layer = 0; layer < depth; layer++) {
        __half2 sums[WIDTH];
        for (int o = 0; o < WIDTH; o++) {
            sums[o] = zero;
            for (int v = 0; v < WIDTH; v++) sums[o] = __hfma2(near[o * WIDTH + v], values[v], sums[o]);
        }
        for (int o = 0; o < WIDTH; o++) values[o] = __hmax2(sums[o], zero);
    }
    out[i] = __low2float(values[0]) + __high2float(values[WIDTH - 1]);
}

int main() {
    const int blocks = 2000, n = blocks * THREADS;
    float *out = device_zeros<float>(n);
    layers<<<blocks, THREADS>>>(to_device(random_floats(THREADS, 1, 0, 0.25f)), to_device(random_floats(n, 2)), out, 32);
    print_exact("out", out, n);
}
