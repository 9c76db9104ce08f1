#include "isa/passes/graph.h"

uint32_t *nodes_filled(uint32_t count, uint32_t value)
{
    uint32_t *nodes = NEW_ARRAY(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = value;
    return nodes;
}

static struct neighbours group_edges(uint32_t nodes, const edge_list *edges, bool reversed)
{
    struct neighbours result = {NEW_ARRAY(uint32_t, nodes + 2), NEW_ARRAY(uint32_t, edges->count)};
    EACH_ITEM (edge, *edges)
        result.start[(reversed ? edge->to : edge->from) + 2]++;
    for (uint32_t node = 0; node < nodes; node++)
        result.start[node + 2] += result.start[node + 1];
    EACH_ITEM (edge, *edges)
        result.node[result.start[(reversed ? edge->to : edge->from) + 1]++] =
            reversed ? edge->from : edge->to;
    return result;
}

struct neighbours neighbours_build(uint32_t nodes, const edge_list *edges)
{
    return group_edges(nodes, edges, false);
}

void neighbours_free(struct neighbours *neighbours)
{
    free(neighbours->start);
    free(neighbours->node);
}

static void search(struct graph *graph, uint32_t root)
{
    uint32_t *followed = NEW_ARRAY(uint32_t, graph->nodes), finished = 0;
    for (uint32_t node = root; node != NO_NODE;) {
        if (!graph_reaches(graph, node)) {
            graph->pre_number[node] = graph->reached;
            graph->preorder[graph->reached++] = node;
        }
        if (followed[node] == neighbour_count(graph->after, node)) {
            graph->post_number[node] = finished;
            graph->postorder[finished++] = node;
            node = graph->parent[node];
            continue;
        }
        uint32_t next = graph->after.node[graph->after.start[node] + followed[node]++];
        if (!graph_reaches(graph, next)) {
            graph->parent[next] = node;
            node = next;
        }
    }
    free(followed);
}

struct graph graph_build(uint32_t nodes, const edge_list *edges, uint32_t root)
{
    struct graph graph = {
        .nodes = nodes,
        .after = group_edges(nodes, edges, false),
        .before = group_edges(nodes, edges, true),
        .preorder = NEW_ARRAY(uint32_t, nodes),
        .postorder = NEW_ARRAY(uint32_t, nodes),
        .pre_number = nodes_filled(nodes, NO_NODE),
        .post_number = nodes_filled(nodes, NO_NODE),
        .parent = nodes_filled(nodes, NO_NODE),
    };
    if (root < nodes)
        search(&graph, root);
    return graph;
}

void graph_free(struct graph *graph)
{
    neighbours_free(&graph->after);
    neighbours_free(&graph->before);
    free(graph->preorder);
    free(graph->postorder);
    free(graph->pre_number);
    free(graph->post_number);
    free(graph->parent);
}

static uint32_t common_dominator(const struct graph *graph, const uint32_t *dominator, uint32_t a,
                                 uint32_t b)
{
    while (a != b) {
        if (graph->post_number[a] < graph->post_number[b])
            a = dominator[a];
        else
            b = dominator[b];
    }
    return a;
}

/* Cooper, Harvey and Kennedy's iteration, which settles in a few rounds on real code. */
uint32_t *graph_dominators(const struct graph *graph)
{
    uint32_t *dominator = nodes_filled(graph->nodes, NO_NODE);
    if (graph->reached)
        dominator[graph->preorder[0]] = graph->preorder[0];
    for (bool changed = graph->reached; changed;) {
        changed = false;
        for (uint32_t i = graph->reached - 1; i--;) {
            uint32_t node = graph->postorder[i], best = graph->parent[node];
            EACH_NEIGHBOUR (other, graph->before, node)
                if (dominator[other] != NO_NODE)
                    best = common_dominator(graph, dominator, best, other);
            changed |= dominator[node] != best;
            dominator[node] = best;
        }
    }
    return dominator;
}

/* Kosaraju's method: flood backwards from each node, in reverse postorder. */
uint32_t *graph_components(const struct graph *graph)
{
    uint32_t *leader = nodes_filled(graph->nodes, NO_NODE);
    uint32_t *stack = NEW_ARRAY(uint32_t, graph->nodes);
    for (uint32_t i = graph->reached; i--;) {
        uint32_t first = graph->postorder[i], depth = 0;
        if (leader[first] == NO_NODE)
            stack[depth++] = leader[first] = first;
        while (depth) {
            uint32_t node = stack[--depth];
            EACH_NEIGHBOUR (other, graph->before, node) {
                if (leader[other] == NO_NODE && graph_reaches(graph, other)) {
                    leader[other] = first;
                    stack[depth++] = other;
                }
            }
        }
    }
    free(stack);
    return leader;
}
