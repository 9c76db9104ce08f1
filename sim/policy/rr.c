/* Loose round-robin: the first ready warp after the one that issued last. */
#include "warpsim/policy.h"

static unsigned pick(const struct warpsim_view *view, uint64_t ready)
{
    uint64_t after = view->last == WARPSIM_NO_WARP ? 0 : ready & (UINT64_MAX << view->last << 1);
    return (unsigned)__builtin_ctzll(after ? after : ready);
}

const struct warpsim_policy policy_rr = {
    .version = WARPSIM_POLICY_VERSION,
    .name = "rr",
    .pick = pick,
    .summary = "loose round-robin",
    .only_chooses = 1,
};
