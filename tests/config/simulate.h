/* Runs a config in the simulator, for a test to look at. */
#pragma once

#include "config/simulator.h"
#include "tests/support.h"

/* `params` are "NAME=VALUE" to a NULL, or NULL. The run lasts until the next, or the test's end. */
void simulate(const char *path, const char *const *params, struct run_options options);

/* A buffer's final contents. */
const void *buffer_named(const char *name);

double launch_figure(size_t launch, const char *key);
double total_figure(const char *key);
const char *kernel_output(void);
