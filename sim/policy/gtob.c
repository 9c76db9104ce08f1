/* Greedy, then oldest block: what an H100 does. Within that block, the warp that yielded longest
 * ago goes first and, of those that never have, the youngest. */
#include "warpsim/policy.h"

enum { CYCLE_BITS = 36 };

static unsigned pick(const struct warpsim_view *view, uint64_t ready)
{
    if (warpsim_last_in(view, ready))
        return view->last;
    /* One number orders the warps, with the slot in its low bits, so the search needs no branch. */
    uint64_t least = UINT64_MAX,
             first_block = warpsim_warp(view, (unsigned)__builtin_ctzll(ready))->block_arrival;
    WARPSIM_EACH_SLOT (slot, ready) {
        const struct warpsim_warp *warp = warpsim_warp(view, (unsigned)slot);
        uint64_t block = warp->block_arrival - first_block + (UINT64_C(1) << 21);
        uint64_t key =
            ((block << CYCLE_BITS) + warp->last_yield) * WARPSIM_SLOTS + (WARPSIM_SLOTS - 1 - slot);
        least = key < least ? key : least;
    }
    return WARPSIM_SLOTS - 1 - least % WARPSIM_SLOTS;
}

const struct warpsim_policy policy_gtob = {
    .version = WARPSIM_POLICY_VERSION,
    .name = "gtob",
    .pick = pick,
    .summary = "greedy, then oldest block",
    .only_chooses = 1,
};
