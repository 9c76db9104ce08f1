/* A warp scheduling policy. The simulator works out which warps can issue; a policy only chooses.
 * A plug-in defines `const struct warpsim_policy warpsim_policy`.
 *
 * Structures only grow at their ends, and warps are reached through warpsim_warp(), so a plug-in
 * built against an earlier version keeps working. SMs run on several host threads: keep all that
 * changes in `state` and `sm_state`. */
#ifndef WARPSIM_POLICY_H
#define WARPSIM_POLICY_H

#include <stddef.h>
#include <stdint.h>

#define WARPSIM_POLICY_VERSION 1
#define WARPSIM_SLOTS 64    /* a set of warps is a mask with one bit for each slot of the SM */
#define WARPSIM_NO_WARP 255 /* from pick: issue nothing in this cycle */

struct warpsim_warp {
    uint64_t arrival;       /* order of arrival on the SM, from 1: lower is older */
    uint64_t block_arrival; /* the same for its block */
    uint64_t last_yield;    /* like last_issue, when it offered the scheduler to others */
    uint64_t block;         /* its block's index in the grid */
    uint64_t started;       /* the cycle of its arrival */
    uint64_t last_issue;    /* 1 + the cycle of its latest issue; 0 before the first */
    uint64_t issued;        /* instructions so far */
    /* With `needs_profile`: its cycles, and its block's longest, in an earlier run under rr. */
    uint64_t profiled_cycles, profiled_block_cycles;
    uint32_t pc;     /* its next instruction, counted from 0 */
    uint32_t active; /* the lanes that will run it */
};

struct warpsim_view {
    uint64_t cycle;
    uint64_t resident;        /* the SM's warps that have not finished */
    uint64_t own;             /* the slots of this scheduler */
    uint64_t at_barrier;      /* waiting for the rest of their block */
    uint64_t on_memory;       /* waiting for global or local memory, a barrier aside */
    uint64_t before_load;     /* their next instruction loads from global or local memory */
    unsigned last;            /* the slot that this scheduler issued last, or WARPSIM_NO_WARP */
    uint64_t last_arrival;    /* that warp's arrival: a slot's next tenant has another */
    void *state;              /* `state_size` zeroed bytes, for this scheduler */
    void *sm_state;           /* `sm_state_size` zeroed bytes, shared by the SM's schedulers */
    const double *parameters; /* the values of the policy's `parameters`, in order */
    const char *warps;
    size_t warp_size;
    /* May be waiting for another warp in a loop: since their last ordinary global load, they have
     * slept, or read by an atomic or a volatile load. */
    uint64_t polling;
};

static inline const struct warpsim_warp *warpsim_warp(const struct warpsim_view *view,
                                                      unsigned slot)
{
    return (const struct warpsim_warp *)(const void *)(view->warps + slot * view->warp_size);
}

struct warpsim_policy {
    unsigned version; /* WARPSIM_POLICY_VERSION */
    const char *name;

    /* Returns a slot of `ready`, which is never empty, or WARPSIM_NO_WARP. */
    unsigned (*pick)(const struct warpsim_view *view, uint64_t ready);

    /* All of the rest is optional. */
    const char *summary;
    size_t state_size, sm_state_size;
    int needs_profile;
    const char *const *parameters; /* keys of numeric settings; NULL ends the list */
    void (*warp_started)(const struct warpsim_view *view, unsigned slot);
    /* After an issue: `pc` is the instruction, and `taken` the lanes that jumped to `target`. */
    void (*issued)(const struct warpsim_view *view, unsigned slot, uint32_t pc, uint32_t taken,
                   uint32_t target);
    /* A load of `slot` missed `line` in L1; a line that `slot` had fetched was evicted. */
    void (*l1_missed)(const struct warpsim_view *view, unsigned slot, uint64_t line);
    void (*l1_evicted)(const struct warpsim_view *view, unsigned slot, uint64_t line);
    /* A promise that pick always returns a warp and changes nothing, so it need not be asked when
     * only one is ready. */
    int only_chooses;
};

/* What a plug-in defines. */
#ifdef __cplusplus
extern "C" {
#endif
extern __attribute__((visibility("default"))) const struct warpsim_policy warpsim_policy;
#ifdef __cplusplus
}
#endif

/* Visits each slot of a mask: `WARPSIM_EACH_SLOT(slot, ready) { ... }`. */
#define WARPSIM_EACH_SLOT(slot, mask)                                       \
    for (uint64_t slot##_left = (mask), slot = 0;                           \
         slot##_left && (slot = (uint64_t)__builtin_ctzll(slot##_left), 1); \
         slot##_left &= slot##_left - 1)

/* The slot of `slots` with the highest score; of equals, the oldest. */
static inline unsigned warpsim_best(const struct warpsim_view *view, uint64_t slots,
                                    double (*score)(const struct warpsim_view *, unsigned slot))
{
    unsigned best = WARPSIM_NO_WARP;
    double highest = 0;
    WARPSIM_EACH_SLOT (slot, slots) {
        double own = score(view, (unsigned)slot);
        if (best == WARPSIM_NO_WARP || own > highest ||
            (own == highest &&
             warpsim_warp(view, (unsigned)slot)->arrival < warpsim_warp(view, best)->arrival)) {
            best = (unsigned)slot;
            highest = own;
        }
    }
    return best;
}

/* Whether the warp that issued last is among `slots`, as a greedy policy asks. */
static inline int warpsim_last_in(const struct warpsim_view *view, uint64_t slots)
{
    return view->last != WARPSIM_NO_WARP && (slots >> view->last & 1) &&
           warpsim_warp(view, view->last)->arrival == view->last_arrival;
}

/* Those of `slots` that have not issued for more than `patience` cycles while some warp of the SM
 * polls, or for 256 times as long otherwise; none if `patience` is 0. Letting them go first keeps
 * warps that spin on a lock from shutting out the one that holds it. */
static inline uint64_t warpsim_starved(const struct warpsim_view *view, uint64_t slots,
                                       double patience)
{
    uint64_t limit = (uint64_t)patience * (view->polling ? 1 : 256), starved = 0;
    WARPSIM_EACH_SLOT (slot, limit && view->cycle > limit ? slots : 0) {
        const struct warpsim_warp *warp = warpsim_warp(view, (unsigned)slot);
        uint64_t since = warp->last_issue ? warp->last_issue : warp->started;
        starved |= (uint64_t)(view->cycle > since + limit) << slot;
    }
    return starved;
}

#endif
