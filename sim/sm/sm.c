/* Making an SM, and setting it up for a launch. */
#include <string.h>

#include "sim/exec/toggles.h"
#include "sim/sm/policy_hooks.h"

enum { CONSTANT_LINES_BEHIND = 256 };

static struct small_cache small_cache_take(struct slab *state, uint64_t lines)
{
    lines = UINT64_C(1) << highest_bit(max_u64(lines, 1));
    return (struct small_cache){SLAB_TAKE(state, struct small_line, lines), lines - 1};
}

void l1_empty(struct l1 *l1)
{
    memset(l1->sets, 0, l1->shape.sets * sizeof *l1->sets);
}

static struct l1 l1_take(struct slab *state, const struct sm_design *design,
                         uint64_t carveout_bytes)
{
    const struct settings *settings = design->settings;
    uint64_t bytes = settings->l1_bytes -
                     min_u64(carveout_bytes + settings->l1_reserved_bytes, settings->l1_bytes);
    struct l1 l1 = {
        .shape = cache_shape_of(bytes, settings->l1_ways, settings->l1_line_bytes,
                                settings->l1_sector_bytes, settings->l1_index),
        .credits = min_u64(settings->l1_requests, max_u64(bytes / LINE_BYTES, WARP_LANES)),
        .read_cycles = SECTOR_BYTES / settings->l1_read_bytes,
        .write_cycles = SECTOR_BYTES / settings->l1_write_bytes,
    };
    if (settings->l1_hits_wait)
        l1.credit_of_hit =
            l1.credits / fmax(settings->l1_tag_lines, 1) / (double)settings->l1_requests;
    const struct active_policy *policy = design->policies->in_role[ROLE_L1];
    l1.set_states = slab_take(state, l1.shape.sets, policy ? policy->hooks.l1_set_state_size : 0);
    l1.as_on_card = !policy && l1.shape.sets && cache_is_usual(&l1.shape);
    l1.sets = SLAB_TAKE(state, struct cache_set, l1.shape.sets);
    return l1;
}

static void take_rings(struct l1 *l1, struct slab *state, const struct settings *settings)
{
    uint32_t size =
        2u << highest_bit(settings->l1_requests +
                          (settings->sm_schedulers * MOST_TOUCHES << l1->shape.line_shift) - 1);
    l1->ring = SLAB_TAKE(state, struct sm_request, size);
    l1->ring_mask = size - 1;
    l1->links = SLAB_TAKE(state, struct link, 2 * (size_t)size);
    l1->link_mask = 2 * size - 1;
}

/* SMs are dealt to the GPCs in turn; the last GPC may be smaller. */
unsigned gpc_of(const struct settings *settings, unsigned sm)
{
    unsigned gpcs = divide_up(settings->sm_count, settings->gpc_sms);
    unsigned dealt_to_all = gpcs * (settings->sm_count - (gpcs - 1) * settings->gpc_sms);
    return sm < dealt_to_all || gpcs == 1 ? sm % gpcs : (sm - dealt_to_all) % (gpcs - 1);
}

struct layout {
    char *policy_states[POLICY_ROLES];
    struct warpsim_lines *last_lines;
    struct l1 l1;
    struct small_cache constants, constants_behind;
};

static struct layout lay_out(struct slab *state, const struct sm_design *design,
                             uint64_t carveout_bytes)
{
    const struct settings *settings = design->settings;
    struct layout layout = {0};
    EACH_POLICY (policy, design->policies)
        layout.policy_states[policy->index] = slab_take(
            state, 1,
            scheduler_state_size(policy) * settings->sm_schedulers + policy->hooks.sm_state_size);
    if (design->policies->needs_lines)
        layout.last_lines = SLAB_TAKE(state, struct warpsim_lines, WARPSIM_SLOTS);
    layout.l1 = l1_take(state, design, carveout_bytes);
    layout.constants = small_cache_take(state, settings->constant_bytes / CONSTANT_LINE_BYTES);
    layout.constants_behind = small_cache_take(state, CONSTANT_LINES_BEHIND);
    take_rings(&layout.l1, state, settings);
    return layout;
}

