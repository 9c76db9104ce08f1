/* Reports. Results become JSON first and every other form is drawn from that, so launches may come
 * from another process or from a file. See docs/report.md for the keys. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "report/entries.h"
#include "report/members.h"
#include "sim/launch/result.h"

enum { REPORT_FORMAT = 1 };

/* The lists of what the GPU did. Each is a list of entries: see entries.h. */
enum work_list { LIST_LAUNCHES, LIST_COPIES, LIST_FILLS, LIST_LIBRARY_CALLS, WORK_LISTS };
extern const char *const work_list_keys[WORK_LISTS]; /* in a total, also the keys of their counts */
extern const char *const work_time_keys[WORK_LISTS]; /* of their summed times, in a total */

static inline json_t *work_of(const json_t *report, enum work_list list)
{
    return json_object_get(report, work_list_keys[list]);
}

#define RANGE_JOINT " > " /* between an NVTX range and one inside it */

/* {"sm.count": 132, ...} */
json_t *settings_to_json(const struct settings *settings);

/* Takes the references to `options` and to `work`, from recording_finish. */
json_t *report_create(const char *workload, const struct settings *settings, const char *scheduler,
                      json_t *options, json_t *work);

/* A reason to trust the report's figures less. Every view of them shows it. */
void report_add_caveat(json_t *report, const char *sentence);
void caveats_print(FILE *out, const json_t *caveats);

/* Whether a kernel or a library's call ran, so that there is something to print. */
bool report_has_work(const json_t *report);

/* Each launch in full when there are few, and otherwise each kernel's total. */
void report_print(FILE *out, const json_t *report);

struct stall_share {
    enum stall reason;
    double percent; /* of all warp-cycles */
};

/* The reasons of a launch or a total, largest first. Returns how many. */
size_t stalls_ranked(const json_t *figures, struct stall_share shares[STALL_COUNT]);

/* Refuses a file that is not a report of this format. */
json_t *report_read(const char *path, struct error *error);

/* Prints each kernel's cycles beside those in an earlier report. `slower` counts the kernels past
 * the limit. Fails if the two cannot be compared. */
bool report_against(FILE *out, json_t *report, const json_t *old, double max_slowdown_pct,
                    unsigned *slower, struct error *error);

/* A JSON string of any bytes: those that are not UTF-8 become question marks. */
json_t *json_text(const char *text);

void json_set_count(json_t *object, const char *key, uint64_t count);
void json_set_real(json_t *object, const char *key, double value); /* to four decimals */
double four_decimals(double value);

/* A member's value; 0 or "" when it is absent or of another kind. */
double json_number_at(const json_t *object, const char *key);
const char *json_text_at(const json_t *object, const char *key);

/* Whether some of a total's cycles are from PTX, and so are rough. */
static inline bool ran_from_ptx(const json_t *total)
{
    return json_number_at(total, "ptx_launches") > 0;
}

/* All or nothing; "-" is standard output. */
bool json_write(const char *path, const json_t *json, struct error *error);
json_t *json_read(const char *path, struct error *error);
