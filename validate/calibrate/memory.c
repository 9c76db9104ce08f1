/* Shared memory, the caches, atomics and DRAM. */
#include <math.h>

#include "util/bits.h"
#include "validate/calibrate/benchmark.h"

enum { LINE = 128, SECTOR = 32 };

/* Addresses, in p. `size` is their mask. */
#define PLACE "and.b32 t, t, size; mad.wide.u32 p, t, 1, buffer; add.u32 at, at, threads;"
#define IN_ORDER(stride) "mul.lo.u32 t, at, " #stride ";" PLACE
#define AT_RANDOM                                                      \
    "mul.lo.u32 t, at, 0x9e3779b1; shr.u32 u, t, 15; xor.b32 t, t, u;" \
    "mul.lo.u32 t, t, 0x85ebca60;" PLACE

/* Volatile accesses pass L1 by, and the compiler neither drops nor narrows them. */
#define LOAD_4 "xor.b32 one, one, x#; ld.volatile.global.u32 x#, [p];"
#define LOAD_16 "xor.b32 one, one, x#; ld.volatile.global.v4.u32 {x#, y#, z#, w#}, [p];"
#define STORE_16 "st.global.v4.u32 [p], {zero, zero, zero, zero};"

/* Each load gives a zero, which the next address waits for. */
#define CHASE(access) "mad.wide.u32 p, at, 1, buffer;" access "add.u32 at, at, size;"
#define LOAD_L1 "ld.global.ca.u32 x#, [p];"
#define LOAD_L2 "ld.global.cg.u32 x#, [p];"
#define WAIT "add.u32 at, at, x#;"
#define FROM_START "mov.b32 at, zero;"

/* A chase over many pages, so that it meets every slice and both partitions. */
struct samples {
    uint32_t cycles[MOST_RECORDS];
    unsigned count;
};

static void sample(struct bench *bench, const char *step, uint32_t stride, bool cold,
                   struct samples *samples)
{
    samples->count = min_u64(MOST_RECORDS, bench->known->l2_bytes / 4 / LINE);
    struct loop loop = {FROM_START,    step, .cold = cold, .steps = 1, .rounds = samples->count,
                        .size = stride};
    loop_records(bench, loop, samples->cycles);
}

static double mean(const struct samples *samples)
{
    double sum = 0;
    for (unsigned i = 0; i < samples->count; i++)
        sum += samples->cycles[i];
    return sum / samples->count;
}

enum { SPREAD = 9 * LINE };

static double mean_load(struct bench *bench, const char *step, uint32_t stride, bool cold)
{
    struct samples samples;
    sample(bench, step, stride, cold, &samples);
    return mean(&samples);
}

#define TIMED(access) CHASE(RECORDED(access))

static double l2_latency(struct bench *bench, const struct benchmark *row)
{
    return (double)bench->known->l1_latency + mean_load(bench, row->loop.step, SPREAD, false) -
           mean_load(bench, TIMED(LOAD_L1), 0, false);
}

/* An atomic always goes to its line's home, which is far for half of the lines. */
static double far_cycles(struct bench *bench, const struct benchmark *row)
{
    if (bench->known->l2_partitions == 1)
        return 0;
    struct samples samples;
    sample(bench, row->loop.step, SPREAD, false, &samples);
    return quantile(samples.cycles, samples.count, 0.75) -
           quantile(samples.cycles, samples.count, 0.25);
}

/* Reads the buffer from its start to its end, so that L2 no longer holds the start. */
static void flush(struct bench *bench)
{
    struct loop loop = {.step = IN_ORDER(16) LOAD_16,
                        .warps = busy_warps(bench),
                        .every_sm = true,
                        .cold = true,
                        .steps = 1,
                        .size = bench->buffer_bytes - 1};
    loop.rounds = bench->buffer_bytes / 16 / (bench->known->sm_count * loop.warps * WARP_THREADS);
    loop_cycles(bench, loop);
}

static double dram_latency(struct bench *bench, const struct benchmark *row)
{
    flush(bench);
    double cold = mean_load(bench, row->loop.step, SPREAD, true);
    double warm = mean_load(bench, row->loop.step, SPREAD, false);
    return cold - warm - (double)bench->known->l2_far_cycles / 2;
}

/* Of consecutive sectors, only the first of each access to DRAM is slow. */
static double access_bytes(struct bench *bench, const struct benchmark *row)
{
    struct samples samples;
    flush(bench);
    sample(bench, row->loop.step, SECTOR, true, &samples);
    unsigned slow = 0;
    for (unsigned i = 0; i < samples.count; i++)
        slow += samples.cycles[i] > bench->known->l2_latency + bench->known->dram_latency * 2 / 3;
    return SECTOR * fmin(LINE / SECTOR, exp2(round(log2((double)samples.count / slow))));
}

/* The cycles of each step of a second pass over `bytes`. */
static double walk_cycles(struct bench *bench, struct loop loop, uint64_t bytes)
{
    loop.steps = 1;
    loop.rounds = bytes / loop.size;
    return loop_cycles(bench, loop) / loop.rounds;
}

/* The most bytes, in whole units, of which a second pass finds at least half in the cache. */
static double capacity(struct bench *bench, struct loop loop, uint64_t unit, uint64_t too_many)
{
    double between = (walk_cycles(bench, loop, unit) + walk_cycles(bench, loop, too_many)) / 2;
    uint64_t fits = 1, spills = too_many / unit;
    while (spills - fits > 1) {
        uint64_t middle = (fits + spills) / 2;
        *(walk_cycles(bench, loop, middle * unit) < between ? &fits : &spills) = middle;
    }
    return (double)(fits * unit);
}

