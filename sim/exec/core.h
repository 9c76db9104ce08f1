/* One SM as a program sees it: warps, blocks and memory, with no notion of how long things take. */
#pragma once

#include "sim/exec/program.h"
#include "sim/exec/shape.h"
#include "sim/exec/warp.h"
#include "sim/launch/launch.h"
#include "sim/launch/result.h"
#include "sim/memory/journal.h"
#include "sim/memory/slab.h"
#include "sim/memory/touch.h"
#include "util/text.h"

/* What all SMs share during a launch. They only read it. */
struct grid {
    const struct settings *settings;
    const struct launch *launch;
    const struct program *program;
    const struct arena *arena;
    struct checker *checker;         /* NULL unless this run is checked */
    struct working_set *working_set; /* that hears of each buffer, or NULL */
    bool timed, lenient;
    uint64_t number;       /* of the launch, from 1 */
    uint64_t barrier;      /* the address of a cooperative launch's, or 0 */
    bool has_prerequisite; /* it has started before the end of work that it follows */
    uint64_t blocks;
    uint32_t threads, warps;             /* of a block */
    uint32_t cluster[3], cluster_blocks; /* at least 1 */
    bool has_clusters;
    uint32_t blocks_per_sm;            /* at most */
    uint32_t most_resident;            /* blocks, over all SMs */
    uint32_t shared_start, shared_end; /* the offsets that a block may use */
    uint32_t own_shared_bytes;         /* static and dynamic, without the system's part */
    uint32_t local_bytes;              /* for each thread */
    char *pool;
    char *banks[CONST_BANKS];         /* of constants */
    uint32_t bank_bytes[CONST_BANKS]; /* in use */
    row (*thread_ids)[3];             /* for each warp of a block */
};

enum { MOST_TOUCHES = MAX_UNITS * WARP_LANES }; /* of one bundle */

/* Packets to one other SM of the cluster and back. */
struct remote_demand {
    struct core *target;
    uint32_t requests, replies;
    uint32_t atomics; /* lanes in the busiest bank */
};

/* A change to another block's mbarrier. */
struct remote_signal {
    struct block *block;
    uint32_t offset;
    uint64_t change, time;
};

/* What the bundle that has just run asks of the memory pipeline. */
struct demand {
    LIST(struct touch) touches;
    LIST(struct remote_demand) remote;
    uint32_t wavefronts, shared_wavefronts; /* passes through the banks */
    uint32_t shared_atomics;                /* lanes in the busiest bank */
    uint16_t conflicts;                     /* of the shared wavefronts */
    uint16_t global_bytes, local_sectors;   /* that its lanes load or store */
    uint8_t first_element; /* the first lane's place in its line, in units of its width */
    uint32_t distinct;     /* constant addresses, or values to match */
    uint32_t constant_address;
    uint32_t texture_latency; /* on a hit, if it uses the texture unit */
    float texture_cycles;     /* for which it holds that unit */
    uint32_t tensor_map;      /* a number for the one that it uses, or 0 */
    uint32_t indirections;    /* values of a register that a jump or warp barrier has followed */
    uint32_t sleep_ns;
    uint32_t service_lanes; /* that call printf, malloc or free */
    enum op service;
    bool polled_in_vain;    /* an mbarrier, without sleeping */
    uint32_t taken, target; /* of a jump */
};

/* Those that its loads or stores of global memory would not touch, if their bytes were packed. */
static inline unsigned demand_excess_sectors(const struct demand *demand)
{
    unsigned sectors = 0, fewest = divide_up(demand->global_bytes, SECTOR_BYTES);
    EACH_ITEM (touch, demand->touches)
        sectors += count_sectors(touch->sectors);
    sectors -= demand->local_sectors;
    return fewest && sectors > fewest ? sectors - fewest : 0;
}

/* A bulk copy's side in shared memory. Its rows may be padded. */
struct bulk_tile {
    uint32_t offset, span, bytes, mbarrier;
};

/* What an mbarrier is to hear once asynchronous copies are done. */
struct delivery {
    struct block *block;
    uint32_t mbarrier, bytes, arrivals;
    uint32_t lines; /* how many of the bundle's copied lines come before it */
    bool from_shared;
    bool is_early; /* in a trial: it is heard at once */
};

