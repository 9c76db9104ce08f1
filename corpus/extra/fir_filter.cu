// A long filter with its taps in constant memory and its samples in shared memory.
#include "corpus.h"

constexpr int TAPS = 64, THREADS = 256;
__constant__ float taps[TAPS];

__global__ void fir(const float *in, float *out) {
    __shared__ float window[THREADS + TAPS];
    int first = blockIdx.x * THREADS;
    for (int i = threadIdx.x; i < THREADS + TAPS; i += THREADS) window[i] = in[first + i];
    __syncthreads();
    float sum = 0;
#pragma unroll
    for (int tap = 0; tap < TAPS; tap++) sum = fmaf(taps[tap], window[threadIdx.x + tap], sum);
    out[first + threadIdx.x] = sum;
}

int main() {
    const int blocks = 6000, n = blocks * THREADS;
    CUDA(cudaMemcpyToSymbol(taps, random_floats(TAPS, 1).data(), sizeof taps));
    float *out = device_zeros<float>(n);
    fir<<<blocks, THREADS>>>(to_device(random_floats(n + TAPS, 2)), out);
    print_exact("out", out, n);
}
