// Streaming doubles in a grid-stride loop, in place.
#include "corpus.h"

__global__ void axpy(double a, const double *x, double *y, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] = fma(a, x[i], y[i]);
}

int main() {
    const int n = 5000000;
    std::vector<float> values = random_floats(n, 1);
    std::vector<double> host(values.begin(), values.end());
    double *x = to_device(host), *y = to_device(host);
    axpy<<<1056, 256>>>(0.5, x, y, n);
    print_exact("y", y, n);
}
