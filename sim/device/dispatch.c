/* The block dispatcher. It runs between epochs, and hands out the blocks that start in the next.
 * Only the first launch in line hands out blocks; those behind it wait, even if they would fit. */
#include "sim/device/dispatch.h"

#include "sim/device/clusters.h"
#include "sim/device/machine.h"

struct room dispatch_room(const struct chip *chip, const struct execution *execution, unsigned sm)
{
    const struct tenant *own = execution->tenant_on[sm];
    if (!own && !(chip->awake[sm / 64] >> sm % 64 & 1))
        return (struct room){chip->cycle, execution->run.occupancy.blocks_per_sm};
    struct room room = sm_room(chip->sms[sm], &execution->run, own, chip->cycle);
    return own && own->block_limit ? room_within_limit(own, room) : room;
}

static struct execution *first_in_line(const struct chip *chip)
{
    EACH_ITEM (execution, chip->running)
        if ((*execution)->blocks_placed < (*execution)->run.grid.blocks)
            return *execution;
    return NULL;
}

/* The first SM in turn that has room now; failing that, the first that will. Beside other launches,
 * the one of those with room for the most blocks. */
static unsigned choose_sm(const struct chip *chip, const struct room *rooms, uint64_t now)
{
    const struct settings *settings = chip->design.settings;
    bool compares = chip->running.count > 1 && !dispatch_fills(settings);
    unsigned chosen = chip->next_sm, count = settings->sm_count;
    for (unsigned step = 1, i = chosen; step < count && (compares || rooms[chosen].cycle > now);
         step++) {
        i = i + 1 < count ? i + 1 : 0;
        uint64_t best = max_u64(rooms[chosen].cycle, now), own = max_u64(rooms[i].cycle, now);
        if (own < best || (compares && own == best && rooms[i].blocks > rooms[chosen].blocks))
            chosen = i;
    }
    return chosen;
}

/* A launch that fills the GPU takes each SM's in one piece, which suits the host's caches. */
static void take_storage(struct execution *execution, struct tenant *tenant, unsigned position)
{
    const struct grid *grid = &execution->run.grid;
    struct workspace *memory = &execution->memory;
    bool fills = grid->most_resident == grid->blocks_per_sm * grid->settings->sm_count;
    EACH_BIT (each, fills ? low_bits(grid->blocks_per_sm) : UINT64_C(1) << position) {
        struct block *block = block_take(grid, &memory->state, &memory->values, &memory->stacks);
        block->storage = execution->storage_taken++;
        block->core = &tenant->sm->core;
        tenant->positions[each].block = block;
    }
}

struct block *dispatch_place(struct chip *chip, struct execution *execution, unsigned sm,
                             uint64_t index, uint64_t cycle)
{
    struct workspace *memory = &execution->memory;
    if (!execution->blocks_placed)
        execution->run.first_cycle = cycle;
    struct tenant *tenant = execution->tenant_on[sm];
    if (!tenant) {
        tenant = execution->tenant_on[sm] = tenant_take(&memory->state, &execution->run);
        *LIST_ADD(execution->tenants) = tenant;
        sm_add_tenant(chip_sm(chip, sm), tenant);
    }
    unsigned position = tenant_first_vacancy(tenant);
    struct block **block = &tenant->positions[position].block;
    if (!*block)
        take_storage(execution, tenant, position);
    (*block)->ended = false;
    sm_give_block(tenant, position, index, cycle);
    if (!tenant->block_limit)
        dispatch_ask_limit(chip, execution, tenant);
    chip->awake[sm / 64] |= UINT64_C(1) << sm % 64;
    if (++execution->blocks_placed == execution->run.grid.blocks)
        execution->reached[MILESTONE_PLACED] = cycle;
    return *block;
}

static void find_rooms(const struct chip *chip, const struct execution *execution,
                       struct room *rooms)
{
    for (unsigned i = 0; i < chip->design.settings->sm_count; i++)
        rooms[i] = dispatch_room(chip, execution, i);
}

