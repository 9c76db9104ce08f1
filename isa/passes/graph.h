/* Directed graphs, and the orders and trees that the passes need. Nothing here recurses. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/alloc.h"

#define NO_NODE UINT32_MAX

struct edge {
    uint32_t from, to;
};

typedef LIST(struct edge) edge_list;

/* Node n's neighbours are node[start[n]] up to node[start[n + 1]]. */
struct neighbours {
    uint32_t *start, *node;
};

#define EACH_NEIGHBOUR(other, neighbours, of)                                                     \
    for (uint32_t other##_at = (neighbours).start[of], other = 0;                                 \
         other##_at < (neighbours).start[(of) + 1] && (other = (neighbours).node[other##_at], 1); \
         other##_at++)

static inline uint32_t neighbour_count(struct neighbours neighbours, uint32_t of)
{
    return neighbours.start[of + 1] - neighbours.start[of];
}

/* A graph with a depth-first search from its root. Only nodes that it reached are in the orders. */
struct graph {
    uint32_t nodes, reached;
    struct neighbours after, before;
    uint32_t *preorder, *postorder;
    uint32_t *pre_number, *post_number, *parent; /* by node; NO_NODE if not reached */
};

/* The `to` of each edge, grouped by `from`, in the order given. */
struct neighbours neighbours_build(uint32_t nodes, const edge_list *edges);
void neighbours_free(struct neighbours *neighbours);

struct graph graph_build(uint32_t nodes, const edge_list *edges, uint32_t root);
void graph_free(struct graph *graph);

static inline bool graph_reaches(const struct graph *graph, uint32_t node)
{
    return graph->pre_number[node] != NO_NODE;
}

/* Whether the search reached `node` by way of `ancestor`, which it must have reached. */
static inline bool graph_descends(const struct graph *graph, uint32_t node, uint32_t ancestor)
{
    return graph->pre_number[node] >= graph->pre_number[ancestor] &&
           graph->post_number[node] <= graph->post_number[ancestor];
}

/* A new array of immediate dominators. The root has itself, and an unreached node NO_NODE. */
uint32_t *graph_dominators(const struct graph *graph);

/* A new array that gives each node the first-reached node of its strongly connected component.
 * Edges between components lead to lower post_numbers of those leaders. */
uint32_t *graph_components(const struct graph *graph);

uint32_t *nodes_filled(uint32_t count, uint32_t value);
