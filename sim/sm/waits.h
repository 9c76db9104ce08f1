/* When a warp can next issue, and why not before. */
#pragma once

#include "sim/sm/late_reads.h"
#include "sim/sm/observer.h"

enum { CONSTANT_FETCH = 256 };

ALWAYS_INLINE void count_stall(struct sm *sm, unsigned slot, enum stall reason, uint64_t cycles)
{
    sm->core.counters.stalls[reason] += cycles;
    if (unlikely(sm->observer))
        observe_stall(sm, slot, reason, cycles);
}

/* Gives a reason to the warp's cycles up to `until` that have none yet. */
ALWAYS_INLINE void charge(struct sm *sm, unsigned slot, enum stall reason, uint64_t until)
{
    struct warp_timing *timing = &sm->timing[slot];
    until = max_u64(until, timing->charged);
    sm->core.counters.stalls[reason] += until - timing->charged;
    if (unlikely(sm->observer) && until > timing->charged) {
        observe_stall(sm, slot, reason, until - timing->charged);
        observe_span(sm, slot, reason, timing->charged, until);
    }
    timing->charged = until;
}

/* A read that misses tries again every constant.miss_cycles, so the first warp to ask for a line is
 * seldom the first to get it. A launch puts its parameters in the GPC's cache of code. */
static __attribute__((noinline, unused)) uint64_t miss_constant(struct sm *sm, uint32_t address,
                                                                uint32_t line, uint64_t now)
{
    const struct settings *settings = sm->settings;
    uint64_t period = settings->constant_miss_cycles;
    uint64_t first_cycles = address / CONST_BANK_SIZE == PARAM_BANK
                                ? (period ? settings->icache_miss_cycles : 0)
                                : settings->constant_cold_cycles + period;
    uint64_t behind =
        small_cache_read(&sm->constants_behind, address / CONSTANT_FETCH, now + first_cycles);
    uint64_t ready = small_cache_read(&sm->constants, line, max_u64(behind, now + period));
    return period ? now + round_up(ready - now, period) : ready;
}

/* When a constant that is read at `now` is there. The parameters fill the cache from its other end.
 * That stands in for its ways, which keep them and a program's first constants apart. */
ALWAYS_INLINE uint64_t constant_ready(struct sm *sm, uint32_t address, uint64_t now)
{
    uint32_t line = address / CONSTANT_LINE_BYTES ^
                    (address / CONST_BANK_SIZE == PARAM_BANK ? sm->constants.mask : 0);
    const struct small_line *entry = &sm->constants.lines[line & sm->constants.mask];
    return likely(entry->line == line + 1 && entry->ready <= now)
               ? now
               : miss_constant(sm, address, line, now);
}

ALWAYS_INLINE struct token *history_token(const struct sm *sm, const struct warp_timing *timing,
                                          unsigned history, unsigned back)
{
    unsigned at = (uint8_t)(timing->history_heads[history] - back) % HISTORY_LENGTH;
    return &timing->tokens[sm->run->plan->first_history + history * HISTORY_LENGTH + at];
}

/* Charges the wait for a token; false when its end is not yet known. */
ALWAYS_INLINE bool await(struct sm *sm, unsigned slot, struct token token)
{
    uint64_t time;
    if (!token_time(&sm->l1, token, &time)) {
        sm->parked |= UINT64_C(1) << slot;
        sm->view.on_memory |= UINT64_C(1) << slot;
        sm->wake[slot] = token.link;
        return false;
    }
    /* An answer can be learnt a little late, behind a request that had yet to leave. */
    time = max_u64(time, sm->core.now);
    if (token.reason == STALL_LONG_SCOREBOARD && time > sm->timing[slot].charged)
        sm->view.on_memory |= UINT64_C(1) << slot;
    charge(sm, slot, token.reason, time);
    return true;
}

/* False while the warp has more groups pending than its next bundle allows. */
static inline bool await_groups(struct sm *sm, unsigned slot, const struct bundle_plan *plan)
{
    EACH_BIT (kind, plan->group_waits) {
        if (sm->timing[slot].pending_groups[kind] > plan->group_level) {
            sm->awaiting_group |= UINT64_C(1) << slot;
            sm->view.on_memory |= (uint64_t)(kind != GROUP_WGMMA) << slot;
            sm->timing[slot].wait_reason =
                kind == GROUP_WGMMA ? STALL_WGMMA : STALL_LONG_SCOREBOARD;
            return false;
        }
    }
    return true;
}