struct sm *sm_take(struct slab *slab, const struct sm_design *design, unsigned index)
{
    struct slab largest = {0};
    lay_out(&largest, design, 0);
    struct sm *sm = SLAB_TAKE(slab, struct sm, 1);
    char *storage = slab_take(slab, 1, largest.used);
    if (!storage)
        return NULL;
    sm->design = design;
    sm->settings = design->settings;
    sm->policy = &design->policies->distinct->hooks;
    sm->storage = (struct slab){storage, largest.used};
    sm->core.index = index;
    sm->gpc = gpc_of(design->settings, index);
    sm->outboxes = alloc_aligned(design->groups * sizeof(struct outbox));
    return sm;
}

static void set_up_timing(struct sm *sm)
{
    unsigned schedulers = sm->settings->sm_schedulers;
    sm->storage.used = 0;
    struct layout layout = lay_out(&sm->storage, sm->design, sm->carveout_bytes);
    /* All that comes before the rings starts at zero. */
    memset(layout.policy_states[0], 0, (char *)layout.l1.ring - layout.policy_states[0]);
    memcpy(sm->policy_states, layout.policy_states, sizeof sm->policy_states);
    sm->last_lines = layout.last_lines;
    sm->l1 = layout.l1;
    sm->constants = layout.constants;
    sm->constants_behind = layout.constants_behind;
    for (unsigned i = 0; i < schedulers; i++)
        sm->schedulers[i] =
            (struct scheduler){.index = i,
                               .last = WARPSIM_NO_WARP,
                               .state = layout.policy_states[0] +
                                        i * scheduler_state_size(sm->design->policies->distinct)};
    memset(sm->own, 0, sizeof sm->own);
    sm_open_view(sm);
    sm->lineup.slots = sm->starting = sm->leaving = sm->after_epoch = sm->parked =
        sm->awaiting_group = 0;
    sm->lsu_free = sm->texture_free = sm->adu_free = sm->barrier_free = sm->wgmma_until =
        sm->fill_free = 0;
    sm->late_reads = (struct late_reads){0};
    sm->port = (struct port){.sent = {sm->port.sent.items, 0, sm->port.sent.capacity}};
}

static void forget_traffic(struct sm *sm)
{
    sm->l1 = (struct l1){0};
    copy_unit_clear(&sm->copies);
    completions_drop(&sm->completions, NULL);
}

void sm_set_up(struct sm *sm, const struct run *run)
{
    sm->set_up_for = run->grid.number;
    sm->carveout_bytes = run->occupancy.carveout_bytes;
    sm->timed = run->grid.timed;
    sm->first_cycle = sm->last_issue = sm->core.now = run->first_cycle;
    sm->core.issues_unsampled = sm->core.index % ISSUES_IN_A_SAMPLE;
    sm->core.accesses_unsampled = sm->core.index % ACCESSES_IN_A_SAMPLE;
    sm->blocks_started = sm->warps_started = sm->next_turn = 0;
    forget_traffic(sm);
    EACH_ITEM (tenant, sm->tenants)
        (*tenant)->last_copy = (*tenant)->last_request = 0;
    if (sm->timed)
        set_up_timing(sm);
}

void sm_clear(struct sm *sm)
{
    core_clear(&sm->core);
    sm->set_up_for = sm->taken_slots = sm->arrivals.count = sm->view.resident = 0;
    forget_traffic(sm);
    sm->has_mail = false;
    sm->service_calls.count = 0;
    for (unsigned group = 0; group < sm->design->groups; group++)
        sm->outboxes[group].requests.count = sm->outboxes[group].entries.count =
            sm->outboxes[group].merged_sectors = 0;
}

void sm_destroy(struct sm *sm)
{
    core_destroy(&sm->core);
    free(sm->port.sent.items);
    for (unsigned group = 0; group < sm->design->groups; group++) {
        free(sm->outboxes[group].requests.items);
        free(sm->outboxes[group].entries.items);
    }
    free(sm->outboxes);
    copy_unit_destroy(&sm->copies);
    free(sm->completions.heap.items);
    free(sm->completions.unanswered.items);
    free(sm->arrivals.items);
    free(sm->service_calls.items);
    free(sm->tenants.items);
}
