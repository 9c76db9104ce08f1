/* Where the lanes that part at a branch meet again. */
#pragma once

#include "isa/passes/flow.h"

/* The flow graph without its early exits, which would otherwise put every join at the kernel's end.
 * Edges point backwards, from a root numbered after the last block, so that its dominators are the
 * post-dominators: `before` lists a block's successors. */
struct graph joins_graph(const struct flow *flow);
