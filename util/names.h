/* Help with misspelt names. */
#pragma once

#include "util/error.h"

/* Zero it, set `wanted`, offer every valid name, then read `best`: NULL when none is close. */
struct nearest {
    const char *wanted, *best;
    unsigned distance;
};

void nearest_offer(struct nearest *nearest, const char *name);

/* Appends "; did you mean 'x'?" when a name was close. Returns false. */
bool nearest_suggest(const struct nearest *nearest, struct error *error);
