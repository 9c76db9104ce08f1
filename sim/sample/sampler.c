#include "sim/sample/sampler.h"

#include <math.h>
#include <string.h>
#include <uthash.h>

#include "sim/sample/likeness.h"
#include "sim/sample/replay.h"
#include "sim/sample/waves.h"

enum { MOST_GROUPS = 1 << 16, MOST_KINDS = 32, REPLAY_ROOM = 1 << 30 };
enum { ROUND_SHARE = 64, REGULAR_LAUNCHES = 8 };

#define ALIKE_COUNTS 0.01
#define ALIKE_CYCLES 0.01

/* Launches of one kernel in one shape that follow the same other, and so find similar caches. */
struct group_key {
    const struct program *program;
    uint32_t grid[3], block[3], cluster[3], registers;
    uint64_t shared_bytes, carveout_bytes, previous;
};

/* Something that has failed is left alone for twice as long each time. */
struct backoff {
    uint64_t wait, next;
};

struct group {
    struct group_key key;
    LIST(struct timings) kinds; /* by their counts */
    size_t latest_kind;
    uint64_t launches, latest_launch, arguments_hash;
    bool computable, replayable, shares_memory;
    struct backoff computing, replaying;
    struct working_set working_set; /* of the last one that was computed */
    struct replay *replay;
    UT_hash_handle hh;
};

struct sampler {
    struct gpu *gpu;
    struct group *groups;
    uint64_t previous; /* a hash of the last launch's kernel and shape */
    uint64_t replay_room, busy_until;
    uint64_t fetched_bytes; /* from DRAM, by timed launches */
    struct trial trial;

    /* The timed launch that has had the chip to itself so far, if there is one. */
    struct execution *alone;
    struct group *group;
    struct waves waves;

    /* All launches are timed in rounds, whose first half warms the caches. These count launches. */
    uint64_t launches, period, round, round_start, next_round, warm_from, round_end;
    uint64_t cold_turns; /* the most that a loop has needed to warm them at its start */
    bool measures;
    double expected_cycles, measured_cycles; /* of this round's second half */
};

struct sampler *sampler_create(struct gpu *gpu)
{
    struct sampler *sampler = NEW(struct sampler);
    *sampler = (struct sampler){gpu, .replay_room = REPLAY_ROOM,
                                .trial.working_set.lock = PTHREAD_MUTEX_INITIALIZER};
    return sampler;
}

void sampler_forget(struct sampler *sampler)
{
    struct group *group = sampler->groups;
    HASH_CLEAR(hh, sampler->groups);
    for (struct group *next; group; group = next) {
        next = group->hh.next;
        replay_free(group->replay);
        free(group->kinds.items);
        free(group->working_set.buffers.items);
        free(group);
    }
    sampler->group = NULL;
}

void sampler_destroy(struct sampler *sampler)
{
    if (!sampler)
        return;
    sampler_forget(sampler);
    trial_destroy(&sampler->trial);
    free(sampler->waves.marks.items);
    free(sampler);
}

static bool has_waited(struct backoff *backoff)
{
    return !backoff->wait || (backoff->wait--, false);
}

static void back_off(struct backoff *backoff)
{
    backoff->wait = backoff->next;
    backoff->next = 2 * backoff->next + 1;
}

static void note_special(struct group *group, enum special special)
{
    group->computable &=
        special != SPECIAL_CLOCK && special != SPECIAL_CLOCK64 && special != SPECIAL_GLOBALTIMER;
    group->replayable &= special != SPECIAL_GRIDID;
}

/* What a kernel asks of the driver cannot be undone, and a clock has no meaning without timing.
 * Textures are described outside the memory that a replay compares. */
static void study_code(struct group *group, const struct kernel *kernel)
{
    group->computable = group->replayable = true;
    EACH_ITEM (insn, kernel->insns) {
        enum op op = insn->operation.op;
        group->computable &= !op_has(op, FUNCTION) || op == OP_VPRINTF || op == OP_ASSERT_FAIL;
        group->replayable &=
            op != OP_TEX && op != OP_TLD4 && op != OP_TXQ && op != OP_SULD && op != OP_SUST;
        struct operand *operands[MAX_OPERANDS];
        for (unsigned i = insn_operands(insn, operands); i--;)
            if (operands[i]->kind == OPERAND_SPECIAL)
                note_special(group, operands[i]->index);
    }
    EACH_ITEM (constant, kernel->driver_constants)
        note_special(group, constant->special);
}

