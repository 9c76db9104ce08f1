/* An SM in time: its schedulers, its pipes and its L1. */
#pragma once

#include "sim/memory/l2.h"
#include "sim/policy/policy_set.h"
#include "sim/sm/copy_unit.h"
#include "sim/sm/lineup.h"

enum { MOST_SCHEDULERS = 8, LONGEST_QUEUE = 64, LONGEST_WGMMA_QUEUE = 16 };

/* A time that may depend on answers from L2. */
struct token {
    uint64_t time;
    uint32_t link; /* the number of the last in a chain, or 0 */
    enum stall reason;
};

struct warp_timing {
    _Alignas(CACHE_LINE) uint64_t charged; /* its cycles before this have their reasons */
    struct token *tokens;
    uint8_t scheduler;
    uint8_t unpaid_lanes;   /* for a trial: see sim/advice/divergence.c */
    enum pipe pipe;         /* of its next bundle */
    enum stall wait_reason; /* while it waits for a group, or sleeps at an mbarrier */
    uint32_t code_line;
    struct token hold;              /* what it waits for before anything else */
    uint64_t loads_done;            /* global loads finish in order */
    uint64_t last_access;           /* when its latest memory instruction left the queue */
    uint64_t time_limit;            /* of its sleep at an mbarrier */
    uint64_t wgmma_done;            /* its latest */
    uint32_t last_read, last_write; /* links */
    uint32_t pending_groups[GROUP_KINDS];
    uint8_t history_heads[DEPENDENCE_COUNTERS];
};
_Static_assert(sizeof(struct warp_timing) == 2 * CACHE_LINE, "each epoch fetches every warp's");

struct tensor_core {
    double free;
    double port_stretch;     /* what its latest adds to other instructions' time, as a fraction */
    unsigned dispatch_ticks; /* lost to that, and too few yet for a whole cycle */
    unsigned head;
    uint64_t ends[LONGEST_WGMMA_QUEUE];
};

struct scheduler {
    _Alignas(CACHE_LINE) unsigned index, last;
    uint64_t last_arrival;
    uint64_t dispatch_opens;         /* the first cycle in which it can issue again */
    uint64_t pipe_opens[PIPE_COUNT]; /* likewise, to each pipe */
    struct ports ports;
    uint64_t operands_sent; /* to the load/store unit, if only the ports held them back; in ticks */
    uint64_t pipe_free[PIPE_COUNT]; /* in ticks */
    void *state;
    uint8_t queue_heads[PIPE_COUNT - FIRST_QUEUE];
    uint64_t queues[PIPE_COUNT - FIRST_QUEUE][LONGEST_QUEUE]; /* when each entry leaves */
    struct tensor_core tensor_core;
};

/* One of the requests that a warp waits for. Its time is that of the chain's slowest answer. */
struct link {
    uint64_t time;
    uint32_t request, previous;
};

/* The requests and links up to these numbers have their answers by a time. */
struct watermark {
    uint32_t requests, links;
    uint64_t time;
};

/* Requests and links are numbered from 1. Those up to `answered` have their answers, up to `sent`
 * are with L2, and up to `scheduled` have their departure times. */
struct l1 {
    struct cache_set *sets;
    struct cache_shape shape;
    char *set_states; /* the L1 policy's */
    bool as_on_card;  /* it has the card's shape and policy, whose code is quicker */
    uint32_t credits; /* requests that may be under way, if the last needs a line */
    struct sm_request *ring;
    uint32_t ring_mask;
    uint32_t answered, sent, scheduled, made;
    struct link *links;
    uint32_t link_mask, links_resolved, links_made;
    /* What is `past` needs no look at the rings, which the host's caches have long dropped. */
    struct watermark past, coming;
    uint64_t latest_answer;
    double out_free, in_free, gpc_free;     /* its own paths, and its share of its GPC's from L2 */
    double gpc_expected;                    /* the last, if no more of its reads are merged */
    double read_cycles, write_cycles;       /* for a sector, at its share of the GPC's path */
    uint32_t sectors_read, sectors_written; /* sent in this epoch */
    uint64_t fenced,
        fence_ends;     /* the SM's requests before its last fence that went to L2; its end */
    uint32_t last_line; /* of its requests */
    float credit_of_hit, credit_held; /* see l1_hold_credits */
    bool found_under_way;             /* a line of the latest access */
};

