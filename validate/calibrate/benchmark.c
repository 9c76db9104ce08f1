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
    return min_u64(bench->known->limit_block_threads / WARP_LANES, bench->known->sm_warps);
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
        uint64_t lanes = known->sm_count * loop->warps * WARP_LANES;
        loop->size = bench->buffer_bytes - 1;
        loop->rounds =
            divide_up(DRAM_L2S * known->l2_bytes, lanes * loop->steps * DRAM_LANE_BYTES) *
            bench->subject->effort;
    }
}

/* The cycles of one step of every warp. */
static double cycles_with(struct bench *bench, const struct benchmark *row, struct loop loop)
{
    char *step = text_format("%s%s", row->glue ? row->glue : "", loop.step);
    loop.step = step;
    loop.steps = loop.steps ? loop.steps : STEPS;
    loop.rounds = ROUNDS;
    loop.chains = loop.warps > 1 ? BUSY_CHAINS : 1;
    if (row->level != IN_SM)
        fit_level(bench, row->level, &loop);
    bool long_rounds = row->level != IN_SM || row->loop.steps;
    double cycles = long_rounds ? round_cycles(bench, loop) / loop.steps : step_cycles(bench, loop);
    free(step);
    return cycles;
}

static double amount_of(const struct benchmark *row)
{
    return row->amount ? row->amount : 1;
}

double latency(struct bench *bench, const struct benchmark *row)
{
    uint64_t glue_cycles = row->glue ? bench->known->timing[TIMING_INT].latency : 0;
    return cycles_with(bench, row, row->loop) - (double)glue_cycles;
}

double added_latency(struct bench *bench, const struct benchmark *row)
{
    struct loop other = row->loop;
    other.setup = row->other_setup;
    return (cycles_with(bench, row, other) - cycles_with(bench, row, row->loop)) / amount_of(row);
}

double scheduler_interval(struct bench *bench, const struct benchmark *row)
{
    struct loop loop = row->loop;
    loop.warps = busy_warps(bench);
    loop.one_scheduler = true;
    uint64_t running = divide_up(loop.warps, bench->known->sm_schedulers);
    return cycles_with(bench, row, loop) / (double)running / amount_of(row);
}

double sm_interval(struct bench *bench, const struct benchmark *row)
{
    struct loop loop = row->loop;
    loop.warps = loop.warps ? loop.warps : busy_warps(bench);
    return cycles_with(bench, row, loop) / loop.warps / amount_of(row);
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
