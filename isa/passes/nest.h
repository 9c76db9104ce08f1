/* Sets of a graph's nodes that nest, as loops do, and as the regions between branches and their
 * joins do. */
#pragma once

#include "isa/passes/graph.h"

/* A set goes by the number of the node that bounds it, which is itself outside the set. NO_NODE is
 * what lies outside all sets. */
struct nest {
    uint32_t *innermost; /* by node: the set that holds it */
    uint32_t *outer;     /* by set: the one around it */
    uint32_t *shortcut;  /* by set: some set around it, or itself */
    uint32_t *depth;     /* by set: 1 for an outermost one; 0 for a number that is no set's */
};

struct nest nest_create(uint32_t nodes);
void nest_free(struct nest *nest);

/* Sets are grown from the inside out. Claims all that `start` reaches by way of `next` without
 * passing the node `set`. A set that it meets is swallowed whole, and it goes on from that set's
 * node. */
void nest_grow(struct nest *nest, uint32_t set, uint32_t start, struct neighbours next);

/* Works out the depths of sets that were grown in the graph's postorder. Sets past `deepest` are
 * dissolved. */
void nest_finish(struct nest *nest, const struct graph *graph, uint32_t deepest);

static inline uint32_t nest_depth(const struct nest *nest, uint32_t set)
{
    return set == NO_NODE ? 0 : nest->depth[set];
}

/* The innermost set that is or holds both. */
uint32_t nest_common(const struct nest *nest, uint32_t one, uint32_t other);
