// Euclid's algorithm: integer remainders in a loop of uneven length.
#include "corpus.h"

__global__ void gcd(const uint32_t *first, const uint32_t *second, uint32_t *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t a = first[i], b = second[i];
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    out[i] = a;
}

int main() {
    const int n = 4000 * 128;
    uint32_t *out = device_zeros<uint32_t>(n);
    gcd<<<4000, 128>>>(to_device(random_ints(n, 1, 1 << 30)), to_device(random_ints(n, 2, 1 << 30)), out);
    print_exact("out", out, n);
}
