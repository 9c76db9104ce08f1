/* Hashes of the work that a record was made from. Paths, line endings and byte-order marks do not
 * count, so that a record holds in any checkout. */
#pragma once

#include "config/config.h"
#include "validate/outcome.h"

/* The kernel files with their local headers and flags; the buffers and the steps. */
bool fingerprint_config(const struct config *config, struct fingerprint *fingerprint,
                        struct error *error);

/* The code and data of the executable at `path`; the arguments, to a NULL. */
bool fingerprint_program(const char *path, char *const *arguments, struct fingerprint *fingerprint,
                         struct error *error);
