// Rays against spheres: broadcast loads, square roots and divergence.
#include "corpus.h"

__global__ void nearest_hit(const float4 *spheres, int count, float *depths, int side) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    float dx = (float)x / side, dy = (float)y / side, scale = 1 / sqrtf(dx * dx + dy * dy + 1), nearest = 100;
    for (int s = 0; s < count; s++) {
        float4 sphere = spheres[s];
        float z = sphere.z + 1, along = (sphere.x * dx + sphere.y * dy + z) * scale;
        float gap = sphere.w * 0.05f - (sphere.x * sphere.x + sphere.y * sphere.y + z * z - along * along);
        if (gap > 0) nearest = fminf(nearest, along - sqrtf(gap));
    }
    depths[y * side + x] = nearest;
}

int main() {
    const int side = 512, count = 64;
    float *depths = device_zeros<float>(side * side);
    nearest_hit<<<dim3(side / 16, side / 8), dim3(16, 8)>>>((float4 *)to_device(random_floats(4 * count, 1)), count, depths, side);
    print_close("depths", depths, side * side);
}
