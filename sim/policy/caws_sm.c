/* SM-based criticality-aware scheduling: the warp that took longest in the profiling pass goes
 * first, whatever its block. */
#include "warpsim/policy.h"

static const char *const parameters[] = {"policy.patience", NULL};

static double criticality(const struct warpsim_view *view, unsigned slot)
{
    return (double)warpsim_warp(view, slot)->profiled_cycles;
}

static unsigned pick(const struct warpsim_view *view, uint64_t ready)
{
    uint64_t starved = warpsim_starved(view, ready, view->parameters[0]);
    return warpsim_best(view, starved ?: ready, criticality);
}

const struct warpsim_policy policy_caws_sm = {
    .version = WARPSIM_POLICY_VERSION,
    .name = "caws-sm",
    .pick = pick,
    .summary = "the most critical warp of the SM, from a profiling pass",
    .needs_profile = 1,
    .parameters = parameters,
};
