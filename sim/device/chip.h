/* The SMs, L2 and the clock, with the launches that are running on them. */
#pragma once

#include "sim/device/standstill.h"
#include "sim/device/work.h"
#include "sim/launch/cluster_shape.h"
#include "sim/sm/sm.h"

/* Host memory for a running launch. It is kept for a later one, whose kernel may read what is left
 * in registers and shared memory. So those lie apart, where no address of the host's ever is. */
struct workspace {
    struct slab state, values, stacks;
};

/* A launch, from its submission to its end. */
struct execution {
    struct run run;
    struct launch launch;
    struct launch_result result;
    struct work *work;
    int priority;
    struct children *children; /* NULL until it calls the device runtime */

    struct workspace memory;
    struct tenant **tenant_on; /* by SM, or NULL */
    LIST(struct tenant *) tenants;
    LIST(struct cluster *) clusters; /* that are resident */
    uint32_t storage_taken;          /* for blocks */
    uint64_t ready;                  /* the first cycle in which a block may start */
    uint64_t first_block;            /* if it runs only the last of its grid's */
    uint64_t blocks_placed, blocks_done, instructions;
    struct placer *placer; /* once a dispatcher has been asked to place its blocks */
    uint64_t epochs, sample_every;
    uint64_t reached[MILESTONE_COUNT]; /* the cycle, or NEVER */
    bool draining;                     /* its last block ended in an earlier epoch */
};

static inline struct execution *execution_of(const struct grid *grid)
{
    return (struct execution *)((char *)grid - offsetof(struct execution, run.grid));
}

/* What the serial part of an epoch needs of every SM. Each line that it reads of another thread's
 * costs it a miss, so this is one. */
struct sm_summary {
    _Alignas(CACHE_LINE) uint64_t mail; /* stores and requests */
    uint32_t sectors_read, sectors_written, gpc;
    bool needs_service; /* from serve_in_order */
};

struct chip {
    struct gpu *gpu;
    struct policy_set policies;
    struct sm_design design;
    struct l2 l2;
    struct slab sm_storage;
    struct needs (*needs)[2];         /* by SM: one is read in an epoch, and the other written */
    struct sm **sms;                  /* each made when it first gets a block */
    uint64_t *awake;                  /* a bit for each SM that may be busy */
    LIST(struct sm *) busy;           /* in the latest epoch */
    struct sm_summary *summaries;     /* of those */
    LIST(struct execution *) running; /* in the order in which they hand out blocks */

    uint64_t cycle;       /* at which the next epoch starts */
    uint64_t next_launch; /* when it would start, if it came straight after the last */
    uint64_t epoch;       /* its length */
    bool backwards;       /* the order in which the last one ran its SMs */
    double dispatch_free;
    uint64_t service_free; /* for the next printf, malloc or free */
    uint64_t translated;   /* as a run has it */
    unsigned next_sm, next_group;
    struct sm_groups groups;
    unsigned *sms_by_gpc;
    uint64_t instructions, blocks_done; /* of all launches so far */
    struct standstill standstill;
    struct checkpoint *checkpoint; /* that hears of all changes to memory, or NULL */
};

/* Of the options, only the policies and their parameters count. */
struct chip *chip_create(struct gpu *gpu, const struct run_options *options, struct error *error);
void chip_destroy(struct chip *chip);
struct sm *chip_sm(struct chip *chip, unsigned index);

/* Lets a launch hand out blocks from its `ready` cycle on. */
bool chip_add(struct chip *chip, struct execution *execution, struct error *error);

/* Takes off a launch that has reached its end, and fills in its result. */
void chip_remove(struct chip *chip, struct execution *execution);

/* Takes off all launches, wherever they are. */
void chip_clear(struct chip *chip);

/* Lets the warps go on that wait for the end of the launch's prerequisites. */
void chip_end_prerequisite(struct execution *execution);

/* Sets the length of epochs for the launches that are running. */
void chip_choose_epoch(struct chip *chip);

enum epoch_end { EPOCH_GOES_ON, EPOCH_STANDSTILL, EPOCH_FAILED };

/* Runs one epoch, and notes the milestones that launches have reached. */
enum epoch_end chip_run_epoch(struct chip *chip, struct error *error);

/* Passes over the epochs before `limit` in which nothing would happen, as when warps sleep or
 * memory is slow. False if nothing ever would. */
bool chip_skip_idle(struct chip *chip, uint64_t limit);

/* Hands out the blocks that start before `end`. False if a dispatcher breaks its contract. */
bool dispatch_blocks(struct chip *chip, uint64_t end, struct error *error);

/* The first cycle in which it could hand out another, or NEVER. */
uint64_t dispatch_idle_until(const struct chip *chip);

/* Applies the epoch's stores and atomics, and has L2 answer its requests. */
void exchange_mail(struct chip *chip, uint64_t end);

void driver_call_serve(struct chip *chip, struct core *core, const struct driver_call *call);
uint64_t heap_alloc(struct chip *chip, const struct grid *grid,
                    uint64_t size); /* 0 if it is full */
bool heap_free(struct chip *chip, uint64_t address);

/* After an epoch: false if a launch must be stopped. */
bool chip_may_go_on(const struct chip *chip, struct error *error);

/* Says where the warps of the running launches are. */
void chip_describe_deadlock(const struct chip *chip, struct error *error);
