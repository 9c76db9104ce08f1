/* Host threads that share a loop. */
#pragma once

#include <stdbool.h>

struct workers;

/* `count` includes the caller; 0 means the cores available. Threads start on first use. */
struct workers *workers_create(unsigned count);
void workers_destroy(struct workers *workers);
unsigned workers_count(const struct workers *workers);

/* Calls task(context, index, worker) for each index below `tasks`, and returns when all are done.
 * An index goes to the same thread each time, for its caches, unless another thread runs out of
 * work. */
void workers_run(struct workers *workers, unsigned tasks, bool backwards,
                 void (*task)(void *, unsigned, unsigned), void *context);

/* The index that a thread is likely to take after this one, if there are so many. */
static inline unsigned workers_next(const struct workers *workers, unsigned index, bool backwards)
{
    return backwards ? index - workers_count(workers) : index + workers_count(workers);
}
