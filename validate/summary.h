/* The verdicts of one `validate`, as JSON, as text and as JUnit XML. */
#pragma once

#include <stdio.h>

#include "validate/card.h"
#include "validate/verdict.h"

struct summary_subject {
    const struct card *card; /* NULL when there is no GPU */
    const char *record;      /* the one replayed, or NULL */
    const char *gpu;         /* the name of the simulator's settings */
    bool calibrated;
    const char *note; /* or NULL */
};

/* Takes the reference to `verdicts`, an array. The summary has the worst of their statuses, which
 * verdict_status reads. */
json_t *summary_create(struct summary_subject subject, json_t *verdicts);
void summary_print(FILE *out, const json_t *summary);
bool summary_write_junit(const char *path, const json_t *summary, struct error *error);
