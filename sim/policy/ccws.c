/* Cache-conscious scheduling. A warp that misses a line which it had fetched itself has lost
 * locality, and its score rises. Warps line up by score, and those that the sum pushes past a
 * cutoff may not load, which leaves L1 to the others. gto chooses among what remains. */
#include <string.h>

#include "sim/policy/gto.h"

enum { THROTTLE, BASE_SCORE, VICTIM_TAGS, PATIENCE };
static const char *const parameters[] = {"policy.ccws_throttle", "policy.ccws_base_score",
                                         "policy.ccws_victim_tags", "policy.patience", NULL};

enum { WAYS = 8, MOST_SETS = 8 };

struct sm_state {
    uint64_t victims[WARPSIM_SLOTS][MOST_SETS][WAYS]; /* newest first; 0 is no line */
    uint64_t calm_at[WARPSIM_SLOTS]; /* when the score, falling by 1 a cycle, is at its base */
    uint64_t all_calm_at, victim_hits, instructions;
    /* The warps past the cutoff, which hold while these others do and until that cycle. */
    uint64_t barred, resident, at_barrier, valid_until;
};

static uint64_t *victim_set(const struct warpsim_view *view, unsigned slot, uint64_t line)
{
    struct sm_state *state = view->sm_state;
    return state
        ->victims[slot][line % (((unsigned)view->parameters[VICTIM_TAGS] + WAYS - 1) / WAYS)];
}

static void l1_evicted(const struct warpsim_view *view, unsigned slot, uint64_t line)
{
    uint64_t *set = victim_set(view, slot, line);
    memmove(set + 1, set, (WAYS - 1) * sizeof *set);
    set[0] = line;
}

static double cutoff(const struct warpsim_view *view)
{
    return view->parameters[BASE_SCORE] * __builtin_popcountll(view->resident);
}

static void raise_score(const struct warpsim_view *view, unsigned slot)
{
    struct sm_state *state = view->sm_state;
    double score = (double)++state->victim_hits / (double)state->instructions *
                   view->parameters[THROTTLE] * cutoff(view);
    double above_base = score - view->parameters[BASE_SCORE];
    state->calm_at[slot] = view->cycle + (above_base > 0 ? (uint64_t)above_base : 0);
    if (state->calm_at[slot] > state->all_calm_at)
        state->all_calm_at = state->calm_at[slot];
    state->valid_until = 0;
}

static void l1_missed(const struct warpsim_view *view, unsigned slot, uint64_t line)
{
    uint64_t *set = victim_set(view, slot, line);
    for (unsigned way = 0; way < WAYS; way++) {
        if (set[way] != line)
            continue;
        memmove(set + way, set + way + 1, (WAYS - 1 - way) * sizeof *set);
        set[WAYS - 1] = 0;
        raise_score(view, slot);
        return;
    }
}

static double excess(const struct warpsim_view *view, unsigned slot)
{
    const struct sm_state *state = view->sm_state;
    return state->calm_at[slot] > view->cycle ? (double)(state->calm_at[slot] - view->cycle) : 0;
}

/* A warp at a barrier stays out of the line, or it could hold back those that it waits for. */
static void line_up(const struct warpsim_view *view, struct sm_state *state)
{
    double sum = 0, limit = cutoff(view), lasts = (double)(state->all_calm_at - view->cycle);
    unsigned falling = 0;
    state->barred = view->resident & ~view->at_barrier;
    while (state->barred && sum < limit) {
        unsigned slot = warpsim_best(view, state->barred, excess);
        double own = excess(view, slot);
        state->barred &= ~(UINT64_C(1) << slot);
        sum += view->parameters[BASE_SCORE] + own;
        falling += own > 0;
        lasts = own > 0 ? own : lasts;
    }
    /* The line changes when a score reaches its base, or the sum falls below the cutoff. */
    if (state->barred && falling && (sum - limit) / falling < lasts)
        lasts = (sum - limit) / falling;
    state->valid_until = view->cycle + (uint64_t)lasts;
    state->resident = view->resident;
    state->at_barrier = view->at_barrier;
}

static uint64_t barred(const struct warpsim_view *view, struct sm_state *state)
{
    if (view->cycle >= state->all_calm_at)
        return 0;
    if (view->cycle >= state->valid_until || view->resident != state->resident ||
        view->at_barrier != state->at_barrier)
        line_up(view, state);
    return state->barred;
}

static unsigned pick(const struct warpsim_view *view, uint64_t ready)
{
    struct sm_state *state = view->sm_state;
    uint64_t loading = ready & view->before_load;
    uint64_t allowed = loading ? ready & ~(loading & barred(view, state)) : ready;
    unsigned slot =
        gto_choice(view, warpsim_starved(view, ready, view->parameters[PATIENCE]) ?: allowed);
    state->instructions += slot != WARPSIM_NO_WARP;
    return slot;
}

static void warp_started(const struct warpsim_view *view, unsigned slot)
{
    struct sm_state *state = view->sm_state;
    memset(state->victims[slot], 0, sizeof state->victims[slot]);
    state->calm_at[slot] = state->valid_until = 0;
}

const struct warpsim_policy policy_ccws = {
    .version = WARPSIM_POLICY_VERSION,
    .name = "ccws",
    .pick = pick,
    .summary = "gto, holding back loads while warps lose their lines in L1",
    .sm_state_size = sizeof(struct sm_state),
    .parameters = parameters,
    .warp_started = warp_started,
    .l1_missed = l1_missed,
    .l1_evicted = l1_evicted,
};
