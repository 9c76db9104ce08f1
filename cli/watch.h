/* What the user sees of a long launch, and can do about it: a progress bar, and Ctrl-C. */
#pragma once

#include "sim/gpu.h"

struct watch {
    const char *label;
    double next_draw; /* in seconds of the monotonic clock */
    bool drawn;
};

/* From now on the first Ctrl-C stops the launch, and a second ends the program. The bar appears
 * only on a terminal. */
void watch_begin(struct watch *watch, const char *label, struct run_options *options);

/* Takes the bar off the screen, until the next progress. */
void watch_clear(struct watch *watch);
