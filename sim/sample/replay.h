/* What a launch read and what it changed, so that it need not run again on the same input. */
#pragma once

#include "sim/device/machine.h"
#include "sim/memory/working_set.h"

struct replay;

/* Copies the launch's input, which is expected to lie in these buffers. NULL if that would take
 * long beside running this many instructions, or more than `*room`, from which it is taken. */
struct replay *replay_begin(const struct execution *execution, const struct working_set *expected,
                            uint64_t instructions, uint64_t *room);

/* After the launch has run. The checkpoint has what it overwrote. False if it read other buffers.
 */
bool replay_finish(struct replay *replay, const struct working_set *working_set,
                   const struct checkpoint *checkpoint, const struct launch_result *result);

/* The result that the launch would have again, or NULL if any of its input has changed. */
const struct launch_result *replay_lookup(const struct replay *replay,
                                          const struct execution *execution);
void replay_apply(const struct replay *replay); /* writes what it wrote */

void replay_free(struct replay *replay); /* gives its room back */
