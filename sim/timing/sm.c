/* An SM's life: setting it up for a launch, and the coming and going of blocks and warps. */
#include <string.h>

#include "sim/timing/observer.h"

enum {
    CODE_LINE_BYTES = 128,
    CONSTANT_LINE_BYTES = 64,
    CONSTANT_LINES_BEHIND = 256,
    /* Lines of L1 that misses can never hold. */
    SPARE_LINES = 32,
    /* Requests that the slots of one cycle can make after the credits have run out. */
    MOST_TOUCHES = 2047,
};

static void small_cache_begin(struct small_cache *cache, uint64_t lines, bool empties)
{
    lines = UINT64_C(1) << highest_bit(max_u64(lines, 1));
    if (!cache->lines)
        *cache = (struct small_cache){NEW_ARRAY(struct small_line, lines), lines - 1};
    else if (empties)
        memset(cache->lines, 0, lines * sizeof *cache->lines);
}

void l1_empty(struct l1 *l1)
{
    memset(l1->sets, 0, l1->set_count * sizeof *l1->sets);
}

static void l1_begin(struct l1 *l1, const struct run *run)
{
    const struct settings *settings = run->grid.settings;
    uint64_t bytes =
        settings->l1_bytes - min_u64(run->occupancy.carveout_bytes, settings->l1_bytes);
    uint64_t lines = bytes / LINE_BYTES;
    uint32_t ring_size = 2u << highest_bit(2 * settings->l1_requests + MOST_TOUCHES);
    *l1 = (struct l1){
        .sets = l1->sets ? l1->sets
                         : alloc_aligned((settings->l1_bytes / LINE_BYTES / WAYS + 1) *
                                         sizeof *l1->sets),
        .set_count = lines / WAYS,
        .credits = lines > 2 * SPARE_LINES ? min_u64(settings->l1_requests, lines - SPARE_LINES)
                                           : min_u64(settings->l1_requests, SPARE_LINES),
        .ring = l1->ring ? l1->ring : NEW_ARRAY(struct l1_request, ring_size),
        .ring_mask = ring_size - 1,
        .writes = l1->writes ? l1->writes : NEW_ARRAY(uint32_t, settings->l1_writes),
        .links = l1->links ? l1->links : NEW_ARRAY(struct link, 2 * (size_t)ring_size),
        .link_mask = 2 * ring_size - 1,
        .read_cycles = SECTOR_BYTES / settings->l1_read_bytes,
        .write_cycles = SECTOR_BYTES / settings->l1_write_bytes,
        .translated = !run->cold,
    };
    memset(l1->writes, 0, settings->l1_writes * sizeof *l1->writes);
    l1_empty(l1);
}

static void begin_timing(struct sm *sm)
{
    const struct run *run = sm->run;
    const struct settings *settings = run->grid.settings;
    const struct warpsim_policy *policy = run->policy;
    size_t state_size = round_up(policy->state_size, CACHE_LINE);
    free(sm->policy_storage);
    sm->policy_storage =
        alloc_aligned(state_size * settings->sm_schedulers + policy->sm_state_size);
    for (unsigned i = 0; i < settings->sm_schedulers; i++)
        sm->schedulers[i] = (struct scheduler){.last = WARPSIM_NO_WARP,
                                               .state = sm->policy_storage + i * state_size};
    sm->view = (struct warpsim_view){
        .sm_state = sm->policy_storage + state_size * settings->sm_schedulers,
        .parameters = run->policy_parameters,
        .warps = (const char *)&sm->core.warps->seen,
        .warp_size = sizeof(struct warp),
    };
    free(sm->token_storage);
    sm->token_storage =
        NEW_ARRAY(struct token, (size_t)run->plan->token_count * run->occupancy.warps_per_sm);
    sm->plans = run->plan->slots;
    sm->plan_tokens = run->plan->tokens.items;
    sm->ready = sm->starting = sm->leaving = sm->beyond = sm->parked = 0;
    sm->lsu_free = sm->adu_free = sm->barrier_free = 0;
    memset(sm->wants, 0, sizeof sm->wants);
    memset(sm->wheel, 0, sizeof sm->wheel);
    memset(sm->wheel_used, 0, sizeof sm->wheel_used);
    l1_begin(&sm->l1, run);
    small_cache_begin(&sm->code, settings->icache_bytes / CODE_LINE_BYTES, true);
    small_cache_begin(&sm->constants, settings->constant_bytes / CONSTANT_LINE_BYTES, true);
    small_cache_begin(&sm->constants_behind, CONSTANT_LINES_BEHIND, true);
    /* The launch brings in the start of the code. */
    for (uint32_t line = 0; line <= sm->code.mask; line++)
        sm->code.lines[line].line = line + 1;
}

bool sm_begin(struct sm *sm, const struct run *run, struct error *error)
{
    if (!core_begin(&sm->core, &run->grid, error))
        return false;
    sm->run = run;
    sm->slots = run->grid.program->slots.items;
    sm->occupied = sm->blocks_started = sm->warps_started = sm->blocks_done = 0;
    sm->last_cycle = sm->last_issue = sm->core.now = run->first_cycle;
    sm->l1.answered = sm->l1.sent = sm->l1.scheduled = sm->l1.made = 0;
    sm->l1.links_resolved = sm->l1.links_made = 0;
    sm->has_mail = false;
    sm->view.resident = sm->next_turn = 0;
    if (!sm->outboxes)
        sm->outboxes = alloc_aligned(run->groups * sizeof(struct outbox));
    for (unsigned group = 0; group < run->groups; group++)
        sm->outboxes[group].requests.count = sm->outboxes[group].entries.count = 0;
    sm->arrivals.count = sm->vacancies.count = 0;
    for (unsigned position = 0; position < run->grid.blocks_per_sm; position++)
        *LIST_ADD(sm->vacancies) = (struct vacancy){run->first_cycle, position};
    observer_free(sm->observer);
    sm->observer = observer_create(sm);
    sm->observed = sm->observer;
    if (run->grid.timed)
        begin_timing(sm);
    return true;
}

