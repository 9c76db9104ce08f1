/* What a launch was observed to do, as the "detail" of its JSON. It is for this program's own
 * views, and never reaches --json. Its tables are strings, with a line of whole numbers for each
 * row, since a JSON value for each number would take ten times the memory.
 *
 *   code_id   names the kernel's code; the first launch with each id has `code` too
 *   profile   a row of enum profile_column for each bundle at which a warp spent time
 *   warps     a row of WARP_COLUMNS for each warp
 *   spans     see spans_read; `last_cycle` is there if the trace was cut short
 *   unit_spans  [SM, unit, start, cycles] for each stretch of an asynchronous unit's work
 *   figures   for the page; only in a launch with more instructions than its code's earlier ones */
#pragma once

#include "report/report.h"
#include "sim/device/gpu.h"

enum profile_column {
    PROFILE_BUNDLE,
    PROFILE_ISSUES,
    PROFILE_LANES,
    PROFILE_SECTORS,
    PROFILE_WAVEFRONTS,
    PROFILE_EXCESS_SECTORS,
    PROFILE_CONFLICTS,
    PROFILE_LOCAL_SECTORS,
    PROFILE_SPLITS,
    PROFILE_STALLS,
    PROFILE_COLUMNS = PROFILE_STALLS + STALL_COUNT,
};
#define WARP_COLUMNS "sm,block,warp,slot,start,end,issues" /* and then the stalls */

/* Follows the launches of one run, so as not to say the same thing for each. */
struct recorder {
    const struct settings *settings;
    struct observation observe;
    bool keep_spans; /* the page alone needs only a digest of them */
    uint64_t spans_kept;
    json_t *most_instructions; /* by code_id */
    json_t *kernel_names;      /* demangled, by symbol */
};

/* NULL if none was observed. */
json_t *recorder_detail(struct recorder *recorder, const struct launch_result *result);
void recorder_free(struct recorder *recorder);

/* NULL when the launch lacks it. */
json_t *detail_at(const json_t *launch, const char *key);
void detail_remove(const json_t *report);

/* Reads the row at `*text`, which may be NULL, and moves past it. False at the end. */
bool row_read(const char **text, uint64_t *values, size_t count);

/* In order of SM, warp slot and time, so that a warp's spans are next to each other. */
struct spans {
    LIST(struct trace_span) list;
};
struct spans spans_read(const json_t *launch);

/* The last span of the warp whose first is `first`. */
const struct trace_span *spans_last_of_warp(const struct spans *spans,
                                            const struct trace_span *first);

/* The text of each bundle, and the lines of source around them:
 * {"bundles": [{"at", "text", "file", "line"}], "files": [{"path", "lines": {NUMBER: TEXT}}]} */
json_t *code_to_json(const struct launch_result *result);
char *code_id(const struct launch_result *result);

/* A new object with each code of a report, by its id. */
json_t *report_codes(const json_t *report);

/* Occupancy over time and against each resource, and the warps of the first SM in `spans`. The
 * trace tells nothing after `last_cycle`. */
json_t *figures_to_json(const struct settings *settings, const struct launch_result *result,
                        const struct spans *spans, uint64_t last_cycle);
