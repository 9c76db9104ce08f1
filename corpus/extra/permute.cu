// Gathering and scattering words at random over 16 MB.
#include "corpus.h"

#include <numeric>

__global__ void gather(const uint32_t *order, const float *in, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[order[i]];
}

__global__ void scatter(const uint32_t *order, const float *in, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[order[i]] = in[i];
}

int main() {
    const int size = 1 << 22, n = 1 << 21;
    std::vector<uint32_t> host(size);
    std::iota(host.begin(), host.end(), 0);
    Rng rng(1);
    for (int i = size - 1; i > 0; i--) std::swap(host[i], host[rng.below(i + 1)]);
    uint32_t *order = to_device(host);
    float *picked = device_zeros<float>(n), *back = device_zeros<float>(size);
    gather<<<n / 256, 256>>>(order, to_device(random_floats(size, 2)), picked);
    scatter<<<n / 256, 256>>>(order, picked, back);
    print_exact("back", back, size);
}
