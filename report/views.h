/* The views that say why, drawn from the launches' detail. `runs` is an array of reports: one, or
 * those of a comparison. See docs/report.md. */
#pragma once

#include "report/detail.h"

/* For each code, in order of first launch, its lines and their figures over all its launches. */
json_t *report_profiles(const json_t *report);

void annotate_print(FILE *out, const json_t *profiles);
void steps_print(FILE *out, const json_t *report);
void perfetto_write(FILE *out, const json_t *runs);
void warps_csv_write(FILE *out, const json_t *runs);

/* Fails, naming the package, if the program was built without the plotting library. */
bool page_available(struct error *error);

/* `comparison` is compare's JSON, or NULL for a single run. */
void page_write(FILE *out, const json_t *runs, const json_t *comparison);
