/* The load/store unit: when a memory instruction starts, and when it is done. */
#pragma once

#include "sim/sm/l1.h"
#include "sim/sm/late_reads.h"
#include "sim/sm/port.h"
#include "sim/sm/tensor_core.h"

/* Waits for the texture unit, without holding up the load/store unit. Returns when the instruction
 * reaches L1, which is taken to be the last part of its way. */
static inline uint64_t pass_texture_unit(struct sm *sm, double *start)
{
    const struct demand *demand = &sm->core.demand;
    *start = later(*start, sm->texture_free);
    sm->texture_free = *start + demand->texture_cycles;
    uint64_t in_l1 = min_u64(sm->settings->l1_latency, demand->texture_latency);
    return (int64_t)*start + demand->texture_latency - in_l1;
}

/* An instruction's lines are looked up at the pace of its busiest bank of tags. A line's bank is
 * the xor of the digits of its number. */
ALWAYS_INLINE double look_up_cycles(const struct sm *sm)
{
    const struct demand *demand = &sm->core.demand;
    unsigned banks = sm->settings->l1_tag_banks, counts[4] = {0};
    if (demand->touches.count < 2 || banks == 1)
        return (double)(int)(demand->touches.count * banks) * sm->design->tag_cycles;
    EACH_ITEM (touch, demand->touches) {
        l1_prefetch_set(&sm->l1, touch->line);
        counts[(__builtin_parity(touch->line & 0x55555555) |
                __builtin_parity(touch->line & 0xaaaaaaaa) << 1) &
               (banks - 1)]++;
    }
    return (double)(int)(max_u64(max_u64(counts[0], counts[1]), max_u64(counts[2], counts[3])) *
                         banks) *
           sm->design->tag_cycles;
}

/* Sends the core's demand through the unit, no earlier than `start`, which it moves to when the
 * instruction leaves its queue. Returns when its results are there. */
ALWAYS_INLINE struct token lsu_access(struct sm *sm, const struct bundle_plan *plan, unsigned slot,
                                      double *start)
{
    const struct settings *settings = sm->settings;
    const struct demand *demand = &sm->core.demand;
    struct warp_timing *timing = &sm->timing[slot];
    unsigned wavefronts = demand->wavefronts + demand->shared_wavefronts;
    double atomic_cycles = demand->shared_atomics * settings->shared_atomic_cycles;
    double bank_cycles = wavefronts * sm->design->wavefront_cycles + atomic_cycles;
    *start = later(*start, sm->lsu_free);
    if (unlikely(*start < sm->wgmma_until) && plan->fills_shared)
        timing->loads_done =
            max_u64(timing->loads_done, fill_beside_wgmma(sm, *start, bank_cycles));
    else if (unlikely(*start < sm->wgmma_until))
        *start += delay_beside_wgmma(sm, *start, bank_cycles);
    double tag_cycles = later(settings->lsu_interval, look_up_cycles(sm));
    double busy_cycles = later(tag_cycles, bank_cycles);
    sm->lsu_free = *start + busy_cycles;
    sm->view.access_cycles =
        plan->pipe == PIPE_GLOBAL ? (unsigned)busy_cycles : sm->view.access_cycles;
    sm->core.counters.l1_ticks += (int64_t)(busy_cycles * TICKS);
    sm->core.counters.shared_bank_conflicts +=
        demand->conflicts + demand->shared_atomics - (demand->shared_atomics > 0);
    sm->core.counters.shared_wavefronts += demand->shared_wavefronts + demand->shared_atomics;

    uint64_t begin = timing->last_access = (int64_t)*start;
    if (unlikely(demand->texture_latency))
        begin = pass_texture_unit(sm, start);
    uint64_t passes =
        (max_u64(wavefronts, 1) - 1) * settings->lsu_wavefront_latency + (int64_t)atomic_cycles;
    if (unlikely(demand->remote.count))
        timing->loads_done = max_u64(timing->loads_done, port_send(sm, timing, *start));
    if (!demand->touches.count) {
        uint64_t latency =
            wavefronts || demand->shared_atomics ? settings->shared_latency : plan->latency;
        struct token done = {begin + latency + passes, 0, STALL_SHORT_SCOREBOARD};
        /* A load with no active lanes still follows the loads before it. */
        return (plan->pipe == PIPE_GLOBAL && plan->loads_global) || demand->remote.count
                   ? (struct token){max_u64(done.time, timing->loads_done), timing->last_read,
                                    STALL_LONG_SCOREBOARD}
                   : done;
    }
    uint32_t made = sm->l1.made;
    sm->l1.found_under_way = false;
    for (const struct touch *touch = demand->touches.items, *end = touch + demand->touches.count;
         touch < end; touch++) {
        if (likely(sm->l1.as_on_card))
            l1_await(&sm->l1, timing, touch, l1_touch(sm, *touch, slot, begin, NULL), made);
        else
            l1_touch_lines(sm, *touch, slot, plan - sm->plans, begin, made);
    }
    timing->loads_done = max_u64(timing->loads_done, begin + settings->l1_latency + passes);
    if (plan->loads_global && (sm->l1.made != made || sm->l1.found_under_way)) {
        uint64_t lines = demand->touches.count;
        l1_hold_credits(sm, lines - min_u64(sm->l1.made - made, lines), begin);
        if (bank_cycles >= tag_cycles + 1 && !plan->fills_shared && !demand->texture_latency &&
            timing->last_read &&
            late_read_add(sm, slot, timing->loads_done, tag_cycles, bank_cycles))
            sm->lsu_free = *start + tag_cycles;
    }
    if (sm->l1.made != made)
        l1_schedule(sm);
    return (struct token){timing->loads_done, timing->last_read, STALL_LONG_SCOREBOARD};
}
