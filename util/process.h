/* Running the Toolkit's programs. No shell is involved. */
#pragma once

#include <stddef.h>

#include "util/error.h"

/* Runs argv[0] from PATH and returns what it wrote to standard output, NUL-terminated; `size` may
 * be NULL. A program that cannot start is ERROR_SYSTEM. One that fails is ERROR_INPUT, with its
 * standard error as the message. */
char *process_output(const char *const argv[], size_t *size, struct error *error);
