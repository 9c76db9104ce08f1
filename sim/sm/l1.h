/* L1: looking lines up, and asking L2 for what is missing. */
#pragma once

#include "sim/sm/policy_hooks.h"

static inline uint32_t l1_request(struct sm *sm, struct touch touch, uint64_t time)
{
    struct l1 *l1 = &sm->l1;
    if (touch.kind == TOUCH_WRITE)
        touch.scattered = (touch.line ^ l1->last_line) >= DRAM_ROW_LINES;
    l1->last_line = touch.line;
    l1->ring[++l1->made & l1->ring_mask] = (struct sm_request){time, touch, sm->tenant};
    return sm->tenant->last_request = l1->made;
}

ALWAYS_INLINE bool l1_remembers(const struct l1 *l1, uint32_t request)
{
    return request > l1->past.requests && l1->made - request <= l1->ring_mask;
}

ALWAYS_INLINE bool l1_is_under_way(const struct l1 *l1, uint32_t request, uint64_t time)
{
    return request > l1->answered ||
           (l1_remembers(l1, request) && l1->ring[request & l1->ring_mask].time > time);
}

/* If any line of a load has yet to come, its hits wait among the misses, by a request for no
 * sectors. Those that are looked up together take one of l1.requests, which may be less than a
 * credit. */
static inline void l1_hold_credits(struct sm *sm, unsigned hits, uint64_t time)
{
    for (sm->l1.credit_held += (float)hits * sm->l1.credit_of_hit; sm->l1.credit_held >= 1;
         sm->l1.credit_held--)
        l1_request(sm, (struct touch){sm->l1.last_line}, time);
}

/* Half of the links are kept for warps' own requests, which never need more. */
ALWAYS_INLINE void add_link(struct l1 *l1, uint32_t *chain, uint32_t request, bool own)
{
    if (!own && l1->links_made - l1->links_resolved > l1->link_mask / 2)
        return;
    l1->links[++l1->links_made & l1->link_mask] = (struct link){0, request, *chain};
    *chain = l1->links_made;
}

/* Here and below, `access` is NULL while L1 is as on the card, which leaves only the quick code. */
ALWAYS_INLINE unsigned l1_claim(struct sm *sm, struct cache_set *set, uint32_t line, unsigned slot,
                                const struct warpsim_access *access)
{
    uint32_t found = set_find(set, line);
    unsigned way = found ? lowest_bit(found) : set_oldest(set, access ? access->ways : WAYS, NULL);
    if (access && (way = l1_ask_way(sm, access, found, way)) == L1_BYPASS)
        return way;
    if (!found) {
        const struct warpsim_policy *policy = sm->policy;
        if (unlikely(policy->l1_evicted) && set->lines[way])
            policy->l1_evicted(sm_view(sm, sm->timing[slot].scheduler), set->owner[way],
                               set->lines[way]);
        set->lines[way] = line;
        set->owner[way] = slot;
        set->valid[way] = set->dirty[way] = set->filled[way] = 0;
    }
    set_use(set, way);
    return way;
}

/* Adds a store to a recent one that covers its sectors, as when the members of a structure are
 * written one by one. Returns that request, or 0. */
static inline uint32_t l1_join_store(struct sm *sm, struct touch touch)
{
    struct l1 *l1 = &sm->l1;
    uint64_t reach = min_u64(sm->settings->l1_merge_requests, l1->made - l1->sent);
    for (uint32_t number = l1->made; reach--; number--) {
        struct touch *earlier = &l1->ring[number & l1->ring_mask].touch;
        if (earlier->line == touch.line && earlier->kind == TOUCH_WRITE &&
            !(touch.sectors & ~earlier->sectors)) {
            earlier->words |= touch.words;
            return number;
        }
    }
    return 0;
}

ALWAYS_INLINE bool l1_is_skipped(const struct l1 *l1, struct touch touch)
{
    return touch.kind == TOUCH_ATOMIC || touch.kind == TOUCH_READ_UNCACHED ||
           touch.kind == TOUCH_COPY || !l1->shape.sets;
}

/* Looks up one line, and asks L2 for what it must. Returns the request that the data waits for.
 * Stores are written through, and `dirty` marks the sectors that they have touched. */
