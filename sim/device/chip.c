/* Making a chip, and putting launches on it and taking them off. */
#include <string.h>

#include "sim/device/machine.h"
#include "sim/sm/observer.h"

struct chip *chip_create(struct gpu *gpu, const struct run_options *options, struct error *error)
{
    const struct settings *settings = &gpu->settings;
    struct chip *chip = NEW(struct chip);
    chip->gpu = gpu;
    chip->design = (struct sm_design){
        .settings = settings,
        .policies = &chip->policies,
        .l2 = &chip->l2,
        .tag_cycles = 1 / settings->l1_tag_lines,
        .wavefront_cycles = LINE_BYTES / settings->l1_data_bytes,
        .cold = gpu->options.cold,
        .translation_shift = highest_bit(settings->l1_translation_bytes / LINE_BYTES),
        .groups = gpu->groups,
    };
    chip->sms = NEW_ARRAY(struct sm *, settings->sm_count);
    chip->needs = alloc_zeroed(settings->sm_count, sizeof *chip->needs);
    chip->summaries = alloc_aligned(settings->sm_count * sizeof *chip->summaries);
    chip->awake = NEW_ARRAY(uint64_t, divide_up(settings->sm_count, 64));
    chip->sms_by_gpc = NEW_ARRAY(unsigned, settings->sm_count);
    for (unsigned gpc = 0, count = 0; count < settings->sm_count; gpc++)
        for (unsigned sm = 0; sm < settings->sm_count; sm++)
            if (gpc_of(settings, sm) == gpc)
                chip->sms_by_gpc[count++] = sm;
    sm_groups_of(settings, &chip->groups);
    struct slab one = {0};
    bool has_policies = policy_set_create(&chip->policies, settings, options, error);
    sm_take(&one, &chip->design, 0);
    if (has_policies && slab_reset(&chip->sm_storage, one.used * settings->sm_count, error) &&
        l2_create(&chip->l2, settings, error))
        return chip;
    chip_destroy(chip);
    return NULL;
}

void chip_destroy(struct chip *chip)
{
    if (!chip)
        return;
    for (unsigned i = 0; i < chip->design.settings->sm_count; i++)
        if (chip->sms[i])
            sm_destroy(chip->sms[i]);
    standstill_forget(chip);
    slab_destroy(&chip->sm_storage);
    l2_destroy(&chip->l2);
    policy_set_destroy(&chip->policies);
    free(chip->sms);
    free(chip->needs);
    free(chip->summaries);
    free(chip->awake);
    free(chip->sms_by_gpc);
    free(chip->busy.items);
    free(chip->running.items);
    free(chip);
}

struct sm *chip_sm(struct chip *chip, unsigned index)
{
    if (!chip->sms[index])
        chip->sms[index] = sm_take(&chip->sm_storage, &chip->design, index);
    return chip->sms[index];
}

/* A cooperative launch that has begun needs the rest of its blocks before anything can end. */
static bool goes_before(const struct execution *new, const struct execution *old)
{
    return new->priority < old->priority && !(old->launch.cooperative && old->blocks_placed);
}

static void map_page(void *slab, unsigned page, unsigned worker)
{
    (void)worker;
    const struct slab *own = slab;
    __atomic_fetch_or(own->base + own->mapped + (uint64_t)page * HUGE_PAGE, 0, __ATOMIC_RELAXED);
}

/* The host clears each page on its first use, which would otherwise hold up the dispatcher. */
static void map_pages(struct workers *workers, struct slab *slab)
{
    workers_run(workers, (slab->size - slab->mapped) / HUGE_PAGE, false, map_page, slab);
    slab->mapped = slab->size;
}

bool chip_add(struct chip *chip, struct execution *execution, struct error *error)
{
    if (!execution_take_memory(chip->gpu, execution, error))
        return false;
    if (execution->run.grid.blocks >= chip->design.settings->sm_count) {
        map_pages(chip->gpu->workers, &chip->sm_storage);
        map_pages(chip->gpu->workers, &execution->memory.state);
        map_pages(chip->gpu->workers, &execution->memory.values);
        if (execution->run.grid.timed)
            map_pages(chip->gpu->workers, &chip->l2.all_sets);
    }
    if (!chip->running.count) {
        chip->cycle = execution->ready;
        chip->dispatch_free = chip->next_sm = chip->next_group = 0;
        chip->service_free = 0;
        if (chip->design.cold && execution->run.grid.timed) {
            l2_flush_as_profiler(&chip->l2);
            /* Refresh must not make a measured launch depend on how long the host took. */
            l2_pause(&chip->l2, (double)chip->cycle - (double)chip->next_launch);
        }
    }
    execution->run.translated = chip->translated;
    size_t at = chip->running.count;
    while (at && goes_before(execution, chip->running.items[at - 1]))
        at--;
    LIST_INSERT(chip->running, at, execution);
    chip_choose_epoch(chip);
    standstill_forget(chip);
    return true;
}

static void collect(const struct execution *execution, struct launch_result *result)
{
    const struct settings *settings = execution->run.grid.settings;
    result->start_ns = nanoseconds_of(settings, execution->run.first_cycle);
    for (unsigned i = 0; i < settings->sm_count; i++) {
        const struct tenant *tenant = execution->tenant_on[i];
        if (!tenant)
            continue;
        counters_add(&result->counters, &tenant->counters);
        for (unsigned counter = 0; counter < MOST_POLICY_COUNTERS; counter++)
            result->policy_counts[counter] += tenant->policy_counts[counter];
        observer_collect(tenant, result);
        result->sm_active_cycles_max =
            max_u64(result->sm_active_cycles_max, tenant->counters.sm_active_cycles);
    }
    if (!result->timed || execution->reached[MILESTONE_END] == NEVER)
        return;
    result->cycles = execution->reached[MILESTONE_END] - execution->run.first_cycle +
                     settings->gpu_launch_cycles;
    launch_result_derive(result, settings);
}

void chip_remove(struct chip *chip, struct execution *execution)
{
    size_t at = 0;
    while (chip->running.items[at] != execution)
        at++;
    LIST_REMOVE(chip->running, at);
    if (execution->run.grid.timed && execution->reached[MILESTONE_END] != NEVER)
        chip->next_launch = max_u64(execution->reached[MILESTONE_END], chip->cycle + chip->epoch) +
                            chip->design.settings->gpu_launch_cycles;
    chip_choose_epoch(chip);
    collect(execution, &execution->result);
    execution->result.policy_counter_names = (const char *const *)chip->policies.counter_names;
    EACH_ITEM (tenant, execution->tenants) {
        chip->translated |= execution->run.profiling ? 0 : (*tenant)->translated;
        sm_remove_tenant(*tenant);
    }
    execution_return_memory(chip->gpu, execution);
    standstill_forget(chip);
}

void chip_clear(struct chip *chip)
{
    for (unsigned i = 0; chip->running.count && i < chip->design.settings->sm_count; i++)
        if (chip->sms[i])
            sm_clear(chip->sms[i]);
    while (chip->running.count)
        chip_remove(chip, chip->running.items[0]);
}

void chip_end_prerequisite(struct execution *execution)
{
    execution->run.grid.has_prerequisite = false;
    EACH_ITEM (tenant, execution->tenants) {
        struct core *core = &(*tenant)->sm->core;
        core->released |= core->awaiting_grid & (*tenant)->slots;
        core->awaiting_grid &= ~(*tenant)->slots;
    }
}
