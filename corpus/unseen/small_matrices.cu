// A 4x4 double-precision product for each thread, repeated in registers.
#include "corpus.h"

__global__ void powers(const float *in, double *out, int n, int times) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double m[16], p[16];
    for (int e = 0; e < 16; e++) p[e] = m[e] = in[e * n + i];
    for (int time = 0; time < times; time++) {
        double next[16] = {};
        for (int e = 0; e < 16; e++)
            for (int k = 0; k < 4; k++) next[e] = fma(p[e / 4 * 4 + k], m[k * 4 + e % 4], next[e]);
        for (int e = 0; e < 16; e++) p[e] = next[e];
    }
    for (int e = 0; e < 16; e++) out[e * n + i] = p[e];
}

int main() {
    const int n = 700 * 128;
    double *out = device_zeros<double>(16 * n);
    powers<<<700, 128>>>(to_device(random_floats(16 * n, 1, 0, 0.5f)), out, n, 40);
    print_exact("out", out, 16 * n);
}
