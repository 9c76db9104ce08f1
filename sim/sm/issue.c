/* The issue loop. It visits only the cycles in which a warp wakes or a scheduler can issue, and
 * runs each instruction as it issues. Compiled for each vector width. */
#include <string.h>

#include "sim/exec/toggles.h"
#include "sim/sm/pipes.h"
#include "sim/sm/warming.h"

/* A policy that issues nothing for this long, with nothing under way, never will. */
enum { LONGEST_REFUSAL = 100000 };

/* In a row, so that a loop of them cannot keep the other warps out. */
enum { MOST_FREE_BUNDLES = 256 };

static void clear_demand(struct demand *demand)
{
    demand->touches.count = demand->remote.count = 0;
    memset(&demand->wavefronts, 0, sizeof *demand - offsetof(struct demand, wavefronts));
}

static void finish(struct sm *sm, unsigned slot)
{
    struct warp_timing *timing = &sm->timing[slot];
    sm->leaving |= UINT64_C(1) << slot;
    timing->hold = (struct token){max_u64(timing->last_access + 1, timing->charged) +
                                      exit_cycles(sm->settings),
                                  timing->last_read, STALL_DRAIN};
}

/* Nothing can tell that a run of pure bundles is computed early, unless it uses a result that has
 * yet to arrive. The earlier, the likelier it is that the host still has the registers in its
 * cache. */
static void compute_ahead(struct sm *sm, struct warp *warp, uint32_t bundles)
{
    core_select(&sm->core, warp);
    core_compute(&sm->core, warp->ahead = bundles);
}

/* A phase's end wakes the selected warp, or else its time limit does. */
static void sleep_at_mbarrier(struct sm *sm, unsigned slot)
{
    struct core *core = &sm->core;
    uint64_t cycles = sm->settings->mbarrier_sleep_cycles;
    if (core->demand.sleep_ns)
        cycles = min_u64(cycles, 1 + cycles_of_ns(sm->settings, core->demand.sleep_ns));
    sm->timing[slot].time_limit = core->now + cycles;
    sm->timing[slot].wait_reason = core->demand.sleep_ns ? STALL_SLEEPING : STALL_LONG_SCOREBOARD;
    sm->view.on_memory |= UINT64_C(1) << slot;
    core->demand.sleep_ns = 0;
    completion_add(sm, (struct completion){core->now + cycles, core->warp->block,
                                           core->warp->block->index, COMPLETE_TIME_LIMIT, slot});
}

ALWAYS_INLINE void pass_pure_bundle(struct sm *sm, struct warp *warp)
{
    if (unlikely(!warp->ahead))
        compute_ahead(sm, warp, warp->deferred ? 1 : sm->bundles[warp->seen.pc].pure_bundles);
    warp->ahead--;
    warp->seen.pc++;
}

/* In a trial, runs the bundles that cost nothing. What they would have waited for still holds the
 * warp back. */
static __attribute__((noinline)) void run_free_bundles(struct sm *sm, unsigned slot)
{
    const unsigned stops = EVENT_AT_BARRIER | EVENT_AT_MBARRIER | EVENT_EXITED | EVENT_FAULT;
    const struct what_if *what_if = sm->what_if;
    struct core *core = &sm->core;
    struct warp *warp = core->warp;
    struct warp_timing *timing = &sm->timing[slot];
    for (unsigned count = 0; what_if->is_free && count < MOST_FREE_BUNDLES; count++) {
        uint32_t pc = warp->seen.pc;
        if (!warp->seen.active || warp->deferred || core->events & stops || !what_if->bundles[pc] ||
            !what_if->is_free(sm, pc))
            return;
        const struct bundle_plan *plan = &sm->plans[pc];
        for (unsigned i = 0; i < plan->waits; i++)
            raise_token(&timing->hold, timing->tokens[sm->plan_tokens[plan->tokens + i]],
                        core->now);
        unsigned earlier = core->events;
        if (sm->bundles[pc].pure_bundles)
            pass_pure_bundle(sm, warp);
        else
            core_execute(core);
        core_skip_unissued(core);
        core->events = earlier | (core->events & ~BRANCH_EVENTS);
    }
}

