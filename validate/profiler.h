/* Cycles and achieved occupancy from Nsight Compute. */
#pragma once

#include "validate/outcome.h"

struct profiled_launch {
    double cycles, achieved_occupancy_pct, sm_active_cycles_max;
};

struct profiler {
    char *folder, *log;
    LIST(const char *) command; /* goes before a program's own; ends with NULL */
    LIST(struct profiled_launch) launches;
    size_t next; /* the first launch that no outcome has taken */
};

/* Close it in any case. */
bool profiler_open(struct profiler *profiler, struct error *error);
void profiler_close(struct profiler *profiler);

/* Reads the log, once the command has ended. It must have this many launches. */
bool profiler_read(struct profiler *profiler, size_t launches, struct error *error);

/* `rerun` is the next piece of work that ran under the profiler. Its times replace those of
 * `outcome`, if the two made the same launches. */
void profiler_apply(struct profiler *profiler, const struct outcome *rerun,
                    struct outcome *outcome);
