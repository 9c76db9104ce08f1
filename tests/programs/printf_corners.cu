// What printf in a kernel does with unusual formats, and when its output appears.
#include "corpus.h"

__device__ char word[] = "device";

__global__ void formats(const char *null, double zero) {
    printf("[%5d|%-5d|%05d|%+d|% d|%.3d|%i]\n", 42, 42, -42, 42, 42, 7, -1);
    printf("[%#x|%#o|%X|%u|%hd|%hu|%ld|%llu|%llx]\n", 255, 8, 0xabc, -1, 70000, -1, -(1l << 40), ~0ull, 1ull << 63);
    printf("[%f|%.0f|%#.0f|%10.3e|%G|%g|%a|%lf]\n", 1.5f, 2.5, 3.0, 12345.678, 1e-10, 1e5, 0.75, 1 / 3.0);
    printf("[%f|%F|%e|%f]\n", 1 / zero, -1 / zero, -zero, 1e22);
    printf("[%s|%10s|%-10s|%.3s|%c|%3c|%%]\n", word, "right", "left", word, 'x', 'y');
    printf("[%p|%p|%s]\n", (void *)0x1234, null, null);
    printf("[%*d|%-*d|%.*f]\n", 6, 1, 4, 2, 2, 3.14159);
    int none = printf("no arguments\n"), three = printf("%d %f %s\n", 1, 2.0, "3");
    printf("returned %d, %d and %d\n", none, three, printf(null));
    printf("no newline, ");
}

__global__ void lanes() {
    if (threadIdx.x % 8 == 3) printf("lane %u\n", threadIdx.x);
}

int main() {
    formats<<<1, 1>>>(nullptr, 0);
    printf("the host comes first\n");
    CUDA(cudaDeviceSynchronize());
    printf("then the host\n");
    lanes<<<1, 32>>>();
    CUDA(cudaDeviceSynchronize());
}