void sm_destroy(struct sm *sm, const struct settings *settings, unsigned groups)
{
    core_destroy(&sm->core, settings);
    for (unsigned group = 0; sm->outboxes && group < groups; group++) {
        free(sm->outboxes[group].requests.items);
        free(sm->outboxes[group].entries.items);
    }
    void *owned[] = {sm->outboxes,        sm->arrivals.items,
                     sm->vacancies.items, sm->l1.sets,
                     sm->l1.ring,         sm->l1.links,
                     sm->l1.writes,       sm->code.lines,
                     sm->constants.lines, sm->constants_behind.lines,
                     sm->token_storage,   sm->policy_storage};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    observer_free(sm->observer);
}

static void read_profile(const struct run *run, struct warp *warps)
{
    const uint32_t *cycles = &run->profile[warps->seen.block * run->grid.warps];
    uint64_t longest = 0;
    for (unsigned number = 0; number < run->grid.warps; number++)
        longest = max_u64(longest, warps[number].seen.profiled_cycles = cycles[number]);
    for (unsigned number = 0; number < run->grid.warps; number++)
        warps[number].seen.profiled_block_cycles = longest;
}

void sm_admit(struct sm *sm, struct arrival arrival)
{
    const struct run *run = sm->run;
    const struct settings *settings = run->grid.settings;
    const struct block *block = core_start_block(&sm->core, arrival.position, arrival.block);
    sm->occupied |= UINT64_C(1) << arrival.position;
    if (!run->grid.timed)
        return;
    if (run->profile && !run->profiling)
        read_profile(run, &sm->core.warps[lowest_bit(block->slots)]);
    /* Blocks that fill the schedulers evenly take turns at which one gets their first warp. */
    uint64_t turn = run->grid.warps % settings->sm_schedulers ? 0 : sm->blocks_started;
    sm->blocks_started++;
    sm->starting |= block->slots;
    EACH_BIT (slot, block->slots) {
        sm->core.warps[slot].seen.block_arrival = sm->blocks_started;
        unsigned scheduler = (slot + turn) % settings->sm_schedulers;
        for (unsigned i = 0; i < settings->sm_schedulers; i++)
            sm->schedulers[i].own &= ~(UINT64_C(1) << slot);
        sm->schedulers[scheduler].own |= UINT64_C(1) << slot;
        memset(sm->token_storage + slot * run->plan->token_count, 0,
               run->plan->token_count * sizeof(struct token));
        sm->timing[slot] = (struct warp_timing){
            .tokens = sm->token_storage + slot * run->plan->token_count, .scheduler = scheduler};
        sm_wake_at(sm, slot,
                   arrival.cycle +
                       (uint64_t)(sm->core.warps[slot].number * settings->dispatch_warp_interval));
    }
}

void sm_start_warp(struct sm *sm, unsigned slot)
{
    const struct run *run = sm->run;
    struct warp_timing *timing = &sm->timing[slot];
    struct warpsim_warp *seen = &sm->core.warps[slot].seen;
    uint64_t now = sm->core.now;
    if (!sm->view.resident)
        sm->active_since = now;
    if (!sm->warps_started)
        sm->code.lines[0].ready = now + run->grid.settings->icache_cold_cycles;
    sm->view.resident |= UINT64_C(1) << slot;
    seen->arrival = ++sm->warps_started;
    seen->started = now - run->first_cycle;
    timing->charged = now;
    timing->code_line = UINT32_MAX;
    if (run->policy->warp_started)
        run->policy->warp_started(sm_view(sm, timing->scheduler), slot);
}

void sm_retire_warp(struct sm *sm, unsigned slot)
{
    const struct run *run = sm->run;
    const struct warp *warp = &sm->core.warps[slot];
    uint64_t now = sm->core.now, end = now - run->first_cycle;
    sm->core.counters.warp_cycles += end - warp->seen.started;
    if (run->profiling)
        run->profile[warp->seen.block * run->grid.warps + warp->number] =
            min_u64(end - warp->seen.started, UINT32_MAX);
    struct warp_record *record = observed_record(sm, slot);
    if (record) {
        record->block = warp->seen.block;
        record->warp = warp->number;
        record->sm = sm->core.index;
        record->slot = slot;
        record->start = warp->seen.started;
        record->end = end;
        record->issues = warp->seen.issued;
    }
    sm->view.resident &= ~(UINT64_C(1) << slot);
    if (!sm->view.resident)
        sm->core.counters.sm_active_cycles += now - sm->active_since;

    warp->block->resident &= ~(UINT64_C(1) << slot);
    if (!warp->block->resident)
        sm_end_block(sm, warp->block, now + run->grid.settings->dispatch_latency);
}

void sm_end_block(struct sm *sm, const struct block *block, uint64_t replaced)
{
    unsigned position = block - sm->core.blocks;
    sm->occupied &= ~(UINT64_C(1) << position);
    sm->blocks_done++;
    sm->last_cycle = max_u64(sm->last_cycle, sm->core.now);
    *LIST_ADD(sm->vacancies) = (struct vacancy){replaced, position};
}
