#include "isa/passes/joins.h"

#include "util/bits.h"

/* Whether lanes that enter the block do nothing more but exit, or are sure to fault. */
static bool only_ends(const struct flow *flow, const bool *ends, uint32_t block)
{
    const struct insn *last = flow_last(flow, block);
    bool alone = flow->first[block + 1] - flow->first[block] == 1;
    if (insn_falls_through(last))
        return false;
    switch (last->operation.op) {
    case OP_EXIT: return alone;
    case OP_BRA: return alone && ends[flow->block_of[last->src[0].index]];
    case OP_BRX: return false;
    default: return true;
    }
}

static bool *find_ends(const struct flow *flow)
{
    bool *ends = NEW_ARRAY(bool, flow->graph.nodes + 1);
    for (uint32_t i = 0; i < flow->graph.reached; i++)
        ends[flow->graph.postorder[i]] = only_ends(flow, ends, flow->graph.postorder[i]);
    return ends;
}

/* A block with all that the search reached through it. */
struct subtree {
    uint32_t blocks, insns;
    uint32_t lowest, highest; /* the pre_numbers that it has edges with, its own entry aside */
    bool returns;
};

static void subtree_touch(struct subtree *subtree, uint32_t pre_number)
{
    subtree->lowest = min_u64(subtree->lowest, pre_number);
    subtree->highest = max_u64(subtree->highest, pre_number);
}

/* A dead end is code with one way in, and no way out but to exit. Gives the instructions in the one
 * that begins at each block, or 0. */
static uint32_t *find_dead_ends(const struct flow *flow, const bool *ends)
{
    const struct graph *graph = &flow->graph;
    struct subtree *subtrees = NEW_ARRAY(struct subtree, graph->nodes);
    uint32_t *size = NEW_ARRAY(uint32_t, graph->nodes);
    for (uint32_t block = 0; block < graph->nodes; block++)
        subtrees[block] = (struct subtree){1, flow->first[block + 1] - flow->first[block], NO_NODE,
                                           0, flow_last(flow, block)->operation.op == OP_BRX};
    for (uint32_t number = graph->reached; number-- > 1;) {
        uint32_t block = graph->preorder[number];
        struct subtree *own = &subtrees[block], *parent = &subtrees[graph->parent[block]];
        subtree_touch(own, number);
        EACH_NEIGHBOUR (other, graph->after, block)
            if (!ends[other])
                subtree_touch(own, graph->pre_number[other]);
        EACH_NEIGHBOUR (other, graph->before, block)
            if (!ends[block] && other != graph->parent[block] && graph_reaches(graph, other))
                subtree_touch(own, graph->pre_number[other]);
        if (own->lowest == number && own->highest < number + own->blocks && !own->returns)
            size[block] = own->insns;
        parent->blocks += own->blocks;
        parent->insns += own->insns;
        parent->returns |= own->returns;
        subtree_touch(parent, own->lowest);
        subtree_touch(parent, own->highest);
    }
    free(subtrees);
    return size;
}

/* How control leaves a loop, or a block that is in none. */
struct way_out {
    bool rejoins;      /* by an edge to code that others reach too */
    uint32_t dead_end; /* the largest that it leads to; 0 for none */
};

struct graph joins_graph(const struct flow *flow)
{
    const struct graph *graph = &flow->graph;
    bool *ends = find_ends(flow);
    uint32_t *dead_end_size = find_dead_ends(flow, ends), root = graph->nodes;
    struct way_out *ways = NEW_ARRAY(struct way_out, graph->nodes);
    edge_list edges = {0};
    for (uint32_t i = 0; i < graph->reached; i++) {
        uint32_t block = graph->preorder[i];
        struct way_out *way = &ways[flow->component[block]];
        EACH_NEIGHBOUR (next, graph->after, block) {
            if (ends[next])
                continue;
            if (!dead_end_size[next] || graph->parent[next] != block) {
                *LIST_ADD(edges) = (struct edge){next, block};
                way->rejoins |= flow->component[next] != flow->component[block];
            } else if (dead_end_size[next] >= dead_end_size[way->dead_end]) {
                way->dead_end = next;
            }
        }
        if (flow_last(flow, block)->operation.op == OP_BRX) {
            *LIST_ADD(edges) = (struct edge){root, block};
            way->rejoins = true;
        }
    }
    /* Where every way out is a dead end, the largest is the main line and no early exit. */
    for (uint32_t block = 0; block < graph->nodes; block++) {
        uint32_t main_line = ways[block].dead_end;
        if (flow->component[block] == block && !ways[block].rejoins)
            *LIST_ADD(edges) = main_line ? (struct edge){main_line, graph->parent[main_line]}
                                         : (struct edge){root, block};
    }
    struct graph joins = graph_build(root + 1, &edges, root);
    free(edges.items);
    free(ways);
    free(dead_end_size);
    free(ends);
    return joins;
}
