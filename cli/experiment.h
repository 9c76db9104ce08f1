/* One run of a config in the simulator, as `run` and `compare` both do it. */
#pragma once

#include "cli/simulation.h"

/* With `output`, the kernels' printf and the buffers' `print` go there and buffers are saved;
 * `expect` is checked in any case. Prints what went wrong and returns the exit status. After a
 * fault, `report` has the launches that finished; after bad input it is NULL. */
int config_simulate(const struct config *config, const struct simulation *simulation, FILE *output,
                    json_t **report);
