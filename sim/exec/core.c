#include "sim/exec/core.h"

#include <string.h>

#include "sim/check/check.h"
#include "sim/exec/paths.h"

/* Machine code may load a whole vector of which only the first element is in bounds. */
enum { SHARED_SLACK = CACHE_LINE };

bool core_begin(struct core *core, const struct grid *grid, struct slab *state, struct slab *stacks)
{
    uint64_t warps = (uint64_t)grid->blocks_per_sm * grid->warps;
    uint64_t shared_bytes = round_up(grid->shared_end, CACHE_LINE) + SHARED_SLACK;
    uint64_t local_bytes = (uint64_t)grid->local_bytes * WARP_LANES;
    core->warps = SLAB_TAKE(state, struct warp, warps);
    core->blocks = SLAB_TAKE(state, struct block, grid->blocks_per_sm);
    struct path *paths = SLAB_TAKE(state, struct path, warps * WARP_LANES);
    char *registers = slab_take(state, warps, grid->program->warp_bytes);
    char *shared = slab_take(state, grid->blocks_per_sm, shared_bytes);
    char *local = slab_take(stacks, warps, local_bytes);
    if (!shared || !local)
        return false;
    for (unsigned slot = 0; slot < warps; slot++)
        core->warps[slot] =
            (struct warp){.state = registers + (size_t)slot * grid->program->warp_bytes,
                          .local = local + slot * local_bytes,
                          .paths = paths + (size_t)slot * WARP_LANES};
    for (unsigned position = 0; position < grid->blocks_per_sm; position++)
        core->blocks[position].shared = shared + position * shared_bytes;
    core->grid = grid;
    core->frame.area[AREA_POOL] = grid->pool;
    core->frame.area[AREA_SCRATCH] = (char *)core->scratch;
    core->running = core->at_barrier = core->released = 0;
    core->counters = (struct counters){0};
    core->output.length = core->heap_calls.count = 0;
    core->faulted = false;
    journal_clear(&core->journal);
    return true;
}

void core_end(struct core *core)
{
    for (unsigned slot = 0; slot < core->grid->blocks_per_sm * core->grid->warps; slot++)
        free(core->warps[slot].suspended);
}

void core_destroy(struct core *core)
{
    journal_destroy(&core->journal);
    free(core->output.bytes);
    free(core->heap_calls.items);
    free(core->demand.touches.items);
}

struct block *core_start_block(struct core *core, unsigned position, uint64_t index)
{
    const struct grid *grid = core->grid;
    const uint32_t *size = grid->launch->grid;
    struct block *block = &core->blocks[position];
    uint64_t slots = low_bits(grid->warps) << position * grid->warps;
    *block = (struct block){
        .index = index,
        .id = {index % size[0], index / size[0] % size[1], index / size[0] / size[1]},
        .slots = slots,
        .running = slots,
        .resident = slots,
        .shared = block->shared,
    };
    core->running |= slots;
    for (unsigned number = 0; number < grid->warps; number++) {
        struct warp *warp = &core->warps[position * grid->warps + number];
        warp->live = low_bits(grid->threads - number * WARP_LANES);
        warp->seen = (struct warpsim_warp){.block = index, .active = warp->live};
        warp->ahead = warp->deferred = warp->path_count = warp->loops = 0;
        warp->slot = position * grid->warps + number;
        warp->number = number;
        warp->block = block;
    }
    if (unlikely(grid->checker))
        check_block_started(core, block);
    return block;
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

void core_execute(struct core *core)
{
    struct warp *warp = core->warp;
    const struct program *program = core->grid->program;
    const struct slot *slot = &program->slots.items[warp->seen.pc++];
    const struct step *first = &program->steps.items[slot->step];
    if (likely(!slot->gathers || !warp->path_count) || paths_gather(core, first))
        run_steps(core, first, &program->steps.items[slot[1].step], warp->seen.active);
    if (!warp->seen.active && !(core->events & (EVENT_AT_BARRIER | EVENT_FAULT)))
        paths_continue(core);
}

void core_skip_unissued(struct core *core)
{
    const struct slot *slots = core->grid->program->slots.items;
    const struct warp *warp = core->warp;
    while (slots[warp->seen.pc].no_issue && warp->seen.active && !core_awaits_result(core) &&
           !core->faulted) {
        unsigned earlier = core->events;
        core->events = 0;
        core_execute(core);
        core->events |= earlier;
    }
}

static void finish_slot(struct core *core, struct warp *warp)
{
    struct suspended *rest = warp->suspended;
    warp->suspended = NULL;
    core_select(core, warp);
    memcpy(core->scratch, rest->scratch, sizeof core->scratch);
    run_steps(core, rest->next, rest->end, rest->active);
    free(rest);
}

void core_receive(struct core *core)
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
    EACH_BIT (slot, suspended)
        finish_slot(core, &core->warps[slot]);
}
