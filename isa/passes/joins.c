#include "isa/passes/joins.h"

#include "util/bits.h"

enum { DEEPEST_NEST = 16 }; /* as many as the hardware has convergence barriers */
enum { MOST_WAYS_IN = 16 }; /* bounds the work for each way out of a loop */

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
            if (!ends[block] && other != graph->parent[block])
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

/* The loops that have one way in, by their headers. One with more is left to
 * the post-dominators. */
static struct nest find_loops(const struct graph *graph)
{
    uint32_t *dominator = graph_dominators(graph);
    edge_list edges = {0};
    for (uint32_t i = 1; i < graph->reached; i++)
        *LIST_ADD(edges) = (struct edge){dominator[graph->preorder[i]], graph->preorder[i]};
    struct graph tree = graph_build(graph->nodes, &edges, 0);
    struct nest loops = nest_create(graph->nodes);
    for (uint32_t i = 0; i < graph->reached; i++) {
        uint32_t header = graph->postorder[i];
        EACH_NEIGHBOUR (latch, graph->before, header)
            if (graph_descends(&tree, latch, header))
                nest_grow(&loops, header, latch, graph->before);
    }
    nest_finish(&loops, graph, DEEPEST_NEST);
    graph_free(&tree);
    free(edges.items);
    free(dominator);
    return loops;
}

static uint32_t loop_of(const struct nest *loops, uint32_t block)
{
    return loops->depth[block] ? block : loops->innermost[block];
}

/* A block that ends or begins every turn. The end is better: the header may be a branch that needs
 * a join of its own. */
static uint32_t turning_point(const struct graph *graph, const struct nest *loops, uint32_t header)
{
    uint32_t latches = 0, latch = header;
    if (neighbour_count(graph->before, header) > MOST_WAYS_IN)
        return header;
    EACH_NEIGHBOUR (from, graph->before, header) {
        if (graph_descends(graph, from, header)) {
            latches++;
            latch = from;
        }
    }
    return latches == 1 && loop_of(loops, latch) == header ? latch : header;
}

/* An edge that leaves loops counts as one from the turning point of the outermost of them. The
 * branches in a loop then join within each turn, whatever breaks out of it. */
static struct edge backward_edge(const struct graph *graph, const struct nest *loops, uint32_t from,
                                 uint32_t to)
{
    uint32_t loop = loop_of(loops, from), common = nest_common(loops, loop, loop_of(loops, to));
    for (; loop != common; loop = loops->outer[loop])
        if (loops->outer[loop] == common)
            from = turning_point(graph, loops, loop);
    return (struct edge){to, from};
}

/* How control leaves a loop, or a block that is in none. */
struct way_out {
    bool rejoins;      /* by an edge to code that others reach too */
    uint32_t dead_end; /* the largest that it leads to; 0 for none */
};

/* The flow graph without its early exits, which would otherwise put every join at the kernel's end.
 * Edges point backwards, from a root numbered after the last block, so that its dominators are the
 * post-dominators and `before` lists a block's successors. */
static struct graph main_lines(const struct flow *flow, const bool *ends)
{
    const struct graph *graph = &flow->graph;
    struct nest loops = find_loops(graph);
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
                *LIST_ADD(edges) = backward_edge(graph, &loops, block, next);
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
            *LIST_ADD(edges) =
                main_line ? backward_edge(graph, &loops, graph->parent[main_line], main_line)
                          : (struct edge){root, turning_point(graph, &loops, block)};
    }
    struct graph joins = graph_build(root + 1, &edges, root);
    free(edges.items);
    free(ways);
    free(dead_end_size);
    nest_free(&loops);
    return joins;
}

struct joins joins_find(const struct flow *flow)
{
    uint32_t root = flow->graph.nodes;
    struct joins joins = {nest_create(root + 1), find_ends(flow)};
    struct graph graph = main_lines(flow, joins.ends);
    uint32_t *join_of = graph_dominators(&graph);
    edge_list pairs = {0};
    for (uint32_t block = 0; block < root; block++)
        if (neighbour_count(graph.before, block) > 1 && join_of[block] < root)
            *LIST_ADD(pairs) = (struct edge){join_of[block], block};
    struct neighbours branches = neighbours_build(root + 1, &pairs);
    for (uint32_t i = 0; i < graph.reached; i++)
        EACH_NEIGHBOUR (branch, branches, graph.postorder[i])
            nest_grow(&joins.regions, graph.postorder[i], branch, graph.before);
    nest_finish(&joins.regions, &graph, DEEPEST_NEST);
    neighbours_free(&branches);
    free(pairs.items);
    free(join_of);
    graph_free(&graph);
    return joins;
}

void joins_free(struct joins *joins)
{
    nest_free(&joins->regions);
    free(joins->ends);
}
