/* The warp that has fetched the fewest instructions. Fetch follows issue here, so issues count. */
#include "warpsim/policy.h"

static const char *const parameters[] = {"policy.fair_from_minimum", NULL};

struct state {
    uint64_t head_start[WARPSIM_SLOTS];
};

static double arrears(const struct warpsim_view *view, unsigned slot)
{
    const struct state *state = view->state;
    return -(double)(state->head_start[slot] + warpsim_warp(view, slot)->issued);
}

static unsigned pick(const struct warpsim_view *view, uint64_t ready)
{
    return warpsim_best(view, ready, arrears);
}

/* Starting at zero lets a new block take over the scheduler until it has caught up. */
static void warp_started(const struct warpsim_view *view, unsigned slot)
{
    struct state *state = view->state;
    uint64_t others = view->resident & view->own & ~(UINT64_C(1) << slot);
    state->head_start[slot] =
        view->parameters[0] && others ? (uint64_t)-arrears(view, pick(view, others)) : 0;
}

const struct warpsim_policy policy_fair = {
    .version = WARPSIM_POLICY_VERSION,
    .name = "fair",
    .pick = pick,
    .summary = "fewest instructions fetched",
    .only_chooses = 1,
    .state_size = sizeof(struct state),
    .parameters = parameters,
    .warp_started = warp_started,
};
