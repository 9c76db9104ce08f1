/* validate CONFIG...: they are compiled and simulated side by side, and take turns on the GPU. */
#include <string.h>

#include "cli/validate.h"
#include "sim/device/workers.h"
#include "util/bits.h"
#include "validate/fingerprint.h"

struct item {
    const char *path;
    struct config *config; /* NULL when `error` says why not */
    struct error error;
    struct outcome native, simulated;
    bool has_native;
    json_t *verdict;
};

struct batch {
    struct validation *validation;
    struct item *items;
    unsigned count, jobs_each;
};

/* A fingerprint would go through all their values first. */
static bool buffers_fit(const struct config *config, const struct settings *settings,
                        struct error *error)
{
    uint64_t bytes = 0;
    EACH_ITEM (buffer, config->buffers)
        if ((bytes += buffer_bytes(buffer)) > settings->gpu_memory_bytes)
            return error_set(error, ERROR_INPUT, "%s:%u: buffer '%s' is past gpu.memory_bytes",
                             config->path, buffer->line, buffer->name);
    return true;
}

static void read_item(void *context, unsigned index, unsigned worker)
{
    (void)worker;
    struct batch *batch = context;
    struct item *item = &batch->items[index];
    item->native.name = text_copy(basename(item->path));
    item->config = config_for_gpu(batch->validation->arguments, item->path,
                                  &batch->validation->simulation.settings, &item->error);
    if (item->config &&
        (!buffers_fit(item->config, &batch->validation->simulation.settings, &item->error) ||
         !fingerprint_config(item->config, &item->native.fingerprint, &item->error))) {
        config_free(item->config);
        item->config = NULL;
    }
}

/* Mistakes in the input stop the run before it starts. */
static bool all_well_formed(const struct batch *batch, struct error *error)
{
    LIST(struct config *) configs = {0};
    bool ok = true;
    for (const struct item *item = batch->items; ok && item < batch->items + batch->count; item++) {
        ok = item->config || item->error.kind != ERROR_INPUT;
        if (!ok)
            *error = item->error;
        if (item->config)
            *LIST_ADD(configs) = item->config;
    }
    ok = ok && (configs.count < batch->count ||
                params_all_used(batch->validation->arguments, configs.items, configs.count, error));
    free(configs.items);
    return ok;
}

static bool get_native(const struct validation *validation, struct item *item)
{
    if (item->config && !validation->rig)
        return replay_outcome(validation, &item->native, item->verdict);
    if (item->config && rig_run(validation->rig, item->config, &item->native, &item->error))
        return true;
    verdict_add(item->verdict, VERDICT_ERROR, "input", "%s", item->error.message);
    return false;
}

static void check_item(void *context, unsigned index, unsigned worker)
{
    (void)worker;
    struct batch *batch = context;
    const struct validation *validation = batch->validation;
    struct item *item = &batch->items[index];
    if (validation->no_gpu.kind) {
        item->verdict = verdict_without_gpu(validation, item->path);
        return;
    }
    item->verdict = verdict_create(item->path);
    item->has_native = get_native(validation, item);
    if (!item->has_native)
        return;
    struct run_options options = validation->simulation.options;
    options.jobs = batch->jobs_each;
    options.cold |= validation->rig ? rig_profiles(validation->rig) : item->native.profiled;
    if (!item->native.failure)
        run_simulated(item->config, &validation->simulation.settings, &options, &item->native,
                      &item->simulated);
    judge_and_trim(validation, item->verdict, &item->simulated, &item->native);
}

static void conclude_items(struct batch *batch)
{
    struct validation *validation = batch->validation;
    struct error error;
    if (validation->rig && !rig_finish(validation->rig, &error))
        note_unprofiled(validation, &error);
    for (struct item *item = batch->items; item < batch->items + batch->count; item++) {
        json_array_append_new(validation->verdicts, item->verdict);
        if (!item->has_native)
            continue;
        judge_kernels(item->verdict, &item->simulated, &item->native, &validation->criteria);
        *LIST_ADD(validation->made.outcomes) = item->native;
        item->native = (struct outcome){0};
    }
}

bool validate_configs(struct validation *validation, struct error *error)
{
    struct batch batch = {validation, .count = validation->arguments->operands.count};
    batch.items = NEW_ARRAY(struct item, batch.count);
    for (unsigned i = 0; i < batch.count; i++)
        batch.items[i].path = validation->arguments->operands.items[i];
    struct workers *workers = workers_create(validation->simulation.options.jobs);
    batch.jobs_each = max_u64(workers_count(workers) / max_u64(batch.count, 1), 1);

    workers_run(workers, batch.count, false, read_item, &batch);
    bool ok = all_well_formed(&batch, error);
    if (ok) {
        workers_run(workers, batch.count, false, check_item, &batch);
        conclude_items(&batch);
    }

    workers_destroy(workers);
    for (struct item *item = batch.items; item < batch.items + batch.count; item++) {
        config_free(item->config);
        outcome_free(&item->native);
        outcome_free(&item->simulated);
    }
    free(batch.items);
    return ok;
}