/* False if the call takes no time. Otherwise the warp learns how long at the epoch's end. */
static bool call_service(struct sm *sm, unsigned slot)
{
    const struct settings *s = sm->settings;
    uint64_t lanes = sm->core.demand.service_lanes;
    struct service_call call = {slot, sm->core.now};
    if (sm->core.demand.service == OP_PRINTF) {
        uint64_t *loaded = &sm->tenant->printf_loaded;
        *loaded = *loaded ?: call.cycle + (sm->design->cold ? s->printf_cold_cycles : 0);
        call.cycle = max_u64(call.cycle, *loaded);
        call.latency = s->printf_latency + lanes * s->printf_lane_latency;
        call.interval = s->printf_interval + lanes * s->printf_lane_interval;
    } else if (sm->core.demand.service == OP_MALLOC) {
        call.latency = s->malloc_latency + lanes * s->malloc_lane_latency;
        call.interval = s->malloc_interval + lanes * s->malloc_lane_interval;
    } else {
        call.latency = s->free_latency + lanes * s->free_lane_latency;
        call.interval = s->free_interval + lanes * s->free_lane_interval;
    }
    if (call.latency)
        *LIST_ADD(sm->service_calls) = call;
    return call.latency;
}

/* A target or a mask that is in a register goes through the unit that all schedulers share. */
static void follow_register(struct sm *sm, unsigned slot)
{
    const struct settings *settings = sm->settings;
    double start =
        occupy(&sm->adu_free, (double)sm->timing[slot].charged, settings->sm_indirect_interval);
    charge(sm, slot, STALL_BRANCH,
           (uint64_t)start + sm->core.demand.indirections * settings->sm_indirect_cycles);
}

/* Takes the selected warp to its next bundle that needs an issue, and sets it to wake for that. */
static __attribute__((noinline)) void proceed(struct sm *sm, unsigned slot)
{
    struct core *core = &sm->core;
    const struct settings *settings = sm->settings;
    struct warp_timing *timing = &sm->timing[slot];
    if (sm->bundles[core->warp->seen.pc].no_issue)
        core_skip_unissued(core);
    if (unlikely(sm->what_if))
        run_free_bundles(sm, slot);
    if (unlikely(core->demand.indirections))
        follow_register(sm, slot);
    if (core->events & BRANCH_EVENTS)
        charge(sm, slot, STALL_BRANCH,
               timing->charged + (core->events & EVENT_JUMPED ? settings->sm_branch_cycles : 0) +
                   (core->events & EVENT_SWITCHED ? settings->sm_switch_cycles : 0) +
                   (core->events & EVENT_CONVERGED ? settings->sm_converge_cycles : 0));
    if (unlikely(core->events & EVENT_AT_MBARRIER))
        sleep_at_mbarrier(sm, slot);
    if (core->demand.sleep_ns)
        timing->hold =
            (struct token){timing->charged + 1 +
                               (uint64_t)(core->demand.sleep_ns * settings->gpu_clock_mhz / 1000),
                           0, STALL_SLEEPING};
    /* The result of a call to the driver comes with no request that a token could wait for. */
    bool awaits =
        core_awaits_result(core) || (core->events & EVENT_DEFERRED && !core->demand.touches.count &&
                                     !core->demand.remote.count);
    if (unlikely(core->demand.service_lanes) && !(core->events & EVENT_EXITED))
        awaits |= call_service(sm, slot);
    if (core->events & EVENT_EXITED)
        finish(sm, slot);
    if (core->events & (EVENT_AT_BARRIER | EVENT_AT_MBARRIER | EVENT_FAULT)) {
        /* The barrier's release takes it on. */
    } else if (unlikely(awaits && !(core->events & EVENT_EXITED))) {
        sm->parked |= UINT64_C(1) << slot;
        sm->wake[slot] = 0;
    } else {
        schedule(sm, slot);
        if (core->warp->seen.active && !core->warp->ahead && !core->warp->deferred)
            compute_ahead(sm, core->warp, sm->bundles[core->warp->seen.pc].pure_bundles);
    }
    clear_demand(&core->demand);
    core->events = 0;
}