static struct group *group_of(struct sampler *sampler, const struct execution *execution)
{
    const struct launch *launch = &execution->launch;
    struct group_key key = {execution->run.grid.program, .registers = execution->result.registers,
                            launch->dynamic_shared_bytes, execution->run.occupancy.carveout_bytes};
    memcpy(key.grid, launch->grid, sizeof key.grid);
    memcpy(key.block, launch->block, sizeof key.block);
    memcpy(key.cluster, launch->cluster, sizeof key.cluster);
    uint64_t own = hash_bytes(HASH_SEED, &key, sizeof key);
    key.previous = sampler->previous;
    sampler->previous = own;
    struct group *group;
    HASH_FIND(hh, sampler->groups, &key, sizeof key, group);
    if (group)
        return group;
    if (HASH_COUNT(sampler->groups) == MOST_GROUPS)
        sampler_forget(sampler);
    group = NEW(struct group);
    group->key = key;
    study_code(group, execution->result.kernel);
    HASH_ADD(hh, sampler->groups, key, sizeof key, group);
    return group;
}

/* The nearest timings whose counts are like these, or NULL. */
static struct timings *kind_of(struct group *group, const struct counters *counts)
{
    struct timings *nearest = NULL;
    double least = ALIKE_COUNTS;
    EACH_ITEM (kind, group->kinds) {
        double difference = counts_differ_by(&kind->counters, counts);
        if (difference <= least) {
            least = difference;
            nearest = kind;
        }
    }
    if (nearest)
        group->latest_kind = nearest - group->kinds.items;
    return nearest;
}

/* Each half of a round lasts for a turn of the program's loop, or for one with each of its batches.
 * It waits until that is a small share of the launches, and until they have doubled since the round
 * before. */
static bool is_in_round(struct sampler *sampler, struct group *group)
{
    uint64_t now = ++sampler->launches;
    if (group->launches++ >= REGULAR_LAUNCHES)
        sampler->period = max_u64(sampler->period, now - group->latest_launch);
    group->latest_launch = now;
    uint64_t half = sampler->period * sampler->cold_turns;
    if (now >= sampler->next_round && half && 2 * half <= now / ROUND_SHARE) {
        sampler->round++;
        sampler->round_start = now;
        sampler->expected_cycles = sampler->measured_cycles = 0;
        sampler->warm_from = now + half;
        sampler->round_end = now + 2 * half;
        sampler->next_round = 2 * now;
        sampler->period = 0;
    }
    sampler->measures = now >= sampler->warm_from && now < sampler->round_end;
    return now < sampler->round_end;
}

static bool take_estimate(const struct sampler *sampler, struct group *group,
                          struct execution *execution, const struct launch_result *computed)
{
    const struct timings *kind = kind_of(group, &computed->counters);
    if (!kind || !timings_suffice(kind))
        return false;
    timings_estimate(kind, &computed->counters, &sampler->gpu->settings, &execution->result);
    output_append(&execution->result, computed);
    return true;
}

static bool replay_launch(struct sampler *sampler, struct group *group, struct execution *execution)
{
    const struct launch_result *computed =
        group->replay ? replay_lookup(group->replay, execution) : NULL;
    if (computed && take_estimate(sampler, group, execution, computed)) {
        replay_apply(group->replay);
        group->replaying.next = 0;
        sampler->launches--; /* the same work on the same data brings no round nearer */
        return true;
    }
    if (group->replay)
        back_off(&group->replaying);
    replay_free(group->replay);
    group->replay = NULL;
    return false;
}

static uint64_t most_instructions(const struct group *group)
{
    uint64_t most = 0;
    EACH_ITEM (kind, group->kinds)
        if (timings_suffice(kind))
            most = max_u64(most, kind->counters.warp_instructions);
    return most;
}

/* Whether it has the arguments of its group's launch before. */
static bool repeats_arguments(struct group *group, const struct execution *execution)
{
    uint64_t before = group->arguments_hash;
    group->arguments_hash =
        hash_bytes(HASH_SEED, execution->launch.arguments, execution->result.kernel->param_bytes);
    return group->arguments_hash == before;
}

/* A launch with the arguments of the one before may well have its input too. */
static struct replay *begin_replay(struct sampler *sampler, struct group *group,
                                   const struct execution *execution)
{
    if (!repeats_arguments(group, execution) || !group->replayable ||
        !has_waited(&group->replaying))
        return NULL;
    return replay_begin(execution, &group->working_set, most_instructions(group),
                        &sampler->replay_room);
}

static void keep_working_set(struct group *group, const struct working_set *working_set)
{
    group->shares_memory |= working_set_is_shared(working_set);
    group->working_set.buffers.count = 0;
    EACH_ITEM (buffer, working_set->buffers)
        *LIST_ADD(group->working_set.buffers) = *buffer;
}

static bool compute_launch(struct sampler *sampler, struct group *group,
                           struct execution *execution)
{
    struct trial *trial = &sampler->trial;
    struct replay *replay = begin_replay(sampler, group, execution);
    if (!trial_run(sampler->gpu, trial, execution, 0,
                   (double)most_instructions(group) / (1 - ALIKE_COUNTS)) ||
        !take_estimate(sampler, group, execution, &trial->result)) {
        trial_undo(trial);
        replay_free(replay);
        back_off(&group->computing);
        return false;
    }
    group->computing.next = 0;
    keep_working_set(group, &trial->working_set);
    if (replay && replay_finish(replay, &trial->working_set, &trial->checkpoint, &trial->result)) {
        group->replay = replay;
    } else if (replay) {
        replay_free(replay);
        back_off(&group->replaying);
    }
    trial_keep(trial);
    return true;
}

