// Points of three floats, read and written as structures.
#include "corpus.h"

__global__ void turn(const float3 *in, float3 *out, float c, float s) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float3 p = in[i];
    out[i] = make_float3(c * p.x - s * p.y, s * p.x + c * p.y, p.z + 1);
}

int main() {
    const int n = 9000 * 256;
    float *out = device_zeros<float>(3 * n);
    turn<<<9000, 256>>>((float3 *)to_device(random_floats(3 * n, 1)), (float3 *)out, 0.8f, 0.6f);
    print_exact("out", out, 3 * n);
}
