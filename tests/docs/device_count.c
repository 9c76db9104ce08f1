/* The least of CUDA programs, which needs no Toolkit to build. */
#include <stdio.h>

int cudaGetDeviceCount(int *count);

int main(void)
{
    int count = 0, status = cudaGetDeviceCount(&count);
    printf("%d device\n", count);
    return status;
}
