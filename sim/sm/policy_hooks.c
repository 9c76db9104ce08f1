#include "sim/sm/policy_hooks.h"

_Static_assert(WAYS == WARPSIM_MOST_WAYS, "policies keep state for each way");

static enum warpsim_class next_class(const void *machine, unsigned slot)
{
    const struct sm *sm = machine;
    if (slot >= WARPSIM_SLOTS || !(sm->view.resident >> slot & 1) ||
        !sm->core.warps[slot].seen.active)
        return WARPSIM_OTHER;
    const struct bundle_plan *plan =
        &sm->tenant_of[slot]->run->plan->bundles[sm->core.warps[slot].seen.pc];
    switch (plan->pipe) {
    case PIPE_INT:
    case PIPE_UNIFORM: return WARPSIM_INTEGER;
    case PIPE_FP32:
    case PIPE_MULTIPLY: return WARPSIM_FLOAT;
    case PIPE_WIDE: return WARPSIM_WIDE;
    case PIPE_SFU: return WARPSIM_SPECIAL;
    case PIPE_BRANCH: return plan->effect == EFFECT_BARRIER ? WARPSIM_BARRIER : WARPSIM_BRANCH;
    case PIPE_SHARED: return WARPSIM_SHARED;
    case PIPE_GLOBAL: return plan->loads_global ? WARPSIM_LOAD : WARPSIM_STORE;
    default: return WARPSIM_OTHER;
    }
}

void sm_open_view(struct sm *sm)
{
    const struct active_policy *scheduler = sm->design->policies->in_role[ROLE_SCHEDULER];
    sm->view = (struct warpsim_view){
        .sm_state = sm_state_of(sm, scheduler),
        .parameters = scheduler->parameters,
        .warps = (const char *)sm->core.warps,
        .warp_size = sizeof(struct warp),
        .counters = sm->policy_counts,
        .sm = sm->core.index,
        .last_lines = sm->last_lines,
        .machine = sm,
        .next_class = next_class,
    };
    sm->activity = (struct activity_clock){.since = sm->first_cycle};
    sm->paused = 0;
}

static struct warpsim_view view_for(struct sm *sm, const struct active_policy *policy,
                                    unsigned scheduler)
{
    struct warpsim_view view = *sm_view(sm, scheduler);
    view.state = sm->policy_states[policy->index] + scheduler * scheduler_state_size(policy);
    view.sm_state = sm_state_of(sm, policy);
    view.parameters = policy->parameters;
    view.counters += policy->first_counter;
    return view;
}

static void advance_clock(struct activity_clock *clock, uint64_t cycle)
{
    cycle = max_u64(cycle, clock->since);
    clock->cycles[clock->current] += cycle - clock->since;
    clock->since = cycle;
}

/* A warp that is ready, but finds the queue to memory full, waits for memory too. */
void sm_note_activity(struct sm *sm)
{
    uint64_t working = sm->view.resident & ~sm->core.at_barrier & ~sm->leaving;
    uint64_t on_memory = sm->view.on_memory;
    EACH_BIT (slot, sm_ready_warps(sm))
        on_memory |= (uint64_t)(sm->timing[slot].pipe == PIPE_GLOBAL) << slot;
    advance_clock(&sm->activity, sm->core.now);
    sm->activity.current = !working               ? ACTIVITY_IDLE
                           : working & ~on_memory ? ACTIVITY_WORKING
                                                  : ACTIVITY_ON_MEMORY;
}

struct warpsim_view sm_view_of_blocks(struct sm *sm, const struct tenant *tenant, uint64_t cycle)
{
    struct warpsim_view view = view_for(sm, sm->design->policies->in_role[ROLE_DISPATCHER], 0);
    advance_clock(&sm->activity, cycle);
    view.cycle = cycle - sm->first_cycle;
    view.occupied = tenant->slots;
    view.most_blocks = tenant->run->grid.blocks_per_sm;
    view.blocks = view.most_blocks - bit_count(tenant->vacant);
    view.idle_cycles = sm->activity.cycles[ACTIVITY_IDLE];
    view.memory_cycles = sm->activity.cycles[ACTIVITY_ON_MEMORY];
    return view;
}

