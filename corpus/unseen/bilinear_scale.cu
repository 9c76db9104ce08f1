// Enlarging an image: four nearby loads and some conversions for each pixel.
#include "corpus.h"

__global__ void enlarge(const float *in, float *out, int small, int large) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float u = x * 0.37f, v = y * 0.37f, a = u - floorf(u), b = v - floorf(v);
    const float *p = in + (int)v * small + (int)u;
    out[y * large + x] = (1 - b) * ((1 - a) * p[0] + a * p[1]) + b * ((1 - a) * p[small] + a * p[small + 1]);
}

int main() {
    const int small = 1000, large = 2560;
    float *out = device_zeros<float>(large * large);
    enlarge<<<dim3(large / 32, large / 8), dim3(32, 8)>>>(to_device(random_floats(small * small, 1)), out, small, large);
    print_exact("out", out, large * large);
}