static __attribute__((noinline)) void proceed_from(struct sm *sm, unsigned slot)
{
    core_select(&sm->core, &sm->core.warps[slot]);
    proceed(sm, slot);
}

static __attribute__((noinline)) void release_from_barrier(struct sm *sm)
{
    struct core *core = &sm->core;
    uint64_t opens =
        max_u64((int64_t)sm->barrier_free, core->now + 1) + sm->settings->sm_barrier_cycles;
    bool block_barrier = false;
    while (core->released && !core->faulted) {
        unsigned slot = lowest_bit(core->released);
        core->released &= core->released - 1;
        sm_select_tenant_of(sm, slot);
        const struct bundle_plan *plan = &sm->plans[core->warps[slot].seen.pc - 1];
        core_select(core, &core->warps[slot]);
        if (core->at_mbarrier >> slot & 1) {
            charge(sm, slot, sm->timing[slot].wait_reason,
                   core->now + sm->settings->shared_latency + sm->settings->mbarrier_cycles);
            mbarrier_wake(core);
        } else if (plan->effect == EFFECT_WGMMA_FENCE || plan->effect == EFFECT_WGMMA_COMMIT) {
            charge(sm, slot, STALL_WGMMA, core->now + 1);
        } else {
            charge(sm, slot, STALL_BARRIER, opens - min_u64(plan->overlap, opens - core->now - 1));
            block_barrier = true;
        }
        proceed(sm, slot);
    }
    if (block_barrier)
        occupy(&sm->lsu_free, (double)(int64_t)core->now, sm->settings->sm_barrier_lsu_cycles);
}

static void complete_group(struct sm *sm, unsigned slot, enum group_kind kind)
{
    sm->timing[slot].pending_groups[kind]--;
    if (!(sm->awaiting_group >> slot & 1))
        return;
    sm->awaiting_group &= ~(UINT64_C(1) << slot);
    sm_select_tenant_of(sm, slot);
    charge(sm, slot, sm->timing[slot].wait_reason, sm->core.now);
    proceed_from(sm, slot);
}

static void complete_mbarrier(struct sm *sm, struct completion done)
{
    int32_t bytes = -(int32_t)done.change;
    if (bytes >= LINE_BYTES && !done.has_landed)
        done.time = copy_unit_land(sm, bytes);
    done.has_landed = true;
    if (done.time > sm->core.now)
        completion_add(sm, done);
    else
        mbarrier_signal(&sm->core, done.block, done.mbarrier, done.change);
}

static __attribute__((noinline)) void signal_completions(struct sm *sm)
{
    struct core *core = &sm->core;
    while (sm->completions.next <= core->now) {
        struct completion done = completion_take(&sm->completions);
        if (done.kind == COMPLETE_MBARRIER)
            complete_mbarrier(sm, done);
        else if (done.kind == COMPLETE_GROUP)
            complete_group(sm, done.slot, done.group);
        else if (sm->timing[done.slot].time_limit == done.time)
            core->released |= core->at_mbarrier & UINT64_C(1) << done.slot;
    }
    release_from_barrier(sm);
}

/* Divides the cycles that a warp has spent ready among their reasons, and takes it out of the
 * lineup. `starved` of them are known to have been spent behind L1. */
ALWAYS_INLINE void charge_readiness(struct sm *sm, unsigned slot, uint64_t starved)
{
    struct warp_timing *timing = &sm->timing[slot];
    uint64_t throttled = sm->lineup.throttled.of[slot], conflicted = sm->lineup.conflicted.of[slot];
    count_stall(sm, slot, throttle_of(timing->pipe), throttled - starved);
    count_stall(sm, slot, STALL_DISPATCH, conflicted);
    count_stall(sm, slot, STALL_NOT_SELECTED,
                sm->core.now - timing->charged - throttled - conflicted);
    timing->charged = sm->core.now;
    sm->lineup.slots &= ~(UINT64_C(1) << slot);
}