/* See late_reads.h. */
struct late_reads {
    uint64_t owing, waiting; /* warps that have any; those whose next wake-up is for that */
    unsigned total, head, tail;
    uint8_t queue[WARPSIM_SLOTS];
    unsigned cycles[WARPSIM_SLOTS]; /* in the banks */
    uint64_t first[WARPSIM_SLOTS];  /* the time in the token of a warp's first */
};

/* When each direction is next free. */
struct port {
    double out_free, in_free;
    double known_free;               /* both, as the other SMs last heard */
    LIST(struct remote_demand) sent; /* in this epoch */
};

struct posted_entry {
    struct journal_entry *entry;
    uint32_t cycle;
};

/* What an SM hands to one group of L2 units and lines at an epoch's end. */
struct outbox {
    _Alignas(CACHE_LINE) LIST(struct request) requests;
    LIST(struct posted_entry) entries;
    uint32_t merged_sectors; /* among the answers */
};

struct arrival {
    struct tenant *tenant;
    unsigned position;
    uint64_t slots, block, cycle;
};

enum activity { ACTIVITY_IDLE, ACTIVITY_ON_MEMORY, ACTIVITY_WORKING, ACTIVITY_COUNT };

/* How an SM has spent its time up to `since`, and what it has been doing from then on. */
struct activity_clock {
    uint64_t cycles[ACTIVITY_COUNT], since;
    enum activity current;
};

/* A warp's call to printf, malloc or free, which all SMs take turns at. */
struct service_call {
    unsigned slot;
    uint64_t cycle, latency, interval;
};

enum { MOST_NEEDS = 1023, NEED_BYTES = 2 * CACHE_LINE };

/* What an SM will read in its next epoch: see warming.h. */
struct needs {
    size_t count;
    const char *places[MOST_NEEDS];
};

/* What all SMs of a GPU have in common. */
struct sm_design {
    const struct settings *settings;
    const struct policy_set *policies;
    const struct l2 *l2;
    double tag_cycles, wavefront_cycles; /* L1's, for a line and for a pass through the banks */
    bool cold;
    unsigned translation_shift; /* from a line to its stretch of l1.translation_bytes */
    unsigned groups;            /* of L2 units, each with an outbox */
};

struct sm {
    struct core core;
    const struct sm_design *design;
    const struct settings *settings;     /* these two are the design's */
    const struct warpsim_policy *policy; /* the scheduler */

    /* The tenant whose warp is being handled, with copies of what each issue needs of it. */
    struct tenant *tenant;
    uint64_t selected_slots;
    const struct run *run;
    const struct bundle *bundles;
    const struct bundle_plan *plans;
    const uint32_t *plan_tokens;
    struct observer *observer;
    const struct what_if *what_if;
    bool watched; /* it is observed or a trial, or the policy wants to hear of each issue */

    /* Each of these is a mask of warp slots. */
    uint64_t starting, leaving; /* their next wake-up is that, and no issue */
    uint64_t after_epoch;       /* they wake in a later one */
    uint64_t parked;            /* they wait for an answer that L2 has not given */
    uint64_t awaiting_group;    /* they wait for the completion queue */
    _Alignas(CACHE_LINE) uint64_t own[MOST_SCHEDULERS]; /* each scheduler's */
    struct lineup lineup;
    uint64_t wake[WARPSIM_SLOTS];
    struct warp_timing timing[WARPSIM_SLOTS];
    struct warpsim_view view; /* the scheduler's */
    uint64_t paused;          /* by the dispatcher: they issue only when no other warp can */

