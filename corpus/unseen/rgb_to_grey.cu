// Three interleaved bytes in, one byte out.
#include "corpus.h"

__global__ void to_grey(const uint8_t *rgb, uint8_t *grey) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

int main() {
    const int n = 7168 * 1024;
    uint8_t *grey = device_zeros<uint8_t>(n);
    to_grey<<<n / 512, 512>>>((uint8_t *)to_device(random_ints(3 * n / 4, 1, UINT32_MAX)), grey);
    print_exact("grey", grey, n);
}
