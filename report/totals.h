/* Sums over a report's work: in all, for each kernel and for each NVTX range. Each of these structs
 * is empty when zeroed. */
#pragma once

#include "report/record.h"

struct launch_sums {
    struct launch_terms terms;
    json_t *policy_counters; /* or NULL */
    LIST(struct interval) running;
};

void launch_sums_add(struct launch_sums *sums, const json_t *launch);

/* Empties the sums into an object that also has the rates which follow from them. */
json_t *launch_sums_finish(struct launch_sums *sums);

/* Both, for a list of launches. */
json_t *launches_total(const json_t *launches);

/* An array with each kernel's names and total, in order of first launch. */
json_t *launches_by_kernel(const json_t *launches);

struct kernel_sums {
    json_t *by_name; /* each with its place in `sums` */
    LIST(struct launch_sums) sums;
};

struct work_sums { /* over all kinds of work */
    uint64_t pieces, count[WORK_LISTS];
    double duration_ns[WORK_LISTS];
    struct interval span;
};

struct range_sums {
    json_t *places;               /* in `sums`, by name */
    json_t *in_order[WORK_LISTS]; /* the same, as each list meets them; an outer range is first */
    LIST(struct work_sums) sums;
};

struct work_totals {
    struct work_sums all;
    struct launch_sums launches;
    struct kernel_sums kernels;
    struct range_sums ranges;
    json_t *functions; /* of libraries, by name */
};

void work_totals_add(struct work_totals *totals, const struct work_record *record);

/* Empties them into an object with a report's "total", "kernels", "library_functions" and
 * "ranges". */
json_t *work_totals_finish(struct work_totals *totals);