    uint64_t starved_from; /* to the epoch's end, L1 waits for credits; or NEVER */
    double lsu_free, texture_free, adu_free, barrier_free;
    double wgmma_until, wgmma_share; /* until when wgmma takes what share of the banks' time */
    double fill_free;                /* what is left of that time, for cp.async */
    struct l1 l1;
    struct late_reads late_reads;
    struct port port;
    struct copy_unit copies;
    struct completions completions;
    struct small_cache constants, constants_behind;
    struct scheduler schedulers[MOST_SCHEDULERS];

    /* For its policies: see policy_hooks.h. */
    char *policy_states[POLICY_ROLES]; /* that of each scheduler, and then the SM's */
    struct warpsim_lines *last_lines;
    struct activity_clock activity;
    uint64_t policy_counts[MOST_POLICY_COUNTERS]; /* for the selected tenant */

    /* How it was set up, for the launch that last found it idle. */
    uint64_t set_up_for; /* that launch's number */
    uint64_t carveout_bytes;
    uint64_t first_cycle; /* from which policies count time */
    bool timed;
    struct slab storage; /* of its caches and its policy's state */

    LIST(struct tenant *) tenants;
    struct tenant *tenant_of[WARPSIM_SLOTS];
    uint64_t taken_slots; /* by the blocks that it has been given, until they end */
    LIST(struct arrival) arrivals;
    LIST(struct service_call) service_calls; /* in this epoch */
    uint64_t blocks_started, warps_started, last_issue;
    unsigned next_turn; /* without timing: the slot from which to look for a warp */

    /* Of its last epoch, for warming.h. */
    uint64_t cycles_run, l1_sectors;
    uint64_t issuers;    /* a mask of slots */
    uint64_t warm_slots; /* whose registers were among its needs */

    bool has_mail;

    /* Other threads read these in every epoch, so they lie apart from all that changes. */
    _Alignas(CACHE_LINE) unsigned gpc;
    struct outbox *outboxes;
};

unsigned gpc_of(const struct settings *settings, unsigned sm);

/* NULL, having only counted, while the slab is too small. */
struct sm *sm_take(struct slab *slab, const struct sm_design *design, unsigned index);
void sm_destroy(struct sm *sm);

/* Drops all blocks and traffic. */
void sm_clear(struct sm *sm);

/* Divides an idle SM's L1 as a launch wants it, and empties its caches and its policy's state. */
void sm_set_up(struct sm *sm, const struct run *run);

/* Whether the SM has anything to do in the coming epoch. */
static inline bool sm_is_busy(const struct sm *sm)
{
    return sm->taken_slots || sm->has_mail || sm->l1.answered != sm->l1.made ||
           copy_unit_is_busy(&sm->copies);
}

static inline struct sm *sm_of(const struct block *block)
{
    return (struct sm *)block->core;
}

/* The core counts for the selected tenant. This moves its counts there. */
void sm_credit_tenant(struct sm *sm);
void sm_select_tenant(struct sm *sm, struct tenant *tenant);

/* Comes before anything else that is done with a warp. */
ALWAYS_INLINE void sm_select_tenant_of(struct sm *sm, unsigned slot)
{
    if (unlikely(!(sm->selected_slots >> slot & 1)))
        sm_select_tenant(sm, sm->tenant_of[slot]);
}

/* Each runs one epoch. `coming` are the needs of the SM that the thread runs next, or NULL. */
typedef void sm_runner(struct sm *sm);
typedef void sm_timed_runner(struct sm *sm, const struct needs *coming, struct needs *own);
VECTOR_DECLARE(sm_timed_runner, sm_run_timed);
VECTOR_DECLARE(sm_runner, sm_run_functional);

/* The two parts of the time from a block's end to its successor's start. */
static inline uint64_t exit_cycles(const struct settings *settings)
{
    return min_u64(settings->dispatch_exit_cycles, settings->dispatch_latency);
}

