/* A CUDA program's outcome, from the log that the preloaded tracer wrote. */
#pragma once

#include "validate/card.h"
#include "validate/outcome.h"

/* Copies are read as 32-bit words where their size allows: floats if there is a tolerance.
 * Launches are timed by the card's clock. */
bool trace_read(const char *path, const struct card *card, struct tolerance tolerance,
                struct outcome *outcome, struct error *error);

/* Where several host threads made the copies, puts those that match in the GPU's order. */
void align_copies(struct outcome *simulated, const struct outcome *native);

/* Adds the launches in a report of the simulator's. */
void launches_from_report(const json_t *report, struct outcome *outcome);
