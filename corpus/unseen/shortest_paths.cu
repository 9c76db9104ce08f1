// One step of all-pairs shortest paths: a row, a column and a conditional store.
#include "corpus.h"

__global__ void relax(uint32_t *distance, int n, int via) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    uint32_t through = distance[i * n + via] + distance[via * n + j];
    if (through < distance[i * n + j]) distance[i * n + j] = through;
}

int main() {
    const int n = 2560;
    uint32_t *distance = to_device(random_ints(n * n, 1, 1000));
    relax<<<dim3(n / 32, n / 16), dim3(32, 16)>>>(distance, n, 7);
    print_exact("distance", distance, n * n);
}
