/* What limits a launch, and what --advise found: in the JSON, and as text. */
#pragma once

#include "report/report.h"

/* Gives a launch or a total its "speed_of_light" and its "limiter". */
void put_limits(struct text *figures, const double percent[THROUGHPUT_COUNT]);
double limit_as_reported(double percent);

/* Adds a launch's percentages to sums, each weighted by its cycles. */
void limits_add(double sums[THROUGHPUT_COUNT], const json_t *launch);

/* Lines of a launch's summary. `figures` is the launch, or a total of which it is the first. */
void limits_print(FILE *out, const json_t *launch, const json_t *figures);

void put_findings(struct text *launch, const struct launch_result *result);

/* A new array with the last launch of each kernel that was examined, each with its "number". */
json_t *advised_launches(const json_t *report);
void advice_print(FILE *out, const json_t *report);
