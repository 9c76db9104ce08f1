/* The clock, launches, block dispatch and barriers. */
#include <math.h>

#include "validate/calibrate/benchmark.h"

/* A longer run less a shorter one leaves out the time that the host takes to start a launch. */
static double clock_mhz(struct bench *bench, const struct benchmark *row)
{
    enum { STEPS = 64, ROUNDS = 64 };
    struct loop shorter = row->loop;
    shorter.steps = STEPS;
    shorter.rounds = ROUNDS * bench->subject->effort;
    struct loop longer = shorter;
    longer.rounds *= 2;
    double ns = loop_ns(bench, longer) - loop_ns(bench, shorter);
    double cycles = loop_cycles(bench, longer) - loop_cycles(bench, shorter);
    return 1000 * LOOP_PASSES * cycles / ns;
}

static struct subject_profile profile_empty(struct bench *bench, uint32_t blocks)
{
    struct subject_launch launch = empty_launch(blocks, 1, 0);
    struct subject_profile profile = {NAN, NAN};
    bench->subject->profile(bench->subject, &launch, &profile, &bench->error);
    return profile;
}

static double launch_cycles(struct bench *bench, const struct benchmark *row)
{
    (void)row;
    struct subject_profile profile = profile_empty(bench, 1);
    return profile.cycles - profile.sm_active_cycles_max;
}

static double first_fetch_cycles(struct bench *bench, const struct benchmark *row)
{
    (void)row;
    const struct settings *known = bench->known;
    return profile_empty(bench, known->sm_count).sm_active_cycles_max -
           (double)known->dispatch_exit_cycles;
}

/* What one more empty block adds to a long grid. */
static double block_cycles(struct bench *bench, unsigned warps, uint64_t shared_bytes)
{
    enum { BLOCKS_FOR_EACH_SM = 128 };
    uint32_t blocks = bench->known->sm_count * BLOCKS_FOR_EACH_SM * bench->subject->effort;
    double ns = launch_ns(bench, empty_launch(2 * blocks, warps, shared_bytes)) -
                launch_ns(bench, empty_launch(blocks, warps, shared_bytes));
    return ns * bench->known->gpu_clock_mhz / 1000 / blocks;
}

static double dispatch_interval(struct bench *bench, const struct benchmark *row)
{
    (void)row;
    return block_cycles(bench, 1, 0);
}

/* From a block's start to the next one's on an SM that has room for only one. */
static double turnaround(struct bench *bench, unsigned warps)
{
    return block_cycles(bench, warps, most_shared_bytes(bench->known)) *
           (double)bench->known->sm_count;
}

static double dispatch_latency(struct bench *bench, const struct benchmark *row)
{
    (void)row;
    return turnaround(bench, 1);
}

static double warp_interval(struct bench *bench, const struct benchmark *row)
{
    (void)row;
    unsigned warps = busy_warps(bench);
    return (turnaround(bench, warps) - turnaround(bench, 1)) / (warps - 1);
}

/* A barrier takes a fixed time, and some more for each warp. */
static double barrier_warp_cycles(struct bench *bench, const struct benchmark *row)
{
    unsigned warps = busy_warps(bench);
    return (sm_interval(bench, row) * warps - latency(bench, row)) / (warps - 1);
}

static double barrier_cycles(struct bench *bench, const struct benchmark *row)
{
    return latency(bench, row) - bench->known->sm_barrier_warp_cycles;
}

// clang-format off
const struct benchmark control_benchmarks[] = {
    {"gpu.clock_mhz",          clock_mhz,           {.step = "ex2.approx.ftz.f32 x#, x#;"}},
    {"gpu.launch_cycles",      launch_cycles},
    {"icache.cold_cycles",     first_fetch_cycles},
    {"dispatch.interval",      dispatch_interval},
    {"dispatch.warp_interval", warp_interval},
    {"dispatch.latency",       dispatch_latency},
    {"sm.barrier_warp_cycles", barrier_warp_cycles, {.step = "bar.sync 0;"}},
    {"sm.barrier_cycles",      barrier_cycles,      {.step = "bar.sync 0;"}},
    {0},
};
