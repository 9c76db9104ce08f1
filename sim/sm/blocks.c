/* The coming and going of blocks and warps on an SM. */
#include <string.h>

#include "sim/sm/late_reads.h"
#include "sim/sm/observer.h"
#include "sim/sm/policy_hooks.h"

static void read_profile(struct sm *sm, const struct block *block)
{
    const uint32_t *cycles = &sm->run->profile[block->index * sm->run->grid.warps];
    uint64_t longest = 0;
    for (unsigned number = 0; number < sm->run->grid.warps; number++)
        longest = max_u64(longest, cycles[number]);
    EACH_BIT (slot, block->slots) {
        struct warp *warp = &sm->core.warps[slot];
        warp->seen.profiled_cycles = cycles[warp->number];
        warp->seen.profiled_block_cycles = longest;
    }
}

static void admit(struct sm *sm, struct arrival arrival)
{
    struct tenant *tenant = arrival.tenant;
    const struct run *run = tenant->run;
    const struct settings *settings = sm->settings;
    struct block *block = tenant->positions[arrival.position].block;
    if (sm->tenant != tenant)
        sm_select_tenant(sm, tenant);
    sm->selected_slots = tenant->slots |= arrival.slots;
    EACH_BIT (slot, arrival.slots)
        sm->tenant_of[slot] = tenant;
    core_start_block(&sm->core, block, arrival.slots, arrival.block);
    if (!sm->timed)
        return;
    if (run->profile && !run->profiling)
        read_profile(sm, block);
    /* Blocks that fill the schedulers evenly take turns at which one gets their first warp. */
    uint64_t turn = run->grid.warps % settings->sm_schedulers ? 0 : sm->blocks_started;
    sm->blocks_started++;
    sm->starting |= block->slots;
    EACH_BIT (slot, block->slots) {
        sm->core.warps[slot].seen.block_arrival = sm->blocks_started;
        sm->core.warps[slot].seen.number = sm->core.warps[slot].number;
        unsigned scheduler = (slot + turn) % settings->sm_schedulers;
        for (unsigned i = 0; i < settings->sm_schedulers; i++)
            sm->own[i] &= ~(UINT64_C(1) << slot);
        sm->own[scheduler] |= UINT64_C(1) << slot;
        memset(tenant->tokens + slot * run->plan->token_count, 0,
               run->plan->token_count * sizeof(struct token));
        sm->timing[slot] = (struct warp_timing){
            .tokens = tenant->tokens + slot * run->plan->token_count, .scheduler = scheduler};
        sm_wake_at(sm, slot,
                   arrival.cycle +
                       (uint64_t)(sm->core.warps[slot].number * settings->dispatch_warp_interval));
    }
}

void sm_admit_arrivals(struct sm *sm)
{
    EACH_ITEM (arrival, sm->arrivals)
        admit(sm, *arrival);
    sm->arrivals.count = 0;
}

void sm_start_warp(struct sm *sm, unsigned slot)
{
    struct tenant *tenant = sm->tenant;
    struct warp_timing *timing = &sm->timing[slot];
    struct warpsim_warp *seen = &sm->core.warps[slot].seen;
    uint64_t now = sm->core.now;
    if (!(sm->view.resident & tenant->slots))
        tenant->active_since = now;
    if (!tenant->code_arrives)
        tenant->code_arrives = now + first_fetch_cycles(sm->settings, sm->run->grid.blocks);
    if (now < tenant->code_arrives)
        timing->hold = (struct token){tenant->code_arrives, 0, STALL_NO_INSTRUCTION};
    sm->view.resident |= UINT64_C(1) << slot;
    seen->arrival = ++sm->warps_started;
    seen->started = now - sm->first_cycle;
    timing->charged = now;
    sm_tell_warp_started(sm, slot);
}

/* A block keeps its slots, registers and shared memory until its last warp ends. */
static void count_lifetimes(struct sm *sm, const struct block *block)
{
    struct counters *counters = &sm->core.counters;
    uint64_t longest = 0, shortest = UINT64_MAX;
    EACH_BIT (slot, block->slots) {
        uint64_t start = sm->first_cycle + sm->core.warps[slot].seen.started;
        uint64_t end = sm->timing[slot].charged;
        longest = max_u64(longest, end - start);
        shortest = min_u64(shortest, end - start);
        counters->held_warp_cycles += sm->core.now - start;
        counters->tail_warp_cycles += sm->core.now - end;
    }
    counters->longest_lifetime_cycles += longest;
    counters->lifetime_spread_cycles += longest - shortest;
}

void sm_retire_warp(struct sm *sm, unsigned slot)
{
    const struct run *run = sm->run;
    const struct warp *warp = &sm->core.warps[slot];
    uint64_t now = sm->core.now, start = sm->first_cycle + warp->seen.started;
    sm->core.counters.warp_cycles += now - start;
    sm->timing[slot].charged = now;
    if (run->profiling)
        run->profile[warp->seen.block * run->grid.warps + warp->number] =
            min_u64(now - start, UINT32_MAX);
    struct warp_record *record = observed_record(sm, slot);
    if (record) {
        record->block = warp->seen.block;
        record->warp = warp->number;
        record->sm = sm->core.index;
        record->slot = slot;
        record->start = start - run->first_cycle;
        record->end = now - run->first_cycle;
        record->issues = warp->seen.issued;
    }
    sm->view.resident &= ~(UINT64_C(1) << slot);
    sm->view.polling &= sm->view.resident;
    if (unlikely(sm->late_reads.owing >> slot & 1))
        late_reads_drop(&sm->late_reads, slot);
    if (!(sm->view.resident & sm->tenant->slots))
        sm->core.counters.sm_active_cycles += now - sm->tenant->active_since;

    warp->block->resident &= ~(UINT64_C(1) << slot);
    if (warp->block->resident)
        return;
    count_lifetimes(sm, warp->block);
    sm_tell_block_ended(sm, warp->block);
    sm_end_block(sm, warp->block, now + vacancy_cycles(sm->settings));
}

void sm_end_block(struct sm *sm, struct block *block, uint64_t replaced)
{
    struct tenant *tenant = sm->tenant;
    tenant->positions[tenant_position_of(tenant, block)].vacant_from = replaced;
    block->ended = true;
    if (!block->cluster)
        tenant_vacate(tenant, block);
    sm->selected_slots = tenant->slots &= ~block->slots;
    sm->taken_slots &= ~block->slots;
    completions_drop(&sm->completions, block);
    tenant->blocks_done++;
    tenant->last_cycle = max_u64(tenant->last_cycle, sm->core.now);
}
