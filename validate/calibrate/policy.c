/* Finds the warp scheduling policy, by three experiments with many warps on each scheduler. */
#include "validate/calibrate/benchmark.h"

#define FOUR_TIMES(text) text text text text
#define FMA(n) "fma.rn.f32 x" #n ", x" #n ", one, zero;"
#define BURST FOUR_TIMES(FMA(0) FMA(1) FMA(2) FMA(3) FMA(4) FMA(5) FMA(6) FMA(7))
#define CHAIN FOUR_TIMES(FOUR_TIMES(FOUR_TIMES("shf.l.wrap.b32 x0, x0, x0, one;")))

enum { ROUNDS = 16 };

static double burst_cycles(struct bench *bench, unsigned warps)
{
    uint32_t records[MOST_RECORDS];
    struct loop loop = {
        .step = "mov.u32 u, %clock;" BURST "mov.u32 t, %clock; sub.u32 t, t, u;" RECORD_T,
        .chains = MOST_CHAINS,
        .warps = warps,
        .steps = 1,
        .rounds = ROUNDS,
    };
    loop_records(bench, loop, records);
    return quantile(records, ROUNDS, 0.5);
}

/* A greedy scheduler lets a warp finish a burst of independent instructions as fast as it would
 * alone. Any other interleaves the bursts of all its warps. */
static bool is_greedy(struct bench *bench)
{
    return burst_cycles(bench, busy_warps(bench)) < 2 * burst_cycles(bench, 1);
}

/* In a chain of dependent instructions a warp stalls after each, and two warps fill the pipe. This
 * is how much later the youngest warp ends than the oldest, as a fraction of the whole time. */
static double youngest_lag(struct bench *bench)
{
    uint32_t records[MOST_RECORDS];
    struct loop loop = {
        .step = CHAIN "mov.u32 t, %clock;" RECORD_T,
        .warps = busy_warps(bench),
        .steps = 1,
        .rounds = ROUNDS,
    };
    loop_records(bench, loop, records);
    const uint32_t *oldest = records;
    const uint32_t *youngest = records + (size_t)(MOST_RECORDS / loop.warps) * (loop.warps - 1);
    return (int32_t)(youngest[ROUNDS - 1] - oldest[ROUNDS - 1]) / loop_cycles(bench, loop);
}

/* A block that fills the pipe by itself is not slowed by a younger one if blocks go by age, and
 * takes twice as long if they share. */
static bool prefers_older_blocks(struct bench *bench)
{
    struct loop alone = {.step = CHAIN,
                         .warps = busy_warps(bench) / 2,
                         .steps = 1,
                         .rounds = 4 * ROUNDS,
                         .every_sm = true};
    struct loop rivalled = alone;
    rivalled.rivals = true;
    return first_block_cycles(bench, rivalled) < 1.5 * first_block_cycles(bench, alone);
}

const char *find_policy(struct bench *bench)
{
    static const double CLEAR_LAG = 0.3;
    if (!is_greedy(bench))
        return "rr";
    double lag = youngest_lag(bench);
    if (lag > CLEAR_LAG || lag < -CLEAR_LAG)
        return lag > 0 ? "gto" : "cggty";
    return prefers_older_blocks(bench) ? "gtob" : "gtlr";
}