ALWAYS_INLINE uint32_t l1_touch(struct sm *sm, struct touch touch, unsigned slot, uint64_t time,
                                const struct warpsim_access *access)
{
    struct l1 *l1 = &sm->l1;
    struct counters *counters = &sm->core.counters;
    counters->l1_sectors += bit_count(touch.sectors);
    if (l1_is_skipped(l1, touch))
        return l1_request(sm, touch, time);

    uint32_t line = access ? access->line : touch.line;
    struct cache_set *set = &l1->sets[access ? access->set : cache_usual_set_of(&l1->shape, line)];
    unsigned way = l1_claim(sm, set, line, slot, access);
    if (access && way == L1_BYPASS)
        return l1_request(sm, touch, time);
    if (touch.kind == TOUCH_WRITE) {
        counters->l1_hit_sectors += bit_count(touch.sectors & (set->valid[way] | set->dirty[way]));
        uint32_t joined = set->dirty[way] & touch.sectors ? l1_join_store(sm, touch) : 0;
        set->dirty[way] |= touch.sectors;
        set->valid[way] |= whole_sectors(touch.words);
        return joined ? joined : l1_request(sm, touch, time);
    }
    counters->l1_hit_sectors += bit_count(touch.sectors & set->valid[way]);
    touch.sectors &= ~set->valid[way];
    if (touch.sectors) {
        if (access)
            touch.sectors = cache_fetched(&l1->shape, touch.sectors) & ~set->valid[way];
        set->valid[way] |= touch.sectors;
        set->filled[way] = l1_request(sm, touch, time);
        if (unlikely(sm->policy->l1_missed))
            sm->policy->l1_missed(sm_view(sm, sm->timing[slot].scheduler), slot, line);
    } else if (l1_is_under_way(l1, set->filled[way], time)) {
        l1->found_under_way = true;
    }
    return set->filled[way];
}

/* Has a warp wait for a request. Those after `made` are its instruction's own. */
ALWAYS_INLINE void l1_await(struct l1 *l1, struct warp_timing *timing, const struct touch *touch,
                            uint32_t request, uint32_t made)
{
    if (request > l1->answered)
        add_link(l1, touch->answered ? &timing->last_read : &timing->last_write, request,
                 request > made);
    else if (l1_remembers(l1, request))
        timing->loads_done = max_u64(timing->loads_done, l1->ring[request & l1->ring_mask].time);
}

/* Fetches the line that the policy names after a load, if it is absent and a credit is free. */
static inline void l1_prefetch(struct sm *sm, const struct warpsim_access *load, uint64_t time)
{
    struct l1 *l1 = &sm->l1;
    uint32_t line = l1_ask_prefetch(sm, load), shift = l1->shape.line_shift;
    if (!line || l1->made - l1->answered >= l1->credits)
        return;
    struct touch touch = {line >> shift, .kind = TOUCH_READ, .answered = true,
                          .sectors = cache_sectors_of(&l1->shape, line & low_bits(shift))};
    struct warpsim_access access = l1_access(sm, line, touch, load->slot, load->pc);
    access.is_prefetch = true;
    struct cache_set *set = &l1->sets[access.set];
    unsigned way = set_find(set, line) ? L1_BYPASS : l1_claim(sm, set, line, load->slot, &access);
    if (way == L1_BYPASS)
        return;
    set->valid[way] = touch.sectors;
    set->filled[way] = l1_request(sm, touch, time);
}

/* l1_touch and l1_await for any shape and policy. A touch may then cover several lines. */
static __attribute__((noinline, unused)) void l1_touch_lines(struct sm *sm, struct touch whole,
                                                             unsigned slot, uint32_t pc,
                                                             uint64_t time, uint32_t made)
{
    struct l1 *l1 = &sm->l1;
    if (l1_is_skipped(l1, whole)) {
        l1_await(l1, &sm->timing[slot], &whole, l1_touch(sm, whole, slot, time, NULL), made);
        return;
    }
    for (unsigned part = 0; part < 1u << l1->shape.line_shift; part++) {
        struct touch touch = cache_part_of(&l1->shape, whole, part);
        if (!touch.sectors)
            continue;
        struct warpsim_access access =
            l1_access(sm, touch.line << l1->shape.line_shift | part, touch, slot, pc);
        l1_await(l1, &sm->timing[slot], &touch, l1_touch(sm, touch, slot, time, &access), made);
        if (!access.is_store)
            l1_prefetch(sm, &access, time);
    }
}
