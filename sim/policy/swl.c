/* Static warp limiting: gto among a scheduler's few oldest warps, so that their data stays in L1.
 * A warp at a barrier does not count, which lets the rest of its block catch up. */
#include "sim/policy/gto.h"

enum { LIMIT, PATIENCE };
static const char *const parameters[] = {"policy.swl_warps", "policy.patience", NULL};

struct state {
    uint64_t candidates; /* what `admitted` was chosen from */
    uint64_t admitted;
};

/* Those of `slots` that have work to do: they have not exited, and are not at a barrier. */
static uint64_t working(const struct warpsim_view *view, uint64_t slots)
{
    uint64_t found = 0;
    WARPSIM_EACH_SLOT (slot, slots & view->resident & ~view->at_barrier)
        found |= (uint64_t)(warpsim_warp(view, (unsigned)slot)->active != 0) << slot;
    return found;
}

static uint64_t admitted(const struct warpsim_view *view)
{
    struct state *state = view->state;
    uint64_t left = working(view, view->own);
    if (left == state->candidates)
        return state->admitted;
    *state = (struct state){.candidates = left};
    for (unsigned count = 0; left && count < view->parameters[LIMIT]; count++)
        left &= ~(UINT64_C(1) << warpsim_best(view, left, gto_age));
    return state->admitted = state->candidates & ~left;
}

static unsigned pick(const struct warpsim_view *view, uint64_t ready)
{
    uint64_t starved = warpsim_starved(view, ready, view->parameters[PATIENCE]);
    return gto_choice(view, starved ?: ready & admitted(view));
}

/* The slot's new tenant is younger than the old one was. */
static void warp_started(const struct warpsim_view *view, unsigned slot)
{
    (void)slot;
    *(struct state *)view->state = (struct state){0};
}

const struct warpsim_policy policy_swl = {
    .version = WARPSIM_POLICY_VERSION,
    .name = "swl",
    .pick = pick,
    .summary = "gto among the few oldest warps",
    .state_size = sizeof(struct state),
    .parameters = parameters,
    .warp_started = warp_started,
};
