/* Least recently fetched. Fetch follows issue here, so this is the warp that issued longest ago. */
#include "warpsim/policy.h"

static double idleness(const struct warpsim_view *view, unsigned slot)
{
    return -(double)warpsim_warp(view, slot)->last_issue;
}

static unsigned pick(const struct warpsim_view *view, uint64_t ready)
{
    return warpsim_best(view, ready, idleness);
}

const struct warpsim_policy policy_lrf = {
    .version = WARPSIM_POLICY_VERSION,
    .name = "lrf",
    .pick = pick,
    .summary = "least recently fetched",
    .only_chooses = 1,
};