/* Asks the host for what a load is about to need. A wrong guess costs nothing. */
ALWAYS_INLINE void prefetch_load(const struct sm *sm, const struct warp *warp)
{
    const struct grid *grid = &sm->run->grid;
    const struct transfer *transfer =
        &grid->program->steps.items[sm->bundles[warp->seen.pc].step].transfer;
    if (transfer->base.at % AREA_COUNT != AREA_WARP || transfer->base.words != 2)
        return;
    const uint32_t *base =
        (const uint32_t *)(warp->state + transfer->base.at) + lowest_bit(warp->seen.active);
    uint64_t address = (*base | (uint64_t)base[WARP_LANES] << 32) + transfer->offset;
    const struct buffer *buffer = arena_find_near(
        grid->arena, address, &sm->core.memo->buffers[(warp->seen.pc + 1) % REMEMBERED_BUFFERS]);
    if (!buffer)
        return;
    uint64_t offset = address - (uint64_t)buffer->start;
    prefetch(buffer->memory + offset, LINE_BYTES);
    l1_prefetch_set(&sm->l1, (buffer->offset + offset) / LINE_BYTES);
}

/* The warp is to issue to this pipe, once it has waited for what it has been charged. */
ALWAYS_INLINE void line_up(struct sm *sm, unsigned slot, enum pipe pipe)
{
    struct warp_timing *timing = &sm->timing[slot];
    const struct scheduler *scheduler = &sm->schedulers[timing->scheduler];
    timing->pipe = pipe;
    if (unlikely(timing->charged >= sm->core.epoch_end))
        sm_wake_later(sm, slot, timing->charged);
    else
        lineup_add(&sm->lineup, slot, gates_of(timing->scheduler, pipe),
                   timing->charged - sm->core.epoch_start,
                   in_epoch(sm, scheduler->pipe_opens[pipe]),
                   in_epoch(sm, scheduler->dispatch_opens));
}

/* Sets the warp to wake when its next bundle can issue, or parks it until L2 has answered. */
ALWAYS_INLINE void schedule(struct sm *sm, unsigned slot)
{
    struct warp_timing *timing = &sm->timing[slot];
    uint32_t pc = sm->core.warps[slot].seen.pc;
    const struct bundle_plan *plan = &sm->plans[pc];
    uint64_t bit = UINT64_C(1) << slot;
    if (unlikely(timing->hold.time)) {
        if (!await(sm, slot, timing->hold))
            return;
        timing->hold.time = 0;
        if (sm->leaving & bit) {
            sm_wake_at(sm, slot, timing->charged);
            return;
        }
    }
    if (unlikely(sm->run->plan->fetched_lines) && timing->code_line != plan->code_line) {
        timing->code_line = plan->code_line;
        charge(sm, slot, STALL_NO_INSTRUCTION,
               fetch_line(&sm->tenant->fetch, sm->settings, timing->code_line, timing->charged));
    }
    for (unsigned i = 0; i < plan->waits; i++)
        if (!await(sm, slot, timing->tokens[sm->plan_tokens[plan->tokens + i]]))
            return;
    if (unlikely(sm->late_reads.owing & bit) && late_read_is_needed(sm, plan, slot)) {
        sm->late_reads.waiting |= bit;
        sm_wake_at(sm, slot, timing->charged);
        return;
    }
    if (unlikely(plan->history_wait != NO_HISTORY) &&
        !await(sm, slot, *history_token(sm, timing, plan->history_wait, plan->history_level)))
        return;
    if (unlikely(plan->group_waits) && !await_groups(sm, slot, plan))
        return;
    if (plan->constant != NO_CONSTANT && plan->pipe != PIPE_ADU)
        charge(sm, slot, STALL_CONSTANT_MISS, constant_ready(sm, plan->constant, timing->charged));
    if (plan->loads_global) {
        sm->view.before_load |= bit;
        prefetch_load(sm, &sm->core.warps[slot]);
    }
    line_up(sm, slot, plan->pipe);
}
