/* Gathers the records of what a GPU did into a report's lists and totals. */
#pragma once

#include "report/totals.h"

struct recording { /* empty when zeroed */
    struct growing_entries lists[WORK_LISTS];
    struct work_totals totals;
    struct early_launch *early; /* those that ended before an earlier one, by number */
    uint64_t next_launch;
};

/* Takes the record. Launches may come in any order. */
void recording_add(struct recording *recording, struct work_record record);

/* Moves all of `later` to the end of the recording, in its lists and in time. */
void recording_append(struct recording *recording, struct recording *later);

/* Empties the recording into an object with its totals, and each list under its key. */
json_t *recording_finish(struct recording *recording);
