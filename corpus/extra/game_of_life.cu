// Byte loads from eight neighbours, on a torus.
#include "corpus.h"

__global__ void generation(const uint8_t *cells, uint8_t *next, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, alive = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            alive += cells[((y + dy) & (side - 1)) * side + ((x + dx) & (side - 1))];
    next[y * side + x] = alive == 3 || (alive == 4 && cells[y * side + x]);
}

int main() {
    const int side = 2048;
    std::vector<uint32_t> bits = random_ints(side * side, 1, 2);
    uint8_t *next = device_zeros<uint8_t>(side * side);
    generation<<<dim3(side / 64, side / 8), dim3(64, 8)>>>(to_device(std::vector<uint8_t>(bits.begin(), bits.end())), next, side);
    print_exact("next", next, side * side);
}
