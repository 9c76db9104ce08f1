#include "sim/advice/advisor.h"
#include "sim/device/machine.h"
#include "sim/policy/policies.h"

struct gpu *gpu_create(const struct settings *settings, const struct run_options *options,
                       struct error *error)
{
    if (!settings_check(settings, error))
        return NULL;
    struct gpu *gpu = NEW(struct gpu);
    gpu->settings = *settings;
    gpu->options = *options;
    gpu->sampler = options->sample && !options->check ? sampler_create(gpu) : NULL;
    gpu->advisor = options->advise ? advisor_create(gpu) : NULL;
    gpu->width = vector_width_best();
    gpu->workers = workers_create(options->jobs);
    gpu->groups = workers_count(gpu->workers);
    gpu->sorters = alloc_aligned(gpu->groups * sizeof(struct sorter));
    for (unsigned group = 0; group < gpu->groups; group++)
        gpu->sorters[group].merged_sectors = alloc_aligned(settings->sm_count * sizeof(uint32_t));
    gpu->memos.sparse = true;
    if (!options->policy &&
        !(gpu->options.policy = policy_find(ROLE_SCHEDULER, settings->sm_policy, error)))
        error_prefix(error, "sm.policy: ");
    if (gpu->options.policy && arena_create(&gpu->arena, settings->gpu_memory_bytes, error) &&
        (!options->check || written_create(&gpu->written, &gpu->arena, error)) &&
        slab_reset(&gpu->memos, workers_count(gpu->workers) * sizeof(struct access_memo), error) &&
        (gpu->chip = chip_create(gpu, &gpu->options, error)))
        return gpu;
    gpu_destroy(gpu);
    return NULL;
}

void gpu_destroy(struct gpu *gpu)
{
    if (!gpu)
        return;
    if (gpu->chip)
        gpu_abandon(gpu);
    sampler_destroy(gpu->sampler);
    advisor_destroy(gpu->advisor);
    workers_destroy(gpu->workers);
    chip_destroy(gpu->chip);
    chip_destroy(gpu->twin);
    queue_destroy(&gpu->queue);
    EACH_ITEM (memory, gpu->spare_memory) {
        slab_destroy(&memory->state);
        slab_destroy(&memory->values);
        slab_destroy(&memory->stacks);
    }
    slab_destroy(&gpu->written.bits);
    for (unsigned group = 0; group < gpu->groups; group++) {
        free(gpu->sorters[group].items.items);
        free(gpu->sorters[group].merged_sectors);
    }
    EACH_ITEM (loaded, gpu->modules)
        loader_free(*loaded);
    arena_destroy(&gpu->arena);
    free(gpu->modules.items);
    free(gpu->sorters);
    slab_destroy(&gpu->memos);
    free(gpu->spare_memory.items);
    free(gpu->spare_barriers.items);
    free(gpu);
}

const struct settings *gpu_settings(const struct gpu *gpu)
{
    return &gpu->settings;
}

const struct warpsim_policy *gpu_policy(const struct gpu *gpu)
{
    return gpu->options.policy;
}

void *gpu_alloc(struct gpu *gpu, uint64_t size, const char *name, struct error *error)
{
    return gpu_alloc_for(gpu, OWNER_HOST, size, name, error);
}

void *gpu_alloc_for(struct gpu *gpu, enum buffer_owner owner, uint64_t size, const char *name,
                    struct error *error)
{
    void *memory = arena_alloc(&gpu->arena, size, owner, name, error);
    if (gpu->options.check)
        written_forget(&gpu->written, memory, size);
    return memory;
}

bool gpu_adopt(struct gpu *gpu, void *address, void *memory, uint64_t size, const char *name)
{
    return arena_adopt(&gpu->arena, address, memory, size, name);
}

bool gpu_free(struct gpu *gpu, void *memory)
{
    return arena_free(&gpu->arena, memory);
}

struct gpu_buffer gpu_buffer_at(const struct gpu *gpu, const void *address)
{
    const struct buffer *buffer = arena_find(&gpu->arena, (uint64_t)address);
    return buffer ? (struct gpu_buffer){buffer->start, buffer->size, buffer->name, buffer->memory}
                  : (struct gpu_buffer){0};
}

void gpu_set_persisting_bytes(struct gpu *gpu, uint64_t bytes)
{
    gpu->chip->l2.persisting_ways = min_u64(bytes * WAYS / gpu->settings.l2_bytes, WAYS - 1);
}

void gpu_end_persistence(struct gpu *gpu)
{
    l2_end_persistence(&gpu->chip->l2);
}

void gpu_set_texture(struct gpu *gpu, uint32_t handle, const struct texture *texture)
{
    if (handle > gpu->arena.textures.count)
        *LIST_ADD(gpu->arena.textures) = *texture;
    else
        gpu->arena.textures.items[handle - 1] = *texture;
}

const struct arena *gpu_arena(const struct gpu *gpu)
{
    return &gpu->arena;
}

uint64_t gpu_written_prefix(const struct gpu *gpu, const void *memory, uint64_t size)
{
    return gpu->options.check ? written_prefix(&gpu->written, memory, size) : size;
}

void gpu_mark_written(struct gpu *gpu, const void *memory, uint64_t size)
{
    if (gpu->options.check)
        written_mark(&gpu->written, memory, size);
}

void gpu_empty_l2(struct gpu *gpu)
{
    l2_empty(&gpu->chip->l2);
}