/* A launch's time beside others says nothing of its time alone. */
static void note_overlap(struct sampler *sampler, struct group *group)
{
    group->computing.wait = max_u64(group->computing.wait, REGULAR_LAUNCHES);
    if (sampler->group)
        sampler->group->computing.wait = max_u64(sampler->group->computing.wait, REGULAR_LAUNCHES);
    sampler->group = NULL;
    if (sampler->alone)
        sampler->alone->run.grid.working_set = NULL;
}

bool sampler_estimate(struct sampler *sampler, struct execution *execution, bool host_runs)
{
    struct gpu *gpu = sampler->gpu;
    struct group *group = group_of(sampler, execution);
    bool in_round = is_in_round(sampler, group);
    bool overlaps = gpu->chip->running.count || execution->ready < sampler->busy_until ||
                    execution->work->prerequisites;
    execution->ready = max_u64(execution->ready, sampler->busy_until);
    if (overlaps) {
        note_overlap(sampler, group);
        return false;
    }
    /* A host that is running could see stores that are then undone. */
    if (!in_round && group->computable && !(host_runs && group->shares_memory) &&
        group->kinds.count && timings_suffice(&group->kinds.items[group->latest_kind]) &&
        has_waited(&group->computing) &&
        (replay_launch(sampler, group, execution) || compute_launch(sampler, group, execution))) {
        sampler->busy_until =
            execution->ready + execution->result.cycles - gpu->settings.gpu_launch_cycles;
        sampler->group = group;
        return true;
    }
    sampler->alone = execution;
    sampler->group = group;
    working_set_restart(&sampler->trial.working_set);
    execution->run.grid.working_set = &sampler->trial.working_set;
    waves_restart(&sampler->waves);
    sampler->waves.settled = group->launches > 1; /* one that stands for others is timed whole */
    return false;
}

void sampler_abandon(struct sampler *sampler)
{
    sampler->alone = NULL;
}

static bool is_observed(const struct observation *observe)
{
    return observe->profile || observe->warps || observe->timeline || observe->trace;
}

void sampler_after_epoch(struct sampler *sampler, bool host_runs)
{
    struct execution *execution = sampler->alone;
    struct group *group = sampler->group;
    if (!execution || !group || sampler->waves.settled || sampler->gpu->chip->running.count != 1)
        return;
    group->shares_memory |= working_set_is_shared(&sampler->trial.working_set);
    if (group->computable && !(host_runs && group->shares_memory) &&
        !execution->run.grid.has_clusters && !is_observed(&execution->run.observe))
        waves_watch(&sampler->waves, sampler->gpu, &sampler->trial, execution);
}

/* A round that bears the estimates out puts the next one off. */
static void check_estimate(struct sampler *sampler, const struct timings *kind,
                           const struct launch_result *timed)
{
    sampler->expected_cycles += timings_cycles(kind, &timed->counters, &sampler->gpu->settings);
    sampler->measured_cycles += (double)timed->cycles;
    double error = fabs(sampler->expected_cycles / sampler->measured_cycles - 1);
    sampler->next_round = (error <= ALIKE_CYCLES ? 4 : 2) * sampler->round_start;
}

uint64_t sampler_launch_ended(struct sampler *sampler, struct execution *execution)
{
    if (execution != sampler->alone)
        return 0;
    sampler->alone = NULL;
    sampler->fetched_bytes += execution->result.counters.dram_read_bytes;
    waves_finish(&sampler->waves, &sampler->gpu->settings, &execution->result);
    if (sampler->waves.cycles)
        sampler->busy_until = execution->reached[MILESTONE_END] + sampler->waves.cycles;
    struct group *group = sampler->group;
    if (!group)
        return sampler->waves.cycles;
    keep_working_set(group, &sampler->trial.working_set);
    bool repeats = repeats_arguments(group, execution);
    struct timings *kind = kind_of(group, &execution->result.counters);
    if (!kind) {
        if (group->kinds.count == MOST_KINDS)
            LIST_REMOVE(group->kinds, 0);
        group->latest_kind = group->kinds.count;
        *(kind = LIST_ADD(group->kinds)) = (struct timings){0};
    }
    if (sampler->measures && timings_suffice(kind))
        check_estimate(sampler, kind, &execution->result);
    bool is_cold =
        !kind->warm && warm_up_goes_on(&kind->warm_up, &execution->result.counters, repeats,
                                       sampler->fetched_bytes, &sampler->gpu->settings);
    if (is_cold)
        sampler->cold_turns = max_u64(sampler->cold_turns, kind->warm_up.launches);
    if (sampler->measures || !timings_suffice(kind))
        timings_add(kind, &execution->result, sampler->round, is_cold);
    return sampler->waves.cycles;
}
