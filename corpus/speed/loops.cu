// The loops on which scripts/benchmark.py measures --sample. Each launch fills the GPU, whatever
// its size. No sum depends on the order of threads, so every run prints the same bits.
// usage: loops solver|training|repeat STEPS
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

constexpr int BLOCK = 256, WIDTH = 128, FEATURES = 8;

template <class T> T *filled(size_t count, float scale)
{
    std::vector<T> values(count);
    for (T &value : values)
        value = scale * (rand() % 2001 - 1000) / 1000;
    T *memory;
    cudaMalloc(&memory, count * sizeof(T));
    cudaMemcpy(memory, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    return memory;
}

void print_sum(const float *memory, size_t count)
{
    std::vector<float> values(count);
    cudaMemcpy(values.data(), memory, count * sizeof(float), cudaMemcpyDeviceToHost);
    double sum = 0;
    for (float value : values)
        sum += value * value;
    printf("%a\n", sum);
}

__device__ float block_sum(float value)
{
    __shared__ float warps[BLOCK / 32];
    for (int step = 16; step; step /= 2)
        value += __shfl_down_sync(~0u, value, step);
    if (threadIdx.x % 32 == 0)
        warps[threadIdx.x / 32] = value;
    __syncthreads();
    for (int warp = 1; threadIdx.x == 0 && warp < BLOCK / 32; warp++)
        value += warps[warp];
    return value;
}

__global__ void relax(const float *from, const float *source, float *to, int count)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i >= WIDTH && i < count - WIDTH)
        to[i] = 0.25f * (from[i - 1] + from[i + 1] + from[i - WIDTH] + from[i + WIDTH] + source[i]);
}

__global__ void distance(const float *a, const float *b, float *sums)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    float sum = block_sum((a[i] - b[i]) * (a[i] - b[i]));
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

// Jacobi's method, with a look at the residual in every tenth step.
void solver(int blocks, int steps)
{
    int count = blocks * BLOCK;
    float *from = filled<float>(count, 0), *to = filled<float>(count, 0);
    float *source = filled<float>(count, 1), *sums = filled<float>(blocks, 0);
    for (int step = 1; step <= steps; step++) {
        relax<<<blocks, BLOCK>>>(from, source, to, count);
        std::swap(from, to);
        if (step % 10 == 0) {
            distance<<<blocks, BLOCK>>>(from, to, sums);
            print_sum(sums, blocks);
        }
    }
}

__global__ void forward(const float *x, const float *y, const float *weights, const float *biases,
                        float *error, int count)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    float sum = biases[i];
    for (int feature = 0; feature < FEATURES; feature++)
        sum += x[feature * count + i] * weights[feature];
    error[i] = 1 / (1 + __expf(-sum)) - (y[i] > 0);
}

__global__ void backward(const float *x, const float *error, float *parts, int count)
{
    float sum = 0;
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < count; i += gridDim.x * BLOCK)
        sum += x[blockIdx.y * count + i] * error[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        parts[blockIdx.y * gridDim.x + blockIdx.x] = sum;
}

__global__ void descend(float *weights, float *biases, const float *parts, const float *error,
                        int parts_each, float rate)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    biases[i] -= rate * error[i];
    for (int part = 0; i < FEATURES && part < parts_each; part++)
        weights[i] -= rate * parts[i * parts_each + part];
}

// Logistic regression with a bias for each place in a batch, over four batches in turn.
void training(int blocks, int steps)
{
    int count = blocks * BLOCK, parts_each = blocks / FEATURES;
    float *x = filled<float>(4 * FEATURES * count, 1), *weights = filled<float>(FEATURES, 0);
    float *error = filled<float>(count, 0), *parts = filled<float>(blocks, 0);
    float *biases = filled<float>(count, 0);
    for (int step = 0; step < steps; step++) {
        const float *batch = x + step % 4 * FEATURES * count;
        forward<<<blocks, BLOCK>>>(batch, batch, weights, biases, error, count);
        backward<<<dim3(parts_each, FEATURES), BLOCK>>>(batch, error, parts, count);
        descend<<<blocks, BLOCK>>>(weights, biases, parts, error, parts_each, 1.0f / count);
    }
    print_sum(weights, FEATURES);
    print_sum(biases, count);
}

// One launch over and over, as when people time a kernel.
void repeat(int blocks, int steps)
{
    int count = 16 * blocks * BLOCK;
    float *from = filled<float>(count, 1), *to = filled<float>(count, 0);
    for (int step = 0; step < steps; step++)
        relax<<<16 * blocks, BLOCK>>>(from, from, to, count);
    print_sum(to, count);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    int blocks = device.multiProcessorCount * device.maxThreadsPerMultiProcessor / BLOCK;
    (!strcmp(argv[1], "solver") ? solver : !strcmp(argv[1], "training") ? training : repeat)(
        blocks, atoi(argv[2]));
    return cudaDeviceSynchronize() != cudaSuccess;
}