/* What happened in a bundle, beyond its results. */
enum event {
    EVENT_JUMPED = 1 << 0,
    EVENT_SWITCHED = 1 << 1, /* the warp diverged, or another of its paths now runs */
    EVENT_YIELDED = 1 << 2,
    EVENT_AT_BARRIER = 1 << 3, /* the whole warp waits; core.released may already name it */
    EVENT_EXITED = 1 << 4,
    EVENT_DEFERRED = 1 << 5,
    EVENT_FAULT = 1 << 6,
    EVENT_AT_MBARRIER = 1 << 7, /* the whole warp sleeps, for at most demand.sleep_ns if not 0 */
    EVENT_CONVERGED = 1 << 8,   /* the path came to a convergence barrier */
    BRANCH_EVENTS = EVENT_JUMPED | EVENT_SWITCHED | EVENT_CONVERGED,
};

/* One lane's call to a function that the driver supplies. */
struct driver_call {
    struct deferred *deferred; /* takes the results */
    unsigned lane;
    uint64_t arguments[8];
};

struct core {
    struct frame frame;           /* first, so that a handler can find the core from it */
    struct warp *warp;            /* whose bundle is running */
    const struct grid *grid;      /* that warp's */
    const struct bundle *bundles; /* these two are that grid's */
    const struct step *steps;
    struct access_memo *memo; /* of the host thread that runs it */
    uint64_t now, epoch_start, epoch_end;
    unsigned events;
    uint8_t issues_unsampled, accesses_unsampled; /* see toggles.h */
    uint64_t released; /* warps that a barrier has let go; the caller clears it */
    struct demand demand;
    LIST(struct touch) copied_lines; /* these two are the rest of a bulk copy's demand */
    LIST(struct delivery) deliveries;
    struct counters counters;
    struct journal journal;

    unsigned index;
    uint64_t running;                        /* warp slots that have not exited */
    uint64_t at_barrier;                     /* likewise */
    uint64_t at_mbarrier;                    /* likewise; only with timing do they sleep */
    uint64_t awaiting_grid;                  /* likewise: they wait for their grid's prerequisite */
    uint64_t awaiting_cluster;               /* likewise: at their cluster's barrier */
    uint64_t blocks_triggered, last_trigger; /* that have let dependent launches start; when */
    struct text *output;                     /* of the grid's printf */
    LIST(struct driver_call) driver_calls;   /* which the GPU serves at the epoch's end */
    LIST(struct remote_signal) signals;      /* likewise */
    bool faulted;
    struct error fault, later_fault;
    row scratch[SCRATCH_ROWS];
    struct warp warps[WARPSIM_SLOTS];
};

static inline struct core *core_of(const struct frame *frame)
{
    return (struct core *)frame;
}

/* The warps that wait at a barrier of any kind. */
static inline uint64_t core_held(const struct core *core)
{
    return core->at_barrier | core->awaiting_grid | core->awaiting_cluster;
}

ALWAYS_INLINE uint32_t epoch_cycle(const struct core *core)
{
    return core->grid->timed ? core->now - core->epoch_start : 0;
}

static inline const struct step *step_of(const struct row_op *op)
{
    return (const struct step *)op;
}

static inline uint32_t *lanes_at(const struct core *core, place at)
{
    return place_in(&core->frame, at);
}

/* One lane of a register, extended to 64 bits. */
static inline uint64_t lane_value(const struct core *core, struct value value, unsigned lane)
{
    const uint32_t *low = lanes_at(core, value.at) + lane;
    if (value.words == 2)
        return *low | (uint64_t)low[WARP_LANES] << 32;
    return value.is_signed ? (uint64_t)(int32_t)*low : *low;
}

static inline uint64_t lane_u64(const struct core *core, place at, unsigned lane)
{
    return lane_value(core, (struct value){at, 2}, lane);
}

static inline uint64_t lane_address(const struct core *core, const struct transfer *transfer,
                                    unsigned lane)
{
    return lane_value(core, transfer->base, lane) +
           lane_value(core, transfer->index, lane) * transfer->scale + transfer->offset;
}

static inline void lane_set_u64(const struct core *core, place at, unsigned lane, uint64_t value)
{
    lanes_at(core, at)[lane] = (uint32_t)value;
    lanes_at(core, at)[WARP_LANES + lane] = (uint32_t)(value >> 32);
}

/* Drops whatever was running. */
void core_clear(struct core *core);
void core_destroy(struct core *core);

