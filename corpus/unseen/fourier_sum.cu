// A direct Fourier sum with the fast sine and cosine.
#include "corpus.h"

__global__ void transform(const float *samples, float *power, int count) {
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    float re = 0, im = 0, step = k * 1e-6f;
    for (int t = 0; t < count; t++) {
        re += samples[t] * __cosf(step * t);
        im += samples[t] * __sinf(step * t);
    }
    power[k] = re * re + im * im;
}

int main() {
    const int n = 600 * 128, count = 256;
    float *power = device_zeros<float>(n);
    transform<<<600, 128>>>(to_device(random_floats(count, 1)), power, count);
    print_close("power", power, n);
}