static __attribute__((noinline)) void complete_issue(struct sm *sm, struct scheduler *scheduler,
                                                     unsigned slot, unsigned stall)
{
    struct core *core = &sm->core;
    struct warp *warp = &core->warps[slot];
    uint32_t pc = warp->seen.pc, active = warp->seen.active, pure = sm->bundles[pc].pure_bundles;
    const struct bundle_plan *plan = &sm->plans[pc];
    uint64_t now = core->now;
    sm->view.before_load &= ~(UINT64_C(1) << slot);
    sm->view.polling &= ~((uint64_t)plan->loads_global << slot);
    sm->view.polling |= (uint64_t)plan->polls << slot;
    core_select(core, warp);
    if (pure)
        pass_pure_bundle(sm, warp);
    else
        core_execute(core);
    core->counters.branches += plan->branches;
    core->demand.indirections += plan->reads_mask;
    core->counters.divergent_branches += core->demand.taken && core->demand.taken != active;
    if (unlikely(sm->what_if) && sm->what_if->change_demand && sm->what_if->bundles[pc])
        sm->what_if->change_demand(sm, pc);
    if (plan->only_pipe)
        use_pipe(sm, scheduler, plan, now);
    else
        use_resources(sm, scheduler, plan, slot);
    if (unlikely(sm->observer))
        observe_issue(sm, pc, active);
    if (unlikely(sm->watched))
        sm_tell_issued(sm, slot, pc, active);

    charge(sm, slot, STALL_WAIT, now + stall);
    if (pure && !sm->bundles[pc + 1].no_issue && likely(!sm->what_if)) {
        schedule(sm, slot);
        return;
    }
    proceed(sm, slot);
    if (core->released)
        release_from_barrier(sm);
}

static __attribute__((noinline)) void take_sample(struct core *core, struct warp *warp)
{
    core->issues_unsampled = 0;
    core_select(core, warp);
    sample_operands(core);
}

ALWAYS_INLINE void issue(struct sm *sm, struct scheduler *scheduler, unsigned slot)
{
    sm_select_tenant_of(sm, slot);
    struct warp *warp = &sm->core.warps[slot];
    const struct bundle_plan *plan = &sm->plans[warp->seen.pc];
    uint64_t now = sm->core.now;
    charge_readiness(sm, slot, 0);
    charge(sm, slot, STALL_SELECTED, now + 1);
    if (unlikely(++sm->core.issues_unsampled == ISSUES_IN_A_SAMPLE))
        take_sample(&sm->core, warp);
    uint64_t lanes = bit_count(warp->seen.active);
    sm->core.counters.thread_instructions += lanes;
    sm->core.counters.pipe_fj += lanes * plan->lane_fj;
    sm->core.counters.register_words += lanes * plan->register_words;
    sm->core.counters.of[plan->busy_counter] += plan->interval;
    sm->core.counters.of[plan->flops.counter] += lanes * plan->flops.count;
    unsigned lag = read_operands(sm, scheduler, plan->operands[scheduler->last == slot]);
    unsigned stall = plan->stall + lag;
    sm->issuers |= UINT64_C(1) << slot;
    scheduler->last = slot;
    scheduler->last_arrival = warp->seen.arrival;
    warp->seen.issued++;
    warp->seen.last_issue = now - sm->first_cycle + 1;
    warp->seen.last_yield = max_u64(warp->seen.last_yield, warp->seen.last_issue * plan->yields);
    if (!plan->back_to_back || unlikely(sm->watched)) {
        complete_issue(sm, scheduler, slot, stall);
    } else {
        pass_pure_bundle(sm, warp);
        use_pipe(sm, scheduler, plan, now);
        sm->core.counters.stalls[STALL_WAIT] += stall - 1;
        sm->timing[slot].charged = now + stall;
        line_up(sm, slot, plan[1].pipe);
    }
    if (lag)
        close_dispatch(sm, scheduler, now + 1 + lag);
}

static __attribute__((noinline)) void reject_pick(struct sm *sm, unsigned slot, uint64_t eligible)
{
    const char *name = sm->policy->name;
    bool idle = !(sm->parked | sm->after_epoch) && sm->core.now - sm->last_issue > LONGEST_REFUSAL;
    if (slot == WARPSIM_NO_WARP && !idle)
        return;
    sm->core.faulted = true;
    if (slot == WARPSIM_NO_WARP)
        error_set(&sm->core.fault, ERROR_INPUT, "policy %s has picked no warp for %d cycles", name,
                  LONGEST_REFUSAL);
    else
        error_set(&sm->core.fault, ERROR_INPUT, "policy %s picked slot %u, which is not ready",
                  name, slot);
    error_append(&sm->core.fault, " (SM %u, cycle %lu, ready mask %#lx)", sm->core.index,
                 (unsigned long)sm->view.cycle, (unsigned long)eligible);
}

