/* Two-level round-robin: a scheduler's slots form fixed groups, and one group leads until all its
 * warps wait for something long. The groups then reach their loads at different times. */
#include "warpsim/policy.h"

enum { GROUP_WARPS, PATIENCE };
static const char *const parameters[] = {"policy.two_level_warps", "policy.patience", NULL};

struct state {
    uint64_t own; /* the slots that the groups were made from */
    uint64_t members[WARPSIM_SLOTS];
    uint64_t after_last[WARPSIM_SLOTS]; /* the slots after the one that a group issued last */
    unsigned groups, leader;
};

static void form_groups(const struct warpsim_view *view, struct state *state)
{
    unsigned size = (unsigned)view->parameters[GROUP_WARPS], place = 0;
    state->own = view->own;
    state->groups = 0;
    WARPSIM_EACH_SLOT (slot, view->own) {
        if (place++ % size == 0)
            state->members[state->groups++] = 0;
        state->members[state->groups - 1] |= UINT64_C(1) << slot;
    }
}

/* The first group from the leader on that holds one of `slots`, which is not empty. */
static unsigned first_group_with(const struct state *state, uint64_t slots)
{
    unsigned group = state->leader % state->groups;
    while (!(state->members[group] & slots))
        group = (group + 1) % state->groups;
    return group;
}

static unsigned pick(const struct warpsim_view *view, uint64_t ready)
{
    struct state *state = view->state;
    if (state->own != view->own)
        form_groups(view, state);
    uint64_t busy = view->resident & ~view->on_memory & ~view->at_barrier;
    state->leader = first_group_with(state, busy | ready);

    /* The other groups may use a cycle that the leader cannot. */
    ready = warpsim_starved(view, ready, view->parameters[PATIENCE]) ?: ready;
    unsigned group = first_group_with(state, ready);
    ready &= state->members[group];
    unsigned slot = (unsigned)__builtin_ctzll(ready & state->after_last[group] ?: ready);
    state->after_last[group] = UINT64_MAX << slot << 1;
    return slot;
}

const struct warpsim_policy policy_two_level = {
    .version = WARPSIM_POLICY_VERSION,
    .name = "two-level",
    .pick = pick,
    .summary = "round-robin within groups that take turns",
    .state_size = sizeof(struct state),
    .parameters = parameters,
};
