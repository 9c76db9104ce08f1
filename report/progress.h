/* A bar on standard error, which must be a terminal, for a launch that takes a while. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *label;
    double next_draw; /* in seconds of the monotonic clock */
    bool drawn;
};

struct progress progress_begin(const char *label);

/* For run_options.progress; `context` is a struct progress. */
void progress_draw(void *context, uint64_t blocks_done, uint64_t blocks);

/* Takes the bar off the screen, until it is next drawn. */
void progress_clear(struct progress *progress);
