/* The members of a launch's entry, and those that a total shares with it. */
#pragma once

#include "report/report.h"

/* `name` is the kernel's, demangled. */
void put_launch(struct text *launch, const char *name, const struct launch_result *result);

/* Only a few are counted without timing. */
void put_counters(struct text *figures, const struct counters *counters, bool timed);
struct counters counters_as_reported(const struct counters *counters, bool timed);

/* The rates that follow from those counters. */
void put_rates(struct text *figures, const struct counters *counters, bool timed);

/* The counters that the policies keep, by name; NULL if they keep none. */
json_t *policy_counters_to_json(const struct launch_result *result);

json_t *launch_to_json(const struct launch_result *result);
json_t *occupancy_to_json(const struct occupancy *occupancy);

static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}
