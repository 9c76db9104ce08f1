/* The built-in warp scheduling policies. */
#pragma once

#include "util/error.h"
#include "warpsim/policy.h"

/* NULL ends the list. */
extern const struct warpsim_policy *const builtin_policies[];

/* By name, in any letter case. */
const struct warpsim_policy *policy_find(const char *name, struct error *error);
