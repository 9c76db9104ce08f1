/* Compiler-guided greedy, then youngest. A yield keeps a warp from being ready in the
 * next cycle. */
#include "warpsim/policy.h"

static const char *const parameters[] = {"policy.patience", NULL};

static double youth(const struct warpsim_view *view, unsigned slot)
{
    return (double)warpsim_warp(view, slot)->arrival;
}

static unsigned pick(const struct warpsim_view *view, uint64_t ready)
{
    ready = warpsim_starved(view, ready, view->parameters[0]) ?: ready;
    return warpsim_last_in(view, ready) ? view->last : warpsim_best(view, ready, youth);
}

const struct warpsim_policy policy_cggty = {
    .version = WARPSIM_POLICY_VERSION,
    .name = "cggty",
    .pick = pick,
    .summary = "greedy, then youngest",
    .only_chooses = 1,
    .parameters = parameters,
};
