// Strided shared-memory passes between barriers, with ever fewer threads.
#include "corpus.h"

constexpr int THREADS = 512;

__global__ void haar(float *data) {
    __shared__ float values[2 * THREADS];
    float *own = data + blockIdx.x * 2 * THREADS;
    values[threadIdx.x] = own[threadIdx.x];
    values[threadIdx.x + THREADS] = own[threadIdx.x + THREADS];
    for (int stride = 1; stride <= THREADS; stride *= 2) {
        __syncthreads();
        int at = 2 * stride * threadIdx.x;
        if (at < 2 * THREADS) {
            float a = values[at], b = values[at + stride];
            values[at] = (a + b) * 0.5f;
            values[at + stride] = a - b;
        }
    }
    __syncthreads();
    own[threadIdx.x] = values[threadIdx.x];
    own[threadIdx.x + THREADS] = values[threadIdx.x + THREADS];
}

int main() {
    const int blocks = 3000, n = blocks * 2 * THREADS;
    float *data = to_device(random_floats(n, 1));
    haar<<<blocks, THREADS>>>(data);
    print_exact("data", data, n);
}
