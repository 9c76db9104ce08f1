/* The formulas that most rows share. */
#include "validate/calibrate/benchmark.h"

#include "util/alloc.h"
#include "util/bits.h"

enum {
    STEPS = 32,
    ROUNDS = 8,
    BUSY_CHAINS = 4,
    L2_ROUNDS = 16,
    DRAM_L2S = 8, /* a loop in DRAM passes over this many times what L2 holds */
    DRAM_LANE_BYTES = 16,
};

unsigned busy_warps(const struct bench *bench)
{
    return min_u64(bench->known->limit_block_threads / WARP_THREADS, bench->known->sm_warps);
}

/* Each access of a loop past L1 is used a round later, so that many are in flight. */
static void fit_level(const struct bench *bench, enum level level, struct loop *loop)
{
    const struct settings *known = bench->known;
    loop->chains = loop->steps = MOST_CHAINS;
    if (level == IN_L2) {
        loop->size = low_bits(highest_bit(known->l2_bytes / 4));
        loop->rounds = L2_ROUNDS;
    } else {
        uint64_t lanes = known->sm_count * loop->warps * WARP_THREADS;
        loop->size = bench->buffer_bytes - 1;
        loop->rounds = divide_up(DRAM_L2S * known->l2_bytes, lanes * loop->steps * DRAM_LANE_BYTES);
    }
}

struct loop benchmark_loop(const struct bench *bench, const struct benchmark *row, unsigned warps)
{
    struct loop loop = row->loop;
    loop.step = text_format("%s%s", loop.step, row->glue ? row->glue : "");
    loop.warps = warps;
    loop.steps = STEPS;
    loop.rounds = ROUNDS;
    if (!loop.chains && warps > 1)
        loop.chains = BUSY_CHAINS;
    if (row->level != IN_SM)
        fit_level(bench, row->level, &loop);
    return loop;
}

static double cycles_with(struct bench *bench, const struct benchmark *row, unsigned warps)
{
    struct loop loop = benchmark_loop(bench, row, warps);
    double cycles = step_cycles(bench, loop);
    free((char *)loop.step);
    return cycles;
}

double latency(struct bench *bench, const struct benchmark *row)
{
    return cycles_with(bench, row, 1) - (row->glue ? bench->known->timing[TIMING_INT].latency : 0);
}

double sm_interval(struct bench *bench, const struct benchmark *row)
{
    unsigned warps = busy_warps(bench);
    return cycles_with(bench, row, warps) / warps / (row->amount ? row->amount : 1);
}

double scheduler_interval(struct bench *bench, const struct benchmark *row)
{
    return sm_interval(bench, row) * (double)bench->known->sm_schedulers;
}

double rate(struct bench *bench, const struct benchmark *row)
{
    return (row->loop.every_sm ? (double)bench->known->sm_count : 1) / sm_interval(bench, row);
}

static int ascending(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

double quantile(uint32_t *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, ascending);
    return values[(size_t)(fraction * (double)(count - 1))];
}