/* Host memory for a block of the grid. NULL, having only counted, while the slabs are too small. */
struct block *block_take(const struct grid *grid, struct slab *state, struct slab *values,
                         struct slab *stacks);

/* Starts a block of the entered grid in these warp slots. */
void core_start_block(struct core *core, struct block *block, uint64_t slots, uint64_t index);

/* Only the warps of the grid that was entered last may be selected. */
static inline void core_enter(struct core *core, const struct grid *grid, struct text *output)
{
    core->grid = grid;
    core->bundles = grid->program->bundles.items;
    core->steps = grid->program->steps.items;
    core->output = output;
    core->frame.area[AREA_POOL] = grid->pool;
    core->frame.area[AREA_SCRATCH] = (char *)core->scratch;
}

static inline void core_select(struct core *core, struct warp *warp)
{
    core->warp = warp;
    core->frame.area[AREA_WARP] = warp->state;
}

/* Computes the selected warp's next `count` bundles, which are pure, without moving it. */
static inline void core_compute(struct core *core, uint32_t count)
{
    const struct bundle *bundle = &core->bundles[core->warp->seen.pc];
    const struct step *step = &core->steps[bundle->step], *end = &core->steps[bundle[count].step];
    for (uint32_t active = core->warp->seen.active; step < end; step++)
        step->op.run(&step->op, &core->frame, active);
}

/* For a bundle of several steps, or one that may wait for other paths. */
void core_run_bundle(struct core *core, const struct bundle *bundle);

/* Once the running path has no lanes: lets another run, or finds that the warp waits or is done. */
void paths_continue(struct core *core);

/* Runs the selected warp's next bundle, and adds what happened to `events` and `demand`. */
ALWAYS_INLINE void core_execute(struct core *core)
{
    struct warp *warp = core->warp;
    const struct bundle *bundle = &core->bundles[warp->seen.pc++];
    const struct step *step = &core->steps[bundle->step];
    if (likely(bundle[1].step == bundle->step + 1 && !bundle->gathers && !core->faulted))
        step->op.run(&step->op, &core->frame, warp->seen.active);
    else
        core_run_bundle(core, bundle);
    if (!warp->seen.active && !(core->events & (EVENT_AT_BARRIER | EVENT_FAULT)))
        paths_continue(core);
}

/* Whether the selected warp can go no further until the epoch ends. Bundles that take no issue have
 * no scoreboard, so unless they only steer they wait for every result. */
static inline bool core_awaits_result(const struct core *core)
{
    const struct warp *warp = core->warp;
    const struct bundle *next = &core->bundles[warp->seen.pc];
    return warp->suspended || (warp->deferred && next->no_issue && !next->steers);
}

/* Runs the bundles that take no issue, until the selected warp is at one that does, or waits. */
void core_skip_unissued(struct core *core);

/* Sets aside a step of the selected warp until the epoch's end; the caller fills in the rest. */
struct deferred *core_defer(struct core *core, const struct step *step, uint32_t lanes,
                            bool awaited);

/* After an epoch: hands out its deferred results. Returns the warps that were waiting for one in
 * the middle of a bundle, each of which must then be selected and resumed. */
uint64_t core_receive(struct core *core);
void core_resume(struct core *core);

uint64_t mbarrier_state(const struct block *block, uint32_t offset);

/* Changes one of a block's mbarriers, as mbarrier_update does, and releases its sleepers. */
void mbarrier_signal(struct core *core, struct block *block, uint32_t offset, uint64_t change);

/* Adds to core.released the block's warps that sleep on a phase that has ended. */
void mbarriers_release(struct core *core, const struct block *block);

/* The selected warp, which was asleep, tests its mbarrier again. */
void mbarrier_wake(struct core *core);

/* Appends what the mbarrier that a warp waits for still lacks. */
void mbarrier_describe(const struct warp *warp, struct error *error);

/* Starts the message of a fault in one lane of the selected warp; only the SM's first is kept.
 * Returns the error, to which the caller appends the cause. */
struct error *core_fault(struct core *core, const struct step *step, unsigned lane,
                         enum error_kind kind);

/* Appends where each path of these warps is, and what it waits for. Of many warps, it names the
 * first few and those that are somewhere else. */
void warps_describe(const struct grid *grid, const struct warp *const *warps, size_t count,
                    struct error *error);
void core_describe_warps(const struct core *core, uint64_t slots, struct error *error);
