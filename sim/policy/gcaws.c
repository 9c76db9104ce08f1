/* Greedy criticality-aware scheduling: stay with one warp until it stalls, then take the one that
 * is predicted to end last, from the work that its branches leave it and the time it has lost. */
#include "warpsim/policy.h"

static const char *const parameters[] = {"policy.patience", NULL};

struct state {
    int64_t work_left[WARPSIM_SLOTS]; /* in instructions, against that of a warp that starts */
    uint32_t lanes;                   /* of the instruction being issued */
};

static double criticality(const struct warpsim_view *view, unsigned slot)
{
    const struct state *state = view->state;
    const struct warpsim_warp *warp = warpsim_warp(view, slot);
    if (!warp->issued)
        return 0;
    double cycles_per_instruction = (double)(view->cycle - warp->started) / (double)warp->issued;
    uint64_t stalled = warp->last_issue - warp->started - warp->issued;
    return (double)state->work_left[slot] * cycles_per_instruction + (double)stalled;
}

static unsigned pick(const struct warpsim_view *view, uint64_t ready)
{
    struct state *state = view->state;
    ready = warpsim_starved(view, ready, view->parameters[0]) ?: ready;
    unsigned slot =
        warpsim_last_in(view, ready) ? view->last : warpsim_best(view, ready, criticality);
    state->lanes = warpsim_warp(view, slot)->active;
    return slot;
}

/* A jump back adds the loop's length. A jump forward saves what it skips, unless some
 * lanes stay. */
static void issued(const struct warpsim_view *view, unsigned slot, uint32_t pc, uint32_t taken,
                   uint32_t target)
{
    struct state *state = view->state;
    state->work_left[slot]--;
    if (taken && (target <= pc || taken == state->lanes))
        state->work_left[slot] += (int64_t)pc + 1 - target;
}

static void warp_started(const struct warpsim_view *view, unsigned slot)
{
    struct state *state = view->state;
    state->work_left[slot] = 0;
}

const struct warpsim_policy policy_gcaws = {
    .version = WARPSIM_POLICY_VERSION,
    .name = "gcaws",
    .pick = pick,
    .summary = "greedy, then the warp predicted to be most critical",
    .state_size = sizeof(struct state),
    .parameters = parameters,
    .warp_started = warp_started,
    .issued = issued,
};
