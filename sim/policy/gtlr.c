/* Greedy, then least recent: the warp that issued longest ago and, of those that never have, the
 * youngest. */
#include "warpsim/policy.h"

static unsigned pick(const struct warpsim_view *view, uint64_t ready)
{
    if (warpsim_last_in(view, ready))
        return view->last;
    /* The slot rides in the low bits, so that the search needs no branch. */
    uint64_t least = UINT64_MAX;
    WARPSIM_EACH_SLOT (slot, ready) {
        const struct warpsim_warp *warp = warpsim_warp(view, (unsigned)slot);
        uint64_t rank =
            warp->last_issue ? warp->last_issue + UINT32_MAX : UINT32_MAX - warp->arrival;
        uint64_t key = rank * WARPSIM_SLOTS + slot;
        least = key < least ? key : least;
    }
    return least % WARPSIM_SLOTS;
}

const struct warpsim_policy policy_gtlr = {
    .version = WARPSIM_POLICY_VERSION,
    .name = "gtlr",
    .pick = pick,
    .summary = "greedy, then least recently issued",
    .only_chooses = 1,
};