ALWAYS_INLINE void pick_and_issue(struct sm *sm, unsigned index, uint64_t eligible)
{
    if (unlikely(sm->paused))
        eligible = eligible & ~sm->paused ?: eligible;
    const struct warpsim_policy *policy = sm->policy;
    bool no_choice = policy->only_chooses && !(eligible & (eligible - 1));
    unsigned slot = no_choice ? lowest_bit(eligible) : policy->pick(sm_view(sm, index), eligible);
    if (unlikely(slot >= WARPSIM_SLOTS || !(eligible >> slot & 1))) {
        reject_pick(sm, slot, eligible);
        return;
    }
    issue(sm, &sm->schedulers[index], slot);
    sm->last_issue = sm->core.now;
}

/* A trace says, cycle by cycle, why each ready warp did not issue. */
static __attribute__((noinline)) void trace_ready_warps(struct sm *sm,
                                                        const struct scheduler *before)
{
    uint64_t now = sm->core.now;
    EACH_BIT (slot, sm_ready_warps(sm)) {
        sm_select_tenant_of(sm, slot);
        const struct scheduler *scheduler = &before[sm->timing[slot].scheduler];
        enum pipe pipe = sm->timing[slot].pipe;
        enum stall reason = pipe >= PIPE_SHARED && sm->starved_from <= now ? starvation_of(pipe)
                            : scheduler->pipe_opens[pipe] > now            ? throttle_of(pipe)
                            : scheduler->dispatch_opens > now              ? STALL_DISPATCH
                                                                           : STALL_NOT_SELECTED;
        if (sm->observer)
            observe_span(sm, slot, reason, now, now + 1);
    }
}

static __attribute__((noinline)) void wake_without_issue(struct sm *sm, uint64_t woken)
{
    uint64_t leaving = woken & sm->leaving, starting = woken & sm->starting;
    sm->lineup.slots &= ~woken;
    sm->view.on_memory &= ~woken;
    sm->leaving &= ~leaving;
    sm->starting &= ~starting;
    EACH_BIT (slot, woken & sm->late_reads.waiting) {
        if (!late_reads_wake(sm, slot))
            continue;
        sm_select_tenant_of(sm, slot);
        charge(sm, slot, STALL_LONG_SCOREBOARD, sm->core.now);
        schedule(sm, slot);
    }
    EACH_BIT (slot, leaving) {
        sm_select_tenant_of(sm, slot);
        sm_retire_warp(sm, slot);
    }
    EACH_BIT (slot, starting) {
        sm_select_tenant_of(sm, slot);
        sm_start_warp(sm, slot);
        proceed_from(sm, slot);
    }
    if (sm->core.released)
        release_from_barrier(sm);
}

ALWAYS_INLINE uint64_t eligible_warps(const struct sm *sm, uint64_t cycle)
{
    return sm->lineup.slots & slots_by(&sm->lineup.opens, cycle - sm->core.epoch_start);
}

static void begin_epoch(struct sm *sm)
{
    sm->core.now = sm->core.epoch_start;
    sm->starved_from = NEVER;
    sm->issuers = sm->cycles_run = 0;
    sm_receive(sm);
    clear_demand(&sm->core.demand);
    sm->core.events = 0;
    stop_lsu_if_starved(sm, sm->core.epoch_start);
    EACH_BIT (slot, sm->parked) {
        if (sm->wake[slot] > sm->l1.links_resolved)
            continue;
        sm->parked &= ~(UINT64_C(1) << slot);
        sm_select_tenant_of(sm, slot);
        charge(sm, slot,
               sm->timing[slot].hold.time ? sm->timing[slot].hold.reason : STALL_LONG_SCOREBOARD,
               sm->core.now);
        if (sm->leaving >> slot & 1)
            schedule(sm, slot);
        else
            proceed_from(sm, slot);
    }
    if (sm->core.released)
        release_from_barrier(sm);
    sm_admit_arrivals(sm);
    EACH_BIT (slot, sm->after_epoch) {
        if (sm->wake[slot] >= sm->core.epoch_end)
            continue;
        sm->after_epoch &= ~(UINT64_C(1) << slot);
        if (sm_otherwise_woken(sm) >> slot & 1)
            sm_wake_at(sm, slot, sm->wake[slot]);
        else
            line_up(sm, slot, sm->timing[slot].pipe);
    }
    preload_registers(sm);
}

