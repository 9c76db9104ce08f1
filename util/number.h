/* Numbers as people type them: 1000000, 1e6, 1_000_000, 0x10, 48KiB, -0.5, inf, nan. */
#pragma once

#include <stdint.h>

#include "util/error.h"

struct number {
    double real;
    uint64_t magnitude; /* exact, when it is whole */
    bool whole, negative;
    bool spelt_real; /* with a decimal point, as 2.0 is */
};

bool number_parse(const char *text, struct number *number, struct error *error);

/* strtod, even in a program that has chosen a locale with a decimal comma. */
double decimal_read(const char *text, char **end);

/* Both bounds are allowed. A real is finite. */
bool count_parse(const char *text, uint64_t least, uint64_t most, uint64_t *value,
                 struct error *error);
bool real_parse(const char *text, double least, double most, double *value, struct error *error);

/* true, yes, on or 1, and their opposites, in any letter case. */
bool switch_parse(const char *text, bool *value, struct error *error);

/* The shortest text that reads back as the same number. */
enum { REAL_TEXT_SIZE = 32 };
const char *real_format(double value, char text[REAL_TEXT_SIZE]);
