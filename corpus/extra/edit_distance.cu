// A dynamic programme for each thread, with its row in local memory.
#include "corpus.h"

constexpr int LONGEST = 24;

__global__ void distances(const uint32_t *words, const uint32_t *query, int *result, int n, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, row[LONGEST + 1];
    for (int c = 0; c <= length; c++) row[c] = c;
    for (int r = 0; r < length; r++) {
        uint32_t letter = words[r * n + i];
        int diagonal = row[0]++;
        for (int c = 1; c <= length; c++) {
            int above = row[c];
            row[c] = min(min(above, row[c - 1]) + 1, diagonal + (letter != query[c - 1]));
            diagonal = above;
        }
    }
    result[i] = row[length];
}

int main() {
    const int n = 400 * 128;
    int *result = device_zeros<int>(n);
    distances<<<400, 128>>>(to_device(random_ints(n * LONGEST, 1, 4)), to_device(random_ints(LONGEST, 2, 4)), result, n, LONGEST);
    print_exact("result", result, n);
}
