/* What the user sees of a long launch, and can do about it: a progress bar, and Ctrl-C. */
#pragma once

#include "report/progress.h"
#include "sim/gpu.h"

/* From now on the first Ctrl-C stops the launch, and a second ends the program. The bar appears
 * only on a terminal. */
void watch_begin(struct progress *bar, const char *label, struct run_options *options);
