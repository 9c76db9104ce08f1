/* Launches, and what they did. */
#include "library/handle.h"

#include <math.h>
#include <string.h>

#include "report/launch.h"
#include "sim/launch/arguments.h"

static void forget_launch(struct warpsim_gpu *gpu)
{
    json_decref(gpu->figures);
    free(gpu->report);
    free(gpu->printed);
    gpu->figures = NULL;
    gpu->report = gpu->printed = NULL;
}

static bool takes_arguments(const struct kernel *kernel, size_t count, struct error *error)
{
    return count == kernel->params.count ||
           error_set(error, ERROR_INPUT, "%s takes %zu arguments, not %zu", kernel->name,
                     kernel->params.count, count);
}

static bool run(struct warpsim_gpu *gpu, const struct launch *launch)
{
    struct launch_result result = {0};
    bool finished = gpu_launch(gpu->machine, launch, &result, &gpu->error);
    if (finished)
        gpu->figures = launch_to_json(&result);
    if (result.output.count)
        gpu->printed = text_slice(result.output.items, result.output.count);
    launch_result_free(&result);
    return finished;
}

enum warpsim_status warpsim_launch(struct warpsim_module *module, const char *entry,
                                   struct warpsim_size grid, struct warpsim_size block,
                                   uint64_t shared_bytes, void *const *arguments,
                                   size_t argument_count)
{
    if (!module)
        return WARPSIM_REFUSED;
    USE_C_LOCALE();
    struct warpsim_gpu *gpu = module->gpu;
    struct launch launch = {
        .module = module->loaded,
        .grid = {grid.x, grid.y, grid.z},
        .block = {block.x, block.y, block.z},
        .dynamic_shared_bytes = shared_bytes,
    };
    forget_launch(gpu);
    const struct kernel *kernel =
        module_find_entry(module->module, entry, &launch.entry, &gpu->error)
            ? module_kernel(module->module, launch.entry, &gpu->error)
            : NULL;
    if (!kernel || !takes_arguments(kernel, argument_count, &gpu->error))
        return status_of(gpu, false);
    void *packed = arguments_pack(kernel, arguments);
    launch.arguments = packed;
    bool finished = run(gpu, &launch);
    free(packed);
    return status_of(gpu, finished);
}

static bool has_figures(struct warpsim_gpu *gpu)
{
    return gpu->figures || error_set(&gpu->error, ERROR_INPUT,
                                     "the latest launch did not finish, or there is none");
}

const char *warpsim_report(struct warpsim_gpu *gpu)
{
    if (has_figures(gpu) && !gpu->report)
        gpu->report = json_dumps(gpu->figures, 0);
    return gpu->report;
}

double warpsim_figure(struct warpsim_gpu *gpu, const char *key)
{
    if (!has_figures(gpu))
        return NAN;
    size_t length = strcspn(key, ".");
    char *outer = text_slice(key, length);
    const json_t *figure = json_object_get(gpu->figures, outer);
    free(outer);
    if (key[length])
        figure = json_object_get(figure, key + length + 1);
    if (json_is_number(figure))
        return json_number_value(figure);
    error_set(&gpu->error, ERROR_INPUT, "the launch's report has no number '%.80s'", key);
    return NAN;
}

const char *warpsim_printed(const struct warpsim_gpu *gpu)
{
    return gpu->printed ? gpu->printed : "";
}