/* Those that are still lined up are ready, and go on waiting in the next. */
static void end_epoch(struct sm *sm)
{
    uint64_t last = sm->core.now,
             starvation = sm->core.epoch_end - min_u64(sm->starved_from, sm->core.epoch_end);
    sm->core.now = sm->core.epoch_end;
    sm->view.on_memory &= ~sm->lineup.slots;
    EACH_BIT (slot, sm->core.faulted ? 0 : sm->lineup.slots) {
        sm_select_tenant_of(sm, slot);
        enum pipe pipe = sm->timing[slot].pipe;
        uint64_t starved =
            min_u64(pipe < PIPE_SHARED ? 0 : starvation, sm->lineup.throttled.of[slot]);
        count_stall(sm, slot, starvation_of(pipe), starved);
        charge_readiness(sm, slot, starved);
        sm_wake_later(sm, slot, sm->core.epoch_end);
    }
    sm->core.now = last;
    sm->l1_sectors = sm->core.counters.l1_sectors;
    sm_post(sm);
}

ALWAYS_INLINE uint64_t schedulers_of(const struct sm *sm, uint64_t slots)
{
#ifdef __AVX512F__
    return _mm512_test_epi64_mask(_mm512_load_si512(sm->own), _mm512_set1_epi64((int64_t)slots));
#else
    uint64_t found = 0;
    for (unsigned index = 0; index < sm->settings->sm_schedulers; index++)
        found |= (uint64_t) !!(slots & sm->own[index]) << index;
    return found;
#endif
}

ALWAYS_INLINE void run_cycle(struct sm *sm, uint64_t now, bool traced)
{
    sm->core.now = now;
    if (unlikely(sm->completions.next <= now))
        signal_completions(sm);
    uint64_t eligible;
    /* A warp that starts may be ready in the same cycle. */
    while (unlikely((eligible = eligible_warps(sm, now)) & sm_otherwise_woken(sm)))
        wake_without_issue(sm, eligible & sm_otherwise_woken(sm));
    sm->view.on_memory &= ~sm_ready_warps(sm);
    struct scheduler before[MOST_SCHEDULERS];
    if (unlikely(traced))
        memcpy(before, sm->schedulers, sizeof before);
    EACH_BIT (index, schedulers_of(sm, eligible)) {
        /* One before it may have stopped the load/store unit. */
        if (unlikely(sm->starved_from == now + 1) &&
            !((eligible = eligible_warps(sm, now)) & sm->own[index]))
            continue;
        pick_and_issue(sm, index, eligible & sm->own[index]);
    }
    if (unlikely(traced))
        trace_ready_warps(sm, before);
}

void VECTOR_NAME(sm_run_timed)(struct sm *sm, const struct needs *coming, struct needs *own)
{
    const bool traced = sm_is_traced(sm), clocked = sm->design->policies->limits_blocks;
    const uint64_t end = sm->core.epoch_end;
    struct warmer warmer = warmer_of(sm, coming);
    begin_epoch(sm);
    for (uint64_t now = sm->core.epoch_start; now < end && !sm->core.faulted; now++) {
        uint64_t limit = traced || clocked ? now : min_u64(end, sm->completions.next);
        while (now < limit && !eligible_warps(sm, now))
            now = sm->lineup.slots ? now + 1 : limit;
        if (now == end)
            break;
        run_cycle(sm, now, traced);
        sm->cycles_run++;
        warm(&warmer, warmer.pace);
        if (unlikely(clocked))
            sm_note_activity(sm);
    }
    warm(&warmer, MOST_NEEDS);
    end_epoch(sm);
    list_needs(sm, own);
}