/* What is left beside the most shared memory. A little of it never holds data, so round up. */
static double l1_bytes(struct bench *bench, const struct benchmark *row)
{
    enum { UNIT = 2 << 10, TOO_MANY = 128 << 10, ROUNDED_TO = 16 << 10 };
    double bytes = (double)bench->known->shared_bytes + capacity(bench, row->loop, UNIT, TOO_MANY);
    return ROUNDED_TO * round(bytes / ROUNDED_TO);
}

enum { CONSTANT_UNIT = 1024 };

static double constant_bytes(struct bench *bench, const struct benchmark *row)
{
    return capacity(bench, row->loop, CONSTANT_UNIT, TABLE_BYTES);
}

static double constant_miss_cycles(struct bench *bench, const struct benchmark *row)
{
    return walk_cycles(bench, row->loop, min_u64(4 * bench->known->constant_bytes, TABLE_BYTES)) -
           walk_cycles(bench, row->loop, bench->known->constant_bytes / 2);
}

static double rate_of_slice(struct bench *bench, const struct benchmark *row)
{
    return rate(bench, row) / (double)bench->known->l2_slices;
}

static double slice_interval(struct bench *bench, const struct benchmark *row)
{
    return 1 / rate_of_slice(bench, row);
}

static double gpu_interval(struct bench *bench, const struct benchmark *row)
{
    return 1 / rate(bench, row);
}

static double gb_per_s(struct bench *bench, const struct benchmark *row)
{
    return rate(bench, row) * bench->known->gpu_clock_mhz / 1000;
}

static double accesses_gb_per_s(struct bench *bench, const struct benchmark *row)
{
    return gb_per_s(bench, row) * (double)bench->known->dram_access_bytes;
}

// clang-format off

#define SHARED_AT(stride) "mov.u32 u, scratch; mad.lo.u32 w#, lane, " #stride ", u;"
#define SHARED_LOAD "xor.b32 one, one, x#; ld.volatile.shared.u32 x#, [w#];"
#define TABLE_START "mov.u32 at, table; add.u32 at, at, zero;"
#define WALK_CONSTANTS {TABLE_START, "ld.const.u32 x#, [at]; add.u32 at, at, size;" WAIT, .size = 64}
#define ALL_SMS(text) {.step = (text), .every_sm = true}

const struct benchmark memory_benchmarks[] = {
    {"shared.latency",          latency,        {SHARED_AT(4) "st.shared.u32 [w#], w#;", "ld.volatile.shared.u32 w#, [w#];"}},
    {"shared.atomic_cycles",    sm_interval,    {SHARED_AT(128), "red.shared.add.u32 [w#], one;"}, WARP_THREADS},
    {"lsu.interval",            sm_interval,    {SHARED_AT(4), SHARED_LOAD}},
    {"l1.data_bytes",           rate,           {SHARED_AT(128), SHARED_LOAD}, WARP_THREADS * LINE},
    {"l1.latency",              latency,        {"mov.b64 d#, record; st.global.u64 [d#], d#;", "ld.global.ca.u64 d#, [d#];"}},
    {"l1.tag_lines",            rate,           {"mad.wide.u32 d#, lane, 132, buffer;",
                                                 "mad.wide.u32 d#, x#, zero, d#; ld.global.ca.u32 x#, [d#];"}, WARP_THREADS},
    {"l1.bytes",                l1_bytes,       {FROM_START, CHASE(LOAD_L1) WAIT, .least_l1 = true, .size = LINE}},
    {"l1.request_interval",     sm_interval,    {.step = IN_ORDER(132) LOAD_4}, WARP_THREADS, IN_L2},
    {"l1.read_bytes",           rate,           {.step = IN_ORDER(16) LOAD_16}, WARP_THREADS * 16, IN_L2},
    {"l1.write_bytes",          rate,           {.step = IN_ORDER(16) STORE_16}, WARP_THREADS * 16, IN_L2},
    {"constant.latency",        latency,        {TABLE_START, "ld.const.u32 x#, [at];"}, .glue = WAIT},
    {"constant.bytes",          constant_bytes, WALK_CONSTANTS},
    {"constant.miss_cycles",    constant_miss_cycles, WALK_CONSTANTS},
    {"l2.latency",              l2_latency,     {.step = TIMED(LOAD_L2)}},
    {"l2.far_cycles",           far_cycles,     {.step = TIMED("setp.eq.u32 flag, lane, 0; @flag atom.global.add.u32 x#, [p], zero;")}},
    {"l2.slice_bytes",          rate_of_slice,  ALL_SMS(IN_ORDER(16) LOAD_16), WARP_THREADS * 16, IN_L2},
    {"l2.request_interval",     slice_interval, ALL_SMS(AT_RANDOM LOAD_4), WARP_THREADS, IN_L2},
    {"l2.atomic_cycles",        gpu_interval,   {"mad.wide.u32 p, lane, 4, buffer;", "red.global.add.u32 [p], zero;", .every_sm = true}, LINE / SECTOR},
    {"l2.fence_cycles",         latency,        {.step = "fence.acq_rel.gpu;"}},
    {"dram.latency",            dram_latency,   {.step = TIMED(LOAD_L2)}},
    {"dram.access_bytes",       access_bytes,   {.step = TIMED(LOAD_L2)}},
    {"dram.gb_per_s",           gb_per_s,       ALL_SMS(IN_ORDER(16) LOAD_16), WARP_THREADS * 16, IN_DRAM},
    {"dram.write_gb_per_s",     gb_per_s,       ALL_SMS(IN_ORDER(16) STORE_16), WARP_THREADS * 16, IN_DRAM},
    {"dram.scattered_gb_per_s", accesses_gb_per_s, ALL_SMS(AT_RANDOM LOAD_4), WARP_THREADS, IN_DRAM},
    {0},
};
