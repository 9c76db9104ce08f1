// cuRAND's generators inside kernels, with their large tables of precomputed jumps.
#include "corpus.h"

#include <curand_kernel.h>

const int n = 64;

template <class State> __global__ void seed(State *states) { curand_init(1234, threadIdx.x, 5, &states[threadIdx.x]); }

template <class State> __global__ void draw(State *states, uint32_t *out) {
    State state = states[threadIdx.x];
    uint32_t inside = 0;
    for (int i = 0; i < 50; i++) {
        float x = curand_uniform(&state), y = curand_uniform(&state);
        inside += x * x + y * y <= 1;
    }
    out[threadIdx.x] = inside << 24 | curand(&state) >> 8;
    states[threadIdx.x] = state;
}

template <class State> void run(const char *name) {
    State *states = device_zeros<State>(n);
    uint32_t *out = device_zeros<uint32_t>(n);
    seed<<<1, n>>>(states);
    for (int round = 0; round < 2; round++) draw<<<1, n>>>(states, out);
    print_exact(name, out, n);
}

int main() {
    run<curandStateXORWOW>("xorwow");
    run<curandStatePhilox4_32_10>("philox");
    run<curandStateMRG32k3a>("mrg32k3a");
}
