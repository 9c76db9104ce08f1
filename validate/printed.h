/* What kernels printed, as lines whose order does not matter. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "util/alloc.h"
#include "util/error.h"

struct printed {
    uint64_t count, hash; /* of all the lines */
    LIST(char *) lines;   /* a record keeps only the first, in sorted order */
};

/* Adds one launch's output. Text that no newline ends may come from many threads, in any order,
 * so each of its words counts as a line. */
void printed_add(struct printed *printed, const char *text, size_t size);

/* Sorts the lines and keeps this many; nothing is added afterwards. */
void printed_trim(struct printed *printed, size_t kept);
void printed_free(struct printed *printed);

/* NULL when they agree, and otherwise a new string that says how they differ. Sorts both. */
char *printed_compare(struct printed *simulated, struct printed *native);

json_t *printed_to_json(const struct printed *printed);
bool printed_from_json(json_t *json, struct printed *printed, struct error *error);
