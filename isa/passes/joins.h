/* Where the lanes that part at a branch meet again. */
#pragma once

#include "isa/passes/flow.h"
#include "isa/passes/nest.h"

/* A branch's join is its immediate post-dominator, once early exits and the ways out of loops are
 * set aside. A join's region is the code between its branches and itself. */
struct joins {
    struct nest regions;
    bool *ends; /* by block: lanes that enter it do nothing more but exit, or are sure to fault */
};

struct joins joins_find(const struct flow *flow);
void joins_free(struct joins *joins);
