/* What an issued instruction takes from its scheduler's pipes, and when its results arrive. */
#pragma once

#include "isa/mbarrier.h"
#include "sim/sm/lsu.h"
#include "sim/sm/waits.h"

/* These two keep a scheduler from issuing, from the next cycle to before `until`. */
ALWAYS_INLINE void close_dispatch(struct sm *sm, struct scheduler *scheduler, uint64_t until)
{
    scheduler->dispatch_opens = max_u64(scheduler->dispatch_opens, until);
    lineup_hold(&sm->lineup, gates_of(scheduler->index, 0), SCHEDULER_BITS,
                sm->core.now + 1 - sm->core.epoch_start, in_epoch(sm, until),
                &sm->lineup.conflicted);
}

ALWAYS_INLINE void close_pipe(struct sm *sm, struct scheduler *scheduler, enum pipe pipe,
                              uint64_t until)
{
    scheduler->pipe_opens[pipe] = max_u64(scheduler->pipe_opens[pipe], until);
    lineup_hold(&sm->lineup, gates_of(scheduler->index, pipe), SCHEDULER_BITS | PIPE_BITS,
                sm->core.now + 1 - sm->core.epoch_start, in_epoch(sm, until),
                &sm->lineup.throttled);
}

static inline enum stall throttle_of(enum pipe pipe)
{
    /* A table, since the next pipe is hard to predict. */
    static const enum stall reasons[PIPE_COUNT] = {[0 ... FIRST_QUEUE - 1] = STALL_MATH_THROTTLE,
                                                   [FIRST_QUEUE... PIPE_SHARED] =
                                                       STALL_MIO_THROTTLE,
                                                   [PIPE_GLOBAL] = STALL_LG_THROTTLE};
    return reasons[pipe];
}

/* Returns the cycles by which the instruction is late. */
ALWAYS_INLINE unsigned read_operands(const struct sm *sm, struct scheduler *scheduler,
                                     unsigned operands)
{
    uint64_t now = sm->core.now;
    /* Memory instructions read their operands through the same ports, and give way. */
    scheduler->operands_sent += (uint64_t)(scheduler->operands_sent > now * TICKS) *
                                bit_count(operands) * (TICKS / REGISTER_BANKS);
    return ports_book(&scheduler->ports, &sm->run->plan->ports, operands, now);
}

ALWAYS_INLINE void use_pipe(struct sm *sm, struct scheduler *scheduler,
                            const struct bundle_plan *plan, uint64_t now)
{
    uint64_t *free = &scheduler->pipe_free[plan->pipe];
    *free = max_u64(*free, now * TICKS) + plan->interval;
    close_pipe(sm, scheduler, plan->pipe, *free / TICKS);
}

/* Without credits, nothing passes the load/store unit until L2 has answered. */
static inline void stop_lsu_if_starved(struct sm *sm, uint64_t from)
{
    if (sm->l1.scheduled == sm->l1.made || sm->starved_from != NEVER)
        return;
    sm->starved_from = from;
    for (unsigned i = 0; i < sm->settings->sm_schedulers; i++) {
        close_pipe(sm, &sm->schedulers[i], PIPE_SHARED, sm->core.epoch_end);
        close_pipe(sm, &sm->schedulers[i], PIPE_GLOBAL, sm->core.epoch_end);
    }
}

/* Hardware would have let the instruction into its queue, and the warp would wait for
 * its result. */
static inline enum stall starvation_of(enum pipe pipe)
{
    return pipe == PIPE_GLOBAL ? STALL_LONG_SCOREBOARD : STALL_SHORT_SCOREBOARD;
}

ALWAYS_INLINE struct token use_adu(struct sm *sm, const struct bundle_plan *plan, double *start)
{
    const struct settings *settings = sm->settings;
    const struct demand *demand = &sm->core.demand;
    unsigned repeats = max_u64(demand->distinct, 1);
    *start = later(*start, sm->adu_free);
    sm->adu_free = *start + repeats * settings->sm_adu_interval;
    uint64_t begin = (int64_t)*start + (repeats - 1) * settings->sm_replay_cycles;
    if (plan->effect != EFFECT_MATCH && (plan->constant != NO_CONSTANT || demand->distinct))
        begin = max_u64(begin, constant_ready(sm,
                                              demand->distinct ? demand->constant_address
                                                               : (uint32_t)plan->constant,
                                              begin));
    return (struct token){begin + plan->latency, 0, STALL_SHORT_SCOREBOARD};
}

/* When a scheduler starts to send an instruction to its unit. Shared and global instructions leave
 * by the same wires, and their operands wait for the register ports too. */
