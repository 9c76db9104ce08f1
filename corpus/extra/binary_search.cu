// Dependent scattered loads whose first steps hit L1 and whose last miss L2.
#include "corpus.h"

__global__ void search(const uint32_t *sorted, const uint32_t *keys, uint32_t *places, int size, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    uint32_t key = keys[i];
    int low = 0, high = size;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle;
    }
    places[i] = low;
}

int main() {
    const int size = 2000000, n = 300000;
    std::vector<uint32_t> sorted = random_ints(size, 1, 16);
    for (int i = 1; i < size; i++) sorted[i] += sorted[i - 1];
    uint32_t *places = device_zeros<uint32_t>(n);
    search<<<(n + 127) / 128, 128>>>(to_device(sorted), to_device(random_ints(n, 2, sorted.back())), places, size, n);
    print_exact("places", places, n);
}
