/* Time on a chip, as a series of epochs. In each, the SMs run side by side and see nothing of each
 * other; an epoch is no longer than the least time in which one could affect another. */
#include <string.h>

#include "sim/device/clusters.h"
#include "sim/device/machine.h"

enum { MOST_SAMPLES = 2048 };

void chip_choose_epoch(struct chip *chip)
{
    const struct settings *settings = chip->design.settings;
    /* On a large GPU, very short epochs would cost much time for little gain: a block that replaces
     * another may then start a few cycles late. */
    uint64_t dispatch = max_u64(vacancy_cycles(settings), min_u64(settings->sm_count, 32));
    chip->epoch = min_u64(min_u64(settings->l2_latency, dispatch), LONGEST_EPOCH);
    EACH_ITEM (execution, chip->running)
        if ((*execution)->run.grid.cluster_blocks > 1)
            chip->epoch = min_u64(chip->epoch, settings->cluster_latency / 2);
}

static void list_busy_sms(struct chip *chip)
{
    chip->busy.count = 0;
    for (unsigned word = 0; word * 64 < chip->design.settings->sm_count; word++) {
        EACH_BIT (bit, chip->awake[word]) {
            struct sm *sm = chip->sms[word * 64 + bit];
            if (sm_is_busy(sm))
                *LIST_ADD(chip->busy) = sm;
            else
                chip->awake[word] &= ~(UINT64_C(1) << bit);
        }
    }
}

/* Those of the SM that the same worker is likely to run next, or NULL. */
static const struct needs *needs_after(const struct chip *chip, unsigned index)
{
    unsigned next = workers_next(chip->gpu->workers, index, chip->backwards);
    return next < chip->busy.count
               ? &chip->needs[chip->busy.items[next]->core.index][!chip->backwards]
               : NULL;
}

static struct sm_summary summary_of(const struct sm *sm)
{
    const struct core *core = &sm->core;
    return (struct sm_summary){core->journal.entries.count + (sm->l1.sent - sm->l1.answered) +
                                   (sm->copies.sent - sm->copies.answered),
                               sm->l1.sectors_read, sm->l1.sectors_written, sm->gpc,
                               core->driver_calls.count || sm->service_calls.count ||
                                   core->signals.count || sm->port.sent.count || core->faulted};
}

/* Each worker goes back and forth over its SMs, so that it starts an epoch with those which the
 * host's caches still hold. */
static void run_sm(void *context, unsigned index, unsigned worker)
{
    const struct chip *chip = context;
    struct sm *sm = chip->busy.items[index];
    sm->core.memo = (struct access_memo *)chip->gpu->memos.base + worker;
    sm->core.epoch_start = chip->cycle;
    sm->core.epoch_end = chip->cycle + chip->epoch;
    if (sm->timed)
        (*VECTOR_PICK(sm_run_timed, chip->gpu->width))(
            sm, needs_after(chip, index), &chip->needs[sm->core.index][chip->backwards]);
    else
        (*VECTOR_PICK(sm_run_functional, chip->gpu->width))(sm);
    chip->summaries[index] = summary_of(sm);
}

static void queue_service_calls(struct chip *chip, struct sm *sm)
{
    EACH_ITEM (call, sm->service_calls) {
        uint64_t start = max_u64(call->cycle, chip->service_free);
        chip->service_free = start + call->interval;
        sm->timing[call->slot].hold =
            (struct token){start + call->latency, 0, STALL_LONG_SCOREBOARD};
    }
    sm->service_calls.count = 0;
}

/* Calls to the driver and messages within clusters are served in one order. Returns the SM that
 * faulted first. */
static const struct sm *serve_in_order(struct chip *chip)
{
    const struct sm *faulted = NULL;
    for (size_t i = 0; i < chip->busy.count; i++) {
        if (!chip->summaries[i].needs_service)
            continue;
        struct sm *sm = chip->busy.items[i];
        struct core *core = &sm->core;
        EACH_ITEM (call, core->driver_calls) {
            sm_select_tenant_of(sm, call->deferred->warp->slot);
            driver_call_serve(chip, core, call);
        }
        core->driver_calls.count = 0;
        queue_service_calls(chip, sm);
        clusters_deliver(sm);
        if (core->faulted && (!faulted || (sm->timed && core->now < faulted->core.now)))
            faulted = sm;
    }
    return faulted;
}

