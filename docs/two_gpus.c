/* Runs kernels/vector_add.kir on two simulated GPUs at once. */
#include <pthread.h>
#include <stdio.h>

#include <warpsim/warpsim.h>

struct job {
    const char *preset, *kernel;
    int failed;
};

static int add_vectors(struct warpsim_gpu *gpu, const struct job *job)
{
    uint32_t n = 65536;
    if (warpsim_set(gpu, "gpu", job->preset) != WARPSIM_OK)
        return 0;
    struct warpsim_module *module = warpsim_load(gpu, job->kernel);
    float *a = warpsim_alloc(gpu, n * sizeof *a), *sum = warpsim_alloc(gpu, n * sizeof *sum);
    if (!module || !a || !sum)
        return 0;
    for (uint32_t i = 0; i < n; i++)
        a[i] = (float)i;

    struct warpsim_size grid = {n / 256, 1, 1}, block = {256, 1, 1};
    void *arguments[] = {&a, &a, &sum, &n};
    if (warpsim_launch(module, "vector_add", grid, block, 0, arguments, 4) != WARPSIM_OK)
        return 0;
    printf("%s: sum[1000] = %g after %.0f cycles\n", job->preset, sum[1000],
           warpsim_figure(gpu, "cycles"));
    return 1;
}

static void *run(void *context)
{
    struct job *job = context;
    struct warpsim_gpu *gpu = warpsim_create();
    job->failed = !add_vectors(gpu, job);
    if (job->failed)
        fprintf(stderr, "%s\n", warpsim_error(gpu));
    warpsim_destroy(gpu);
    return NULL;
}

int main(int argc, char **argv)
{
    const char *kernel = argc > 1 ? argv[1] : "kernels/vector_add.kir";
    struct job first = {"h100", kernel, 0}, second = {"gtx480", kernel, 0};
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, &first) != 0)
        return 1;
    run(&second);
    pthread_join(thread, NULL);
    return first.failed || second.failed;
}
