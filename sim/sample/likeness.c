#include "sim/sample/likeness.h"

#include <math.h>

#include "util/bits.h"

enum { TIMINGS_NEEDED = 2, MOST_WARMING_LAUNCHES = 32 };

#define LEAST_ERROR 0.01 /* no estimate claims to be closer */
#define REAL_CHANGE 0.05 /* a smaller one may come from the caches that computed launches left */

static double difference(uint64_t one, uint64_t other)
{
    return fabs((double)one - (double)other) / (double)max_u64(max_u64(one, other), 1);
}

double counts_differ_by(const struct counters *one, const struct counters *other)
{
    return fmax(difference(one->warp_instructions, other->warp_instructions),
                fmax(difference(one->global_load_sectors, other->global_load_sectors),
                     difference(one->global_store_sectors, other->global_store_sectors)));
}

struct counters counters_scaled(const struct counters *counters, double factor)
{
    struct counters scaled;
#define AS_SCALED(name) scaled.name = llround((double)counters->name * factor);
    COUNTERS(AS_SCALED)
    for (unsigned reason = 0; reason < STALL_COUNT; reason++) {
        AS_SCALED(stalls[reason])
    }
    return scaled;
}

static double share_of(const struct counters *computed, const struct counters *timed)
{
    return (double)computed->warp_instructions / (double)max_u64(timed->warp_instructions, 1);
}

struct counters counters_like(const struct counters *timed, const struct counters *computed)
{
    struct counters like = counters_scaled(timed, share_of(computed, timed));
    like.warp_instructions = computed->warp_instructions;
    like.thread_instructions = computed->thread_instructions;
    like.global_load_sectors = computed->global_load_sectors;
    like.global_store_sectors = computed->global_store_sectors;
    like.out_of_bounds_loads = computed->out_of_bounds_loads;
    return like;
}

bool timings_suffice(const struct timings *timings)
{
    return timings->warm >= TIMINGS_NEEDED;
}

/* A loop over several batches meets each for the first time in its first turns. Such misses end
 * when the batches come round again, unless L2 fills first. */
bool warm_up_goes_on(struct warm_up *warm_up, const struct counters *timed, bool repeats_arguments,
                     uint64_t fetched_bytes, const struct settings *settings)
{
    uint64_t missed = timed->dram_read_bytes, loaded = timed->global_load_sectors * SECTOR_BYTES;
    if (!warm_up->launches++) {
        warm_up->first_missed_bytes = missed;
        warm_up->full_at_bytes = fetched_bytes - missed + settings->l2_bytes;
        return true;
    }
    return !repeats_arguments && missed > loaded / 10 && missed > warm_up->first_missed_bytes / 2 &&
           fetched_bytes < warm_up->full_at_bytes && warm_up->launches <= MOST_WARMING_LAUNCHES;
}

void timings_add(struct timings *timings, const struct launch_result *result, uint64_t round,
                 bool is_cold)
{
    double cycles = (double)result->cycles;
    if (!timings->warm || (timings->round != round &&
                           fabs(cycles * timings->count / timings->cycles - 1) > REAL_CHANGE))
        *timings =
            (struct timings){.warm_up = timings->warm_up, .warm = timings->warm, .least = cycles};
    timings->round = round;
    timings->warm += !is_cold;
    timings->count++;
    timings->counters = result->counters;
    timings->achieved_occupancy_pct = result->achieved_occupancy_pct;
    timings->busiest_share = (double)result->sm_active_cycles_max / cycles;
    timings->cycles += cycles;
    timings->least = fmin(timings->least, cycles);
    timings->most = fmax(timings->most, cycles);
}

double timings_cycles(const struct timings *timings, const struct counters *computed,
                      const struct settings *settings)
{
    double mean = timings->cycles / timings->count, overhead = (double)settings->gpu_launch_cycles;
    return overhead + (mean - overhead) * share_of(computed, &timings->counters);
}

void timings_estimate(const struct timings *timings, const struct counters *computed,
                      const struct settings *settings, struct launch_result *result)
{
    double mean = timings->cycles / timings->count;
    double cycles = timings_cycles(timings, computed, settings);
    double spread = fmax(mean - timings->least, timings->most - mean);
    result->cycles = result->estimated_cycles = llround(cycles);
    result->error_bound_cycles =
        llround(spread + cycles * (LEAST_ERROR + counts_differ_by(computed, &timings->counters)));
    result->counters = counters_like(&timings->counters, computed);
    result->sm_active_cycles_max = llround(timings->busiest_share * cycles);
    launch_result_derive(result, settings);
    result->achieved_occupancy_pct = timings->achieved_occupancy_pct;
}