static void sample_occupancy(struct execution *execution, uint64_t cycle)
{
    __typeof__(execution->result.timeline) *timeline = &execution->result.timeline;
    if (execution->epochs++ % execution->sample_every)
        return;
    unsigned warps = 0;
    EACH_ITEM (tenant, execution->tenants)
        warps += bit_count((*tenant)->sm->view.resident & (*tenant)->slots);
    *LIST_ADD(*timeline) =
        (struct occupancy_sample){cycle - execution->run.first_cycle,
                                  (double)warps / (double)execution->run.grid.settings->sm_count};
    if (timeline->count < MOST_SAMPLES)
        return;
    timeline->count /= 2;
    execution->sample_every *= 2;
    for (size_t i = 0; i < timeline->count; i++)
        timeline->items[i] = timeline->items[2 * i];
}

static void take_output(struct launch_result *result, struct text *output)
{
    LIST_RESERVE(result->output, output->length);
    memcpy(result->output.items + result->output.count, output->bytes, output->length);
    result->output.count += output->length;
    output->length = 0;
}

/* A launch ends when its blocks have, and all that they sent to L2 has been answered. */
static void take_stock(struct chip *chip, struct execution *execution)
{
    const struct grid *grid = &execution->run.grid;
    uint64_t instructions = 0, done = 0, triggered = 0, last_trigger = 0, last = 0;
    bool drained = true;
    clusters_take_stock(execution);
    EACH_ITEM (each, execution->tenants) {
        struct tenant *tenant = *each;
        instructions += tenant->counters.warp_instructions;
        done += tenant->blocks_done;
        triggered += tenant->blocks_triggered;
        last_trigger = max_u64(last_trigger, tenant->last_trigger);
        last = max_u64(last, tenant->last_cycle);
        drained = drained && done && tenant->sm->l1.answered >= tenant->last_request &&
                  tenant->sm->copies.answered >= tenant->last_copy;
        if (tenant->output.length)
            take_output(&execution->result, &tenant->output);
        if (grid->checker)
            check_epoch_ended(grid->checker, tenant->sm->core.index);
    }
    chip->instructions += instructions - execution->instructions;
    chip->blocks_done += done - execution->blocks_done;
    execution->instructions = instructions;
    execution->blocks_done = done;
    if (triggered == grid->blocks)
        execution->reached[MILESTONE_TRIGGER] = last_trigger;
    if (execution->draining && drained)
        execution->reached[MILESTONE_END] = last;
    else if (execution->run.observe.timeline && execution->blocks_placed)
        sample_occupancy(execution, chip->cycle);
    execution->draining = done == grid->blocks;
}

enum epoch_end chip_run_epoch(struct chip *chip, struct error *error)
{
    uint64_t end = chip->cycle + chip->epoch;
    if (!dispatch_blocks(chip, end, error))
        return EPOCH_FAILED;
    list_busy_sms(chip);
    workers_run(chip->gpu->workers, chip->busy.count, chip->backwards ^= true, run_sm, chip);
    standstill_before_stores(chip);
    exchange_mail(chip, end);
    const struct sm *faulted = serve_in_order(chip);
    chip->cycle = end;
    EACH_ITEM (execution, chip->running)
        take_stock(chip, *execution);
    if (faulted)
        *error = faulted->core.fault;
    if (faulted || !chip_may_go_on(chip, error))
        return EPOCH_FAILED;
    return standstill_reached(chip) ? EPOCH_STANDSTILL : EPOCH_GOES_ON;
}

bool chip_skip_idle(struct chip *chip, uint64_t limit)
{
    uint64_t length = chip->epoch, until = NEVER;
    EACH_ITEM (sm, chip->busy)
        if ((until = min_u64(until, sm_idle_until(*sm))) < chip->cycle + length)
            return true;
    bool sampled = false;
    EACH_ITEM (execution, chip->running) {
        if ((*execution)->draining)
            return true;
        sampled |= (*execution)->run.observe.timeline;
    }
    until = min_u64(until, dispatch_idle_until(chip));
    uint64_t target = min_u64(until, limit);
    if (!sampled && target > chip->cycle && target != NEVER)
        chip->cycle += (target - chip->cycle) / length * length;
    return until != NEVER;
}