/* A cluster's blocks start together. */
static void dispatch_clusters(struct chip *chip, struct execution *execution, uint64_t end)
{
    const struct grid *grid = &execution->run.grid;
    struct room rooms[grid->settings->sm_count];
    find_rooms(chip, execution, rooms);
    while (execution->blocks_placed < grid->blocks) {
        double free = later(chip->dispatch_free, (double)max_u64(chip->cycle, execution->ready));
        struct cluster_place place =
            clusters_find_place(chip, rooms, grid->cluster_blocks, (uint64_t)free);
        if (place.cycle >= end)
            return;
        struct cluster *cluster = *LIST_ADD(execution->clusters) = NEW(struct cluster);
        uint64_t number = execution->blocks_placed / grid->cluster_blocks;
        for (unsigned rank = 0; rank < grid->cluster_blocks; rank++) {
            unsigned sm = place.sms[rank];
            cluster->blocks[rank] = dispatch_place(
                chip, execution, sm, cluster_block_index(grid, number, rank), place.cycle);
            cluster->blocks[rank]->cluster = cluster;
            rooms[sm] = dispatch_room(chip, execution, sm);
        }
        chip->dispatch_free =
            later(free, (double)place.cycle) +
            (grid->timed ? grid->settings->dispatch_interval * grid->cluster_blocks : 0);
        chip->next_group = place.group + 1;
    }
}

/* On an empty GPU each round of blocks is spread over the GPCs, and neighbouring blocks share one.
 * Returns the SM of a launch's next block. */
static unsigned sm_in_round(const struct chip *chip, const struct execution *execution)
{
    uint64_t count = chip->design.settings->sm_count, turn = execution->blocks_placed % count;
    uint64_t round = execution->run.grid.blocks - (execution->blocks_placed - turn);
    const unsigned *sm = chip->sms_by_gpc;
    if (round >= count)
        return sm[turn];
    while (*sm >= round || turn--)
        sm++;
    return *sm;
}

static void dispatch_launch(struct chip *chip, struct execution *execution, uint64_t end)
{
    const struct grid *grid = &execution->run.grid;
    const struct settings *settings = grid->settings;
    struct room rooms[settings->sm_count];
    find_rooms(chip, execution, rooms);
    /* Without timing, neighbouring blocks that run in a row suit the host's caches. */
    bool fills = dispatch_fills(settings) ||
                 (!grid->timed && grid->blocks - execution->blocks_placed >= grid->most_resident);
    double start = (double)max_u64(chip->cycle, execution->ready);
    while (execution->blocks_placed < grid->blocks) {
        double free = later(chip->dispatch_free, start);
        if (!fills && chip->running.count == 1 && execution->blocks_placed < grid->most_resident)
            chip->next_sm = sm_in_round(chip, execution);
        unsigned chosen = choose_sm(chip, rooms, (uint64_t)free);
        if (free >= (double)end || rooms[chosen].cycle >= end)
            return;
        free = later(free, (double)rooms[chosen].cycle);
        dispatch_place(chip, execution, chosen, execution->first_block + execution->blocks_placed,
                       (uint64_t)free);
        rooms[chosen] = dispatch_room(chip, execution, chosen);
        chip->dispatch_free = free + (grid->timed ? settings->dispatch_interval : 0);
        chip->next_sm = fills ? chosen : (chosen + 1) % settings->sm_count;
    }
}

bool dispatch_blocks(struct chip *chip, uint64_t end, struct error *error)
{
    for (size_t i = 0; chip->policies.limits_blocks && i < chip->running.count; i++)
        EACH_ITEM (tenant, chip->running.items[i]->tenants)
            dispatch_ask_limit(chip, chip->running.items[i], *tenant);
    for (struct execution *execution; (execution = first_in_line(chip));) {
        const struct active_policy *policy = dispatcher_of(chip, execution);
        if (execution->run.grid.cluster_blocks > 1)
            dispatch_clusters(chip, execution, end);
        else if (!policy || !policy->hooks.place)
            dispatch_launch(chip, execution, end);
        else if (!dispatch_by_policy(chip, execution, end, error))
            return false;
        if (execution->blocks_placed < execution->run.grid.blocks)
            break;
    }
    return true;
}

uint64_t dispatch_idle_until(const struct chip *chip)
{
    const struct execution *execution = first_in_line(chip);
    if (!execution)
        return NEVER;
    const struct grid *grid = &execution->run.grid;
    struct room rooms[grid->settings->sm_count];
    find_rooms(chip, execution, rooms);
    uint64_t vacant = NEVER;
    for (unsigned i = 0; i < COUNT_OF(rooms); i++)
        vacant = min_u64(vacant, rooms[i].cycle);
    if (grid->cluster_blocks > 1 && vacant != NEVER)
        vacant = clusters_find_place(chip, rooms, grid->cluster_blocks, chip->cycle).cycle;
    return max_u64(max_u64(vacant, execution->ready), (uint64_t)chip->dispatch_free);
}
