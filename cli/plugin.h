/* What --scheduler names: a built-in policy, a shared object, or C source to compile into one. */
#pragma once

#include "util/error.h"
#include "warpsim/policy.h"

/* A file is compiled and loaded once, however often and by whichever path it is named. */
const struct warpsim_policy *scheduler_named(const char *name, struct error *error);

/* Whether its object was compiled here, and so lasts no longer than this process. */
bool scheduler_is_transient(const struct warpsim_policy *policy);
