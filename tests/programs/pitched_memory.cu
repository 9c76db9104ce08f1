// Pitched images and volumes, with copies and fills of windows in them.
#include "corpus.h"

__global__ void shade(uchar4 *image, size_t pitch, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    uchar4 &pixel = ((uchar4 *)((char *)image + y * pitch))[x];
    pixel = make_uchar4(pixel.y + x, pixel.z ^ y, __vaddus4(pixel.w, 100), pixel.x);
}

__global__ void number(cudaPitchedPtr volume, const __grid_constant__ cudaExtent extent) {
    char *row = (char *)volume.ptr + (threadIdx.z * extent.height + threadIdx.y) * volume.pitch;
    ((short *)row)[threadIdx.x] += threadIdx.x + 20 * threadIdx.y - 300 * threadIdx.z;
}

template <class T> void print_host(const char *name, const std::vector<T> &host) { print_exact(name, to_device(host), host.size()); }

int main() {
    const int width = 150, height = 37, row = width * sizeof(uchar4);
    std::vector<uint32_t> host = random_ints(width * height, 1, ~0u);
    uchar4 *image;
    size_t pitch;
    CUDA(cudaMallocPitch(&image, &pitch, row, height));
    printf("pitch %zu\n", pitch);
    CUDA(cudaMemcpy2D(image, pitch, host.data(), row, row, height, cudaMemcpyHostToDevice));
    CUDA(cudaMemset2D((char *)image + 3 * pitch + 8, pitch, 0x7f, 41, 9));
    shade<<<dim3(10, 5), dim3(16, 8)>>>(image, pitch, width, height);
    CUDA(cudaMemcpy2DAsync(image, pitch, (char *)image + 20 * pitch + 40, pitch, 100, 10, cudaMemcpyDeviceToDevice));
    CUDA(cudaMemcpy2D(host.data(), row, image, pitch, row, height, cudaMemcpyDefault));
    print_host("image", host);

    cudaExtent extent = make_cudaExtent(12 * sizeof(short), 7, 5);
    cudaPitchedPtr volume;
    CUDA(cudaMalloc3D(&volume, extent));
    printf("volume %zu %zu %zu\n", volume.pitch, volume.xsize, volume.ysize);
    CUDA(cudaMemset3D(volume, 1, extent));
    CUDA(cudaMemset3DAsync(volume, 2, make_cudaExtent(6, 3, 2)));
    number<<<1, dim3(12, 7, 5)>>>(volume, extent);
    std::vector<short> window(10 * 6 * 4);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = volume;
    copy.srcPos = make_cudaPos(2, 2, 1);
    copy.dstPtr = make_cudaPitchedPtr(window.data(), 10 * sizeof(short), 10, 6);
    copy.dstPos = make_cudaPos(4, 1, 1);
    copy.extent = make_cudaExtent(8 * sizeof(short), 5, 3);
    copy.kind = cudaMemcpyDeviceToHost;
    CUDA(cudaMemcpy3D(&copy));
    print_host("window", window);
}
