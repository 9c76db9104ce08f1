/* A load that misses leaves the load/store unit once its lines are looked up, and makes its passes
 * through the banks when they have come. Warps queue for that, and share the banks evenly with the
 * instructions that hit. A warp pays for all its late reads when it first needs one of them. */
#pragma once

#include "sim/sm/sm.h"

/* False if L1 has no room to remember the load, which then holds the unit as a hit does. */
static inline bool late_read_add(struct sm *sm, unsigned slot, uint64_t time, double tag_cycles,
                                 double bank_cycles)
{
    struct late_reads *late = &sm->late_reads;
    if (late->total * tag_cycles >= (double)(int64_t)sm->settings->l1_requests * bank_cycles)
        return false;
    if (!(late->owing >> slot & 1))
        late->first[slot] = time;
    late->owing |= UINT64_C(1) << slot;
    late->cycles[slot] += (unsigned)(bank_cycles - tag_cycles);
    late->total += (unsigned)(bank_cycles - tag_cycles);
    return true;
}

static inline void late_reads_drop(struct late_reads *late, unsigned slot)
{
    late->owing &= ~(UINT64_C(1) << slot);
    late->total -= late->cycles[slot];
    late->cycles[slot] = 0;
}

/* Whether a bundle uses the result of a late read. */
static inline bool late_read_is_needed(const struct sm *sm, const struct bundle_plan *plan,
                                       unsigned slot)
{
    for (unsigned i = 0; i < plan->waits; i++) {
        struct token token = sm->timing[slot].tokens[sm->plan_tokens[plan->tokens + i]];
        if (token.link && token.time >= sm->late_reads.first[slot])
            return true;
    }
    return false;
}

/* Gives the banks to the first warp in the queue, and wakes it when it is done. */
static inline void late_reads_serve(struct sm *sm)
{
    struct late_reads *late = &sm->late_reads;
    unsigned slot = late->queue[late->head % WARPSIM_SLOTS], cycles = late->cycles[slot];
    double now = (double)(int64_t)sm->core.now;
    uint64_t hits = (int64_t)(occupy(&sm->lsu_free, now, cycles) - now);
    late_reads_drop(late, slot);
    sm_wake_at(sm, slot, sm->core.now + cycles + min_u64(hits, cycles));
}

/* A warp wakes to join the queue, and again to leave it. True the second time. */
static inline bool late_reads_wake(struct sm *sm, unsigned slot)
{
    struct late_reads *late = &sm->late_reads;
    bool leaves = !(late->owing >> slot & 1);
    if (leaves) {
        late->waiting &= ~(UINT64_C(1) << slot);
        late->head++;
    } else {
        sm->view.on_memory |= UINT64_C(1) << slot;
        late->queue[late->tail++ % WARPSIM_SLOTS] = slot;
    }
    if (leaves ? late->head != late->tail : late->head + 1 == late->tail)
        late_reads_serve(sm);
    return leaves;
}
