// The largest of each 2x2 square of an image.
#include "corpus.h"

__global__ void pool(const float *in, float *out, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const float *top = in + 2 * y * side + 2 * x;
    out[y * side / 2 + x] = fmaxf(fmaxf(top[0], top[1]), fmaxf(top[side], top[side + 1]));
}

int main() {
    const int side = 3584;
    float *out = device_zeros<float>(side * side / 4);
    pool<<<dim3(side / 64, side / 16), dim3(32, 8)>>>(to_device(random_floats(side * side, 1)), out, side);
    print_exact("out", out, side * side / 4);
}
