#include "sim/exec/core.h"

#include <string.h>

#include "sim/exec/check_hooks.h"
#include "sim/exec/cluster.h"
#include "sim/exec/paths.h"

/* Machine code may load a whole vector of which only the first element is in bounds. */
enum { SHARED_SLACK = CACHE_LINE };

void core_clear(struct core *core)
{
    for (struct warp *warp = core->warps; warp < core->warps + WARPSIM_SLOTS; warp++) {
        free(warp->suspended);
        warp->suspended = NULL;
    }
    core->running = core->at_barrier = core->awaiting_grid = core->released = 0;
    core->awaiting_cluster = core->driver_calls.count = core->signals.count = 0;
    core->at_mbarrier = core->copied_lines.count = core->deliveries.count = 0;
    core->faulted = false;
    journal_clear(&core->journal);
}

void core_destroy(struct core *core)
{
    journal_destroy(&core->journal);
    free(core->driver_calls.items);
    free(core->signals.items);
    free(core->demand.touches.items);
    free(core->demand.remote.items);
    free(core->copied_lines.items);
    free(core->deliveries.items);
}

struct block *block_take(const struct grid *grid, struct slab *state, struct slab *values,
                         struct slab *stacks)
{
    struct block *block = SLAB_TAKE(state, struct block, 1);
    struct path *paths = SLAB_TAKE(state, struct path, (uint64_t)grid->warps * WARP_LANES);
    char *registers = slab_take(values, grid->warps, grid->program->warp_bytes);
    char *shared = slab_take(values, 1, round_up(grid->shared_end, CACHE_LINE) + SHARED_SLACK);
    char *local = slab_take(stacks, grid->warps, (uint64_t)grid->local_bytes * WARP_LANES);
    if (!shared || !local)
        return NULL;
    *block = (struct block){grid, shared, registers, local, paths};
    return block;
}

void core_start_block(struct core *core, struct block *block, uint64_t slots, uint64_t index)
{
    const struct grid *grid = core->grid;
    const uint32_t *size = grid->launch->grid;
    block->index = index;
    block->id[0] = index % size[0];
    block->id[1] = index / size[0] % size[1];
    block->id[2] = index / size[0] / size[1];
    block->rank = grid->cluster_blocks > 1 ? cluster_rank_at(grid, block->id) : 0;
    block->slots = block->running = block->resident = block->untriggered = slots;
    block->meeting = 0;
    block->cluster_pending = slots;
    memset(block->barriers, 0, sizeof block->barriers);
    core->running |= slots;
    size_t number = 0;
    EACH_BIT (slot, slots) {
        uint32_t live = low_bits(grid->threads - number * WARP_LANES);
        core->warps[slot] = (struct warp){
            .seen = {.block = index, .active = live},
            .state = block->registers + number * grid->program->warp_bytes,
            .live = live,
            .slot = slot,
            .number = number,
            .block = block,
            .local = block->local + number * grid->local_bytes * WARP_LANES,
            .paths = block->paths + number * WARP_LANES,
        };
        number++;
    }
    if (unlikely(grid->checker))
        check_block_started(core, block);
}

struct deferred *core_defer(struct core *core, const struct step *step, uint32_t lanes,
                            bool awaited)
{
    struct deferred *deferred = journal_defer(&core->journal);
    deferred->step = step;
    deferred->operation = step->op.operation;
    deferred->warp = core->warp;
    deferred->lanes = lanes;
    deferred->awaited = awaited;
    core->warp->deferred += awaited;
    core->events |= awaited ? EVENT_DEFERRED : 0;
    return deferred;
}

static void run_steps(struct core *core, const struct step *step, const struct step *end,
                      uint32_t active)
{
    for (unsigned before = core->warp->deferred; step < end && !core->faulted;) {
        step->op.run(&step->op, &core->frame, active);
        if (++step < end && unlikely(core->warp->deferred != before)) {
            struct suspended *rest = alloc_aligned(sizeof *rest + sizeof core->scratch);
            *rest = (struct suspended){step, end, active};
            memcpy(rest->scratch, core->scratch, sizeof core->scratch);
            core->warp->suspended = rest;
            return;
        }
    }
}

void core_run_bundle(struct core *core, const struct bundle *bundle)
{
    const struct step *first = &core->steps[bundle->step];
    if (likely(!bundle->gathers || !core->warp->path_count) || paths_gather(core, first))
        run_steps(core, first, &core->steps[bundle[1].step], core->warp->seen.active);
}

void core_skip_unissued(struct core *core)
{
    const struct bundle *bundles = core->bundles;
    const struct warp *warp = core->warp;
    while (
        bundles[warp->seen.pc].no_issue && warp->seen.active && !core_awaits_result(core) &&
        !((core->awaiting_grid | core->awaiting_cluster | core->at_mbarrier) >> warp->slot & 1) &&
        !core->faulted) {
        unsigned earlier = core->events;
        core->events = 0;
        core_execute(core);
        core->events |= earlier;
    }
}

void core_resume(struct core *core)
{
    struct suspended *rest = core->warp->suspended;
    core->warp->suspended = NULL;
    memcpy(core->scratch, rest->scratch, sizeof core->scratch);
    run_steps(core, rest->next, rest->end, rest->active);
    free(rest);
}

uint64_t core_receive(struct core *core)
{
    uint64_t suspended = 0;
    for (size_t i = 0; i < core->journal.deferred_count; i++) {
        const struct deferred *deferred = core->journal.deferred.items[i];
        if (!deferred->awaited)
            continue;
        struct warp *warp = deferred->warp;
        struct frame frame = {{warp->state, NULL, (char *)core->scratch}};
        if (warp->suspended) {
            frame.area[AREA_SCRATCH] = (char *)warp->suspended->scratch;
            suspended |= UINT64_C(1) << warp->slot;
        }
        for (unsigned word = 0; word < deferred->result_count; word++) {
            uint32_t *result = place_in(&frame, deferred->results[word]);
            EACH_BIT (lane, deferred->lanes)
                result[lane] = deferred->words[word].lane[lane];
        }
        warp->deferred--;
    }
    journal_clear(&core->journal);
    return suspended;
}
