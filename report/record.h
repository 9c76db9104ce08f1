/* The record of one launch, copy, fill or library call. It holds the finished text of its entry in
 * the report, and beside that the numbers which totals add up, so that nothing need parse it. */
#pragma once

#include "report/detail.h"

/* Where and when a piece of work ran, in nanoseconds on the GPU's clock. */
struct placement {
    uint64_t stream;
    double start_ns, end_ns;
    const char *range; /* the NVTX ranges around its submission, joined by RANGE_JOINT; or NULL */
};

enum memory_place { PLACE_HOST, PLACE_PINNED, PLACE_DEVICE };

struct interval {
    double start, end;
};

/* What a launch adds to a total, or the sum of several. */
struct launch_terms {
    uint64_t launches, timed, from_ptx, cycles;
    uint64_t estimated, estimated_cycles, error_bound_cycles;
    double duration_ns, occupied_cycles, joules[ENERGY_PARTS];
    double throughput_cycles[THROUGHPUT_COUNT];
    struct counters counters;
};

struct record_numbers {
    uint32_t list;    /* an enum work_list */
    uint32_t process; /* tells a program's processes apart */
    uint64_t number;  /* of a launch: from 0, in the order of submission */
    struct interval interval;
    double duration_ns;
    struct launch_terms launch;
};

struct work_record {
    struct record_numbers numbers;
    char *name, *range;    /* of its kernel or library function; as in a placement. Never NULL */
    char *policy_counters; /* the text of an object, or "" */
    char *entry;
};

struct work_record record_launch(struct recorder *recorder, uint64_t number,
                                 struct placement placement, const struct launch_result *result);
struct work_record record_copy(struct placement placement, uint64_t bytes, enum memory_place from,
                               enum memory_place to);
struct work_record record_fill(struct placement placement, uint64_t bytes);

/* A call whose time is an estimate. `shape` says what that rests on, as "m=64 n=64 k=64 f32". */
struct work_record record_library_call(struct placement placement, const char *name,
                                       const char *shape);

/* The way back, from a report's entry. */
struct work_record record_of_entry(enum work_list list, uint64_t number, const json_t *entry);
struct launch_terms terms_of_entry(const json_t *launch);
struct interval interval_of_entry(const json_t *entry);

void work_record_free(struct work_record *record);
