/* Holds the simulator's outcome against the GPU's. A verdict is the JSON object that --json gives
 * for one config or program: see docs/validation.md. */
#pragma once

#include "validate/outcome.h"

/* From best to worst. */
#define STATUSES(X) X(PASSED, "passed") X(SKIPPED, "skipped") X(FAILED, "failed") X(ERROR, "error")
#define AS_STATUS(id, ...) VERDICT_##id,
enum verdict_status { STATUSES(AS_STATUS) VERDICT_STATUSES };
extern const char *const verdict_status_names[VERDICT_STATUSES];

struct criteria {
    const struct settings *settings;
    double max_cycle_error_pct, max_occupancy_error; /* negative for no limit */
};

json_t *verdict_create(const char *workload);
enum verdict_status verdict_status(const json_t *verdict);

/* Adds a problem that the named check found, and takes the status down to `status`. */
__attribute__((format(printf, 4, 5))) void verdict_add(json_t *verdict, enum verdict_status status,
                                                       const char *check, const char *format, ...);
__attribute__((format(printf, 2, 3))) void verdict_warn(json_t *verdict, const char *format, ...);

/* Failures, exit status, buffers and printf. These need every value of the simulator's. */
void judge_results(json_t *verdict, struct outcome *simulated, struct outcome *native);

/* Launches, occupancy and cycles. */
void judge_kernels(json_t *verdict, const struct outcome *simulated, const struct outcome *native,
                   const struct criteria *criteria);
