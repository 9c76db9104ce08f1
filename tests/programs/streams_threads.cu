// Streams, events, host functions and stream-ordered allocation, from several host threads.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include "corpus.h"

#include <thread>

const int n = 4096;

__global__ void step(uint32_t *values, uint32_t factor) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = values[i] * factor + i;
}

struct Job {
    uint32_t *pinned, sum;
    cudaError_t own_error;
};

static void add_up(void *data) {
    Job *job = (Job *)data;
    for (int i = 0; i < n; i++) job->sum = job->sum * 7 + job->pinned[i];
}

static void work(Job *job, int id) {
    cudaStream_t producer, consumer;
    cudaEvent_t ready;
    uint32_t *values;
    CUDA(cudaStreamCreateWithFlags(&producer, cudaStreamNonBlocking));
    CUDA(cudaStreamCreateWithPriority(&consumer, cudaStreamDefault, -1));
    CUDA(cudaEventCreateWithFlags(&ready, cudaEventDisableTiming));
    CUDA(cudaMallocHost(&job->pinned, n * sizeof *values));
    CUDA(cudaMallocAsync(&values, n * sizeof *values, producer));
    CUDA(cudaMemsetAsync(values, id, n * sizeof *values, producer));
    for (int round = 0; round < 3; round++) step<<<n / 256, 256, 0, producer>>>(values, 3 + id);
    CUDA(cudaEventRecord(ready, producer));
    CUDA(cudaStreamWaitEvent(consumer, ready));
    step<<<n / 64, 64, 0, consumer>>>(values, 11);
    CUDA(cudaMemcpyAsync(job->pinned, values, n * sizeof *values, cudaMemcpyDefault, consumer));
    CUDA(cudaLaunchHostFunc(consumer, add_up, job));
    CUDA(cudaFreeAsync(values, consumer));
    CUDA(cudaStreamSynchronize(consumer));
    if (id == 2) cudaSetDevice(1000);
    job->own_error = cudaGetLastError();
    CUDA(cudaStreamDestroy(producer));
    CUDA(cudaStreamDestroy(consumer));
    CUDA(cudaEventDestroy(ready));
}

static void announce(cudaStream_t, cudaError_t status, void *text) {
    printf("%s: %s\n", (const char *)text, cudaGetErrorName(status));
}

int main() {
    Job jobs[4] = {};
    std::vector<std::thread> threads;
    for (int id = 0; id < 4; id++) threads.emplace_back(work, &jobs[id], id);
    for (std::thread &thread : threads) thread.join();
    for (Job &job : jobs) printf("sum %08x, %s\n", job.sum, cudaGetErrorName(job.own_error));

    cudaEvent_t start, end;
    float milliseconds;
    uint32_t *values = device_zeros<uint32_t>(n);
    CUDA(cudaEventCreate(&start));
    CUDA(cudaEventCreate(&end));
    CUDA(cudaEventRecord(start));
    step<<<n / 256, 256, 0, cudaStreamPerThread>>>(values, 1);
    CUDA(cudaEventRecord(end));
    CUDA(cudaStreamAddCallback(cudaStreamPerThread, announce, (void *)"callback", 0));
    while (cudaStreamQuery(cudaStreamPerThread) == cudaErrorNotReady) continue;
    CUDA(cudaEventElapsedTime(&milliseconds, start, end));
    printf("time passed: %d\n", milliseconds > 0);
    print_exact("values", values, n);
}