void sm_tell_warp_started(struct sm *sm, unsigned slot)
{
    if (sm->last_lines)
        sm->last_lines[slot].count = 0;
    EACH_POLICY (policy, sm->design->policies) {
        if (!policy->hooks.warp_started)
            continue;
        struct warpsim_view view = view_for(sm, policy, sm->timing[slot].scheduler);
        policy->hooks.warp_started(&view, slot);
    }
}

void sm_tell_issued(struct sm *sm, unsigned slot, uint32_t pc, uint32_t lanes)
{
    const struct demand *demand = &sm->core.demand;
    if (sm->last_lines && demand->touches.count) {
        struct warpsim_lines *last = &sm->last_lines[slot];
        last->count = min_u64(demand->touches.count, COUNT_OF(last->lines));
        for (unsigned i = 0; i < last->count; i++)
            last->lines[i] = demand->touches.items[i].line;
    }
    sm->view.issued_lanes = lanes;
    EACH_POLICY (policy, sm->design->policies) {
        if (!policy->hooks.issued)
            continue;
        struct warpsim_view view = view_for(sm, policy, sm->timing[slot].scheduler);
        policy->hooks.issued(&view, slot, pc, demand->taken, demand->target);
    }
}

void sm_tell_block_ended(struct sm *sm, const struct block *block)
{
    const struct active_policy *policy = sm->design->policies->in_role[ROLE_DISPATCHER];
    sm->paused &= ~block->slots;
    if (!policy || !policy->hooks.block_ended)
        return;
    struct warpsim_view view = sm_view_of_blocks(sm, sm->tenant, sm->core.now);
    policy->hooks.block_ended(&view, block->slots);
}

struct warpsim_access l1_access(const struct sm *sm, uint32_t line, struct touch touch,
                                unsigned slot, uint32_t pc)
{
    const struct active_policy *policy = sm->design->policies->in_role[ROLE_L1];
    const struct l1 *l1 = &sm->l1;
    uint32_t number = cache_set_of(&l1->shape, line);
    const struct cache_set *set = &l1->sets[number];
    uint32_t found = set_find(set, line);
    return (struct warpsim_access){
        .line = line,
        .slot = slot,
        .pc = pc,
        .is_store = touch.kind == TOUCH_WRITE,
        .missed = !found || touch.sectors & ~set->valid[lowest_bit(found)],
        .set = number,
        .ways = l1->shape.ways,
        .lines = set->lines,
        .recency = set->freshness,
        .set_state = l1->set_states + number * (policy ? policy->hooks.l1_set_state_size : 0),
    };
}

unsigned l1_ask_way(struct sm *sm, const struct warpsim_access *access, bool found, unsigned way)
{
    const struct active_policy *policy = sm->design->policies->in_role[ROLE_L1];
    if (!policy)
        return way;
    const struct warpsim_policy *hooks = &policy->hooks;
    struct warpsim_view view = view_for(sm, policy, sm->timing[access->slot].scheduler);
    if (found) {
        if (hooks->l1_hit)
            hooks->l1_hit(&view, access, way);
        return way;
    }
    if (hooks->l1_bypass && hooks->l1_bypass(&view, access))
        return L1_BYPASS;
    if (hooks->l1_victim && access->lines[way])
        way = hooks->l1_victim(&view, access);
    if (way >= access->ways) {
        sm->core.faulted = true;
        error_set(&sm->core.fault, ERROR_INPUT, "the L1 policy %s chose way %u of a set of %u",
                  hooks->name, way, access->ways);
        return L1_BYPASS;
    }
    if (hooks->l1_inserted)
        hooks->l1_inserted(&view, access, way);
    return way;
}

uint32_t l1_ask_prefetch(struct sm *sm, const struct warpsim_access *access)
{
    const struct active_policy *policy = sm->design->policies->in_role[ROLE_L1];
    if (!policy || !policy->hooks.l1_prefetch)
        return 0;
    struct warpsim_view view = view_for(sm, policy, sm->timing[access->slot].scheduler);
    uint64_t line = policy->hooks.l1_prefetch(&view, access);
    return line <= UINT32_MAX ? line : 0;
}