ALWAYS_INLINE double send_to_unit(struct scheduler *scheduler, const struct bundle_plan *plan,
                                  uint64_t now)
{
    uint64_t *free = &scheduler->pipe_free[plan->pipe == PIPE_GLOBAL ? PIPE_SHARED : plan->pipe];
    uint64_t start = max_u64(*free, now * TICKS);
    if (plan->pipe >= PIPE_SHARED) {
        start = max_u64(start, scheduler->operands_sent);
        scheduler->operands_sent =
            max_u64(scheduler->operands_sent, now * TICKS) + (uint64_t)plan->sent * TICKS;
    }
    *free = start + plan->interval;
    return (double)(int64_t)start / TICKS;
}

/* Puts an instruction in the queue of its unit; `reads` gets the cycle in which it starts to read
 * its registers. */
ALWAYS_INLINE struct token use_queue(struct sm *sm, struct scheduler *scheduler,
                                     const struct bundle_plan *plan, unsigned slot, uint64_t *reads)
{
    const struct settings *settings = sm->settings;
    uint64_t now = sm->core.now;
    double sent = send_to_unit(scheduler, plan, now), start = sent;
    struct token done = plan->pipe == PIPE_SFU   ? (struct token){(int64_t)start + plan->latency, 0,
                                                                  STALL_SHORT_SCOREBOARD}
                        : plan->pipe == PIPE_ADU ? use_adu(sm, plan, &start)
                                                 : lsu_access(sm, plan, slot, &start);
    uint64_t *queue = scheduler->queues[plan->pipe - FIRST_QUEUE];
    uint8_t *head = &scheduler->queue_heads[plan->pipe - FIRST_QUEUE];
    unsigned length = plan->pipe == PIPE_SFU ? settings->sm_sfu_queue : settings->lsu_queue;
    queue[*head] = (int64_t)start;
    /* It moves into the pool when the one that is a pool's length ahead leaves. */
    unsigned pool = plan->pipe >= PIPE_SHARED ? min_u64(settings->lsu_pool, length - 1) : 0;
    *reads = max_u64((int64_t)sent, queue[*head + (*head < pool ? length : 0) - pool]);
    *head = *head + 1u < length ? *head + 1 : 0;
    close_pipe(sm, scheduler, plan->pipe, queue[*head]);
    stop_lsu_if_starved(sm, now + 1);
    return done;
}

ALWAYS_INLINE void raise_token(struct token *token, struct token to, uint64_t now)
{
    /* A counter that several instructions share is named after the slowest kind. */
    bool outlasts = token->time > max_u64(to.time, now) && !to.link;
    *token = (struct token){max_u64(token->time, to.time), max_u64(token->link, to.link),
                            outlasts ? token->reason : to.reason};
}

/* A fence needs no trip to L2 if the SM has sent nothing there since one that has ended. */
static inline uint64_t fence_cycles(struct sm *sm)
{
    const struct settings *settings = sm->settings;
    uint64_t requests = sm->l1.made + sm->copies.made, cycles = settings->l2_fence_cycles;
    if (requests != sm->l1.fenced) {
        sm->l1.fenced = requests;
        sm->l1.fence_ends = sm->core.now + cycles;
    }
    return max_u64(cycles - min_u64(settings->l2_latency, cycles),
                   max_u64(sm->l1.fence_ends, sm->core.now) - sm->core.now);
}

/* A warp's cp.async copies end with its loads, which are in order. */
static inline void complete_after_loads(struct sm *sm, const struct warp_timing *timing,
                                        struct completion completion)
{
    completion.time = timing->loads_done;
    completion.link = timing->last_read;
    completion_add(sm, completion);
}

static inline void arrive_after_loads(struct sm *sm, const struct warp_timing *timing)
{
    EACH_ITEM (delivery, sm->core.deliveries)
        complete_after_loads(sm, timing,
                             mbarrier_completion(delivery->block, delivery->mbarrier,
                                                 (uint64_t)delivery->arrivals << 32 |
                                                     mbarrier_bytes_came(delivery->bytes),
                                                 0));
    sm->core.deliveries.count = 0;
}

