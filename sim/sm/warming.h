/* Keeping the host's caches warm. Between two of an SM's epochs, the other SMs push it out of them.
 * So it leaves a list of what it will need, which the SM that runs before it fetches little by
 * little. Only issue.c includes this. */
#pragma once

#include "sim/sm/sm.h"

/* A processor drops prefetches when many are under way, but not loads. */
ALWAYS_INLINE void preload(const void *start, size_t size)
{
    for (size_t byte = 0; byte < size; byte += CACHE_LINE)
        (void)((const volatile char *)start)[byte];
}

struct warmer {
    const char *const *next, *const *end;
    unsigned pace; /* for each cycle that is run */
};

ALWAYS_INLINE void warm(struct warmer *warmer, size_t count)
{
    for (const char *const *end = warmer->next + min_u64(count, warmer->end - warmer->next);
         warmer->next < end; warmer->next++)
        for (size_t byte = 0; byte < NEED_BYTES; byte += CACHE_LINE)
            __builtin_prefetch(*warmer->next + byte, 0, 2);
}

static struct warmer warmer_of(const struct sm *sm, const struct needs *needs)
{
    if (!needs)
        return (struct warmer){0};
    return (struct warmer){needs->places, needs->places + needs->count,
                           1 + needs->count / (sm->cycles_run + 16)};
}

/* What does not fit is left out. */
ALWAYS_INLINE void need(struct needs *needs, const void *start, size_t size)
{
    for (size_t byte = 0; byte < size && needs->count < MOST_NEEDS; byte += NEED_BYTES)
        needs->places[needs->count++] = (const char *)start + byte;
}

ALWAYS_INLINE uint64_t coming_registers(const struct sm *sm, const struct warp *warp)
{
    return sm->bundles[warp->seen.pc + warp->ahead].coming_registers;
}

ALWAYS_INLINE const char *register_of(const struct sm *sm, const struct warp *warp, unsigned number)
{
    return warp->state + program_offset(sm->run->grid.program, false, number);
}

/* At an epoch's end. */
static void list_needs(struct sm *sm, struct needs *needs)
{
    const struct l1 *l1 = &sm->l1;
    needs->count = 0;
    need(needs, sm, offsetof(struct core, fault));
    need(needs, &sm->design, offsetof(struct sm, timing) - offsetof(struct sm, design));
    need(needs, &sm->view, offsetof(struct sm, schedulers) - offsetof(struct sm, view));
    need(needs, sm->policy_states, sizeof *sm - offsetof(struct sm, policy_states));
    for (const struct scheduler *each = sm->schedulers;
         each < sm->schedulers + sm->settings->sm_schedulers; each++) {
        need(needs, each, offsetof(struct scheduler, queues));
        for (unsigned queue = 0; queue < COUNT_OF(each->queues); queue++)
            need(needs, &each->queues[queue][each->queue_heads[queue]], 1);
    }
    need(needs, sm->outboxes, sm->design->groups * sizeof *sm->outboxes);
    /* The requests that it has just sent will be answered, and about as many made. */
    size_t sent = l1->sent - l1->answered;
    need(needs, &l1->ring[l1->answered & l1->ring_mask], sent * sizeof *l1->ring);
    need(needs, &l1->ring[l1->made & l1->ring_mask], sent * sizeof *l1->ring);
    need(needs, &l1->links[l1->links_resolved & l1->link_mask], sent * sizeof *l1->links);
    need(needs, &l1->links[l1->links_made & l1->link_mask], sent * sizeof *l1->links);
    if (sm->tenant)
        need(needs, sm->tenant, sizeof *sm->tenant);
    if (sm->l1_sectors > l1->shape.sets)
        need(needs, l1->sets, l1->shape.sets * sizeof *l1->sets);

    /* One that has been ready for a whole epoch in vain will probably go on waiting. */
    uint64_t awake = sm->view.resident & sm->selected_slots, stuck = 0;
    EACH_BIT (slot, sm->after_epoch) {
        uint64_t wake = sm->wake[slot], end = sm->core.epoch_end;
        awake &= ~((uint64_t)(wake >= 2 * end - sm->core.epoch_start) << slot);
        stuck |= (uint64_t)(wake == end) << slot;
    }
    stuck &= ~sm->issuers;
    EACH_BIT (slot, awake)
        need(needs, &sm->timing[slot], 1);
    EACH_BIT (slot, awake & ~stuck) {
        need(needs, &sm->core.warps[slot], 1);
        need(needs, sm->timing[slot].tokens, 1);
    }
    sm->warm_slots = awake & ~sm->parked;
    EACH_BIT (slot, sm->warm_slots & ~stuck) {
        const struct warp *warp = &sm->core.warps[slot];
        need(needs, &warp->local, 1);
        need(needs, warp->state, 1);
        EACH_BIT (number, coming_registers(sm, warp))
            need(needs, register_of(sm, warp, number), 1);
    }
}

/* Of the warps that an answer has woken. Asking for them all at once is far quicker than missing on
 * each in turn. */
static void preload_registers(const struct sm *sm)
{
    EACH_BIT (slot, sm->lineup.slots & sm->selected_slots & ~sm->warm_slots & ~sm->starting) {
        const struct warp *warp = &sm->core.warps[slot];
        preload(warp->state, 1);
        EACH_BIT (number, coming_registers(sm, warp))
            preload(register_of(sm, warp, number), sizeof(row));
    }
}
