// A block for each row, with two reductions and vector loads.
#include "corpus.h"

constexpr int THREADS = 256;

__device__ float block_sum(float value, float *parts) {
    for (int offset = 16; offset; offset /= 2) value += __shfl_xor_sync(0xffffffff, value, offset);
    if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
    __syncthreads();
    float sum = 0;
    for (int warp = 0; warp < THREADS / 32; warp++) sum += parts[warp];
    return sum;
}

__global__ void layer_norm(const float4 *in, float4 *out) {
    __shared__ float sums[THREADS / 32], squares[THREADS / 32];
    float4 v = in[blockIdx.x * THREADS + threadIdx.x];
    float mean = block_sum(v.x + v.y + v.z + v.w, sums) / (4 * THREADS);
    v = make_float4(v.x - mean, v.y - mean, v.z - mean, v.w - mean);
    float scale = rsqrtf(block_sum(v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w, squares) / (4 * THREADS) + 1e-5f);
    out[blockIdx.x * THREADS + threadIdx.x] = make_float4(v.x * scale, v.y * scale, v.z * scale, v.w * scale);
}

int main() {
    const int rows = 8000, n = rows * THREADS * 4;
    float *out = device_zeros<float>(n);
    layer_norm<<<rows, THREADS>>>((float4 *)to_device(random_floats(n, 1)), (float4 *)out);
    print_close("out", out, n);
}
