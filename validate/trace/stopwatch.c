/* Preloaded by scripts/benchmark.py. It waits for each launch, and writes the seconds that the host
 * took over it to standard error, so that the program's own code is left out. */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

#include "driver/abi.h"

typedef int launcher(const void *kernel, struct cuda_dim3 grid, struct cuda_dim3 block,
                     void **arguments, size_t shared_bytes, void *stream);

static double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int __cudaLaunchKernel(const void *kernel, struct cuda_dim3 grid, struct cuda_dim3 block,
                       void **arguments, size_t shared_bytes, void *stream)
{
    launcher *launch = dlsym(RTLD_NEXT, "__cudaLaunchKernel");
    int (*synchronize)(void) = dlsym(RTLD_NEXT, "cudaDeviceSynchronize");
    synchronize();
    double start = seconds_now();
    int status = launch(kernel, grid, block, arguments, shared_bytes, stream) ?: synchronize();
    fprintf(stderr, "stopwatch %.9f\n", seconds_now() - start);
    return status;
}
