/* Greedy, then oldest: stay with one warp until it stalls, then take the oldest. */
#include "sim/policy/gto.h"

static const char *const parameters[] = {"policy.patience", NULL};

static unsigned pick(const struct warpsim_view *view, uint64_t ready)
{
    return gto_choice(view, warpsim_starved(view, ready, view->parameters[0]) ?: ready);
}

const struct warpsim_policy policy_gto = {
    .version = WARPSIM_POLICY_VERSION,
    .name = "gto",
    .pick = pick,
    .summary = "greedy, then oldest",
    .parameters = parameters,
};
