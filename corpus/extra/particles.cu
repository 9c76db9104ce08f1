// An array of structures: each thread reads and writes six floats side by side.
#include "corpus.h"

struct Particle {
    float x, y, z, vx, vy, vz;
};

__global__ void advance(Particle *particles, float dt) {
    Particle &p = particles[blockIdx.x * blockDim.x + threadIdx.x];
    p.vz -= 9.8f * dt;
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
}

int main() {
    const int n = 10000 * 128;
    float *particles = to_device(random_floats(6 * n, 1));
    advance<<<10000, 128>>>((Particle *)particles, 0.01f);
    print_exact("particles", particles, 6 * n);
}