ALWAYS_INLINE void apply_effect(struct sm *sm, const struct bundle_plan *plan,
                                struct warp_timing *timing, struct token *done)
{
    const struct settings *settings = sm->settings;
    uint64_t now = sm->core.now;
    switch (plan->effect) {
    case EFFECT_COMMIT:
        *done = (struct token){timing->loads_done, timing->last_read, STALL_LONG_SCOREBOARD};
        timing->pending_groups[GROUP_COPY]++;
        complete_after_loads(sm, timing, group_completion(sm->core.warp, GROUP_COPY, 0));
        break;
    case EFFECT_ARRIVE_AFTER_COPIES: arrive_after_loads(sm, timing); break;
    case EFFECT_BULK_COPY: copy_unit_accept(sm, timing->last_access); break;
    case EFFECT_BULK_COMMIT:
        timing->pending_groups[GROUP_BULK]++;
        copy_unit_flush(sm,
                        group_completion(sm->core.warp, GROUP_BULK, now + settings->tma_latency));
        break;
    case EFFECT_MBARRIER:
        done->time += settings->mbarrier_cycles +
                      sm->core.demand.polled_in_vain * settings->mbarrier_retry_cycles;
        done->reason = STALL_LONG_SCOREBOARD;
        break;
    case EFFECT_WGMMA_COMMIT:
        *done = (struct token){timing->wgmma_done, 0, STALL_WGMMA};
        timing->pending_groups[GROUP_WGMMA]++;
        completion_add(sm, group_completion(sm->core.warp, GROUP_WGMMA, timing->wgmma_done));
        break;
    case EFFECT_BARRIER:
        sm->barrier_free =
            later(sm->barrier_free, (double)(int64_t)max_u64(now, timing->last_access)) +
            settings->sm_barrier_warp_cycles;
        break;
    case EFFECT_BLOCK_FENCE:
        timing->hold =
            (struct token){timing->last_access + settings->shared_latency, 0, STALL_FENCE};
        break;
    case EFFECT_FENCE:
        timing->hold = (struct token){timing->last_access + 1 + fence_cycles(sm),
                                      timing->last_write, STALL_FENCE};
        break;
    default: break;
    }
    if (plan->invalidates)
        l1_empty(&sm->l1);
}

/* An instruction has the ports for one cycle as it issues, and its pipe has them for up to two. */
static inline void give_way_to_wgmma(struct sm *sm, struct scheduler *scheduler,
                                     const struct bundle_plan *plan, uint64_t now)
{
    struct tensor_core *unit = &scheduler->tensor_core;
    unit->dispatch_ticks += ticks_beside_wgmma(unit, now, TICKS);
    close_dispatch(sm, scheduler, now + 1 + unit->dispatch_ticks / TICKS);
    unit->dispatch_ticks %= TICKS;
    uint64_t *free = &scheduler->pipe_free[plan->pipe];
    *free += ticks_beside_wgmma(unit, now, min_u64(plan->interval, 2 * TICKS));
    if (plan->pipe < FIRST_QUEUE)
        close_pipe(sm, scheduler, plan->pipe, *free / TICKS);
}

/* An instruction of several passes stops all else, even the operands of memory instructions. */
ALWAYS_INLINE void pass_again(struct sm *sm, struct scheduler *scheduler, uint64_t extra_passes,
                              uint64_t now)
{
    close_dispatch(sm, scheduler, scheduler->ports.from + extra_passes);
    uint64_t *sending = &scheduler->pipe_free[PIPE_SHARED];
    *sending += *sending > now * TICKS ? (1 + extra_passes) * TICKS : 0;
}

/* All of an issue that an ordinary arithmetic instruction of machine code does not need. */
ALWAYS_INLINE void use_resources(struct sm *sm, struct scheduler *scheduler,
                                 const struct bundle_plan *plan, unsigned slot)
{
    struct warp_timing *timing = &sm->timing[slot];
    uint64_t now = sm->core.now, reads = now;
    struct token done = {now + plan->latency, 0, STALL_WAIT};
    if (plan->pipe >= FIRST_QUEUE)
        done = use_queue(sm, scheduler, plan, slot, &reads);
    else if (plan->b_wavefronts)
        close_pipe(sm, scheduler, plan->pipe,
                   run_on_tensor_core(sm, &scheduler->tensor_core, plan, timing));
    else
        use_pipe(sm, scheduler, plan, now);
    if (plan->shares_ports)
        give_way_to_wgmma(sm, scheduler, plan, now);
    if (plan->extra_passes)
        pass_again(sm, scheduler, plan->extra_passes, now);
    for (enum pipe pipe = PIPE_INT; plan->holds_ports && pipe <= PIPE_WIDE; pipe++)
        close_pipe(sm, scheduler, pipe, now + plan->holds_ports);
    if (plan->effect || plan->invalidates)
        apply_effect(sm, plan, timing, &done);

    const uint32_t *tokens = &sm->plan_tokens[plan->tokens + plan->waits];
    for (unsigned i = 0; i < plan->sets; i++)
        raise_token(&timing->tokens[*tokens++], done, now);
    struct token read = {reads + sm->settings->lsu_release_cycles, 0, done.reason};
    if (plan->releases)
        raise_token(&timing->tokens[*tokens], read, now);
    if (unlikely(plan->history_set != NO_HISTORY)) {
        timing->history_heads[plan->history_set]++;
        *history_token(sm, timing, plan->history_set, 0) =
            plan->releases && !plan->sets ? read : done;
    }
}
