// Double-precision integration with a division in each step.
#include "corpus.h"

__global__ void swing(const float *starts, double *angles, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double angle = starts[i], speed = 0;
    for (int step = 0; step < steps; step++) {
        double square = angle * angle;
        speed -= 0.01 * angle * (60 - 7 * square) / (60 + 3 * square);
        angle += 0.01 * speed;
    }
    angles[i] = angle;
}

int main() {
    const int n = 264 * 192;
    double *angles = device_zeros<double>(n);
    swing<<<264, 192>>>(to_device(random_floats(n, 1, 0.1f, 1.5f)), angles, 150);
    print_close("angles", angles, n);
}
