/* The values that a launch fixes before it starts. */
#pragma once

#include "sim/exec/core.h"

struct launch_facts {
    uint64_t number;    /* of the launch, from 1 */
    uint64_t workspace; /* of a cooperative launch, or 0 */
};

uint64_t fixed_special(const struct grid *grid, struct launch_facts facts, enum special special,
                       unsigned lane);
