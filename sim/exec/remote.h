/* Accesses to the shared memory of another block of the cluster. Like those to global memory, they
 * go by way of the SM's journal. Only access.c includes this. */
#pragma once

#include "sim/exec/global.h"

static void signal_remote(struct core *core, const struct step *step, const struct access *access)
{
    EACH_BIT (lane, access->shape->lanes)
        cluster_signal(core, access->owner, access->offset + access->shape->offsets[lane],
                       lane_u64(core, step->op.src[0], lane),
                       core->now + core->grid->settings->cluster_latency / 2);
}

/* Data travels a sector at a time. A load's request is one more packet for each line, and so is an
 * atomic's unless it fits beside a single sector. */
static void count_packets(struct core *core, const struct step *step, enum use use,
                          const struct access *access)
{
    struct remote_demand demand = {access->owner->core};
    EACH_LINE(group, access->shape)
    {
        unsigned sectors = bit_count(group->sectors);
        demand.requests += use == USE_LOAD ? 1 : sectors + (use == USE_ATOMIC && sectors > 1);
        demand.replies += use == USE_STORE ? 0 : sectors;
    }
    if (use == USE_ATOMIC && step->op.operation.variant != VARIANT_MBARRIER)
        demand.atomics = busiest_bank(access->shape, WARP_LANES, UINT32_MAX, true);
    *LIST_ADD(core->demand.remote) = demand;
}

static __attribute__((noinline)) void access_remote(struct core *core, const struct step *step,
                                                    enum use use, const struct access *access)
{
    if (core->grid->timed)
        count_packets(core, step, use, access);
    if (step->op.operation.variant == VARIANT_MBARRIER) {
        signal_remote(core, step, access);
    } else if (use == USE_STORE) {
        journal_store(core, &step->transfer, access);
    } else {
        defer_access(core, step, use, access);
    }
}
