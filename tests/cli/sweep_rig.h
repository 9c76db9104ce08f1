/* What the tests of sweeps, plug-ins and Slurm share. */
#pragma once

#include "tests/command.h"

/* A config of that name, with the parameters `n` and `block`, and two kernels, `add` and `twice`.
 * On its GPU, a warp takes a cycle for each instruction: `add` has 3 n + 2 and `twice` has 4. */
const char *counting_config(const char *name);

/* A plug-in's source, whose policy has this name and whose pick function has this body. */
const char *plugin_source(const char *file, const char *name, const char *body);

/* An item of one of a comparison's lists, and their length. */
const json_t *listed(const struct outcome *outcome, const char *list, size_t index);
size_t count_of(const struct outcome *outcome, const char *list);

double cycles_in(const json_t *report);

/* How many paths match a shell pattern. */
size_t matching(const char *pattern);
