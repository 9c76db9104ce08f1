/* When two pieces of work are alike, and what the timed one says of the other. */
#pragma once

#include "sim/launch/result.h"

/* The largest relative difference among the counts that a run without timing has too. */
double counts_differ_by(const struct counters *one, const struct counters *other);

/* Each counter times a factor. */
struct counters counters_scaled(const struct counters *counters, double factor);

/* `computed`'s own counts, and the timed counters in proportion to its instructions. */
struct counters counters_like(const struct counters *timed, const struct counters *computed);

struct warm_up { /* zeroed at first */
    unsigned launches;
    uint64_t first_missed_bytes, full_at_bytes;
};

/* Whether one more timed launch of a kind met colder caches than later ones will. `fetched_bytes`
 * is what all timed launches have read from DRAM, this one included. */
bool warm_up_goes_on(struct warm_up *warm_up, const struct counters *timed, bool repeats_arguments,
                     uint64_t fetched_bytes, const struct settings *settings);

/* The latest timings of launches with the same code, shape and counts. */
struct timings {
    struct counters counters; /* of the last one */
    double achieved_occupancy_pct, busiest_share;
    uint64_t round; /* of sampling, in which the last was made */
    struct warm_up warm_up;
    unsigned warm, count;       /* those ever made with warm caches; those in the sum below */
    double cycles, least, most; /* the first is their sum */
};

/* Whether enough have been made to stand for others. */
bool timings_suffice(const struct timings *timings);

/* Cold timings make way for this one, and so do those of earlier rounds if it is far from them. */
void timings_add(struct timings *timings, const struct launch_result *result, uint64_t round,
                 bool is_cold);

/* The estimate for a launch with these counts. */
double timings_cycles(const struct timings *timings, const struct counters *computed,
                      const struct settings *settings);

/* Fills in the result of a launch that was only computed, and had these counts. */
void timings_estimate(const struct timings *timings, const struct counters *computed,
                      const struct settings *settings, struct launch_result *result);