static inline uint64_t vacancy_cycles(const struct settings *settings)
{
    return settings->dispatch_latency - exit_cycles(settings);
}

/* Blocks and warps come and go. */
void sm_admit_arrivals(struct sm *sm);
void sm_start_warp(struct sm *sm, unsigned slot);
void sm_retire_warp(struct sm *sm, unsigned slot);
void sm_end_block(struct sm *sm, struct block *block, uint64_t replaced);

/* Takes in the last epoch's answers; hands over this epoch's stores and requests. */
void sm_receive(struct sm *sm);
void sm_post(struct sm *sm);

/* Between epochs: the first cycle in which anything may happen on the SM. */
uint64_t sm_idle_until(const struct sm *sm);

ALWAYS_INLINE void l1_prefetch_set(const struct l1 *l1, uint32_t line)
{
    set_prefetch(&l1->sets[cache_usual_set_of(&l1->shape, line)]);
}

/* Gives departure times to the requests that have a credit. */
void l1_schedule(struct sm *sm);
void l1_empty(struct l1 *l1);

/* With cold caches, memory that no earlier launch has used costs each SM a walk of the page tables.
 * Nothing waits for a store's. Returns when it ends, or 0. */
static inline double translated_at(const struct sm *sm, const struct sm_request *request)
{
    struct tenant *tenant = request->tenant;
    uint64_t stretch = UINT64_C(1) << (request->touch.line >> sm->design->translation_shift) % 64;
    if (likely(tenant->translated & stretch) || !request->touch.answered)
        return 0;
    tenant->translated |= stretch;
    return (double)(request->time + sm->settings->l1_cold_cycles);
}

/* The time of a token, unless that has passed; false while it waits for an answer. */
static inline bool token_time(const struct l1 *l1, struct token token, uint64_t *time)
{
    *time = token.time;
    if (token.link <= l1->past.links || l1->links_made - token.link > l1->link_mask)
        return true;
    *time = max_u64(token.time, l1->links[token.link & l1->link_mask].time);
    return token.link <= l1->links_resolved;
}

static inline const struct warpsim_view *sm_view(struct sm *sm, unsigned index)
{
    const struct scheduler *scheduler = &sm->schedulers[index];
    struct warpsim_view *view = &sm->view;
    view->cycle = sm->core.now - sm->first_cycle;
    view->at_barrier = sm->core.at_barrier;
    view->own = sm->own[index];
    view->last = scheduler->last;
    view->last_arrival = scheduler->last_arrival;
    view->state = scheduler->state;
    return view;
}

/* The warp joins the lineup of the epoch that holds this cycle, when that begins. */
static inline void sm_wake_later(struct sm *sm, unsigned slot, uint64_t cycle)
{
    sm->wake[slot] = cycle;
    sm->after_epoch |= UINT64_C(1) << slot;
}

/* A cycle as the lineup has it. One before the epoch is its first, and one after it is its end. */
ALWAYS_INLINE uint8_t in_epoch(const struct sm *sm, uint64_t cycle)
{
    const struct core *core = &sm->core;
    return min_u64(max_u64(cycle, core->epoch_start), core->epoch_end) - core->epoch_start;
}

/* The warps whose next wake-up is for something else than an issue. */
static inline uint64_t sm_otherwise_woken(const struct sm *sm)
{
    return sm->starting | sm->leaving | sm->late_reads.waiting;
}

/* For one of those. */
ALWAYS_INLINE void sm_wake_at(struct sm *sm, unsigned slot, uint64_t cycle)
{
    if (cycle >= sm->core.epoch_end)
        sm_wake_later(sm, slot, cycle);
    else
        lineup_add(&sm->lineup, slot, NO_GATES, in_epoch(sm, cycle), 0, 0);
}

/* The warps that wait for nothing but their gates and their turn. */
ALWAYS_INLINE uint64_t sm_ready_warps(const struct sm *sm)
{
    return sm->lineup.slots & slots_by(&sm->lineup.ready, sm->core.now - sm->core.epoch_start);
}
