// A five-point stencil through a shared tile with a halo.
#include "corpus.h"

__global__ void step(const float *in, float *out, int side) {
    __shared__ float tile[16][32];
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 30 + tx, y = blockIdx.y * 14 + ty;
    tile[ty][tx] = in[y * side + x];
    __syncthreads();
    if (tx > 0 && tx < 31 && ty > 0 && ty < 15)
        out[y * side + x] = 0.25f * (tile[ty - 1][tx] + tile[ty + 1][tx] + tile[ty][tx - 1] + tile[ty][tx + 1]);
}

int main() {
    const int side = 2112;
    float *out = device_zeros<float>(side * side);
    step<<<dim3(70, 150), dim3(32, 16)>>>(to_device(random_floats(side * side, 1)), out, side);
    print_exact("out", out, side * side);
}
